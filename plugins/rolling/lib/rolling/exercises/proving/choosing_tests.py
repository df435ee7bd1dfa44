"""Chooses the tests that are to decide a start: as few as will do, and then whole files."""

from __future__ import annotations

from dataclasses import dataclass

from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.running.recorder import Recorder
from rolling.exercises.running.selection import Selection
from rolling.exercises.starts.protocol import Start
from rolling.git import trees
from rolling.languages import Kind
from rolling.recording.model import name_of
from rolling.recording.reach import Reach, ReachingTest, Way

# A rebuild is decided by the most direct tests, up to all of these. `verify` runs the others too.
_MOST_TESTS = 30
_MOST_SECONDS = 6
_MOST_FILES = 3
_MOST_GUESSED_FILES = 12


@dataclass(frozen=True)
class ChosenTests:
    """Test files to hold, and the tests in them to run. With no ids, the files are run whole."""

    paths: list[str]
    ids: dict[str, list[str]] | None = None
    seconds: float = 0

    def checks(self, selection: Selection) -> list[Check]:
        if self.ids is None:
            return selection.of_files(self.paths)
        return selection.of_tests(self.ids, self.seconds)


def for_function(recorder: Recorder, function: str) -> list[ChosenTests]:
    """Return the choices for a rebuild, recording the likeliest test files first if need be."""
    reach = recorder.reach
    recorder.fill_for([function], is_enough=lambda: bool(_fresh_tests(reach, function)))
    tests = _most_direct(_fresh_tests(reach, function))
    if tests:
        ids: dict[str, list[str]] = {}
        for test in tests:
            ids.setdefault(test.path, []).append(test.id)
        return [
            ChosenTests(list(ids), ids, sum(test.seconds for test in tests)),
            ChosenTests(list(ids)),
        ]

    files = reach.files([function])
    if not files:
        raise NoProof(Verdict.DOES_NOT_APPLY, _nothing_reaches(reach, function))
    likely = [file.path for file in files if file.way is not Way.POSSIBLE] or [files[0].path]
    more = [file.path for file in files[:_MOST_GUESSED_FILES]]
    return [ChosenTests(likely[:_MOST_FILES]), ChosenTests(more)]


def for_change(selection: Selection, start: Start, before: str) -> list[ChosenTests]:
    """Return the choices for a real change. `before` is the commit that it was made on.

    A test that was there before the change, just as it is now, passed without the change.
    """
    repo = selection.safe.repo
    held = [path for path, entry in start.held.items() if entry]
    tests = [path for path in held if repo.kinds.of(path) is not Kind.SUPPORT]
    old_names = {new: old for old, new in start.moved.items()}
    versions = {}
    for path in tests:
        old_path = old_names.get(path, path)
        old_entry = trees.entries(repo, before, [old_path]).get(old_path)
        versions[path] = (trees.text(repo, old_entry), trees.text(repo, start.held[path]))
    ids, seconds = selection.changed_tests(versions)
    if not ids or not all(ids.values()):
        return [ChosenTests(held)]
    return [ChosenTests(held, ids, seconds), ChosenTests(held)]


def failing(reach: Reach, function: str) -> list[str]:
    """Return the ids of the tests that reach a function, and fail with the code as it is."""
    tests = reach.tests([function])
    return [test.id for test in tests if test.failed and reach.is_fresh(test.path)]


def _fresh_tests(reach: Reach, function: str) -> list[ReachingTest]:
    return [
        test for test in reach.tests([function]) if not test.failed and reach.is_fresh(test.path)
    ]


def _most_direct(tests: list[ReachingTest]) -> list[ReachingTest]:
    chosen: list[ReachingTest] = []
    for test in tests[:_MOST_TESTS]:
        with_it = [*chosen, test]
        is_too_slow = sum(each.seconds for each in with_it) > _MOST_SECONDS
        if chosen and (is_too_slow or len({each.path for each in with_it}) > _MOST_FILES):
            break
        chosen.append(test)
    return chosen


def _nothing_reaches(reach: Reach, function: str) -> str:
    name = name_of(function)
    if reach.test_files and all(map(reach.is_known, reach.test_files)):
        return f"No test reaches `{name}`: all of them were run, and none called it."
    return f"No test names `{name}`, its callers or its file."
