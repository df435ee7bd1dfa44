"""Makes sure that a run's result is about one version of the code.

We cannot tell whether an editor or the test command wrote a file. So we undo a write only if the
map lists the file under `generated`, or it is the lockfile of the command's runner.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

from rolling.errors import Refusal
from rolling.git import trees, writes
from rolling.languages import Kind, is_code
from rolling.languages.codebase import Codebase
from rolling.shell.globs import covers
from rolling.text import listing


class TreeChanged(Refusal):
    """The tested code changed during a run."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what}, so the result is about no one version of the code and does not count. "
            "Nothing that was written has been undone.",
            "Run this again once nothing else is writing to the tree. If the command itself writes "
            "such a file, list it under `generated` in the map, or have git ignore it.",
        )


class TreeWatch:
    """Notices writes to the tested files.

    The working tree holds `tree` at first, and `work` has the paths whose changes are being tested.
    """

    def __init__(
        self,
        repo: Codebase,
        scratch: Path,
        tree: str,
        work: Collection[str],
        generated: Sequence[str],
    ) -> None:
        self._repo = repo
        self._work = set(work)
        self._generated = set(generated)
        self.writes = writes.Writes(repo, scratch, work)
        self.regenerated: set[str] = set()

        # These are compared after the first run, in case they were saved since `tree` was made.
        self._unchecked = set(trees.entries(repo, tree, work)) if tree else set()
        # No tree has a version of these, so they are compared with what they hold now.
        uncommitted = set(self.writes.unlike_head) - self._unchecked
        tested = self._tested(uncommitted, swapped=())
        self._initial_ids = {path: writes.content_id(repo, path) for path in tested}

    def expect_rewrites(self, patterns: Collection[str]) -> None:
        """Treat more files as generated from now on."""
        self._generated.update(patterns)

    def note_swap(self, paths: Collection[str]) -> None:
        """Ignore a swap's writes, but compare those files later in case the user saved one."""
        self.writes.accept(paths)
        self._unchecked.update(paths)

    def require_unchanged(self, shell: str, tree: str, swapped: Collection[str]) -> set[str]:
        """Refuse if the tested code differs from `tree`, now that the command `shell` has run.

        `swapped` lists the paths where `tree` replaces the user's files. Return the tested files
        that were rewritten with identical bytes.
        """
        if self.writes.head_moved():
            raise TreeChanged(f"HEAD moved while `{shell}` ran")

        written = self.writes.since_last_look()
        self.regenerated.update(path for path in written if covers(self._generated, path))
        suspects = self._tested(written | self._unchecked, swapped)
        self._unchecked = set()

        outside_tree = suspects.intersection(self._initial_ids).difference(swapped)
        expected_tree = tree or self.writes.commit
        changed = writes.unlike_tree(self._repo, expected_tree, suspects - outside_tree)
        for path in outside_tree:
            if writes.content_id(self._repo, path) != self._initial_ids[path]:
                changed.add(path)
        if changed:
            raise TreeChanged(f"{listing(sorted(changed))} changed while `{shell}` ran")
        return suspects & written

    def _tested(self, paths: set[str], swapped: Collection[str]) -> set[str]:
        """Return the paths that can affect a test: all but documents, logs and notes."""
        tested = set()
        tested_if_tracked = set()
        for path in paths:
            if path.startswith(self._repo.maps) or covers(self._generated, path):
                continue
            if self._repo.kinds.of(path) is Kind.DOC and not is_code(path):
                continue
            if is_code(path) or path in self._work or path in swapped:
                tested.add(path)
            elif not path.endswith("/"):
                tested_if_tracked.add(path)
        tracked = trees.entries(self._repo, self.writes.commit, tested_if_tracked)
        return tested | tested_if_tracked.intersection(tracked)
