"""Replacing files in the working tree, in a way that can be undone from any point.

New files are written in full beside the journal first, so a failing filter or a full disk stops
a swap before it touches the tree. From there everything is a rename: what was in the tree moves
to `old/`, and undoing needs neither git nor free space.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count, zip_longest
from pathlib import Path

from rolling.errors import Refusal
from rolling.repo import trees
from rolling.repo.git import Repo
from rolling.repo.trees import Change, Entry

KEPT = ".rolling-kept"


class Swap:
    def __init__(self, repo: Repo, folder: Path, notices: list[str]) -> None:
        self.repo, self.folder, self.notices = repo, folder, notices
        self.old, self.new = folder / "old", folder / "new"
        # The plan is renamed once our files are out, so a second undo removes nothing more.
        self.plan, self.lifted = folder / "plan.json", folder / "lifted.json"

    def apply(self, changes: Mapping[str, Change], *, over: bool, in_history: bool) -> None:
        """Make the changes.

        `over` also sets aside files that `changes` does not know of, instead of refusing.
        `in_history` says that a commit holds the old entries, so an undo need not keep them.
        """
        changes = {
            path: Change(*(e if e and e.mode != trees.SUBMODULE else None for e in change))
            for path, change in changes.items()
        }
        trees.export(self.repo, {path: change.new for path, change in changes.items()}, self.new)
        placed = {path: _fingerprint(self.new / path) for path, c in changes.items() if c.new}
        old = {path: change.old for path, change in changes.items()}
        save(self.plan, {"placed": placed, "old": old, "in_history": in_history})
        leaving = [path for path, c in changes.items() if (c.old or over) and self._is_file(path)]
        times = {path: os.lstat(self.repo.root / path).st_mtime for path in leaving}
        for path in leaving:
            _move(self.repo.root / path, self.old / path)
        self._prune(path for path in leaving if path not in placed)
        for path in placed:
            if obstacle := self._obstacle(path):
                raise Refusal(
                    f"{obstacle} is not tracked here, and would be overwritten.",
                    "Move it out of the way, then try again.",
                )
            self._place(self.new, path, times)

    def undo(self, *, originals_win: bool = False) -> None:
        """Put back what was there. Where a file has been written since, keep both."""
        times = {}
        if self.plan.exists():
            plan = json.loads(self.plan.read_text())
            for path in plan["old"]:
                vacated = _is_file(self.old, path)
                placed = path in plan["placed"] and not os.path.lexists(self.new / path)
                if (vacated or placed) and self._is_file(path):
                    file = self.repo.root / path
                    times[path] = os.lstat(file).st_mtime
                    if placed and _fingerprint(file) == plan["placed"][path]:
                        file.unlink()
                    elif originals_win:
                        self._keep(file, path, "was written to during the run")
            self._prune(path for path in plan["placed"] if not _is_file(self.old, path))
            self.plan.rename(self.lifted)
        if self.lifted.exists():
            plan = json.loads(self.lifted.read_text())
            for path in self._set_aside(plan["old"]):
                if not self._obstacle(path):
                    self._place(self.old, path, times)
                elif self._is_file(path) and _same(self.old / path, self.repo.root / path):
                    (self.old / path).unlink()
            self._clear(plan["old"] if plan["in_history"] else dict.fromkeys(plan["old"]))
            self.lifted.unlink()

    def finish(self) -> None:
        """Make the swap final. The old entries must be safe in git by now."""
        if self.plan.exists():
            self._clear(json.loads(self.plan.read_text())["old"])
            self.plan.unlink()

    def _clear(self, saved: Mapping[str, list[str] | None]) -> None:
        """Let go of the set-aside files that git can give back, and return the rest to the tree.

        A late save, or a clean filter that drops content, leaves bytes that no commit holds.
        """
        doubtful: trees.Files = {}
        for path in self._set_aside(saved):
            entry = Entry(*known) if (known := saved[path]) else None
            if not entry or _blob_id(self.old / path, len(entry.oid)) != entry.oid:
                doubtful[path] = entry
        checkout = self.folder / "checkout"
        shutil.rmtree(checkout, ignore_errors=True)
        with suppress(Refusal, OSError):  # with nothing to compare, every file is kept
            trees.export(self.repo, doubtful, checkout)
        for path in doubtful:
            if not _same(self.old / path, checkout / path):
                self._keep(self.old / path, path, "held text that no commit has")

    def _keep(self, file: Path, path: str, why: str) -> None:
        stem = path if self._obstacle(path) in (None, path) else path.replace("/", "-")
        names = (f"{stem}{KEPT}{f'-{n}' if n else ''}" for n in count())
        name = next(name for name in names if not self._obstacle(name))
        _move(file, self.repo.root / name)
        self.notices.append(f"{path} {why}. That version is kept as {name}.")

    def _place(self, side: Path, path: str, times: Mapping[str, float]) -> None:
        # Python's and others' caches go by size and whole seconds, and make and cargo by order.
        stamp = max(time.time(), int(times.get(path, os.lstat(side / path).st_mtime - 1)) + 1)
        os.utime(side / path, (stamp, stamp), follow_symlinks=False)
        _move(side / path, self.repo.root / path)

    def _set_aside(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if _is_file(self.old, path)]

    def _is_file(self, path: str) -> bool:
        return _is_file(self.repo.root, path)

    def _obstacle(self, path: str) -> str | None:
        return _obstacle(self.repo.root, path)

    def _prune(self, paths: Iterable[str]) -> None:
        """Remove the folders that these paths left empty, short of one that we are standing in."""
        here = Path.cwd()
        for path in paths:
            with suppress(OSError):
                for parent in list(Path(path).parents)[:-1]:
                    folder = self.repo.root / parent
                    if folder == here or self._obstacle(str(parent)) not in (None, str(parent)):
                        break
                    with suppress(FileNotFoundError):
                        folder.rmdir()


def save(file: Path, data: object) -> None:
    """Write a journal record whole, and to the disk, before acting on it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".draft")
    with draft.open("w") as stream:
        json.dump(data, stream)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)


