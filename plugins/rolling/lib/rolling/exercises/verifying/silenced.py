"""Tests that passed without the learner's change, and no longer run with it."""

from __future__ import annotations

from dataclasses import replace

from rolling import languages
from rolling.exercises.proof import Check, NoProof
from rolling.exercises.proving.start_runs import narrowed
from rolling.exercises.running.judge import Outcome, Role, Status, ids, with_known_ids
from rolling.exercises.verifying.baseline import Baseline
from rolling.git import trees
from rolling.languages import Kind, isolation
from rolling.languages.results import Run

_SILENCED = (
    "They pass without this change, and are now skipped or left out. Let them run again, or delete "
    "those that no longer apply."
)
_UNCOMPARED = "It could not be compared with a run without this change."


def checked(baseline: Baseline, check: Check, run: Run, outcome: Outcome) -> Outcome:
    """Fail the outcome if a test was switched off, and note those that were deleted."""
    if not run.named or not outcome.ok:
        return outcome
    if outcome.role is Role.OWN or _may_hide_tests(baseline):
        at_start: Check = check
    elif run.skipped:
        at_start = narrowed(baseline.check_runner.repo, check, run.skipped) or check
    else:
        return outcome

    passed = _passed_at_start(baseline, at_start)
    if passed is None:
        return replace(outcome, note=outcome.note or _UNCOMPARED)
    ran = ids(with_known_ids(run, passed) if at_start is check else run)
    lost = sorted(set(passed).difference(ran, baseline.plan.outdated))
    silenced = {*_still_written(baseline, lost, ids(run)), *set(lost).intersection(run.skipped)}
    outcome = replace(outcome, removed=[test for test in lost if test not in silenced])
    if silenced:
        return replace(outcome, status=Status.FAILED, not_run=sorted(silenced), note=_SILENCED)
    return outcome


def _may_hide_tests(baseline: Baseline) -> bool:
    """Say whether the change can keep a runner from so much as listing a test."""
    for path, change in baseline.tested_changes.items():
        if baseline.check_runner.repo.kinds.of(path) is Kind.TEST:
            text = trees.text(baseline.check_runner.repo, change.new)
            if not change.new or isolation.FOCUS.search(text):
                return True
    return bool(baseline.setup.among(baseline.tested_changes))


def _passed_at_start(baseline: Baseline, check: Check) -> list[str] | None:
    passed: list[str] | None = baseline.recall("passed", check.line)
    if passed is not None or baseline.start is None:
        return passed
    try:
        run = baseline.check_runner.try_run(
            baseline.start, check, baseline.check_runner.clock.limit
        )
    except NoProof:  # a file of the learner's stands in the start's way
        return None
    if run is None or run.timed_out:
        return None
    baseline.remember(run.passed, "passed", check.line)
    return run.passed


def _still_written(baseline: Baseline, lost: list[str], ran: list[str]) -> list[str]:
    """Return the lost tests that the learner's edit of their file has left in it."""
    found = []
    for path, change in baseline.tested_changes.items() if lost else ():
        if not (change.old and change.new):
            continue
        if baseline.check_runner.repo.kinds.of(
            path
        ) is not Kind.TEST and not baseline.check_runner.repo.kinds.may_have_tests(path):
            continue
        without = languages.of(path).without
        old, new = (trees.text(baseline.check_runner.repo, entry) for entry in change)
        idle = without(path, new, ran)  # a table of cases ran if any of its rows did
        if without(path, idle, lost) == idle:
            continue
        for test in lost:
            if without(path, old, [test]) != old and without(path, idle, [test]) != idle:
                found.append(test)
    return found
