"""Reads a fix commit, and decides which files always come from today's tree ("carried" files)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from rolling.exercises import golden_files, inline
from rolling.exercises.proof import NoProof, Verdict
from rolling.git import renames, trees, worktree
from rolling.languages import TOOLCHAIN, Kind
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task

# Every start has today's copy of these, so that the user's Claude Code still works, and so that no
# version manager turns to a toolchain that is not installed.
_CARRIED = {".claude", "CLAUDE.md", ".mcp.json", *TOOLCHAIN.version_files}


@dataclass
class Fix:
    """The commit that a task redoes, and what it changed."""

    commit: str
    parent: str
    changes: dict[str, trees.Change]
    renamed: dict[str, str]  # maps the old path of each file renamed since the fix to today's

    @classmethod
    def read(cls, repo: Codebase, task: Task, head: str) -> Fix:
        """Read a task's fix, or raise `NoProof` if the clone lacks it or its parent."""
        commit = repo.commit_of(task.fix) if task.fix else None
        if not commit:
            raise _not_in_clone(repo, f"The commit {task.fix} is not in this clone.")
        parent = repo.commit_of(commit + "^")
        if not parent:
            raise _not_in_clone(repo, f"The commit {task.fix} has no parent in this clone.")

        changes = {}
        for path, change in trees.changes(repo, parent, commit).items():
            if not is_carried(repo, path) and not change.submodule:
                changes[path] = change
        paths = {path for path, change in changes.items() if change.new}
        missing_today = paths - trees.entries(repo, head, paths).keys()
        renamed = renames.between(repo, commit, head) if missing_today else {}
        return cls(commit, parent, changes, renamed)

    @property
    def old_paths(self) -> dict[str, str]:
        """Map today's path of each renamed file to its path at the time of the fix."""
        return {new: old for old, new in self.renamed.items()}

    def tests(self, repo: Codebase) -> list[str]:
        """Return the test files and helpers that the fix changes.

        If it changes only golden files, the tests that read them are included, though they are not
        in `changes`. Tests inside a new source file are left out, since nothing at the start would
        compile them.
        """
        paths = []
        for path, change in self.changes.items():
            is_test_or_helper = repo.kinds.of(path) in (Kind.TEST, Kind.SUPPORT)
            if is_test_or_helper or (change.old and inline.are_changed(repo, path, change)):
                paths.append(path)
        golden = [path for path in paths if golden_files.is_golden(repo.kinds, path)]
        if golden and all(repo.kinds.of(path) is Kind.SUPPORT for path in paths):
            paths += golden_files.readers(repo.kinds, golden, repo.files(self.commit))
        return paths


def _not_in_clone(repo: Codebase, reason: str) -> NoProof:
    if repo.is_shallow():
        reason += " The clone is shallow: `git fetch --unshallow` deepens it."
    return NoProof(Verdict.DOES_NOT_APPLY, reason)


def with_todays_files(
    repo: Codebase, commit: str, head: str, but: Callable[[str], bool] = lambda _: False
) -> str:
    """Return an old commit's tree with today's version of each carried file.

    Every start on old code is made from this. Paths for which `but` is true stay old.
    """
    carried = {}
    for path, change in trees.changes(repo, commit, head).items():
        if not but(path) and is_carried(repo, path):
            carried[path] = change.new
    return trees.edited(repo, commit, carried)


def is_carried(repo: Codebase, path: str) -> bool:
    """Say whether every start has today's version of a file, however old its code is."""
    # With old ignore rules, `git add` could pick up secrets and `git clean` could delete notes.
    if worktree.is_ignore_file(path) and repo.kinds.of(path) is not Kind.SUPPORT:
        return (repo.root / path).parent.exists()
    top_name = path.split("/")[0]
    return top_name in _CARRIED or f"{path}/".startswith(repo.maps)
