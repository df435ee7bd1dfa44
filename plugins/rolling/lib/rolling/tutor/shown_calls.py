"""Chooses which calls of a traced test a walkthrough shows."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from rolling.recording import calls
from rolling.recording.calls import TracedCall
from rolling.recording.working_files import WorkingFiles

_MOST_STEPS = 12
_FEWEST_LINES_TO_ADD = 8
_EMPTY = re.compile(r"[\[({]([\[\](){}, 0.]|\w+:)+")  # as `[]` or `({}, {1: 0.0})`


def of_flow(
    working: WorkingFiles, traced: list[TracedCall], steps: Mapping[str, int]
) -> list[TracedCall]:
    """Return the calls of a lesson's steps, or all of them if the test took none of those."""
    entries = [step for step, depth in steps.items() if depth == 0]
    flow = _outermost(traced, entries) or _outermost(traced, steps)
    shown = _only(flow, _with_unrecorded(working, traced, steps)) or traced
    return [call for call in shown if not has_no_data(working, [call])] or shown


def _with_unrecorded(
    working: WorkingFiles, traced: list[TracedCall], steps: Collection[str]
) -> set[str]:
    """Return a lesson's steps, and the longer functions that they were just seen to call again.

    A recording has only a function's first call, so it leaves out of a flow whatever the test had
    already reached on its way there.
    """
    called_outside: set[str] = set()
    ways: dict[str, list[str]] = {}  # the calls from a step to each such function

    def visit(call: TracedCall, way: list[str]) -> None:
        if way or call.function in steps:
            way = [*way, call.function]
        else:
            called_outside.add(call.function)
        if way and call.function in called_outside:
            ways.setdefault(call.function, way)
        for callee in call.callees:
            visit(callee, way)

    for call in traced:
        visit(call, [])
    kept = set(steps)
    lengths = {function: line_count(working, function) for function in ways}
    for function in sorted(ways, key=lengths.__getitem__, reverse=True):
        with_it = kept.union(ways[function])
        if lengths[function] >= _FEWEST_LINES_TO_ADD and len(with_it) <= _MOST_STEPS:
            kept = with_it
    return kept


def has_no_data(working: WorkingFiles, traced: list[TracedCall]) -> bool:
    """Say whether the longest function among some calls returned only empty or zeroed data."""
    every = [call for _, call in calls.flattened(traced)]
    longest = max((call.function for call in every), key=lambda each: line_count(working, each))
    results = []
    for call in every:
        if call.function == longest:
            results += [call.returns or "", *call.later_returns]
    return all(map(_EMPTY.fullmatch, results))


def line_count(working: WorkingFiles, function: str) -> int:
    """Count the lines of a function's body."""
    return working.body(function).count("\n") + 1


def _outermost(traced: list[TracedCall], functions: Collection[str]) -> list[TracedCall]:
    """Return the calls of these functions that are not inside another such call."""
    found = []
    for call in traced:
        found += [call] if call.function in functions else _outermost(call.callees, functions)
    return found


def _only(traced: list[TracedCall], functions: Collection[str]) -> list[TracedCall]:
    """Return only the calls of these functions. A removed call's callees move up one level."""
    kept = []
    for call in traced:
        callees = _only(call.callees, functions)
        kept += [replace(call, callees=callees)] if call.function in functions else callees
    return kept
