"""One event for each coding turn, for as long as a direct task is open.

A turn is marked as delivered only after it has been written out, and only the newest watch
delivers, so one that is stopped and started again neither drops nor repeats a turn.
"""

from __future__ import annotations

import json
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress

from rolling.errors import Refusal
from rolling.exercises.model import Exercise
from rolling.learner import files
from rolling.tutoring import turns
from rolling.tutoring.desk import Desk

LIFETIME = 28 * 60  # the host stops a monitor after 30 minutes
_POLL = 0.4
RENEW = "The watch has reached its time limit. Start `rolling watch` again; no turn is lost."


def watched(desk: Desk) -> Exercise:
    _, exercise = desk.require_exercise()
    if exercise.mode != "direct":
        raise Refusal("Only a direct task has coding sessions.", "There is nothing to watch.")
    return exercise


def events(desk: Desk, exercise: Exercise, seconds: float) -> Iterator[str]:
    """The caller writes out each event before it asks for the next. Holds no lock."""
    folder, token = desk.state.worktree, uuid.uuid4().hex
    cursor = folder / "watch.json"
    files.write(folder / "watcher", token)
    deadline, seen = time.monotonic() + seconds, None
    while _still_wanted(desk, exercise) and (folder / "watcher").read_text() == token:
        if (sizes := _sizes(desk)) != seen:
            seen, delivered = sizes, {}
            with suppress(FileNotFoundError, ValueError):
                delivered = json.loads(cursor.read_text())
            for turn in turns.read(desk.state.sessions, exercise):
                key = f"{exercise.id} {turn.session}"
                if turn.ended and turn.began > delivered.get(key, 0):
                    yield turn.line(300)
                    delivered[key] = turn.began
                    files.write(cursor, json.dumps(delivered))
        if time.monotonic() >= deadline:
            yield from [RENEW] if seconds else []
            return
        time.sleep(_POLL)


def _still_wanted(desk: Desk, exercise: Exercise) -> bool:
    """A watch whose tutor has gone would deliver turns to no one."""
    try:
        if host := os.environ.get("CLAUDE_PID"):
            with suppress(PermissionError):
                os.kill(int(host), 0)
        sheet = json.loads((desk.state.worktree / "sheet.json").read_text())
    except (OSError, ValueError):
        return False
    return not sheet["paused"] and bool(sheet["task"]) and sheet["task"]["id"] == exercise.id


def _sizes(desk: Desk) -> list[tuple[str, int]] | None:
    try:
        return sorted((file.name, file.stat().st_size) for file in desk.state.sessions.glob("*"))
    except FileNotFoundError:
        return None
