"""Generates a rebuild's brief from the code, and shows the original function for comparison."""

from __future__ import annotations

import re

from rolling import languages
from rolling.exercises.candidates import callers
from rolling.exercises.candidates.functions import Code, Target
from rolling.exercises.model import Exercise
from rolling.exercises.starts import rebuild
from rolling.git import trees
from rolling.languages import bodies
from rolling.languages.codebase import Codebase
from rolling.languages.results import without_case
from rolling.languages.source import Function
from rolling.recording.reach import Reach
from rolling.text import clip, counted, fenced, joined, listing, section
from rolling.views import diffs, hunts

# This follows the file in `a.test.js > adds` and `test_a.py::test_add`.
_FILE_SEPARATOR = r" > |::"


def brief(repo: Codebase, exercise: Exercise) -> str:
    """Return the stored brief, or for a rebuild or a hunt, one made from the code."""
    proof = exercise.proof
    if exercise.brief or not proof or not proof.function:
        return exercise.brief
    if proof.bug:
        return hunts.brief(repo, proof)
    code, target = rebuild.find(repo, exercise.base, proof.function)
    language = languages.of(target.path)
    function = _stubbed_function(target)
    line = target.text.count("\n", 0, function.definition.start) + 1
    opening = f"The body of `{function.symbol}` ({target.path}:{line}) has been taken out."

    reference_text = trees.text(repo, proof.reference[target.path])
    names_in_reference = {other.name for other in language.functions(reference_text)}
    names_at_start = {other.function.name for other in code.targets(target.path)}
    removed_helpers = names_in_reference - names_at_start
    if removed_helpers:
        opening += f" With it went {counted(len(removed_helpers), 'helper')} that only it used."

    start, end = bodies.description(target.text, function, language.syntax)
    parts = [
        f"{opening} Write it again, in your own design. This is all that the code says of it:",
        fenced(clip(target.text[start:end], limit=2500)),
        _callers_sentence(code, Reach(repo, proof.never_run), target),
    ]
    tests = dict.fromkeys(_test_title(test) for test in proof.deciding)
    if tests:
        parts.append(f"Without it these fail: {listing(tests, most=6)}.")
    return joined(*parts)


def _stubbed_function(target: Target) -> Function:
    """Return the overload whose body is the stub.

    `target` is the longest overload, and the stubbed one may no longer be the longest.
    """
    language = languages.of(target.path)
    stub_statement = language.stub.split(";")[0]
    for function in language.functions(target.text):
        start, end = function.body
        if function.symbol == target.function.symbol and stub_statement in target.text[start:end]:
            return function
    return target.function


def _callers_sentence(code: Code, reach: Reach, target: Target) -> str:
    """Name the callers that are known. There may be others, so the lack of any is not told."""
    known = callers.known(code, reach, target)
    names = [f"`{caller.function.symbol}` ({caller.path})" for caller in known]
    return f"Its callers include {listing(names, most=5)}." if names else ""


def _test_title(test: str) -> str:
    """Return a test's name without its file or its parameters."""
    name = re.split(_FILE_SEPARATOR, without_case(test), maxsplit=1)[-1]
    return f"`{name}`"


def comparison(repo: Codebase, exercise: Exercise, passed: bool) -> str:
    """Show the function as the project has it, unless the learner may still want to continue."""
    if not exercise.proof or not exercise.proof.function:
        return ""
    title = "The project's own version"
    if not passed:
        return section(title, "Kept back until the checks pass. If they ask: `rolling reveal`.")
    return section(title, diffs.reference(repo, exercise, limit=5000))
