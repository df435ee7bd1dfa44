"""What would give an exercise's answer away, if a text held it."""

from rolling.exercises.proof import Proof
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase

_TELLING_LINE = 25  # a shorter line of the reference could be in any text by chance


def of_brief(repo: Codebase, proof: Proof) -> list[str]:
    return of_answer(repo, proof) + ([] if proof.shown else proof.held_files)


def of_answer(repo: Codebase, proof: Proof) -> list[str]:
    """The fix's id, and the lines that the reference adds."""
    commit = [proof.fix[:7]] if proof.fix else []
    return commit + answer_lines(repo, proof)


def answer_lines(repo: Codebase, proof: Proof) -> list[str]:
    """Return the lines that the reference adds and that would not be in a text by chance."""
    secrets = []
    sources = [path for path in proof.reference if repo.kinds.of(path) is Kind.SOURCE]
    before = trees.entries(repo, proof.tree, sources)
    for path in sources:
        old, new = (
            set(map(str.strip, trees.text(repo, entry).splitlines()))
            for entry in (before.get(path), proof.reference[path])
        )
        secrets += sorted(line for line in new - old if len(line) >= _TELLING_LINE)
    return secrets
