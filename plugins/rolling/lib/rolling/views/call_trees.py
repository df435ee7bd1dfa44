"""Draws calls as an indented tree, with the place of each function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rolling.languages.source import IDENTIFIER
from rolling.recording import calls
from rolling.recording.branches import Branch
from rolling.recording.calls import TracedCall
from rolling.recording.model import name_of, path_of, symbol_of
from rolling.recording.working_files import WorkingFiles
from rolling.text import counted, listing, short

_MOST_CALLS = 80
_SHORT_TRACE_CALLS = 25
_MAIN_CALL_SHARE = 0.25  # of the calls below the largest
_MOST_STEPS = 20
_LONGEST_ARGUMENTS = 160
_FEWEST_TO_FOLD = 2
_LONGEST_HEADING = 60
_ROOM_FOR_BRANCHES = 700  # characters


def cited(working: WorkingFiles, function: str) -> str:
    """Return a function's name with its file and line."""
    return f"`{symbol_of(function)}` ({_place(working, function)})"


def of_calls(working: WorkingFiles, traced: list[TracedCall], focus: str = "") -> str:
    """Draw a test's calls with their values. The function in `focus` is never summarised."""
    main = _main_calls(traced, focus)
    lines = []
    drawn: set[str] = set()
    for depth, call in calls.flattened(main):
        line = _with_values(call)
        if call.function not in drawn:
            line += f"  {_place(working, call.function)}"
        drawn.add(call.function)
        lines.append((depth, line))
    return _tree(lines + _minor_calls(traced, main), _MOST_CALLS)


def of_lesson(working: WorkingFiles, traced: list[TracedCall], main: str) -> str:
    """Draw calls in little room, for a lesson that is about the function `main`.

    The callers that only lead to it share one line, and neither a subtree nor the same arguments
    are drawn twice.
    """
    lines: list[tuple[int, str]] = []
    drawn: set[str] = set()
    subtrees: set[tuple[str, ...]] = set()
    headings: set[tuple[str, str]] = set()
    leading = _leading_to(traced, main)

    def place(call: TracedCall) -> str:
        is_new = call.function not in drawn
        drawn.add(call.function)
        return f"  {_place(working, call.function)}" if is_new else ""

    def draw(call: TracedCall, depth: int) -> None:
        chain = []
        inner = call
        while inner.function in leading and len(inner.callees) == 1 and not inner.raises:
            chain.append(inner)
            inner = inner.callees[0]
        if len(chain) >= _FEWEST_TO_FOLD:
            names = " > ".join(symbol_of(each.function) for each in chain)
            times = f"  x{call.times}" if call.times > 1 else ""
            lines.append((depth, f"{names}{times}{place(call)}"))
            draw(inner, depth + 1)
            return
        subtree = tuple(each.function for _, each in calls.flattened([call]))
        if call.callees and subtree in subtrees:
            lines.append((depth, f"{_with_values(replace(call, args=None))}  [calls as above]"))
            return
        subtrees.add(subtree)
        heading = (call.function, str(call.args))
        brief = replace(call, args=None) if heading in headings else call
        headings.add(heading)
        lines.append((depth, _with_values(brief) + place(call)))
        for callee in call.callees:
            draw(callee, depth + 1)

    shown = _main_calls(traced, main)
    for call in shown:
        draw(call, 0)
    return _tree(lines + _minor_calls(traced, shown), _MOST_CALLS)


def of_branches(function: str, branches: Sequence[Branch], room: int = _ROOM_FOR_BRANCHES) -> str:
    """Say which branches of a function a test took and which it skipped, in at most `room`."""
    for count in range(len(branches), 0, -1):
        lines = [f"Branches of `{symbol_of(function)}` in this run, by line:"]
        for label, is_taken in (("Taken", True), ("Skipped", False)):
            headings = [
                f"{each.lines.start} `{short(each.heading, _LONGEST_HEADING)}`"
                for each in branches[:count]
                if each.is_taken is is_taken
            ]
            if headings:
                lines.append(f"- {label}: {', '.join(headings)}")
        if count < len(branches):
            lines.append(f"[{len(branches) - count} more]")
        text = "\n".join(lines)
        if len(text) <= min(room, _ROOM_FOR_BRANCHES):
            return text
    return ""


