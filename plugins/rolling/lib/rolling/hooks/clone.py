"""The worktree that an event happened in, and what hooks need to know of it, without git."""

import os

from rolling.errors import Refusal
from rolling.hooks.fast_json import dumps, read_json, read_text
from rolling.system import files, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from rolling.git.repo import Repo

# HEAD holds this when the refs are in a reftable, which only git can read.
_REFTABLE_HEAD = "refs/heads/.invalid"


class Clone:
    """One worktree of a clone, and where the toolkit keeps its state.

    `state` is the folder for the whole clone, and `folder` is the one in it for this worktree.
    `fault` says why there is no such folder, if there is none.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self.git_dir, self.common_dir = places.git_dirs(root)
        self.fault = ""
        try:
            self.folder = places.worktree_dir(self.git_dir, self.common_dir)
        except Refusal as refusal:
            # Every read or write under this path fails, but rules that need no state still run.
            self.folder = os.devnull + "/worktrees/main"
            self.fault = refusal.cause
        self.state = os.path.dirname(os.path.dirname(self.folder))

    def tutor(self) -> str:
        """Return the id of the tutor's session, or "" if there has been none."""
        return read_text(self.folder + "/tutor").strip()

    def other_folders(self) -> list[str]:
        """Return the state folders of the clone's other worktrees."""
        parent = os.path.dirname(self.folder)
        if not (os.path.isdir(self.common_dir + "/worktrees") and os.path.isdir(parent)):
            return []
        folders = [f"{parent}/{name}" for name in os.listdir(parent)]
        return [folder for folder in folders if folder != self.folder]

    def is_on(self, branch: str) -> bool:
        """Say whether HEAD is on a branch. An empty name means a detached HEAD, as in a rebase."""
        head = read_text(self.git_dir + "/HEAD").removeprefix("ref:").strip()
        if head == _REFTABLE_HEAD:
            tables = [self.git_dir + "/reftable/tables.list"]  # It changes whenever a ref does.
            head = self.cached("head", tables, lambda: self.repo().branch() or "")
        if not branch:
            return not head.startswith("refs/")
        return head == "refs/heads/" + branch

    def relative(self, path: str) -> "str | None":
        """Return a real path as git names it: empty for the root, None outside the worktree."""
        if path == self.root:
            return ""
        if path.startswith(self.root + "/"):
            return path.removeprefix(self.root + "/")
        return None

    def real(self, path: str) -> str:
        """Resolve symlinks, and use the on-disk letter case on a case-insensitive file system.

        A path in the worktree begins with `root`, however that part of it was spelt.
        """
        path = os.path.realpath(path)
        disk_ignores_case = os.path.exists(self.root + "/.GIT")
        if disk_ignores_case:
            path = _as_stored(path)
        root_depth = len(self.root.split("/"))
        start = "/".join(path.split("/")[:root_depth])
        if start != self.root and places.is_same_folder(start, self.root):
            return self.root + path.removeprefix(start)
        return path

    def repo(self) -> "Repo":
        """Return the repository, for running git. This is slow, so common events avoid it."""
        from pathlib import Path

        from rolling.git.repo import Repo

        return Repo(Path(self.root), Path(self.git_dir), Path(self.common_dir))

    def cached(self, name: str, sources: list[str], compute: "Callable[[], Any]") -> "Any":
        """Return what `compute` gives, from a cache on disk unless a source has changed.

        A source is a file's path, or any other text that the value depends on. None is not cached.
        """
        path = f"{self.folder}/cache/{name}.json"
        stamp = [_stamp(source) for source in sources]
        entry = read_json(path, {})
        if entry.get("stamp") == stamp and "value" in entry:
            return entry["value"]
        value = compute()
        if value is not None:
            try:  # noqa: SIM105
                files.write(path, dumps({"stamp": stamp, "value": value}))
            except OSError:
                pass  # With a full disk nothing is cached, but the guards still work.
        return value

    def files(self, fresh: bool = False) -> str:
        """Return the files that git does not ignore, each ending in NUL.

        Unless `fresh`, the list is as of the index's last change.
        """

        def listing() -> str:
            return "".join(name + "\0" for name in self.repo().unignored_files())

        if fresh:
            return listing()
        return str(self.cached("files", [self.git_dir + "/index"], listing))


def find_root(start: str) -> "str | None":
    """Return the root of the worktree that holds `start`, or None if none does."""
    folder = os.path.realpath(start)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def _as_stored(path: str) -> str:
    """Return a path with each name in the case and the Unicode form that it has on disk."""
    from unicodedata import normalize

    folder, name = os.path.split(path)
    if not name:
        return path
    folder = _as_stored(folder)
    is_readable = os.path.isdir(folder) and os.access(folder, os.R_OK)
    stored_names = os.listdir(folder) if is_readable else []
    if name not in stored_names:
        folded = normalize("NFC", name).casefold()
        for stored in stored_names:
            if normalize("NFC", stored).casefold() == folded:
                return os.path.join(folder, stored)
    return os.path.join(folder, name)


def _stamp(path: str) -> str:
    """Return a text that changes whenever the file does."""
    try:
        status = os.stat(path)
    except OSError:
        return path
    return f"{path} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
