"""Opens, pauses and ends lessons. One action can trigger another, so each returns its events."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import Any

from rolling.errors import Refusal
from rolling.exercises.branches import branch, ownership
from rolling.exercises.model import Exercise
from rolling.git import worktree
from rolling.git.journal import Journal
from rolling.git.repo import Repo
from rolling.learner.evidence import EntryKind
from rolling.learner.profile import Finish
from rolling.maps.model import Lesson, Mode, Rung
from rolling.tickets import work as ticket_work
from rolling.tutor import catches, finishing, route
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import OpenLesson
from rolling.tutor.stack import LessonStack


class Action(Enum):
    """What was done to a lesson."""

    OPENED = auto()
    OPEN_ALREADY = auto()
    SKIPPED = auto()
    PAUSED = auto()
    RESUMED = auto()
    CLOSED = auto()
    CANCELLED = auto()
    LEFT_PAUSED = auto()  # A lesson ended, and those under it on the stack stay paused.


@dataclass
class LessonEvent:
    """One thing that was done to a lesson, with what the learner is to be told of it."""

    action: Action
    lesson: OpenLesson
    move: branch.Arrival | branch.Departure | branch.OffBranchDeparture | None = None
    next_rung: Rung | None = None
    unmet: Sequence[str] = ()  # lessons that it builds on, not taken yet
    refusal: Refusal | None = None  # why the lesson that a detour interrupted could not be resumed
    finish: Finish | None = None
    catches: int = 0  # the faults that got past the learner, and that the tutor caught
    reason: str = ""  # why the route chose it


def open_lesson(
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    lesson: Lesson,
    reason: str,
    detour_of: str | None = None,
) -> list[LessonEvent]:
    """Open a lesson, or resume it if it is on the stack. The one that was open is paused."""
    stack = learner.stack
    if stack.has(lesson.slug):
        return resume(journal, catalog, learner, lesson.slug)
    satisfied = learner.profile.satisfied
    unmet = [slug for slug in lesson.requires if slug not in satisfied]
    previous = stack.current
    if previous and previous.ticket and lesson.slug not in catalog.tickets:
        detour_of = previous.slug  # The learner comes back to the ticket afterwards.
    events = pause(journal, learner) if previous else []
    opened = OpenLesson.of(lesson, catalog.map, detour_of)
    ticket = catalog.tickets.get(lesson.slug)
    if ticket:
        opened.work = replace(ticket, branch=journal.repo.branch() or "")
    else:
        opened.mode = learner.profile.mode or opened.mode
    stack.lessons.append(opened)
    stack.save()
    learner.record(lesson.slug, EntryKind.OPENED, text=reason)
    return [*events, LessonEvent(Action.OPENED, opened, unmet=unmet)]


def open_next(
    journal: Journal, catalog: Catalog, learner: Learner, reason: str = ""
) -> list[LessonEvent]:
    """Open the first lesson on the learner's route. A `reason` takes the place of the route's."""
    profile = learner.profile
    steps = route.route(catalog.map, profile, learner.stack.ticket, catalog.for_goal(profile.goal))
    if not steps:
        raise Refusal("No lesson is left in the destination.", "/rolling:start can widen it.")
    step = steps[0]
    events = open_lesson(
        journal, catalog, learner, catalog.lesson(step.slug), reason or step.reason
    )
    events[-1].reason = step.reason
    return events


def advance(journal: Journal, catalog: Catalog, learner: Learner) -> list[LessonEvent]:
    """Close a setup lesson whose checks have passed, and go on to the next if there is one."""
    events = close(journal, catalog, learner)
    with suppress(Refusal):  # There may be nowhere to go yet.
        if not learner.stack.current:
            events += open_next(journal, catalog, learner)
    return events


def skip(journal: Journal, catalog: Catalog, learner: Learner, lesson: Lesson) -> list[LessonEvent]:
    """Count a lesson as satisfied without taking it."""
    stack = learner.stack
    current = stack.current
    if any(entry.slug == lesson.slug and entry.work for entry in stack.lessons):
        raise Refusal(f"`{lesson.slug}` has an exercise under way.", "Close or cancel it instead.")
    stack.lessons[:] = [entry for entry in stack.lessons if entry.slug != lesson.slug]
    closed = {"lesson": lesson.slug, "topics": lesson.topics, "finish": Finish.SKIPPED}
    stack.store(stack.pending(closed))
    learner.record(lesson.slug, EntryKind.SKIPPED)
    later_events = []
    if current and current.slug == lesson.slug:
        later_events = _go_back(journal, catalog, learner, current)
    return [LessonEvent(Action.SKIPPED, OpenLesson.of(lesson, catalog.map)), *later_events]


def pause(journal: Journal, learner: Learner) -> list[LessonEvent]:
    """Pause the open lesson. The work on its exercise is committed, and the learner goes home."""
    opened = learner.stack.require_lesson()
    opened.paused = True
    move = _put_away(journal, learner.stack, opened, "Work in progress")
    learner.record(opened.slug, EntryKind.PAUSED)
    return [LessonEvent(Action.PAUSED, opened, move)]


@contextmanager
def pausing_for(
    journal: Journal, learner: Learner, wanted: OpenLesson | None
) -> Iterator[list[LessonEvent]]:
    """Pause the open lesson while the `with` block opens another.

    A refusal undoes the pause, unless the lesson has an exercise: that work has been committed
    before the other lesson is tried.
    """
    previous = learner.stack.current
    if previous is wanted:
        previous = None
    events = []
    if previous and previous.exercise:
        events = pause(journal, learner)
    elif previous:
        previous.paused = True
        events = [LessonEvent(Action.PAUSED, previous)]
    try:
        yield events
    except Refusal:
        learner.stack.discard_changes()
        if previous and previous.exercise:
            journal.notices.append(
                f"`{previous.slug}` was paused first, with its work on {previous.exercise.branch}. "
                f"`rolling resume {previous.slug}` goes back."
            )
        raise
    if previous and not previous.exercise:
        learner.record(previous.slug, EntryKind.PAUSED)


def resume(
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    slug: str | None = None,
    *,
    park: bool = False,
) -> list[LessonEvent]:
    """Make a lesson on the stack the open one, and go back to its exercise's branch."""
    repo = journal.repo
    stack = learner.stack
    opened = _find(stack, slug)
    exercise = opened.exercise
    if exercise and not branch.is_on(repo, exercise):
        events, arrival = _resume_on_branch(journal, learner, opened, exercise, park=park)
    elif opened is stack.current:
        _follow_ticket(repo, catalog, stack, opened)
        return [LessonEvent(Action.OPEN_ALREADY, opened)]
    else:
        arrival = None
        with pausing_for(journal, learner, opened) as events:
            stack.make_current(opened)
            stack.save()
        _follow_ticket(repo, catalog, stack, opened)
    learner.record(opened.slug, EntryKind.RESUMED)
    return [*events, LessonEvent(Action.RESUMED, opened, arrival)]


