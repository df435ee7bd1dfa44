"""Refs that keep what an exercise needs, and what the person made, from garbage collection."""

from __future__ import annotations

from rolling.exercises.model import Exercise
from rolling.git import locks, trees
from rolling.git.repo import Repo

_KINDS = ("home", "start", "fix", "files")


def names(exercise: Exercise) -> list[str]:
    return [f"refs/rolling/{kind}/{exercise.id}" for kind in _KINDS]


def draft(exercise: Exercise) -> str:
    return f"refs/rolling/drafts/{exercise.id}"


def of(repo: Repo, exercise: Exercise) -> dict[str, str]:
    """The held tests and the reference go in a bare tree, which `git log --all` does not show."""
    proof = exercise.proof
    entries = filter(None, [*proof.held.values(), *proof.reference.values()])
    objects = (exercise.home_commit, exercise.base, proof.fix, trees.bundle(repo, entries))
    # A fix from another branch may be gone, if the exercise was begun before there were pins.
    return {
        ref: oid
        for ref, oid in zip(names(exercise), objects)
        if oid and (oid != proof.fix or repo.commit_of(oid))
    }


def place(repo: Repo, refs: dict[str, str]) -> None:
    for ref, oid in refs.items():
        locks.change_ref(repo, ref, "update-ref", ref, oid)


def drop(repo: Repo, exercise: Exercise) -> None:
    for ref in names(exercise):
        locks.change_ref(repo, ref, "update-ref", "-d", ref)


def rescue(repo: Repo, commit: str) -> list[str]:
    """Give a branch to a commit that is about to be left behind with none, and say so."""
    holders = ("refs/heads", "refs/tags", "refs/remotes")
    if repo.ask("for-each-ref", "--count=1", f"--contains={commit}", *holders) != "":
        return []
    name = f"rolling-kept-{commit[:10]}"
    place(repo, {f"refs/heads/{name}": commit})
    return [f"Your commit {commit[:10]} was on no branch, so it now has one: {name}."]
