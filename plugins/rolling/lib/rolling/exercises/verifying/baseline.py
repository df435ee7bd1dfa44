"""Decides whether the learner caused a failure, by rerunning with and without their change.

The reference solution is never run here, since that would put it in the learner's files. The proof
has already recorded its results.
"""

from __future__ import annotations

import json
import re
from dataclasses import replace
from functools import cached_property
from typing import Any

from rolling import json_objects
from rolling.exercises import inline
from rolling.exercises.old_code import TestSetup
from rolling.exercises.proof import Check, NoProof
from rolling.exercises.running import checks
from rolling.exercises.running.check_runner import CheckRunner
from rolling.exercises.running.judge import (
    Outcome,
    Role,
    Status,
    excuse,
    failure_kinds,
    ids,
    judge,
    shape,
    with_known_ids,
)
from rolling.exercises.running.recorder import Recorder
from rolling.exercises.running.safe_tests import SafeTests, off_services
from rolling.exercises.running.selection import SMALL_SECONDS, Selection
from rolling.exercises.verifying import changed_code
from rolling.exercises.verifying.plan import CheckPlan
from rolling.git import trees
from rolling.git.worktree import Snapshot
from rolling.languages import Kind, is_code, isolation
from rolling.languages.results import Failure, FailureKind, Run
from rolling.recording.reach import Reach
from rolling.system import files
from rolling.text import short

_LONGEST_CAUSE = 200
_IN_ORDER_SHARE = 0.5  # of the time limit. Files that take longer may use workers.
_FLAKY_NOTE = "It failed and then passed on the same code, so that failure is not counted."
_ENVIRONMENT_NOTE = (
    "Without the learner's change it now fails in a way that it did not when it was proven."
)
# A command that names no tests reports a problem by a line such as `app.py:3: unused import`.
_COMPLAINT = re.compile(r"(?im)^.*(?:error|fail|not ok|warning|would reformat|:\d+:).*$")


