"""Checking a learner's work: what must pass, and then what else the change may have broken."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from rolling.exercises import inline
from rolling.exercises.proof import Check
from rolling.exercises.proving.start_runs import narrowed
from rolling.exercises.running import builds, related
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.exercises.running.judge import Outcome, Role, Status, judge
from rolling.exercises.verifying import silenced
from rolling.exercises.verifying.baseline import Baseline
from rolling.exercises.verifying.plan import CheckPlan
from rolling.git.worktree import Snapshot
from rolling.languages import Kind, is_code
from rolling.languages.results import Run
from rolling.text import counted, listing

_SLOW = "It does not end within the time limit, which `--timeout SECONDS` raises."
_WAITS = "They wait until these checks pass."
_UNSAFE = "Tests that may need a real service or destroy data are never run: see `never-run`."


def outcomes(
    check_runner: CheckRunner,
    plan: CheckPlan,
    work: Snapshot,
    before_wider_checks: Callable[[Baseline], None] = lambda _: None,
) -> Iterator[Outcome]:
    """`before_wider_checks` can make runs of its own, before those that may use up the time."""
    if not plan.changes_code and not plan.checks:
        return  # a review's tree is old code, which no proof has found safe to run
    baseline, began, passing = Baseline(check_runner, plan, work), time.monotonic(), True
    # A new file that is not code would pass for a log, unless the work is expected in it.
    expected = (path for path in plan.scope if not is_code(path))
    about = {*baseline.tested_changes, *plan.reference, *expected}
    with (
        builds.refreshed(check_runner),
        check_runner.swapping_trees(work.tree, committed=False, work=about),
    ):
        tests = related.RelatedTests(check_runner.repo, plan, work)
        for outcome in _required(baseline, tests):
            passing &= outcome.ok
            yield outcome
        before_wider_checks(baseline)
        yield from _also(baseline)
        if not passing:
            yield Outcome.skipped(Role.SUITE, "", f"The other tests. {_WAITS}")
        elif work.changes:
            if check_runner.clock.left() < min(
                time.monotonic() - began, check_runner.clock.limit / 2
            ):
                raise Unfinished  # the next call has these results, and all of its time
            yield from _wider(baseline, tests)


def in_place(check_runner: CheckRunner, wanted: list[Check]) -> Iterator[Outcome]:
    """Run checks on the working tree as it stands, with no exercise."""
    with check_runner.swapping_trees("", committed=False):
        for check in wanted:
            outcome = judge(check, run := check_runner.run("", check))
            yield (
                replace(outcome, note=check_runner.timeout_message(run))
                if run.timed_out
                else outcome
            )


def _required(baseline: Baseline, tests: related.RelatedTests) -> Iterator[Outcome]:
    """Run the task's checks, the tests that the learner touched, and then the held tests."""
    check_runner, plan, work = baseline.check_runner, baseline.plan, baseline.work
    ordinary = [check for check in plan.checks if not check.held]
    for check in ordinary:
        yield baseline.proven(work.tree, check)

    covered = {check.line for check in ordinary}
    own = {path: c for path, c in related.own_tests(check_runner.repo, work).items() if c.new}
    for new in (True, False):  # apart, since a runner may refuse a path that the start lacks
        for check in tests.checks([path for path, c in own.items() if new == (not c.old)]):
            if check.line not in covered:
                covered.add(check.line)
                yield _judged(
                    baseline, Role.OWN, check, check_runner.run(work.tree, check), new=new
                )
    if unsafe := sorted(tests.unsafe.intersection(own)):
        yield Outcome.skipped(Role.OWN, "", f"The changed {listing(unsafe, 3)}. {_UNSAFE}")

    # A rebuild is judged by its tests as they stood, with their helpers and settings.
    around = (Kind.TEST, Kind.SUPPORT, Kind.CONFIG) if plan.function else ()
    held = {
        path: c.old
        for path, c in work.changes.items()
        if baseline.check_runner.repo.kinds.of(path) in around
    } | plan.held
    for check in (check for check in plan.checks if check.held):
        yield baseline.proven(
            inline.put_into(check_runner.repo, work.tree, held, plan.inline), check
        )


def _judged(
    baseline: Baseline, role: Role, check: Check, run: Run, *, new: bool = False
) -> Outcome:
    outcome = baseline.compared(role, check, run, new=new)
    return outcome if new else silenced.checked(baseline, check, run, outcome)


