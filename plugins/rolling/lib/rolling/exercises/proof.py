"""The results of trying to prove a task: a proof, a failure, or a draft not yet proven."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field
from typing import Union

from rolling.git.trees import Entry, Files
from rolling.languages.results import Command, Run
from rolling.records import Record, StrEnum


class Verdict(StrEnum):
    """The ways in which a proof can end, with the best first."""

    PROVEN = "proven"
    NEEDS_NAMES = "needs-names"
    OPEN_ENDED = "open-ended"  # with no reference solution, only the start can be checked
    WEAK = "weak"  # the tests pass on an answer that does none of the work
    PASSES_ALREADY = "passes-already"
    REFERENCE_FAILS = "reference-fails"
    COULD_NOT_RUN = "could-not-run"
    TIMED_OUT = "timed-out"
    DOES_NOT_APPLY = "does-not-apply"
    DRAFTING = "drafting"

    @property
    def rank(self) -> int:
        """Return a number that is lower for a better verdict."""
        return list(Verdict).index(self)


class NoProof(Exception):
    """A step of the proof failed. `output` is the output of the run that the reason quotes."""

    def __init__(self, verdict: Verdict, reason: str, output: str = "") -> None:
        super().__init__(reason)
        self.verdict = verdict
        self.reason = reason
        self.output = output

    @classmethod
    def of(cls, verdict: Verdict, run: Run, lead: str = "") -> NoProof:
        """Return a failure whose reason quotes a run, after the sentence `lead`."""
        return cls(verdict, f"{lead} {run.quoted}".lstrip(), run.ending)


class CommandFails(NoProof):
    """One of the map's commands can prove nothing here, whichever commit is tried."""


@dataclass
class Check(Record):
    """One call of a map command, with its arguments and what the proof learnt about it."""

    shell: str
    words: list[str] = field(default_factory=list)
    runner: str | None = None
    root: str = ""
    held: bool = False  # it runs with the held files in place
    must_fail: bool = False  # the task says that it fails at the start
    deciding: list[str] = field(default_factory=list)  # tests that go from red to green
    left_out: list[str] = field(default_factory=list)  # flaky, or failing whatever is changed
    # The command fails with or without the solution, and reports no per-test results.
    always_fails: bool = field(default=False, metadata={"key": "hopeless"})
    # It exits with a failure even when every test passes, as at a coverage threshold.
    ignores_exit_code: bool = field(default=False, metadata={"key": "gated"})
    # Other tests whose ids differ from a deciding test's id only in their parameter values.
    similar_tests: list[str] = field(default_factory=list, metadata={"key": "siblings"})
    # How each test failed at the start, by `judge.failure_kinds`. An older proof does not say.
    at_start: dict[str, str] | None = None
    # If `words` selects single tests, the arguments that select their whole files.
    whole_words: list[str] | None = None

    @classmethod
    def of(cls, command: Command, *words: str) -> Check:
        return cls(command.shell, list(words), command.runner, command.root)

    @property
    def command(self) -> Command:
        return Command(self.shell, self.runner, self.root)

    @property
    def line(self) -> str:
        """Return the command line as a person would type it."""
        quoted_words = [shlex.quote(word) for word in self.words]
        return " ".join([self.shell, *quoted_words])


@dataclass(frozen=True)
class Strength(Record):
    """How the deciding tests fared against small wrong versions of the reference."""

    tried: int = 0
    caught: int = 0
    unchecked: list[str] = field(default_factory=list)  # what is wrong in those not caught
    is_weak: bool = False  # an empty body or a constant passes a rebuild
    small: int = 0  # those that were run and had one slip, as against no body or a constant

    @property
    def is_low(self) -> bool:
        """Say whether the tests let most wrong answers through."""
        return self.is_weak or self.caught * 2 < self.tried


def _load_files(data: dict[str, list[str] | None]) -> Files:
    return {path: Entry(*entry) if entry else None for path, entry in data.items()}


