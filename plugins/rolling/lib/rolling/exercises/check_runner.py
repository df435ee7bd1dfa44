"""Runs checks against trees, in the learner's own clone and within the host's time limit.

A second worktree would be safer but wrong: editable installs and workspace links point here.
"""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rolling.errors import Refusal
from rolling.exercises.model import Check, NoProof
from rolling.exercises.steady import Steady, TreeChanged
from rolling.git import trees, worktree
from rolling.git.journal import Journal
from rolling.git.stamps import Stamps
from rolling.languages import running
from rolling.languages.results import Command, Failure, Run
from rolling.system import files
from rolling.text import listing, tail

__all__ = ["RUN_LIMIT", "CheckRunner", "TreeChanged", "Unfinished"]

RUN_LIMIT = 90.0
_CALL_LIMIT = 93.0  # leaves time to put the tree back within 100 s
_MEMORY = 2 * 3600  # how long an unfinished command's runs stay good
_BEGAN = time.monotonic()


class Unfinished(Exception):
    """This call's time is up. The runs so far are remembered for the next."""


class CheckRunner:
    def __init__(
        self, journal: Journal, memo: Path, limit: float, report: Callable[[str], None]
    ) -> None:
        self.journal, self.repo, self.memo = journal, journal.repo, memo
        self.limit, self.report = limit, report
        self.deadline = _BEGAN + max(_CALL_LIMIT, limit + 3)
        self.operations_run: list[str] = []
        self._runs: dict[str, Any] = {}
        self._took: dict[str, float] = {}
        # Once a call has got somewhere (or waited its turn), a cut run deserves a fresh call.
        self._advanced = time.monotonic() - _BEGAN > 10
        self._stack: list[str] = []
        self._swapped: set[str] = set()
        self._steady: Steady
        self._committed = False
        self._set_up: object = None

    def keep_within(self, seconds: float) -> None:
        """For a call that cannot run on. A run that is allowed longer is left for another."""
        if self.limit > seconds:
            self.deadline, self._advanced = _BEGAN + seconds, True

    @contextmanager
    def resumable(self) -> Iterator[None]:
        with suppress(OSError, ValueError):
            if time.time() - self.memo.stat().st_mtime < _MEMORY:
                self._runs = json.loads(self.memo.read_text())
        files.remove(self.memo)
        try:
            yield
        except Unfinished:
            files.write(self.memo, json.dumps(self._runs))
            raise

    @contextmanager
    def over(self, tree: str, *, committed: bool, work: Collection[str] = ()) -> Iterator[None]:
        """Let `run` show other trees in place of `tree`, which the working tree holds now.

        An empty `tree`, here and in `run`, is the working tree as it stands. `work` has the paths
        that the result is about.
        """
        self._stack, self._committed, self._swapped = [tree], committed, set()
        with trees.scratch(self.repo) as folder:
            record = self.memo.with_name("written.json")
            self._steady = Steady(self.journal, Stamps(self.repo, folder), record, work)
            try:
                yield
            finally:
                self._steady.tidy()
                self.journal.unwind(originals_win=committed)

    def run(self, tree: str, check: Check, setup: Sequence[str] = (), again: bool = False) -> Run:
        key = self._key(tree, check, setup, again)
        if key not in self._runs:
            if self._advanced and self._took.get(repr(check.words), 1) > self._left():
                raise Unfinished
            self.prepare(tree, setup)
            began = time.monotonic()
            run = self._execute(Command(check.shell, check.runner, check.root), check.words)
            self._runs[key], self._advanced = asdict(run), True
            self._took[repr(check.words)] = time.monotonic() - began
        data = self._runs[key]
        failed = {name: Failure(**failure) for name, failure in data["failed"].items()}
        return Run(**{**data, "failed": failed, "errors": [Failure(**e) for e in data["errors"]]})

    def try_run(self, tree: str, check: Check, seconds: float) -> Run | None:
        """A run that can be done without. None if it does not fit `seconds`, or the time left."""
        limit, self.limit = self.limit, min(self.limit, seconds, self._left())
        try:
            run = self.run(tree, check)
        except Unfinished:
            return None
        finally:
            self.limit = limit
        if run.timed_out:
            del self._runs[self._key(tree, check, (), False)]
        return None if run.timed_out else run

    def prepare(self, tree: str, setup: Sequence[str]) -> None:
        """Show a tree, and run its setup operations unless they were the last to run."""
        self._show(tree)
        if not setup or self._set_up == (tree, list(setup)):
            return
        self._set_up = None
        for shell in setup:
            self.operations_run.append(shell)
            run = self._execute(Command(shell), ())
            if run.timed_out:
                raise NoProof("timed-out", self.too_slow(run))
            if run.code:
                raise NoProof("could-not-run", f"`{shell}` failed:\n{tail(run.output, 1500)}")
        self._set_up = (tree, list(setup))

    def too_slow(self, run: Run) -> str:
        return (
            f"`{run.line}` did not finish in {self.limit:g} s and was stopped. Run it by hand to "
            "see whether it hangs. If it is only slow, allow it longer with `--timeout SECONDS`."
        )

    def _key(self, tree: str, check: Check, setup: Sequence[str], again: bool) -> str:
        name = tree or self._steady.stamps.digest()
        return json.dumps([name, check.shell, check.words, list(setup), again])

    def _show(self, tree: str) -> None:
        """The first tree stays underneath, as later ones differ from it by only a few files."""
        if tree == self._stack[-1]:
            return
        self._steady.tidy()
        depth = self._stack.index(tree) if tree in self._stack[:2] else min(len(self._stack) - 1, 1)
        self.journal.unwind(depth, originals_win=self._committed)
        del self._stack[depth + 1 :]
        if tree != self._stack[-1]:
            try:
                changes = trees.changes(self.repo, self._stack[-1], tree)
                self._swapped.update(changes)
                if self._committed:
                    worktree.require_visible(self.repo, changes)
                self.journal.push(changes, over=True, in_history=self._committed)
                self._stack.append(tree)
            except Refusal as refusal:
                self.journal.unwind(depth, originals_win=self._committed)
                self._steady.stamps.accept(self._swapped)
                raise NoProof("does-not-apply", str(refusal)) from None
        self._steady.stamps.accept(self._swapped)

    def _execute(self, command: Command, words: Sequence[str]) -> Run:
        def once() -> Run:
            seconds = min(self.limit, self._left())
            self.report(f"running {' '.join([command.shell, *words])[:200]}")
            run = running.run(self.repo.root, command, words, max(seconds, 0.1))
            cut_short.append(run.timed_out and seconds < 0.8 * self.limit)
            return run

        tree = self._stack[-1]
        cut_short: list[bool] = []
        run, saved = self._steady.run(command.shell, once, tree, editing=not self._committed)
        if saved and self._committed and len(self._stack) > 1:
            # A save over one of our stand-ins is kept beside the file, and spoils no later run.
            self._show(self._stack[0])
            saved = set(worktree.in_the_way(self.repo, worktree.status(self.repo, "-uno")))
            self._show(tree)
        if saved:
            raise TreeChanged(f"{listing(sorted(saved))} changed while `{command.shell}` ran")
        if cut_short[-1] and self._advanced:
            raise Unfinished
        return run

    def _left(self) -> float:
        return self.deadline - time.monotonic()
