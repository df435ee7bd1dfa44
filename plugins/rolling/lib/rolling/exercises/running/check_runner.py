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
from rolling.exercises.running.tree_watch import TreeWatch
from rolling.git import kept, locks, trees, worktree
from rolling.git.journal import Journal
from rolling.languages import running
from rolling.languages.codebase import Codebase
from rolling.languages.results import Run
from rolling.masking import mask
from rolling.system import files
from rolling.text import listing, short, tail

_MEMORY = 2 * 3600  # how long an unfinished command's runs stay good
LIBRARY = Path(__file__).resolve().parents[2]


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


@dataclass(frozen=True)
class LastRun:
    """What a command last ran on, which is what its build folder and test database now hold."""

    tree: str
    check: Check


class CheckRunner:
    def __init__(
        self,
        repo: Codebase,
        journal: Journal,
        folder: Path,
        clock: Clock,
        report: Callable[[str], None],
        generated: Sequence[str] = (),
    ) -> None:
        """`folder` is for what is remembered from one call to the next.

        `generated` has the patterns of the tracked files that the commands rewrite.
        """
        self.journal, self.repo, self.folder = journal, repo, folder
        self.clock, self.report, self.generated = clock, report, generated
        self.began = _file_time()  # of the first call, where this one goes on with its work
        self.operations_run: list[str] = []
        self.last_runs: dict[str, LastRun] = {}  # by shell
        self.regenerated: set[str] = set()  # generated files that are left as a command wrote them
        self._runs: dict[str, Run] = {}
        self._took: dict[str, float] = {}
        self._stack = [""]  # the person's tree, and those that are swapped in over it
        self._swapped: list[Collection[str]] = []  # the paths of each swap
        self._rewritten: set[str] = set()  # files that a run has left with the same bytes again
        self._watch: TreeWatch
        self.committed = False  # the person's tree is a commit's, as in a proof
        self._set_up: object = None

    @contextmanager
    def resumable(self) -> Iterator[None]:
        memo = self.folder / "runs.json"
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            if time.time() - memo.stat().st_mtime < _MEMORY:
                stored = json.loads(memo.read_text())
                self._runs, self.began = Run.load_each(stored["runs"]), stored["began"]
                for tree, check in stored["last"]:
                    self.last_runs[check["shell"]] = LastRun(tree, Check.load(check))
        files.remove(memo)
        try:
            yield
        except Unfinished:
            runs = {key: run.dump() for key, run in self._runs.items()}
            last = [(run.tree, run.check.dump()) for run in self.last_runs.values()]
            files.write(memo, json.dumps({"runs": runs, "last": last, "began": self.began}))
            raise

    @contextmanager
    def swapping_trees(
        self, tree: str, *, committed: bool, work: Collection[str] = ()
    ) -> Iterator[None]:
        """Let `run` show other trees in place of `tree`, which the working tree holds now.

        An empty `tree`, here and in `run`, is the working tree as it stands. `work` has the paths
        that the result is about.
        """
        self._stack, self._swapped, self.committed = [tree], [], committed
        with trees.scratch(self.repo) as folder:
            self._watch = TreeWatch(self.repo, folder, tree, work, self.generated)
            try:
                yield
            finally:
                self._unwind(0)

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
        self.last_runs[check.shell] = LastRun(tree, check)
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
        """Make a run that can be done without, in at most `seconds`. None if no time is left."""
        within = max(0.1, min(self.clock.limit, seconds, self.clock.left()))
        try:
            return self.run(tree, check, within=within)
        except Unfinished:
            return None

    def forget(self, tree: str, check: Check, setup: Sequence[str] = ()) -> None:
        """Have the next such run really made, for the sake of what it builds."""
        self._runs.pop(self._key(tree, check, setup, 0), None)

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
                raise NoProof(Verdict.TIMED_OUT, self.timeout_message(run))
            if run.code:
                raise NoProof(Verdict.COULD_NOT_RUN, f"`{shell}` failed:\n{tail(run.output, 1500)}")
        self._set_up = (tree, list(setup))

    def timeout_message(self, run: Run, within: float | None = None) -> str:
        return (
            f"`{run.line}` did not finish in {round(within or self.clock.limit, 1):g} s and was "
            "stopped. Run it by hand to see whether it hangs. If it is only slow, allow it longer "
            "with `--timeout SECONDS`."
        )

    @property
    def original_tree(self) -> str:
        return self._stack[0]

    def _key(self, tree: str, check: Check, setup: Sequence[str], again: int) -> str:
        name = tree or self._watch.writes.digest()
        return json.dumps([check.shell, check.words]) + json.dumps([name, list(setup), again])

    def _show(self, tree: str) -> None:
        """The first tree stays underneath, as later ones differ from it by only a few files."""
        if tree == self._stack[-1]:
            return
        depth = self._stack.index(tree) if tree in self._stack[:2] else min(len(self._stack) - 1, 1)
        self._unwind(depth)
        if tree == self._stack[-1]:
            return
        changes = trees.changes(self.repo, self._stack[-1], tree)
        self._require_not_ours(changes)
        locks.take_index(self.repo)  # here, since another git that holds it is no fault of the tree
        try:
            if self.committed:
                worktree.require_visible(self.repo, changes)
            self.journal.push(changes, over=True, in_history=self.committed)
        except Refusal as refusal:
            self.journal.unwind(depth)
            raise NoProof(Verdict.DOES_NOT_APPLY, str(refusal)) from None
        self._stack.append(tree)
        self._swapped.append(changes.keys())
        self._watch.note_swap(changes)

    def _unwind(self, depth: int) -> None:
        try:
            self._settle_generated()
        finally:
            self.journal.unwind(depth)
            for paths in self._swapped[depth:]:
                self._watch.note_swap(paths)
            del self._stack[depth + 1 :], self._swapped[depth:]

    def _settle_generated(self) -> None:
        """Undo what a command generated in a proof or over a stand-in, and leave the rest."""
        written, self._watch.regenerated = self._watch.regenerated, set()
        ours = written if self.committed else written.intersection(self._stand_ins())
        self.regenerated |= written - ours
        self._watch.note_swap(self.undo_generated(self._stack[-1], ours))

    def undo_generated(self, tree: str, paths: Collection[str]) -> list[str]:
        """Put back the tree's version of these generated files. Return those that differed."""
        if not paths or self._watch.writes.head_moved():
            return []
        versions: trees.Files = dict(trees.entries(self.repo, tree, paths))
        restored = sorted(kept.restore(self.repo, versions))
        notice = (
            f"What the map's command wrote to {listing(restored)} was undone. "
            f"Its version is in {kept.folder(self.repo)}."
        )
        if restored and notice not in self.journal.notices:
            self.journal.notices.append(notice)
        return restored

    def _stand_ins(self) -> set[str]:
        return {path for paths in self._swapped for path in paths}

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
        tree, seconds = self._stack[-1], min(limit, self.clock.left())
        self.report(f"running {short(check.line, 200)}")
        began = time.monotonic()
        run = running.run(self.repo.root, check.command, check.words, max(seconds, 0.1))
        run = replace(_masked(run), seconds=time.monotonic() - began)

        rewritten = self._watch.require_unchanged(check.shell, tree, self._stand_ins())
        if run.timed_out and seconds < 0.8 * limit and self.clock.advanced:
            raise Unfinished
        # An edit that was made and undone within the run looks like the same bytes again.
        if not rewritten <= self._rewritten and not run.timed_out:
            self._rewritten |= rewritten
            return self._execute(check, limit)
        return run


def _masked(run: Run) -> Run:
    """Tests print their settings when they fail, and a run is stored and quoted."""
    failed = {test: replace(why, message=mask(why.message)) for test, why in run.failed.items()}
    errors = [replace(why, message=mask(why.message)) for why in run.errors]
    return replace(run, output=mask(run.output), failed=failed, errors=errors)


def _file_time() -> float:
    """Return a time that no later write is stamped before. Files go by a coarser clock."""
    return time.time() - 0.02
