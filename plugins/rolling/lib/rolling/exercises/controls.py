"""Whose failure it is, found by running the same check again, at the start and on the reference."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from rolling import json_objects
from rolling.exercises.checker import Checker
from rolling.exercises.judge import Outcome, Role, Status, aligned, excuse, ids, judge
from rolling.exercises.model import Exercise
from rolling.exercises.proof import Check, NoProof
from rolling.git import trees
from rolling.git.worktree import Snapshot
from rolling.languages.results import FailureKind, Run
from rolling.system import files

_WAVERED = "It failed and then passed on the same code, so that failure is not counted."
_CHANGED = "The reference solution, which passed when the exercise was proven, fails here now too."


class Controls:
    """Needs `checker.over`."""

    def __init__(self, checker: Checker, exercise: Exercise, work: Snapshot) -> None:
        self.checker, self.exercise, self.work, self.proof = checker, exercise, work, exercise.proof
        self._file = checker.folder / "compared.json"
        self._known: dict[str, Any] = json_objects.read(self._file).get(exercise.base, {})

    def recall(self, *key: object) -> Any:
        """What an earlier `verify` of this exercise found out."""
        return self._known.get(repr(key))

    def remember(self, value: object, *key: object) -> None:
        self._known[repr(key)] = value
        files.write(self._file, json.dumps({self.exercise.base: self._known}))

    @cached_property
    def trees(self) -> list[str]:
        """The start, then the reference as a learner would write it: without the held files.

        Inline tests stay in, since they are the learner's to keep in step with their code.
        Where the reference is today's code, a test that fails only at the start has no excuse.
        """
        if self.proof.orphan:
            return [self._unheld]
        return list(dict.fromkeys([self.exercise.base, self._unheld]))

    @cached_property
    def _unheld(self) -> str:
        held, changes = self.proof.held_files, self.work.changes
        source = {
            path: entry
            for path, entry in self.proof.reference.items()
            if path not in held or (path in changes and changes[path].new == entry)
        }
        start = self.exercise.base
        return trees.edited(self.checker.repo, start, source) if source else start

    def proven(self, tree: str, check: Check) -> Outcome:
        """One of the task's checks, of which the proof knows what to expect."""
        run = self.checker.run(tree, check)
        outcome, deciding = judge(check, run), set(check.deciding)
        if run.timed_out:
            return replace(outcome, note=self.checker.too_slow(run))
        decided = outcome.not_run or deciding.intersection(outcome.failed)
        if not outcome.ok and not decided and (deciding or not check.held):
            outcome, check = self._retried(tree, check, run)
        failures = aligned(run, check.deciding).failed
        plain = outcome.failed and not run.errors and all(
            test in deciding and test in failures and failures[test].kind is FailureKind.BEHAVIOUR
            for test in outcome.failed
        )  # fmt: skip
        # With operations, the reference may need setup that would undo the learner's own.
        if not outcome.ok and not plain and self.proof.reference and not self.exercise.operations:
            outcome = self._beside_reference(check, run, outcome)
        if outcome.ok and (gone := self._gone(check, run)):
            return replace(outcome, status=Status.FAILED, not_run=gone)
        return outcome

    def compared(self, role: Role, check: Check, run: Run, *, new: bool = False) -> Outcome:
        """A run of the learner's tree that no proof has made. `new` files are not at the start."""
        proven = [each for each in self.proof.checks if each.shell == check.shell]
        # By exact id: this run may be of other files, where a like id is another test.
        excused = {test for each in proven for test in each.left_out}
        check = replace(
            check,
            left_out=[trouble for trouble in run.troubles if trouble in excused],
            always_fails=any(each.always_fails and each.words == check.words for each in proven),
            gated=new,  # a gate is met by a suite, and not by a few more tests
        )
        outcome = judge(check, run)
        if run.timed_out:
            outcome.note = self.checker.too_slow(run)
        elif not outcome.ok:
            outcome, check = self._explained(check, run, new)
        if outcome.status is Status.COULD_NOT_RUN:
            if role is Role.OWN:
                outcome.status = outcome.status if run.troubles else Status.FAILED
            elif run.troubles and not check.always_fails:
                outcome.status = Status.FAILED
            else:
                outcome.status = Status.NOT_RUN
                outcome.note = outcome.note or "It cannot run here, at the start either."
        return replace(outcome, role=role)

    def _explained(self, check: Check, run: Run, new: bool) -> tuple[Outcome, Check]:
        # A failure not seen before gets fresh controls, since the environment may have changed.
        troubles = sorted(run.troubles) if run.named else [error.kind for error in run.errors]
        key = (self.trees, check.line, troubles)
        if known := self.recall(*key):
            check = Check.load(known)
            if (outcome := judge(check, run)).ok:
                return outcome, check
        outcome, steady = self._retried(self.work.tree, check, run)
        if outcome.ok or known:
            return outcome, steady
        for tree in self.trees:
            # A deciding test fails at the start by design. With the reference it is an old version.
            deciding = self.proof.deciding if tree == self.exercise.base else []
            if control := self._run(tree, check):
                # An exit code says nothing of a side that is expected to fail.
                at_start = tree != self.trees[-1] and (self.proof.shown or run.named)
                if control.named or not (at_start or (new and check.words)):
                    for each in (check, steady):
                        excuse(each, aligned(control, ids(run)), deciding)
            if judge(steady, run).ok:
                break
        self.remember(check.dump(), *key)
        return judge(steady, run), steady

    def _retried(self, tree: str, check: Check, run: Run) -> tuple[Outcome, Check]:
        """The outcome after a second run, and the check with what wavered left out."""
        again = self.checker.run(tree, check, again=1)
        if (second := judge(check, again)).ok:
            wavered = [*second.already_failing, *judge(check, run).failed]
            return replace(second, already_failing=wavered, note=_WAVERED), check
        wavered = [test for test in aligned(again, ids(run)).passed if test in run.failed]
        check = replace(check, left_out=[*check.left_out, *wavered])
        return judge(check, run), check

    def _beside_reference(self, check: Check, run: Run, outcome: Outcome) -> Outcome:
        control = self._run(self.exercise.solved(self.checker.repo), check)
        if control is None:
            return outcome
        if judge(check, control).ok:
            return replace(outcome, status=Status.FAILED)
        check = replace(check)
        excuse(check, aligned(control, [*check.left_out, *check.deciding, *check.siblings]))
        if check.deciding and judge(check, control).ok:
            return judge(check, run)
        return replace(outcome, status=Status.COULD_NOT_RUN, note=_CHANGED)

    def _gone(self, check: Check, run: Run) -> list[str]:
        """Deciding tests that passed under another id, though theirs has not expired."""
        missing = set(check.deciding).difference(ids(run))
        control = self._run(self.exercise.solved(self.checker.repo), check) if missing else None
        return sorted(missing.intersection(ids(control)) if control else missing)

    def _run(self, tree: str, check: Check) -> Run | None:
        with suppress(NoProof):  # a file of the learner's stands in that tree's way
            run = self.checker.run(tree, check)
            return None if run.timed_out else run
        return None
