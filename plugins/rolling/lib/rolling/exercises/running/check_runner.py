"""Runs checks against trees, in the learner's own clone and within Claude Code's time limit.

A second worktree would be safer but wrong: editable installs and workspace links point here.
"""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rolling import json_objects
from rolling.errors import Refusal
from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.running.observing import Observer
from rolling.exercises.running.overlays import Overlays
from rolling.exercises.running.time_outs import TimeOuts
from rolling.exercises.running.tree_watch import TreeWatch
from rolling.git import kept, locks, trees, worktree, writes
from rolling.git.journal import Journal
from rolling.languages import Kind, running
from rolling.languages.codebase import Codebase
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Failure, Run
from rolling.masking import mask
from rolling.system import files
from rolling.text import listing, short, tail

LIBRARY = Path(__file__).resolve().parents[2]

_RESUME_SECONDS = 2 * 3600  # how long the runs of an unfinished call can be used again
_PASSING_RUNS_SECONDS = 15 * 60  # how long the runs of a passing `verify` are reused
_SHORTEST_RUN_SECONDS = 0.1
_FILE_CLOCK_LAG_SECONDS = 0.02  # files are stamped by a coarser clock than `time.time`
_SETUP_OUTPUT_CHARACTERS = 1500
_REPORTED_LINE_CHARACTERS = 200
# A timed-out run is retried only if its limit was less than this fraction of the current limit.
_RETRY_SHARE = 0.9
# A run stopped before this fraction of its limit hit the call's deadline, so it may not be hung.
_FAIR_SHARE = 0.8


class Unfinished(Exception):
    """This toolkit call is out of time. Its finished runs are cached for the next call."""


@dataclass
class Clock:
    """The time that is allowed for one run, and for the whole call."""

    limit: float  # seconds, for one run
    deadline: float  # for the whole call, by `time.monotonic`
    # The call has finished a run or waited for a lock, so a fresh call would have more time.
    has_progressed: bool = False

    def left(self) -> float:
        """Return the seconds until the deadline."""
        return self.deadline - time.monotonic()


@dataclass(frozen=True)
class LastRun:
    """The last run of a command. Its build folder and test database reflect that run's tree."""

    tree: str
    check: Check


