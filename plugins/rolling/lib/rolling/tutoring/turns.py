"""A direct task's coding sessions, read back from their logs turn by turn."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolling.exercises.kinds import kind
from rolling.exercises.model import Exercise
from rolling.maps.scope import covers
from rolling.text import listing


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
    unchecked: int = 0  # files edited since the checks last ran, in any session
    last_check: bool | None = None
    number: int = 0

    def line(self, words: int) -> str:
        """One line. What people and agents wrote is quoted as JSON, so it stays text."""

        def said(text: str, most: int) -> str:
            return json.dumps(text[:most] + "..." * (len(text) > most), ensure_ascii=False)

        most = max(2, words // 50)
        parts = [f"Turn {self.number}, session {self.session[:8]}"]
        parts.append(f"learner: {said(self.prompt, words)}")
        if self.edits:
            parts.append(f"edited: {said(listing(self.edits, most), words)}")
        if self.outside:
            parts.append(f"outside the scope: {said(listing(self.outside, most), words)}")
        if self.commands:
            ran = [f"{said(c, words // 3)} {'ok' if ok else 'failed'}" for c, ok in self.commands]
            parts.append(f"ran: {listing(reversed(ran), most)}")
        state = {None: "never run", True: "last passed", False: "last failed"}[self.last_check]
        since = f", {self.unchecked} file(s) edited since" if self.unchecked else ""
        parts.append(f"checks: {state}{since}")
        parts.append(f"agent: {said(self.reply, words)}" if self.ended else "agent: no reply yet")
        return " | ".join(parts)


def read(folder: Path, exercise: Exercise) -> list[Turn]:
    turns: list[Turn] = []
    running: dict[str, Turn] = {}
    unchecked: set[str] = set()
    last_check = None
    for session, event in sorted(_events(folder, exercise.id), key=lambda pair: pair[1]["t"]):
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
            unchecked.add(path)
            if path not in turn.edits:
                turn.edits.append(path)
                if not covers(exercise.proof.scope, path) and kind(path) != "test":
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
    for words in (2000, 800, 300, 120, 60):
        lines = [turn.line(words) for turn in turns]
        if sum(len(line) + 1 for line in lines) <= limit:
            return "\n".join(lines)
    keep = max(1, (limit - 100) // (2 * max(len(line) + 1 for line in lines)))
    notice = f"[cut: turns {keep + 1} to {len(lines) - keep}. `rolling turns FIRST` shows them.]"
    return "\n".join([*lines[:keep], notice, *lines[-keep:]])


def _events(folder: Path, task: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for file in sorted(folder.glob("*.log")):
        with suppress(FileNotFoundError), file.open("rb") as log:  # the learner may delete it
            for line in log:
                with suppress(ValueError, KeyError, TypeError):  # a line still being written
                    event = json.loads(line)
                    if event["task"] == task and event["t"] > 0 and event["kind"]:
                        yield file.stem, event
