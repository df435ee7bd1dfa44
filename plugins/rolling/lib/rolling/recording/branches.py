"""Works out which branches of a function a run took, from the lines that it executed."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate

from rolling.masking import mask
from rolling.recording.model import path_of
from rolling.recording.working_files import WorkingFiles

_OPENS_A_BRANCH = re.compile(
    r"\s*(\}\s*)?(if|elif|elsif|else|unless|case|when|default|except|catch|rescue)\b"
)


@dataclass(frozen=True)
class Branch:
    """A block that runs only on some condition."""

    lines: range  # from its heading to its first statement
    heading: str
    is_taken: bool


def lines_of(working: WorkingFiles, function: str) -> range:
    """Return the numbers of a function's lines."""
    start, end = working.span(function)
    text = working.text(path_of(function))
    return range(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 2)


def of(
    working: WorkingFiles, function: str, executed: Collection[int], unrun: Collection[int]
) -> list[Branch]:
    """Return the branches that a run came to, judging each by the first line of its block.

    A branch that shares a line with its condition cannot be seen, and is left out.
    """
    text = working.text(path_of(function)).split("\n")
    # Blanking also removes the line breaks in a long string, so the code is cut where the text is.
    blanked = working.code(path_of(function))
    starts = accumulate((len(line) + 1 for line in text), initial=0)
    code = [blanked[start : start + len(line)] for start, line in zip(starts, text)]
    numbers = [number for number in lines_of(working, function) if code[number - 1].strip()]
    found = []
    skipped_indent = None
    for index, number in enumerate(numbers):
        indent = _indent(code[number - 1])
        if skipped_indent is not None and indent > skipped_indent:
            continue
        skipped_indent = None
        if not _OPENS_A_BRANCH.match(code[number - 1]):
            continue
        heading, rest = _split_heading(code, numbers[index:])
        if not rest or _indent(code[rest[0] - 1]) <= indent:
            continue
        first = rest[0]
        if first in unrun:
            skipped_indent = indent
        if number not in unrun and (first in executed or first in unrun):
            written = " ".join(text[each - 1].strip() for each in heading)
            found.append(
                Branch(range(number, first + 1), mask(written.strip("{}: ")), first in executed)
            )
    return found


def _split_heading(code: list[str], numbers: list[int]) -> tuple[list[int], list[int]]:
    """Split lines into a heading, which ends where its parentheses close, and those after it."""
    depth = 0
    for count, number in enumerate(numbers, start=1):
        line = code[number - 1].rstrip()
        depth += line.count("(") - line.count(")")
        if depth <= 0 and not line.endswith(("&&", "||", "\\")):
            return numbers[:count], numbers[count:]
    return numbers, []


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
