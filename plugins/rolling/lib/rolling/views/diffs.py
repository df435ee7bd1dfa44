"""Diffs as the tutor is shown them: the learner's change, the reference and the held test."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from rolling.errors import Refusal
from rolling.exercises.assignment import Assignment
from rolling.exercises.branches import ownership
from rolling.exercises.model import Exercise
from rolling.git import refs, trees, worktree
from rolling.languages.codebase import Codebase
from rolling.text import joined, listing
from rolling.views import patches

MOST_DIFF_LENGTH = 24_000  # A diff that is asked for may have this many characters.
_MOST_PATHS_LISTED = 40


def change(
    repo: Codebase, exercise: Exercise, work: worktree.Snapshot, limit: int
) -> tuple[str, list[str]]:
    """Describe the learner's work on an exercise, and return that with the changed paths."""
    notes = list(left_behind(work.status))
    base = exercise.base
    changes = work.changes
    merged_commit = ownership.newest_merged_commit(repo, exercise)
    if merged_commit:
        own_paths = trees.changes(repo, merged_commit, work.tree)
        merged_in = {path: edit.new for path, edit in changes.items() if path not in own_paths}
        base = trees.edited(repo, base, merged_in)
        changes = {path: edit for path, edit in changes.items() if path in own_paths}
        notes.append(
            f"A pull, a merge or a rebase brought in history up to {merged_commit[:10]}. "
            f"Left out, since they are just as it has them: {listing(merged_in) or 'no files'}."
        )

    made_elsewhere = [path for path, made_here in exercise.made_here.items() if not made_here]
    left_out = [path for path in made_elsewhere if path not in work.changes]
    if left_out:
        notes.append(
            f"Left out, as made on another branch or ignored there: {listing(left_out)}. "
            "`git add` makes a file the exercise's."
        )
    if exercise.activity.watched:
        notes += _unchecked_worktrees(repo, exercise)
    assignment = exercise.assignment
    if exercise.proof and exercise.proof.bug:
        # To call an edit outside the scope would tell which file has the bug.
        assignment = replace(assignment, scope=[])
    return described(repo, assignment, base, work, changes, notes, limit)


def _unchecked_worktrees(repo: Codebase, exercise: Exercise) -> Iterator[str]:
    """Yield a note on each worktree that a coding agent may have made from the exercise."""
    for path, head in refs.other_worktrees(repo).items():
        if repo.is_ancestor(exercise.base, head):
            yield (
                f"The worktree {path} began from this exercise, and its work is not checked here. "
                "To bring it, commit there and `git merge` its branch here."
            )


def described(
    repo: Codebase,
    assignment: Assignment,
    base: str,
    work: worktree.Snapshot,
    changes: dict[str, trees.Change],
    notes: list[str],
    limit: int,
) -> tuple[str, list[str]]:
    """Return a text with the changed files, the notes and the diff, and the changed paths."""
    if work.secrets:
        secrets = listing(work.secrets, _MOST_PATHS_LISTED)
        notes.append(f"Left out, since they look like secrets: {secrets}.")
    if not changes:
        nothing = "Nothing else" if work.secrets else "Nothing"
        return joined(f"{nothing} has changed since the exercise began.", *notes), []
    labels = [label(path, edit) for path, edit in changes.items()]
    outside = [path for path in changes if assignment.is_outside(repo.kinds, path)]
    if assignment.scope and outside:
        notes.append(f"Outside the task's scope, which may be fine: {listing(outside)}.")
    patch = patches.between(repo, base, work.tree, limit)
    return joined(f"Changed: {listing(labels, _MOST_PATHS_LISTED)}.", *notes, patch), list(changes)


def label(path: str, edit: trees.Change) -> str:
    """Return a changed path, with a note if the file is new or deleted."""
    if not edit.new:
        return f"{path} (deleted)"
    if not edit.old:
        return f"{path} (new)"
    return path


def left_behind(status: worktree.TreeStatus) -> Iterator[str]:
    """Yield a note on nested repositories, if there are any."""
    nested = listing(status.nested)
    if nested:
        yield f"Repositories inside this one are left as they are, not kept: {nested}."


def reference(repo: Codebase, exercise: Exercise, limit: int) -> str:
    """Return the reference solution as a diff against the start."""
    if not exercise.proof or not exercise.proof.reference:
        raise Refusal("This exercise has no reference solution.", "Answer from the code itself.")
    solved = trees.edited(repo, exercise.base, exercise.proof.reference)
    return patches.between(repo, exercise.base, solved, limit)


def held_tests(repo: Codebase, exercise: Exercise, limit: int) -> str:
    """Return the held tests as a diff against the start."""
    held = exercise.proof.held if exercise.proof else {}
    tree_with_tests = trees.edited(repo, exercise.base, held)
    patch = patches.between(repo, exercise.base, tree_with_tests, limit)
    if not patch:
        raise Refusal("This exercise holds no test back.", "Any test it has is in the tree.")
    return patch


def under_review(repo: Codebase, exercise: Exercise, limit: int) -> str:
    """Return the change that the learner is to review."""
    return patches.between(repo, exercise.base + "^", exercise.base, limit)
