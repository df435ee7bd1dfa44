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
        return [entry for turn in self.turns for entry in turn.entries]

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
        return _folded([part for turn in self.turns for part in (turn.before, turn.changes)])

    def during(self, first: int, last: int) -> Run:
        """These turns alone, counted from 1, in the world as it stood then."""
        turns = self.turns[first - 1 : last]
        world = replace(self, turns=[*self.turns[: first - 1], replace(turns[0], changes={})]).end
        return replace(self, turns=[replace(turns[0], before=dict(world)), *turns[1:]])

    def save(self, folder: Path, secret: str | None) -> Path:
        """A tutor that prints its environment must not put the key in a build's artifacts."""
        text = json.dumps(asdict(self), indent=1) + "\n"
        file = folder / f"{self.case}.{self.model.replace('/', '_')}.{self.repeat}.json"
        file.write_text(text.replace(secret, "[the key]") if secret else text)
        return file

    @classmethod
    def load(cls, file: Path) -> Run:
        data = json.loads(file.read_bytes())
        turns = [
            Turn(**{**t, "entries": [Entry(**e) for e in t["entries"]]}) for t in data["turns"]
        ]
        return cls(**{**data, "turns": turns})


def difference(old: World, new: World) -> Changes:
    return {name: new.get(name) for name in sorted({*old, *new}) if old.get(name) != new.get(name)}


def _folded(steps: list[Changes]) -> World:
    latest = {name: text for step in steps for name, text in step.items()}
    return {name: text for name, text in latest.items() if text is not None}
