"""Opening, pausing and ending lessons. One can lead to another, so each returns all that it did."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import Any

from rolling.errors import Refusal
from rolling.exercises.branches import branch, ownership
from rolling.git import worktree
from rolling.learner.evidence import Deed
from rolling.learner.profile import Finish
from rolling.maps.model import Lesson, Mode, Rung
from rolling.tickets import work as ticket_work
from rolling.tickets.model import Ticket
from rolling.tutor import finishing, route
from rolling.tutor.open_lesson import OpenLesson
from rolling.tutor.workspace import Workspace


class Action(Enum):
    OPENED = auto()
    OPEN_ALREADY = auto()
    SKIPPED = auto()
    PAUSED = auto()
    RESUMED = auto()
    CLOSED = auto()
    CANCELLED = auto()
    LEFT_PAUSED = auto()  # the lessons under one that ended


@dataclass
class LessonEvent:
    action: Action
    lesson: OpenLesson
    move: branch.Arrival | branch.Departure | branch.Absence | None = None
    next_rung: Rung | None = None
    unmet: Sequence[str] = ()  # lessons that it builds on, not taken yet
    refusal: Refusal | None = None  # why the lesson that a detour left could not be resumed
    finish: Finish | None = None
    reason: str = ""  # the route's, for opening it


def open_lesson(
    workspace: Workspace, lesson: Lesson, reason: str, detour_of: str | None = None
) -> list[LessonEvent]:
    if any(entry.slug == lesson.slug for entry in workspace.stack):
        return resume(workspace, lesson.slug)
    satisfied = workspace.profile.satisfied
    unmet = [slug for slug in lesson.requires if slug not in satisfied]
    if (left := workspace.current) and left.ticket and lesson.slug not in workspace.tickets:
        detour_of = left.slug  # so that they come back to it
    events = pause(workspace) if left else []
    opened = OpenLesson.of(lesson, workspace.map, detour_of)
    if ticket := workspace.tickets.get(lesson.slug):
        opened.work = replace(ticket, branch=workspace.repo.branch() or "")
    workspace.stack.append(opened)
    workspace.save()
    workspace.record(lesson.slug, Deed.OPENED, text=reason)
    return [*events, LessonEvent(Action.OPENED, opened, unmet=unmet)]


def open_next(workspace: Workspace) -> list[LessonEvent]:
    steps = route.route(workspace.map, workspace.profile, workspace.ticket)
    if not steps:
        raise Refusal("No lesson is left in the destination.", "/rolling:start can widen it.")
    *before, last = open_lesson(workspace, workspace.lesson(steps[0].slug), steps[0].reason)
    return [*before, replace(last, reason=steps[0].reason)]


def advance(workspace: Workspace) -> list[LessonEvent]:
    """Past a setup lesson whose checks have passed."""
    events = close(workspace)
    with suppress(Refusal):  # there is nowhere to go yet
        events += [] if workspace.current else open_next(workspace)
    return events


def skip(workspace: Workspace, lesson: Lesson) -> list[LessonEvent]:
    stack, current = workspace.stack, workspace.current
    if any(entry.slug == lesson.slug and entry.work for entry in stack):
        raise Refusal(f"`{lesson.slug}` has an exercise under way.", "Close or cancel it instead.")
    stack[:] = [entry for entry in stack if entry.slug != lesson.slug]
    workspace.store(
        workspace.pending(
            {"lesson": lesson.slug, "topics": lesson.topics, "finish": Finish.SKIPPED}
        )
    )
    workspace.record(lesson.slug, Deed.SKIPPED)
    back = _go_back(workspace, current) if current and current.slug == lesson.slug else []
    return [LessonEvent(Action.SKIPPED, OpenLesson.of(lesson, workspace.map)), *back]


def pause(workspace: Workspace) -> list[LessonEvent]:
    opened = workspace.require_lesson()
    opened.paused = True
    move = _put_away(workspace, opened, "Work in progress")
    workspace.record(opened.slug, Deed.PAUSED)
    return [LessonEvent(Action.PAUSED, opened, move)]


@contextmanager
def making_way(workspace: Workspace, wanted: OpenLesson | None) -> Iterator[list[LessonEvent]]:
    """Pause the open lesson for another, which the block stores or refuses.

    Only an exercise is paused even then, since its work is committed before the other is tried.
    """
    left = workspace.current if workspace.current is not wanted else None
    events = pause(workspace) if left and left.exercise else []
    if left and not left.exercise:
        left.paused, events = True, [LessonEvent(Action.PAUSED, left)]
    try:
        yield events
    except Refusal:
        del workspace.stack  # back to what is stored
        if left and left.exercise:
            kept = f"`{left.slug}` was paused first, with its work on {left.exercise.branch}."
            workspace.journal.notices.append(f"{kept} `rolling resume {left.slug}` goes back.")
        raise
    if left and not left.exercise:
        workspace.record(left.slug, Deed.PAUSED)


def resume(
    workspace: Workspace, slug: str | None = None, *, park: bool = False
) -> list[LessonEvent]:
    repo, opened, current = workspace.repo, _find(workspace, slug), workspace.current
    away = opened.exercise if opened.exercise and not branch.is_on(repo, opened.exercise) else None
    if opened.ticket and opened is current:
        _follow(workspace, opened.ticket)
    if opened is current and not away:
        return [LessonEvent(Action.OPEN_ALREADY, opened)]
    tip = branch.tip(repo, away, opened.slug) if away else ""
    # A commit detached while the lesson was paused is the person's own place, not a look around.
    strayed = away and (repo.branch() or not opened.paused) and branch.has_strayed(repo, away)
    if away and park:  # while the times still tell where each new file was made
        ownership.strangers(repo, away, worktree.status(repo).untracked)
        workspace.save()
    with making_way(workspace, opened) as events:
        workspace.stack.remove(opened)
        workspace.stack.append(opened)
        opened.paused, move, journal = False, None, workspace.journal
        if away:
            branch.require_home(journal, park=park)
            move = branch.enter(journal, away, tip, workspace.pending, from_home=not strayed)
        else:
            workspace.save()
    if opened.ticket:
        _follow(workspace, opened.ticket)
    workspace.record(opened.slug, Deed.RESUMED)
    return [*events, LessonEvent(Action.RESUMED, opened, move)]


def close(workspace: Workspace) -> list[LessonEvent]:
    opened, learner = workspace.require_lesson(), workspace.profile
    try:
        lesson = workspace.lesson(opened.slug)
    except Refusal:  # a broken map must not trap anyone on an exercise's branch
        lesson = None
    closed: dict[str, Any] = {"lesson": opened.slug, "topics": lesson.topics if lesson else []}
    how = "with no exercise" if opened.passed is None else opened.progress
    work = None
    if opened.ticket:
        with suppress(Refusal):  # a ticket can be closed in the middle of anything
            work = ticket_work.of(workspace.repo, workspace.map, opened.ticket).snapshot
    if exercise := opened.exercise:
        exercise.require_proof()
        checks = {True: "passed", False: "did not pass", None: "were not run"}[opened.passed]
        how = f"after {exercise.name} ({exercise.rung}) on {exercise.branch}; checks {checks}"
        fresh = (work := workspace.work(exercise)).tree == opened.verified
        how += " on an earlier version" if opened.passed is not None and not fresh else ""
        closed["exercise"] = f"{exercise.rung} {exercise.name}"
    closed["finish"] = finish = finishing.of(workspace, opened, work)
    workspace.stack.pop()
    move = _put_away(workspace, opened, "Work", closed)
    workspace.record(opened.slug, Deed.CLOSED, how)
    learner.close(**closed)
    rung = route.next_rung(workspace.map, lesson, learner) if lesson and exercise else None
    return [
        LessonEvent(Action.CLOSED, opened, move, rung, finish=finish),
        *_go_back(workspace, opened),
    ]


def cancel(workspace: Workspace, slug: str | None = None) -> list[LessonEvent]:
    opened = _find(workspace, slug)
    was_current = opened is workspace.current
    workspace.stack.remove(opened)
    move = _put_away(workspace, opened, "Unfinished work")
    workspace.record(opened.slug, Deed.CANCELLED)
    back = _go_back(workspace, opened) if was_current else []
    return [LessonEvent(Action.CANCELLED, opened, move), *back]


def assist(workspace: Workspace) -> None:
    opened = workspace.require_lesson()
    if not opened.work:
        raise Refusal("No exercise or ticket is under way.", "The tutor may write anything.")
    opened.assisted = True
    workspace.save()
    workspace.record(opened.slug, Deed.ASSISTED)


def _follow(workspace: Workspace, ticket: Ticket) -> None:
    """To the branch that they are on now, unless that is in the middle of something."""
    with suppress(Refusal):
        ticket_work.of(workspace.repo, workspace.map, ticket)
        workspace.save()


def _put_away(
    workspace: Workspace, opened: OpenLesson, subject: str, closed: dict[str, Any] | None = None
) -> branch.Departure | branch.Absence | None:
    """Store the stack as it now is, going home first if the tree is on the lesson's branch."""
    repo, exercise, for_good = workspace.repo, opened.exercise, opened not in workspace.stack
    state = partial(workspace.pending, closed)
    if not exercise:
        workspace.store(state())
        return None
    if not branch.is_on(repo, exercise):
        return branch.leave_from_afar(workspace.journal, exercise, state, for_good=for_good)
    subject += "" if exercise.mode is Mode.DIRECT else f" on {opened.title}"
    worktree.require_settled(repo)
    try:
        return branch.leave(workspace.journal, exercise, subject, state, for_good=for_good)
    except Refusal as refusal:
        by_hand = f"Or go home by hand: commit, then `{branch.way_home(repo, exercise)}`."
        raise Refusal(refusal.cause, f"{refusal.advice} {by_hand}") from None


def _go_back(workspace: Workspace, ended: OpenLesson) -> list[LessonEvent]:
    if not any(entry.slug == ended.detour_of for entry in workspace.stack):
        return [LessonEvent(Action.LEFT_PAUSED, ended)] if workspace.stack else []
    try:
        return resume(workspace, ended.detour_of)
    except Refusal as refusal:
        return [LessonEvent(Action.LEFT_PAUSED, ended, refusal=refusal)]


def _find(workspace: Workspace, slug: str | None) -> OpenLesson:
    for entry in reversed(workspace.stack):
        if slug in (None, entry.slug):
            return entry
    raise Refusal(
        f"`{slug}` is neither open nor paused." if slug else "No lesson is open or paused.",
        "/rolling:next opens one.",
    )
