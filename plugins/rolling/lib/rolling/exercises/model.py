"""A proof and an exercise, as they are stored."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field
from typing import Any

from rolling.git.trees import Entry, Files
from rolling.languages.results import Command

# Best first. A task with no reference solution is `open-ended`: only its start can be checked.
VERDICTS = (
    *("proven", "needs-names", "open-ended"),
    *("passes-already", "reference-fails", "could-not-run", "timed-out", "does-not-apply"),
)


class NoProof(Exception):
    def __init__(self, verdict: str, reason: str) -> None:
        super().__init__(reason)
        self.verdict, self.reason = verdict, reason


@dataclass
class Check:
    """One of the map's commands with its words, and what the proof learnt of it."""

    shell: str
    words: list[str] = field(default_factory=list)
    runner: str | None = None
    root: str = ""
    held: bool = False  # it runs with the held files in place
    must_fail: bool = False  # at the start
    deciding: list[str] = field(default_factory=list)  # tests that go from red to green
    left_out: list[str] = field(default_factory=list)  # flaky, or failing whatever is changed
    hopeless: bool = False  # it names no tests, and fails whatever is changed
    gated: bool = False  # it exits with a failure even when every test passes
    siblings: list[str] = field(default_factory=list)  # other tests with a deciding one's shape

    @property
    def line(self) -> str:
        return " ".join([self.shell, *map(shlex.quote, self.words)])


@dataclass
class Proof:
    verdict: str
    start: str
    reason: str = ""  # what the verdict rests on
    fix: str | None = None
    parent: str = ""  # the commit that the start sits on
    tree: str = ""  # what the learner is given
    held: Files = field(default_factory=dict)
    reference: Files = field(default_factory=dict)  # what the solution changes in `tree`
    checks: list[Check] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    scope: list[str] = field(default_factory=list)
    scaffold: list[str] = field(default_factory=list)
    shown: bool = False
    symptoms: list[str] = field(default_factory=list)  # how the deciding tests fail
    also_verify: list[str] = field(default_factory=list)  # keys of the exercise's commands
    destructive: list[str] = field(default_factory=list)  # the map's operations, as shell

    @property
    def usable(self) -> bool:
        return VERDICTS.index(self.verdict) < VERDICTS.index("passes-already")

    @classmethod
    def load(cls, data: dict[str, Any]) -> Proof:
        proof = cls(**data)
        proof.checks = [Check(**check) for check in data["checks"]]
        proof.held, proof.reference = (
            {path: entry and Entry(*entry) for path, entry in data[key].items()}
            for key in ("held", "reference")
        )
        return proof


@dataclass
class Exercise:
    """A proof that has been handed to a learner, on a branch of its own."""

    id: str
    name: str  # the task's slug, or the fix's short id
    mode: str
    rung: str
    proof: Proof
    commands: dict[str, Command]  # as they were at the start
    operations: dict[str, str] = field(default_factory=dict)  # the setup that it has run
    brief: str = ""
    source: str = ""
    drafting: bool = False
    branch: str = ""
    base: str = ""
    home_ref: str | None = None
    home_commit: str = ""
    protected: list[str] = field(default_factory=list)  # untracked or ignored at home
    made_here: dict[str, bool] = field(default_factory=dict)  # each untracked file seen since
    left_at: float = 0  # when the toolkit took the learner home, if they are still away
    pinned: bool = False

    @property
    def steered(self) -> bool:
        """Whether an agent is to write a change. On the two top rungs the work is an opinion."""
        return self.mode == "direct" and self.rung not in ("review", "architect")

    @classmethod
    def load(cls, data: dict[str, Any]) -> Exercise:
        commands = {key: Command(**fields) for key, fields in data["commands"].items()}
        known = {key: value for key, value in data.items() if key != "shield"}
        return cls(**{**known, "proof": Proof.load(data["proof"]), "commands": commands})
