"""How much an exercise asks the learner to write."""

from __future__ import annotations

from collections.abc import Mapping

from rolling.exercises.candidates.followups import difference, lines_changed
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.languages.kinds import FileKinds
from rolling.records import StrEnum


class Size(StrEnum):
    SMALL = "small"
    MEDIUM = "medium"
    LARGE = "large"

    @classmethod
    def of(cls, lines: int) -> Size | None:
        """None for work that is not counted in lines."""
        if not lines:
            return None
        return cls.SMALL if lines < 10 else cls.MEDIUM if lines <= 30 else cls.LARGE


def between(kinds: FileKinds, path: str, old: str, new: str) -> int:
    """The lines of code that differ, without comments, imports, brackets and inline tests."""
    return lines_changed([difference(*(kinds.split(path, text)[0] for text in (old, new)))])


def of_changes(repo: Codebase, changes: Mapping[str, trees.Change]) -> int:
    sources = {
        path: change for path, change in changes.items() if repo.kinds.of(path) is Kind.SOURCE
    }
    return sum(
        between(repo.kinds, p, *(trees.text(repo, side) for side in c)) for p, c in sources.items()
    )
