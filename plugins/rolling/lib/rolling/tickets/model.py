"""A ticket, as it is stored."""

from __future__ import annotations

from dataclasses import dataclass, field

from rolling.exercises.model import Exercise
from rolling.exercises.proof import Proof, Verdict
from rolling.git.refs import HEADS
from rolling.languages.codebase import Codebase
from rolling.languages.results import Command
from rolling.maps.model import Mode, Rung
from rolling.records import Record

PREFIX = "ticket-"  # of its slug


@dataclass
class Ticket(Record):
    id: str
    slug: str
    title: str
    bases: list[str]  # its base and then older commits, since no ref pins it
    mode: Mode = field(default=Mode.WRITE, metadata={"read": Mode})
    text: str = ""
    paths: list[str] = field(default_factory=list)  # where the work is expected
    branch: str = ""  # where it was last seen; empty for a detached HEAD
    marks: list[str] = field(default_factory=list)  # of its commits so far
    protected: list[str] = field(default_factory=list)  # untracked when it was opened, and not code
    lessons: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    commands: dict[str, Command] = field(
        default_factory=dict, metadata={"read": Command.load_each}
    )  # guessed, with no map
    never_run: list[str] | None = None  # likewise

    @property
    def about(self) -> str:
        return f"{self.title}\n{self.text[:2000]}"

    def base_in(self, repo: Codebase) -> str | None:
        """The newest of its bases that the clone still has."""
        return next(filter(repo.commit_of, self.bases), None)

    def as_exercise(self) -> Exercise:
        """For all that reads or checks work. It is never stored, entered or left."""
        proof = Proof(Verdict.OPEN_ENDED, "ticket", scope=[*self.paths, *self.tests])
        proof.never_run = self.never_run
        rung = Rung.STEER if self.mode is Mode.DIRECT else Rung.MODIFY
        exercise = Exercise(self.slug, rung, proof, self.commands, brief=self.text, id=self.id)
        exercise.branch, exercise.base = self.branch.removeprefix(HEADS), self.bases[0]
        return exercise
