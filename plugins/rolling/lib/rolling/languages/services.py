"""Guesses which tests need a real service or destroy data, if the map has no `never-run`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from rolling.paths import file_stem, folders_above
from rolling.shell.globs import covers
from rolling.text import words

_SUITE_NAMES = {"integration", "e2e", "endtoend", "acceptance", "playwright", "cypress"}
_TEST_WORDS = {"test", "tests", "testing", "spec", "specs"}
# This is what marks a test's file name, as in `a_test.go`, `a.spec.ts` and `test_a.py`.
_TEST_MARK = re.compile(r"^test_|[._](test|spec)(?=\.\w+$)")


def is_never_run(path: str, patterns: Sequence[str] | None, files: Collection[str] = ()) -> bool:
    """Say whether a test file must be left alone. With no `patterns`, its name decides.

    `files` is used to tell a source folder from a test suite that has the same name.
    """
    if patterns is None:
        return _guessed_pattern(path, files) is not None
    return covers(patterns, path)


def guess_never_run(tests: Iterable[str], files: Collection[str] = ()) -> list[str]:
    """Return the folders and files that hold those of the tests whose names suggest a service."""
    patterns = {_guessed_pattern(path, files) for path in tests}
    return sorted(pattern for pattern in patterns if pattern)


def _guessed_pattern(path: str, files: Collection[str]) -> str | None:
    """Match whole names only, so that a source folder such as `integrations/` does not match."""
    for folder in folders_above(path):
        name = folder.rpartition("/")[2]
        if _is_suite_name(_words_of(name)) and not _is_product_folder(folder, files):
            return folder

    stem = file_stem(path)
    name_words = _words_of(stem)
    if _is_suite_name(name_words) or stem.endswith("IT"):
        return path
    # The kind of test comes first or last in a name, as in `e2e_test_login` and
    # `MySqlIntegrationTests`.
    for word, following in zip(name_words, name_words[1:]):
        if word in _SUITE_NAMES and following in _TEST_WORDS:
            return path
    return None


def _is_product_folder(folder: str, files: Collection[str]) -> bool:
    """Say whether a folder named `integration` holds source, with unit tests beside it.

    A suite may have helpers, and even a test of one, so every test must have its own source file.
    """
    parent, name = posixpath.split(folder)
    if name != "integration" or not parent or _TEST_WORDS.intersection(words(parent)):
        return False
    inside = [path for path in files if path.startswith(f"{folder}/")]
    tests = [path for path in inside if _TEST_MARK.search(posixpath.basename(path))]
    return bool(tests) and all(_source_beside(test) in files for test in tests)


def _source_beside(test: str) -> str:
    folder, name = posixpath.split(test)
    return posixpath.join(folder, _TEST_MARK.sub("", name))


@cache
def _words_of(name: str) -> list[str]:
    """Split a name into words. `E2E` is respelt so that it stays one word."""
    return words(name.replace("E2E", "E2e"))


def _is_suite_name(name_words: list[str]) -> bool:
    return "".join(word for word in name_words if word not in _TEST_WORDS) in _SUITE_NAMES
