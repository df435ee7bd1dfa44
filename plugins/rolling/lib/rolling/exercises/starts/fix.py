"""A commit from history, and the files of today's that go with any start made from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from rolling.exercises import golden_files, inline
from rolling.exercises.proof import NoProof, Verdict
from rolling.git import renames, trees, worktree
from rolling.languages import TOOLCHAIN, Kind
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task

# Every start has today's copy of these, so that the person's Claude Code still works, and so that
# no version manager turns to a toolchain that is not installed.
_CARRIED = {".claude", "CLAUDE.md", ".mcp.json", *TOOLCHAIN.version_files}


@dataclass
class Fix:
    commit: str
    parent: str
    changes: dict[str, trees.Change]
    forward: dict[str, str]  # a path at the fix, to its name today where that differs

    @classmethod
    def read(cls, repo: Codebase, task: Task, head: str) -> Fix:
        commit = task.fix and repo.commit_of(task.fix)
        parent = commit and repo.commit_of(commit + "^")
        if not commit or not parent:
            cause = f"The commit {task.fix} {'has no parent in' if commit else 'is not in'}"
            deepen = " The clone is shallow: `git fetch --unshallow` deepens it."
            advice = deepen if repo.is_shallow() else ""
            raise NoProof(Verdict.DOES_NOT_APPLY, f"{cause} this clone.{advice}")
        changes = {
            path: change
            for path, change in trees.changes(repo, parent, commit).items()
            if not is_carried(repo, path) and not change.submodule
        }
        present = {path for path, change in changes.items() if change.new}
        gone = present - trees.entries(repo, head, present).keys()
        return cls(commit, parent, changes, renames.between(repo, commit, head) if gone else {})

    def tests(self, repo: Codebase) -> list[str]:
        """Return its tests and their helpers, and those whose stored output alone it changes.

        Tests inside a new source file are left out, since nothing at the start would compile them.
        """
        found = [
            path
            for path, change in self.changes.items()
            if repo.kinds.of(path) in (Kind.TEST, Kind.SUPPORT)
            or (change.old and inline.are_changed(repo, path, change))
        ]
        golden = [path for path in found if golden_files.is_golden(repo.kinds, path)]
        if golden and all(repo.kinds.of(path) is Kind.SUPPORT for path in found):
            found += golden_files.readers(repo.kinds, golden, repo.files(self.commit))
        return found


def with_todays_files(
    repo: Codebase, commit: str, head: str, but: Callable[[str], bool] = lambda _: False
) -> str:
    """An old commit's tree with what is carried. Every start on old code is made from this."""
    since = {p: c for p, c in trees.changes(repo, commit, head).items() if not but(p)}
    carried = {path: change.new for path, change in since.items() if is_carried(repo, path)}
    return trees.edited(repo, commit, carried)


def is_carried(repo: Codebase, path: str) -> bool:
    """Today's ignore rules go too: old ones would have git add secrets, or clean away notes."""
    if worktree.is_ignore_file(path) and repo.kinds.of(path) is not Kind.SUPPORT:
        return (repo.root / path).parent.exists()
    return path.split("/")[0] in _CARRIED or f"{path}/".startswith(repo.maps)
