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


@dataclass
class Turn(Record):
    session: str
    began: float
    ended: float | None = None  # None while the agent is still at work
    prompt: str = ""
    reply: str = ""
    edits: list[str] = field(default_factory=list)
    commands: list[tuple[str, bool | None]] = field(
        default_factory=list
    )  # None if the result is unknown
    outside: list[str] = field(default_factory=list)
    lingering: list[str] = field(default_factory=list)  # earlier turns' `outside`, still changed
    unchecked: int = 0  # files edited since the checks last ran, in any session
    last_check: bool | None = None  # None if they never ran, or it is unknown
    checks_ran: bool = False
    number: int = 0


def read(repo: Codebase, state: State, assignment: Assignment) -> list[Turn]:
    folder = state.sessions
    logs = [list(_events(log, assignment.id)) for log in sorted(folder.glob("*.log"))]
    # Merged and not sorted, so that a session stays in order when the clock is set back.
    events = list(heapq.merge(*logs, key=lambda pair: pair[1]["t"]))
    edited = {str(event.get("path")) for _, event in events if event["kind"] == "edit"}
    return _turns(events, assignment, repo.kinds, repo.ignored(edited))


def _turns(
    events: list[_Logged], assignment: Assignment, kinds: FileKinds, ignored: set[str]
) -> list[Turn]:
    """A file that git ignores is no part of the change, so it is neither outside nor unchecked."""
    turns: list[Turn] = []
    running: dict[str, Turn] = {}
    unchecked: set[str] = set()
    last_check, checks_ran = None, False
    for session, event in events:
        if event["kind"] == "prompt" and session in running:
            running.pop(session).ended = event["t"]  # interrupted, so it never replied
        if session not in running:
            running[session] = Turn(session, event["t"], number=len(turns) + 1)
            turns.append(running[session])
        turn = running[session]
        # An earlier release logged text as it was typed.
        text, path = mask(str(event.get("text", ""))), str(event.get("path", ""))
        if event["kind"] == "prompt":
            turn.prompt = text
        elif event["kind"] == "edit":
            unchecked |= {path} - ignored
            if path not in turn.edits:
                turn.edits.append(path)
                if assignment.is_outside(kinds, path) and path not in ignored:
                    turn.outside.append(path)
        elif event["kind"] == "command":
            turn.commands.append((mask(str(event.get("command"))), _outcome(event)))
            if event.get("check"):
                last_check, checks_ran, unchecked = _outcome(event), True, set()
        elif event["kind"] == "reply":
            turn.reply, turn.ended = text, event["t"]
            del running[session]
        turn.unchecked, turn.last_check, turn.checks_ran = len(unchecked), last_check, checks_ran
    return turns


def _outcome(event: dict[str, Any]) -> bool | None:
    """A check with no `result` is from an earlier release, which logged the whole line's status."""
    if event.get("check") and "result" not in event:
        line = re.sub(r"&&|>&|&>", "", str(event.get("command")).strip())
        if re.search(r"[|;&\n!`…]|\$\(", line):
            return None
    return None if event.get("ok") is None else bool(event["ok"])


def _events(log: Path, task: str) -> Iterator[_Logged]:
    with suppress(FileNotFoundError), log.open("rb") as lines:  # the learner may delete it
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):  # a line still being written
                event = json.loads(line)
                if event["task"] == task and event["t"] > 0 and event["kind"]:
                    yield log.stem, event