def _leading_to(traced: list[TracedCall], function: str) -> list[str]:
    """Return the callers above the first call of a function, the outermost first."""
    callers: list[str] = []
    for depth, call in calls.flattened(traced):
        del callers[depth:]
        if call.function == function:
            return callers
        callers.append(call.function)
    return []


def _with_values(call: TracedCall) -> str:
    line = symbol_of(call.function)
    if call.args is not None:
        arguments = ", ".join(f"{name}={value}" for name, value in call.args.items())
        line += f"({short(arguments, _LONGEST_ARGUMENTS)})"
    if call.raises:
        line += " raised"
    elif call.returns is not None:
        line += f" -> {call.returns}"
    if call.times > 1:
        line += f"  x{call.times}"
    if call.later_returns:
        line += f" (later -> {', '.join(call.later_returns)})"
    return line


def _minor_calls(traced: list[TracedCall], main: list[TracedCall]) -> list[tuple[int, str]]:
    """Return the line that names the calls which are not drawn, if there are any.

    Those after the last drawn call come with their results, since a test often checks them.
    """
    minor = {}
    last_drawn = max((at for at, call in enumerate(traced) if call in main), default=0)
    for at, call in enumerate(traced):
        if call not in main:
            result = f" -> {call.returns}" if at > last_drawn and call.returns else ""
            minor[call.function] = symbol_of(call.function) + result
    return [(0, f"[Around this, the test also called {listing(minor.values())}]")] if minor else []


def _main_calls(traced: list[TracedCall], focus: str) -> list[TracedCall]:
    """In a long trace, leave out the small calls by which a test prepares and checks."""
    below = [[each.function for _, each in calls.flattened([call])] for call in traced]
    if sum(map(len, below)) <= _SHORT_TRACE_CALLS:
        return traced
    least = _MAIN_CALL_SHARE * max(map(len, below))
    main = []
    for call, functions in zip(traced, below):
        if len(functions) >= least or focus in functions:
            main.append(call)
    return main


def of_steps(working: WorkingFiles, steps: Mapping[str, int]) -> str:
    """Draw a flow's steps, which are given with their depths."""
    lines = []
    for function, depth in steps.items():
        lines.append((depth, f"{symbol_of(function)}  {_place(working, function)}"))
    return _tree(lines, _MOST_STEPS)


def named_but_not_called(working: WorkingFiles, traced: list[TracedCall]) -> list[str]:
    """Return the functions that did not run, but are named by a function in their file that did."""
    called = dict.fromkeys(call.function for _, call in calls.flattened(traced))
    names_called = {name_of(function) for function in called}
    found = []
    for function in called:
        path = path_of(function)
        named = set(IDENTIFIER.findall(working.body(function))) - names_called
        for symbol, other in working.functions(path).items():
            if other.name in named and f"{other.name}(" in working.body(function):
                found.append(cited(working, f"{path}#{symbol}"))
    return list(dict.fromkeys(found))


def _tree(lines: list[tuple[int, str]], most: int) -> str:
    """Indent each line by its depth. If there are too many, the deepest are left out."""
    shallowest_first = sorted(range(len(lines)), key=lambda index: lines[index][0])
    kept = [lines[index] for index in sorted(shallowest_first[:most])]
    drawn = ["  " * depth + line for depth, line in kept]
    if len(lines) > most:
        drawn.append(f"[{counted(len(lines) - most, 'deeper call')} left out; --json has all]")
    return "\n".join(drawn)


def _place(working: WorkingFiles, function: str) -> str:
    return f"{path_of(function)}:{working.line(function)}"