def close(journal: Journal, catalog: Catalog, learner: Learner) -> list[LessonEvent]:
    """End the open lesson, and record in the profile how it went."""
    opened = learner.stack.require_lesson()
    profile = learner.profile
    try:
        lesson = catalog.lesson(opened.slug)
    except Refusal:  # A broken map must not trap anyone on an exercise's branch.
        lesson = None
    closed: dict[str, Any] = {"lesson": opened.slug, "topics": lesson.topics if lesson else []}
    summary = "with no exercise" if opened.passed is None else opened.progress
    exercise = opened.exercise
    work = None
    if exercise:
        exercise.require_proof()
        work = learner.stack.snapshot(exercise)
        summary = _exercise_summary(opened, exercise, work)
        closed["exercise"] = f"{exercise.rung} {exercise.name}"
    elif opened.ticket:
        with suppress(Refusal):  # A ticket can be closed even in the middle of a rebase.
            work = ticket_work.of(journal.repo, catalog.map, opened.ticket).snapshot
    finish = finishing.of(learner.state, opened, work)
    closed["finish"] = finish
    caught = 0
    if opened.assignment:
        caught = len(catches.of(learner.state, opened.slug, opened.assignment))
    closed["catches"] = caught

    learner.stack.lessons.pop()
    move = _put_away(journal, learner.stack, opened, "Work", closed)
    learner.record(opened.slug, EntryKind.CLOSED, summary)
    finishing.sum_up(journal.repo, catalog, learner, opened, work)
    profile.close(**closed)  # This copy was read before the closing was stored.
    next_rung = route.next_rung(catalog.map, lesson, profile) if lesson and exercise else None
    event = LessonEvent(Action.CLOSED, opened, move, next_rung, finish=finish, catches=caught)
    return [event, *_go_back(journal, catalog, learner, opened)]


