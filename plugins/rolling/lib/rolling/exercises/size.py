"""How much an exercise asks the learner to write."""

from __future__ import annotations

from collections.abc import Mapping

from rolling import languages
from rolling.exercises.followups import difference, lines_changed
from rolling.git import trees
from rolling.git.repo import Repo
from rolling.languages import Kind, kind
from rolling.records import Word


class Size(Word):
    SMALL = "small"
    MEDIUM = "medium"
    LARGE = "large"

    @classmethod
    def of(cls, lines: int) -> Size | None:
        """None for work that is not counted in lines."""
        if not lines:
            return None
        return cls.SMALL if lines < 10 else cls.MEDIUM if lines <= 30 else cls.LARGE


def between(path: str, old: str, new: str) -> int:
    """The lines of code that differ, without comments, imports, brackets and inline tests."""
    return lines_changed([difference(*(languages.split(path, text)[0] for text in (old, new)))])


def of_changes(repo: Repo, changes: Mapping[str, trees.Change]) -> int:
    sources = {path: change for path, change in changes.items() if kind(path) is Kind.SOURCE}
    return sum(between(p, *(trees.text(repo, side) for side in c)) for p, c in sources.items())
