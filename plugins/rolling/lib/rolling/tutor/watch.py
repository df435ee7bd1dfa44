"""One event for each coding turn, for as long as a direct task is open.

A turn is marked as delivered only after it has been written out, and only the newest watch
delivers, so one that is stopped and started again neither drops nor repeats a turn.
"""

from __future__ import annotations

import os
import time
import uuid
from collections.abc import Generator, Iterator
from contextlib import suppress
from enum import Enum, auto

from rolling import json_objects
from rolling.errors import Refusal
from rolling.exercises.assignment import Assignment
from rolling.git import trees, worktree
from rolling.languages.codebase import Codebase
from rolling.learner import hook_state
from rolling.learner.state import State
from rolling.maps.model import Mode
from rolling.system import files, flock, process
from rolling.tutor import turns
from rolling.tutor.stack import LessonStack
from rolling.tutor.turns import Turn

# Claude Code's Monitor cuts a batch of lines at 3,000 characters, and after a burst it discards
# all but one batch in two seconds.
_BATCH, _PACE = 5, 2.1
_POLL = 0.3


class Ending(Enum):
    TIME_UP = auto()
    OVER = auto()
    REPLACED = auto()


def watched(stack: LessonStack) -> Assignment:
    assignment = stack.current.assignment if stack.current else None
    if not assignment or assignment.mode != Mode.DIRECT:
        raise Refusal(
            "Only a direct task has coding sessions, and none is under way. The watch is over.",
            "/rolling:next opens or resumes a lesson.",
        )
    return assignment


def events(
    repo: Codebase, state: State, assignment: Assignment, seconds: float
) -> Iterator[Turn | Ending]:
    """The caller writes out each event before it asks for the next."""
    token, seen = uuid.uuid4().hex, None
    files.write(state.worktree / "watcher", token)
    deadline = time.monotonic() + seconds
    host = os.environ.get("CLAUDE_PID", "")
    hosted = bool(seconds and host)
    visible = process.lives(host)  # from inside its sandbox, the host cannot be seen
    while not (ending := _ending(state, assignment, token)):
        if visible and not process.lives(host):
            return  # a watch outlives a tutor that was killed, and would deliver turns to no one
        delivered = 0
        if (stamps := _stamps(state)) != seen:
            delivered = yield from _deliver(repo, state, assignment, _BATCH if hosted else None)
            seen = None if delivered else stamps
        if not seconds:
            return
        if time.monotonic() >= deadline:
            break
        time.sleep(_PACE if delivered and hosted else _POLL)
    yield ending or Ending.TIME_UP


def _deliver(
    repo: Codebase, state: State, assignment: Assignment, most: int | None
) -> Generator[Turn, None, int]:
    """The turns that have ended and that no watch has delivered, and then how many there were."""
    record = state.worktree / "delivered"
    files.append(record, "")  # so that it is private
    with flock.exclusive(record):  # the watch that this one replaces may be in here still
        known = set(record.read_text(errors="replace").splitlines())
        story = turns.read(repo, state, assignment)
        # Not by number: turns are counted afresh when a log is deleted.
        marked = ((f"{assignment.id} {turn.session} {turn.began}", turn) for turn in story)
        fresh = [(mark, turn) for mark, turn in marked if turn.ended and mark not in known][:most]
        first_edits = _changed_outside_scope(repo, assignment, story) if fresh else {}
        for mark, turn in fresh:
            earlier = (path for path, number in first_edits.items() if number < turn.number)
            turn.lingering = [path for path in earlier if path not in turn.outside]
            yield turn
            files.append(record, mark + "\n")
    return len(fresh)


def _changed_outside_scope(
    repo: Codebase, assignment: Assignment, story: list[Turn]
) -> dict[str, int]:
    """Files edited outside the scope that are changed still, each with the first turn to do it."""
    first = {path: turn.number for turn in reversed(story) for path in turn.outside}
    if not first:
        return {}
    # Neither command takes the index's lock, which the coding agent may want at any moment.
    status = worktree.status(repo)
    changed = {
        *status.uncommitted,
        *status.untracked,
        *trees.changes(repo, assignment.base, "HEAD"),
    }
    return {path: number for path, number in first.items() if path in changed}


def _ending(state: State, assignment: Assignment, token: str) -> Ending | None:
    folder = state.worktree
    with suppress(OSError, LookupError, TypeError):
        top = hook_state.HookState(json_objects.read(folder / hook_state.FILE))
        if not top.paused and top.exercise and top.exercise.id == assignment.id:
            return None if (folder / "watcher").read_text() == token else Ending.REPLACED
    return Ending.OVER


def _stamps(state: State) -> list[tuple[str, int, int]]:
    found = []
    for file in sorted(state.sessions.glob("*.log")):
        with suppress(FileNotFoundError):  # the learner may delete it
            status = file.stat()
            found.append((file.name, status.st_size, status.st_mtime_ns))
    return found
