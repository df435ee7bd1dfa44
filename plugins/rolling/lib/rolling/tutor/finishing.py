"""How a lesson ended, from what the toolkit and its hooks saw, and what is kept of it."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.git.worktree import Snapshot
from rolling.languages.codebase import Codebase
from rolling.learner import evidence, hook_state
from rolling.learner.evidence import EntryKind
from rolling.learner.profile import Finish
from rolling.learner.state import State
from rolling.recording.reach import Reach
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.notebook import flows, reviews, waiting
from rolling.tutor.open_lesson import OpenLesson


def of(state: State, opened: OpenLesson, work: Snapshot | None) -> Finish:
    """Return how a lesson ends if it is closed with this work."""
    if not opened.assignment:
        return Finish.READ
    if not work or not opened.passed or opened.verified != work.tree:
        return Finish.ATTEMPTED
    if not opened.assignment.activity.changes_code:
        return Finish.ATTEMPTED
    if opened.unaided != work.tree and was_helped(state, opened, work.changes):
        return Finish.HELPED
    return Finish.SOLVED


def sum_up(
    repo: Repo, catalog: Catalog, learner: Learner, closed: OpenLesson, work: Snapshot | None
) -> None:
    """Put what a lesson or a ticket was about into the notebook, once it has been closed."""
    with suppress(Refusal):  # A lesson can be closed even if the map is broken.
        waiting.release(repo, learner.state)
        map_ = catalog.map
        reach = Reach(Codebase(repo, lambda: map_.tests), map_.never_run)
        if not closed.ticket:
            flows.of_lesson(reach, learner, closed, catalog.lesson(closed.slug))
        elif work:
            flows.of_ticket(reach, learner, closed, work)
            reviews.of_ticket(repo, learner, closed, work)


def was_helped(state: State, opened: OpenLesson, changed: Collection[str]) -> bool:
    """Return whether the learner has seen the answer or a fix, or the tutor wrote any of it.

    An answer that was seen stays seen, even if its exercise is cancelled and begun again.
    """
    assignment = opened.assignment
    assert assignment
    under_way = ""
    for entry in evidence.load(state.evidence(opened.slug)):
        if entry.kind is EntryKind.BEGAN:
            under_way = entry.exercise
        if entry.kind is EntryKind.REVEALED and under_way == assignment.name:
            return True
        if entry.kind is EntryKind.SHOWED_FIX and entry.about == assignment.name:
            return True
    tutor_edits = set(evidence.read(state.worktree / hook_state.TUTOR_EDITS).split("\n"))
    return opened.assisted or any(f"{assignment.id} {path}" in tutor_edits for path in changed)
