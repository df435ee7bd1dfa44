"""Records a part of the suite for a draft, which never waits for a long one."""

from __future__ import annotations

import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import zip_longest

from rolling.exercises.proof import Check
from rolling.exercises.running.check_runner import CheckRunner, masked
from rolling.exercises.running.recorder import SHORT_SECONDS, Recorder
from rolling.exercises.running.safe_tests import SafeTests, off_services
from rolling.languages import running
from rolling.languages.recorders import RecordingRequest
from rolling.languages.results import Command, Run
from rolling.maps.model import Map
from rolling.recording.durations import Durations
from rolling.recording.questions import Question
from rolling.recording.reach import Reach
from rolling.text import counted

_SPREAD_SECONDS = 30
_GOAL_SECONDS = 14
_NEEDED_SECONDS = 28
_LONGEST_RUN_SECONDS = 60  # What a run has recorded by the time that it is stopped is kept.
_LEAST_RUN_SECONDS = 10  # With less time than this left in the call, no run is begun.
_REST_SECONDS = 5  # If the first run shows that all the rest take no longer, they follow it.
_FILES_FOR_A_GOAL = 12
_FILES_A_GOAL_NEEDS = 3
_FILES_IN_A_SPREAD = 10  # A file that would leave no time for so many comes late in a spread.


class InPlaceRunner(CheckRunner):
    """Records on the tree as it stands. It needs no lock, as it writes nothing in the clone."""

    def run_recorded(self, check: Check, recording: RecordingRequest) -> Run:
        seconds = min(self.clock.limit, max(self.clock.left(), 1), _LONGEST_RUN_SECONDS)
        began = time.monotonic()
        run = running.run(self.repo.root, check.command, check.words, seconds, recording)
        return replace(masked(run), seconds=time.monotonic() - began)


