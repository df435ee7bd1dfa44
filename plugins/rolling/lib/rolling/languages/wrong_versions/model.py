"""A wrong version, and the parts of a function from which one is made."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from rolling.languages.source import Span
from rolling.records import StrEnum


class Defect(StrEnum):
    """What is wrong with a version."""

    EMPTY = "empty"  # the body does nothing, and returns the empty value of its type
    CONSTANT = "constant"  # the body only returns a constant, or its first argument
    DROPPED = "dropped"  # one statement is left out
    ENTRY = "entry"  # one entry of a literal, or one named argument, is left out
    TURNED = "turned"  # one condition is negated, or has `and` and `or` exchanged
    BOUND = "bound"  # one limit is off by one


@dataclass(frozen=True)
class WrongVersion:
    """A file in which one function has one defect."""

    path: str
    symbol: str
    line: int  # the first line of code that is changed, in the original text
    defect: Defect
    description: str  # a clause, such as "`flip.save()` is left out"
    text: str  # the whole file
    is_natural: bool = False  # true if a reader could take it for a person's slip


class Worth(IntEnum):
    """How much it tells about the tests, whether they catch an alteration."""

    LITTLE = 1  # nearly every test catches it, or nearly none could
    SOME = 2
    MUCH = 3  # it is in a real branch
    MOST = 4  # it loses a side effect


class Alteration(NamedTuple):
    """The replacement of one span of a file."""

    defect: Defect
    span: Span
    replacement: str
    description: str
    position: int  # where the changed code starts, since the span may take in a comment above it
    worth: Worth = Worth.SOME
    is_natural: bool = True


class Statement(NamedTuple):
    """A statement that can be left out."""

    span: Span
    worth: Worth


@dataclass
class Outline:
    """The places in a function's body at which it can be made wrong."""

    statements: list[Statement] = field(default_factory=list)
    conditions: list[Span] = field(default_factory=list)
    # What says nothing about behaviour, such as logging or an assertion.
    quiet: list[Span] = field(default_factory=list)

    def is_quiet(self, position: int) -> bool:
        return any(start <= position < end for start, end in self.quiet)
