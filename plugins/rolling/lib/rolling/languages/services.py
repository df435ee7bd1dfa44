"""Which tests may need a real service or destroy data, where the map's `never-run` does not say."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rolling.paths import file_stem, folders_above
from rolling.shell.globs import covers
from rolling.text import words

_SUITE_NAMES = {"integration", "e2e", "endtoend", "acceptance", "playwright", "cypress"}
_TEST_WORDS = {"test", "tests", "testing", "spec", "specs"}


def is_never_run(path: str, patterns: Sequence[str] | None) -> bool:
    """Say whether a test file must be left alone. With no `patterns`, its name decides."""
    if patterns is None:
        return _guessed_pattern(path) is not None
    return covers(patterns, path)


def guess_never_run(tests: Iterable[str]) -> list[str]:
    """Return the folders and files that hold those of the tests whose names suggest a service."""
    patterns = {_guessed_pattern(path) for path in tests}
    return sorted(pattern for pattern in patterns if pattern)


def _guessed_pattern(path: str) -> str | None:
    """Go by whole names, so that `integrations/`, which is a product's own code, is no match."""
    for folder in folders_above(path):
        name = folder.rpartition("/")[2]
        if _is_suite_name(_words_of(name)):
            return folder

    stem = file_stem(path)
    name_words = _words_of(stem)
    if _is_suite_name(name_words) or stem.endswith("IT"):
        return path
    # A kind of test is named last or first, as in `MySqlIntegrationTests` and `e2e_test_login`.
    for word, following in zip(name_words, name_words[1:]):
        if word in _SUITE_NAMES and following in _TEST_WORDS:
            return path
    return None


def _words_of(name: str) -> list[str]:
    """Split a name into words. `E2E` is respelt so that it stays one word."""
    return words(name.replace("E2E", "E2e"))


def _is_suite_name(name_words: list[str]) -> bool:
    return "".join(word for word in name_words if word not in _TEST_WORDS) in _SUITE_NAMES
