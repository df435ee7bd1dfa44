"""Finds tests that passed without the learner's change, and no longer run with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rolling import languages
from rolling.exercises.proof import Check, NoProof
from rolling.exercises.running import checks
from rolling.exercises.running.judge import Outcome, Status, ids, with_known_ids
from rolling.exercises.verifying import changed_code
from rolling.exercises.verifying.baseline import Baseline
from rolling.git import trees
from rolling.languages import Kind, isolation
from rolling.languages.results import Run

_SILENCED_NOTE = (
    "They pass without this change, and are now skipped or left out. Let them run again, or delete "
    "those that no longer apply."
)
_NOT_COMPARED_NOTE = "It could not be compared with a run without this change."


def fail_if_silenced(
    baseline: Baseline, check: Check, run: Run, outcome: Outcome, edited: Sequence[str] = ()
) -> Outcome:
    """Fail the outcome if a test was switched off, and note those that were deleted.

    `edited` has the learner's test files, if the check is one of those that run them.
    """
    if not run.named or not outcome.ok:
        return outcome
    if _may_hide_tests(baseline):
        control_check = check
    elif edited:
        if not run.skipped and _only_adds_tests(baseline, edited):
            return outcome
        control_check = check
    elif run.skipped:
        control_check = checks.few(baseline.check_runner.repo, check, run.skipped) or check
    else:
        return outcome

    passed_at_start = _passed_at_start(baseline, control_check)
    if passed_at_start is None:
        return replace(outcome, note=outcome.note or _NOT_COMPARED_NOTE)
    tests_run = ids(run)
    if control_check is check:
        tests_run = ids(with_known_ids(run, passed_at_start))
    lost = sorted(set(passed_at_start).difference(tests_run, baseline.plan.outdated))

    silenced = set(lost).intersection(run.skipped)
    silenced.update(_still_written(baseline, lost, ids(run)))
    outcome = replace(outcome, removed=[test for test in lost if test not in silenced])
    if silenced:
        return replace(outcome, status=Status.FAILED, not_run=sorted(silenced), note=_SILENCED_NOTE)
    return outcome


def _only_adds_tests(baseline: Baseline, paths: Sequence[str]) -> bool:
    """Say whether these files are slow, and have only gained tests. They need no control."""
    for path in paths:
        if path not in baseline.narrowed_own_tests:
            return False
        old, new = baseline.narrowed_own_tests[path]
        if not changed_code.keeps_functions(path, old, new):
            return False
    return True


def _may_hide_tests(baseline: Baseline) -> bool:
    """Say whether the change could stop a runner from collecting a test at all."""
    for path, change in baseline.tested_changes.items():
        if baseline.check_runner.repo.kinds.of(path) is Kind.TEST:
            text = trees.text(baseline.check_runner.repo, change.new)
            if not change.new or isolation.FOCUS.search(text):
                return True
    return bool(baseline.setup.among(baseline.tested_changes))


def _passed_at_start(baseline: Baseline, check: Check) -> list[str] | None:
    """Return the tests that pass without the learner's change, or None if that is not known."""
    check_runner = baseline.check_runner
    passed: list[str] | None = baseline.recall("passed", check.line)
    if passed is not None or baseline.start is None:
        return passed
    try:
        run = check_runner.try_run(baseline.start, check, check_runner.clock.limit)
    except NoProof:  # an untracked file of the learner's blocks the swap
        return None
    if run is None or run.timed_out:
        return None
    baseline.remember(run.passed, "passed", check.line)
    return run.passed


def _still_written(baseline: Baseline, lost: list[str], tests_run: list[str]) -> list[str]:
    """Return the `lost` tests whose source is still in a file that the learner edited."""
    if not lost:
        return []
    repo = baseline.check_runner.repo
    still_written = []
    for path, change in baseline.tested_changes.items():
        may_have_tests = repo.kinds.of(path) is Kind.TEST or repo.kinds.may_have_tests(path)
        if not (change.old and change.new and may_have_tests):
            continue
        old_text = trees.text(repo, change.old)
        new_text = trees.text(repo, change.new)
        # A table of cases counts as run if any of its rows ran.
        text_not_run = languages.of(path).without(path, new_text, tests_run)
        if not _defines_any(path, text_not_run, lost):
            continue
        for test in lost:
            if _defines_any(path, old_text, [test]) and _defines_any(path, text_not_run, [test]):
                still_written.append(test)
    return still_written


def _defines_any(path: str, text: str, tests: list[str]) -> bool:
    return languages.of(path).without(path, text, tests) != text
