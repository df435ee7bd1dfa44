"""Formats what a ticket's checks found: each test's verdict, unrun lines and what history lacks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from rolling.masking import mask
from rolling.text import counted, joined, listing, short
from rolling.tickets.findings import TicketFindings
from rolling.tickets.habits import Likeness, Omission
from rolling.tickets.own_tests import OwnTests, OwnVerdict
from rolling.tickets.unrun import Unrun

_WITH_NO_PROOF = {
    OwnVerdict.PASSES_ALREADY: "None that they added or changed both fails without their change "
    "and passes with it, so nothing shows that the change is needed.",
    OwnVerdict.NONE: "They added or changed no test.",
    OwnVerdict.NOT_RUN: "None of them could be compared with and without their change.",
}
_EACH_VERDICT = {
    OwnVerdict.PROVEN: "Fails without their change, and passes with it",
    OwnVerdict.PASSES_ALREADY: "Passes without their change too",
    OwnVerdict.NOT_RUN: "Not compared, as it was not run or does not pass with their change",
}
_BY_NAMES = (
    "Passes with their change, and without it stops at a name that is not there yet, so it needs "
    "the new code but its assertions were not put to the test"
)
_LIKE_COMMITS = {
    Likeness.FILE: "commits to {beside}",
    Likeness.NEIGHBOUR: "commits to files like {beside}",
    Likeness.WORD: "commits that changed a line with `{word}`, as this does in {beside},",
    Likeness.FIX: "bug fixes with tests",
    Likeness.TESTED: "commits of source and tests",
}
_MOST_OMISSIONS = 8
_LONGEST_NAME = 150


def data(findings: TicketFindings) -> dict[str, Any]:
    """Return the findings as a part of the data of `verify --json`."""
    unrun = findings.unrun
    stale = [omission for omission in findings.omissions if omission.stale]
    return {
        "own_tests": findings.own_tests.verdict,
        "each_test": findings.own_tests.each,
        "passes_without": findings.own_tests.passes_without,
        "unrun": _entries(unrun.lines),
        "unrun_by": _measure(unrun),
        "unrun_rests_on": unrun.test_files,
        "maybe_unrun": _entries(unrun.in_doubt),
        "missed_companions": [omission.path for omission in findings.omissions],
        "stale": [
            {"path": each.path, "source": each.beside, "commit": each.commit} for each in stale
        ],
    }


def text(findings: TicketFindings) -> str:
    """Describe the findings."""
    own_tests = "\n".join(_about_own_tests(findings.own_tests))
    return joined(own_tests, unrun_lines(findings.unrun), omissions(findings.omissions))


def omissions(found: list[Omission]) -> str:
    """Say what history has with such a change and this one has not, each with its evidence."""
    if not found:
        return ""
    lines = ["What such changes have had here, and this one has not:"]
    lines += [f"- {_about_omission(omission)}" for omission in found[:_MOST_OMISSIONS]]
    if len(found) > _MOST_OMISSIONS:
        lines.append(f"- Also: {listing(each.path for each in found[_MOST_OMISSIONS:])}.")
    return "\n".join(lines)


def unrun_lines(unrun: Unrun) -> str:
    """Say which changed lines were not executed, and how much that claim is worth."""
    lines = []
    if unrun.lines:
        lines.append(f"Changed lines that no test executed: {_places(unrun.lines)}.")
    if unrun.in_doubt:
        lines.append(
            f"Not seen to run: {_places(unrun.in_doubt)}. Tests that may reach those lines were "
            f"not run, in {listing(unrun.waiting_for, most=3)}. Read those, or offer "
            "`rolling verify --suite`, before you call the lines untested."
        )
    if unrun.by_lines and not lines:
        paths = listing(unrun.by_lines)
        lines.append(
            f"The tests executed every statement that begins on a changed line of {paths}."
        )
    if unrun.by_functions:
        lines.append(
            f"No recorder saw the lines of {listing(unrun.by_functions)}, so there this goes by "
            "functions: one that was called may still have a branch that no test took."
        )
    if lines:
        tests = counted(unrun.test_count, "test")
        lines.append(f"That rests on the {tests} run in {listing(unrun.test_files, most=3)}.")
    if unrun.unseen:
        lines.append(f"No run showed what the tests execute of {listing(unrun.unseen)}.")
    return "\n".join(lines)


def names(tests: list[str]) -> str:
    """List some tests by their ids."""
    return listing(f"`{short(test, _LONGEST_NAME)}`" for test in tests)


def _about_own_tests(own_tests: OwnTests) -> Iterator[str]:
    explanation = _WITH_NO_PROOF.get(own_tests.verdict, "")
    if own_tests.by_names and set(own_tests.by_names) == set(own_tests.having(OwnVerdict.PROVEN)):
        explanation = "That rests only on names that their change adds."
    yield f"Their own tests: {own_tests.verdict}. {explanation}".strip()
    for verdict, meaning in _EACH_VERDICT.items():
        tests = [test for test in own_tests.having(verdict) if test not in own_tests.by_names]
        if tests:
            yield f"- {meaning}: {names(tests)}."
        if verdict is OwnVerdict.PROVEN and own_tests.by_names:
            yield f"- {_BY_NAMES}: {names(own_tests.by_names)}."
    for path in own_tests.passes_without:
        yield (
            f"Their tests still pass with the change to {path} undone, so none of them checks "
            "that part, even if its lines are executed."
        )


def _about_omission(omission: Omission) -> str:
    like = _LIKE_COMMITS[omission.likeness].format(beside=omission.beside, word=mask(omission.word))
    subject = short(mask(omission.subject), _LONGEST_NAME)
    evidence = (
        f"{omission.times} of the last {omission.out_of} {like} had that, "
        f'such as {omission.commit[:10]} "{subject}".'
    )
    if omission.stale:
        # History shows that two files change together, and not that one is made from the other.
        return f"Stale: {omission.path}, if it is generated from {omission.beside}. {evidence}"
    if omission.path.endswith("/"):
        return f"A new file in {omission.path}: {evidence}"
    return f"A change to {omission.path}: {evidence}"


def _measure(unrun: Unrun) -> str | None:
    """Return the coarsest unit in which a file was watched, or None if none was."""
    if unrun.by_functions:
        return "functions"
    return "lines" if unrun.by_lines else None


def _entries(lines: Mapping[str, list[int]]) -> list[dict[str, Any]]:
    return [{"path": path, "lines": numbers} for path, numbers in lines.items()]


def _places(lines: Mapping[str, list[int]]) -> str:
    """Write lines as `a.py:3-5, a.py:9`."""
    places = []
    for path, numbers in lines.items():
        # In a stretch of consecutive lines, each is the same distance from its index.
        for _, stretch in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
            first, *rest = [number for _, number in stretch]
            places.append(f"{path}:{first}-{rest[-1]}" if rest else f"{path}:{first}")
    return listing(places, most=20)