class CheckRunner:
    """Swaps trees into the clone, runs checks on them, and caches each run.

    `folder` stores the cache between calls. `generated` has the patterns of the tracked files that
    the commands rewrite, and `workers` is the number of processes for a large run.
    """

    def __init__(
        self,
        repo: Codebase,
        journal: Journal,
        folder: Path,
        clock: Clock,
        report: Callable[[str], None],
        generated: Sequence[str] = (),
        workers: int | None = None,
    ) -> None:
        self.repo = repo
        self.journal = journal
        self.folder = folder
        self.clock = clock
        self.report = report
        self.generated = generated
        self.workers = workers
        self.overlays = Overlays(repo)
        self.names_tests = True  # false where a command's tests would tell where the work is
        self.time_outs = TimeOuts(folder / "time-outs.json")
        # Every file that a run writes has a later ctime. A resumed call keeps the first call's
        # value.
        self.began = time.time() - _FILE_CLOCK_LAG_SECONDS
        self.committed = False  # whether the user's tree is exactly a commit's tree, as in a proof
        self.operations_run: list[str] = []
        self.last_runs: dict[str, LastRun] = {}  # by command line
        # The functions whose tests were looked for, in this call or in one that it resumes.
        self.searched: set[str] = set()
        self.regenerated: set[str] = set()  # generated files that are left as a command wrote them
        self._runs: dict[str, Run] = {}
        self._passed_at: float | None = None  # when the reused runs were first made
        self._durations: dict[tuple[str, ...], float] = {}  # by a check's command and arguments
        self._stack = [""]  # the user's tree, then each tree swapped in over it
        self._swapped: list[Collection[str]] = []  # the paths of each swap
        self._rewritten: set[str] = set()  # files that a run rewrote without changing their bytes
        self._watch: TreeWatch
        self._observer: Observer | None = None
        self._last_setup: tuple[str, list[str]] | None = None  # a tree and its operations

    @contextmanager
    def resumable(self) -> Iterator[None]:
        """Load the runs of an unfinished call, and save them if this call does not finish."""
        file = self.folder / "runs.json"
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            if time.time() - file.stat().st_mtime < _RESUME_SECONDS:
                self._load_runs(file)
        files.remove(file)
        try:
            yield
        except Unfinished:
            self._save_runs(file)
            raise

    def load_passing_runs(self, *, only_from_skill: bool) -> None:
        """Load the runs of a `verify` that has just passed into the cache, to avoid repeats.

        With `only_from_skill`, do so only if a skill ran that `verify` as it started.
        """
        file = self.folder / "review.json"
        stored = json_objects.read(file)
        is_recent = time.time() - stored.get("at", 0) < _PASSING_RUNS_SECONDS
        if not is_recent or (only_from_skill and not stored["inline"]):
            return
        # Runs are cached by tree, and a tree omits ignored, secret and other branches' files.
        # So check those separately.
        if stored.get("uncommitted") == writes.digest_of_uncommitted(self.repo):
            self._runs.update(Run.load_each(stored["runs"]))
            self._passed_at = stored["at"]

    def save_passing_runs(self, *, passed: bool, from_skill: bool) -> None:
        """Save the runs of a `verify` that passed.

        Failed runs are never reused, since their cause may be fixed outside the tree.
        """
        file = self.folder / "review.json"
        if not passed:
            files.remove(file)
            return
        stored = {
            "at": self._passed_at or time.time(),
            "inline": from_skill,
            "uncommitted": writes.digest_of_uncommitted(self.repo),
            "runs": {key: run.dump() for key, run in self._runs.items()},
        }
        files.write(file, json.dumps(stored))

    def _load_runs(self, file: Path) -> None:
        stored = json.loads(file.read_text())
        runs = Run.load_each(stored["runs"])
        self.began = stored["began"]
        self.searched.update(stored["searched"])
        self._runs.update(runs)
        for tree, check in stored["last"]:
            self.last_runs[check["shell"]] = LastRun(tree, Check.load(check))

    def _save_runs(self, file: Path) -> None:
        runs = {key: run.dump() for key, run in self._runs.items()}
        last_runs = [(run.tree, run.check.dump()) for run in self.last_runs.values()]
        searched = sorted(self.searched)
        stored = {"runs": runs, "last": last_runs, "began": self.began, "searched": searched}
        files.write(file, json.dumps(stored))

    @contextmanager
    def swapping_trees(
        self, tree: str, *, committed: bool, work: Collection[str] = ()
    ) -> Iterator[None]:
        """Let `run` swap other trees into the working tree, which now holds `tree`.

        Here and in `run`, "" means the working tree as it is. `work` lists the paths whose changes
        are being tested.
        """
        self._stack = [tree]
        self._swapped = []
        self.committed = committed
        with trees.scratch(self.repo) as folder:
            self._watch = TreeWatch(self.repo, folder, tree, work, self.generated)
            try:
                yield
            finally:
                self._unwind(0)

    @contextmanager
    def observing(
        self, tree: str | None = None, lines: Mapping[str, list[int]] | None = None
    ) -> Iterator[None]:
        """Make the runs in a block under their recorders, so that each `Run` has its `seen`.

        With `tree`, only the runs on that tree are observed. `lines` has the line numbers of
        interest in each source file. A command that cannot be recorded runs as usual.
        """
        outer = self._observer
        self._observer = Observer(tree, dict(lines or {}))
        try:
            yield
        finally:
            self._observer = outer

    @contextmanager
    def unobserved(self) -> Iterator[None]:
        """Make the runs in a block with no recorder, even inside `observing`."""
        outer = self._observer
        self._observer = None
        try:
            yield
        finally:
            self._observer = outer

    def run(
        self,
        tree: str,
        check: Check,
        setup: Sequence[str] = (),
        again: int = 0,
        within: float | None = None,
        recording: RecordingRequest | None = None,
    ) -> Run:
        """Run a check on a tree, or return the cached result of the same run.

        `again` is part of the cache key, so pass a new number to force a repeat. `within` is a
        shorter time limit. A run with an overlay is of other code than the tree's, so it is not
        cached, and its time says nothing of the check's.
        """
        key = self._key(tree, check, setup, again)
        seconds = within or self.clock.limit
        earlier = self._runs.get(key)
        observer = self._observer_of(tree, check, recording)
        if earlier and not recording:
            had_less_time = earlier.timed_out and earlier.seconds < _RETRY_SHARE * seconds
            is_unobserved = observer and not observer.has_seen(earlier)
            if not had_less_time and not is_unobserved:
                return earlier

        expected_seconds = self._durations.get(tuple(check.words), 1)
        if self.clock.has_progressed and expected_seconds > self.clock.left():
            raise Unfinished
        tree_to_swap_in, overlay = self.overlays.split(tree)
        self.prepare(tree_to_swap_in, setup)
        self.last_runs[check.shell] = LastRun(tree, check)
        if overlay:
            run = self._execute_with_overlay(check, seconds, overlay)
        elif observer:
            with observer.request(self.repo, tree, recording) as request:
                run = self._execute(check, seconds, request)
                run.seen = observer.read(request, tree, check)
        else:
            run = self._execute(check, seconds, recording)
        if not (recording and recording.overlay):
            self._runs[key] = run
            self._durations[tuple(check.words)] = run.seconds
        self.clock.has_progressed = True
        return run

    def _observer_of(
        self, tree: str, check: Check, recording: RecordingRequest | None
    ) -> Observer | None:
        """Return the observer of a run, if one is asked for and the run can be observed."""
        if not self._observer or self._observer.tree not in (None, tree):
            return None
        if recording and (recording.calls or recording.overlay):
            return None
        if running.records(self.repo.root, check.command) is Detail.GUESS:
            return None
        return self._observer

    def run_recorded(self, check: Check, recording: RecordingRequest) -> Run:
        """Run a check under its recorder, on the user's own tree."""
        return self.run(self.original_tree, check, recording=recording)

    def observed_runs(self, tree: str, lines: Mapping[str, list[int]]) -> list[Run]:
        """Return the runs on a tree that were observed for these lines, in this call or before."""
        observer = Observer(tree, lines)
        runs = filter(observer.has_seen, self._runs.values())
        return [run for run in runs if run.seen and run.seen.tree == tree]

    def longest_run(self) -> float:
        """Return the seconds of the longest run so far that came to an end."""
        return max((run.seconds for run in self._runs.values() if not run.timed_out), default=0)

    def earlier_run(self, tree: str, check: Check, setup: Sequence[str]) -> Run | None:
        """Return the first run of a check on a tree, if it has been made."""
        return self._runs.get(self._key(tree, check, setup, 0))

    def usual_time(self, check: Check) -> float | None:
        """Return the longest that a check has taken, on any tree, in a run where a test passed."""
        prefix = _key_prefix(check)
        durations = []
        for key, run in self._runs.items():
            has_pass = run.passed or not run.code
            if key.startswith(prefix) and has_pass and not run.timed_out:
                durations.append(run.seconds)
        return max(durations, default=None)

    def try_run(self, tree: str, check: Check, seconds: float) -> Run | None:
        """Make an optional run in at most `seconds`, or return None if no time is left."""
        available = min(self.clock.limit, seconds, self.clock.left())
        within = max(_SHORTEST_RUN_SECONDS, available)
        try:
            return self.run(tree, check, within=within)
        except Unfinished:
            return None

    def forget(self, tree: str, check: Check, setup: Sequence[str] = ()) -> None:
        """Drop a run from the cache, so that the next one really runs and builds."""
        self._runs.pop(self._key(tree, check, setup, 0), None)

    def prepare(self, tree: str, setup: Sequence[str]) -> None:
        """Swap a tree in, and run its setup operations unless they were the last to run."""
        self._swap_in(tree)
        if not setup or self._last_setup == (tree, list(setup)):
            return
        self._last_setup = None
        for shell in setup:
            self.operations_run.append(shell)
            run = self._execute(Check(shell), self.clock.limit)
            if run.timed_out:
                raise NoProof(Verdict.TIMED_OUT, self.timeout_message(run.line))
            if run.code:
                output = tail(run.output, _SETUP_OUTPUT_CHARACTERS)
                raise NoProof(Verdict.COULD_NOT_RUN, f"`{shell}` failed:\n{output}")
        self._last_setup = (tree, list(setup))

    def timeout_message(self, line: str, within: float | None = None) -> str:
        """Return the message that tells the user that a run timed out."""
        seconds = round(within or self.clock.limit, 1)
        what = f"`{short(line, _REPORTED_LINE_CHARACTERS)}`"
        if not running.is_command(line):
            what = "A run of some tests"
        return (
            f"{what} did not finish in "
            f"{seconds:g} s and was stopped. Run it by hand to see whether it hangs. "
            "If it is only slow, allow it longer with `--timeout SECONDS`."
        )

    @property
    def original_tree(self) -> str:
        """Return the tree that the user has when nothing is swapped in."""
        return self._stack[0]

    def _key(self, tree: str, check: Check, setup: Sequence[str], again: int) -> str:
        tree_id = tree or self._watch.writes.digest()
        return _key_prefix(check) + json.dumps([tree_id, list(setup), again])

    def _swap_in(self, tree: str) -> None:
        """Put a tree in the working tree."""
        if tree == self._stack[-1]:
            return
        # The first swap stays underneath, since later trees differ from it by only a few files.
        swaps = len(self._stack) - 1
        depth = 0 if tree == self.original_tree else min(swaps, 1)
        self._unwind(depth)
        if tree == self._stack[-1]:
            return

        changes = trees.changes(self.repo, self._stack[-1], tree)
        self._require_outside_toolkit(changes)
        # This is outside the `try`, since another git that holds the lock is no fault of the tree.
        locks.take_index(self.repo)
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
        """Undo swaps until only `depth` of them are left."""
        try:
            self._settle_generated()
        finally:
            self.journal.unwind(depth)
            for paths in self._swapped[depth:]:
                self._watch.note_swap(paths)
            del self._stack[depth + 1 :]
            del self._swapped[depth:]

    def _settle_generated(self) -> None:
        """Restore generated files that a run changed during a proof or a swap. Leave the others."""
        written = self._watch.regenerated
        self._watch.regenerated = set()
        to_undo = written if self.committed else written & self._swapped_paths()
        self.regenerated |= written - to_undo
        restored = self.undo_generated(self._stack[-1], to_undo)
        self._watch.note_swap(restored)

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

    def _swapped_paths(self) -> set[str]:
        return set().union(*self._swapped)

    def _require_outside_toolkit(self, paths: Collection[str]) -> None:
        if self.repo.root not in LIBRARY.parents:
            return
        if any(LIBRARY in (self.repo.root / path).parents for path in paths):
            reason = (
                "This would change the files that the toolkit is running from. Use a copy of it "
                "from outside the clone, such as the plugin installed from a git URL."
            )
            raise NoProof(Verdict.COULD_NOT_RUN, reason)

    def _execute_with_overlay(self, check: Check, limit: float, overlay: dict[str, str]) -> Run:
        paths = self.repo.files(self._stack[-1])
        tests = [path for path in paths if self.repo.kinds.of(path) is Kind.TEST]
        with trees.scratch(self.repo) as folder:
            request = RecordingRequest(folder, self.repo.root, [], [], tests, overlay=overlay)
            run = self._execute(check, limit, request)
            return replace(run, ignored_overlay=not request.overlaid())

    def _execute(
        self, check: Check, limit: float, recording: RecordingRequest | None = None
    ) -> Run:
        """Run a check on the tree that is in place, and refuse if that changes meanwhile."""
        tree = self._stack[-1]
        seconds = min(limit, self.clock.left())
        line = check.shell
        if self.names_tests and check.words:
            line = running.as_typed(self.repo.root, check.command, check.words)
        self.report(f"running {short(line, _REPORTED_LINE_CHARACTERS)}")
        began = time.monotonic()
        timeout = max(seconds, _SHORTEST_RUN_SECONDS)
        run = running.run(self.repo.root, check.command, check.words, timeout, recording)
        run = replace(masked(run), seconds=time.monotonic() - began)

        runner = running.launch_of(self.repo.root, check.command).runner
        self._watch.expect_rewrites(runner.rewrites)
        rewritten = self._watch.require_unchanged(check.shell, tree, self._swapped_paths())
        if run.timed_out and seconds < _FAIR_SHARE * limit and self.clock.has_progressed:
            raise Unfinished
        # A file that was written with the same bytes may have been edited and restored during the
        # run. So the run is repeated the first time that this happens to each file.
        if rewritten - self._rewritten and not run.timed_out:
            self._rewritten |= rewritten
            if recording:
                recording.clear()
            return self._execute(check, limit, recording)
        return replace(run, regenerates=bool(rewritten))


def _key_prefix(check: Check) -> str:
    """Return the text that begins the key of each of a check's runs."""
    return json.dumps([check.shell, check.words])


def masked(run: Run) -> Run:
    """Mask the secrets in a run, since failing tests print their settings and runs are quoted."""
    failed = {test: _masked_failure(failure) for test, failure in run.failed.items()}
    errors = [_masked_failure(error) for error in run.errors]
    complaints = [mask(complaint) for complaint in run.complaints]
    return replace(
        run, output=mask(run.output), failed=failed, errors=errors, complaints=complaints
    )


def _masked_failure(failure: Failure) -> Failure:
    return replace(failure, message=mask(failure.message))
