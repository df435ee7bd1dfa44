"""`rolling trace --test ID --change OLD NEW`, which runs a test with other literal values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from rolling.errors import Refusal
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.exercises.running.recorder import SHORT_SECONDS, Recorder, TracedTest
from rolling.languages.results import Command, Failure, without_case
from rolling.maps.model import Map
from rolling.recording.calls import TracedCall
from rolling.tracing import copies, naming, tracer
from rolling.tracing.value_changes import ChangedLine, ValueEditor

_READ_INSTEAD = "Answer from reading, and say so."


class CallPair(NamedTuple):
    """The two runs' calls at the same position. None means that a run has no call there."""

    unchanged: TracedCall | None
    changed: TracedCall | None


@dataclass(frozen=True)
class Experiment:
    """A run of a test with other values, and one of the test as it is, if that was quick."""

    path: str
    lines: list[ChangedLine]
    changed: TracedTest
    unchanged: TracedTest | None

    @property
    def has_run(self) -> bool:
        """Whether the changed test finished, with a pass or a failure."""
        return _has_run(self.changed)

    def first_other_call(self) -> CallPair | None:
        """Return the first position at which the two runs call different functions."""
        for step in self._steps():
            if not _is_same_function(step):
                return step
        return None

    def first_other_value(self) -> CallPair | None:
        """Return the first call that both runs made, and that had other values."""
        for step in self._steps():
            if not _is_same_function(step):
                break
            if _values(step.unchanged) != _values(step.changed):
                return step
        return None

    def _steps(self) -> list[CallPair]:
        return _paired(self.unchanged.calls, self.changed.calls) if self.unchanged else []


def run(
    check_runner: CheckRunner,
    map_: Map,
    commands: Mapping[str, Command],
    typed: str,
    changes: Sequence[Sequence[str]],
) -> Experiment:
    """Trace a copy of a test that has these changes. Neither run is stored in the recording."""
    with tracer.recorder_for(check_runner, map_, commands) as recorder:
        path = naming.test_file(recorder.reach, typed)
        _require_traceable(recorder, path)
        # A parametrised case's id may contain the changed value, so run all of a Python test's
        # cases.
        test_id = _without_case(path, naming.test_id(recorder, path, typed))
        text, lines = _editor(recorder, path, test_id).changed(changes)

    if path.endswith(".go"):
        with tracer.recorder_for(check_runner, map_, commands) as recorder:
            changed = _trace_overlaid(recorder, path, test_id, text)
    else:
        with (
            copies.beside(check_runner, path, text) as copy,
            tracer.recorder_for(check_runner, map_, commands) as recorder,
        ):
            changed = _trace_copy(recorder, path, test_id, copy)

    unchanged = None
    if _has_run(changed) and changed.run.seconds <= SHORT_SECONDS:
        with suppress(Unfinished), tracer.recorder_for(check_runner, map_, commands) as recorder:
            traced = recorder.trace(path, test_id)
            unchanged = traced if _has_run(traced) else None
    return Experiment(path, lines, changed, unchanged)


def _require_traceable(recorder: Recorder, path: str) -> None:
    if path not in recorder.recordable:
        raise Refusal(f"No recorder can follow {path}.", _READ_INSTEAD)
    if not all(check.words for check in recorder.selection.of_files([path])):
        raise Refusal(f"The map's command cannot run {path} by itself.", _READ_INSTEAD)


def _without_case(path: str, test_id: str) -> str:
    return without_case(test_id) if path.endswith(".py") else test_id


def _editor(recorder: Recorder, path: str, test_id: str) -> ValueEditor:
    def in_full(test: str) -> str:
        return path + test if test.startswith("::") else test

    others = []
    for other in naming.test_ids(recorder, path):
        if test_id and _without_case(path, other) != test_id:
            others.append(in_full(other))
    return ValueEditor(recorder.reach.repo.root, path, in_full(test_id), others)


def _trace_overlaid(recorder: Recorder, path: str, test_id: str, text: str) -> TracedTest:
    """Trace a Go test through a build overlay, since a second file would declare names twice."""
    traced = recorder.trace(path, test_id, overlay={path: text})
    # One overlay supplies both the copy and the recorder. With no calls recorded, it may have been
    # ignored, and the original test may have run.
    if _has_run(traced) and not traced.calls:
        raise Refusal(
            "The copy was not seen to run: it calls none of the project's functions, or the "
            "command has an `-overlay` or a `-toolexec` of its own.",
            _READ_INSTEAD,
        )
    return traced


def _trace_copy(recorder: Recorder, path: str, test_id: str, copy: str) -> TracedTest:
    """Trace the copy, and report its failures under the original file's name."""
    if copy not in recorder.recordable:
        raise Refusal(f"The map's command would not run a copy of {path}.", _READ_INSTEAD)
    traced = recorder.trace(copy, copies.renamed(test_id, path, copy))

    def renamed(failure: Failure) -> Failure:
        return replace(failure, message=copies.renamed(failure.message, copy, path))

    failed = {test: renamed(failure) for test, failure in traced.run.failed.items()}
    errors = [renamed(error) for error in traced.run.errors]
    return replace(traced, run=replace(traced.run, failed=failed, errors=errors))


def _has_run(traced: TracedTest) -> bool:
    return bool(traced.run.passed or traced.run.failed) and not traced.run.timed_out


def _paired(unchanged: list[TracedCall], changed: list[TracedCall]) -> list[CallPair]:
    """Pair up the calls of two runs in order, including their callees."""
    steps = []
    for old, new in zip_longest(unchanged, changed):
        steps.append(CallPair(old, new))
        if old and new:
            steps += _paired(old.callees, new.callees)
    return steps


def _is_same_function(step: CallPair) -> bool:
    old, new = step
    return old is not None and new is not None and old.function == new.function


def _values(call: TracedCall | None) -> TracedCall | None:
    return replace(call, callees=[]) if call else None
