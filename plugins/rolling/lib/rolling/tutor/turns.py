"""A direct task's coding sessions, read back from their logs turn by turn."""

from __future__ import annotations

import heapq
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolling.exercises.assignment import Assignment
from rolling.languages.codebase import Codebase
from rolling.languages.kinds import FileKinds
from rolling.learner.state import State
from rolling.masking import mask
from rolling.records import Record

_Logged = tuple[str, dict[str, Any]]  # a session, and a line of its log
# These operators, as in `a && b` or `2>&1`, leave a failure visible in the line's status.
_KEEPS_STATUS = re.compile(r"&&|>&|&>")
# These, as in `a | b` or `a; b`, may hide one. An ellipsis marks a line that was cut short.
_MAY_HIDE_STATUS = re.compile(r"[|;&\n!`…]|\$\(")


@dataclass
class Turn(Record):
    """One prompt to a coding agent, and what the agent did about it."""

    session: str
    began: float
    ended: float | None = None  # None while the agent is still at work
    prompt: str = ""
    reply: str = ""
    edits: list[str] = field(default_factory=list)
    # Each command is paired with whether it succeeded, or None if that is unknown.
    commands: list[tuple[str, bool | None]] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)  # the edits that are outside the scope
    lingering: list[str] = field(default_factory=list)  # earlier turns' `outside`, still changed
    unchecked: int = 0  # files edited since the checks last ran, in any session
    last_check: bool | None = None  # None if they never ran, or it is unknown
    checks_ran: bool = False
    number: int = 0


def read(repo: Codebase, state: State, assignment: Assignment) -> list[Turn]:
    """Return the turns of every coding session on an assignment, in the order that they began."""
    logs = [list(_events(log, assignment.id)) for log in sorted(state.sessions.glob("*.log"))]
    # The logs are merged and not sorted, so that each stays in order when the clock is set back.
    events = list(heapq.merge(*logs, key=_time_of))
    edited = {str(event.get("path")) for _, event in events if event["kind"] == "edit"}
    builder = _TurnBuilder(assignment, repo.kinds, repo.ignored(edited))
    for session, event in events:
        builder.add(session, event)
    return builder.turns


class _TurnBuilder:
    """Groups the events of several sessions into turns."""

    def __init__(self, assignment: Assignment, kinds: FileKinds, ignored: set[str]) -> None:
        self.turns: list[Turn] = []
        self._assignment = assignment
        self._kinds = kinds
        self._ignored = ignored
        self._running: dict[str, Turn] = {}  # by session
        self._unchecked: set[str] = set()
        self._last_check: bool | None = None
        self._checks_ran = False

    def add(self, session: str, event: dict[str, Any]) -> None:
        turn = self._turn_for(session, event)
        kind = event["kind"]
        # An earlier release logged text without masking it.
        text = mask(str(event.get("text", "")))
        if kind == "prompt":
            turn.prompt = text
        elif kind == "edit":
            self._add_edit(turn, str(event.get("path", "")))
        elif kind == "command":
            self._add_command(turn, event)
        elif kind == "reply":
            turn.reply = text
            turn.ended = event["t"]
            del self._running[session]
        turn.unchecked = len(self._unchecked)
        turn.last_check = self._last_check
        turn.checks_ran = self._checks_ran

    def _turn_for(self, session: str, event: dict[str, Any]) -> Turn:
        if event["kind"] == "prompt" and session in self._running:
            interrupted = self._running.pop(session)
            interrupted.ended = event["t"]
        if session not in self._running:
            turn = Turn(session, event["t"], number=len(self.turns) + 1)
            self._running[session] = turn
            self.turns.append(turn)
        return self._running[session]

    def _add_edit(self, turn: Turn, path: str) -> None:
        # A file that git ignores is not part of the change, so it needs no scope or check warning.
        is_in_change = path not in self._ignored
        if is_in_change:
            self._unchecked.add(path)
        if path not in turn.edits:
            turn.edits.append(path)
            if is_in_change and self._assignment.is_outside(self._kinds, path):
                turn.outside.append(path)

    def _add_command(self, turn: Turn, event: dict[str, Any]) -> None:
        succeeded = _succeeded(event)
        turn.commands.append((mask(str(event.get("command"))), succeeded))
        if event.get("check"):
            self._last_check = succeeded
            self._checks_ran = True
            self._unchecked.clear()


def _succeeded(event: dict[str, Any]) -> bool | None:
    """Return whether a logged command succeeded, or None if that is unknown."""
    # A check with no `result` is from an earlier release, which logged the whole line's status.
    if event.get("check") and "result" not in event:
        line = _KEEPS_STATUS.sub("", str(event.get("command")).strip())
        if _MAY_HIDE_STATUS.search(line):
            return None
    if event.get("ok") is None:
        return None
    return bool(event["ok"])


def _time_of(logged: _Logged) -> float:
    _, event = logged
    return float(event["t"])


def _events(log: Path, assignment_id: str) -> Iterator[_Logged]:
    with suppress(FileNotFoundError), log.open("rb") as lines:  # The learner may delete a log.
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):  # A line may be half written.
                event = json.loads(line)
                if event["task"] == assignment_id and event["t"] > 0 and event["kind"]:
                    yield log.stem, event
