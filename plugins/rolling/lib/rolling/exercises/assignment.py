"""What an exercise and a ticket have in common, for the diff, the session log and the hooks."""

from __future__ import annotations

from dataclasses import dataclass, field

from rolling.exercises.activities import Activity
from rolling.languages import Kind
from rolling.languages.kinds import FileKinds
from rolling.languages.results import Command
from rolling.maps.model import Mode
from rolling.shell.globs import covers


@dataclass(frozen=True)
class Assignment:
    """The exercise or ticket that the learner is working on."""

    id: str
    name: str
    mode: Mode
    activity: Activity
    branch: str  # empty for a detached HEAD
    base: str  # the commit that the work is compared with
    scope: list[str]  # patterns of the paths where the work is expected
    commands: dict[str, Command]
    # The setup commands already run, by key.
    operations: dict[str, str] = field(default_factory=dict)
    is_confined: bool = True  # A ticket is not: its scope only says where to begin.

    def is_outside(self, kinds: FileKinds, path: str) -> bool:
        """Say whether a path is outside the scope. A test may be written anywhere."""
        return self.is_confined and not covers(self.scope, path) and kinds.of(path) is not Kind.TEST
