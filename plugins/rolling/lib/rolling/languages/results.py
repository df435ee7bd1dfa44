"""A command, what came of running it, and telling why a test failed."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rolling.records import Record, StrEnum
from rolling.text import clip, listing, tail


@dataclass
class Command(Record):
    shell: str  # the author's, run from the repository's root
    runner: str | None = None
    root: str = ""  # what path words are relative to


class FailureKind(StrEnum):
    ENVIRONMENT = "environment"
    IMPORT = "import"
    NAME = "name"
    SYNTAX = "syntax"
    BEHAVIOUR = "behaviour"  # the code ran, and did the wrong thing


@dataclass
class Failure(Record):
    kind: FailureKind = field(metadata={"read": FailureKind})
    message: str
    names: list[str] = field(default_factory=list)  # what the message says is missing


@dataclass
class Run(Record):
    """Tests that were never reached are in none of its lists."""

    line: str  # as a person would type it
    code: int
    timed_out: bool
    output: str
    passed: list[str] = field(default_factory=list)
    failed: dict[str, Failure] = field(default_factory=dict, metadata={"read": Failure.load_each})
    errors: list[Failure] = field(
        default_factory=list, metadata={"read": Failure.load_each}
    )  # what did not load, compile or start
    named: bool = False  # the runner's own report was read, even if it names no test
    skipped: list[str] = field(default_factory=list)  # with the expected failures
    namesakes: int = 0  # tests that passed under an id that another has too
    seconds: float = 0

    def fail(self, test: str, message: str) -> None:
        self.failed.setdefault(test, Failure(FailureKind.BEHAVIOUR, message))

    def error(self, message: str, kind: FailureKind = FailureKind.BEHAVIOUR) -> None:
        """`kind` stands unless the message shows another."""
        self.errors.append(Failure(kind, message))

    def unreadable(self, why: str) -> None:
        if not self.timed_out:
            self.error(f"Its report could not be read: {why}.", FailureKind.ENVIRONMENT)

    @property
    def ending(self) -> str:
        return tail(self.output.strip(), 1200)

    @property
    def quoted(self) -> str:
        """For a refusal that rests on it."""
        failing = f" Failing: {listing(self.failed, 3)}." if self.failed else ""
        return f"`{self.line}` exited {self.code}.{failing}\n{self.ending}"

    @property
    def failures(self) -> list[Failure]:
        return [*self.errors, *self.failed.values()]

    @property
    def troubles(self) -> list[str]:
        """What went wrong, in a form that can be compared with another run."""
        return [*self.failed, *(error.message for error in self.errors)]


class Signs(NamedTuple):
    """How each kind of failure reads, in their order. A group is something that is missing."""

    environment: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    syntax: tuple[str, ...] = ()


_ASSERTION = re.compile(r"\s*(assert\b|Assertion|Failed: |Error: expect\(|\S*Assertion\w*Error)")


def explained(failure: Failure, signs: Iterable[Signs], *, in_test: bool) -> Failure:
    """The first kind that the message shows. What an assertion quotes is only data."""
    shown = clip(failure.message.strip(), 1500)
    evidence = failure.message.split("\n    at ")[0] if in_test else failure.message
    # Short lines keep the patterns quick on any output.
    evidence = "\n".join(line[:500] for line in evidence[:20_000].split("\n"))
    for kind, lists in zip(FailureKind, zip(*signs)):
        if in_test and (kind is FailureKind.SYNTAX or _ASSERTION.match(evidence)):
            break
        pattern = "|".join(sign for each in lists for sign in each)
        if found := pattern and list(re.finditer(pattern, evidence, re.M)):
            names = (name for match in found for name in match.groups() if name)
            return Failure(kind, shown, list(dict.fromkeys(names)))
    return Failure(failure.kind, shown)
