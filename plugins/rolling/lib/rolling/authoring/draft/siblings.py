"""Finds families of files that have one shape, such as a folder for each of thirty integrations."""

from __future__ import annotations

from collections import Counter
from functools import cache
from statistics import median

from rolling import languages
from rolling.authoring.draft import names
from rolling.languages.source import IDENTIFIER
from rolling.recording.working_files import WorkingFiles

_FEWEST_MEMBERS = 5
_MOST_COMPARED = 12
# Files with more functions than this are subjects of their own, however alike they look.
_MOST_FUNCTIONS = 8
# This share of their names is common to two members' versions of a function. The files of one
# folder need more, since they have its habits in common anyway.
_ALIKE_ACROSS_FOLDERS = 0.25
_ALIKE_IN_A_FOLDER = 0.5


class Families:
    """A family is written as its members' path, with `*` for the one name in which they differ."""

    def __init__(self, working: WorkingFiles, paths: list[str], root_names: set[str]) -> None:
        self._working = working
        self._root_names = root_names
        self._members: dict[str, list[str]] = {}
        for path in paths:
            for pattern in _patterns(path):
                self._members.setdefault(pattern, []).append(path)
        self._is_family = cache(self._has_one_shape)

    def of(self, path: str) -> str:
        """Return the family of a file, or its own path if it is in none."""
        return next(filter(self._is_family, _patterns(path)), path)

    def size(self, family: str) -> int:
        """Return the number of files in a family."""
        return len(self._members.get(family, [family]))

    def _has_one_shape(self, pattern: str) -> bool:
        """Say whether most of these files define the same function in much the same words."""
        members = self._members.get(pattern, [])
        if len(members) < _FEWEST_MEMBERS or self._is_the_projects_packages(pattern):
            return False
        sample = members[:: 1 + len(members) // _MOST_COMPARED]
        versions = [self._vocabularies(path) for path in sample]
        if median(map(len, versions)) > _MOST_FUNCTIONS:
            return False
        definers: Counter[str] = Counter()
        for functions in versions:
            definers.update(functions.keys())
        needed = _ALIKE_IN_A_FOLDER if pattern.endswith("*") else _ALIKE_ACROSS_FOLDERS
        for name, count in definers.most_common(1):
            if count >= max(_FEWEST_MEMBERS - 1, len(sample) / 2):
                used = [functions[name] for functions in versions if name in functions]
                return median(map(_overlap, used, used[1:])) >= needed
        return False

    def _is_the_projects_packages(self, pattern: str) -> bool:
        """Say whether these are the index files of the top packages, each a subject of its own."""
        if pattern.endswith("*") or names.of_file(pattern):
            return False
        return all(" ".join(folder) in self._root_names for folder in names.of_folders(pattern))

    def _vocabularies(self, path: str) -> dict[str, set[str]]:
        """Return the names that each of a file's functions uses, by the function's own name."""
        vocabularies = {}
        for symbol, function in self._working.functions(path).items():
            if function.name != languages.of(path).constructor:
                body = self._working.body(f"{path}#{symbol}")
                vocabularies[function.name] = set(IDENTIFIER.findall(body))
        return vocabularies


def _patterns(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join([*parts[:at], "*", *parts[at + 1 :]]) for at in range(len(parts))]


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(1, len(one | other))
