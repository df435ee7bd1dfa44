"""Finds the strings that would give away an exercise's solution if a text contained them."""

from rolling.exercises.proof import Proof
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase

_SHORTEST_LINE = 25  # characters; a shorter line of the reference could be in any text by chance
_SHORT_ID_LENGTH = 7


def of_brief(repo: Codebase, proof: Proof) -> list[str]:
    """Return what a brief must not contain: the answer, and the paths of hidden tests."""
    spoilers = of_answer(repo, proof)
    if not proof.shown:
        spoilers += proof.held_files
    return spoilers


def of_answer(repo: Codebase, proof: Proof) -> list[str]:
    """Return the fix's id, and the lines that the reference adds."""
    commit = [proof.fix[:_SHORT_ID_LENGTH]] if proof.fix else []
    return commit + answer_lines(repo, proof)


def answer_lines(repo: Codebase, proof: Proof, shortest: int = _SHORTEST_LINE) -> list[str]:
    """Return the lines that the reference adds and that would not be in a text by chance."""
    lines = []
    sources = [path for path in proof.reference if repo.kinds.of(path) is Kind.SOURCE]
    at_start = trees.entries(repo, proof.tree, sources)
    for path in sources:
        old = _stripped_lines(trees.text(repo, at_start.get(path)))
        new = _stripped_lines(trees.text(repo, proof.reference[path]))
        lines += sorted(line for line in new - old if len(line) >= shortest)
    return lines


def _stripped_lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()}
