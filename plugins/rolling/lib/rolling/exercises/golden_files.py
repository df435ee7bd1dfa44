"""Going from a stored snapshot, or another file that tests read, to the tests that read it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from rolling.languages import Kind, is_code
from rolling.languages.kinds import FileKinds
from rolling.paths import file_stem

_DATA_FOLDER = re.compile(r"(^|/)(__snapshots__|snapshots|testdata|fixtures?|golden)/")
_MOST_BESIDE = 5


def is_golden(kinds: FileKinds, path: str) -> bool:
    return kinds.of(path) is Kind.SUPPORT and (bool(_DATA_FOLDER.search(path)) or not is_code(path))


def readers(kinds: FileKinds, golden: Iterable[str], files: Iterable[str]) -> list[str]:
    """Return the tests that these files are named after, or else the few that lie beside them."""
    tests = [path for path in files if kinds.of(path) is Kind.TEST]
    found: list[str] = []
    for path in golden:
        data_folder = _DATA_FOLDER.search(path)
        home = path[: data_folder.start()] if data_folder else posixpath.dirname(path)
        beside = [test for test in tests if posixpath.dirname(test) == home]
        named = [test for test in beside if _is_named_after(path[len(home) :], test)]
        if named:
            found += named
        elif len(beside) <= _MOST_BESIDE:
            found += beside
    return list(dict.fromkeys(found))


def _is_named_after(path: str, test: str) -> bool:
    return bool(re.search(rf"(^|/|__){re.escape(file_stem(test))}([./]|__)", path))
