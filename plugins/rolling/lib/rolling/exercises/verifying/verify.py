"""Checks a learner's work: what must pass, and then what else the change may have broken."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext

from rolling.exercises import inline
from rolling.exercises.proof import Check
from rolling.exercises.running import builds
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.exercises.running.judge import Outcome, Role, judge
from rolling.exercises.verifying import also, silenced, vetting, wider
from rolling.exercises.verifying.baseline import Baseline
from rolling.exercises.verifying.plan import CheckPlan
from rolling.git import trees
from rolling.git.worktree import Snapshot
from rolling.languages import Kind, is_code
from rolling.text import listing

_MOST_FILES_LISTED = 3


def outcomes(
    check_runner: CheckRunner,
    plan: CheckPlan,
    work: Snapshot,
    before_wider_checks: Callable[[Baseline], None] = lambda _: None,
    *,
    whole_suite: bool = False,
) -> Iterator[Outcome]:
    """Run the plan's checks on the learner's work, and yield each outcome as it is known.

    `before_wider_checks` is a callback. It runs before the wider tests, which may use up the
    remaining time.
    """
    if not plan.changes_code and not plan.checks:
        return  # a review's tree is old code, which no proof has found safe to run
    baseline = Baseline(check_runner, plan, work)
    began = time.monotonic()
    # A new file that is not code is ignored as a log, unless the scope names it.
    expected_files = [path for path in plan.scope if not is_code(path)]
    watched_paths = {*baseline.tested_changes, *plan.reference, *expected_files}
    with (
        builds.refreshed(check_runner),
        check_runner.swapping_trees(work.tree, committed=False, work=watched_paths),
    ):
        all_passed = True
        for outcome in _required_outcomes(baseline):
            if not outcome.ok:
                all_passed = False
            yield outcome
        before_wider_checks(baseline)
        yield from also.outcomes(baseline, whole_suite=whole_suite)
        if not all_passed:
            yield Outcome.skipped(Role.SUITE, "", f"The other tests. {wider.WAITING_NOTE}")
        elif work.changes or whole_suite:
            _require_time_for_wider_checks(check_runner, began)
            check_runner.prepare(work.tree, ())
            yield from wider.WiderTests(baseline).outcomes(whole_suite=whole_suite)


def _require_time_for_wider_checks(check_runner: CheckRunner, began: float) -> None:
    """Raise `Unfinished` if too little time is left for the wider checks.

    The next call reuses the cached runs, so it can spend its whole time limit on those checks.
    """
    clock = check_runner.clock
    elapsed = time.monotonic() - began
    if clock.left() < min(elapsed, clock.limit / 2):
        raise Unfinished


def in_place(check_runner: CheckRunner, wanted: list[Check]) -> Iterator[Outcome]:
    """Run checks on the working tree as it stands, with no exercise."""
    with check_runner.swapping_trees("", committed=False):
        for check in wanted:
            run = check_runner.run("", check)
            outcome = judge(check, run)
            if run.timed_out:
                outcome.note = check_runner.timeout_message(run.line)
            yield outcome


def _required_outcomes(baseline: Baseline) -> Iterator[Outcome]:
    """Run the task's checks, the tests that the learner touched, and then the held tests."""
    ordinary_checks = [check for check in baseline.plan.checks if not check.held]
    for check in ordinary_checks:
        yield baseline.run_proven_check(baseline.work.tree, check)
    lines_run = {check.line for check in ordinary_checks}
    yield from _own_test_outcomes(baseline, lines_run)
    if not baseline.plan.checks:
        yield from vetting.failures(baseline)
    yield from _held_outcomes(baseline)


def _own_test_outcomes(baseline: Baseline, lines_run: set[str]) -> Iterator[Outcome]:
    """Run the test files that the learner added or edited, whole, and add to `lines_run`."""
    changes = baseline.own_tests
    added = [path for path, change in changes.items() if change.new and not change.old]
    edited = [path for path, change in changes.items() if change.new and change.old]

    # Added files are run apart, since a runner may refuse a path that the start lacks.
    for paths, are_new in ((added, True), (edited, False)):
        if not baseline.plan.checks:
            baseline.record_own(paths)
        for check in baseline.whole_checks_of_own(paths):
            if check.line in lines_run:
                continue
            lines_run.add(check.line)
            run = baseline.check_runner.run(baseline.work.tree, check)
            outcome = baseline.judge_against_start(Role.OWN, check, run, new=are_new)
            if not are_new:
                outcome = silenced.fail_if_silenced(baseline, check, run, outcome, paths)
            yield outcome

    unsafe = sorted(baseline.safe.unsafe.intersection(added + edited))
    if unsafe:
        note = f"The changed {listing(unsafe, _MOST_FILES_LISTED)}. {wider.UNSAFE_NOTE}"
        yield Outcome.skipped(Role.OWN, "", note)


def _held_outcomes(baseline: Baseline) -> Iterator[Outcome]:
    """Run the held checks on the learner's tree with the held files in place."""
    repo = baseline.check_runner.repo
    plan = baseline.plan
    held: trees.Files = {}
    if plan.function:
        # A rebuild is judged by the original tests, helpers and settings, so undo edits to them.
        for path, change in baseline.work.changes.items():
            if repo.kinds.of(path) in (Kind.TEST, Kind.SUPPORT, Kind.CONFIG):
                held[path] = change.old
    held.update(plan.held)

    check_runner = baseline.check_runner
    for check in plan.checks:
        if check.held:
            tree = inline.put_into(repo, baseline.work.tree, held, plan.inline)
            with check_runner.observing(tree) if plan.calls else nullcontext():
                baseline.held_runs.append(check_runner.run(tree, check))
            yield baseline.run_proven_check(tree, check)
