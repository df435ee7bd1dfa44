"""Tells a file that a change has moved from one that it has written."""

from __future__ import annotations

from rolling.git import renames, trees
from rolling.git.repo import Repo
from rolling.git.worktree import Snapshot


def followed(repo: Repo, base: str, work: Snapshot) -> dict[str, trees.Change]:
    """Return the work's changes, where a moved file has as its old version the one it came from."""
    changes = dict(work.changes)
    if all(change.new for change in changes.values()):
        return changes
    for old_path, path in renames.between(repo, base, work.tree).items():
        if old_path in changes and path in changes:
            changes[path] = trees.Change(work.changes[old_path].old, changes[path].new)
    return changes
