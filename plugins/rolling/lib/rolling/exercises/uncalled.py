"""Finds the project's functions that the reference calls, and that a learner's answer does not."""

from __future__ import annotations

from rolling import languages
from rolling.exercises.proof import Proof
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.languages.results import Observation
from rolling.languages.source import IDENTIFIER
from rolling.recording.model import name_of, path_of, symbol_of


def of_reference(repo: Codebase, proof: Proof, observations: list[Observation | None]) -> list[str]:
    """Return what the reference called that the learner could call too, the most direct first."""
    called: set[str] = set()
    for seen in filter(None, observations):
        called.update(seen.called)
    named: set[str] = set()
    at_start = trees.entries(repo, proof.tree, proof.reference)
    for path, entry in proof.reference.items():
        old = trees.text(repo, at_start.get(path))
        symbols = {function.symbol for function in languages.of(path).functions(old)}
        # The learner is not given the helpers that the reference adds.
        called = {each for each in called if path_of(each) != path or symbol_of(each) in symbols}
        for line in set(trees.text(repo, entry).splitlines()).difference(old.splitlines()):
            named.update(IDENTIFIER.findall(line))
    return sorted(called, key=lambda function: (name_of(function) not in named, function))


def missing(reference_calls: list[str], observations: list[Observation | None]) -> list[str]:
    """Return those of the reference's calls that no run made, or none unless all were seen."""
    called: set[str] = set()
    for seen in observations:
        if not seen or not seen.test_files:
            return []
        called.update(seen.called, seen.called_around)
    return [function for function in reference_calls if observations and function not in called]
