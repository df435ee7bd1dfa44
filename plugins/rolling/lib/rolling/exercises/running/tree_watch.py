"""Making sure that a run's result is about one version of the code.

Nothing can tell an editor's write from a command's, so no write is undone on a guess. Only the
map's `generated` says that a file is the command's.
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
    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what}, so the result is about no one version of the code and does not count. "
            "Nothing that was written has been undone.",
            "Run this again once nothing else is writing to the tree. If the command itself writes "
            "such a file, list it under `generated` in the map, or have git ignore it.",
        )


class TreeWatch:
    def __init__(
        self,
        repo: Codebase,
        scratch: Path,
        tree: str,
        work: Collection[str],
        generated: Sequence[str],
    ) -> None:
        """The working tree holds `tree`, and `work` has the paths that the result is about."""
        self._repo, self._work, self._generated = repo, set(work), generated
        self.writes = writes.Writes(repo, scratch, work)
        self.regenerated: set[str] = set()

        # These are compared at the first look, in case they were saved since `tree` was made.
        self._unchecked = set(trees.entries(repo, tree, work)) if tree else set()
        # No tree has a version of these, so they are compared with what they hold now.
        others = self._tested(set(self.writes.unlike_head) - self._unchecked, ())
        self._at_first = {path: writes.content_id(repo, path) for path in others}

    def note_swap(self, paths: Collection[str]) -> None:
        """These are our own writes, which may yet hide a save that came just before or after."""
        self.writes.accept(paths)
        self._unchecked.update(paths)

    def require_unchanged(self, shell: str, tree: str, swapped: Collection[str]) -> set[str]:
        """Refuse if tested code is not as `tree` has it, now that `shell` has run.

        `swapped` are the paths at which `tree` stands in for the person's own. Return the tested
        files that were written to and hold the same bytes again.
        """
        if self.writes.head_moved():
            raise TreeChanged(f"HEAD moved while `{shell}` ran")

        written = self.writes.since_last_look()
        self.regenerated.update(path for path in written if covers(self._generated, path))
        suspects = self._tested(written | self._unchecked, swapped)
        self._unchecked = set()

        outside = suspects.intersection(self._at_first).difference(swapped)
        changed = writes.unlike_tree(self._repo, tree or self.writes.commit, suspects - outside)
        for path in outside:
            if writes.content_id(self._repo, path) != self._at_first[path]:
                changed.add(path)
        if changed:
            raise TreeChanged(f"{listing(sorted(changed))} changed while `{shell}` ran")
        return suspects & written

    def _tested(self, paths: set[str], swapped: Collection[str]) -> set[str]:
        """Leave out documents, and the logs and notes that lie beside the project's own files."""
        tested, doubtful = set(), set()
        for path in paths:
            if path.startswith(self._repo.maps) or covers(self._generated, path):
                continue
            if self._repo.kinds.of(path) is Kind.DOC and not is_code(path):
                continue
            if is_code(path) or path in self._work or path in swapped:
                tested.add(path)
            elif not path.endswith("/"):
                doubtful.add(path)
        tracked = trees.entries(self._repo, self.writes.commit, doubtful)
        return tested | doubtful.intersection(tracked)
