"""A direct task's coding sessions, read back from their logs turn by turn."""

from __future__ import annotations

import heapq
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolling.exercises.model import Exercise
from rolling.git.repo import Repo
from rolling.languages import kind
from rolling.shell.globs import covers
from rolling.text import listing

Event = tuple[str, dict[str, Any]]  # a session, and a line of its log


@dataclass
class Turn:
    session: str
    began: float
    ended: float | None = None  # None while the agent is still at work
    prompt: str = ""
    reply: str = ""
    edits: list[str] = field(default_factory=list)
    commands: list[tuple[str, bool]] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)
    lingering: list[str] = field(default_factory=list)  # earlier turns' `outside`, not put back
    unchecked: int = 0  # files edited since the checks last ran, in any session
    last_check: bool | None = None
    number: int = 0

    def line(self, room: int) -> str:
        """One line, with `room` characters for each text. Texts are quoted, so they stay text."""
        most = max(1, room // 50)
        parts = [f"Turn {self.number}, session {self.session[:8]}"]
        parts.append(f"learner: {_said(self.prompt, room) if self.prompt else 'no prompt'}")
        inside = [path for path in self.edits if path not in self.outside]
        for label, paths in (
            ("edited", inside),
            ("edited outside the scope", self.outside),
            ("still changed outside the scope", self.lingering),
        ):
            if paths:
                parts.append(f"{label}: {listing((_said(path, room) for path in paths), most)}")
        if self.commands:
            ran = [f"{_said(c, room // 3)} {'ok' if ok else 'failed'}" for c, ok in self.commands]
            earlier = f"{len(ran) - most} earlier, " if len(ran) > most else ""
            parts.append(f"ran: {earlier}{', '.join(ran[-most:])}")
        state = {None: "never run", True: "last passed", False: "last failed"}[self.last_check]
        since = f", {self.unchecked} edited file(s) unchecked" if self.unchecked else ""
        parts.append(f"checks: {state}{since}")
        silence = "no reply" if self.ended else "no reply yet"
        parts.append(f"agent: {_said(self.reply, room * 2 // 3) if self.reply else silence}")
        return " | ".join(parts)

    def within(self, limit: int) -> str:
        """The fullest line that fits, measured as Claude Code does, in UTF-16."""
        room = limit
        while len((line := self.line(room)).encode("utf-16-le", "replace")) > 2 * limit and room:
            room = room * 9 // 10
        return line


def read(repo: Repo, folder: Path, exercise: Exercise) -> list[Turn]:
    logs = [list(_events(log, exercise.id)) for log in sorted(folder.glob("*.log"))]
    # Merged and not sorted, so that a session stays in order when the clock is set back.
    events = list(heapq.merge(*logs, key=lambda pair: pair[1]["t"]))
    edited = {str(event.get("path")) for _, event in events if event["kind"] == "edit"}
    return _turns(events, exercise.proof.scope, repo.ignored(edited))


def _turns(events: list[Event], scope: list[str], ignored: set[str]) -> list[Turn]:
    """A file that git ignores is no part of the change, so it is neither outside nor unchecked."""
    turns: list[Turn] = []
    running: dict[str, Turn] = {}
    unchecked: set[str] = set()
    last_check = None
    for session, event in events:
        if event["kind"] == "prompt" and session in running:
            running.pop(session).ended = event["t"]  # interrupted, so it never replied
        if session not in running:
            running[session] = Turn(session, event["t"], number=len(turns) + 1)
            turns.append(running[session])
        turn = running[session]
        text, path = str(event.get("text", "")), str(event.get("path", ""))
        if event["kind"] == "prompt":
            turn.prompt = text
        elif event["kind"] == "edit":
            unchecked |= {path} - ignored
            if path not in turn.edits:
                turn.edits.append(path)
                if not (covers(scope, path) or kind(path) == "test" or path in ignored):
                    turn.outside.append(path)
        elif event["kind"] == "command":
            turn.commands.append((str(event.get("command")), bool(event.get("ok"))))
            if event.get("check"):
                last_check, unchecked = bool(event.get("ok")), set()
        elif event["kind"] == "reply":
            turn.reply, turn.ended = text, event["t"]
            del running[session]
        turn.unchecked, turn.last_check = len(unchecked), last_check
    return turns


def digest(turns: list[Turn], limit: int) -> str:
    """Every turn, as fully as fits. Past that, the middle of the story goes."""
    if not turns:
        return "No coding session was logged, so nothing is known of how the change was directed."
    for room in (6000, 2000, 800, 300, 120, 60):
        lines = [turn.line(room) for turn in turns]
        if len(text := "\n".join(lines)) <= limit:
            return text
    keep = max(0, limit - 200) // (2 * max(len(line) + 1 for line in lines))
    cut = turns[keep : len(turns) - keep]
    notice = (
        f"[cut: turns {cut[0].number} to {cut[-1].number}, of which "
        f"{sum(bool(turn.outside) for turn in cut)} edited outside the scope. "
        f"`rolling turns {cut[0].number}` shows them.]"
    )
    return "\n".join([*lines[:keep], notice, *lines[len(lines) - keep :]])


def in_full(turns: list[Turn], first: int, limit: int) -> tuple[list[Turn], str]:
    """As many whole turns as fit, from the one numbered `first`, and their text."""
    if not (rest := turns[max(first - 1, 0) :]):
        return [], f"There is no turn {first}: {len(turns)} turn(s) were logged."
    lines: list[str] = []
    for turn in rest:
        line = turn.within(limit - 100)
        if len("\n".join([*lines, line])) > limit - 100:
            notice = f"[cut: `rolling turns {turn.number}` goes on, up to turn {len(turns)}.]"
            return rest[: len(lines)], "\n".join([*lines, notice])
        lines.append(line)
    return rest, "\n".join(lines)


def _said(text: str, room: int) -> str:
    words = " ".join(text.split())
    return json.dumps(words[:room] + "..." * (len(words) > room), ensure_ascii=False)


def _events(log: Path, task: str) -> Iterator[Event]:
    with suppress(FileNotFoundError), log.open("rb") as lines:  # the learner may delete it
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):  # a line still being written
                event = json.loads(line)
                if event["task"] == task and event["t"] > 0 and event["kind"]:
                    yield log.stem, event
