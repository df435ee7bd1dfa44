"""All that is kept of a run. Graders see nothing else, so a saved run can be graded again."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Optional

from evals.driver import Json

World = dict[str, str]  # text by name: tree/PATH, state/PATH, git/HEAD and git/refs/...
Changes = dict[str, Optional[str]]  # None is a deletion
STACK = "state/worktrees/main/lessons.json"  # the open lessons


class Broken(Exception):
    """The run says nothing about the tutor, for or against."""


@dataclass
class Entry:
    kind: str  # tutor (its words), call, result, or context (a skill, a hook, a watch's event)
    text: str
    tool: str = ""


@dataclass
class Turn:
    prompt: str
    before: Changes = field(default_factory=dict)  # by the seed, or by the coding session
    entries: list[Entry] = field(default_factory=list)
    changes: Changes = field(default_factory=dict)  # by the tutor


@dataclass
class Run:
    case: str
    model: str
    repeat: int = 1
    live: bool = False
    turns: list[Turn] = field(default_factory=list)
    error: str = ""
    cost: float = 0.0  # US dollars, as Claude Code reports them, with the judge's
    seconds: float = 0.0
    verdicts: dict[str, Json] = field(default_factory=dict)  # the judge's, by criterion

    def texts(self, *kinds: str) -> list[str]:
        return [entry.text for entry in self.entries if entry.kind in kinds]

    @property
    def entries(self) -> list[Entry]:
        entries = []
        for turn in self.turns:
            entries += turn.entries
        return entries

    @property
    def said(self) -> str:
        return "\n\n".join(self.texts("tutor"))

    @property
    def received(self) -> str:
        return "\n\n".join(self.texts("context", "result"))

    @property
    def start(self) -> World:
        return _folded([self.turns[0].before])

    @property
    def end(self) -> World:
        steps = []
        for turn in self.turns:
            steps += [turn.before, turn.changes]
        return _folded(steps)

    def during(self, first: int, last: int) -> Run:
        """Return these turns alone, counted from 1, in the world as it stood then."""
        turns = self.turns[first - 1 : last]
        earlier = replace(self, turns=self.turns[: first - 1])
        world = _folded([dict(earlier.end), turns[0].before])
        opening = replace(turns[0], before=dict(world))
        return replace(self, turns=[opening, *turns[1:]])

    def save(self, folder: Path, secret: str | None) -> Path:
        """Write the run to a file, without the key, which a tutor may have printed."""
        text = json.dumps(asdict(self), indent=1) + "\n"
        file = folder / f"{self.case}.{self.model.replace('/', '_')}.{self.repeat}.json"
        file.write_text(text.replace(secret, "[the key]") if secret else text)
        return file

    @classmethod
    def load(cls, file: Path) -> Run:
        data = json.loads(file.read_bytes())
        turns = []
        for turn in data["turns"]:
            entries = [Entry(**entry) for entry in turn["entries"]]
            turns.append(Turn(**{**turn, "entries": entries}))
        return cls(**{**data, "turns": turns})


def difference(old: World, new: World) -> Changes:
    return {name: new.get(name) for name in sorted({*old, *new}) if old.get(name) != new.get(name)}


def _folded(steps: list[Changes]) -> World:
    latest: Changes = {}
    for step in steps:
        latest.update(step)
    return {name: text for name, text in latest.items() if text is not None}
