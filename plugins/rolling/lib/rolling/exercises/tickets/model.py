"""A ticket, as it is stored."""

from __future__ import annotations

from dataclasses import dataclass

from rolling.exercises.model import Exercise
from rolling.exercises.proof import Proof, Verdict
from rolling.git.refs import HEADS
from rolling.git.repo import Repo
from rolling.languages.results import Command
from rolling.maps.model import Mode, Rung
from rolling.records import Record, key

PREFIX = "ticket-"  # of its slug


@dataclass
class Ticket(Record):
    id: str = key("id")
    slug: str = key("slug")
    title: str = key("title")
    bases: list[str] = key("bases")  # its base and then older commits, since no ref pins it
    mode: Mode = key("mode", Mode.WRITE, Mode)
    text: str = key("text", "")
    paths: list[str] = key("paths", [])  # where the work is expected
    branch: str = key("branch", "")  # where it was last seen; empty for a detached HEAD
    marks: list[str] = key("marks", [])  # of its commits so far
    protected: list[str] = key("protected", [])  # untracked when it was opened, and not code
    lessons: list[str] = key("lessons", [])
    tests: list[str] = key("tests", [])
    commands: dict[str, Command] = key("commands", {}, Command.load_each)  # guessed, with no map
    never_run: list[str] | None = key("never_run", None)  # likewise

    @property
    def about(self) -> str:
        return f"{self.title}\n{self.text[:2000]}"

    def base_in(self, repo: Repo) -> str | None:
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
