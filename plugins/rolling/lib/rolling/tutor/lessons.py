"""Opening, pausing and ending lessons."""

from __future__ import annotations

import os
from typing import Any

from rolling.errors import Refusal
from rolling.exercises import branch, ownership, pins
from rolling.git import worktree
from rolling.maps.model import Lesson
from rolling.text import listing
from rolling.tutor import route
from rolling.tutor.open_lesson import Open
from rolling.tutor.workspace import Workspace


def open_lesson(
    desk: Workspace, lesson: Lesson, reason: str, detour_of: str | None = None
) -> list[str]:
    if any(entry.slug == lesson.slug for entry in desk.stack):
        return resume(desk, lesson.slug)
    satisfied = desk.profile.satisfied
    said = pause(desk) if desk.current else []
    desk.stack.append(
        Open(lesson.slug, lesson.title, lesson.mode, desk.map.hints, False, detour_of)
    )
    desk.save()
    desk.record(lesson.slug, "opened", reason)
    said.append(f"Opened `{lesson.slug}`: {lesson.title}.")
    if unmet := [slug for slug in lesson.requires if slug not in satisfied]:
        said.append(f"It builds on {listing(unmet)}, not taken yet. That is no bar.")
    return said


def skip(desk: Workspace, lesson: Lesson) -> list[str]:
    if any(entry.slug == lesson.slug and entry.exercise for entry in desk.stack):
        raise Refusal(f"`{lesson.slug}` has an exercise under way.", "Close or cancel it instead.")
    left = desk.current if desk.current and desk.current.slug == lesson.slug else None
    desk.stack[:] = [entry for entry in desk.stack if entry.slug != lesson.slug]
    desk.store(desk.pending({"lesson": lesson.slug, "topics": lesson.topics}))
    desk.record(lesson.slug, "skipped as already known")
    return [f"Marked `{lesson.slug}` as already known.", *(_go_back(desk, left) if left else [])]


def pause(desk: Workspace) -> list[str]:
    opened = desk.require_lesson()
    opened.paused = True
    said = _put_away(desk, opened, "Work in progress", None)
    desk.record(opened.slug, "paused")
    return [f"Paused `{opened.slug}`. /rolling:next resumes it.", *said]


def resume(desk: Workspace, slug: str | None = None) -> list[str]:
    opened = _find(desk, slug)
    repo, exercise = desk.repo, opened.exercise
    away = exercise and not branch.is_on(repo, exercise)
    if opened is desk.current and not away:
        return [f"`{opened.slug}` is open already."]
    tip = branch.tip(repo, exercise) if exercise else None
    if exercise and not tip:
        raise Refusal(
            f"The exercise's branch, {exercise.branch}, is gone.",
            f"If you renamed it, switch to it and run `git branch -m {exercise.branch}`. If not, "
            f"let it go with `rolling cancel {opened.slug}`, then open the lesson again.",
        )
    if exercise:
        branch.require_free(repo, exercise)
    # A commit detached while the lesson was paused is the person's own place, not a look around.
    strayed = (
        exercise and (repo.branch() or not opened.paused) and branch.has_strayed(repo, exercise)
    )
    said = pause(desk) if desk.current and desk.current is not opened else []
    desk.stack.remove(opened)
    desk.stack.append(opened)
    opened.paused = False
    if exercise and tip and not branch.is_on(repo, exercise):
        branch.require_home(repo)
        said += branch.enter(desk.journal, exercise, tip, desk.pending, from_home=not strayed)
        said.append(
            f"You are on {exercise.branch}. The way home: `{branch.way_home(repo, exercise)}`."
        )
        if exercise.steered:
            said.append("A tutor that was watching starts the watch again.")
        if exercise.operations:
            again = listing(f"`{shell}`" for shell in exercise.operations.values())
            said.append(f"If you have put your environment back since, run {again} again.")
    else:
        desk.save()
    desk.record(opened.slug, "resumed")
    return [f"Resumed `{opened.slug}`: {opened.title}.", *said]