class Sampler:
    """Chooses test files and records them. `runs` has the runs so far, by their shells."""

    def __init__(self, runner: InPlaceRunner, map_: Map, commands: Mapping[str, Command]) -> None:
        repo = runner.repo
        self._runner = runner
        self._reach = Reach(repo, map_.never_run)
        self._safe = SafeTests(
            repo, off_services(commands), map_.destructive_shells, map_.never_run, repo.head()
        )
        self._recorder = Recorder(runner, self._reach, self._safe)
        self._done: set[str] = set()
        self.runs: dict[str, list[Run]] = {}

    def record(self, goal: str) -> None:
        """Record a short suite whole, or else the goal's files, or else some from all over."""
        began = time.monotonic()
        self._forget_stopped_starts()
        wanted = self._whole(SHORT_SECONDS)
        if not wanted:
            question, likeliest = self._ask(goal)
            if self._sample_for_goal(question, likeliest):
                self._record_if_quick(likeliest)
                return
            wanted = self._for_goal(likeliest)
        # Until something has run, times are only guessed from sizes, and may be far too long.
        if wanted:
            # Where the runner is slow to start, as in a long build, quick tests are slow too.
            if self._run(wanted) and Durations(self._reach).start <= _GOAL_SECONDS:
                self._run(self._whole(_REST_SECONDS))
        elif self._run(self._spread(_SPREAD_SECONDS)):
            left = _SPREAD_SECONDS - (time.monotonic() - began) - Durations(self._reach).start
            rest = self._whole(max(left, _REST_SECONDS))
            self._run(rest or self._spread(left if left > _REST_SECONDS else 0))

    def record_for_goal(self, goal: str) -> None:
        """Record only the files that a goal points at."""
        question, likeliest = self._ask(goal)
        if self._sample_for_goal(question, likeliest):
            self._record_if_quick(likeliest)
        else:
            self._run(self._for_goal(likeliest))

    def _forget_stopped_starts(self) -> None:
        """Drop the records of each command that has only been stopped before its first test ended.

        That time may have gone on a build which is cached by now, so it says nothing of the tests.
        """
        recording = self._reach.recording
        for paths in self._safe.by_command(self._recorder.recordable).values():
            records = [recording.files[path] for path in paths if path in recording.files]
            if not any(record.test_count for record in records):
                for record in records:
                    if record.stopped_after:
                        recording.forget(record.path)

    def _record_if_quick(self, likeliest: list[str]) -> None:
        """Record the suite, or else the goal's files, if a sample has shown that to be quick."""
        has_passed = any(run.passed for runs in self.runs.values() for run in runs)
        start = Durations(self._reach).start
        if has_passed and start <= _REST_SECONDS:
            needed = self._recorder.missing(likeliest[:_FILES_A_GOAL_NEEDS])
            self._run(self._whole(SHORT_SECONDS) or self._fitting(needed, _REST_SECONDS))

    def _ask(self, goal: str) -> tuple[Question, list[str]]:
        """Return a goal as a question, and the test files that it points at, best first."""
        question = Question(self._reach, goal)
        return question, question.test_files() if question.terms else []

    def _sample_for_goal(self, question: Question, likeliest: list[str]) -> bool:
        """If the goal's best test file is slow, record single tests. Say whether that was so."""
        missing = self._recorder.missing(likeliest[:_FILES_A_GOAL_NEEDS])
        if not missing:
            return False
        runs = self._recorder.record_sample(missing, question.relevance, _GOAL_SECONDS)
        for shell, its_runs in runs.items():
            self.runs.setdefault(shell, []).extend(its_runs)
        return self._recorder.is_sampled(missing[0])

    def unrecorded(self) -> int:
        """Count the test files that a later draft could record."""
        return len(self._recorder.missing())

    def _run(self, paths: list[str]) -> bool:
        """Record these files, in one run for each command, and say whether any test passed."""
        has_passed = False
        for key, its_paths in self._safe.by_command(paths).items():
            if self._runner.clock.left() < _LEAST_RUN_SECONDS:
                break
            shell = self._safe.commands[key].shell
            self._runner.report(f"recording {counted(len(its_paths), 'test file')} with {shell}")
            checks = self._recorder.selection.of_files(its_paths)
            runs = self._recorder.run_recorded(checks, its_paths)
            self.runs.setdefault(shell, []).extend(runs)
            self._done.update(its_paths)
            has_passed = has_passed or any(run.passed for run in runs)
        return has_passed

    def _missing(self, paths: Collection[str]) -> list[str]:
        """Return the files with no fresh record, and those in which nothing passed last time."""
        unrecorded = set(self._recorder.missing(paths))
        missing = [path for path in paths if path in unrecorded or self._has_only_failed(path)]
        return [path for path in missing if path not in self._done]

    def _has_only_failed(self, path: str) -> bool:
        recording = self._reach.recording
        if not recording.files[path].problem:
            return False
        return all(test.failed for test in recording.tests_of(path))

    def _whole(self, seconds: float) -> list[str]:
        """Return all that is missing if it should take no longer than this, or else nothing."""
        missing = self._missing(self._recorder.recordable)
        return missing if Durations(self._reach).of(missing) <= seconds else []

    def _for_goal(self, ranked: list[str]) -> list[str]:
        """Return the files that a goal points at, or none if the likeliest are recorded."""
        likeliest = [path for path in ranked if path in self._recorder.recordable]
        if not self._missing(likeliest[:_FILES_A_GOAL_NEEDS]):
            return []
        # A runner picks its own order, so on a slow suite the others could crowd out the best.
        best, *others = self._missing(likeliest[:_FILES_FOR_A_GOAL])
        durations = Durations(self._reach)
        chosen = [best]
        # A long file of quick tests is guessed to be slow, so the next best get more time.
        needed = [path for path in others if path in likeliest[:_FILES_A_GOAL_NEEDS]]
        chosen += self._fitting(needed, _NEEDED_SECONDS - durations.of(chosen))
        rest = [path for path in others if path not in needed]
        return chosen + self._fitting(rest, _GOAL_SECONDS - durations.of(chosen))

    def _spread(self, seconds: float) -> list[str]:
        """Return missing files from all over the project, which should take about so long."""
        durations = Durations(self._reach)

        def promise(path: str) -> tuple[bool, float]:
            """Put much-tested code first, as long as its tests leave time for others."""
            its_seconds = durations.of([path])
            if its_seconds > _SPREAD_SECONDS / _FILES_IN_A_SPREAD:
                return True, its_seconds
            return False, -self._reach.working.size(path)

        missing = sorted(self._missing(self._recorder.recordable), key=promise)
        return self._fitting(_by_turns(missing, level=0), seconds)

    def _fitting(self, paths: list[str], seconds: float) -> list[str]:
        """Return the files in order, passing over each for which too little of the time is left."""
        durations = Durations(self._reach)
        chosen = []
        for path in paths:
            if durations.of([path]) < seconds:
                chosen.append(path)
                seconds -= durations.of([path])
        return chosen


def _by_turns(paths: list[str], level: int) -> list[str]:
    """Take a file from each folder in turn, and likewise within each. Files keep their order."""
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        folders = path.split("/")[:-1]
        by_folder.setdefault("/".join(folders[level : level + 1]), []).append(path)
    queues = []
    for folder, inside in by_folder.items():
        queues.append(_by_turns(inside, level + 1) if folder else inside)
    taken: list[str] = []
    for turn in zip_longest(*queues):
        taken += filter(None, turn)
    return taken