@dataclass(frozen=True)
class Proof(Record):
    """The evidence that a task can be given to a learner, with all that checking their work needs.

    Its verdict is `PROVEN`, `NEEDS_NAMES` or `OPEN_ENDED`.
    """

    verdict: Verdict = field(metadata={"read": Verdict})
    # The `name` of the `StartSource` that built it. Sources can share a name: `AsIs` is also
    # "today", and a review's source is also "then".
    start: str
    reason: str = ""  # the explanation of the verdict
    fix: str | None = None
    parent: str = ""  # the commit that the start sits on
    tree: str = ""  # what the learner is given
    held: Files = field(default_factory=dict, metadata={"read": _load_files})
    # The source files among the held ones. Only their tests are held.
    inline: list[str] = field(default_factory=list)
    # What the solution changes in `tree`.
    reference: Files = field(default_factory=dict, metadata={"read": _load_files})
    checks: list[Check] = field(default_factory=list, metadata={"read": Check.load_each})
    names: list[str] = field(default_factory=list)  # new names that the tests use
    texts: list[str] = field(default_factory=list)  # strings that the tests expect word for word
    scope: list[str] = field(default_factory=list)  # the paths where the work is expected
    scaffold: list[str] = field(default_factory=list)
    shown: bool = False  # the deciding tests are in the learner's tree
    symptoms: list[str] = field(default_factory=list)  # how the deciding tests fail
    also_verify: list[str] = field(default_factory=list)  # keys of the exercise's commands
    # The command lines of the map's destructive operations.
    destructive: list[str] = field(default_factory=list)
    never_run: list[str] | None = None  # the map's `never-run` patterns
    # The tests in `tree` that the reference makes fail.
    outdated: list[str] = field(default_factory=list)
    function: str = ""  # the function to rebuild, or that has a hunt's bug, as PATH#SYMBOL
    bug: str = ""  # in a hunt, what the toolkit made wrong
    # Whether `parent` is a commit with no history. The reference is then today's code.
    without_history: bool = field(default=False, metadata={"key": "orphan"})
    lines: int = 0  # how many lines of code the reference changes
    strength: Strength = field(default_factory=Strength, metadata={"read": Strength.load})
    # The start's functions that the reference calls under the deciding tests.
    calls: list[str] = field(default_factory=list)

    @property
    def is_rebuild(self) -> bool:
        return bool(self.function and not self.bug)

    @property
    def held_files(self) -> list[str]:
        """Return the paths of the files that are held whole."""
        return [path for path in self.held if path not in self.inline]

    @property
    def deciding(self) -> list[str]:
        """Return the tests that go from red to green."""
        tests = []
        for check in self.checks:
            tests += check.deciding
        return tests


@dataclass(frozen=True)
class FailedProof:
    """The reason why a task cannot be given to a learner."""

    verdict: Verdict
    start: str  # the name of the source that was tried
    reason: str
    fix: str | None = None
    output: str = ""  # the output of the run that the reason quotes
    # The command fails in today's code too, so no other task would do better.
    command_fails: bool = False

    @classmethod
    def of(cls, error: NoProof, start: str, fix: str | None = None) -> FailedProof:
        """Return the failure that a step of the proof has raised."""
        command_fails = isinstance(error, CommandFails)
        return cls(error.verdict, start, error.reason, fix, error.output, command_fails)

    @property
    def blames_the_machine(self) -> bool:
        """Say whether the failure may come from the environment, and not from the task."""
        return self.verdict in (Verdict.COULD_NOT_RUN, Verdict.TIMED_OUT)


ProofResult = Union[Proof, FailedProof]


@dataclass(frozen=True)
class Draft(Record):
    """Today's tree, in which an agent is to write an exercise. `rolling seal` proves it."""

    start: str  # the name of the source that will prove it
    parent: str  # the commit that it sits on
    tree: str
    fix: str | None = None  # the commit whose bug is to be put back, if there is one
    # A draft is stored under the same key as a proof. This field tells the two apart.
    verdict: Verdict = field(default=Verdict.DRAFTING, metadata={"read": Verdict})
