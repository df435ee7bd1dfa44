"""A command, the result of running it, and the classification of test failures."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rolling.records import Record, StrEnum
from rolling.text import clip, listing, tail

# How the message of a failed assertion begins, in the common runners.
_ASSERTION = re.compile(r"\s*(assert\b|Assertion|Failed: |Error: expect\(|\S*Assertion\w*Error)")
_CRASH = re.compile(r"^\s*[\w.:]*(Error|Exception|Exist)\b(?!/)|\bpanic: ")
_STACK_FRAME = "\n    at "
# The parameters at the end of a test's id. A folder in its path may be in brackets too.
_CASE = re.compile(r"(?<=[^/\[])\[.*\]$", re.S)

# Lengths in characters.
_ENDING_LENGTH = 1200
_MESSAGE_LENGTH = 1500
_EVIDENCE_LENGTH = 20_000
_EVIDENCE_LINE_LENGTH = 500


@dataclass
class Command(Record):
    """One of a map's commands."""

    shell: str  # the author's line of shell, which is run from the repository's root
    runner: str | None = None  # the name of its test runner, if the map gives one
    root: str = ""  # the folder that the paths among its arguments are relative to


class FailureKind(StrEnum):
    """Why a test failed, or could not run."""

    ENVIRONMENT = "environment"  # a program, a service or a download is missing
    IMPORT = "import"  # a module is missing
    NAME = "name"  # a function, an attribute or a parameter is missing
    SYNTAX = "syntax"  # the code does not parse or compile
    BEHAVIOUR = "behaviour"  # the code ran, and did the wrong thing


@dataclass
class Failure(Record):
    kind: FailureKind = field(metadata={"read": FailureKind})
    message: str
    names: list[str] = field(default_factory=list)  # what the message says is missing

    @property
    def is_assertion(self) -> bool:
        return bool(_ASSERTION.match(self.message))

    @property
    def is_crash(self) -> bool:
        """Say whether the code raised an error, where a test's own check might have failed."""
        return not self.is_assertion and bool(_CRASH.search(self.message))


@dataclass
class Observation(Record):
    """What a run was seen to execute. A function is written `PATH#SYMBOL`."""

    test_files: list[str]  # those in which a test was seen to end. With none, nothing is known
    called: list[str]  # the source functions that the tests themselves called
    called_around: list[str]  # those that their fixtures or the start-up called
    lines: dict[str, list[int]]  # the lines that were asked about, by source file
    # The executable ones among them that nothing ran, for each file whose lines the recorder saw.
    # It is None if there is no such file.
    unrun: dict[str, list[int]] | None = None
    tree: str = ""  # the tree that the run was on
    is_narrowed: bool = False  # only some tests of its files were asked for


def _load_observation(data: dict[str, Any] | None) -> Observation | None:
    return Observation.load(data) if data else None


