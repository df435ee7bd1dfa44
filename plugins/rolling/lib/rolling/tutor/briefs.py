"""Storing a brief, which must not give the answer away."""

from rolling.errors import Refusal
from rolling.exercises.model import Exercise
from rolling.git import trees
from rolling.languages import Kind, kind
from rolling.tutor.workspace import Workspace

_TELLING_LINE = 25  # a shorter line of the reference could be in any brief by chance


def store(workspace: Workspace, exercise: Exercise, text: str) -> None:
    if exercise.drafting:
        raise Refusal("The exercise is still a draft.", "Store the brief after `rolling seal`.")
    if leak := next((secret for secret in _secrets(workspace, exercise) if secret in text), None):
        raise Refusal(
            f"The brief gives away {leak!r}, so it was not stored.",
            "Describe the symptom without it, and store the brief again.",
        )
    exercise.brief = text.strip()
    workspace.save()


def _secrets(workspace: Workspace, exercise: Exercise) -> list[str]:
    repo, proof = workspace.repo, exercise.proof
    secrets = [proof.fix[:7]] if proof.fix else []
    secrets += [] if proof.shown else proof.held_files
    sources = [path for path in proof.reference if kind(path) is Kind.SOURCE]
    before = trees.entries(repo, exercise.base, sources)
    for path in sources:
        old, new = (
            set(map(str.strip, trees.text(repo, entry).splitlines()))
            for entry in (before.get(path), proof.reference[path])
        )
        secrets += sorted(line for line in new - old if len(line) >= _TELLING_LINE)
    return secrets
