"""Storing a brief, which must be true and must not give the answer away."""

from rolling.errors import Refusal
from rolling.exercises import secrets
from rolling.exercises.checker import Checker, Unfinished
from rolling.exercises.model import Exercise
from rolling.exercises.proof import Check, NoProof
from rolling.languages.results import Run
from rolling.shell.commands import includes
from rolling.tutor.workspace import Workspace

_MEND = "The brief was not stored. Mend the example, or take one from the deciding tests."


def store(workspace: Workspace, exercise: Exercise, text: str) -> None:
    if exercise.drafting:
        raise Refusal("The exercise is still a draft.", "Store the brief after `rolling seal`.")
    hidden = secrets.of_brief(workspace.repo, exercise.proof)
    if leak := next((secret for secret in hidden if secret in text), None):
        raise Refusal(
            f"The brief gives away {leak!r}, so it was not stored.",
            "Describe the symptom without it, and store the brief again.",
        )
    exercise.brief = text.strip()
    workspace.save()


def try_example(
    workspace: Workspace, checker: Checker, exercise: Exercise, shell: str
) -> tuple[Run, Run]:
    """What a command does at the start and with the reference. It must show the difference."""
    repo, proof = workspace.repo, exercise.proof
    if exercise.drafting or not proof.reference:
        raise Refusal("There is no reference to run an example on.", "Leave out `--example`.")
    if any(includes(shell, operation) for operation in proof.destructive):
        raise Refusal(f"`{shell}` is destructive, so it is never run for you.", "Choose another.")
    sides = (repo.tree_of(exercise.base), exercise.solved(repo))
    try:
        with checker.over(workspace.work(exercise).tree, committed=False):
            now, solved = (checker.run(tree, Check(shell)) for tree in sides)
    except (NoProof, Unfinished) as failure:
        raise Refusal(f"The example could not be run. {failure}".strip(), _MEND) from None
    if now.timed_out or solved.code or solved.timed_out:
        cause = "The example must end at the start and succeed with the reference, but"
        raise Refusal(f"{cause} {(now if now.timed_out else solved).quoted}", _MEND)
    if (now.code, now.output) == (solved.code, solved.output):
        cause = "The example does the same at the start as with the reference, so it shows nothing:"
        raise Refusal(f"{cause} {now.quoted}", _MEND)
    return now, solved