@dataclass
class Run(Record):
    """The result of running a command. Tests that were never reached are in none of its lists."""

    line: str  # the command as a person would type it
    code: int  # its exit code
    timed_out: bool
    output: str
    passed: list[str] = field(default_factory=list)
    failed: dict[str, Failure] = field(default_factory=dict, metadata={"read": Failure.load_each})
    # What did not load, compile or start.
    errors: list[Failure] = field(default_factory=list, metadata={"read": Failure.load_each})
    # Whether there are per-test results: the runner's report was read, even if it lists no test. If
    # not, only the exit code is known.
    named: bool = False
    skipped: list[str] = field(default_factory=list)  # expected failures are here too
    namesakes: int = 0  # how many passing tests share their id with another test
    seconds: float = 0
    # What a failing command that is no test runner objects to. `output` may lack some of it.
    complaints: list[str] = field(default_factory=list)
    ignored_overlay: bool = False  # it was to load other text in place of a file's, and never did
    regenerates: bool = False  # it wrote tested files again, with the bytes that they had
    # Only a run that was made inside `CheckRunner.observing`, under a recorder, has this.
    seen: Observation | None = field(default=None, metadata={"read": _load_observation})

    def fail(self, test: str, message: str) -> None:
        """Record that a test failed. If it does so twice, the first message is kept."""
        self.failed.setdefault(test, Failure(FailureKind.BEHAVIOUR, message))

    def error(self, message: str, kind: FailureKind = FailureKind.BEHAVIOUR) -> None:
        """Record an error that stopped tests from running. `kind` is the default kind."""
        self.errors.append(Failure(kind, message))

    def unreadable(self, why: str) -> None:
        """Record that the report could not be read, unless a timeout accounts for that."""
        if not self.timed_out:
            self.error(f"Its report could not be read: {why}.", FailureKind.ENVIRONMENT)

    @property
    def ending(self) -> str:
        """The end of the output."""
        return tail(self.output.strip(), _ENDING_LENGTH)

    @property
    def quoted(self) -> str:
        """The command and how it ended, as a refusal quotes them."""
        failing = f" Failing: {listing(self.failed, 3)}." if self.failed else ""
        return f"`{self.line}` exited {self.code}.{failing}\n{self.ending}"

    @property
    def failures(self) -> list[Failure]:
        """The errors, and then the failures of tests."""
        return [*self.errors, *self.failed.values()]

    @property
    def troubles(self) -> list[str]:
        """What went wrong, in a form that can be compared with another run."""
        return [*self.failed, *(error.message for error in self.errors)]


class Signs(NamedTuple):
    """Patterns for a language's error messages, one for each kind of failure.

    They are tried in this order. A group in a pattern captures the name of what is missing.
    """

    environment: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    syntax: tuple[str, ...] = ()

    def by_kind(self) -> dict[FailureKind, tuple[str, ...]]:
        return {
            FailureKind.ENVIRONMENT: self.environment,
            FailureKind.IMPORT: self.imports,
            FailureKind.NAME: self.names,
            FailureKind.SYNTAX: self.syntax,
        }


def without_case(test: str) -> str:
    """Return a test's id or name without its parameters: `test_add` for `test_add[1-2]`."""
    return _CASE.sub("", test)


def explained(failure: Failure, signs: Iterable[Signs], *, in_test: bool) -> Failure:
    """Return the failure with the first kind that its message shows, and the missing names.

    `in_test` says that a test was running, so that the code had loaded.
    """
    message = clip(failure.message.strip(), _MESSAGE_LENGTH)
    evidence = _evidence(failure.message, in_test=in_test)
    if in_test and _ASSERTION.match(evidence):
        # An assertion's message quotes data, so do not search it.
        return Failure(failure.kind, message)
    for kind, patterns in _patterns_by_kind(signs).items():
        if not patterns or (in_test and kind is FailureKind.SYNTAX):
            continue
        matches = list(re.finditer("|".join(patterns), evidence, re.M))
        if matches:
            return Failure(kind, message, _captured_names(matches))
    return Failure(failure.kind, message)


def _evidence(message: str, *, in_test: bool) -> str:
    """Return the part of a message to search. Short lines keep the patterns quick on any output."""
    if in_test:
        message, _, _ = message.partition(_STACK_FRAME)
    lines = message[:_EVIDENCE_LENGTH].split("\n")
    return "\n".join(line[:_EVIDENCE_LINE_LENGTH] for line in lines)


def _patterns_by_kind(signs: Iterable[Signs]) -> dict[FailureKind, list[str]]:
    merged: dict[FailureKind, list[str]] = {}
    for language_signs in signs:
        for kind, patterns in language_signs.by_kind().items():
            merged.setdefault(kind, []).extend(patterns)
    return merged


def _captured_names(matches: Iterable[re.Match[str]]) -> list[str]:
    names = []
    for match in matches:
        names += [name for name in match.groups() if name]
    return list(dict.fromkeys(names))
