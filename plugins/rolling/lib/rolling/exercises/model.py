"""A proof that has been handed to a learner, on a branch of its own."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from rolling.exercises import activities
from rolling.exercises.proof import Proof, Verdict
from rolling.git import trees
from rolling.git.refs import HEADS
from rolling.languages.codebase import Codebase
from rolling.languages.results import Command
from rolling.maps.model import Mode, Rung
from rolling.records import Record


@dataclass
class Exercise(Record):
    """Its mode, activity and drafting follow from the rung and the verdict, so never clash."""

    name: str  # the task's slug, or the fix's short id
    rung: Rung = field(metadata={"read": Rung})
    proof: Proof = field(metadata={"read": Proof.load})
    commands: dict[str, Command] = field(metadata={"read": Command.load_each})  # as at the start
    operations: dict[str, str] = field(default_factory=dict)  # the setup that it has run
    brief: str = ""
    source: str = ""
    id: str = ""
    branch: str = ""
    base: str = ""  # the branch's first commit
    home_ref: str | None = None
    home_commit: str = ""
    protected: list[str] = field(default_factory=list)  # untracked or ignored at home
    made_here: dict[str, bool] = field(default_factory=dict)  # each untracked file seen since
    left_at: float = 0  # when the toolkit took the learner home, if still away
    pinned: bool = False

    @property
    def mode(self) -> Mode:
        return self.rung.mode

    @property
    def activity(self) -> activities.Activity:
        return activities.of(self.rung)

    @property
    def drafting(self) -> bool:
        return self.proof.verdict is Verdict.DRAFTING

    @property
    def ref(self) -> str:
        return HEADS + self.branch

    @property
    def home(self) -> str:
        return self.home_ref or self.home_commit

    def solved(self, repo: Codebase) -> str:
        """Its start's tree, with the reference in place."""
        return trees.edited(repo, self.base, self.proof.reference)

    def dump(self) -> dict[str, Any]:
        return {**super().dump(), "mode": self.mode, "drafting": self.drafting}
