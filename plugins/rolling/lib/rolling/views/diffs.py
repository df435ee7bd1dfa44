"""Diffs as the tutor is shown them: the learner's change, the reference and the held test."""

from __future__ import annotations

from collections.abc import Iterator

from rolling.errors import Refusal
from rolling.exercises.assignment import Assignment
from rolling.exercises.branches import ownership
from rolling.exercises.model import Exercise
from rolling.git import refs, trees, worktree
from rolling.languages.codebase import Codebase
from rolling.text import joined, listing
from rolling.views import patches

MOST = 24_000  # characters of a diff that is asked for


def change(
    repo: Codebase, exercise: Exercise, work: worktree.Snapshot, limit: int
) -> tuple[str, list[str]]:
    """The learner's work, and its paths."""
    notes, before, changed = [*left_behind(work.status)], exercise.base, work.changes
    if newest := ownership.newest_merged_commit(repo, exercise):
        own = trees.changes(repo, newest, work.tree)
        theirs = {path: change.new for path, change in changed.items() if path not in own}
        before = trees.edited(repo, before, theirs)
        changed = {path: change for path, change in changed.items() if path in own}
        notes.append(
            f"A pull, a merge or a rebase brought in history up to {newest[:10]}. Left out, since "
            f"they are just as it has them: {listing(theirs) or 'no files'}."
        )
    foreign_files = [path for path, here in exercise.made_here.items() if not here]
    if foreign_files := [path for path in foreign_files if path not in work.changes]:
        notes.append(
            f"Left out, as made on another branch or ignored there: {listing(foreign_files)}. "
            "`git add` makes a file the exercise's."
        )
    if exercise.activity.watched:
        elsewhere = refs.other_worktrees(repo).items()
        notes += [
            f"The worktree {path} began from this exercise, and its work is not checked here. To "
            "bring it, commit there and `git merge` its branch here."
            for path, head in elsewhere
            if repo.is_ancestor(exercise.base, head)
        ]
    return described(repo, exercise.assignment, before, work, changed, notes, limit)


def described(
    repo: Codebase,
    assignment: Assignment,
    before: str,
    work: worktree.Snapshot,
    changed: dict[str, trees.Change],
    notes: list[str],
    limit: int,
) -> tuple[str, list[str]]:
    if work.secrets:
        notes.append(f"Left out, since they look like secrets: {listing(work.secrets, 40)}.")
    if not changed:
        nothing = "Nothing else" if work.secrets else "Nothing"
        return joined(f"{nothing} has changed since the exercise began.", *notes), []
    names = [
        path + (" (deleted)" if not change.new else "" if change.old else " (new)")
        for path, change in changed.items()
    ]
    outside = [path for path in changed if assignment.is_outside(repo.kinds, path)]
    if assignment.scope and outside:
        notes.append(f"Outside the task's scope, which may be fine: {listing(outside)}.")
    patch = patches.between(repo, before, work.tree, limit)
    return joined(f"Changed: {listing(names, 40)}.", *notes, patch), list(changed)


def left_behind(status: worktree.TreeStatus) -> Iterator[str]:
    if nested := listing(status.nested):
        yield f"Repositories inside this one are left as they are, not kept: {nested}."


def reference(repo: Codebase, exercise: Exercise, limit: int) -> str:
    if not exercise.proof or not exercise.proof.reference:
        raise Refusal("This exercise has no reference solution.", "Answer from the code itself.")
    solved = trees.edited(repo, exercise.base, exercise.proof.reference)
    return patches.between(repo, exercise.base, solved, limit)


def held_tests(repo: Codebase, exercise: Exercise, limit: int) -> str:
    held = exercise.proof.held if exercise.proof else {}
    with_them = trees.edited(repo, exercise.base, held)
    if not (patch := patches.between(repo, exercise.base, with_them, limit)):
        raise Refusal("This exercise holds no test back.", "Any test it has is in the tree.")
    return patch


def under_review(repo: Codebase, exercise: Exercise, limit: int) -> str:
    return patches.between(repo, exercise.base + "^", exercise.base, limit)
