"""The stored record of an exercise: a proof or a draft, and the branch that it is on."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from rolling.errors import Refusal
from rolling.exercises import activities
from rolling.exercises.assignment import Assignment
from rolling.exercises.proof import Draft, Proof, Verdict
from rolling.git.refs import HEADS
from rolling.languages.results import Command
from rolling.maps.model import Mode, Rung
from rolling.records import Record


def _load_basis(data: dict[str, Any]) -> Proof | Draft:
    if data["verdict"] == Verdict.DRAFTING:
        return Draft.load(data)
    return Proof.load(data)


@dataclass
class Exercise(Record):
    """An open or paused exercise. Its mode and activity are derived from its rung."""

    name: str  # the task's slug, or the fix's short id
    rung: Rung = field(metadata={"read": Rung})
    basis: Proof | Draft = field(metadata={"read": _load_basis, "key": "proof"})
    # These are the map's commands as they were when the exercise began.
    commands: dict[str, Command] = field(metadata={"read": Command.load_each})
    # The setup commands already run, by key.
    operations: dict[str, str] = field(default_factory=dict)
    brief: str = ""
    source: str = ""
    id: str = ""
    branch: str = ""
    base: str = ""  # the branch's first commit
    home_ref: str | None = None  # the branch that the learner was on, unless HEAD was detached
    home_commit: str = ""
    protected: list[str] = field(default_factory=list)  # untracked or ignored at home
    # For each untracked file seen since the exercise began: was it made on the exercise's branch?
    made_here: dict[str, bool] = field(default_factory=dict)
    left_at: float = 0  # when the toolkit switched home, or 0 once the learner is back
    pinned: bool = False

    @property
    def mode(self) -> Mode:
        return self.rung.mode

    @property
    def activity(self) -> activities.Activity:
        return activities.of(self.rung)

    @property
    def drafting(self) -> bool:
        return isinstance(self.basis, Draft)

    @property
    def proof(self) -> Proof | None:
        """Return the proof, or None while the exercise is being drafted."""
        return self.basis if isinstance(self.basis, Proof) else None

    @property
    def hides_place(self) -> bool:
        """Say whether finding the file and the function is part of the work.

        If so, nothing names them or the deciding tests until the checks pass.
        """
        if not self.proof or self.proof.is_rebuild:
            return False
        return self.activity.watched or bool(self.proof.bug)

    def require_proof(self, advice: str = "Seal it, or cancel it.") -> Proof:
        """Return the proof, or refuse with this advice while the exercise is being drafted."""
        if self.proof is None:
            raise Refusal("The exercise is still a draft.", advice)
        return self.proof

    @property
    def ref(self) -> str:
        """Return the full name of the exercise's branch."""
        return HEADS + self.branch

    @property
    def home(self) -> str:
        """Return the branch or the commit that the learner goes back to."""
        return self.home_ref or self.home_commit

    @property
    def assignment(self) -> Assignment:
        return Assignment(
            id=self.id,
            name=self.name,
            mode=self.mode,
            activity=self.activity,
            branch=self.branch,
            base=self.base,
            scope=self.proof.scope if self.proof else [],
            commands=self.commands,
            operations=self.operations,
        )
