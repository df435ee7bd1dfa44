"""Runs the tests near the learner's change and then the whole suite, as far as time allows."""

from __future__ import annotations

import time
from collections.abc import Iterator

from rolling.exercises.proof import Check
from rolling.exercises.proving.start_runs import narrowed
from rolling.exercises.running import related
from rolling.exercises.running.judge import Outcome, Role, Status
from rolling.exercises.verifying import silenced
from rolling.exercises.verifying.baseline import Baseline
from rolling.languages.results import Run
from rolling.text import counted

SLOW_NOTE = "It does not end within the time limit, which `--timeout SECONDS` raises."
WAITING_NOTE = "They wait until these checks pass."
UNSAFE_NOTE = "Tests that may need a real service or destroy data are never run: see `never-run`."

_RESERVED_SHARE = 0.4  # of the time left, for the suite or for comparing with the start
_RETRY_FACTOR = 1.5  # a run that was stopped is retried only with this many times as long
_MOST_RERUN_FAILURES = 20
_LEAST_HANG_SECONDS = 20
_HANG_FACTOR = 4  # a run hangs if it is this many times as slow as at the start


def outcomes(baseline: Baseline, tests: related.RelatedTests) -> Iterator[Outcome]:
    """Yield the outcomes of the related tests, and then of each suite if those pass."""
    related_files = tests.related()[: related.MOST_RELATED]
    # A held check ran the held versions of its files, and the learner's versions may differ.
    lines_run = {check.line for check in baseline.plan.checks if not check.held or not check.words}
    reserved_seconds = baseline.check_runner.clock.left() * _RESERVED_SHARE

    all_passed = True
    for check in tests.checks(related_files):
        if check.line in lines_run:
            continue
        lines_run.add(check.line)
        for outcome in _run_in_time(baseline, Role.RELATED, check.line, [check], reserved_seconds):
            if not outcome.ok:
                all_passed = False
            yield outcome

    for shell, checks in tests.suites(related_files).items():
        if shell in lines_run:
            continue
        if not all_passed:
            yield Outcome.skipped(Role.SUITE, shell, WAITING_NOTE)
        elif not checks:
            yield Outcome.skipped(Role.SUITE, shell, f"It cannot be run in part. {UNSAFE_NOTE}")
        else:
            yield from _run_in_time(baseline, Role.SUITE, shell, checks, reserved_seconds=0)

    if tests.unsafe:
        note = (
            f"{counted(len(tests.unsafe), 'test file')}. {UNSAFE_NOTE} "
            "A suite that is run file by file also leaves out any file named like a helper."
        )
        yield Outcome.skipped(Role.SUITE, "", note)


def _run_in_time(
    baseline: Baseline, role: Role, name: str, checks: list[Check], reserved_seconds: float
) -> Iterator[Outcome]:
    """Run checks that share one time limit. If cut short, they are retried only with more time."""
    check_runner = baseline.check_runner
    allowed = min(check_runner.clock.limit, check_runner.clock.left() - reserved_seconds)
    stopped_after = baseline.recall(name) or 0
    if allowed <= _RETRY_FACTOR * stopped_after:
        yield from _rerun_early_failures(baseline, role, name)
        yield Outcome.skipped(role, name, SLOW_NOTE)
        return

    spent = 0.0
    for check in checks:
        began = time.monotonic()
        run = None
        if spent < allowed:
            run = check_runner.try_run(baseline.work.tree, check, allowed - spent)
        spent += time.monotonic() - began

        if run and not run.timed_out:
            yield _judge_finished_run(baseline, role, name, check, run)
        elif role is Role.RELATED and _hangs(baseline, check, spent):
            note = "It did not finish, though it is quick without this change."
            yield Outcome(check.line, held=False, status=Status.TIMED_OUT, note=note, role=role)
        else:
            baseline.remember(spent, name)
            failures_check = _check_for_failures(baseline, check, run)
            if failures_check:
                baseline.remember(failures_check.dump(), "failed", name)
                yield from _rerun_early_failures(baseline, role, name)
            yield Outcome.skipped(role, name, SLOW_NOTE)
            return


def _judge_finished_run(
    baseline: Baseline, role: Role, name: str, check: Check, run: Run
) -> Outcome:
    did_something = run.named or run.code or run.output.strip()
    if not check.words and not did_something:
        return Outcome.skipped(role, name, "Given no file, it shows no sign of running a test.")
    outcome = baseline.compared(role, check, run)
    return silenced.checked(baseline, check, run, outcome)


def _check_for_failures(baseline: Baseline, check: Check, run: Run | None) -> Check | None:
    """Return a check of only the first tests that failed in a run, if there can be one."""
    if run is None or not run.failed:
        return None
    first_failures = list(run.failed)[:_MOST_RERUN_FAILURES]
    return narrowed(baseline.check_runner.repo, check, first_failures)


def _rerun_early_failures(baseline: Baseline, role: Role, name: str) -> Iterator[Outcome]:
    """Run by themselves the tests that had failed when a slow run was stopped."""
    stored_check = baseline.recall("failed", name)
    if stored_check:
        check = Check.load(stored_check)
        run = baseline.check_runner.run(baseline.work.tree, check)
        yield baseline.compared(role, check, run)


def _hangs(baseline: Baseline, check: Check, waited: float) -> bool:
    """Say whether a check that was stopped is much quicker without the learner's change."""
    check_runner = baseline.check_runner
    if waited < min(check_runner.clock.limit, _LEAST_HANG_SECONDS) or baseline.start is None:
        return False
    run = check_runner.try_run(baseline.start, check, waited / _HANG_FACTOR)
    if run is None or run.timed_out:
        return False
    # At the start of an exercise, a slow test may be quick only because it fails.
    return not (run.troubles and baseline.plan.reference)
