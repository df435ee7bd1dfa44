"""Decides whether a run passed. The proof and `verify` share this, so a proven reference passes."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from rolling.exercises.proof import Check
from rolling.languages.results import Failure, FailureKind, Run
from rolling.records import Record, StrEnum

# These parts of a test's id may differ from one run to the next.
_VALUE = re.compile(
    r"""
    (?<=[^/\[]) \[.*\]                                    # parameters, as in test_add[1-2]
    | (?<![A-Za-z]) (?:[0-9a-fA-F]{4,}-){4} [0-9a-fA-F]+  # a UUID
    | -? (?<![^\W_]) [^\W\d_]* \d [^\W_]*                 # a word with a digit, such as -3 or a1f
    | \b (?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun) (?:day)? \b
    | \b [AP]M \b
    | \b (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) (?:r?uary|ch|il|e|y|ust|\w*ber)? \b
    """,
    re.VERBOSE,
)
_EXCEPTION_NAME = re.compile(r"\b\w*(?:Error|Exception)\b")


class Status(StrEnum):
    """How a check ended."""

    PASSED = "passed"
    ALREADY_FAILING = "already-failing"
    NOT_RUN = "not-run"  # an optional run that was skipped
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
        """Say whether the command looks for damage beyond the task's own tests."""
        return self in (Role.RELATED, Role.SUITE)


@dataclass
class Outcome(Record):
    """The judgement on one run of a check."""

    command: str
    held: bool
    status: Status
    output: str = ""
    tests_passed: int = 0
    failed: list[str] = field(default_factory=list)
    # Required tests that did not run, so the check cannot pass.
    not_run: list[str] = field(default_factory=list)
    already_failing: list[str] = field(default_factory=list)
    note: str = ""
    role: Role = Role.TASK
    # Only its exit code failed, as it always does.
    exit_code_ignored: bool = field(default=False, metadata={"key": "gate_excused"})
    tests_skipped: int = 0
    # These tests ran without the change, and no longer exist.
    removed: list[str] = field(default_factory=list)
    skipped_tests: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Say whether nothing here counts against the learner."""
        return self.status in (Status.PASSED, Status.ALREADY_FAILING, Status.NOT_RUN)

    @classmethod
    def skipped(cls, role: Role, command: str, why: str) -> Outcome:
        """Return the outcome of a command that was not run."""
        return cls(command, held=False, status=Status.NOT_RUN, note=why, role=role)


def judge(check: Check, run: Run) -> Outcome:
    """Return the outcome of a run, ignoring the failures that the check excuses (see `excuse`)."""
    run = with_known_ids(run, [*check.left_out, *check.deciding, *check.similar_tests])
    excused = set(check.left_out)
    passed = set(run.passed)
    failed = [test for test in run.failed if test not in excused]
    not_run = [test for test in check.deciding if test not in passed and test not in failed]

    failures = _unexcused_errors(run, excused) + [run.failed[test] for test in failed]
    kinds = {failure.kind for failure in failures}
    exit_code_ignored = check.ignores_exit_code and _fails_with_clean_report(run)
    unexplained_exit_code = run.code and not run.troubles and not exit_code_ignored
    no_test_ran = run.named and not passed and not run.troubles

    if run.timed_out:
        status = Status.TIMED_OUT
    elif kinds == {FailureKind.ENVIRONMENT} or (check.always_fails and _could_not_start(run)):
        status = Status.COULD_NOT_RUN
    elif run.code and check.always_fails and not check.deciding:
        status = Status.ALREADY_FAILING
    elif failures or not_run or unexplained_exit_code:
        status = Status.FAILED
    elif no_test_ran:
        status = Status.COULD_NOT_RUN
    elif run.code and not passed:
        status = Status.ALREADY_FAILING
    else:
        status = Status.PASSED

    return Outcome(
        command=run.line,
        held=check.held,
        status=status,
        output=run.output,
        tests_passed=len(passed) + run.namesakes,
        failed=failed,
        not_run=not_run,
        already_failing=[test for test in run.failed if test in excused],
        note="No test ran." if no_test_ran else "",
        exit_code_ignored=exit_code_ignored and not no_test_ran,
        tests_skipped=len(run.skipped),
        skipped_tests=run.skipped,
    )


def _unexcused_errors(run: Run, excused: set[str]) -> list[Failure]:
    if not run.errors:
        return []
    excused_shapes = {shape(trouble) for trouble in excused}
    return [error for error in run.errors if shape(error.message) not in excused_shapes]


def is_clean(run: Run) -> bool:
    """Say whether a run passes with nothing excused."""
    return judge(Check(""), run).status is Status.PASSED


def excuse(check: Check, control: Run, but: Collection[str] = ()) -> None:
    """Make a check ignore what went wrong in `control`, a run without the learner's change.

    The deciding tests and those in `but` still count.
    """
    troubles = set(control.troubles).difference(but, check.deciding)
    check.left_out = sorted(troubles.union(check.left_out))
    if control.code and not control.named:
        check.always_fails = True
    if _fails_with_clean_report(control):
        check.ignores_exit_code = True


def set_deciding(check: Check, tests: Sequence[str], run: Run) -> None:
    """Set the check's deciding tests.

    Other tests with the same `shape` are recorded too, so that one of them passing is never
    mistaken for a deciding test passing.
    """
    check.deciding = list(tests)
    known = {*tests, *check.left_out}
    shapes = set(map(shape, known))
    check.similar_tests = [test for test in ids(run) if test not in known and shape(test) in shapes]


def failure_kinds(run: Run) -> dict[str, str]:
    """Map each failed test to a description that is stable across runs.

    Errors outside any test go under the id "".
    """
    kinds = {test: _kind_of(failure) for test, failure in run.failed.items()}
    if run.errors:
        kinds[""] = ", ".join(sorted(set(map(_kind_of, run.errors))))
    return kinds


def _kind_of(failure: Failure) -> str:
    words: list[str] = [failure.kind]
    exception = _EXCEPTION_NAME.search(failure.message)
    if exception:
        words.append(exception.group())
    words += sorted(failure.names)
    return " ".join(words)


def ids(run: Run) -> list[str]:
    """Return the ids of the tests that ran."""
    return [*run.failed, *run.passed]


def shape(test: str) -> str:
    """Return a test's id with `#` for each value that may vary: `test_add#` for `test_add[1]`."""
    return _VALUE.sub("#", test)


def with_known_ids(run: Run, known: Sequence[str]) -> Run:
    """Return the run with each unknown test id renamed to a missing known id of the same `shape`.

    Failed tests take ids from the front of `known` and passed tests from the back, each id once. So
    if a case was deleted, one known id is still missing afterwards.
    """
    present = set(ids(run))
    missing_by_shape: dict[str, list[str]] = {}
    for test in dict.fromkeys(known):
        if test not in present:
            missing_by_shape.setdefault(shape(test), []).append(test)
    new_ids = present.difference(known)

    def take_name(test: str, index: int) -> str:
        if not missing_by_shape or test not in new_ids:
            return test
        names = missing_by_shape.get(shape(test))
        return names.pop(index) if names else test

    failed = {take_name(test, 0): failure for test, failure in run.failed.items()}
    passed = [take_name(test, -1) for test in reversed(run.passed)]
    passed.reverse()
    return replace(run, failed=failed, passed=passed)


def _fails_with_clean_report(run: Run) -> bool:
    """Say whether a run failed though its report is clean, as at a coverage threshold."""
    return bool(run.code and run.named and not run.troubles)


def _could_not_start(run: Run) -> bool:
    return not run.named and any(error.kind is FailureKind.ENVIRONMENT for error in run.errors)
