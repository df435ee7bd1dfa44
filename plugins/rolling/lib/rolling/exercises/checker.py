"""Runs checks against trees, in the learner's own clone and within the host's time limit.

A second worktree would be safer but wrong: editable installs and workspace links point here.
"""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rolling.errors import Refusal
from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.steady import Steady, TreeChanged
from rolling.git import trees, worktree
from rolling.git.journal import Journal
from rolling.git.stamps import Stamps
from rolling.languages import running
from rolling.languages.results import Run
from rolling.system import files
from rolling.text import listing, short, tail

_MEMORY = 2 * 3600  # how long an unfinished command's runs stay good
LIBRARY = Path(__file__).resolve().parents[1]


class Unfinished(Exception):
    """This call's time is up. The runs so far are remembered for the next."""


@dataclass
class Clock:
    limit: float  # seconds, for one run
    deadline: float  # for the whole call, by `time.monotonic`
    # Once a call has got somewhere (or waited its turn), a run that is cut deserves a fresh call.
    advanced: bool = False

    def left(self) -> float:
        return self.deadline - time.monotonic()


class Checker:
    def __init__(self, journal: Journal, folder: Path, clock: Clock, report: Callable[[str], None]):
        """`folder` is for what is remembered from one call to the next."""
        self.journal, self.repo, self.folder = journal, journal.repo, folder
        self.clock, self.report = clock, report
        self.operations_run: list[str] = []
        self._runs: dict[str, Run] = {}
        self._took: dict[str, float] = {}
        self._stack: list[str] = []
        self._swapped: set[str] = set()
        self._steady: Steady
        self._committed = False
        self._set_up: object = None

    @contextmanager
    def resumable(self) -> Iterator[None]:
        memo = self.folder / "runs.json"
        with suppress(OSError, ValueError, TypeError, AttributeError):
            if time.time() - memo.stat().st_mtime < _MEMORY:
                self._runs = Run.load_each(json.loads(memo.read_text()))
        files.remove(memo)
        try:
            yield
        except Unfinished:
            files.write(memo, json.dumps({key: run.dump() for key, run in self._runs.items()}))
            raise

    @contextmanager
    def over(self, tree: str, *, committed: bool, work: Collection[str] = ()) -> Iterator[None]:
        """Let `run` show other trees in place of `tree`, which the working tree holds now.

        An empty `tree`, here and in `run`, is the working tree as it stands. `work` has the paths
        that the result is about.
        """
        self._stack, self._committed, self._swapped = [tree], committed, set()
        with trees.scratch(self.repo) as folder:
            record = self.folder / "written.json"
            stamps = Stamps(self.repo, folder)
            stamps.accept(work)  # git may go by whole seconds, and miss a write that is undone
            self._steady = Steady(self.journal, stamps, record, work)
            try:
                yield
            finally:
                self._steady.tidy()
                self.journal.unwind(originals_win=committed)

    def run(
        self,
        tree: str,
        check: Check,
        setup: Sequence[str] = (),
        again: int = 0,
        within: float | None = None,
    ) -> Run:
        """Each value of `again` is a run of its own. `within` is less time than the limit."""
        key, seconds = self._key(tree, check, setup, again), within or self.clock.limit
        if (run := self._runs.get(key)) and not (run.timed_out and run.seconds < 0.9 * seconds):
            return run
        if self.clock.advanced and self._took.get(repr(check.words), 1) > self.clock.left():
            raise Unfinished
        self.prepare(tree, setup)
        self._runs[key] = run = self._execute(check, seconds)
        self._took[repr(check.words)], self.clock.advanced = run.seconds, True
        return run

    def known(self, tree: str, check: Check, setup: Sequence[str]) -> Run | None:
        return self._runs.get(self._key(tree, check, setup, 0))

    def usual_time(self, check: Check) -> float | None:
        """The longest that this check has taken, in any tree, to get as far as a pass."""
        own = json.dumps([check.shell, check.words])
        runs = (run for key, run in self._runs.items() if key.startswith(own) and not run.timed_out)
        return max((run.seconds for run in runs if run.passed or not run.code), default=None)

    def try_run(self, tree: str, check: Check, seconds: float) -> Run | None:
        """A run that can be done without. None if it does not fit `seconds`, or the time left."""
        within = max(0.1, min(self.clock.limit, seconds, self.clock.left()))
        try:
            run = self.run(tree, check, within=within)
        except Unfinished:
            return None
        return None if run.timed_out else run

    def prepare(self, tree: str, setup: Sequence[str]) -> None:
        """Show a tree, and run its setup operations unless they were the last to run."""
        self._show(tree)
        if not setup or self._set_up == (tree, list(setup)):
            return
        self._set_up = None
        for shell in setup:
            self.operations_run.append(shell)
            run = self._execute(Check(shell), self.clock.limit)
            if run.timed_out:
                raise NoProof(Verdict.TIMED_OUT, self.too_slow(run))
            if run.code:
                raise NoProof(Verdict.COULD_NOT_RUN, f"`{shell}` failed:\n{tail(run.output, 1500)}")
        self._set_up = (tree, list(setup))

    def too_slow(self, run: Run, within: float | None = None) -> str:
        return (
            f"`{run.line}` did not finish in {round(within or self.clock.limit, 1):g} s and was "
            "stopped. Run it by hand to see whether it hangs. If it is only slow, allow it longer "
            "with `--timeout SECONDS`."
        )

    @property
    def underneath(self) -> str:
        return self._stack[0]

    def _key(self, tree: str, check: Check, setup: Sequence[str], again: int) -> str:
        name = tree or self._steady.stamps.digest()
        return json.dumps([check.shell, check.words]) + json.dumps([name, list(setup), again])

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
                self._require_not_ours(changes)
                self._swapped.update(changes)
                if self._committed:
                    worktree.require_visible(self.repo, changes)
                self.journal.push(changes, over=True, in_history=self._committed)
                self._stack.append(tree)
            except Refusal as refusal:
                self.journal.unwind(depth, originals_win=self._committed)
                self._steady.stamps.accept(self._swapped)
                raise NoProof(Verdict.DOES_NOT_APPLY, str(refusal)) from None
        self._steady.stamps.accept(self._swapped)

    def _require_not_ours(self, paths: Collection[str]) -> None:
        if self.repo.root in LIBRARY.parents and any(
            LIBRARY in (self.repo.root / path).parents for path in paths
        ):
            reason = (
                "This would change the files that the toolkit is running from. Use a copy of it "
                "from outside the clone, such as the plugin installed from a git URL."
            )
            raise NoProof(Verdict.COULD_NOT_RUN, reason)

    def _execute(self, check: Check, limit: float) -> Run:
        seconds = limit

        def once() -> Run:
            nonlocal seconds
            seconds = min(limit, self.clock.left())
            self.report(f"running {short(check.line, 200)}")
            began = time.monotonic()
            run = running.run(self.repo.root, check.command, check.words, max(seconds, 0.1))
            return replace(run, seconds=time.monotonic() - began)

        tree = self._stack[-1]
        run, saved = self._steady.run(check.shell, once, tree, editing=not self._committed)
        if saved and self._committed and len(self._stack) > 1:
            # A save over one of our stand-ins is kept beside the file, and spoils no later run.
            self._show(self._stack[0])
            saved = set(worktree.in_the_way(self.repo))
            self._show(tree)
        if saved:
            raise TreeChanged(f"{listing(sorted(saved))} changed while `{check.shell}` ran")
        if run.timed_out and seconds < 0.8 * limit and self.clock.advanced:
            raise Unfinished
        return run
