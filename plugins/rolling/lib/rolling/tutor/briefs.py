"""Stores an exercise's brief, and runs the example commands that it shows."""

from rolling.errors import Refusal
from rolling.exercises import spoilers
from rolling.exercises.model import Exercise
from rolling.exercises.places import Place
from rolling.exercises.proof import Check, NoProof
from rolling.exercises.running import builds
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.languages.codebase import Codebase
from rolling.languages.results import FailureKind, Run
from rolling.masking import mask
from rolling.shell.commands import includes
from rolling.tutor.stack import LessonStack

_SEAL_FIRST = "Store the brief after `rolling seal`."
_MEND_EXAMPLE = "The brief was not stored. Mend the example, or take one from the deciding tests."


def store(repo: Codebase, stack: LessonStack, exercise: Exercise, text: str) -> None:
    """Store an exercise's brief, unless it has a spoiler in it."""
    proof = exercise.require_proof(_SEAL_FIRST)
    for spoiler in spoilers.of_brief(repo, proof):
        if spoiler in text:
            raise Refusal(
                f"The brief gives away {spoiler!r}, so it was not stored.",
                "Describe the symptom without it, and store the brief again.",
            )
    named = Place(repo, proof).named_in(text) if exercise.hides_place else ""
    if named:
        raise Refusal(
            f"The brief names {named!r}, and finding the place is part of this exercise.",
            "Say what a user did, expected and got, with no function, file or test. "
            "Then store it again.",
        )
    exercise.brief = mask(text.strip())
    stack.save()


def try_example(
    stack: LessonStack, check_runner: CheckRunner, exercise: Exercise, shell: str
) -> Run:
    """Run a command at the start. It is never run on the reference, which stays out of the tree."""
    proof = exercise.require_proof(_SEAL_FIRST)
    if any(includes(shell, operation) for operation in proof.destructive):
        raise Refusal(f"`{shell}` is destructive, so it is never run for you.", "Choose another.")
    work = stack.snapshot(exercise)
    try:
        with (
            builds.refreshed(check_runner),
            check_runner.swapping_trees(work.tree, committed=False),
        ):
            run = check_runner.run(check_runner.repo.tree_of(exercise.base), Check(shell))
    except (NoProof, Unfinished) as failure:
        raise Refusal(f"The example could not be run. {failure}".strip(), _MEND_EXAMPLE) from None
    if run.timed_out or any(error.kind is FailureKind.ENVIRONMENT for error in run.errors):
        raise Refusal(f"The example did not run to its end: {run.quoted}", _MEND_EXAMPLE)
    return run
