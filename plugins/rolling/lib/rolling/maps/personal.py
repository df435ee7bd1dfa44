"""What is known of a personal map's test commands. It is kept beside that map."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolling import json_objects
from rolling.maps import locations
from rolling.maps.model import Map, Source
from rolling.records import Record
from rolling.system import files

LEFT_MARKER = (
    "left"  # the name of a file that marks that the learner has moved on to an authored map
)


@dataclass
class Trial(Record):
    """The outcome of trying one test command, to see whether it works on this machine."""

    shell: str = field(metadata={"key": "command"})
    ran: bool
    fault: str  # why it failed or was not run; empty if a test passed


@dataclass
class Preflight(Record):
    """What drafting has guessed for a personal map, and how its commands fared when tried."""

    head: str = ""  # the commit that the map was last drafted from
    guesses: list[str] = field(default_factory=list)  # every command that a draft has come up with
    # This is false only in a map from an older release, whose commands may skip wrappers.
    commands_are_current: bool = field(default=False, metadata={"key": "whole"})
    # Each of these patterns is added to the map only once, so that the learner can take it out.
    never_run: list[str] = field(default_factory=list)
    tried: list[Trial] = field(default_factory=list, metadata={"read": Trial.load_each})
    # The test files that the last draft left unrecorded. It is None until a draft has recorded.
    unrecorded: int | None = None
    dropped: list[str] = field(default_factory=list)  # code that is to get no drafted lesson
    checks: list[str] = field(default_factory=list)  # the commands drafted for `also-verify`

    @property
    def failed(self) -> bool:
        """Whether commands were tried, and every one of them ran and failed."""
        return bool(self.tried) and all(trial.ran and trial.fault for trial in self.tried)

    @classmethod
    def read(cls, folder: Path) -> Preflight:
        return cls.load(json_objects.read(folder / locations.PREFLIGHT))

    def clear_failures(self, folder: Path) -> None:
        """Store failed trials as passed. A proven exercise shows that their cause is gone."""
        if self.failed:
            passed = [Trial(trial.shell, ran=True, fault="") for trial in self.tried]
            replace(self, tried=passed).write(folder)

    def write(self, folder: Path) -> None:
        files.write(folder / locations.PREFLIGHT, json.dumps(self.dump()))


def is_sketch(map_: Map) -> bool:
    """Say whether a map is a personal one that has yet to be drafted from a run."""
    return map_.source is Source.PERSONAL and Preflight.read(map_.folder).unrecorded is None
