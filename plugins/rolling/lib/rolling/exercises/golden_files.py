"""Finds the tests that read a golden file: a stored snapshot, or other data for tests."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from rolling.languages import Kind, is_code
from rolling.languages.kinds import FileKinds
from rolling.paths import file_stem

_DATA_FOLDER = re.compile(r"(^|/)(__snapshots__|snapshots|testdata|fixtures?|golden)/")
_MOST_BESIDE = 5  # with more tests than this in a folder, we cannot guess which reads the file


def is_golden(kinds: FileKinds, path: str) -> bool:
    """Say whether a file is data that tests read."""
    if kinds.of(path) is not Kind.SUPPORT:
        return False
    return bool(_DATA_FOLDER.search(path)) or not is_code(path)


def readers(kinds: FileKinds, golden: Iterable[str], files: Iterable[str]) -> list[str]:
    """Return the tests that these files are named after, or else the few that lie beside them."""
    tests = [path for path in files if kinds.of(path) is Kind.TEST]
    found: list[str] = []
    for path in golden:
        data_folder = _DATA_FOLDER.search(path)
        test_folder = path[: data_folder.start()] if data_folder else posixpath.dirname(path)
        rest_of_path = path.removeprefix(test_folder)
        beside = [test for test in tests if posixpath.dirname(test) == test_folder]
        named = [test for test in beside if _is_named_after(rest_of_path, test)]
        if named:
            found += named
        elif len(beside) <= _MOST_BESIDE:
            found += beside
    return list(dict.fromkeys(found))


def _is_named_after(path: str, test: str) -> bool:
    """Say whether a test's name is one part of a path, as `cart` is of `shop__cart__total.snap`."""
    name = re.escape(file_stem(test))
    return bool(re.search(rf"(^|/|__){name}([./]|__)", path))
