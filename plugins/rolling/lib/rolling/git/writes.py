"""Finding the files that were written to since some moment, whoever wrote them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from rolling.git import trees
from rolling.git.repo import Repo
from rolling.system import disk

_MOST_NAMED = 500  # paths on one command line


class Writes:
    """Git finds the files whose times are not the index's, so only those few are looked at here."""

    def __init__(self, repo: Repo, folder: Path, also: Iterable[str]) -> None:
        """`also` are looked at too, since git may go by whole seconds and miss a quick write."""
        self._repo = repo
        self._index = trees.copy_index(repo, folder / "index")  # which no other git refreshes
        self.commit, self._head = repo.head(), self._where()
        self._stamps: dict[str, tuple[int, int, int] | None] = {}
        self.unlike_head = self._unlike_head()
        self.accept([*self.unlike_head, *also])

    def accept(self, paths: Iterable[str]) -> None:
        """Count no write to these paths that has been made so far."""
        for path in paths:
            self._stamps[path] = self._stamp(path)

    def head_moved(self) -> bool:
        return self._where() != self._head

    def since_last_look(self) -> set[str]:
        """Return the paths written to since the last call. A new folder counts as one."""
        found = set(self._unlike_head("--directory")) - self._stamps.keys()
        found.update(path for path, stamp in self._stamps.items() if self._stamp(path) != stamp)
        self.accept(found)
        return found

    def digest(self) -> str:
        """Return a name for the tree as it stands, putting none of the person's files into git."""
        return hashlib.sha1(ascii([self.commit, self._stamps]).encode()).hexdigest()

    def _where(self) -> str | None:
        return self._repo.ask("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")

    def _unlike_head(self, *options: str) -> list[str]:
        edited = ("-c", "core.trustctime=false", "diff-index", "--name-only", "--ignore-submodules")
        new = ("ls-files", "--others", "--exclude-standard")
        return [
            *self._repo.fields(*edited, "-z", self.commit, env=self._index),
            *self._repo.fields(*new, "-z", *options, env=self._index),
        ]

    def _stamp(self, path: str) -> tuple[int, int, int] | None:
        if not disk.is_file(self._repo.root, path):
            return None
        try:
            status = os.lstat(self._repo.root / path)
        except FileNotFoundError:  # an editor's temporary file
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns


def content_id(repo: Repo, path: str, length: int = 40) -> str | None:
    """Return the id of a file's very bytes, or None if it is absent. Nothing is put into git."""
    if not disk.is_file(repo.root, path):
        return None
    try:
        return disk.blob_id(repo.root / path, length)
    except FileNotFoundError:
        return None


def unlike_tree(repo: Repo, tree: str, paths: Collection[str]) -> set[str]:
    """Return those of the paths that do not hold what the tree has."""
    entries = trees.entries(repo, tree, paths)
    unlike = set()
    doubtful = []
    for path in paths:
        entry = entries.get(path)
        if entry is None:
            is_same = not disk.is_file(repo.root, path)
        else:
            on_disk = content_id(repo, path, len(entry.oid))
            is_same = on_disk == entry.oid or entry.mode == trees.SUBMODULE
            if on_disk and not is_same and not (repo.root / path).is_symlink():
                doubtful.append(path)
                continue
        if not is_same:
            unlike.add(path)

    # Git's filters and its conversion of line ends also give a file another id.
    for first in range(0, len(doubtful), _MOST_NAMED):
        some = doubtful[first : first + _MOST_NAMED]
        as_added = repo.git("hash-object", "--", *some).split()
        unlike.update(path for path, oid in zip(some, as_added) if oid != entries[path].oid)
    return unlike
