"""Plans how to restore parked work onto a home that may have changed since."""

from __future__ import annotations

from collections.abc import Mapping

from rolling.errors import Refusal
from rolling.git import trees, worktree
from rolling.git.journal import Arrangement
from rolling.git.repo import Repo
from rolling.git.trees import Change, Entry
from rolling.paths import is_folder_of_any
from rolling.system import disk
from rolling.text import listing


def plan(
    repo: Repo, stash: str, files: trees.Files, permissions: Mapping[str, int], intended: list[str]
) -> tuple[Arrangement, bool]:
    """Return the changes that restore the work, and whether it was merged with newer commits.

    The arguments are the ref and the fields of a `Parked`. Refuse if anything would be overwritten.
    """
    planner = _Planner(repo, stash, permissions)
    clashes = []
    for path, parked_file in files.items():
        try:
            planner.add(path, parked_file)
        except trees.Conflict:
            clashes.append(path)
    if clashes:
        raise Refusal(f"{listing(clashes, most=5)} has been changed since.")
    _require_room(repo, planner.wanted.changes)
    planner.wanted.intended = [path for path in intended if path not in planner.in_head]
    return planner.wanted, planner.is_merged


class _Planner:
    """Builds the arrangement one file at a time."""

    def __init__(self, repo: Repo, stash: str, permissions: Mapping[str, int]) -> None:
        self.repo = repo
        self.permissions = permissions
        # A stash's first parent is the commit that it was made on, and its second is the index.
        self.in_old_head = trees.entries(repo, stash + "^", ["."])
        self.in_old_index = trees.entries(repo, stash + "^2", ["."])
        self.in_stash = trees.entries(repo, stash, ["."])
        self.in_head = trees.entries(repo, "HEAD", ["."])
        self.status = worktree.status(repo, "-uno")
        self.in_index = trees.in_index(repo)
        self.wanted = Arrangement()
        self.is_merged = False

    def add(self, path: str, parked_file: Entry | None) -> None:
        """Plan how to restore one file. Raise `Conflict` if it clashes with a later change."""
        home_has_changed = self.in_old_head.get(path) != self.in_head.get(path)
        on_disk = trees.as_on_disk(self.repo, path)
        to_stage = self._merge_with_head(path, self.in_old_index.get(path))
        to_write = parked_file
        if home_has_changed:
            # The stash's version has been through git's filters, as the other two sides have.
            filtered = self.in_stash.get(path, parked_file) if parked_file else None
            to_write = self._merge_with_head(path, filtered)
            self.is_merged = True

        # The parked work itself may be staged already, as after `git stash apply`.
        parked_versions = (to_stage, to_write, self.in_stash.get(path))
        if path in self.status.staged and self.in_index.get(path) not in parked_versions:
            raise trees.Conflict
        self.wanted.staged[path] = to_stage

        if on_disk == to_write:
            return
        if self._has_new_work(path, on_disk):
            raise trees.Conflict
        self.wanted.changes[path] = Change(on_disk, to_write)
        if path in self.permissions and not home_has_changed:
            self.wanted.exact[path] = self.permissions[path]

    def _merge_with_head(self, path: str, parked: Entry | None) -> Entry | None:
        base = self.in_old_head.get(path)
        return trees.three_way(self.repo, self.in_head.get(path), base, parked)

    def _has_new_work(self, path: str, on_disk: Entry | None) -> bool:
        """Say whether a path has an uncommitted change or an untracked file."""
        status = self.status
        if path in status.staged or path in status.edited or path in status.deleted:
            return True
        return on_disk is not None and path not in self.in_index


def _require_room(repo: Repo, changes: Mapping[str, Change]) -> None:
    """Refuse if a new file's place is taken by something that the changes do not remove."""
    removed = {path for path, change in changes.items() if not change.new}
    added = [path for path, change in changes.items() if change.new and not change.old]
    for path in added:
        obstacle = disk.obstacle(repo.root, path)
        if obstacle and obstacle not in removed and not is_folder_of_any(obstacle, removed):
            raise Refusal(f"{obstacle} is in its way.")