def _also(baseline: Baseline) -> Iterator[Outcome]:
    check_runner, commands = baseline.check_runner, baseline.plan.commands
    for command in (commands[key] for key in baseline.plan.also_verify if key in commands):
        check, slow = Check.of(command), check_runner.clock.limit
        if any(each.line == check.line for each in baseline.plan.checks):
            continue
        run = (
            None
            if baseline.recall(check.line, slow)
            else check_runner.run(baseline.work.tree, check)
        )
        if run and not run.timed_out:
            yield baseline.compared(Role.ALSO, check, run)
        else:
            baseline.remember(True, check.line, slow)
            yield Outcome.skipped(Role.ALSO, check.line, _SLOW)


def _wider(baseline: Baseline, tests: related.RelatedTests) -> Iterator[Outcome]:
    check_runner = baseline.check_runner
    near, passing = tests.related()[: related.MOST_RELATED], True
    # A held check has run its files as they will be, but those of the same name may differ.
    done = {check.line for check in baseline.plan.checks if not check.held or not check.words}
    spare = check_runner.clock.left() * 0.4  # for the suite, or for comparing with the start
    for check in tests.checks(near):
        if check.line not in done:
            done.add(check.line)
            for outcome in _within(baseline, Role.RELATED, check.line, [check], spare):
                passing &= outcome.ok
                yield outcome
    for shell, checks in tests.suites(near).items():
        if shell in done:
            continue
        if not passing:
            yield Outcome.skipped(Role.SUITE, shell, _WAITS)
        elif not checks:
            yield Outcome.skipped(Role.SUITE, shell, f"It cannot be run in part. {_UNSAFE}")
        else:
            yield from _within(baseline, Role.SUITE, shell, checks, 0)
    if tests.unsafe:
        left = counted(len(tests.unsafe), "test file")
        rest = "A suite that is run file by file also leaves out any file named like a helper."
        yield Outcome.skipped(Role.SUITE, "", f"{left}. {_UNSAFE} {rest}")


def _within(
    baseline: Baseline, role: Role, name: str, checks: list[Check], spare: float
) -> Iterator[Outcome]:
    """Run checks that share one time limit. If cut short, they are retried only with more time."""
    check_runner = baseline.check_runner
    allowed = seconds = min(check_runner.clock.limit, check_runner.clock.left() - spare)
    if allowed <= 1.5 * (baseline.recall(name) or 0):
        yield from _failed_in_time(baseline, role, name)
        yield Outcome.skipped(role, name, _SLOW)
        return
    for check in checks:
        began = time.monotonic()
        run = check_runner.try_run(baseline.work.tree, check, seconds) if seconds > 0 else None
        seconds -= time.monotonic() - began
        if run and not run.timed_out:
            if check.words or run.named or run.code or run.output.strip():
                yield _judged(baseline, role, check, run)
            else:
                yield Outcome.skipped(
                    role, name, "Given no file, it shows no sign of running a test."
                )
        elif role is Role.RELATED and _hangs(baseline, check, allowed - seconds):
            note = "It did not finish, though it is quick without this change."
            yield Outcome(check.line, False, Status.TIMED_OUT, note=note, role=role)
        else:
            baseline.remember(allowed - seconds, name)
            if (
                run
                and run.failed
                and (few := narrowed(check_runner.repo, check, [*run.failed][:20]))
            ):
                baseline.remember(few.dump(), "failed", name)
                yield from _failed_in_time(baseline, role, name)
            yield Outcome.skipped(role, name, _SLOW)
            return


def _failed_in_time(baseline: Baseline, role: Role, name: str) -> Iterator[Outcome]:
    """Run by themselves the tests that had failed when a slow run was stopped."""
    if stored := baseline.recall("failed", name):
        check = Check.load(stored)
        yield baseline.compared(role, check, baseline.check_runner.run(baseline.work.tree, check))


def _hangs(baseline: Baseline, check: Check, waited: float) -> bool:
    check_runner = baseline.check_runner
    if waited < min(check_runner.clock.limit, 20) or baseline.start is None:
        return False
    run = check_runner.try_run(baseline.start, check, waited / 4)
    # At the start of an exercise, a slow test may be quick only because it fails.
    return bool(run and not run.timed_out and not (run.troubles and baseline.plan.reference))
