"""Which files and commits are an exercise's, and which only share the clone with it."""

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
    """The untracked files that were made on another branch, or that home ignores.

    Untracked files follow HEAD wherever it goes, so each is judged once, when it is first seen.
    """
    protected = set(exercise.protected)
    paths = [
        path
        for path in untracked
        if not (path[-1] == "/" or path.startswith(repo.maps) or worktree.within(protected, path))
    ]
    if unseen := [path for path in paths if path not in exercise.made_here]:
        away = refs.absences(repo, exercise.branch, exercise.left_at)
        ignored = worktree.ignored_at(repo, exercise.home_commit, unseen)
        for path in (path for path in unseen if os.path.lexists(repo.root / path)):
            made = os.lstat(repo.root / path).st_ctime
            elsewhere = any(since < made < until for since, until in away)
            exercise.made_here[path] = not elsewhere and path not in ignored
    # A name that has been given up may be used again, on either side.
    for path in list(exercise.made_here):
        if not os.path.lexists(repo.root / path):
            del exercise.made_here[path]
    return [path for path in paths if not exercise.made_here.get(path)]


def committed_home_files(repo: Repo, exercise: Exercise, commit: str) -> list[str]:
    """Home's untracked files that the person committed on the exercise, as `git add -A` does."""
    protected = set(exercise.protected)
    added = (path for path, c in trees.changes(repo, exercise.base, commit).items() if not c.old)
    return [path for path in added if worktree.within(protected, path)]


def descends_from_start(repo: Repo, exercise: Exercise, commit: str) -> bool:
    """Whether it has the exercise's start, which keeps its author when it is amended or rebased."""
    shared = repo.merge_base(commit, exercise.ref)
    lacks_history = exercise.proof and exercise.proof.without_history
    parent = None if lacks_history else exercise.basis.parent
    if shared and trees.any_is_ours(repo, shared, parent):
        return True
    return repo.is_ancestor(exercise.base, commit)


def newest_merged_commit(repo: Repo, exercise: Exercise) -> str | None:
    """The newest commit from elsewhere that a pull, a merge or a rebase has put under HEAD."""
    if repo.head() == exercise.base:
        return None
    others = [ref for ref in refs.remotes_without(repo, exercise.base) if exercise.id not in ref]
    homes = filter(None, [exercise.home_ref, exercise.home_commit, exercise.basis.fix])
    others += (home for home in homes if not descends_from_start(repo, exercise, home))
    return refs.newest_shared(repo, exercise.basis.parent, others)


def require_unsolved(repo: Repo, exercise: Exercise) -> None:
    """The exercise starts from before its fix, so catching up with home brings the fix in."""
    proof = exercise.proof
    if not proof or not proof.reference or not (proof.fix or proof.without_history):
        return
    newest = newest_merged_commit(repo, exercise)
    changed = trees.changes(repo, proof.parent, newest) if newest else {}
    if solved := [path for path in proof.reference if path in changed]:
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
    """They go into no commit, yet the index may hold the only copy of a version."""
    repo, protected = journal.repo, set(exercise.protected)
    paths = [path for path in status.only_staged if worktree.within(protected, path)]
    changes = (
        worktree.snapshot(repo, exercise.base, (), worktree.TreeStatus()).changes if paths else {}
    )
    for path in paths:
        if path in changes and (entry := changes[path].new) and not changes[path].old:
            copy = kept.keep_entry(repo, path, entry)
            journal.notices.append(f"The staged version of {path} is kept as {copy}.")


def map_files_to_swap(
    repo: Repo, exercise: Exercise, now: worktree.Snapshot, to: str
) -> tuple[trees.Files, list[str]]:
    """The map's files that differ from the start's and are to be swapped like any file.

    A snapshot has the start's map, but a reset, merge or rebase puts history's in the tree. The
    person's own edits stay in place, unless they are committed and `to` has changed the file too.
    Those are also listed apart.
    """
    other = {p for p in trees.changes(repo, exercise.base, "HEAD") if p.startswith(repo.maps)}
    if not (other := other.difference(now.status.uncommitted, now.status.untracked)):
        return {}, []
    fork = repo.merge_base("HEAD", repo.commit_of(exercise.home) or exercise.home_commit)
    own = other.intersection(trees.changes(repo, fork, "HEAD")) if fork else other
    changed_on_both_sides = own.intersection(trees.changes(repo, exercise.base, to))
    actual = trees.entries(repo, "HEAD", repo.maps)
    swapped = {path: actual.get(path) for path in other - own | changed_on_both_sides}
    return swapped, sorted(changed_on_both_sides.intersection(trees.changes(repo, "HEAD", to)))
