"""What a proof finds out, as it is stored."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field

from rolling.git.trees import Entry, Files
from rolling.languages import Kind
from rolling.languages.kinds import FileKinds
from rolling.languages.results import Command, Run
from rolling.records import Record, StrEnum
from rolling.shell.globs import covers


class Verdict(StrEnum):
    """Best first."""

    PROVEN = "proven"
    NEEDS_NAMES = "needs-names"
    OPEN_ENDED = "open-ended"  # with no reference solution, only the start can be checked
    PASSES_ALREADY = "passes-already"
    REFERENCE_FAILS = "reference-fails"
    COULD_NOT_RUN = "could-not-run"
    TIMED_OUT = "timed-out"
    DOES_NOT_APPLY = "does-not-apply"
    DRAFTING = "drafting"


class NoProof(Exception):
    def __init__(self, verdict: Verdict, reason: str, output: str = "") -> None:
        """`output` is that of the run which the reason quotes."""
        super().__init__(reason)
        self.verdict, self.reason, self.output = verdict, reason, output

    @classmethod
    def of(cls, verdict: Verdict, run: Run, lead: str = "") -> NoProof:
        return cls(verdict, f"{lead} {run.quoted}".lstrip(), run.ending)


@dataclass
class Check(Record):
    """One of the map's commands with its words, and what the proof learnt of it."""

    shell: str
    words: list[str] = field(default_factory=list)
    runner: str | None = None
    root: str = ""
    held: bool = False  # it runs with the held files in place
    must_fail: bool = False  # at the start
    deciding: list[str] = field(default_factory=list)  # tests that go from red to green
    left_out: list[str] = field(default_factory=list)  # flaky, or failing whatever is changed
    always_fails: bool = field(default=False, metadata={"key": "hopeless"})  # and names no tests
    gated: bool = False  # it exits with a failure even when every test passes
    siblings: list[str] = field(default_factory=list)  # other tests with a deciding one's shape
    # How each test failed at the start, by `judge.failure_kinds`. An older proof does not say.
    at_start: dict[str, str] | None = None

    @classmethod
    def of(cls, command: Command, *words: str) -> Check:
        return cls(command.shell, list(words), command.runner, command.root)

    @property
    def command(self) -> Command:
        return Command(self.shell, self.runner, self.root)

    @property
    def line(self) -> str:
        return " ".join([self.shell, *map(shlex.quote, self.words)])


def _files(data: dict[str, list[str] | None]) -> Files:
    return {path: Entry(*entry) if entry else None for path, entry in data.items()}


@dataclass
class Proof(Record):
    verdict: Verdict = field(metadata={"read": Verdict})
    start: str  # the name of its source
    reason: str = ""  # what the verdict rests on
    fix: str | None = None
    parent: str = ""  # the commit that the start sits on
    tree: str = ""  # what the learner is given
    held: Files = field(default_factory=dict, metadata={"read": _files})
    inline: list[str] = field(
        default_factory=list
    )  # of those, the source files: only their tests are held
    reference: Files = field(
        default_factory=dict, metadata={"read": _files}
    )  # what the solution changes in `tree`
    checks: list[Check] = field(default_factory=list, metadata={"read": Check.load_each})
    names: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # that the tests expect word for word
    scope: list[str] = field(default_factory=list)
    scaffold: list[str] = field(default_factory=list)
    shown: bool = False
    symptoms: list[str] = field(default_factory=list)  # how the deciding tests fail
    also_verify: list[str] = field(default_factory=list)  # keys of the exercise's commands
    destructive: list[str] = field(default_factory=list)  # the map's operations, as shell
    never_run: list[str] | None = None  # the map's patterns
    outdated: list[str] = field(
        default_factory=list
    )  # tests in `tree` that the reference makes fail
    function: str = ""  # that is to be rebuilt, as PATH#SYMBOL
    orphan: bool = False  # `parent` has no history, and the reference is today's
    lines: int = 0  # of code that the reference changes
    command_fails: bool = False  # in today's code too
    output: str = ""  # of the run that a failure rests on

    @classmethod
    def failed(cls, why: NoProof, start: str) -> Proof:
        return cls(why.verdict, start, why.reason, output=why.output)

    @property
    def usable(self) -> bool:
        return self.verdict in (Verdict.PROVEN, Verdict.NEEDS_NAMES, Verdict.OPEN_ENDED)

    @property
    def blames_the_machine(self) -> bool:
        return self.verdict in (Verdict.COULD_NOT_RUN, Verdict.TIMED_OUT)

    @property
    def held_files(self) -> list[str]:
        """Those that are held whole."""
        return [path for path in self.held if path not in self.inline]

    @property
    def deciding(self) -> list[str]:
        return [test for check in self.checks for test in check.deciding]

    def is_outside(self, kinds: FileKinds, path: str) -> bool:
        """Of its scope. A test may be written anywhere."""
        return not covers(self.scope, path) and kinds.of(path) is not Kind.TEST

    def rank(self) -> int:
        return list(Verdict).index(self.verdict)
