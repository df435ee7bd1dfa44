"""What the lessons of one map have in common when they look for exercises."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from rolling.exercises.candidates.prospects import Prospects
from rolling.exercises.running import checks
from rolling.git.history import Contents
from rolling.languages import running
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.languages.recorders import Detail
from rolling.maps.model import Map, Mode
from rolling.maps.pointers import Locator
from rolling.recording.reach import Reach


@dataclass
class MapCode:
    """A map's repository as one learner meets it. Each part is read once, when it is needed."""

    repo: Codebase
    map: Map
    mode: Mode | None = None  # the learner's choice, in place of each lesson's own
    goal: str = ""  # what the learner wants to be able to do
    gaps: Collection[str] = ()  # the topics that the learner has struggled with

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.repo)

    @cached_property
    def history(self) -> CodeHistory:
        return CodeHistory(self.repo)

    @cached_property
    def prospects(self) -> Prospects:
        return Prospects(self.repo, self.map)

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.repo, self.map.never_run)

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.repo.root, self.repo.files())

    @cached_property
    def has_recorder(self) -> bool:
        """Whether any command of the map can record what its tests call."""
        commands = checks.commands_of(self.map).values()
        return any(running.records(self.repo.root, each) is not Detail.GUESS for each in commands)
