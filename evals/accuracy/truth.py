"""Finding which test files fail when a function raises, without asking the recording.

A first pass runs the test files in batches, with a tripwire where each function's stub will be. A
batch that never enters a function runs just the same once that raises, so it is not run again.
"""

from __future__ import annotations

import json
import posixpath
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from evals.accuracy import edits
from evals.accuracy.suite import Suite
from rolling.languages.results import Run
from rolling.system import files
from rolling.text import short

_FIRST_PASS_SECONDS = 900
# A run hangs if it takes so many times what its files took at first, and so many seconds more.
_SLOWDOWN = 3
_SPARE_SECONDS = 60
_LONGEST_LINE = 300
_WITNESSES = 2  # If so many files cannot start even alone, they stand for the rest.


@dataclass
class Truth:
    """A sample of functions, and what has been seen of them so far."""

    commit: str
    functions: list[str]
    passing: dict[str, list[str]] = field(default_factory=dict)  # the ids in each test file
    seconds: dict[str, float] = field(default_factory=dict)  # by test file
    entering: dict[str, list[str]] = field(default_factory=dict)  # test files, by function
    failing: dict[str, list[str]] = field(default_factory=dict)  # test files, by function

    @classmethod
    def load(cls, file: Path) -> Truth:
        return cls(**json.loads(file.read_text()))

    def save(self, file: Path) -> None:
        files.write(file, json.dumps(asdict(self), indent=1))


def complete(truth: Truth, file: Path, suite: Suite, batch_size: int) -> None:
    """Make the runs that are still lacking, and save the truth after each step."""
    waiting = [path for path in suite.paths if path not in truth.passing]
    for start in range(0, len(waiting), batch_size):
        _survey(truth, suite, waiting[start : start + batch_size])
        truth.save(file)
    for function in truth.functions:
        if function not in truth.failing:
            with edits.raising(suite.root, function):
                failing = _failing(truth, suite, truth.entering.get(function, []))
            truth.failing[function] = sorted(failing)
            truth.save(file)
            _say(f"{function}: {len(failing)} failing")


def _survey(truth: Truth, suite: Suite, batch: list[str]) -> None:
    """Note which tests of a batch pass, and which of the functions it enters."""
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        marks = {each: Path(folder, str(number)) for number, each in enumerate(truth.functions)}
        with edits.tripwires(suite.root, marks):
            runs = suite.run(batch, _FIRST_PASS_SECONDS)
        for function, mark in marks.items():
            if mark.exists():
                truth.entering.setdefault(function, []).extend(batch)

    for path in batch:
        truth.passing[path] = []
        truth.seconds[path] = (time.monotonic() - began) / len(batch)
    for run in runs:
        if run.timed_out or run.errors:
            raise RuntimeError(f"the tests do not run even with no stub: {run.quoted}")
        for test in run.passed:
            truth.passing[_file_of(test, batch)].append(test)
        _say(f"{batch[0]}: {len(run.passed)} pass and {len(run.failed)} fail with no stub")


def _file_of(test: str, batch: list[str]) -> str:
    """Return the file of a test, whose id must begin with a path or a module if there are many."""
    for path in batch:
        module = posixpath.splitext(path)[0].replace("/", ".")
        if len(batch) == 1 or test.startswith((path, f"{module}.")):
            return path
    raise RuntimeError(f"the id {test} does not show its file, so use `--batch 1`")


def _failing(truth: Truth, suite: Suite, candidates: list[str]) -> list[str]:
    """Return the files in which a test no longer passes."""
    paths = [path for path in candidates if truth.passing[path]]
    runs = _run(truth, suite, paths)
    if len(paths) == 1:
        return paths if _fails_alone(truth, paths[0], runs) else []
    passed, failed = _results(runs)
    failing = [path for path in paths if failed.intersection(truth.passing[path])]

    # A panic ends a Go package, and a file that does not load may stop others.
    silent = [path for path in paths if not passed.issuperset(truth.passing[path])]
    nothing_starts = _nothing_started(runs)
    for number, path in enumerate(silent):
        if path in failing:
            continue
        if nothing_starts and number >= _WITNESSES:
            failing.append(path)
            continue
        alone = _run(truth, suite, [path])
        if _fails_alone(truth, path, alone):
            failing.append(path)
        nothing_starts = nothing_starts and _nothing_started(alone)
    return failing


def _nothing_started(runs: list[Run]) -> bool:
    return not any(run.passed or run.failed or run.timed_out for run in runs)


def _fails_alone(truth: Truth, path: str, runs: list[Run]) -> bool:
    passed, _ = _results(runs)
    # An id may differ from run to run, so one that is missing from a clean run is no failure.
    ended_badly = any(run.code or run.timed_out for run in runs)
    return ended_badly and not passed.issuperset(truth.passing[path])


def _run(truth: Truth, suite: Suite, paths: list[str]) -> list[Run]:
    seconds = _SPARE_SECONDS + _SLOWDOWN * sum(truth.seconds[path] for path in paths)
    runs = suite.run(paths, seconds)
    for run in runs:
        if run.timed_out:
            _say(f"stopped after {seconds:.0f} s: {run.line}")
        if run.errors:
            _say(f"did not start: {run.errors[0].message}")
    return runs


def _results(runs: list[Run]) -> tuple[set[str], set[str]]:
    """Return the ids that passed, and those that failed."""
    passed: set[str] = set()
    failed: set[str] = set()
    for run in runs:
        passed.update(run.passed)
        failed.update(run.failed)
    return passed, failed


def _say(line: str) -> None:
    print(short(line, _LONGEST_LINE), file=sys.stderr, flush=True)
