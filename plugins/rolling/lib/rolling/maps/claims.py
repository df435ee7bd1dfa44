"""What a lesson says that the code does, tied to a test by "(tested by `PATH::NAME`)"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rolling.maps import bounds
from rolling.maps.pointers import prose_lines

_TIE = re.compile(r"\(\s*tested\s+by:?((?:(?:[\s,]|and)*`[^`]+`)+)", re.I)


@dataclass(frozen=True)
class Claim:
    path: str  # of a test file
    name: str  # of a test in it, after any classes or groups
    line: int

    def __str__(self) -> str:
        return f"{self.path}::{self.name}"

    @property
    def parts(self) -> list[str]:
        """The name, outermost first. A test that is named by a sentence may have dots in it."""
        name = self.name.removesuffix("()")
        return re.split(r"::| > " if " " in name or "[" in name else r"::|[.#/]", name)

    def is_about(self, test: str) -> bool:
        """Whether a runner's id is of this test, of one of its cases, or of one in this group."""
        inner = r"(?!\w).*(?<!\w)".join(map(re.escape, self.parts))
        own = test.rpartition(self.path.rpartition("/")[2])[2]  # a file may be named like a test
        return bool(re.search(rf"(?<!\w){inner}($|[\[(/.#]|::| > | with data set )", own))


def claims(text: str) -> Iterator[Claim]:
    """Those outside fenced code. A line may wrap anywhere in one."""
    if not re.search(r"(?i)tested\s+by", text):
        return
    lines = dict(prose_lines(text))
    prose = "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))
    for tie in _TIE.finditer(prose):
        for span in re.findall("`([^`]+)`", tie[1]):
            path, *name = re.split("::|#", " ".join(span.split()), maxsplit=1)
            if any(name):
                line = prose.count("\n", 0, tie.start()) + 1
                yield Claim(bounds.tidy(path.strip()), name[0].strip(), line)
