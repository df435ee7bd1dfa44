"""Checking a learner's work, and telling their failures from those that are not theirs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rolling.exercises import checks
from rolling.exercises.bench import Bench
from rolling.exercises.model import Check, Exercise, NoProof
from rolling.exercises.runners import Run
from rolling.repo import trees
from rolling.repo.worktree import Snapshot

_NO_TEST = "No test ran."


@dataclass
class Outcome:
    command: str
    held: bool
    status: str  # passed, failed, already-failing, could-not-run or timed-out
    output: str
    tests_passed: int = 0
    failed: list[str] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)  # deciding tests, so never a pass
    already_failing: list[str] = field(default_factory=list)
    note: str = ""

    @property
    def ok(self) -> bool:
        return self.status in ("passed", "already-failing")


def outcomes(bench: Bench, exercise: Exercise, work: Snapshot) -> Iterator[Outcome]:
    """The task's checks, the tests that the learner touched, and then the held tests."""
    repo, proof = bench.repo, exercise.proof
    ordinary = [check for check in proof.checks if not check.held]
    touched = {path: change.new for path, change in work.changes.items()}
    covered = [(check.shell, check.words) for check in ordinary]
    own = [
        c
        for c in checks.for_tests(repo, exercise.commands, touched)
        if (c.shell, c.words) not in covered
    ]
    with bench.over(work.tree, committed=False):
        for check in ordinary:
            yield _checked(bench, exercise, work.tree, check)
        for check in own:
            yield _own(bench, exercise, work.tree, check)
        for check in (check for check in proof.checks if check.held):
            yield _checked(bench, exercise, trees.edited(repo, work.tree, proof.held), check)


def in_place(bench: Bench, wanted: list[Check]) -> Iterator[Outcome]:
    """Checks on the working tree as it stands, with no exercise."""
    with bench.over("", committed=False):
        for check in wanted:
            yield judge(bench, check, bench.run("", check))


def judge(bench: Bench, check: Check, run: Run) -> Outcome:
    failed = [test for test in run.failed if test not in check.left_out]
    errors = [error for error in run.errors if error.message not in check.left_out]
    excused = [test for test in run.failed if test in check.left_out]
    not_run = [test for test in check.deciding if test not in run.passed and test not in failed]
    outcome = Outcome(
        run.line, check.held, "passed", run.output, len(run.passed), failed, not_run, excused
    )
    kinds = {failure.kind for failure in (*errors, *(run.failed[test] for test in failed))}
    if run.timed_out:
        return replace(outcome, status="timed-out", note=bench.too_slow(run))
    if kinds == {"environment"}:
        return replace(outcome, status="could-not-run")
    if run.code and check.hopeless:
        return replace(outcome, status="already-failing")
    unexplained = run.code and not run.failed and not run.errors
    if kinds or not_run or unexplained:
        return replace(outcome, status="failed")
    if run.named and not run.passed and not run.troubles:
        return replace(outcome, status="could-not-run", note=_NO_TEST)
    return replace(outcome, status="already-failing") if run.code and not run.passed else outcome


def _checked(bench: Bench, exercise: Exercise, tree: str, check: Check) -> Outcome:
    """Where it is unclear whose failure it is, the reference is run as a control."""
    run = bench.run(tree, check)
    outcome = judge(bench, check, run)
    plain = outcome.failed and not run.errors and all(
        test in check.deciding and run.failed[test].kind == "behaviour" for test in outcome.failed
    )  # fmt: skip
    if outcome.ok or run.timed_out or plain or not exercise.proof.reference:
        return outcome
    if exercise.operations:  # the reference may need setup that would undo the learner's own
        return outcome
    reference = trees.edited(bench.repo, exercise.base, exercise.proof.reference)
    try:
        control = judge(bench, check, bench.run(reference, check))
    except NoProof:
        return outcome
    if control.ok:
        return replace(outcome, status="failed")
    note = "The reference solution, which passed when the exercise was proven, fails here now too."
    return replace(outcome, status="could-not-run", note=note)


def _own(bench: Bench, exercise: Exercise, tree: str, check: Check) -> Outcome:
    """No proof has run these, so a failure is compared with the start."""
    run = bench.run(tree, check)
    if run.troubles:
        deciding = {test for each in exercise.proof.checks for test in each.deciding}
        before = bench.run(exercise.base, check).troubles
        check = replace(check, left_out=[trouble for trouble in before if trouble not in deciding])
    outcome = judge(bench, check, run)
    return replace(outcome, status="failed") if outcome.note == _NO_TEST else outcome
