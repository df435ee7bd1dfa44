"""Refs that keep what an exercise needs, and what the person made, from garbage collection."""

from __future__ import annotations

from rolling.exercises.model import Exercise
from rolling.git import refs, trees
from rolling.git.repo import Repo

_KINDS = ("home", "start", "fix", "files")


def names(exercise: Exercise) -> list[str]:
    return [f"refs/rolling/{kind}/{exercise.id}" for kind in _KINDS]


def draft(exercise: Exercise) -> str:
    return f"refs/rolling/drafts/{exercise.id}"


def of(repo: Repo, exercise: Exercise) -> dict[str, str]:
    """The held tests and the reference go in a bare tree, which `git log --all` does not show."""
    proof, fix = exercise.proof, exercise.basis.fix
    entries = [*proof.held.values(), *proof.reference.values()] if proof else []
    bundle = trees.bundle(repo, filter(None, entries))
    objects = (exercise.home_commit, exercise.base, fix, bundle)
    # A fix from another branch may be gone, if the exercise was begun before there were pins.
    return {
        ref: oid
        for ref, oid in zip(names(exercise), objects)
        if oid and (oid != fix or repo.commit_of(oid))
    }


def kept(commit: str) -> str:
    return f"rolling-kept-{commit[:10]}"


def rescue(repo: Repo, commit: str, but: str = "") -> str | None:
    """Give a branch to a commit that is about to be left behind with none. Returns it, if so."""
    if not refs.is_loose(repo, commit, but):
        return None
    refs.put(repo, {refs.HEADS + kept(commit): commit})
    return commit
