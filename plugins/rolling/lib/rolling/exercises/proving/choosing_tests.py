"""Chooses the tests that prove a start: single tests first, and whole files as a fallback.

`for_function` and `for_change` each return a list of attempts, which the prover tries in order.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.running.recorder import Recorder
from rolling.exercises.running.selection import Selection
from rolling.exercises.starts.protocol import Start
from rolling.git import trees
from rolling.languages import Kind
from rolling.recording.model import name_of
from rolling.recording.reach import Reach, ReachingTest, Way


class Limits(NamedTuple):
    """The tests that call a function most directly are taken until any of these is reached."""

    tests: int
    seconds: float
    files: int


# `verify` also runs the remaining tests that reach the function.
FOR_REBUILD = Limits(tests=30, seconds=6, files=3)
# A hunt takes more, since a test that catches the bug and is not held would point to it.
FOR_HUNT = Limits(tests=50, seconds=8, files=10)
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


def for_function(recorder: Recorder, function: str, limits: Limits) -> list[ChosenTests]:
    """Return the attempts for a function, first recording the likeliest test files if needed."""
    reach = recorder.reach
    # Tests that only pass through the function check little of it, so direct ones are looked for.
    if all(test.depth > 0 for test in _passing_tests(reach, function)):
        recorder.record_tests_reaching(
            [function], is_enough=lambda: bool(_passing_tests(reach, function))
        )
    tests = _most_direct(_passing_tests(reach, function), limits)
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
    likely = [file.path for file in files if file.way is not Way.WEAK_GUESS] or [files[0].path]
    more = [file.path for file in files[:_MOST_GUESSED_FILES]]
    return [ChosenTests(likely[: limits.files]), ChosenTests(more)]


def for_change(selection: Selection, start: Start) -> list[ChosenTests]:
    """Return the attempts for a fix from history.

    The first has only the tests that are new or edited since the fix's parent. An unchanged test
    passed without the fix, so it is unlikely to go from red to green.
    """
    repo = selection.safe.repo
    held = [path for path, entry in start.held.items() if entry]
    tests = [path for path in held if repo.kinds.of(path) is not Kind.SUPPORT]
    versions = {}
    for path in tests:
        old_path = start.paths_in_parent.get(path, path)
        old_entry = trees.entries(repo, start.parent, [old_path]).get(old_path)
        versions[path] = (trees.text(repo, old_entry), trees.text(repo, start.held[path]))
    ids, seconds = selection.changed_tests(versions)
    if not ids or not all(ids.values()):
        return [ChosenTests(held)]
    return [ChosenTests(held, ids, seconds), ChosenTests(held)]


def failing(reach: Reach, function: str) -> list[str]:
    """Return the ids of the tests that reach a function, and fail with the code as it is."""
    tests = reach.tests([function])
    return [test.id for test in tests if test.failed and reach.is_fresh(test.path)]


def _passing_tests(reach: Reach, function: str) -> list[ReachingTest]:
    """Return the tests that reach a function and pass, according to up-to-date records."""
    return [
        test for test in reach.tests([function]) if not test.failed and reach.is_fresh(test.path)
    ]


def _most_direct(tests: list[ReachingTest], limits: Limits) -> list[ReachingTest]:
    chosen: list[ReachingTest] = []
    for test in tests[: limits.tests]:
        with_it = [*chosen, test]
        is_too_slow = sum(each.seconds for each in with_it) > limits.seconds
        if chosen and (is_too_slow or len({each.path for each in with_it}) > limits.files):
            break
        chosen.append(test)
    return chosen


def _nothing_reaches(reach: Reach, function: str) -> str:
    name = name_of(function)
    if reach.test_files and all(map(reach.is_known, reach.test_files)):
        return f"No test reaches `{name}`: all of them were run, and none called it."
    return f"No test names `{name}`, its callers or its file."
