"""A ticket, as it is stored."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from rolling.exercises.activities import Steer, Write
from rolling.exercises.assignment import Assignment
from rolling.git.refs import HEADS
from rolling.git.repo import Repo
from rolling.languages.results import Command
from rolling.maps.model import Mode
from rolling.records import Record
from rolling.shell.globs import covers

PREFIX = "ticket-"  # of a ticket's slug
_LONGEST_ABOUT = 2000  # characters of its text


def without_files(paths: Sequence[str], files: Collection[str]) -> list[str]:
    """Return the paths that neither name one of these files nor hold one."""
    empty = []
    for path in paths:
        if not any(covers([path], file) for file in files):
            empty.append(path)
    return empty


@dataclass(frozen=True)
class Point(Record):
    """Something for a ticket's review: what the tutor raised, or what the toolkit guessed."""

    text: str
    paths: list[str] = field(default_factory=list)  # the files that it expects to be changed
    by_tutor: bool = False
    # The files, folders and functions of which a change must alter one for a guess to bear on it.
    about: list[str] = field(default_factory=list)


@dataclass
class Ticket(Record):
    """A piece of the learner's own work, which is opened as a lesson."""

    id: str
    slug: str
    title: str
    # Its base commit, then ancestors as fallbacks in case `git gc` deletes the base.
    bases: list[str]
    mode: Mode = field(default=Mode.WRITE, metadata={"read": Mode})
    text: str = ""
    paths: list[str] = field(default_factory=list)  # where the work is expected
    branch: str = ""  # where it was last seen; empty for a detached HEAD
    marks: list[str] = field(default_factory=list)  # These identify its commits, even if rebased.
    protected: list[str] = field(default_factory=list)  # untracked when it was opened, and not code
    lessons: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    points: list[Point] = field(default_factory=list, metadata={"read": Point.load_each})
    # These two are guessed, and only in a clone that has no map.
    commands: dict[str, Command] = field(default_factory=dict, metadata={"read": Command.load_each})
    never_run: list[str] | None = None

    @property
    def about(self) -> str:
        """Its title and the start of its text."""
        return f"{self.title}\n{self.text[:_LONGEST_ABOUT]}"

    def base_in(self, repo: Repo) -> str | None:
        """Return the newest of its bases that the clone still has."""
        for base in self.bases:
            if repo.commit_of(base):
                return base
        return None

    @property
    def scope(self) -> list[str]:
        return [*self.paths, *self.tests]

    @property
    def assignment(self) -> Assignment:
        return Assignment(
            id=self.id,
            name=self.slug,
            mode=self.mode,
            activity=Steer() if self.mode is Mode.DIRECT else Write(),
            branch=self.branch.removeprefix(HEADS),
            base=self.bases[0],
            scope=self.scope,
            commands=self.commands,
            is_confined=False,
        )
