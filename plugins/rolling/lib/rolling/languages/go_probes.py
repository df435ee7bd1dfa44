"""Inserts probes, which are calls of inside/go/recorder.go, in Go's functions and statements.

A probe goes on a line that is already there, so that every message keeps its line number.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from rolling.languages import statements
from rolling.languages.recorders import Event

Addition = tuple[int, str]  # a place in a file's text, and what to put there

_PACKAGE_CLAUSE = re.compile(r"\bpackage\s+\w+")
_HEADING = re.compile(r"(?m)^func\b\s*(?:\((?P<receiver>[^()]*)\)\s*)?(?P<name>\w+)\s*(?=[(\[])")
# The tokens that matter in finding a body: a bracket, a type's brace, or the end of a line.
_SIGNATURE_MARK = re.compile(r"\b(?:struct|interface)\s*\{|[][(){}\n]")
_TEST_NAME = re.compile(r"(Test|Fuzz|Example)(?![a-z])")
# `(t *testing.T)`, under any name for the package. The group is the parameter's name.
_TEST_PARAMETER = re.compile(r"\(\s*(\w*)\s*\*(?:\w+\.)?[TF][\s,]*\)")
_RECEIVER_NAME = re.compile(r"\s*(\w+)(?:\s*\*|\s+\w)")  # `s` in `s *CartSuite`
_STATEMENT_FOLLOWS = re.compile(r" *[^\s}]")
_PARALLEL = re.compile(r"\s*\w+\.Parallel\(\)(?=\s*[\n;}])")


class Probe(NamedTuple):
    """The function that a probe reports, as an event names it."""

    path: str
    line: int
    name: str


class Insertion(NamedTuple):
    """Text to put into a line."""

    line: int
    before: str  # the part of the line that comes before it
    text: str


def insertions(text: str, code: str, recorder: str, additions: list[Addition]) -> list[Insertion]:
    """Return what to add to a file, in order, with the import that the additions need.

    `code` is the text with its comments and strings blanked, and `recorder` is an import path.
    """
    package = _PACKAGE_CLAUSE.search(code)
    if not package or not additions:
        return []
    found = []
    imported = (package.end(), f'; import _rolling "{recorder}"')
    for offset, addition in sorted([imported, *additions]):
        line_start = text.rfind("\n", 0, offset) + 1
        found.append(Insertion(text.count("\n", 0, offset) + 1, text[line_start:offset], addition))
    return found


def for_functions(path: str, text: str, code: str, probes: list[Probe]) -> list[Addition]:
    """Return a probe for each function of a file. Its number is its new index in `probes`."""
    additions = []
    for heading, body in _functions(code):
        number = len(probes)
        probes.append(Probe(path, text.count("\n", 0, heading.start()) + 1, heading["name"]))
        signature = code[heading.end() : body - 1].strip()
        call = _test_call(heading, signature, number) if path.endswith("_test.go") else ""
        parallel = _PARALLEL.match(code, body)
        if not call:
            additions.append((body, f"_rolling.Reach({number});"))
        elif parallel:  # Time spent waiting in `t.Parallel()` is not part of the test.
            additions.append((parallel.end(), f"; defer {call}()"))
        else:
            additions.append((body, f"defer {call}();"))
    return additions


def for_lines(
    path: str, text: str, code: str, lines: Collection[int], marks: list[Event]
) -> list[Addition]:
    """Return a probe for each statement on these lines, and add its event to `marks`."""
    additions = []
    for line, place in statements_of(text, code).items():
        if line in lines:
            additions.append((place, f"_rolling.Mark({len(marks)});"))
            marks.append({"executed": path, "lines": [line]})
    return additions


def for_loading(path: str, text: str, marks: list[Event]) -> Addition:
    """Return a probe which shows that an overlay's text is in the program that runs."""
    marks.append({"overlaid": path})
    return len(text), f"func init() {{ _rolling.Mark({len(marks) - 1}) }}\n"


def statements_of(text: str, code: str) -> dict[int, int]:
    """Return the place of each line's statement, counting the functions that have one line."""
    places = statements.in_go(text, code)
    for _, body in _functions(code):
        if _STATEMENT_FOLLOWS.match(code, body):
            places[text.count("\n", 0, body) + 1] = body
    return places


def inserted(text: str, its_insertions: list[Insertion]) -> str:
    """Return a file's text with its probes."""
    lines = text.split("\n")
    for line, before, addition in reversed(its_insertions):
        lines[line - 1] = before + addition + lines[line - 1][len(before) :]
    return "\n".join(lines)


def _functions(code: str) -> Iterator[tuple[re.Match[str], int]]:
    """Yield the heading of each function that has a body, and the place after its opening brace."""
    for heading in _HEADING.finditer(code):
        depth = 0
        for mark in _SIGNATURE_MARK.finditer(code, heading.end()):
            if depth == 0 and mark[0] == "{":
                yield heading, mark.end()
            if depth == 0 and mark[0] in "{\n":
                break
            if mark[0] in ")]}":
                depth -= 1
            elif mark[0] != "\n":
                depth += 1


def _test_call(heading: re.Match[str], signature: str, number: int) -> str:
    """Return the call that begins a test, or nothing if the function is not one."""
    name = heading["name"]
    if heading["receiver"]:
        receiver = _RECEIVER_NAME.match(heading["receiver"])
        if name.startswith("Test") and signature == "()" and receiver and receiver[1] != "_":
            return f"_rolling.Method({number}, {receiver[1]})"
        return ""
    if not _TEST_NAME.match(name):
        return ""
    if name.startswith("Example") and signature == "()":
        return f'_rolling.Test({number}, "{name}", nil)'
    parameter = _TEST_PARAMETER.fullmatch(signature)
    if not parameter:
        return ""
    argument = "nil" if parameter[1] in ("", "_") else parameter[1]
    return f'_rolling.Test({number}, "{name}", {argument})'
