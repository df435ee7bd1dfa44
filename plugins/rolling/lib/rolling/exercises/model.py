"""A proof that has been handed to a learner, on a branch of its own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rolling.exercises import activities
from rolling.exercises.proof import Proof, Verdict
from rolling.git import trees
from rolling.git.refs import HEADS
from rolling.git.repo import Repo
from rolling.languages.results import Command
from rolling.maps.model import Mode, Rung
from rolling.records import Record, key


@dataclass
class Exercise(Record):
    """Its mode, activity and drafting follow from the rung and the verdict, so never clash."""

    name: str = key("name")  # the task's slug, or the fix's short id
    rung: Rung = key("rung", read=Rung)
    proof: Proof = key("proof", read=Proof.load)
    commands: dict[str, Command] = key("commands", read=Command.load_each)  # as at the start
    operations: dict[str, str] = key("operations", {})  # the setup that it has run
    brief: str = key("brief", "")
    source: str = key("source", "")
    id: str = key("id", "")
    branch: str = key("branch", "")
    base: str = key("base", "")  # the branch's first commit
    home_ref: str | None = key("home_ref", None)
    home_commit: str = key("home_commit", "")
    protected: list[str] = key("protected", [])  # untracked or ignored at home
    made_here: dict[str, bool] = key("made_here", {})  # each untracked file seen since
    left_at: float = key("left_at", 0)  # when the toolkit took the learner home, if still away
    pinned: bool = key("pinned", False)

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

    def solved(self, repo: Repo) -> str:
        """Its start's tree, with the reference in place."""
        return trees.edited(repo, self.base, self.proof.reference)

    def dump(self) -> dict[str, Any]:
        return {**super().dump(), "mode": self.mode, "drafting": self.drafting}
