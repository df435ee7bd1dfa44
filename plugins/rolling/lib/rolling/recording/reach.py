"""Answers "which tests reach this code?" for mining, proofs, `verify`, tickets and traces.

A place is a function, as `PATH#SYMBOL`, or a whole file. Recorded test files are looked up, and the
rest are guessed from names. A stale record is still used, since what a test used to call is better
evidence than a guess.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache, cached_property
from pathlib import Path

from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.languages.services import is_never_run
from rolling.recording.guess import Guessed, Guesser, subject_of
from rolling.recording.model import RecordedFile, path_of
from rolling.recording.store import Recording, is_fresh
from rolling.recording.working_files import WorkingFiles
from rolling.system.places import state_dir

_MOST_LIKELY = 10  # guessed files for one place
_LIKELY_SHARE = 0.25  # of the best guess's score
_CHANCE_PER_HOP = 0.8


class Way(IntEnum):
    """How a test file reaches a place, from the strongest evidence to the weakest."""

    DIRECT = auto()  # one of its tests calls it
    FIXTURE = auto()  # it is called during test setup
    STARTUP = auto()  # it is called before any test, as in an import
    LIKELY = auto()  # not recorded, but one of the best guesses
    WEAK_GUESS = auto()  # not recorded, and a low-scoring guess

    @property
    def is_guess(self) -> bool:
        return self >= Way.LIKELY


@dataclass(frozen=True)
class ReachingFile:
    """A test file that reaches a place."""

    path: str
    way: Way
    depth: int = 0  # the smallest call depth at which one of its tests reaches the place


@dataclass(frozen=True)
class ReachingTest:
    """A recorded test that reaches a place by its own calls."""

    path: str
    id: str  # empty if the recorder cannot tell tests apart
    depth: int
    seconds: float
    failed: bool


class Reach:
    """Looks up which tests reach a place. Make a new one when the working tree changes."""

    def __init__(
        self,
        repo: Codebase,
        never_run: list[str] | None,
        changed: Collection[str] = (),
    ) -> None:
        """Open the recording. Edits to the `changed` files do not make a record stale."""
        self.repo = repo
        self.recording = Recording(Path(state_dir(str(repo.common_dir)), "recording"))
        self.working = WorkingFiles(repo.root)
        self._never_run = never_run
        self._changed = changed
        self._guessers: dict[str, Guesser] = {}  # cached by each path that the guesser covers
        self._guess = cache(self._make_guess)

    @cached_property
    def paths(self) -> list[str]:
        """The project's files, without the tests that are never run."""
        files = set(self.repo.unignored_files())
        paths = []
        for path in sorted(files):
            is_test = self.repo.kinds.of(path) is Kind.TEST
            if not (is_test and is_never_run(path, self._never_run, files)):
                paths.append(path)
        return paths

    @cached_property
    def test_files(self) -> list[str]:
        """The test files that may be run."""
        tests = [path for path in self.paths if self.repo.kinds.of(path) is Kind.TEST]
        return [path for path in tests if self.working.size(path)]

    def records(self) -> list[RecordedFile]:
        """Return the records of the test files that are still there and may be run."""
        stored = self.recording.files
        return [stored[path] for path in self.test_files if path in stored]

    def fresh_records(self) -> list[RecordedFile]:
        """Return the records that show the tests and the code as they are now."""
        return [record for record in self.records() if self.is_fresh(record.path)]

    def is_fresh(self, path: str) -> bool:
        """Say whether a test file's record is up to date with the test file and the code."""
        record = self.recording.files.get(path)
        return record is not None and is_fresh(record, self.working, self._changed)

    def is_known(self, path: str) -> bool:
        """Say whether the recording can answer for a test file, so that no guess is needed."""
        record = self.recording.files.get(path)
        is_whole = record and record.test_count and not (record.stopped_after or record.is_sample)
        return bool(is_whole) and self.is_fresh(path)

    def has_whole_record(self, path: str) -> bool:
        """Say whether all of a test file has been run under its recorder, however long ago."""
        return path in self.recording.files and not self.recording.files[path].is_sample

    def has_same_tests(self, path: str) -> bool:
        """Say whether a test file is unchanged since it was recorded, even if the code changed."""
        is_same = self.recording.files[path].digests[path] == self.working.digest(path)
        return is_same or path in self._changed

    def is_in_fixtures(self, path: str, places: Collection[str]) -> bool:
        """Say whether a recorded file reaches these places as its tests are set up or loaded."""
        record = self.recording.files[path]
        return bool(_matcher(places)([*record.fixtures, *record.startup]))

    def all_tests(self, path: str) -> list[ReachingTest]:
        """Return every test of a recorded file."""
        tests = self.recording.tests_of(path)
        return [ReachingTest(path, test.id, 0, test.seconds, test.failed) for test in tests]

    def files(self, places: Collection[str]) -> list[ReachingFile]:
        """Return the test files that reach any of these places, the most direct first."""
        recorded = self.recorded_files(places)
        named = {each.path for each in recorded}
        return recorded + [each for each in self.guessed_files(places) if each.path not in named]

    def recorded_files(self, places: Collection[str]) -> list[ReachingFile]:
        """Return the test files that were seen to reach any of these places."""
        in_places = _matcher(places)
        found = []
        for record in self.records():
            depths = [record.functions[each] for each in in_places(record.functions)]
            if depths:
                found.append(ReachingFile(record.path, Way.DIRECT, min(depths)))
            elif in_places(record.fixtures):
                found.append(ReachingFile(record.path, Way.FIXTURE))
            elif in_places(record.startup):
                found.append(ReachingFile(record.path, Way.STARTUP))
        subjects = {subject_of(path_of(place)) for place in places}

        def directness(file: ReachingFile) -> tuple[Way, int, bool]:
            return file.way, file.depth, subject_of(file.path) not in subjects

        return sorted(found, key=directness)

    def guessed_files(self, places: Collection[str]) -> list[ReachingFile]:
        """Return the test files that may reach these places, of those with no fresh record."""
        if self.test_files and all(map(self.is_known, self.test_files)):
            return []
        self.prepare({path_of(place) for place in places})
        scores: Counter[str] = Counter()
        likely: set[str] = set()
        for place in places:
            guessed = self._guess(place)
            scores.update(guessed.scores)
            likely.update(_likely(guessed))
        found = []
        for path, _ in scores.most_common():
            if not self.is_known(path):
                found.append(ReachingFile(path, Way.LIKELY if path in likely else Way.WEAK_GUESS))
        return sorted(found, key=lambda file: file.way)

    def tests(self, places: Collection[str]) -> list[ReachingTest]:
        """Return the recorded tests that call these places, with the smallest call depth first.

        Ties go to a file that is named after a place, and then to the one with the most such tests.
        """
        in_places = _matcher(places)
        found = []
        for file in self.recorded_files(places):
            if file.way is not Way.DIRECT:
                break
            for test in self.recording.tests_of(file.path):
                depths = [len(test.path_to(each)) - 1 for each in in_places(test.callers)]
                if depths:
                    found.append(
                        ReachingTest(file.path, test.id, min(depths), test.seconds, test.failed)
                    )
        alike = Counter((test.path, test.depth) for test in found)
        subjects = {subject_of(path_of(place)) for place in places}

        def directness(test: ReachingTest) -> tuple[bool, int, bool, int]:
            has_other_name = subject_of(test.path) not in subjects
            return test.failed, test.depth, has_other_name, -alike[test.path, test.depth]

        return sorted(found, key=directness)

    def names_leading_to(self, places: Collection[str]) -> dict[str, float]:
        """Return the names of these places and of their callers, weighted by how near each is."""
        self.prepare({path_of(place) for place in places})
        weights: dict[str, float] = {}
        for place in places:
            weights.update(self._guess(place).names)
        return weights

    def chance(self, function: str) -> float:
        """Estimate how likely it is that some test fails without a function."""
        if self.recorded_files([function]):
            return 1
        if not self.guessed_files([function]):
            return 0
        return _CHANCE_PER_HOP ** (self._guess(function).hops + 1)

    def share(self, function: str) -> float:
        """Estimate the fraction of all test files that reach a function."""
        recorded = self.recorded_files([function])
        if any(file.way is Way.STARTUP for file in recorded):
            return 0.9
        share = len(recorded) / (len(self.test_files) + 3)
        if self.guessed_files([function]):
            return max(share, self._guess(function).share)
        return share

    def prepare(self, paths: Collection[str]) -> None:
        """Preload the files near these paths in one batch, to speed up later lookups."""
        new = [path for path in paths if path not in self._guessers]
        if new:
            guesser = Guesser(self.repo.kinds, self.working, self.paths, new)
            self._guessers.update(dict.fromkeys(new, guesser))

    def _make_guess(self, place: str) -> Guessed:
        return self._guessers[path_of(place)].guess(place)


def _likely(guessed: Guessed) -> list[str]:
    best = guessed.scores.most_common(_MOST_LIKELY)
    return [path for path, score in best if score >= _LIKELY_SHARE * best[0][1]]


def _matcher(places: Collection[str]) -> Callable[[Collection[str]], list[str]]:
    """Return a filter that keeps the functions which are in these places."""
    functions = [place for place in places if path_of(place) != place]
    prefixes = tuple(f"{place}#" for place in places if path_of(place) == place)

    def pick(candidates: Collection[str]) -> list[str]:
        picked = [function for function in functions if function in candidates]
        if prefixes:
            picked += [function for function in candidates if function.startswith(prefixes)]
        return picked

    return pick
