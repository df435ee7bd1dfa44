"""Finds flows. A flow is an entry function that tests call, such as a view, and its callees."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from rolling import languages
from rolling.languages.source import whole_name
from rolling.recording.model import RecordedFile, RecordedTest, name_of, path_of, symbol_of
from rolling.recording.reach import Reach
from rolling.recording.working_files import WorkingFiles
from rolling.text import stems

# A function used by this fraction of all flows is a helper, and is left out of their steps.
_HELPER_SHARE = 0.25
_LEAST_SHARE_OF_LARGEST = 0.15
_LAST_PART = re.compile(r"::| > |[.#]")  # what comes before a test's own name in its id
_FEWEST_TO_TELL_HELPERS = 12
_SETUP_SHARE = 0.4  # of a file's tests
_FEWEST_ENDS_OF_SETUP = 3

_Steps = dict[str, int]


@dataclass(frozen=True)
class Passage:
    """The functions that one test called within a flow."""

    path: str  # the test's file
    test: RecordedTest
    steps: dict[str, int]  # the functions in the order of their first calls, each with its depth

    @property
    def name(self) -> str:
        """The test's name, in the form that `rolling trace --test` accepts."""
        return self.test.id or self.path


@dataclass(frozen=True)
class Flow:
    entry: str
    passages: list[Passage]  # passing tests first, then those with the most steps

    @property
    def functions(self) -> list[str]:
        """Every function that any of the tests called, in the order of `passages`."""
        steps: dict[str, int] = {}
        for passage in self.passages:
            steps.update(passage.steps)
        return list(steps)


def find(reach: Reach, records: list[RecordedFile]) -> list[Flow]:
    """Return the flows in these records, those with the most tests first."""
    by_entry = _passages_by_entry(reach, records)
    helpers = _helpers(by_entry)
    flows = []
    for entry, passages in by_entry.items():
        if reach.working.defines(entry):
            trimmed = [_without(passage, helpers - {entry}) for passage in passages]
            trimmed.sort(key=lambda passage: (passage.test.failed, -len(passage.steps)))
            flows.append(Flow(entry, trimmed))
    return sorted(flows, key=lambda flow: -len(flow.passages))


def through(reach: Reach, records: list[RecordedFile], function: str) -> list[Flow]:
    """Return the flows that reach a function, even those that no test is mainly about.

    A library that calls the project's rules or hooks one by one enters it anew for each, and `find`
    keeps only one of those entries for a test.
    """
    everywhere = _reached_everywhere(records)
    by_entry: dict[str, list[Passage]] = {}
    for record in records:
        if function not in record.functions:
            continue
        for test in reach.recording.tests_of(record.path):
            for steps in _ways(reach.working, test, everywhere):
                if function in steps:
                    by_entry.setdefault(_entry(steps), []).append(Passage(record.path, test, steps))
    return [Flow(entry, passages) for entry, passages in by_entry.items()]


def steps_of(reach: Reach, test: RecordedTest) -> dict[str, int]:
    """Return the steps of a test that has just run, whether or not it is in the recording."""
    everywhere = _reached_everywhere(reach.records())
    ways = _main_ways(test, _ways(reach.working, test, everywhere), setup=())
    if not ways:
        return {}
    steps = max(ways, key=len)
    entry = next(iter(steps))
    # Helpers are told by test files here, since counting by flows means reading every test.
    return _without(Passage("", test, steps), everywhere - {entry}).steps


def _passages_by_entry(reach: Reach, records: list[RecordedFile]) -> dict[str, list[Passage]]:
    everywhere = _reached_everywhere(records)
    tests_by_file = {}
    setup: set[str] = set()
    for record in records:
        tests = reach.recording.tests_of(record.path)
        ways = [_ways(reach.working, test, everywhere) for test in tests]
        tests_by_file[record.path] = zip(tests, ways)
        setup.update(_setup_calls(ways))
    by_entry: dict[str, list[Passage]] = {}
    for path, tests_and_ways in tests_by_file.items():
        file_words = stems(posixpath.basename(path))
        its_setup = {entry for entry in setup if _named_share(entry, file_words) < 1}
        for test, its_ways in tests_and_ways:
            for steps in _main_ways(test, its_ways, its_setup):
                by_entry.setdefault(_entry(steps), []).append(Passage(path, test, steps))
    return by_entry


def _ways(working: WorkingFiles, test: RecordedTest, everywhere: set[str]) -> list[_Steps]:
    """Return the steps under each function at which a test enters the project."""
    callees: dict[str, list[str]] = {}
    for function, caller in test.callers.items():
        callees.setdefault(caller, []).append(function)
    # If a test enters through middleware, its other calls are only setup.
    wrappers = [each for each in callees.get("", ()) if _may_wrap(working, each)]
    if test.id and everywhere.intersection(wrappers):
        callees[""] = wrappers
    entries = _entries(working, callees, everywhere, caller="")
    return [_steps_from(entry, callees, 0) for entry in entries]


