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
from rolling.git.repo import Repo
from rolling.system import files
from rolling.tutor import turns
from rolling.tutor.workspace import Workspace

# Claude Code's Monitor stops a command after 30 minutes at most. It cuts a line at 500 characters
# and a batch of lines at 3,000, and after a burst it discards all but one batch in two seconds.
LIFETIME = 28 * 60
_LINE, _BATCH, _PACE = 490, 5, 2.1
_POLL = 0.3

# The end of a watch wakes the tutor even if it is silent, so each end says what to do.
RENEW = "The watch has reached its time limit. Start `rolling watch` again; no turn is lost."
OVER = "The watch is over: the task has ended or is paused. Do not start it again."
REPLACED = "The watch is over: a newer one has taken its place. Do not start it again."


def watched(desk: Workspace) -> Exercise:
    exercise = desk.current.exercise if desk.current else None
    if not exercise or exercise.mode != "direct":
        raise Refusal(
            "Only a direct task has coding sessions, and none is under way. The watch is over.",
            "/rolling:next opens or resumes a lesson.",
        )
    return exercise


def events(desk: Workspace, exercise: Exercise, seconds: float) -> Iterator[str]:
    """The caller writes out each event before it asks for the next."""
    token, seen = uuid.uuid4().hex, None
    files.write(desk.state.worktree / "watcher", token)
    deadline = time.monotonic() + seconds
    hosted = bool(seconds and os.environ.get("CLAUDE_PID"))
    visible = _host_lives()  # from inside its sandbox, the host's process cannot be seen
    while not (ending := _ending(desk, exercise, token)):
        if visible and not _host_lives():
            return  # a watch outlives a tutor that was killed, and would deliver turns to no one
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


def _deliver(desk: Workspace, exercise: Exercise, most: int | None) -> Generator[str, None, int]:
    """The turns that have ended and that no watch has delivered, and then how many there were."""
    record = desk.state.worktree / "delivered"
    files.append(record, "")
    with record.open(errors="replace") as marks:
        fcntl.flock(marks, fcntl.LOCK_EX)  # the watch that this one replaces may be in here still
        known = set(marks.read().splitlines())
        story = turns.read(desk.repo, desk.state.sessions, exercise)
        # Not by number: turns are counted afresh when a log is deleted.
        marked = ((f"{exercise.id} {turn.session} {turn.began}", turn) for turn in story)
        fresh = [(mark, turn) for mark, turn in marked if turn.ended and mark not in known][:most]
        strays = _strays(desk.repo, exercise, story) if fresh else {}
        for mark, turn in fresh:
            earlier = (path for path, number in strays.items() if number < turn.number)
            turn.lingering = [path for path in earlier if path not in turn.outside]
            yield turn.within(_LINE)
            files.append(record, mark + "\n")
    return len(fresh)


def _strays(repo: Repo, exercise: Exercise, story: list[turns.Turn]) -> dict[str, int]:
    """Files edited outside the scope that are changed still, each with the first turn to do it."""
    first = {path: turn.number for turn in reversed(story) for path in turn.outside}
    if not first:
        return {}
    # Neither command takes the index's lock, which the coding agent may want at any moment.
    changed = {
        row[3:] for row in repo.fields("status", "--porcelain", "-z", "-uall", "--no-renames")
    }
    changed.update(repo.fields("diff-tree", "-r", "-z", "--name-only", exercise.base, "HEAD"))
    return {path: number for path, number in first.items() if path in changed}


def _ending(desk: Workspace, exercise: Exercise, token: str) -> str | None:
    try:
        sheet = json.loads((desk.state.worktree / "sheet.json").read_text())
        if sheet["paused"] or not sheet["task"] or sheet["task"]["id"] != exercise.id:
            return OVER
        return None if (desk.state.worktree / "watcher").read_text() == token else REPLACED
    except (OSError, ValueError):
        return OVER


def _host_lives() -> bool:
    try:
        os.kill(int(os.environ.get("CLAUDE_PID", "")), 0)
    except (OSError, ValueError):
        return False
    return True


def _stamps(desk: Workspace) -> list[tuple[str, int, int]]:
    found = []
    for file in sorted(desk.state.sessions.glob("*.log")):
        with suppress(FileNotFoundError):  # the learner may delete it
            status = file.stat()
            found.append((file.name, status.st_size, status.st_mtime_ns))
    return found
