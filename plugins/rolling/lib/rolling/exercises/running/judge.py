"""The one reading of a run. The proof and `verify` share it, so a proven reference passes."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from rolling.exercises.proof import Check
from rolling.languages.results import Failure, FailureKind, Run
from rolling.records import Record, StrEnum

# What may differ from one run to the next in a test's id: parameters, numbers, days and months.
_VALUE = re.compile(
    r"\[.*\]|(?<![A-Za-z])(?:[0-9a-fA-F]{4,}-){4}[0-9a-fA-F]+|-?(?<![^\W_])[^\W\d_]*\d[^\W_]*"
    r"|\b(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?|[AP]M"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|\w*ber)?)\b"
)


class Status(StrEnum):
    PASSED = "passed"
    ALREADY_FAILING = "already-failing"
    NOT_RUN = "not-run"  # a run that the exercise can do without
    FAILED = "failed"
    COULD_NOT_RUN = "could-not-run"
    TIMED_OUT = "timed-out"


class Role(StrEnum):
    """Why a command is run."""

    TASK = "task"
    OWN = "own"
    ALSO = "also-verify"
    RELATED = "related"
    SUITE = "suite"

    @property
    def is_wider(self) -> bool:
        return self in (Role.RELATED, Role.SUITE)


@dataclass
class Outcome(Record):
    command: str
    held: bool
    status: Status
    output: str = ""
    tests_passed: int = 0
    failed: list[str] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)  # tests that had to run, so never a pass
    already_failing: list[str] = field(default_factory=list)
    note: str = ""
    role: Role = Role.TASK
    # Only its exit code failed, as it always does.
    exit_code_ignored: bool = field(default=False, metadata={"key": "gate_excused"})
    tests_skipped: int = 0
    removed: list[str] = field(
        default_factory=list
    )  # tests that ran without the change, and are gone

    @property
    def ok(self) -> bool:
        return self.status in (Status.PASSED, Status.ALREADY_FAILING, Status.NOT_RUN)

    @classmethod
    def skipped(cls, role: Role, command: str, why: str) -> Outcome:
        return cls(command, False, Status.NOT_RUN, note=why, role=role)


def judge(check: Check, run: Run) -> Outcome:
    run = with_known_ids(run, [*check.left_out, *check.deciding, *check.similar_tests])
    excused, passed = set(check.left_out), set(run.passed)
    failed = [test for test in run.failed if test not in excused]
    shapes = set(map(shape, excused)) if run.errors else set()
    errors = [error for error in run.errors if shape(error.message) not in shapes]
    not_run = [test for test in check.deciding if test not in passed and test not in failed]
    kinds = {failure.kind for failure in (*errors, *(run.failed[test] for test in failed))}
    exit_code_ignored = check.ignores_exit_code and _fails_with_clean_report(run)
    unexplained = run.code and not run.troubles and not exit_code_ignored
    empty = run.named and not passed and not run.troubles
    if run.timed_out:
        status = Status.TIMED_OUT
    elif kinds == {FailureKind.ENVIRONMENT} or (check.always_fails and _unable(run)):
        status = Status.COULD_NOT_RUN
    elif run.code and check.always_fails and not check.deciding:
        status = Status.ALREADY_FAILING
    elif kinds or not_run or unexplained:
        status = Status.FAILED
    elif empty:
        status = Status.COULD_NOT_RUN
    else:
        status = Status.ALREADY_FAILING if run.code and not passed else Status.PASSED
    already = [test for test in run.failed if test in excused]
    count = len(passed) + run.namesakes
    outcome = Outcome(run.line, check.held, status, run.output, count, failed, not_run, already)
    outcome.tests_skipped = len(run.skipped)
    return replace(
        outcome,
        note="No test ran." if empty else "",
        exit_code_ignored=exit_code_ignored and not empty,
    )


def is_clean(run: Run) -> bool:
    """Whether it passes with nothing excused."""
    return judge(Check(""), run).status is Status.PASSED


def excuse(check: Check, control: Run, but: Collection[str] = ()) -> None:
    """From now on, do not count what went wrong in a run that is not of the learner's making."""
    troubles = set(control.troubles).difference(but, check.deciding)
    check.left_out = sorted(troubles.union(check.left_out))
    check.always_fails |= bool(control.code and not control.named)
    check.ignores_exit_code |= _fails_with_clean_report(control)


def set_deciding(check: Check, tests: Sequence[str], run: Run) -> None:
    """Make `tests` decide. Others of their shape are noted, so that none can stand in for one."""
    check.deciding = list(tests)
    known = {*tests, *check.left_out}
    shapes = set(map(shape, known))
    check.similar_tests = [test for test in ids(run) if test not in known and shape(test) in shapes]


def failure_kinds(run: Run) -> dict[str, str]:
    """Say how each test failed, in words that do not vary by run. Errors go under an empty id."""
    kinds = {test: _kind_of(failure) for test, failure in run.failed.items()}
    if run.errors:
        kinds[""] = ", ".join(sorted(set(map(_kind_of, run.errors))))
    return kinds


def _kind_of(failure: Failure) -> str:
    raised = re.findall(r"\b\w*(?:Error|Exception)\b", failure.message)[:1]
    return " ".join([failure.kind, *raised, *sorted(failure.names)])


def ids(run: Run) -> list[str]:
    return [*run.failed, *run.passed]


def shape(test: str) -> str:
    return _VALUE.sub("#", test)


def with_known_ids(run: Run, known: Sequence[str]) -> Run:
    """The run, with each new id renamed to a known one of its shape that the run lacks.

    Failures take names from the front of `known` and passes from the back, each name once. So
    when a case has been dropped, a name stays missing.
    """
    present, vacant = set(ids(run)), dict[str, list[str]]()
    for test in dict.fromkeys(known):
        if test not in present:
            vacant.setdefault(shape(test), []).append(test)
    new = present.difference(known) if vacant else set()

    def renamed(test: str, end: int) -> str:
        names = vacant.get(shape(test)) if test in new else None
        return names.pop(end) if names else test

    failed = {renamed(test, 0): failure for test, failure in run.failed.items()}
    passed = [renamed(test, -1) for test in reversed(run.passed)]
    return replace(run, failed=failed, passed=passed[::-1])


def _fails_with_clean_report(run: Run) -> bool:
    """Whether it failed though its report is clean, as at a coverage threshold."""
    return bool(run.code and run.named and not run.troubles)


def _unable(run: Run) -> bool:
    return not run.named and any(error.kind is FailureKind.ENVIRONMENT for error in run.errors)
