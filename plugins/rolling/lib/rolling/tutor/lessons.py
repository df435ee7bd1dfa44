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
from rolling.git.journal import Journal
from rolling.git.repo import Repo
from rolling.learner.evidence import EntryKind
from rolling.learner.profile import Finish
from rolling.maps.model import Lesson, Mode, Rung
from rolling.tickets import work as ticket_work
from rolling.tickets.model import Ticket
from rolling.tutor import finishing, route
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import OpenLesson
from rolling.tutor.stack import LessonStack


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
    move: branch.Arrival | branch.Departure | branch.OffBranchDeparture | None = None
    next_rung: Rung | None = None
    unmet: Sequence[str] = ()  # lessons that it builds on, not taken yet
    refusal: Refusal | None = None  # why the lesson that a detour left could not be resumed
    finish: Finish | None = None
    reason: str = ""  # the route's, for opening it


def open_lesson(
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    lesson: Lesson,
    reason: str,
    detour_of: str | None = None,
) -> list[LessonEvent]:
    if any(entry.slug == lesson.slug for entry in learner.stack.lessons):
        return resume(journal, catalog, learner, lesson.slug)
    satisfied = learner.profile.satisfied
    unmet = [slug for slug in lesson.requires if slug not in satisfied]
    if (left := learner.stack.current) and left.ticket and lesson.slug not in catalog.tickets:
        detour_of = left.slug  # so that they come back to it
    events = pause(journal, learner) if left else []
    opened = OpenLesson.of(lesson, catalog.map, detour_of)
    if ticket := catalog.tickets.get(lesson.slug):
        opened.work = replace(ticket, branch=journal.repo.branch() or "")
    learner.stack.lessons.append(opened)
    learner.stack.save()
    learner.record(lesson.slug, EntryKind.OPENED, text=reason)
    return [*events, LessonEvent(Action.OPENED, opened, unmet=unmet)]


def open_next(journal: Journal, catalog: Catalog, learner: Learner) -> list[LessonEvent]:
    steps = route.route(catalog.map, learner.profile, learner.stack.ticket)
    if not steps:
        raise Refusal("No lesson is left in the destination.", "/rolling:start can widen it.")
    *before, last = open_lesson(
        journal, catalog, learner, catalog.lesson(steps[0].slug), steps[0].reason
    )
    return [*before, replace(last, reason=steps[0].reason)]


def advance(journal: Journal, catalog: Catalog, learner: Learner) -> list[LessonEvent]:
    """Past a setup lesson whose checks have passed."""
    events = close(journal, catalog, learner)
    with suppress(Refusal):  # there is nowhere to go yet
        events += [] if learner.stack.current else open_next(journal, catalog, learner)
    return events


def skip(journal: Journal, catalog: Catalog, learner: Learner, lesson: Lesson) -> list[LessonEvent]:
    current = learner.stack.current
    if any(entry.slug == lesson.slug and entry.work for entry in learner.stack.lessons):
        raise Refusal(f"`{lesson.slug}` has an exercise under way.", "Close or cancel it instead.")
    learner.stack.lessons[:] = [
        entry for entry in learner.stack.lessons if entry.slug != lesson.slug
    ]
    learner.stack.store(
        learner.stack.pending(
            {"lesson": lesson.slug, "topics": lesson.topics, "finish": Finish.SKIPPED}
        )
    )
    learner.record(lesson.slug, EntryKind.SKIPPED)
    back = (
        _go_back(journal, catalog, learner, current)
        if current and current.slug == lesson.slug
        else []
    )
    return [LessonEvent(Action.SKIPPED, OpenLesson.of(lesson, catalog.map)), *back]


def pause(journal: Journal, learner: Learner) -> list[LessonEvent]:
    opened = learner.stack.require_lesson()
    opened.paused = True
    move = _put_away(journal, learner.stack, opened, "Work in progress")
    learner.record(opened.slug, EntryKind.PAUSED)
    return [LessonEvent(Action.PAUSED, opened, move)]


@contextmanager
def pausing_for(
    journal: Journal, learner: Learner, wanted: OpenLesson | None
) -> Iterator[list[LessonEvent]]:
    """Pause the open lesson for another, which the block stores or refuses.

    Only an exercise is paused even then, since its work is committed before the other is tried.
    """
    left = learner.stack.current if learner.stack.current is not wanted else None
    events = pause(journal, learner) if left and left.exercise else []
    if left and not left.exercise:
        left.paused, events = True, [LessonEvent(Action.PAUSED, left)]
    try:
        yield events
    except Refusal:
        learner.stack.discard_changes()
        if left and left.exercise:
            kept = f"`{left.slug}` was paused first, with its work on {left.exercise.branch}."
            journal.notices.append(f"{kept} `rolling resume {left.slug}` goes back.")
        raise
    if left and not left.exercise:
        learner.record(left.slug, EntryKind.PAUSED)