class Baseline:
    """Judges runs of the learner's work against runs of the start, which are called controls.

    Use it inside `check_runner.swapping_trees`.
    """

    def __init__(self, check_runner: CheckRunner, plan: CheckPlan, work: Snapshot) -> None:
        repo = check_runner.repo
        self.check_runner = check_runner
        self.plan = plan
        self.work = work
        self.held_runs: list[Run] = []  # the first run of each held check on the work
        shells = [command.shell for command in plan.commands.values()]
        self.setup = TestSetup(check_runner.repo, shells)
        self._flaky: set[str] = set()  # the tests that failed, and passed in a second run
        self._file = check_runner.folder / "compared.json"
        self._known: dict[str, Any] = json_objects.read(self._file).get(plan.base, {})

        self.own_tests = {}  # the files in which the learner has changed tests
        for path, change in work.changes.items():
            if repo.kinds.of(path) is Kind.TEST or inline.are_changed(repo, path, change):
                self.own_tests[path] = change
        commands = off_services(plan.commands, [check.shell for check in plan.checks])
        self.safe = SafeTests(repo, commands, plan.destructive, plan.never_run, work.tree)
        reach = Reach(repo, plan.never_run, changed=[*work.changes, *plan.reference])
        self.recorder = Recorder(check_runner, reach, self.safe)

    def whole_checks_of_own(self, paths: list[str]) -> list[Check]:
        """Return checks that run some of the learner's test files whole, in order if that fits."""
        seconds = sum(self._own_seconds[path] for path in paths)
        if seconds > _IN_ORDER_SHARE * self.check_runner.clock.limit:
            return self._selection.of_files(paths)
        return self._selection.in_order(paths)

    def checks_of_own(self, paths: list[str]) -> list[Check]:
        """Return the quickest checks for the tests that the learner changed in some files.

        They serve to compare two trees. Only whole files can show that the work passes.
        """
        selection = self._selection
        whole = [path for path in paths if path not in self.narrowed_own_tests]
        versions = {path: self.narrowed_own_tests[path] for path in paths if path not in whole}
        narrow_checks = selection.of_tests(*selection.changed_tests(versions))
        return self.whole_checks_of_own(whole) + narrow_checks

    def record_own(self, paths: list[str]) -> None:
        """Record the learner's test files that are about to be run whole, unless that is done.

        The recording runs are cached, so judging their checks does not run them again.
        """
        reach = self.recorder.reach
        for its_paths in self.safe.by_command(paths).values():
            recordable = [path for path in its_paths if path in self.recorder.recordable]
            for path in recordable:
                record = reach.recording.files.get(path)
                if not record or record.digests[path] != reach.working.digest(path):
                    self.recorder.run_recorded(self.whole_checks_of_own(its_paths), recordable)
                    break

    @cached_property
    def narrowed_own_tests(self) -> dict[str, tuple[str, str]]:
        """Map slow test files in which the learner changed only tests to their old and new text."""
        repo = self.check_runner.repo
        found = {}
        for path, change in self.own_tests.items():
            if change.old and change.new and self._own_seconds[path] > SMALL_SECONDS:
                versions = (trees.text(repo, change.old), trees.text(repo, change.new))
                ids, _ = self._selection.changed_tests({path: versions})
                # The count exceeds the number of tests if something else changed, such as a helper.
                if ids.get(path) and changed_code.count(path, *versions) == len(ids[path]):
                    found[path] = versions
        return found

    @cached_property
    def _own_seconds(self) -> dict[str, float]:
        """Map the learner's test files to their durations, as first estimated for this work.

        Runs improve the estimates. A resumed call that then chose otherwise would repeat its runs.
        """
        tree, seconds = self.recall("own seconds") or ("", {})
        if tree != self.work.tree or seconds.keys() != self.own_tests.keys():
            durations = self._selection.durations
            seconds = {path: durations.of([path]) for path in self.own_tests}
            self.remember([self.work.tree, seconds], "own seconds")
        return dict(seconds)

    @cached_property
    def _selection(self) -> Selection:
        return self.recorder.selection

    def recall(self, *key: object) -> Any:
        """Return what an earlier `verify` of this exercise found out."""
        return self._known.get(repr(key))

    def remember(self, value: object, *key: object) -> None:
        """Store a value for a later `verify` of this exercise to recall."""
        self._known[repr(key)] = value
        files.write(self._file, json.dumps({self.plan.base: self._known}))

    @cached_property
    def tested_changes(self) -> dict[str, trees.Change]:
        """Return the learner's changes, except documents and new logs and notes."""
        tested = {}
        for path, change in self.work.changes.items():
            is_prose = self.check_runner.repo.kinds.of(path) is Kind.DOC and not is_code(path)
            is_output = not change.old and isolation.OUTPUT.search(path) and not is_code(path)
            if not is_prose and (not is_output or path in self.plan.scope):
                tested[path] = change
        return tested

    @cached_property
    def start(self) -> str | None:
        """Return the tree without the learner's change, or None if that is not safe to run."""
        return self.without(self.tested_changes)

    def without(self, changes: dict[str, trees.Change]) -> str | None:
        """Return the learner's tree with these changes undone, or None if that is unsafe to run."""
        old_files = {path: change.old for path, change in changes.items()}
        tree = trees.edited(self.check_runner.repo, self.work.tree, old_files)
        try:
            # An exercise's start was found to be safe when it was proven.
            if not self.plan.checks:
                self.setup.require_same_data(tree, self.work.tree)
        except NoProof as unsafe:
            if unsafe.reason not in self.check_runner.journal.notices:
                self.check_runner.journal.notices.append(unsafe.reason)
            return None
        return tree

    def run_at_start(self, check: Check) -> Run | None:
        """Run a check at the start, or return None if it cannot be run or does not finish."""
        if self.start is None:
            return None
        tree = self.start
        if check.held:
            tree = inline.put_into(self.check_runner.repo, tree, self.plan.held, self.plan.inline)
        try:
            run = self.check_runner.run(tree, check)
        except NoProof:  # an untracked file of the learner's blocks the swap
            return None
        return None if run.timed_out else run

    def run_proven_check(self, tree: str, check: Check) -> Outcome:
        """Run one of the task's checks, and judge it by what the proof recorded."""
        run = self.check_runner.run(tree, check)
        outcome = judge(check, run)
        if run.timed_out:
            return replace(outcome, note=self.check_runner.timeout_message(run.line))
        if _may_be_flaky(check, outcome):
            outcome, check = self._retry(tree, check, run)
        is_doubtful = not outcome.ok and not _is_only_unsolved(check, run, outcome)
        # Running the start could need setup operations, which would undo the learner's setup.
        if is_doubtful and not self.plan.has_setup:
            outcome = self._allow_for_environment(check, run, outcome)
        if not outcome.ok:
            return outcome
        replaced_tests = self._replaced_tests(check, run)
        if replaced_tests:
            return replace(outcome, status=Status.FAILED, not_run=replaced_tests)
        return outcome

    def judge_against_start(
        self, role: Role, check: Check, run: Run, *, new: bool = False
    ) -> Outcome:
        """Judge a run that the proof never made.

        `new` means that the start lacks its test files.
        """
        check = self._with_proven_excuses(check, run)
        # A few new tests cannot meet a coverage threshold, so ignore the exit code.
        check = replace(check, ignores_exit_code=new)
        outcome = judge(check, run)
        if run.timed_out:
            outcome.note = self.check_runner.timeout_message(run.line)
        elif not outcome.ok:
            outcome, check = self._explain_failure(check, run, role, new)
            if outcome.ok:
                outcome = self._failure_in_order(role, check, run, new) or outcome
        if outcome.status is Status.COULD_NOT_RUN:
            outcome = _reclassify_could_not_run(outcome, role, check, run)
        return replace(outcome, role=role)

    def _failure_in_order(self, role: Role, check: Check, run: Run, new: bool) -> Outcome | None:
        """Run in one process the files of the tests that seemed flaky, and return their failure.

        Workers give a test other neighbours each time, so a pass may only be due to its place.
        """
        check_runner = self.check_runner
        flaky = self._flaky.intersection(run.failed)
        if not flaky or not checks.uses_workers(check_runner.repo, check, check_runner.workers):
            return None
        for in_order in self._selection.in_order(self._selection.files_of(flaky)):
            if checks.uses_workers(check_runner.repo, in_order, check_runner.workers):
                continue
            its_run = check_runner.run(self.work.tree, in_order)
            outcome = self.judge_against_start(role, in_order, its_run, new=new)
            if not outcome.ok and flaky.intersection(outcome.failed):
                return outcome
        return None

    def _with_proven_excuses(self, check: Check, run: Run) -> Check:
        """Return the check, set to ignore the failures that the proof ignored for this command."""
        excused = set(self.plan.outdated)
        always_fails = False
        for proven in self.plan.checks:
            if proven.shell != check.shell:
                continue
            excused.update(proven.left_out)
            if proven.always_fails and proven.words == check.words:
                always_fails = True
        # Ids must match exactly: this run may be of other files, where a similar id is a different
        # test.
        left_out = [trouble for trouble in run.troubles if trouble in excused]
        return replace(check, left_out=left_out, always_fails=always_fails)

    def _explain_failure(
        self, check: Check, run: Run, role: Role, new: bool
    ) -> tuple[Outcome, Check]:
        """Return the outcome and the check, ignoring flaky tests and failures at the start."""
        # A failure not seen before gets a fresh control, since the environment may have changed.
        problems = run.troubles if run.named else _complaints(run)
        key = (check.line, failure_kinds(run), sorted(problems))
        stored_check = self.recall(*key)
        if stored_check:
            check = Check.load(stored_check)
            outcome = judge(check, run)
            if outcome.ok:
                return outcome, check
        outcome, retried_check = self._retry(self.work.tree, check, run)
        if outcome.ok or stored_check:
            return outcome, retried_check

        control = self.run_at_start(check)
        if control and (control.named or self._fails_alike(check, run, control, role, new)):
            control = with_known_ids(control, ids(run))
            unsolved = self._unsolved(check, run, control)
            excuse(check, control, but=unsolved)
            excuse(retried_check, control, but=unsolved)
        self.remember(check.dump(), *key)
        return judge(retried_check, run), retried_check

    def _fails_alike(self, check: Check, run: Run, control: Run, role: Role, new: bool) -> bool:
        """Say whether a control with no per-test results fails in the same way as `run`."""
        if new and check.words:  # the start lacks those files
            return False
        if run.named:
            return not self.plan.reference
        complaints = _complaints(run)
        if not complaints and self.plan.shown and role is not Role.ALSO:
            return False  # the start fails by design, so equal exit codes prove nothing
        return complaints <= _complaints(control)

    def _unsolved(self, check: Check, run: Run, control: Run) -> list[str]:
        """Return the tests that fail at the start only because the exercise is not yet done."""
        unsolved = list(self.plan.deciding)
        if self.plan.without_history:
            # Any test may call the removed code, so only an identical failure is not the learner's.
            for test, failure in control.failed.items():
                if test in run.failed and not _is_same(failure, run.failed[test]):
                    unsolved.append(test)
        # Nor does the start excuse a test that is known to need the function. If it was run
        # without its neighbours, that may be why it fails, and its whole file is run next.
        if self.plan.function and check.whole_words is None:
            unsolved += [test.id for test in self.recorder.reach.tests([self.plan.function])]
        return unsolved

    def _retry(self, tree: str, check: Check, run: Run) -> tuple[Outcome, Check]:
        """Return the outcome after a second run, and the check with its flaky tests left out."""
        # A recorder slows a test down, which must not count against the learner.
        with self.check_runner.unobserved():
            second_run = self.check_runner.run(tree, check, again=1)
        self._flaky.update(set(second_run.passed).intersection(run.failed))
        second_outcome = judge(check, second_run)
        if second_outcome.ok:
            not_counted = second_outcome.already_failing + judge(check, run).failed
            return replace(second_outcome, already_failing=not_counted, note=_FLAKY_NOTE), check
        second_run = with_known_ids(second_run, ids(run))
        flaky = [test for test in second_run.passed if test in run.failed]
        check = replace(check, left_out=check.left_out + flaky)
        return judge(check, run), check

    def _allow_for_environment(self, check: Check, run: Run, outcome: Outcome) -> Outcome:
        """Blame the environment for whatever fails at the start now, and did not in the proof."""
        if check.at_start is None:
            return outcome
        control = self.run_at_start(check)
        if control is None:
            return outcome
        control = with_known_ids(control, [*check.left_out, *check.deciding, *check.similar_tests])
        new_failures = set()
        for test, kind in failure_kinds(control).items():
            if kind != check.at_start.get(test) and test not in check.left_out:
                new_failures.add(test)

        if not new_failures:
            # A start that fails to load tells us nothing about the environment.
            return outcome if control.errors else replace(outcome, status=Status.FAILED)
        has_new_error = "" in new_failures  # errors go under an empty id
        if has_new_error or new_failures.intersection(check.deciding) or not control.passed:
            return replace(outcome, status=Status.COULD_NOT_RUN, note=_ENVIRONMENT_NOTE)
        check = replace(check, left_out=[*check.left_out, *new_failures])
        return judge(check, run)

    def _replaced_tests(self, check: Check, run: Run) -> list[str]:
        """Return the deciding tests that did not run, but were matched to a test with a similar id.

        An id that is also missing from a new run of the start, such as one with a date in it, is
        not counted.
        """
        missing = set(check.deciding).difference(ids(run))
        if not missing:
            return []
        control = self.run_at_start(check)
        if control is None:
            return sorted(missing)
        return sorted(missing.intersection(ids(control)))


