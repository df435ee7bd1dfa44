"""How much an exercise asks the learner to write."""

from __future__ import annotations

from collections.abc import Mapping

from rolling.exercises.candidates.followups import difference, lines_changed
from rolling.git import trees
from rolling.git.history import Edit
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
    return lines_changed([_edit(kinds, path, old, new)])


def of_changes(repo: Codebase, changes: Mapping[str, trees.Change]) -> int:
    """Count the lines of code that differ in the source files among `changes`.

    A line that moves to another file is not counted. Nor are examples and generated pages, unless
    nothing else differs.
    """
    sources = [path for path in changes if repo.kinds.of(path) is Kind.SOURCE]
    edits = []
    for path in list(filter(repo.kinds.is_product, sources)) or sources:
        old = trees.text(repo, changes[path].old)
        new = trees.text(repo, changes[path].new)
        edits.append(_edit(repo.kinds, path, old, new))
    return lines_changed(edits)


def _edit(kinds: FileKinds, path: str, old: str, new: str) -> Edit:
    old_code, _ = kinds.split(path, old)
    new_code, _ = kinds.split(path, new)
    return difference(old_code, new_code)
