"""Whose failure it is, found by running the same check again, and without the learner's change.

The reference is never run here, since it would be in the learner's own files for that time. What
it does is known from the proof.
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
from rolling.exercises.verifying.plan import CheckPlan
from rolling.git import trees
from rolling.git.worktree import Snapshot
from rolling.languages import Kind, is_code, isolation
from rolling.languages.results import Failure, FailureKind, Run
from rolling.system import files

_WAVERED = "It failed and then passed on the same code, so that failure is not counted."
_CHANGED = "Without the learner's change it now fails in a way that it did not when it was proven."
# A line by which a command that names no tests reports something wrong.
_COMPLAINT = re.compile(r"(?im)^.*(?:error|fail|not ok|warning|would reformat|:\d+:).*$")


class Baseline:
    """Needs `check_runner.swapping_trees`."""

    def __init__(self, check_runner: CheckRunner, plan: CheckPlan, work: Snapshot) -> None:
        self.check_runner = check_runner
        self.plan = plan
        self.work = work
        shells = [command.shell for command in plan.commands.values()]
        self.setup = TestSetup(check_runner.repo, shells)
        self._file = check_runner.folder / "compared.json"
        self._known: dict[str, Any] = json_objects.read(self._file).get(plan.base, {})

    def recall(self, *key: object) -> Any:
        """Return what an earlier `verify` of this exercise found out."""
        return self._known.get(repr(key))

    def remember(self, value: object, *key: object) -> None:
        self._known[repr(key)] = value
        files.write(self._file, json.dumps({self.plan.base: self._known}))

    @cached_property
    def tested_changes(self) -> dict[str, trees.Change]:
        """The learner's changes, but for documents and for new logs and notes."""
        tested = {}
        for path, change in self.work.changes.items():
            is_prose = self.check_runner.repo.kinds.of(path) is Kind.DOC and not is_code(path)
            is_output = not change.old and isolation.OUTPUT.search(path) and not is_code(path)
            if not is_prose and (not is_output or path in self.plan.scope):
                tested[path] = change
        return tested

    @cached_property
    def start(self) -> str | None:
        """The tree without the learner's change, or None if that is not safe to run."""
        return self.without(self.tested_changes)

    def without(self, changes: dict[str, trees.Change]) -> str | None:
        """Return the learner's tree less these changes, unless they keep tests off real data."""
        repo = self.check_runner.repo
        tree = trees.edited(repo, self.work.tree, {p: change.old for p, change in changes.items()})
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
        """Return None where the start cannot be run, or does not finish."""
        if self.start is None:
            return None
        tree = self.start
        if check.held:
            tree = inline.put_into(self.check_runner.repo, tree, self.plan.held, self.plan.inline)
        try:
            run = self.check_runner.run(tree, check)
        except NoProof:  # a file of the learner's stands in that tree's way
            return None
        return None if run.timed_out else run

    def proven(self, tree: str, check: Check) -> Outcome:
        """Judge one of the task's checks, of which the proof knows what to expect."""
        run = self.check_runner.run(tree, check)
        outcome, deciding = judge(check, run), set(check.deciding)
        if run.timed_out:
            return replace(outcome, note=self.check_runner.timeout_message(run))
        decided = outcome.not_run or deciding.intersection(outcome.failed)
        if not outcome.ok and not decided and (deciding or not check.held):
            outcome, check = self._retried(tree, check, run)
        # With operations, the start may need setup that would undo the learner's own.
        is_doubtful = not outcome.ok and not _is_only_unsolved(check, run, outcome)
        if is_doubtful and not self.plan.has_setup:
            outcome = self._beside_start(check, run, outcome)
        if outcome.ok and (gone := self._gone(check, run)):
            return replace(outcome, status=Status.FAILED, not_run=gone)
        return outcome

    def compared(self, role: Role, check: Check, run: Run, *, new: bool = False) -> Outcome:
        """Judge a run that no proof has made. `new` files are not at the start."""
        proven = [each for each in self.plan.checks if each.shell == check.shell]
        # By exact id: this run may be of other files, where a like id is another test.
        excused = {test for each in proven for test in each.left_out}.union(self.plan.outdated)
        check = replace(
            check,
            left_out=[trouble for trouble in run.troubles if trouble in excused],
            always_fails=any(each.always_fails and each.words == check.words for each in proven),
            # A coverage threshold is met by a suite, and not by a few more tests.
            ignores_exit_code=new,
        )
        outcome = judge(check, run)
        if run.timed_out:
            outcome.note = self.check_runner.timeout_message(run)
        elif not outcome.ok:
            outcome, check = self._explained(check, run, role, new)
        if outcome.status is Status.COULD_NOT_RUN:
            if run.skipped and not run.troubles:
                outcome.status, outcome.note = Status.NOT_RUN, "All of its tests are skipped here."
            elif role is Role.OWN:
                outcome.status = outcome.status if run.troubles else Status.FAILED
            elif run.troubles and not check.always_fails:
                outcome.status = Status.FAILED
            else:
                outcome.status = Status.NOT_RUN
                outcome.note = outcome.note or "It cannot run here, at the start either."
        return replace(outcome, role=role)

    def _explained(self, check: Check, run: Run, role: Role, new: bool) -> tuple[Outcome, Check]:
        # A failure not seen before gets a fresh control, since the environment may have changed.
        key = (
            check.line,
            failure_kinds(run),
            sorted(run.troubles if run.named else _complaints(run)),
        )
        if known := self.recall(*key):
            check = Check.load(known)
            if (outcome := judge(check, run)).ok:
                return outcome, check
        outcome, retried = self._retried(self.work.tree, check, run)
        if outcome.ok or known:
            return outcome, retried

        control = self.run_at_start(check)
        if control and (control.named or self._fails_alike(check, run, control, role, new)):
            control = with_known_ids(control, ids(run))
            for each in (check, retried):
                excuse(each, control, but=self._unsolved(run, control))
        self.remember(check.dump(), *key)
        return judge(retried, run), retried

    def _fails_alike(self, check: Check, run: Run, control: Run, role: Role, new: bool) -> bool:
        """Say whether a start that names no test can excuse the run, by failing as it does."""
        if new and check.words:  # the start lacks those files
            return False
        if run.named:
            return not self.plan.reference
        complaints = _complaints(run)
        if not complaints and self.plan.shown and role is not Role.ALSO:
            return False  # its tests fail at the start by design, and an exit code says no more
        return complaints <= _complaints(control)

    def _unsolved(self, run: Run, control: Run) -> list[str]:
        """Return the tests that fail at the start only because the exercise is not yet done."""
        unsolved = list(self.plan.deciding)
        if self.plan.without_history:
            # Any test may reach what was taken out, so only the very same failure is not theirs.
            for test, failure in control.failed.items():
                if test in run.failed and not _is_same(failure, run.failed[test]):
                    unsolved.append(test)
        return unsolved

    def _retried(self, tree: str, check: Check, run: Run) -> tuple[Outcome, Check]:
        """Return the outcome after a second run, and the check with what wavered left out."""
        again = self.check_runner.run(tree, check, again=1)
        if (second := judge(check, again)).ok:
            wavered = [*second.already_failing, *judge(check, run).failed]
            return replace(second, already_failing=wavered, note=_WAVERED), check
        wavered = [test for test in with_known_ids(again, ids(run)).passed if test in run.failed]
        check = replace(check, left_out=[*check.left_out, *wavered])
        return judge(check, run), check

    def _beside_start(self, check: Check, run: Run, outcome: Outcome) -> Outcome:
        """Blame the environment for whatever fails at the start now, and did not in the proof."""
        if check.at_start is None or not (control := self.run_at_start(check)):
            return outcome
        control = with_known_ids(control, [*check.left_out, *check.deciding, *check.similar_tests])
        changed = set()
        for test, how in failure_kinds(control).items():
            if how != check.at_start.get(test) and test not in check.left_out:
                changed.add(test)

        if not changed:
            # A start that does not load never gets as far as the environment.
            return outcome if control.errors else replace(outcome, status=Status.FAILED)
        if "" in changed or changed.intersection(check.deciding) or not control.passed:
            return replace(outcome, status=Status.COULD_NOT_RUN, note=_CHANGED)
        return judge(replace(check, left_out=[*check.left_out, *changed]), run)

    def _gone(self, check: Check, run: Run) -> list[str]:
        """Return the deciding tests that passed under another id, though theirs has not expired."""
        missing = set(check.deciding).difference(ids(run))
        control = self.run_at_start(check) if missing else None
        return sorted(missing.intersection(ids(control)) if control else missing)


def _is_only_unsolved(check: Check, run: Run, outcome: Outcome) -> bool:
    """Say whether nothing is wrong but the behaviour that the deciding tests look for."""
    failures = with_known_ids(run, check.deciding).failed
    for test in outcome.failed:
        if test not in check.deciding or test not in failures:
            return False
        if failures[test].kind is not FailureKind.BEHAVIOUR:
            return False
    return bool(outcome.failed) and not run.errors


def _complaints(run: Run) -> set[str]:
    return {shape(line.strip()) for line in _COMPLAINT.findall(run.output)}


def _is_same(one: Failure, other: Failure) -> bool:
    return shape(one.message.partition("\n")[0]) == shape(other.message.partition("\n")[0])
