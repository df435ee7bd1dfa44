"""One event for each coding turn, for as long as a direct task is open.

A turn is marked as delivered only after it has been written out, and only the newest watch
delivers, so one that is stopped and started again neither drops nor repeats a turn.
"""

from __future__ import annotations

import fcntl
import json
import os
import time
import uuid
from collections.abc import Generator, Iterator
from contextlib import suppress

from rolling.errors import Refusal
from rolling.exercises.model import Exercise
from rolling.learner import files
from rolling.tutoring import turns
from rolling.tutoring.desk import Desk

# Claude Code's Monitor stops a command after 30 minutes at most. It cuts a line at 500 characters
# and a batch of lines at 3,000, and after a burst it discards all but one batch in two seconds.
LIFETIME = 28 * 60
_LINE, _BATCH, _PACE = 490, 5, 2.1
_POLL = 0.3

# The end of a watch wakes the tutor even if it is silent, so each end says what to do.
RENEW = "The watch has reached its time limit. Start `rolling watch` again; no turn is lost."
OVER = "The watch is over: the task has ended or is paused. Do not start it again."
REPLACED = "The watch is over: a newer one has taken its place. Do not start it again."


def watched(desk: Desk) -> Exercise:
    _, exercise = desk.require_exercise()
    if exercise.mode != "direct":
        raise Refusal("Only a direct task has coding sessions.", "There is nothing to watch.")
    return exercise


def events(desk: Desk, exercise: Exercise, seconds: float) -> Iterator[str]:
    """The caller writes out each event before it asks for the next."""
    token, seen = uuid.uuid4().hex, None
    files.write(desk.state.worktree / "watcher", token)
    deadline = time.monotonic() + seconds
    hosted = bool(seconds and os.environ.get("CLAUDE_PID"))
    while not (ending := _ending(desk, exercise, token)):
        delivered = 0
        if (stamps := _stamps(desk)) != seen:
            delivered = yield from _deliver(desk, exercise, _BATCH if hosted else None)
            seen = None if delivered else stamps
        if not seconds:
            return
        if time.monotonic() >= deadline:
            break
        time.sleep(_PACE if delivered and hosted else _POLL)
    yield ending or RENEW


def _deliver(desk: Desk, exercise: Exercise, most: int | None) -> Generator[str, None, int]:
    """The turns that have ended and that no watch has delivered, and then how many there were."""
    record = desk.state.worktree / "delivered"
    files.append(record, "")
    with record.open(errors="replace") as marks:
        fcntl.flock(marks, fcntl.LOCK_EX)  # the watch that this one replaces may be in here still
        known = set(marks.read().splitlines())
        ended = (turn for turn in turns.logged(desk, exercise) if turn.ended)
        # Not by number: turns are counted afresh when a log is deleted.
        marked = ((f"{exercise.id} {turn.session} {turn.began}", turn) for turn in ended)
        fresh = [(mark, turn) for mark, turn in marked if mark not in known][:most]
        for mark, turn in fresh:
            yield turn.within(_LINE)
            files.append(record, mark + "\n")
    return len(fresh)


def _ending(desk: Desk, exercise: Exercise, token: str) -> str | None:
    try:
        # A watch outlives a tutor that was killed, and would deliver turns to no one.
        if host := os.environ.get("CLAUDE_PID"):
            with suppress(PermissionError):
                os.kill(int(host), 0)
        sheet = json.loads((desk.state.worktree / "sheet.json").read_text())
        if sheet["paused"] or not sheet["task"] or sheet["task"]["id"] != exercise.id:
            return OVER
        return None if (desk.state.worktree / "watcher").read_text() == token else REPLACED
    except (OSError, ValueError):
        return OVER


def _stamps(desk: Desk) -> list[tuple[str, int, int]]:
    found = []
    for file in sorted(desk.state.sessions.glob("*.log")):
        with suppress(FileNotFoundError):  # the learner may delete it
            status = file.stat()
            found.append((file.name, status.st_size, status.st_mtime_ns))
    return found