def _obstacle(root: Path, path: str) -> str | None:
    """What stands at `path`, or stands in place of one of its folders. Links are not followed."""
    for end in (i for i, character in enumerate(path) if character == "/"):
        folder = os.path.join(root, path[:end])
        if os.path.islink(folder) or os.path.isfile(folder):
            return path[:end]
    return path if os.path.lexists(os.path.join(root, path)) else None


def _is_file(root: Path, path: str) -> bool:
    file = os.path.join(root, path)
    return _obstacle(root, path) == path and (os.path.islink(file) or os.path.isfile(file))


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def _blob_id(file: Path, length: int = 40) -> str:
    digest = hashlib.sha1() if length == 40 else hashlib.sha256()
    digest.update(b"blob %d\0" % file.lstat().st_size)
    if file.is_symlink():
        digest.update(os.fsencode(os.readlink(file)))
    else:
        with file.open("rb") as stream:
            for block in iter(lambda: stream.read(1 << 20), b""):
                digest.update(block)
    return digest.hexdigest()


def _fingerprint(file: Path) -> str:
    return ("link " if file.is_symlink() else "file ") + _blob_id(file)


def _same(one: Path, other: Path) -> bool:
    """Whether two files hold the same text, apart from the line ends that git converts."""
    if not os.path.lexists(other) or one.is_symlink() or other.is_symlink() or other.is_dir():
        return other.is_symlink() and _fingerprint(one) == _fingerprint(other)
    return all(a == b for a, b in zip_longest(_lines(one), _lines(other)))


def _lines(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        while line := stream.readline(1 << 20):
            yield line.replace(b"\r\n", b"\n")
