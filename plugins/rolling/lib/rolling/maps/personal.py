"""What is known of a personal map's test commands. It is kept beside that map."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolling import json_objects
from rolling.maps import locations
from rolling.records import Record
from rolling.system import files

LEFT = "left"  # a mark that the learner has moved on to an authored map


@dataclass
class Trial(Record):
    shell: str = field(metadata={"key": "command"})
    ran: bool
    fault: str  # empty if a test passed


@dataclass
class Preflight(Record):
    head: str = ""  # the commit that the map was last drafted from
    guesses: list[str] = field(default_factory=list)  # every command that a draft has come up with
    whole: bool = False  # the drafted commands are the project's own
    never_run: list[str] = field(
        default_factory=list
    )  # guessed once, so the learner can take one out
    tried: list[Trial] = field(default_factory=list, metadata={"read": Trial.load_each})

    @property
    def failed(self) -> bool:
        return bool(self.tried) and all(one.ran and one.fault for one in self.tried)

    @classmethod
    def read(cls, folder: Path) -> Preflight:
        return cls.load(json_objects.read(folder / locations.PREFLIGHT))

    def mend(self, folder: Path) -> None:
        """An exercise has been proven, so whatever failed has been put right."""
        if self.failed:
            replace(self, tried=[Trial(one.shell, True, "") for one in self.tried]).write(folder)

    def write(self, folder: Path) -> None:
        files.write(folder / locations.PREFLIGHT, json.dumps(self.dump()))
