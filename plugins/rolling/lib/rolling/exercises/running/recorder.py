"""Records which functions tests call, in batches (slices), most relevant test files first."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from rolling import languages
from rolling.exercises.proof import Check
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.exercises.running.safe_tests import SafeTests
from rolling.exercises.running.selection import Selection
from rolling.exercises.running.time_outs import MORE_TIME
from rolling.git import trees
from rolling.languages import Kind, running
from rolling.languages.protocols import Runner
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Run, without_case
from rolling.languages.source import IDENTIFIER
from rolling.recording import branches, calls, reading
from rolling.recording.branches import Branch
from rolling.recording.calls import TracedCall
from rolling.recording.durations import Durations
from rolling.recording.guess import subject_of
from rolling.recording.model import RecordedFile, RecordedTest, path_of
from rolling.recording.reach import Reach
from rolling.recording.working_files import WorkingFiles
from rolling.text import counted

SHORT_SECONDS = 20  # Tests that take at most this long are run without asking the user.
_SLICE_SHARE = 0.5  # fraction of the time limit for one slice, since estimates can be far off
# A slice is left for the next call if the time left is under this many runner start-ups.
_STARTS_LEFT = 4
_SEARCH_SLICE_SECONDS = 10
_MOST_SEARCH_SLICES = 3
_SLOW_FILE_SECONDS = 10
_MOST_WHOLE_FILES = 12
_MOST_SAMPLED_FILES = 30
_MOST_SAMPLED_TESTS = 16

Relevance = Callable[[str, str], float]  # It scores a test by its id and its source.


@dataclass(frozen=True)
class TracedTest:
    """A run of one test, and the calls that it made."""

    run: Run
    detail: Detail
    calls: list[TracedCall]
    is_cut: bool = False  # it made too many calls, so the list is truncated
    branches: list[Branch] = field(default_factory=list)  # those of the function that was watched


class Recorder:
    """Runs tests under their recorders. Use it inside `check_runner.swapping_trees`."""

    def __init__(self, check_runner: CheckRunner, reach: Reach, safe: SafeTests) -> None:
        self._check_runner = check_runner
        self._safe = safe
        self.reach = reach

    @property
    def selection(self) -> Selection:
        """A `Selection` that uses everything recorded so far."""
        return Selection(self._safe, Durations(self.reach), self._check_runner.workers)

    @cached_property
    def recordable(self) -> dict[str, Detail]:
        """Map each recordable test file to the level of detail that its recorder gives."""
        found: dict[str, Detail] = {}
        for key, paths in self._safe.by_command(self.reach.test_files).items():
            detail = running.records(self._safe.repo.root, self._safe.commands[key])
            if detail is not Detail.GUESS and self._safe.checks(paths[:1]):
                found.update(dict.fromkeys(paths, detail))
        return found

    def runner_of(self, path: str) -> Runner:
        """Return the runner of a test file that can be recorded."""
        [key] = self._safe.by_command([path])
        return running.launch_of(self._safe.repo.root, self._safe.commands[key]).runner

    def missing(self, paths: Collection[str] | None = None) -> list[str]:
        """Return the recordable files among `paths` (default: all) with no up-to-date record."""
        missing = []
        for path in self.recordable if paths is None else paths:
            if path in self.recordable and not self._is_settled(path):
                missing.append(path)
        return missing

    def _is_settled(self, path: str) -> bool:
        if not self.reach.is_fresh(path) or self.is_sampled(path):
            return False
        stopped_after = self.reach.recording.files[path].stopped_after
        return not stopped_after or self._check_runner.clock.limit <= MORE_TIME * stopped_after

    def fill(self, paths: Collection[str] | None = None) -> None:
        """Record these files, or all of them, and raise `Unfinished` if time runs out first."""
        clock = self._check_runner.clock
        # Prevents a loop: a test that rewrites code that it calls is always stale.
        done: set[str] = set()
        while True:
            missing = [path for path in self.missing(paths) if path not in done]
            if not missing:
                return
            durations = Durations(self.reach)
            if clock.has_progressed and clock.left() < min(
                clock.limit, _STARTS_LEFT * durations.start
            ):
                raise Unfinished
            group = next(durations.slices(missing, _SLICE_SHARE * min(clock.limit, clock.left())))
            was_stopped = self.record(group)
            if len(group) == 1 or not was_stopped:
                done.update(group)

    def record_tests_reaching(self, places: Collection[str], is_enough: Callable[[], bool]) -> None:
        """Record a slice of the tests that may reach `places`, and a few more until `is_enough`.

        A resumed call adds no slice to one that was enough. New tests would start its proof anew.
        """
        searched = self._check_runner.searched
        if searched.issuperset(places) and is_enough():
            return
        searched.update(places)
        subjects = {subject_of(path_of(place)) for place in places}
        for _ in range(_MOST_SEARCH_SLICES):
            if self.fill_if_short():
                return
            candidates = self.missing([file.path for file in self.reach.files(places)])
            # A module's own test file comes before one that was seen to reach it from afar.
            candidates.sort(key=lambda path: subject_of(path) not in subjects)
            if not candidates:
                return
            relevance = partial(_weight_of_names, self.reach.names_leading_to(places))
            if not self.record_sample(candidates, relevance, _SEARCH_SLICE_SECONDS):
                self.record(next(Durations(self.reach).slices(candidates, _SEARCH_SLICE_SECONDS)))
            if is_enough():
                return

    def record_most_relevant(self, paths: list[str], relevance: Relevance, seconds: float) -> None:
        """Record what should fit in `seconds` of these files, which come best first."""
        missing = self.missing(paths)
        if not missing or self.record_sample(missing, relevance, seconds):
            return
        # Whole files are recorded only from among the best few, so that a question asked again
        # records nothing more.
        best = self.missing(paths[:_MOST_WHOLE_FILES])
        if best and not self.is_sampled(best[0]):
            self.fill(next(Durations(self.reach).slices(best, seconds)))

    def record_sample(
        self, paths: list[str], relevance: Relevance, seconds: float
    ) -> dict[str, list[Run]]:
        """If the first file is slow, record the most relevant tests. Return any runs by shell."""
        durations = Durations(self.reach)
        if durations.of(paths[:1]) <= _SLOW_FILE_SECONDS:
            return {}
        [its_paths, *_] = self._safe.by_command(paths[:_MOST_SAMPLED_FILES]).values()
        ids, total = self._most_relevant_tests(its_paths, relevance, seconds)
        checks = self.selection.of_tests(ids, total)
        if not checks or any(check.whole_words is None for check in checks):
            return {}
        count = sum(map(len, ids.values()))
        self._check_runner.report(f"recording {counted(count, 'test')}")
        return {checks[0].shell: self.run_recorded(checks, list(ids))}

    def _most_relevant_tests(
        self, paths: list[str], relevance: Relevance, seconds: float
    ) -> tuple[dict[str, list[str]], float]:
        """Return the best tests that are not recorded yet, by file, and their estimated time."""
        durations = Durations(self.reach)
        scored = []
        seconds_per_test = {}
        for path in paths:
            scores = self._score_tests(path, relevance)
            seconds_per_test[path] = durations.of([path]) / max(1, len(scores))
            scored += [(score, path, test) for test, score in scores.items() if score]
        scored.sort(key=lambda entry: -entry[0])

        ids: dict[str, list[str]] = {}
        total = 0.0
        for _, path, test in scored[:_MOST_SAMPLED_TESTS]:
            if total > seconds:
                break
            total += seconds_per_test[path]
            if not self._is_recorded(path, test):
                ids.setdefault(path, []).append(test)
        return ids, total

    def _score_tests(self, path: str, relevance: Relevance) -> dict[str, float]:
        """Return the relevance of each test whose id can be read from the source."""
        text = self.reach.working.text(path)
        runner = self.runner_of(path)
        scores = {}
        for definition in languages.of(path).definitions(text):
            test_id = runner.test_id(definition)
            if test_id:
                scores[test_id] = relevance(test_id, text[definition.start : definition.end])
        return scores

    def is_sampled(self, path: str) -> bool:
        """Say whether some of a file's tests, and not all, have an up-to-date record."""
        return self.reach.is_fresh(path) and self.reach.recording.files[path].is_sample

    def _is_recorded(self, path: str, id_ending: str) -> bool:
        tests = self.reach.recording.tests_of(path) if self.is_sampled(path) else []
        return any(without_case(test.id).endswith(id_ending) for test in tests)

    def fill_if_short(self) -> bool:
        """Record all that is missing if that should be quick, and say whether it was."""
        if Durations(self.reach).of(self.missing()) > SHORT_SECONDS:
            return False
        self.fill()
        return True

    def record(self, paths: Collection[str]) -> bool:
        """Run and record some files, and say whether a run had to be stopped."""
        done = len(self.recordable) - len(self.missing())
        progress = f"{done} of {len(self.recordable)} are done"
        self._check_runner.report(f"recording {counted(len(paths), 'test file')} ({progress})")
        runs = []
        for its_paths in self._safe.by_command(paths).values():
            checks = self.selection.of_files(its_paths)
            for check, run in zip(checks, self.run_recorded(checks, its_paths)):
                runs.append(run)
                # Outside a proof it may be the learner's work that hangs, which `verify` must see.
                if run.timed_out and self._check_runner.committed:
                    self._check_runner.time_outs.note(check, run.seconds)
        return any(run.timed_out for run in runs)

    def run_recorded(self, checks: list[Check], paths: list[str]) -> list[Run]:
        """Run the checks of one command's test files, and store what each file reached."""
        if not checks:
            return []
        command = checks[0].command
        if not all(check.words for check in checks):  # The command can only run all of its tests.
            by_key = self._safe.by_command(self.recordable).items()
            paths = next(each for key, each in by_key if self._safe.commands[key] == command)
        with self._request(paths, calls=False) as request:
            runs = [self._check_runner.run_recorded(check, request) for check in checks]
            for record, tests in reading.records(request, self.recordable[paths[0]], _as_one(runs)):
                if checks[0].whole_words is None:
                    self.reach.recording.save(record, tests)
                else:
                    self._add_to_sample(record, tests)
        self.reach.recording.trim()
        return runs

    def _add_to_sample(self, record: RecordedFile, tests: list[RecordedTest]) -> None:
        """Store some tests of a file, together with those of an earlier sample."""
        recording = self.reach.recording
        if self.is_sampled(record.path):
            tests = recording.tests_of(record.path) + tests
            record = reading.merged(recording.files[record.path], record, tests)
        share = len(tests) / max(1, len(self._score_tests(record.path, lambda _id, _text: 0)))
        size = round(self.reach.working.size(record.path) * min(1, share))
        recording.save(replace(record, is_sample=True, size=size), tests)

    def trace(
        self, path: str, test_id: str, overlay: Mapping[str, str] | None = None, watched: str = ""
    ) -> TracedTest:
        """Run one test, or a whole file if the id is empty, and return its calls.

        See `RecordingRequest` for `overlay`. `watched` is a function whose branches are wanted.
        """
        detail = self.recordable[path]
        checks = self.selection.of_tests({path: [test_id]}, seconds=0)
        lines = (
            {path_of(watched): branches.lines_of(self.reach.working, watched)} if watched else {}
        )
        with self._request([path], calls=True, only=test_id) as plain_request:
            request = replace(plain_request, overlay=overlay or {}, lines=lines)
            run = _as_one([self._check_runner.run_recorded(check, request) for check in checks])
            # A runner that selects by title may have run other tests, whose lines would count too.
            is_alone = not test_id or len(run.passed) + len(run.failed) == 1
            seen = self._branches(request, watched) if watched and is_alone else []
            if detail is Detail.CALLS:
                events = list(request.events())
                traced = calls.from_events(events, WorkingFiles(request.root, overlay))
                is_cut = any("cut" in event for event in events)
                return TracedTest(run, detail, traced, is_cut, seen)
            [(_, tests)] = reading.records(request, detail, run)
        own = [test for test in tests if test.id == test_id] or tests
        return TracedTest(run, detail, calls.from_record(own[0]) if own else [], branches=seen)

    def _branches(self, request: RecordingRequest, function: str) -> list[Branch]:
        path = path_of(function)
        if path not in request.watched():
            return []
        unrun = (request.unrun() or {}).get(path, [])
        return branches.of(self.reach.working, function, request.executed(path), unrun)

    @contextmanager
    def _request(
        self, tests: list[str], *, calls: bool, only: str = ""
    ) -> Iterator[RecordingRequest]:
        repo = self._safe.repo
        sources = []
        helpers = []
        for path in filter(languages.is_code, self.reach.paths):
            if repo.kinds.of(path) is Kind.SOURCE:
                sources.append(path)
            else:
                helpers.append(path)
        # The events have values that are not masked yet, so they go where a kill leaves nothing.
        with trees.scratch(repo) as folder:
            yield RecordingRequest(folder, repo.root, sources, helpers, tests, calls, only)


def _weight_of_names(weights: Mapping[str, float], _test_id: str, text: str) -> float:
    """Score a test by the names that its source uses."""
    return sum(weights.get(name, 0) for name in set(IDENTIFIER.findall(text)))


def _as_one(runs: list[Run]) -> Run:
    """Merge several runs of a command into one `Run`."""
    merged = replace(runs[0], passed=[], failed={}, errors=[], seconds=0)
    for run in runs:
        merged.passed += run.passed
        merged.failed.update(run.failed)
        merged.errors += run.errors
        merged.seconds += run.seconds
        merged.timed_out = merged.timed_out or run.timed_out
    return merged
