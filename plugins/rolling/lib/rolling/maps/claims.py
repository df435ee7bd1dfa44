"""Claims: what a lesson says that the code does, citing a test as "(tested by `PATH::NAME`)"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rolling.maps import bounds
from rolling.maps.pointers import prose_lines

_TESTED_BY = re.compile(r"tested\s+by", re.IGNORECASE)
_CITATION = re.compile(
    r"""
    \( \s* tested \s+ by :?
    (?P<tests> (?: (?:[\s,]|and)* `[^`]+` )+ )  # `a.py::one`, `a.py::two` and `b.py::three`
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BACKTICKED = re.compile(r"`([^`]+)`")

# A runner may put any separator between a group's name and a test's, but each is a whole word.
_BETWEEN_PARTS = r"(?!\w).*(?<!\w)"
# After a test's name its id ends, or goes on to a case or a member: `[1]`, `/empty`, `::inner`.
_AFTER_NAME = r"($|[\[(/.#]|::| > | with data set )"


@dataclass(frozen=True)
class Claim:
    """One test that a lesson cites."""

    path: str  # of a test file
    name: str  # of a test in it, after any classes or groups
    line: int

    def __str__(self) -> str:
        return f"{self.path}::{self.name}"

    @property
    def parts(self) -> list[str]:
        """The names of the test's classes or groups, outermost first, and then its own."""
        name = self.name.removesuffix("()")
        # In a sentence-like name or a bracketed case, dots and slashes are not separators.
        if " " in name or "[" in name:
            return re.split(r"::| > ", name)
        return re.split(r"::|[.#/]", name)

    def is_about(self, test: str) -> bool:
        """Say whether a runner's id names this test, one of its cases, or a test in this group."""
        # A file may be named like a test, so only what follows the file's name is searched.
        file_name = self.path.rpartition("/")[2]
        after_file = test.rpartition(file_name)[2]
        name = _BETWEEN_PARTS.join(re.escape(part) for part in self.parts)
        return bool(re.search(rf"(?<!\w){name}{_AFTER_NAME}", after_file))


def claims(text: str) -> Iterator[Claim]:
    """Yield the claims outside fenced code. A line may wrap anywhere in one."""
    if not _TESTED_BY.search(text):
        return
    prose = _with_code_blanked(text)
    for citation in _CITATION.finditer(prose):
        line = prose.count("\n", 0, citation.start()) + 1
        for cited in _BACKTICKED.findall(citation["tests"]):
            claim = _claim(cited, line)
            if claim:
                yield claim


def _with_code_blanked(text: str) -> str:
    """Return the text with fenced code and comments blanked, so that line numbers stay the same."""
    lines = dict(prose_lines(text))
    last = max(lines, default=0)
    return "\n".join(lines.get(number, "") for number in range(1, last + 1))


def _claim(cited: str, line: int) -> Claim | None:
    """Read `PATH::NAME` or `PATH#NAME`. A path alone makes no claim."""
    unwrapped = " ".join(cited.split())
    parts = re.split("::|#", unwrapped, maxsplit=1)
    if len(parts) == 1:
        return None
    path, name = parts
    if not name:
        return None
    return Claim(bounds.tidy(path.strip()), name.strip(), line)
