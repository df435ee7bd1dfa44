"""Runs a map's `also-verify` commands, and holds only their new complaints against the learner."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace

from rolling import json_objects
from rolling.exercises.proof import Check
from rolling.exercises.running.judge import Outcome, Role, Status
from rolling.exercises.verifying import past_failures, wider
from rolling.exercises.verifying.baseline import Baseline
from rolling.languages.checkers import complaints
from rolling.languages.checkers.steps import Follower, objection_to
from rolling.languages.results import Run
from rolling.languages.tracked import TrackedProject
from rolling.system import files
from rolling.text import counted

# An exercise is checked many times over, so it waits no longer than this for one command.
QUICK_SECONDS = 20
_LEFT_FOR_LATER = (
    f"It has taken over {QUICK_SECONDS} s here, so an exercise runs it only with "
    "`rolling verify --suite`."
)
_NO_CONTROL = "It could not be run without the learner's change, so some of this may be old."


def outcomes(baseline: Baseline, *, whole_suite: bool) -> Iterator[Outcome]:
    """Run the plan's `also-verify` commands, except those that the task has run."""
    plan = baseline.plan
    if not plan.also_verify:
        return
    check_runner = baseline.check_runner
    repo = check_runner.repo
    check_runner.prepare(baseline.work.tree, ())
    follower = Follower(TrackedProject(repo.root, repo.kinds, repo.files(baseline.work.tree)))
    task_lines = {check.line for check in plan.checks}
    is_hurried = bool(plan.checks) and not whole_suite
    for key in plan.also_verify:
        if key not in plan.commands:
            continue
        check = Check.of(plan.commands[key])
        if check.line in task_lines:
            continue
        check_runner.prepare(baseline.work.tree, ())
        steps = follower.steps(check.shell)
        # A tool's settings may have changed since the command was drafted and agreed to.
        settings = [step.writing_setting for step in steps if step.writing_setting]
        if settings:
            yield Outcome.skipped(Role.ALSO, check.line, f"{settings[0]}.")
            continue
        outcome = _run_unless_slow(baseline, check, is_hurried)
        past_failures.note(baseline, check, outcome)
        if not objection_to(steps):
            # It builds nothing, so after a control it need not run again on the learner's tree.
            check_runner.last_runs.pop(check.shell, None)
        yield outcome


def _run_unless_slow(baseline: Baseline, check: Check, is_hurried: bool) -> Outcome:
    """Run a command, unless it is known to be too slow and has not failed on this work."""
    check_runner = baseline.check_runner
    if past_failures.includes(baseline, check):
        return _judge(baseline, check, check_runner.run(baseline.work.tree, check))
    limit = check_runner.clock.limit
    # This is kept for the whole clone, so that only one exercise waits to find it out.
    file = check_runner.folder / "check-times.json"
    times = json_objects.read(file)
    if is_hurried and times.get(check.line, 0) >= QUICK_SECONDS:
        return Outcome.skipped(Role.ALSO, check.line, _LEFT_FOR_LATER)
    if baseline.recall(check.line, limit):
        return Outcome.skipped(Role.ALSO, check.line, wider.SLOW_NOTE)

    within = QUICK_SECONDS if is_hurried and limit > QUICK_SECONDS else None
    run = check_runner.run(baseline.work.tree, check, within=within)
    files.write(file, json.dumps({**times, check.line: run.seconds}))
    if run.timed_out and within:
        return Outcome.skipped(Role.ALSO, check.line, _LEFT_FOR_LATER)
    if run.timed_out:
        baseline.remember(True, check.line, limit)
        return Outcome.skipped(Role.ALSO, check.line, wider.SLOW_NOTE)
    return _judge(baseline, check, run)


def _judge(baseline: Baseline, check: Check, run: Run) -> Outcome:
    if run.complaints and not run.timed_out:
        return _judge_complaints(baseline, check, run)
    return baseline.judge_against_start(Role.ALSO, check, run)


def _judge_complaints(baseline: Baseline, check: Check, run: Run) -> Outcome:
    """Fail a check for the complaints that it does not make at the start."""
    failure = Outcome(run.line, held=False, status=Status.FAILED, output=run.output, role=Role.ALSO)
    deleted = [path for path, change in baseline.work.changes.items() if not change.new]
    before = baseline.recall("complaints", check.line) or []
    # A complaint not seen before gets a fresh control, since the tool may have been updated.
    if complaints.added(run.complaints, before, deleted):
        control = baseline.run_at_start(check)
        if control is None:
            return replace(failure, note=_NO_CONTROL)
        before = control.complaints
        baseline.remember(before, "complaints", check.line)

    new = complaints.added(run.complaints, before, deleted)
    if not new and complaints.STOPPED_EARLY in run.output:
        note = f"It stops before it checks anything, without the change too: {run.complaints[0]}"
        return Outcome.skipped(Role.ALSO, run.line, note)
    if not new:
        return replace(failure, status=Status.ALREADY_FAILING)
    if not before:
        return failure
    note = (
        f"It makes {counted(len(before), 'complaint')} without the learner's change too. "
        "Only those that it now makes more often are shown."
    )
    return replace(failure, output="\n".join(new), note=note)
