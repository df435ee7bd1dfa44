"""Tells an exercise's files and commits from the others in the same clone.

An untracked or ignored file belongs to the branch that it was made on, judging by its ctime and
HEAD's reflog. Files of other branches are called foreign. They stay in place, and are left out of
every snapshot.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from rolling.errors import Refusal
from rolling.exercises.model import Exercise
from rolling.git import kept, refs, trees, worktree
from rolling.git.journal import Journal
from rolling.git.repo import Repo
from rolling.text import listing


def foreign_files(repo: Repo, exercise: Exercise, untracked: Iterable[str]) -> list[str]:
    """Return the untracked files that were made on another branch, or that home ignores.

    Untracked files follow HEAD wherever it goes, so each is judged once, when it is first seen.
    The answer is noted in `exercise.made_here`.
    """
    protected = set(exercise.protected)
    paths = []
    for path in untracked:
        is_folder = path.endswith("/")
        if not (is_folder or path.startswith(repo.maps) or worktree.within(protected, path)):
            paths.append(path)
    unseen = [path for path in paths if path not in exercise.made_here]
    if unseen:
        _note_where_made(repo, exercise, unseen)
    # The name of a deleted file may be used again, on either branch.
    for path in list(exercise.made_here):
        if not os.path.lexists(repo.root / path):
            del exercise.made_here[path]
    return [path for path in paths if not exercise.made_here.get(path)]


def _note_where_made(repo: Repo, exercise: Exercise, paths: list[str]) -> None:
    """Compare each file's ctime with the periods in which HEAD was off the exercise's branch."""
    absences = refs.absences(repo, exercise.branch, exercise.left_at)
    ignored = worktree.ignored_at(repo, exercise.home_commit, paths)
    for path in paths:
        if not os.path.lexists(repo.root / path):
            continue
        made_at = os.lstat(repo.root / path).st_ctime
        made_elsewhere = any(since < made_at < until for since, until in absences)
        exercise.made_here[path] = not made_elsewhere and path not in ignored


def committed_home_files(repo: Repo, exercise: Exercise, commit: str) -> list[str]:
    """Return home's untracked files that were committed on the exercise, as by `git add -A`."""
    protected = set(exercise.protected)
    changes = trees.changes(repo, exercise.base, commit)
    added = [path for path, change in changes.items() if not change.old]
    return [path for path in added if worktree.within(protected, path)]


def descends_from_start(repo: Repo, exercise: Exercise, commit: str) -> bool:
    """Return whether a commit's history has the exercise's start.

    A start that was amended or rebased counts too, and is known by its author.
    """
    merge_base = repo.merge_base(commit, exercise.ref)
    lacks_history = exercise.proof and exercise.proof.without_history
    parent = None if lacks_history else exercise.basis.parent
    if merge_base and trees.any_is_ours(repo, merge_base, parent):
        return True
    return repo.is_ancestor(exercise.base, commit)


def newest_merged_commit(repo: Repo, exercise: Exercise) -> str | None:
    """Return the newest commit that a pull, a merge or a rebase has brought from elsewhere."""
    if repo.head() == exercise.base:
        return None
    sources = [ref for ref in refs.remotes_without(repo, exercise.base) if exercise.id not in ref]
    for revision in (exercise.home_ref, exercise.home_commit, exercise.basis.fix):
        if revision and not descends_from_start(repo, exercise, revision):
            sources.append(revision)
    return refs.newest_shared(repo, exercise.basis.parent, sources)


def require_unsolved(repo: Repo, exercise: Exercise) -> None:
    """Refuse if a merge or rebase of later history has brought in the reference solution."""
    proof = exercise.proof
    if not proof or not proof.reference or not (proof.fix or proof.without_history):
        return
    newest = newest_merged_commit(repo, exercise)
    if not newest:
        return
    changed = trees.changes(repo, proof.parent, newest)
    solved = [path for path in proof.reference if path in changed]
    if solved:
        raise Refusal(
            "A pull, a merge or a rebase has brought the project's later history into this "
            f"branch, and with it the project's own fix of {listing(solved, 3)}. A pass would not "
            "be the learner's, so the checks were not run.",
            "`rolling restart` starts the exercise afresh and keeps this branch. `rolling close` "
            "ends the lesson without a pass.",
        )


def keep_staged_foreign_files(
    journal: Journal, exercise: Exercise, status: worktree.TreeStatus
) -> None:
    """Save a copy of each staged version of home's files, since no commit will hold it."""
    repo = journal.repo
    protected = set(exercise.protected)
    paths = [path for path in status.only_staged if worktree.within(protected, path)]
    if not paths:
        return
    staged = worktree.snapshot(repo, exercise.base, (), worktree.TreeStatus())
    for path in paths:
        change = staged.changes.get(path)
        if change and change.new and not change.old:
            copy = kept.keep_entry(repo, path, change.new)
            journal.notices.append(f"The staged version of {path} is kept as {copy}.")


def map_files_to_swap(
    repo: Repo, exercise: Exercise, work: worktree.Snapshot, destination: str
) -> tuple[trees.Files, list[str]]:
    """Return the map files to replace in a switch, and those whose edits stay on the old branch.

    Snapshots always contain the start's version of the map. But a reset, merge or rebase can put
    another committed version in the working tree, and that is replaced like any other file. The
    user's edits stay in place, unless they are committed and `destination` changed the file too.
    """
    changes = trees.changes(repo, exercise.base, "HEAD")
    committed = {path for path in changes if path.startswith(repo.maps)}
    committed = committed.difference(work.status.uncommitted, work.status.untracked)
    if not committed:
        return {}, []
    home = repo.commit_of(exercise.home) or exercise.home_commit
    fork = repo.merge_base("HEAD", home)
    own_edits = committed
    if fork:
        own_edits = committed.intersection(trees.changes(repo, fork, "HEAD"))
    from_history = committed - own_edits
    conflicting = own_edits.intersection(trees.changes(repo, exercise.base, destination))
    at_head = trees.entries(repo, "HEAD", repo.maps)
    to_swap = {path: at_head.get(path) for path in from_history | conflicting}
    left_behind = conflicting.intersection(trees.changes(repo, "HEAD", destination))
    return to_swap, sorted(left_behind)