def resume(
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    slug: str | None = None,
    *,
    park: bool = False,
) -> list[LessonEvent]:
    repo, opened, current = journal.repo, _find(learner.stack, slug), learner.stack.current
    away = opened.exercise if opened.exercise and not branch.is_on(repo, opened.exercise) else None
    if opened.ticket and opened is current:
        _follow(journal.repo, catalog, learner.stack, opened.ticket)
    if opened is current and not away:
        return [LessonEvent(Action.OPEN_ALREADY, opened)]
    tip = branch.tip(repo, away, opened.slug) if away else ""
    # A commit detached while the lesson was paused is the person's own place, not a look around.
    keeps_old_home = (
        away and (repo.branch() or not opened.paused) and branch.cannot_be_home(repo, away)
    )
    if away and park:  # while the times still tell where each new file was made
        ownership.foreign_files(repo, away, worktree.status(repo).untracked)
        learner.stack.save()
    with pausing_for(journal, learner, opened) as events:
        learner.stack.lessons.remove(opened)
        learner.stack.lessons.append(opened)
        opened.paused = False
        move = None
        if away:
            branch.require_home(journal, park=park)
            move = branch.enter(
                journal, away, tip, learner.stack.pending, from_home=not keeps_old_home
            )
        else:
            learner.stack.save()
    if opened.ticket:
        _follow(journal.repo, catalog, learner.stack, opened.ticket)
    learner.record(opened.slug, EntryKind.RESUMED)
    return [*events, LessonEvent(Action.RESUMED, opened, move)]


def close(journal: Journal, catalog: Catalog, learner: Learner) -> list[LessonEvent]:
    opened = learner.stack.require_lesson()
    profile = learner.profile
    try:
        lesson = catalog.lesson(opened.slug)
    except Refusal:  # a broken map must not trap anyone on an exercise's branch
        lesson = None
    closed: dict[str, Any] = {"lesson": opened.slug, "topics": lesson.topics if lesson else []}
    how = "with no exercise" if opened.passed is None else opened.progress
    work = None
    if opened.ticket:
        with suppress(Refusal):  # a ticket can be closed in the middle of anything
            work = ticket_work.of(journal.repo, catalog.map, opened.ticket).snapshot
    if exercise := opened.exercise:
        exercise.require_proof()
        checks = {True: "passed", False: "did not pass", None: "were not run"}[opened.passed]
        how = f"after {exercise.name} ({exercise.rung}) on {exercise.branch}; checks {checks}"
        fresh = (work := learner.stack.snapshot(exercise)).tree == opened.verified
        how += " on an earlier version" if opened.passed is not None and not fresh else ""
        closed["exercise"] = f"{exercise.rung} {exercise.name}"
    closed["finish"] = finish = finishing.of(learner.state, opened, work)
    learner.stack.lessons.pop()
    move = _put_away(journal, learner.stack, opened, "Work", closed)
    learner.record(opened.slug, EntryKind.CLOSED, how)
    profile.close(**closed)
    rung = route.next_rung(catalog.map, lesson, profile) if lesson and exercise else None
    return [
        LessonEvent(Action.CLOSED, opened, move, rung, finish=finish),
        *_go_back(journal, catalog, learner, opened),
    ]


def cancel(
    journal: Journal, catalog: Catalog, learner: Learner, slug: str | None = None
) -> list[LessonEvent]:
    opened = _find(learner.stack, slug)
    was_current = opened is learner.stack.current
    learner.stack.lessons.remove(opened)
    move = _put_away(journal, learner.stack, opened, "Unfinished work")
    learner.record(opened.slug, EntryKind.CANCELLED)
    back = _go_back(journal, catalog, learner, opened) if was_current else []
    return [LessonEvent(Action.CANCELLED, opened, move), *back]


def assist(learner: Learner) -> None:
    opened = learner.stack.require_lesson()
    if not opened.work:
        raise Refusal("No exercise or ticket is under way.", "The tutor may write anything.")
    opened.assisted = True
    learner.stack.save()
    learner.record(opened.slug, EntryKind.ASSISTED)


def _follow(repo: Repo, catalog: Catalog, stack: LessonStack, ticket: Ticket) -> None:
    """To the branch that they are on now, unless that is in the middle of something."""
    with suppress(Refusal):
        ticket_work.of(repo, catalog.map, ticket)
        stack.save()


def _put_away(
    journal: Journal,
    stack: LessonStack,
    opened: OpenLesson,
    subject: str,
    closed: dict[str, Any] | None = None,
) -> branch.Departure | branch.OffBranchDeparture | None:
    """Store the stack as it now is, going home first if the tree is on the lesson's branch."""
    repo, exercise, for_good = journal.repo, opened.exercise, opened not in stack.lessons
    pending = partial(stack.pending, closed)
    if not exercise:
        stack.store(pending())
        return None
    if not branch.is_on(repo, exercise):
        return branch.leave_off_branch(journal, exercise, pending, for_good=for_good)
    subject += "" if exercise.mode is Mode.DIRECT else f" on {opened.title}"
    worktree.require_settled(repo)
    try:
        return branch.leave(journal, exercise, subject, pending, for_good=for_good)
    except Refusal as refusal:
        by_hand = f"Or go home by hand: commit, then `{branch.way_home(repo, exercise)}`."
        raise Refusal(refusal.cause, f"{refusal.advice} {by_hand}") from None


def _go_back(
    journal: Journal, catalog: Catalog, learner: Learner, ended: OpenLesson
) -> list[LessonEvent]:
    if not any(entry.slug == ended.detour_of for entry in learner.stack.lessons):
        return [LessonEvent(Action.LEFT_PAUSED, ended)] if learner.stack.lessons else []
    try:
        return resume(journal, catalog, learner, ended.detour_of)
    except Refusal as refusal:
        return [LessonEvent(Action.LEFT_PAUSED, ended, refusal=refusal)]


def _find(stack: LessonStack, slug: str | None) -> OpenLesson:
    for entry in reversed(stack.lessons):
        if slug in (None, entry.slug):
            return entry
    raise Refusal(
        f"`{slug}` is neither open nor paused." if slug else "No lesson is open or paused.",
        "/rolling:next opens one.",
    )
