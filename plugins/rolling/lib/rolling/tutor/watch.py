"""One event for each coding turn, or for each that may call for a nudge, in a direct task.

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
from rolling.tutor import alerts, turns
from rolling.tutor.alerts import Alert
from rolling.tutor.stack import LessonStack
from rolling.tutor.turns import Turn

# Claude Code's Monitor cuts a batch of lines at 3,000 characters, and after a burst it discards
# all but one batch in two seconds.
_TURNS_IN_BATCH = 5
_ALERTS_IN_BATCH = 2  # An alert has two lines.
_SECONDS_BETWEEN_BATCHES = 2.1
_SECONDS_BETWEEN_POLLS = 0.3
_TOKEN_FILE = "watcher"  # It holds the token of the newest watch.


class Ending(Enum):
    """Why a watch stopped."""

    TIME_UP = auto()
    OVER = auto()
    REPLACED = auto()


def watched(stack: LessonStack) -> Assignment:
    """Return the direct task under way, or refuse if there is none."""
    assignment = stack.current.assignment if stack.current else None
    if not assignment or assignment.mode != Mode.DIRECT:
        raise Refusal(
            "Only a direct task has coding sessions, and none is under way. The watch is over.",
            "/rolling:next opens or resumes a lesson.",
        )
    return assignment


def events(
    repo: Codebase, state: State, assignment: Assignment, seconds: float, *, only_alerts: bool
) -> Iterator[Turn | Alert | Ending]:
    """Yield each turn as it ends, and then why the watch stopped. With no `seconds`, look once.

    The caller writes out each event before it asks for the next.
    """
    token = uuid.uuid4().hex
    files.write(state.worktree / _TOKEN_FILE, token)
    deadline = time.monotonic() + seconds
    host_pid = os.environ.get("CLAUDE_PID", "")
    in_monitor = bool(seconds and host_pid)
    batch_size = None
    if in_monitor:
        batch_size = _ALERTS_IN_BATCH if only_alerts else _TURNS_IN_BATCH
    # Claude Code's process is not visible from inside its sandbox.
    host_is_visible = process.lives(host_pid)
    stamps_when_drained = None
    while True:
        ending = _ending(state, assignment, token)
        if ending:
            yield ending
            return
        if host_is_visible and not process.lives(host_pid):
            return  # The tutor was killed, so the turns would be delivered to no one.
        delivered = 0
        stamps = _log_stamps(state)
        if stamps != stamps_when_drained:
            delivered = yield from _deliver(repo, state, assignment, batch_size, only_alerts)
            stamps_when_drained = None if delivered else stamps
        if not seconds:
            return
        if time.monotonic() >= deadline:
            yield Ending.TIME_UP
            return
        time.sleep(_SECONDS_BETWEEN_BATCHES if delivered and in_monitor else _SECONDS_BETWEEN_POLLS)


def _deliver(
    repo: Codebase, state: State, assignment: Assignment, most: int | None, only_alerts: bool
) -> Generator[Turn | Alert, None, int]:
    """Yield the news of turns that have ended and that no watch has delivered. Return how much."""
    record = state.worktree / "delivered"
    files.append(record, "")  # This creates the file with private permissions.
    with flock.exclusive(record):  # The watch that this one replaces may still be delivering.
        delivered = set(record.read_text(errors="replace").splitlines())
        all_turns = turns.read(repo, state, assignment)
        ended = [turn for turn in all_turns if turn.ended]
        new_turns = [turn for turn in ended if _turn_id(assignment, turn) not in delivered]
        if not new_turns:
            return 0
        first_edits = _changed_outside_scope(repo, assignment, all_turns)
        count = 0
        for turn in new_turns:
            earlier = [path for path, number in first_edits.items() if number < turn.number]
            turn.lingering = [path for path in earlier if path not in turn.outside]
            alert = alerts.of(turn, all_turns) if only_alerts else None
            if not alert or alert.signs:
                yield alert or turn
                count += 1
            files.append(record, _turn_id(assignment, turn) + "\n")
            if count == most:
                break
    return count


def _turn_id(assignment: Assignment, turn: Turn) -> str:
    # A turn's number would not do, since turns are renumbered when a log is deleted.
    return f"{assignment.id} {turn.session} {turn.began}"


def _changed_outside_scope(
    repo: Codebase, assignment: Assignment, all_turns: list[Turn]
) -> dict[str, int]:
    """Return each file outside the scope that is still changed, and the first turn to edit it."""
    first_edits = {}
    for turn in reversed(all_turns):  # An earlier turn overwrites a later one.
        for path in turn.outside:
            first_edits[path] = turn.number
    if not first_edits:
        return {}
    # Neither command takes the index's lock, which the coding agent may want at any moment.
    status = worktree.status(repo)
    committed = trees.changes(repo, assignment.base, "HEAD")
    changed = {*status.uncommitted, *status.untracked, *committed}
    return {path: number for path, number in first_edits.items() if path in changed}


def _ending(state: State, assignment: Assignment, token: str) -> Ending | None:
    """Return why the watch must stop, or None if it is to go on."""
    with suppress(OSError, LookupError, TypeError):
        lesson = hook_state.HookState(json_objects.read(state.worktree / hook_state.FILE))
        if not lesson.paused and lesson.exercise and lesson.exercise.id == assignment.id:
            newest_token = (state.worktree / _TOKEN_FILE).read_text()
            return None if newest_token == token else Ending.REPLACED
    return Ending.OVER


def _log_stamps(state: State) -> list[tuple[str, int, int]]:
    """Return each log's name, size and time, which tell cheaply whether any has changed."""
    stamps = []
    for file in sorted(state.sessions.glob("*.log")):
        with suppress(FileNotFoundError):  # The learner may delete a log.
            status = file.stat()
            stamps.append((file.name, status.st_size, status.st_mtime_ns))
    return stamps