def _setup_calls(ways_of_tests: list[list[_Steps]]) -> set[str]:
    """Return the entries that many of a file's tests call on their way to different things."""
    leads_to: dict[str, list[str]] = {}
    for ways in ways_of_tests:
        for steps in ways[:-1]:
            leads_to.setdefault(_entry(steps), []).append(_entry(ways[-1]))
    setup = set()
    for entry, ends in leads_to.items():
        is_common = len(ends) >= _SETUP_SHARE * len(ways_of_tests)
        if is_common and len(set(ends)) >= _FEWEST_ENDS_OF_SETUP:
            setup.add(entry)
    return setup


def _main_ways(test: RecordedTest, ways: list[_Steps], setup: Collection[str]) -> list[_Steps]:
    """Return the way that a test is about, or every way for a whole file.

    A test also calls project code for setup and assertions. The main entry is a large one whose
    name shares a word with the test's, or else the largest that is not `setup`.
    """
    if not test.id or len(ways) <= 1:
        return ways
    test_words = stems(_LAST_PART.split(test.id)[-1])
    own = []
    for steps in ways:
        if _entry(steps) not in setup or _named_share(_entry(steps), test_words) == 1:
            own.append(steps)
    if not any(len(steps) > 1 or _named_share(_entry(steps), test_words) for steps in own):
        own = ways
    largest = max(map(len, own))

    def rank(steps: _Steps) -> tuple[float, int]:
        share = _named_share(_entry(steps), test_words)
        is_lone_call = len(steps) == 1 < largest and share < 1
        is_small = is_lone_call or len(steps) < _LEAST_SHARE_OF_LARGEST * largest
        return 0 if is_small else share, len(steps)

    return [max(reversed(own), key=rank)]


def _entry(steps: _Steps) -> str:
    return next(iter(steps))


def _named_share(function: str, other_words: set[str]) -> float:
    """Return the fraction of the words in a function's name that are among these."""
    own_words = stems(name_of(function))
    return len(own_words & other_words) / max(1, len(own_words))


def _entries(
    working: WorkingFiles, callees: dict[str, list[str]], everywhere: set[str], caller: str
) -> list[str]:
    """Return the functions that a test called, skipping middleware and decorator wrappers."""
    entries = []
    for function in callees.get(caller, ()):
        is_callers_own_work = caller and (
            function in everywhere or _names(working, caller, function)
        )
        if _may_wrap(working, function):
            wrapped = _entries(working, callees, everywhere, function)
            # A wrapper with no callee has rejected the request, unless it is the code under test.
            entries += wrapped or ([] if caller or function in everywhere else [function])
        elif not is_callers_own_work:
            entries.append(function)
    return entries


def _reached_everywhere(records: list[RecordedFile]) -> set[str]:
    """Return the functions that a large fraction of all test files reach."""
    if len(records) < _FEWEST_TO_TELL_HELPERS:
        return set()
    files_reaching: Counter[str] = Counter()
    for record in records:
        files_reaching.update(record.functions.keys())
    most = _HELPER_SHARE * len(records)
    return {function for function, count in files_reaching.items() if count > most}


def _may_wrap(working: WorkingFiles, function: str) -> bool:
    """Say whether a function looks like middleware or a decorator's wrapper."""
    path = path_of(function)
    if "middleware" in function.lower() or name_of(function) == languages.of(path).call_method:
        return True
    owner = symbol_of(function).rpartition(".")[0]
    return any(each.name == owner for each in working.functions(path).values())


def _names(working: WorkingFiles, caller: str, function: str) -> bool:
    return bool(whole_name(name_of(function)).search(working.body(caller)))


def _steps_from(function: str, callees: dict[str, list[str]], depth: int) -> dict[str, int]:
    steps = {function: depth}
    for callee in callees.get(function, ()):
        steps.update(_steps_from(callee, callees, depth + 1))
    return steps


def _helpers(by_entry: dict[str, list[Passage]]) -> set[str]:
    if len(by_entry) < _FEWEST_TO_TELL_HELPERS:
        return set()
    flows_using: Counter[str] = Counter()
    for passages in by_entry.values():
        flows_using.update(set().union(*(passage.steps for passage in passages)))
    most = _HELPER_SHARE * len(by_entry)
    return {function for function, count in flows_using.items() if count > most}


def _without(passage: Passage, helpers: set[str]) -> Passage:
    """Remove the helpers from a passage. A removed step's callees move up one level."""
    steps = {}
    for function in passage.steps:
        if function not in helpers:
            above = [each for each in passage.test.path_to(function) if each in steps]
            steps[function] = len(above)
    return Passage(passage.path, passage.test, steps)
