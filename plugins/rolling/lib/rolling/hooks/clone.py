"""The worktree that an event happened in, and what hooks need to know of it, without git."""

import os

from rolling.hooks.fast_json import Data, dumps, read_json, read_text
from rolling.learner import places
from rolling.maps import locations
from rolling.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from rolling.git.repo import Repo


class Clone:
    def __init__(self, root: str) -> None:
        self.root = root
        marker = os.path.join(root, ".git")
        linked = read_text(marker).partition("gitdir:")[2].strip()
        self.git_dir = os.path.realpath(os.path.join(root, linked or marker))
        common = read_text(self.git_dir + "/commondir").strip()
        self.common_dir = os.path.realpath(f"{self.git_dir}/{common}") if common else self.git_dir
        self.state = places.state_dir(self.common_dir)
        self.folder = places.worktree_dir(self.git_dir, self.common_dir)

    def tutor(self) -> str:
        return read_text(self.folder + "/tutor").strip()

    def is_on(self, branch: str) -> bool:
        """A detached HEAD, as in the middle of a rebase, is on no branch."""
        head = read_text(self.git_dir + "/HEAD").removeprefix("ref:").strip()
        if head == "refs/heads/.invalid":  # refs are in a reftable, whose list changes with each
            tables = [self.git_dir + "/reftable/tables.list"]
            head = self.cached("head", tables, lambda: self.repo().branch() or "")
        return head == "refs/heads/" + branch

    def relative(self, path: str) -> "str | None":
        """A real path as git names it: empty for the root, None outside the worktree."""
        return path[len(self.root) + 1 :] if (path + "/").startswith(self.root + "/") else None

    def real(self, path: str) -> str:
        """A path with its links followed, and spelt as on disk where the disk ignores case."""
        path = os.path.realpath(path)
        return _as_stored(path) if os.path.exists(self.root + "/.GIT") else path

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
            return self.repo().git("ls-files", "-z", "--cached", "--others", "--exclude-standard")

        return listing() if fresh else str(self.cached("files", [self.git_dir + "/index"], listing))

    def map_facts(self) -> "Data | None":
        """The map's folder, destructive shell and first error, or None if this clone has no map."""
        own = locations.own(self.root)
        folders = [own] if own else self._likely_plugins()
        if not folders:
            return None
        parts = ("map.md", "lessons", ".claude-plugin/plugin.json")
        sources = [f"{folder}/{part}" for folder in folders for part in parts]
        sources += [self.common_dir + "/config", __file__]
        facts: Data | None = self.cached("map", sources, self._read_map)
        return facts

    def runnable(self, folder: str) -> list[str]:
        """The shell that a map's lessons may run. Few calls need it, so each task is stamped."""

        def work() -> list[str]:
            from pathlib import Path

            from rolling.maps import reader

            return reader.read(Path(folder)).runnable()

        trees = (*os.walk(folder + "/tasks"), *os.walk(folder + "/lessons"))
        sources = sorted(f"{parent}/{name}" for parent, _, names in trees for name in names)
        return list(self.cached("runnable", [folder + "/map.md", __file__, *sources], work))

    def _likely_plugins(self) -> list[str]:
        """Map plugins whose owner and name the git configuration mentions. The resolver decides."""
        likely = []
        for folder in filter(None, plugin_roots()):
            declared = read_json(folder + "/.claude-plugin/plugin.json", {})
            for key in ("metadata", "rolling", "repo"):
                declared = declared.get(key) if isinstance(declared, dict) else None
            if isinstance(declared, str) and self._mentions(declared):
                likely.append(folder)
        return likely

    def _mentions(self, pattern: str) -> bool:
        name = pattern.lower().strip("/").removesuffix(".git").replace(":", "/")
        pieces = "*".join(name.split("/")[-2:]).replace("?", "*").split("*")
        config = read_text(self.common_dir + "/config").lower()
        return all(piece in config for piece in pieces)

    def _read_map(self) -> "Data | None":
        from rolling.errors import Refusal
        from rolling.maps import reader, resolver

        try:
            folder = resolver.locate(self.repo())
        except Refusal as refusal:
            return {"folder": "", "destructive": [], "fault": refusal.cause}
        if folder is None:
            return None
        map_ = reader.read(folder)
        errors = (str(p) for p in map_.problems if p.error and p.file == folder / "map.md")
        return {
            "folder": os.path.realpath(folder),
            "destructive": [map_.operations[k] for k in map_.destructive if k in map_.operations],
            "fault": next(errors, ""),
        }


def find(start: str) -> "Clone | None":
    root = find_root(start)
    return Clone(root) if root else None


def find_root(start: str) -> "str | None":
    folder = os.path.realpath(start)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def plugin_roots() -> list[str]:
    """The map that each other plugin has registered, or an empty string for one with none."""
    own = os.path.basename(os.environ.get("CLAUDE_PLUGIN_DATA", ""))
    return [root for name, root in sorted(locations.registered().items()) if name != own]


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
