"""Finding the files that were written to since some moment, whoever wrote them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from rolling.git import trees, worktree
from rolling.git.repo import Repo
from rolling.system import disk

_MOST_NAMED = 500  # paths on one command line
_Stamp = tuple[int, int, int]  # a file's inode, size and modification time


class Writes:
    """Watches a working tree for writes, from the moment that this object is created.

    Git lists the files whose stat data differs from the index, so only those few are checked here.
    """

    def __init__(self, repo: Repo, folder: Path, also: Iterable[str]) -> None:
        """Start watching, with a copy of the index in `folder`, where no other git refreshes it.

        The paths in `also` are always checked, as git may compare mtimes in whole seconds and miss
        a write.
        """
        self._repo = repo
        self._index = trees.copy_index(repo, folder / "index")
        self.commit = repo.head()
        self._head = self._read_head()
        self._stamps: dict[str, _Stamp | None] = {}
        self.unlike_head = self._unlike_head()
        self.accept([*self.unlike_head, *also])

    def accept(self, paths: Iterable[str]) -> None:
        """Ignore the writes made to these paths so far."""
        for path in paths:
            self._stamps[path] = self._stamp(path)

    def head_moved(self) -> bool:
        return self._read_head() != self._head

    def since_last_look(self) -> set[str]:
        """Return the paths written to since the last call. A new folder counts as one."""
        written = set(self._unlike_head("--directory")) - self._stamps.keys()
        written.update(path for path, stamp in self._stamps.items() if self._stamp(path) != stamp)
        self.accept(written)
        return written

    def digest(self) -> str:
        """Return a digest of the working tree, without storing any of its files in git."""
        return hashlib.sha1(ascii([self.commit, self._stamps]).encode()).hexdigest()

    def _read_head(self) -> str | None:
        """Return HEAD's commit and branch as one text, which changes if either does."""
        return self._repo.ask("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")

    def _unlike_head(self, *options: str) -> list[str]:
        """Return the tracked paths that may differ from the commit, and the untracked ones."""
        edited = ("-c", "core.trustctime=false", "diff-index", "--name-only", "--ignore-submodules")
        new = ("ls-files", "--others", "--exclude-standard")
        return [
            *self._repo.fields(*edited, "-z", self.commit, env=self._index),
            *self._repo.fields(*new, "-z", *options, env=self._index),
        ]

    def _stamp(self, path: str) -> _Stamp | None:
        if not disk.is_file(self._repo.root, path):
            return None
        try:
            status = os.lstat(self._repo.root / path)
        except FileNotFoundError:  # An editor's temporary file may have gone by now.
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns


def digest_of_uncommitted(repo: Repo) -> str:
    """Return a text that changes when an edited, untracked or ignored file is written.

    Of a folder that is ignored whole, only its own list of names is watched.
    """
    status = worktree.status(repo, "-uall", "--ignored=matching")
    stamps = {}
    for path in (*status.uncommitted, *status.untracked, *status.ignored):
        with suppress(OSError):
            on_disk = os.stat(repo.root / path)
            stamps[path] = (on_disk.st_size, on_disk.st_mtime_ns)
    return hashlib.sha1(ascii(stamps).encode()).hexdigest()


def content_id(repo: Repo, path: str, length: int = disk.SHA1_LENGTH) -> str | None:
    """Return the id of a file's raw bytes, or None if it is absent. Nothing is put into git."""
    if not disk.is_file(repo.root, path):
        return None
    try:
        return disk.blob_id(repo.root / path, length)
    except FileNotFoundError:
        return None


def unlike_tree(repo: Repo, tree: str, paths: Collection[str]) -> set[str]:
    """Return the paths whose content on disk differs from `tree`."""
    entries = trees.entries(repo, tree, paths)
    unlike = set()
    doubtful = []
    for path in paths:
        entry = entries.get(path)
        if entry is None:
            if disk.is_file(repo.root, path):
                unlike.add(path)
            continue
        id_on_disk = content_id(repo, path, len(entry.oid))
        if id_on_disk == entry.oid or entry.is_submodule:
            continue
        if id_on_disk and not (repo.root / path).is_symlink():
            doubtful.append(path)
        else:
            unlike.add(path)

    # Git's filters and its conversion of line ends also give a file another id.
    for first in range(0, len(doubtful), _MOST_NAMED):
        batch = doubtful[first : first + _MOST_NAMED]
        as_added = repo.git("hash-object", "--", *batch).split()
        unlike.update(path for path, oid in zip(batch, as_added) if oid != entries[path].oid)
    return unlike
