"""Pins: refs that stop `git gc` from deleting an exercise's objects or the user's commits."""

from __future__ import annotations

from rolling.exercises.model import Exercise
from rolling.git import refs, trees
from rolling.git.repo import Repo

_KINDS = ("home", "start", "fix", "files")


def names(exercise: Exercise) -> list[str]:
    """Return the names of an exercise's pins."""
    return [f"refs/rolling/{kind}/{exercise.id}" for kind in _KINDS]


def is_under_way(repo: Repo, exercise_id: str) -> bool:
    """Say whether an exercise is open or paused, in any of the clone's worktrees."""
    return repo.object_of(f"refs/rolling/start/{exercise_id}") is not None


def draft(exercise: Exercise) -> str:
    """Return the name of the ref that holds a draft that was set aside."""
    return f"refs/rolling/drafts/{exercise.id}"


def of(repo: Repo, exercise: Exercise) -> dict[str, str]:
    """Return the object id that each of the exercise's pins should point at."""
    proof = exercise.proof
    fix = exercise.basis.fix
    entries = [*proof.held.values(), *proof.reference.values()] if proof else []
    # The held tests and the reference are pinned by a tree with no commit, which `git log --all`
    # does not show.
    bundle = trees.bundle(repo, [entry for entry in entries if entry])
    objects = (exercise.home_commit, exercise.base, fix, bundle)
    pins = {}
    for ref, object_id in zip(names(exercise), objects):
        if not object_id:
            continue
        # A fix from another branch may be gone, if the exercise was begun before there were pins.
        if object_id != fix or repo.commit_of(object_id):
            pins[ref] = object_id
    return pins


def kept(commit: str) -> str:
    """Return the name of the branch that `rescue` gives to a commit."""
    return f"rolling-kept-{commit[:10]}"


def rescue(repo: Repo, commit: str, but: str = "") -> str | None:
    """Create a branch for a commit that no ref but `but` reaches. Return the commit if created."""
    if not refs.is_loose(repo, commit, but):
        return None
    refs.put(repo, {refs.HEADS + kept(commit): commit})
    return commit
