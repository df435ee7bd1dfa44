"""Replacing files in the working tree, in a way that can be undone from any point.

New files are written in full beside the journal first, so a failing filter or a full disk stops
a swap before it touches the tree. From there everything is a rename: what was in the tree moves
to `old/`, and undoing needs no free space.
"""

from __future__ import annotations

import json
import os
import shutil
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from rolling.errors import Refusal
from rolling.git import replay, trees, worktree
from rolling.git.repo import Repo
from rolling.git.trees import Change, Entry
from rolling.paths import folders_above
from rolling.system import disk, files
from rolling.text import listing

KEPT = ".rolling-kept"


class Swap:
    def __init__(self, repo: Repo, folder: Path, notices: list[str]) -> None:
        self.repo, self.folder, self.notices = repo, folder, notices
        self.old, self.new = folder / "old", folder / "new"
        # The plan is renamed once our files are out, so a second undo removes nothing more.
        self.plan, self.lifted = folder / "plan.json", folder / "lifted.json"

    def apply(
        self,
        changes: Mapping[str, Change],
        *,
        over: bool,
        in_history: bool,
        exact: Mapping[str, int] | None = None,
    ) -> None:
        """Make the changes.

        `over` also sets aside files that `changes` does not know of, instead of refusing.
        `in_history` says that a commit holds the old entries, so an undo need not keep them.
        `exact` has the permissions of files that are to be their blob's bytes, with no filter.
        """
        changes = {
            path: Change(*(e if e and e.mode != trees.SUBMODULE else None for e in change))
            for path, change in changes.items()
        }
        exact = exact or {}
        trees.export(self.repo, {p: c.new for p, c in changes.items() if p not in exact}, self.new)
        for path, permissions in exact.items():
            (self.new / path).parent.mkdir(parents=True, exist_ok=True)
            (self.new / path).write_bytes(trees.read(self.repo, changes[path].new))
            (self.new / path).chmod(permissions)
        placed = {path: disk.fingerprint(self.new / path) for path, c in changes.items() if c.new}
        old = self._leaving(changes, over)
        head = {"position": self.repo.position(), "commit": self.repo.head()}
        sides = {"old": old, "new": {path: changes[path].new for path in placed}}
        files.write(
            self.plan, json.dumps({"placed": placed, "in_history": in_history, **sides, **head})
        )
        times = {path: os.lstat(self.repo.root / path).st_mtime for path in old}
        for path in old:
            disk.move(self.repo.root / path, self.old / path)
        self._prune(path for path in old if path not in placed)
        for path in placed:
            if obstacle := self._obstacle(path):
                raise Refusal(
                    f"{obstacle} is not tracked here, and would be overwritten.",
                    "Move it out of the way, then try again.",
                )
            self._place(self.new, path, times)

    def undo(self, *, ours: Collection[str] = ()) -> None:
        """Put back what was there. What has been written since stays in the tree.

        `ours` are commits that we may have put under HEAD ourselves.
        """
        record = self.plan if self.plan.exists() else self.lifted
        if not record.exists():
            return
        plan, times = json.loads(record.read_text()), {}
        theirs = self._taken_over(plan, ours)
        for path in {*plan["old"], *plan["placed"]}:
            if self._is_file(path + disk.PART):
                (self.repo.root / (path + disk.PART)).unlink()
        if record == self.plan:
            times = self._lift(plan, theirs)
            self.plan.rename(self.lifted)
        for path in self._set_aside(plan["old"]):
            if path not in theirs and not self._obstacle(path):
                self._place(self.old, path, times)
            elif self._is_file(path) and disk.same(self.old / path, self.repo.root / path):
                (self.old / path).unlink()
        if left := self._set_aside(plan["old"]):
            safe = plan["old"]
            if not plan["in_history"]:
                safe = trees.entries(self.repo, plan["commit"], ["."])
            self._clear({path: safe.get(path) for path in left})
        self.lifted.unlink()

    def finish(self) -> None:
        """Make the swap final. The old entries must be safe in git by now."""
        if self.plan.exists():
            self._clear(json.loads(self.plan.read_text())["old"])
            self.plan.unlink()

    def _leaving(self, changes: Mapping[str, Change], over: bool) -> trees.Files:
        """The files to set aside. Where case is ignored, a renamed one answers to two names."""
        known: trees.Files = {p: c.old for p, c in changes.items() if c.old and self._is_file(p)}
        others = [p for p in changes if over and p not in known and self._is_file(p)]
        seen = {os.lstat(self.repo.root / path).st_ino for path in known} if others else set()
        return known | {p: None for p in others if os.lstat(self.repo.root / p).st_ino not in seen}

    def _taken_over(self, plan: Mapping[str, Any], ours: Collection[str]) -> set[str]:
        """The paths that git has settled since, if the person has switched to somewhere else."""
        repo, paths = self.repo, {*plan["old"], *plan["placed"]}
        commit = repo.commit_of("HEAD")
        if commit in (plan["commit"], *ours):
            return set()
        if commit and repo.position() == plan["position"]:
            if late := sorted(paths & trees.changes(repo, plan["commit"], commit).keys()):
                self.notices.append(
                    "Rolling Start had swapped these files, and a commit made since may hold them: "
                    f"{listing(late)}. Look at `git diff` and `git log -p` before you push."
                )
            return set()
        tracked = paths.intersection(repo.files() if commit else ())
        gone = {path for path, entry in plan["old"].items() if entry and not self._is_file(path)}
        return (tracked | gone) - set(worktree.status(repo, "-uno").uncommitted)

    def _lift(self, plan: Mapping[str, Any], theirs: set[str]) -> dict[str, float]:
        """Take our files out of the tree, and return the times that they had."""
        times = {}
        for path in {**plan["placed"], **plan["old"]}:
            file, vacated = self.repo.root / path, disk.is_file(self.old, path)
            placed = path in plan["placed"] and not os.path.lexists(self.new / path)
            if (vacated or placed) and path not in theirs and self._is_file(path):
                times[path] = os.lstat(file).st_mtime
                if path in plan["placed"] and disk.fingerprint(file) == plan["placed"][path]:
                    file.unlink()
                elif stand_in := plan.get("new", {}).get(path):
                    self._take_stand_in_out(path, Entry(*stand_in))
        self._prune(path for path in plan["placed"] if not disk.is_file(self.old, path))
        return times

    def _take_stand_in_out(self, path: str, entry: Entry) -> None:
        """If our version was edited and saved, make that edit to theirs. Other saves just stay."""
        file, old = self.repo.root / path, self.old / path
        if file.is_symlink() or old.is_symlink():
            return
        stand_in = trees.read(self.repo, entry)
        original = old.read_bytes() if old.is_file() else b""
        while True:
            saved = file.read_bytes()
            if not replay.is_edit_of(saved, stand_in, original):
                return
            edited = replay.replay(saved, stand_in, original) if old.is_file() else None
            if edited is None:
                self._keep(
                    file, path, "was edited while Rolling Start's version stood in for yours"
                )
                return
            # It is written beside the journal, so that a kill leaves no half of it in the tree.
            files.write(self.folder / "edited", edited, old.stat().st_mode)
            if file.read_bytes() == saved:  # or the editor has saved again meanwhile
                break
        disk.move(self.folder / "edited", file)
        old.unlink()
        self.notices.append(
            f"{path} was edited while Rolling Start's version stood in for yours. "
            "Yours is back, with that edit."
        )

    def _clear(self, saved: Mapping[str, list[str] | None]) -> None:
        """Let go of the set-aside files that git can give back, and return the rest to the tree.

        A late save, or a clean filter that drops content, leaves bytes that no commit holds.
        """
        doubtful: trees.Files = {}
        for path in self._set_aside(saved):
            entry = Entry(*known) if (known := saved[path]) else None
            if not entry or disk.blob_id(self.old / path, len(entry.oid)) != entry.oid:
                doubtful[path] = entry
        checkout = self.folder / "checkout"
        shutil.rmtree(checkout, ignore_errors=True)
        with suppress(Refusal, OSError):  # with nothing to compare, every file is kept
            trees.export(self.repo, doubtful, checkout)
        for path in doubtful:
            if not disk.same(self.old / path, checkout / path):
                self._keep(self.old / path, path, "held text that no commit has")

    def _keep(self, file: Path, path: str, why: str) -> None:
        stem = path if self._obstacle(path) in (None, path) else path.replace("/", "-")
        names = (f"{stem}{KEPT}{f'-{n}' if n else ''}" for n in count())
        name = next(name for name in names if not self._obstacle(name))
        disk.move(file, self.repo.root / name)
        self.notices.append(f"{path} {why}. That version is kept as {name}.")

    def _place(self, side: Path, path: str, times: Mapping[str, float]) -> None:
        # Python's and others' caches go by size and whole seconds, and make and cargo by order.
        stamp = max(time.time(), int(times.get(path, os.lstat(side / path).st_mtime - 1)) + 1)
        os.utime(side / path, (stamp, stamp), follow_symlinks=False)
        disk.move(side / path, self.repo.root / path)

    def _set_aside(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if disk.is_file(self.old, path)]

    def _is_file(self, path: str) -> bool:
        return disk.is_file(self.repo.root, path)

    def _obstacle(self, path: str) -> str | None:
        return disk.obstacle(self.repo.root, path)

    def _prune(self, paths: Iterable[str]) -> None:
        """Remove the folders that these paths left empty, short of one that we are standing in."""
        here = Path.cwd()
        for path in paths:
            with suppress(OSError):
                for parent in reversed(folders_above(path)):
                    folder = self.repo.root / parent
                    if folder == here or self._obstacle(parent) not in (None, parent):
                        break
                    with suppress(FileNotFoundError):
                        folder.rmdir()
