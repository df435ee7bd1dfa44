"""How a lesson ended, from what the toolkit and its hooks saw."""

from __future__ import annotations

from collections.abc import Collection

from rolling.git.worktree import Snapshot
from rolling.learner import evidence, hook_state
from rolling.learner.evidence import EntryKind
from rolling.learner.profile import Finish
from rolling.learner.state import State
from rolling.tutor.open_lesson import OpenLesson


def of(state: State, opened: OpenLesson, work: Snapshot | None) -> Finish:
    if not opened.assignment:
        return Finish.READ
    passed = work and opened.passed and opened.verified == work.tree
    if not (work and passed and opened.assignment.activity.changes_code):
        return Finish.ATTEMPTED
    helped = opened.unaided != work.tree and was_helped(state, opened, work.changes)
    return Finish.HELPED if helped else Finish.SOLVED


def was_helped(state: State, opened: OpenLesson, changed: Collection[str]) -> bool:
    """An answer that was seen stays seen, though its exercise is cancelled and begun again."""
    task, under_way = opened.assignment, ""
    assert task
    for entry in evidence.load(state.evidence(opened.slug)):
        if entry.deed is EntryKind.BEGAN:
            under_way = entry.exercise
        elif entry.deed is EntryKind.REVEALED and under_way == task.name:
            return True
    edits = set(evidence.read(state.worktree / hook_state.TUTOR_EDITS).split("\n"))
    return opened.assisted or any(f"{task.id} {path}" in edits for path in changed)
