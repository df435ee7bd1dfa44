"""Finds the changed lines that no test executed, from the runs that `verify` has made."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

from rolling import languages
from rolling.exercises.running.judge import ids
from rolling.exercises.verifying import changed_code
from rolling.git import diffs, trees
from rolling.git.worktree import Snapshot
from rolling.languages.codebase import Codebase
from rolling.languages.results import Observation, Run
from rolling.recording.reach import Reach, Way
from rolling.recording.working_files import WorkingFiles
from rolling.records import Record
from rolling.tickets import moves

_MOST_FILES = 100  # A larger change is not one that anybody tests line by line.

_Lines = dict[str, list[int]]  # line numbers, by file


@dataclass
class Unrun(Record):
    """What the tests that were run did not execute of a change."""

    lines: _Lines = field(default_factory=dict)
    # These were not executed either, but may be by the tests in `waiting_for`, which were not run.
    in_doubt: _Lines = field(default_factory=dict)
    waiting_for: list[str] = field(default_factory=list)
    by_lines: list[str] = field(default_factory=list)  # the files in which each line was watched
    by_functions: list[str] = field(default_factory=list)  # those in which only calls were
    unseen: list[str] = field(default_factory=list)  # those of which nothing is known
    test_files: list[str] = field(default_factory=list)  # the tests on which all this rests
    test_count: int = 0


def changed_lines(repo: Codebase, base: str, work: Snapshot) -> _Lines:
    """Return the lines that a change adds or edits in the project's own code.

    Migrations are left out, since a test database is empty when they run.
    """
    paths = []
    for path, change in work.changes.items():
        is_code = repo.kinds.is_product(path) and languages.is_code(path)
        if change.new and is_code and not languages.is_migration(path):
            paths.append(path)
    paths = paths[:_MOST_FILES]
    changes = moves.followed(repo, base, work)
    moved = {path: changes[path].old for path in paths if changes[path] != work.changes[path]}
    before = trees.edited(repo, base, moved) if moved else base
    lines = {path: diffs.added_lines(repo, before, work.tree, path) for path in paths}
    return {path: numbers for path, numbers in lines.items() if numbers}


def find(reach: Reach, work: Snapshot, watched: _Lines, observed: list[Run]) -> Unrun:
    """Return what some runs left unexecuted of these lines. The learner's tree must be in place."""
    runs = _Runs(observed)
    unrun = Unrun(test_files=sorted(runs.files), test_count=len(runs.tests))
    for path, changed in watched.items():
        seen = runs.in_language_of(path)
        by_run = [each.unrun[path] for each in seen if each.unrun and path in each.unrun]
        if not seen:
            unrun.unseen.append(path)
            continue
        if by_run:
            unrun.by_lines.append(path)
            lines = sorted(set(changed).intersection(*by_run))
        else:
            unrun.by_functions.append(path)
            lines = _in_uncalled_functions(reach.working, path, changed, seen)

        for place, its_lines in _by_function(reach.working, path, lines).items():
            waiting_for = runs.left_out(reach, _ways_to(reach, work, path, place))
            found = unrun.in_doubt if waiting_for else unrun.lines
            found[path] = sorted(found.get(path, []) + its_lines)
            unrun.waiting_for += [each for each in waiting_for if each not in unrun.waiting_for]
    return unrun


class _Runs:
    """The runs in which a recorder saw tests, and which tests those were."""

    def __init__(self, observed: list[Run]) -> None:
        self._seen: list[Observation] = []
        self.tests: set[str] = set()
        self.files: set[str] = set()
        self._skipped: set[str] = set()
        self._whole_files: set[str] = set()
        for run in observed:
            if not run.seen or not run.seen.test_files:
                continue
            self._seen.append(run.seen)
            self.tests.update(ids(run))
            self.files.update(run.seen.test_files)
            self._skipped.update(run.skipped)
            if not run.seen.is_narrowed and not run.timed_out:
                self._whole_files.update(run.seen.test_files)

    def in_language_of(self, path: str) -> list[Observation]:
        """Return what was seen by the recorders that could have seen this file."""
        language = languages.of(path)
        return [each for each in self._seen if language in map(languages.of, each.test_files)]

    def left_out(self, reach: Reach, places: Collection[str]) -> list[str]:
        """Return the test files in which a test that may reach these places was not run."""
        done = self.tests | self._skipped
        unfinished = {test.path for test in reach.tests(places) if test.id not in done}
        paths = []
        for file in reach.files(places):
            record = reach.recording.files.get(file.path)
            has_every_test = record and not (record.is_sample or record.stopped_after)
            if file.way is Way.DIRECT and has_every_test:
                may_reach = file.path in unfinished
            else:
                may_reach = file.way is not Way.STARTUP  # Every run has had the start-up.
            if may_reach and file.path not in self._whole_files:
                paths.append(file.path)
        return paths


def _in_uncalled_functions(
    working: WorkingFiles, path: str, lines: list[int], seen: list[Observation]
) -> list[int]:
    """Return those of the lines that have code, and are in a function that nothing called."""
    called: set[str] = set()
    for observation in seen:
        called.update(observation.called, observation.called_around)
    code = dict(enumerate(working.code(path).split("\n"), start=1))
    uncalled = []
    for place, its_lines in _by_function(working, path, lines).items():
        if place != path and place not in called:
            uncalled += [line for line in its_lines if code.get(line, "").strip()]
    return uncalled


def _by_function(working: WorkingFiles, path: str, lines: list[int]) -> dict[str, list[int]]:
    """Group lines by their function, as `PATH#SYMBOL`. Those in none go under the path."""
    groups: dict[str, list[int]] = {}
    for line in lines:
        pointer = working.pointer([path, line, ""])
        place = pointer if pointer and working.function(pointer) else path
        groups.setdefault(place, []).append(line)
    return groups


def _ways_to(reach: Reach, work: Snapshot, path: str, place: str) -> list[str]:
    """Return the places through which an existing test could come to a place of the change.

    The recording knows nothing of new code, which a test reaches through any code that was edited.
    """
    old_text = trees.text(reach.repo, work.changes[path].old)
    old_functions = {f"{path}#{each.symbol}" for each in languages.of(path).functions(old_text)}
    if place in old_functions:
        return [place]
    return [place, *changed_code.places(reach.repo, work.changes)]