def _may_be_flaky(check: Check, outcome: Outcome) -> bool:
    """Say whether a check failed, and only in a part that does not decide the exercise."""
    if outcome.ok or outcome.not_run:
        return False
    if not check.deciding:
        return not check.held  # with no per-test results, a held check's exit code decides
    return set(check.deciding).isdisjoint(outcome.failed)


def _reclassify_could_not_run(outcome: Outcome, role: Role, check: Check, run: Run) -> Outcome:
    """Decide whether an unproven check that could not run counts against the learner."""
    if run.skipped and not run.troubles:
        return replace(outcome, status=Status.NOT_RUN, note="All of its tests are skipped here.")
    if role is Role.OWN:
        return outcome if run.troubles else replace(outcome, status=Status.FAILED)
    if run.troubles and not check.always_fails:
        return replace(outcome, status=Status.FAILED)
    cause = run.failures[0].message if run.failures else run.ending
    last_line = short(cause.strip().rpartition("\n")[2], _LONGEST_CAUSE)
    note = outcome.note or f"It cannot run here, at the start either: {last_line}"
    return replace(outcome, status=Status.NOT_RUN, note=note)


def _is_only_unsolved(check: Check, run: Run, outcome: Outcome) -> bool:
    """Say whether nothing is wrong but the behaviour that the deciding tests look for."""
    failures = with_known_ids(run, check.deciding).failed
    for test in outcome.failed:
        if test not in check.deciding or test not in failures:
            return False
        if failures[test].kind is not FailureKind.BEHAVIOUR:
            return False
    # Where nothing passes and no test gets as far as an assertion, a service may be down.
    kinds = failure_kinds(run)
    at_start = check.at_start or {}
    crashes = [test for test in outcome.failed if not failures[test].is_assertion]
    new_crashes = [test for test in crashes if kinds.get(test) != at_start.get(test)]
    if not run.passed and new_crashes == outcome.failed:
        return False
    return bool(outcome.failed) and not run.errors


def _complaints(run: Run) -> set[str]:
    """Return the output lines that report a problem, with run-specific values removed."""
    return {shape(line.strip()) for line in _COMPLAINT.findall(run.output)}


def _is_same(failure: Failure, other: Failure) -> bool:
    first_line = failure.message.partition("\n")[0]
    other_first_line = other.message.partition("\n")[0]
    return shape(first_line) == shape(other_first_line)