def cancel(
    journal: Journal, catalog: Catalog, learner: Learner, slug: str | None = None
) -> list[LessonEvent]:
    """Take a lesson off the stack without satisfying it. Its work is kept."""
    opened = _find(learner.stack, slug)
    was_current = opened is learner.stack.current
    learner.stack.lessons.remove(opened)
    move = _put_away(journal, learner.stack, opened, "Unfinished work")
    learner.record(opened.slug, EntryKind.CANCELLED)
    events = [LessonEvent(Action.CANCELLED, opened, move)]
    if was_current:
        events += _go_back(journal, catalog, learner, opened)
    return events


def assist(learner: Learner) -> None:
    """Record that the learner has asked the tutor to write the change."""
    opened = learner.stack.require_lesson()
    if not opened.work:
        raise Refusal("No exercise or ticket is under way.", "The tutor may write anything.")
    opened.assisted = True
    learner.stack.save()
    learner.record(opened.slug, EntryKind.ASSISTED)


def _resume_on_branch(
    journal: Journal, learner: Learner, opened: OpenLesson, exercise: Exercise, *, park: bool
) -> tuple[list[LessonEvent], branch.Arrival | None]:
    """Make a lesson the open one, and switch to its exercise's branch."""
    repo = journal.repo
    stack = learner.stack
    tip = branch.tip(repo, exercise, opened.slug)
    # If the user detached HEAD while the lesson was paused, treat that commit as home.
    detached_while_paused = not repo.branch() and opened.paused
    from_home = detached_while_paused or not branch.cannot_be_home(repo, exercise)
    if park:
        # Record which branch each new file was made on first, since parking changes ctimes.
        ownership.foreign_files(repo, exercise, worktree.status(repo).untracked)
        stack.save()
    with pausing_for(journal, learner, opened) as events:
        stack.make_current(opened)
        branch.require_home(journal, park=park)
        arrival = branch.enter(journal, exercise, tip, stack.pending, from_home=from_home)
    return events, arrival


def _follow_ticket(repo: Repo, catalog: Catalog, stack: LessonStack, opened: OpenLesson) -> None:
    """Move the lesson's ticket, if any, to this branch, unless a merge or the like is under way."""
    if opened.ticket:
        with suppress(Refusal):
            ticket_work.of(repo, catalog.map, opened.ticket)
            stack.save()


def _exercise_summary(opened: OpenLesson, exercise: Exercise, work: worktree.Snapshot) -> str:
    if opened.passed is None:
        result = "were not run"
    else:
        result = "passed" if opened.passed else "did not pass"
        if work.tree != opened.verified:
            result += " on an earlier version"
    return f"after {exercise.name} ({exercise.rung}) on {exercise.branch}; checks {result}"


def _put_away(
    journal: Journal,
    stack: LessonStack,
    opened: OpenLesson,
    subject: str,
    closed: dict[str, Any] | None = None,
) -> branch.Departure | branch.OffBranchDeparture | None:
    """Save the stack, first switching home if HEAD is on the lesson's branch."""
    repo = journal.repo
    exercise = opened.exercise
    for_good = opened not in stack.lessons
    pending = partial(stack.pending, closed)
    if not exercise:
        stack.store(pending())
        return None
    if not branch.is_on(repo, exercise):
        return branch.leave_off_branch(journal, exercise, pending, for_good=for_good)
    if exercise.mode is not Mode.DIRECT:  # A coding agent must not learn the lesson from the log.
        subject += f" on {opened.title}"
    worktree.require_settled(repo)
    try:
        return branch.leave(journal, exercise, subject, pending, for_good=for_good)
    except Refusal as refusal:
        by_hand = f"Or go home by hand: commit, then `{branch.way_home(repo, exercise)}`."
        raise Refusal(refusal.cause, f"{refusal.advice} {by_hand}") from None


def _go_back(
    journal: Journal, catalog: Catalog, learner: Learner, ended: OpenLesson
) -> list[LessonEvent]:
    """Resume the lesson that a detour interrupted, or report that the rest stay paused."""
    if not learner.stack.lessons:
        return []
    if not learner.stack.has(ended.detour_of):
        return [LessonEvent(Action.LEFT_PAUSED, ended)]
    try:
        return resume(journal, catalog, learner, ended.detour_of)
    except Refusal as refusal:
        return [LessonEvent(Action.LEFT_PAUSED, ended, refusal=refusal)]


def _find(stack: LessonStack, slug: str | None) -> OpenLesson:
    """Return the lesson on the stack that has this slug or, with no slug, the newest."""
    for entry in reversed(stack.lessons):
        if slug is None or entry.slug == slug:
            return entry
    cause = f"`{slug}` is neither open nor paused." if slug else "No lesson is open or paused."
    raise Refusal(cause, "/rolling:next opens one.")
