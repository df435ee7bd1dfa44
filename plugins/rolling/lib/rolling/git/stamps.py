"""Noticing that the working tree was written to, even if the old text has been put back since."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from rolling.git import trees
from rolling.git.repo import Repo
from rolling.system import disk


class Stamps:
    """Git finds the files whose times are not the index's, so only those few are looked at here."""

    def __init__(self, repo: Repo, folder: Path) -> None:
        self._repo = repo
        self._index = trees.copy_index(repo, folder / "index")  # which no other git refreshes
        self._commit, self._head = repo.head(), self._where()
        self._seen: dict[str, tuple[int, int, int] | None] = {}
        self.accept(self._unusual())

    def accept(self, paths: Iterable[str]) -> None:
        self._seen.update({path: self._stamp(path) for path in paths})

    def head_moved(self) -> bool:
        return self._where() != self._head

    def written(self) -> set[str]:
        """The paths written to since the last call. A new folder counts as one."""
        found = {*self._unusual("--directory")} - self._seen.keys()
        found.update(path for path, stamp in self._seen.items() if self._stamp(path) != stamp)
        self.accept(found)
        return found

    def digest(self) -> str:
        """A name for the tree as it stands, which puts none of the person's files into git."""
        return hashlib.sha1(ascii([self._commit, self._seen]).encode()).hexdigest()

    def _where(self) -> str | None:
        return self._repo.ask("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")

    def _unusual(self, *options: str) -> list[str]:
        edited = ("-c", "core.trustctime=false", "diff-index", "--name-only", "--ignore-submodules")
        new = ("ls-files", "--others", "--exclude-standard")
        return [
            *self._repo.fields(*edited, "-z", self._commit, env=self._index),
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
