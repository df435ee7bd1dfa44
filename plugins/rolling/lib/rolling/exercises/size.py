"""How much an exercise asks the learner to write."""

from __future__ import annotations

from collections.abc import Mapping

from rolling.exercises.candidates.followups import difference, lines_changed
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.languages.kinds import FileKinds
from rolling.records import StrEnum

_MOST_SMALL_LINES = 9
_MOST_MEDIUM_LINES = 30


class Size(StrEnum):
    SMALL = "small"
    MEDIUM = "medium"
    LARGE = "large"

    @classmethod
    def of(cls, lines: int) -> Size | None:
        """Return the size of a change, or None for work that is not counted in lines."""
        if not lines:
            return None
        if lines <= _MOST_SMALL_LINES:
            return cls.SMALL
        if lines <= _MOST_MEDIUM_LINES:
            return cls.MEDIUM
        return cls.LARGE


def between(kinds: FileKinds, path: str, old: str, new: str) -> int:
    """Count the lines of code that differ, without comments, imports, brackets and inline tests."""
    old_code, _ = kinds.split(path, old)
    new_code, _ = kinds.split(path, new)
    return lines_changed([difference(old_code, new_code)])


def of_changes(repo: Codebase, changes: Mapping[str, trees.Change]) -> int:
    """Count the lines of code that differ in the source files among `changes`."""
    lines = 0
    for path, change in changes.items():
        if repo.kinds.of(path) is Kind.SOURCE:
            old = trees.text(repo, change.old)
            new = trees.text(repo, change.new)
            lines += between(repo.kinds, path, old, new)
    return lines
