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


class Clone:
    def __init__(self, root: str) -> None:
        self.root = root
        self.git_dir, self.common_dir = places.git_dirs(root)
        self.fault = ""
        try:
            self.folder = places.worktree_dir(self.git_dir, self.common_dir)
        except Refusal as refusal:  # nothing is stored then, and rules that need no state go on
            self.folder, self.fault = os.devnull + "/worktrees/main", refusal.cause
        self.state = os.path.dirname(os.path.dirname(self.folder))

    def tutor(self) -> str:
        return read_text(self.folder + "/tutor").strip()

    def other_folders(self) -> list[str]:
        """The state of the clone's other worktrees."""
        parent = os.path.dirname(self.folder)
        several = os.path.isdir(self.common_dir + "/worktrees") and os.path.isdir(parent)
        folders = (f"{parent}/{name}" for name in os.listdir(parent)) if several else ()
        return [folder for folder in folders if folder != self.folder]

    def is_on(self, branch: str) -> bool:
        """A detached HEAD, as in the middle of a rebase, is on the branch with no name."""
        head = read_text(self.git_dir + "/HEAD").removeprefix("ref:").strip()
        if head == "refs/heads/.invalid":  # refs are in a reftable, whose list changes with each
            tables = [self.git_dir + "/reftable/tables.list"]
            head = self.cached("head", tables, lambda: self.repo().branch() or "")
        return head == "refs/heads/" + branch if branch else not head.startswith("refs/")

    def relative(self, path: str) -> "str | None":
        """A real path as git names it: empty for the root, None outside the worktree."""
        return path[len(self.root) + 1 :] if (path + "/").startswith(self.root + "/") else None

    def real(self, path: str) -> str:
        """Follow a path's links, and spell it as on disk where the disk ignores case.

        A path in the worktree begins with `root`, however that part of it was spelt.
        """
        path = os.path.realpath(path)
        if os.path.exists(self.root + "/.GIT"):
            path = _as_stored(path)
        start = "/".join(path.split("/")[: self.root.count("/") + 1])
        if start != self.root and places.is_same_folder(start, self.root):
            return self.root + path[len(start) :]
        return path

    def repo(self) -> "Repo":
        """For the slow paths."""
        from pathlib import Path

        from rolling.git.repo import Repo

        return Repo(Path(self.root), Path(self.git_dir), Path(self.common_dir))

    def cached(self, name: str, sources: list[str], work: "Callable[[], Any]") -> "Any":
        """What `work` gave, worked out again when a source has changed. None is not kept."""
        path, stamp = f"{self.folder}/cache/{name}.json", [_stamp(source) for source in sources]
        kept = read_json(path, {})
        if kept.get("stamp") == stamp and "value" in kept:
            return kept["value"]
        value = work()
        if value is not None:
            try:  # noqa: SIM105
                files.write(path, dumps({"stamp": stamp, "value": value}))
            except OSError:
                pass  # on a full disk the guards are slower, and still on
        return value

    def files(self, fresh: bool = False) -> str:
        """The files that git does not ignore, each ending in NUL, as of the index's last change."""

        def listing() -> str:
            return "".join(name + "\0" for name in self.repo().unignored_files())

        return listing() if fresh else str(self.cached("files", [self.git_dir + "/index"], listing))


def find_root(start: str) -> "str | None":
    folder = os.path.realpath(start)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def _as_stored(path: str) -> str:
    from unicodedata import normalize

    folder, name = os.path.split(path)
    folder = _as_stored(folder) if name else folder
    names = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
    folded = normalize("NFC", name).casefold()
    alike = (other for other in names if normalize("NFC", other).casefold() == folded)
    return os.path.join(folder, name if name in names else next(alike, name))


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return path
    return f"{path} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