def close(desk: Workspace) -> list[str]:
    opened, learner = desk.require_lesson(), desk.profile
    lesson = _still_on_map(desk, opened.slug)
    closed: dict[str, Any] = {"lesson": opened.slug, "topics": lesson.topics if lesson else []}
    how = "with no exercise" if opened.passed is None else opened.progress
    if exercise := opened.exercise:
        if exercise.drafting:
            raise Refusal("The exercise is still a draft.", "Seal it, or cancel it.")
        fresh = branch.work(desk.repo, exercise).tree == opened.verified
        checks = {True: "passed", False: "did not pass", None: "were not run"}[opened.passed]
        since = " on an earlier version" if opened.passed is not None and not fresh else ""
        how = (
            f"after {exercise.name} ({exercise.rung}) on {exercise.branch}; checks {checks}{since}"
        )
        closed["exercise"] = f"{exercise.rung} {exercise.name}"
    desk.stack.pop()
    said = _put_away(desk, opened, "Work", closed)
    desk.record(opened.slug, f"closed {how}")
    learner.close(**closed)
    if lesson and (rung := route.next_rung(desk.map, lesson, learner)) and opened.exercise:
        said.append(f"It has another exercise, at the rung `{rung}`: /rolling:next {lesson.slug}.")
    return [f"Closed `{opened.slug}`.", *said, *_go_back(desk, opened)]


def cancel(desk: Workspace, slug: str | None = None) -> list[str]:
    opened = _find(desk, slug)
    was_current = opened is desk.current
    desk.stack.remove(opened)
    said = _put_away(desk, opened, "Unfinished work", None)
    desk.record(opened.slug, "cancelled")
    back = _go_back(desk, opened) if was_current else []
    return [f"Cancelled `{opened.slug}`. Nothing was marked.", *said, *back]


def _put_away(
    desk: Workspace, opened: Open, subject: str, closed: dict[str, Any] | None
) -> list[str]:
    """Store the stack as it now is, going home first if the tree is on the lesson's branch."""
    repo, exercise, for_good = desk.repo, opened.exercise, opened not in desk.stack
    if exercise and branch.is_on(repo, exercise):
        subject += "" if exercise.mode == "direct" else f" on {opened.title}"
        worktree.require_settled(repo)
        try:
            return branch.leave(
                desk.journal, exercise, subject, lambda: desk.pending(closed), for_good=for_good
            )
        except Refusal as refusal:
            by_hand = f"Or go home by hand: commit, then `{branch.way_home(repo, exercise)}`."
            raise Refusal(refusal.cause, f"{refusal.advice} {by_hand}") from None
    if exercise and not repo.branch():  # a rebase or a bisect of its branch detaches HEAD
        worktree.require_settled(repo)
    rescued = branch.release_home(repo, exercise) if exercise and for_good else []
    desk.store(desk.pending(closed))
    if not exercise:
        return []
    said = ["The tree was not touched.", *rescued]
    if tip := repo.commit_of(branch.HEADS + exercise.branch):
        said.append(f"What was committed is on {exercise.branch}.")
        swept = ownership.swept_up(repo, exercise, tip) if repo.commit_of(exercise.base) else []
        if gone := [path for path in swept if not os.path.lexists(repo.root / path)]:
            said.append(
                f"So are files that you had before it: {listing(gone)}. "
                f"`git restore --source {exercise.branch} PATH` brings one back."
            )
    if repo.position() != (exercise.home_ref or exercise.home_commit):
        said.append(f"The way home: `{branch.way_home(repo, exercise)}`.")
    if for_good:
        pins.drop(repo, exercise)
    return [" ".join(said)]


def _go_back(desk: Workspace, ended: Open) -> list[str]:
    if not any(entry.slug == ended.detour_of for entry in desk.stack):
        paused = listing(f"`{entry.slug}`" for entry in desk.stack)
        return [f"Still paused: {paused}."] if paused else []
    try:
        return resume(desk, ended.detour_of)
    except Refusal as refusal:
        return [f"`{ended.detour_of}` stays paused. {refusal}"]


def _find(desk: Workspace, slug: str | None) -> Open:
    for entry in reversed(desk.stack):
        if slug in (None, entry.slug):
            return entry
    raise Refusal(
        f"`{slug}` is neither open nor paused." if slug else "No lesson is open or paused.",
        "/rolling:next opens one.",
    )


def _still_on_map(desk: Workspace, slug: str) -> Lesson | None:
    try:
        return desk.lesson(slug)
    except Refusal:  # a broken map must not trap anyone on an exercise's branch
        return None
