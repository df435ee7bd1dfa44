"""Replacing files in the working tree, in a way that can be undone from any point.

A swap has a folder in the journal:

    new/         the files to put in, until each is moved into the tree
    old/         the files that were in the tree, once each is moved out
    plan.json    what the swap does, which is saved before the tree is touched
    lifted.json  the same plan, renamed once an undo has taken our files out again

The new files are written in full first, as a checkout would write them, so a failing filter or a
full disk stops a swap before it touches the tree. From there each step is a rename: the old file
out, and the new one in. So undoing a swap needs no free space, and a link is set aside like any
file and never written through.

An undo removes only files that still have the content that we wrote. A file that the user saved
since stays, and an edit to our version is replayed on theirs (see `replay.py`). Git's index stays
locked until the undo, so that a swapped file cannot be committed.
"""

from __future__ import annotations

import json
import os
import shutil
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from rolling.errors import Refusal
from rolling.git import replay, trees, worktree
from rolling.git.repo import Repo
from rolling.git.trees import Change, Entry
from rolling.paths import folders_above
from rolling.system import disk, files
from rolling.text import listing

KEPT = ".rolling-kept"


class _Plan(TypedDict):
    """What `plan.json` holds. An `Entry` comes back from JSON as a plain list."""

    placed: dict[str, str]  # the fingerprint of each file that is put in
    in_history: bool  # whether the entries in `old` are in a commit
    old: trees.Files  # the files that are set aside, with None for one that git does not know
    new: trees.Files  # the files that are put in; an earlier release did not store these
    position: str  # where HEAD was
    commit: str


class Swap:
    """One replacement of files, which is applied and then either undone or finished."""

    def __init__(self, repo: Repo, folder: Path, notices: list[str]) -> None:
        self.repo = repo
        self.folder = folder
        self.notices = notices
        self.old = folder / "old"
        self.new = folder / "new"
        self.plan = folder / "plan.json"
        self.lifted = folder / "lifted.json"

    def apply(
        self,
        changes: Mapping[str, Change],
        *,
        over: bool,
        in_history: bool,
        exact: Mapping[str, int] | None = None,
    ) -> None:
        """Make the changes in the working tree, leaving submodules alone.

        `over` also sets aside files that `changes` does not know of, instead of refusing.
        `in_history` says that the old entries are in a commit, so an undo need not keep them.
        `exact` maps paths to permission bits. Those files are written as raw blobs, without git's
        filters.
        """
        changes = {path: change.without_submodules() for path, change in changes.items()}
        self._write_new_files(changes, exact or {})
        incoming = [path for path, change in changes.items() if change.new]
        placed = {path: disk.fingerprint(self.new / path) for path in incoming}
        outgoing = self._outgoing(changes, over)
        plan = _Plan(
            placed=placed,
            in_history=in_history,
            old=outgoing,
            new={path: changes[path].new for path in incoming},
            position=self.repo.position(),
            commit=self.repo.head(),
        )
        files.write(self.plan, json.dumps(plan))

        mtimes = {path: os.lstat(self.repo.root / path).st_mtime for path in outgoing}
        for path in outgoing:
            disk.move(self.repo.root / path, self.old / path)
        self._remove_empty_folders(path for path in outgoing if path not in placed)
        for path in incoming:
            obstacle = self._obstacle(path)
            if obstacle:
                raise Refusal(
                    f"{obstacle} is not tracked here, and would be overwritten.",
                    "Move it out of the way, then try again.",
                )
            self._move_into_tree(self.new, path, mtimes)

    def undo(self, *, our_commits: Collection[str] = ()) -> None:
        """Restore the original files. Any file that was saved since the swap stays.

        `our_commits` are the commits that the toolkit itself may have moved HEAD to.
        """
        plan_file = self.plan if self.plan.exists() else self.lifted
        if not plan_file.exists():
            return
        plan: _Plan = json.loads(plan_file.read_text())
        taken_over = self._taken_over_by_git(plan, our_commits)
        self._remove_partial_copies(plan)

        mtimes = {}
        if plan_file == self.plan:
            mtimes = self._lift(plan, taken_over)
            # The plan is renamed once our files are out, so a second undo removes nothing more.
            self.plan.rename(self.lifted)

        for path in self._still_set_aside(plan["old"]):
            if path not in taken_over and not self._obstacle(path):
                self._move_into_tree(self.old, path, mtimes)
            elif self._is_file(path) and disk.same(self.old / path, self.repo.root / path):
                (self.old / path).unlink()

        left_over = self._still_set_aside(plan["old"])
        if left_over:
            committed: Mapping[str, Entry | None] = plan["old"]
            if not plan["in_history"]:
                committed = trees.entries(self.repo, plan["commit"], ["."])
            self._release({path: committed.get(path) for path in left_over})
        self.lifted.unlink()

    def finish(self) -> None:
        """Make the swap final. The old entries must be safe in git by now."""
        if self.plan.exists():
            plan: _Plan = json.loads(self.plan.read_text())
            self._release(plan["old"])
            self.plan.unlink()

    def _write_new_files(self, changes: Mapping[str, Change], exact: Mapping[str, int]) -> None:
        filtered = {path: change.new for path, change in changes.items() if path not in exact}
        trees.export(self.repo, filtered, self.new)
        for path, permissions in exact.items():
            file = self.new / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(trees.read(self.repo, changes[path].new))
            file.chmod(permissions)

    def _outgoing(self, changes: Mapping[str, Change], over: bool) -> trees.Files:
        """Return the files to set aside, each with its entry if git knows it."""
        outgoing: trees.Files = {}
        for path, change in changes.items():
            if change.old and self._is_file(path):
                outgoing[path] = change.old
        if not over:
            return outgoing

        unknown = [path for path in changes if path not in outgoing and self._is_file(path)]
        if unknown:
            # On a case-insensitive file system, two paths can be one file, which must move only
            # once.
            inodes = {os.lstat(self.repo.root / path).st_ino for path in outgoing}
            for path in unknown:
                if os.lstat(self.repo.root / path).st_ino not in inodes:
                    outgoing[path] = None
        return outgoing

    def _taken_over_by_git(self, plan: _Plan, our_commits: Collection[str]) -> set[str]:
        """Return the paths that git has written or removed since, which an undo leaves alone.

        That happens when the user deletes our lock on the index and switches to somewhere else. If
        they committed on the same branch instead, a notice warns them.
        """
        paths = {*plan["old"], *plan["placed"]}
        head = self.repo.commit_of("HEAD")
        if head == plan["commit"] or head in our_commits:
            return set()
        if head and self.repo.position() == plan["position"]:
            committed = paths.intersection(trees.changes(self.repo, plan["commit"], head))
            if committed:
                self.notices.append(
                    "Rolling Start had swapped these files, and a commit made since may hold them: "
                    f"{listing(sorted(committed))}. "
                    "Look at `git diff` and `git log -p` before you push."
                )
            return set()
        tracked = paths.intersection(self.repo.files()) if head else set()
        gone = {path for path, entry in plan["old"].items() if entry and not self._is_file(path)}
        uncommitted = worktree.status(self.repo, "-uno").uncommitted
        return (tracked | gone).difference(uncommitted)

    def _remove_partial_copies(self, plan: _Plan) -> None:
        """Remove what a move to another file system left in the tree when it was interrupted."""
        for path in {*plan["old"], *plan["placed"]}:
            partial_copy = path + disk.PART
            if self._is_file(partial_copy):
                (self.repo.root / partial_copy).unlink()

    def _lift(self, plan: _Plan, theirs: set[str]) -> dict[str, float]:
        """Remove our files from the working tree, and return their mtimes.

        `theirs` are the paths that git has taken over, which are left alone.
        """
        placed = plan["placed"]
        mtimes = {}
        for path in {**placed, **plan["old"]}:
            was_moved_out = disk.is_file(self.old, path)
            was_moved_in = path in placed and not os.path.lexists(self.new / path)
            if not (was_moved_out or was_moved_in):
                continue  # The swap stopped before it reached this path.
            if path in theirs or not self._is_file(path):
                continue
            file = self.repo.root / path
            mtimes[path] = os.lstat(file).st_mtime
            our_entry = plan.get("new", {}).get(path)
            if path in placed and disk.fingerprint(file) == placed[path]:
                file.unlink()
            elif our_entry:
                self._carry_edit_over(path, Entry(*our_entry))
        self._remove_empty_folders(path for path in placed if not disk.is_file(self.old, path))
        return mtimes

    def _carry_edit_over(self, path: str, our_entry: Entry) -> None:
        """If our version was edited and saved, make that edit to the user's own version.

        Any other save just stays in the tree.
        """
        file = self.repo.root / path
        set_aside = self.old / path
        if file.is_symlink() or set_aside.is_symlink():
            return
        stand_in = trees.read(self.repo, our_entry)
        original = set_aside.read_bytes() if set_aside.is_file() else b""
        edited_file = self.folder / "edited"
        while True:
            saved = file.read_bytes()
            if not replay.is_edit_of(saved, stand_in, original):
                return
            edited = replay.replay(saved, stand_in, original) if set_aside.is_file() else None
            if edited is None:
                why = "was edited while Rolling Start's version stood in for yours"
                self._keep_beside(file, path, why)
                return
            # Write it in the journal first, so that a kill cannot leave a partial file in the tree.
            files.write(edited_file, edited, set_aside.stat().st_mode)
            if file.read_bytes() == saved:
                break  # Otherwise the editor has saved again meanwhile.
        disk.move(edited_file, file)
        set_aside.unlink()
        self.notices.append(
            f"{path} was edited while Rolling Start's version stood in for yours. "
            "Yours is back, with that edit."
        )

    def _release(self, committed: Mapping[str, Entry | None]) -> None:
        """Discard the set-aside files that git can restore, and return the rest to the tree.

        A file is discarded only if a checkout gives the same bytes, apart from line endings. A late
        save, or a clean filter that drops content, leaves bytes that are in no commit.
        """
        doubtful: trees.Files = {}
        for path in self._still_set_aside(committed):
            stored = committed[path]
            entry = Entry(*stored) if stored else None
            if not entry or disk.blob_id(self.old / path, len(entry.oid)) != entry.oid:
                doubtful[path] = entry
        checkout = self.folder / "checkout"
        shutil.rmtree(checkout, ignore_errors=True)
        with suppress(Refusal, OSError):  # With nothing to compare, every file is kept.
            trees.export(self.repo, doubtful, checkout)
        for path in doubtful:
            if not disk.same(self.old / path, checkout / path):
                self._keep_beside(self.old / path, path, "held text that no commit has")

    def _keep_beside(self, file: Path, path: str, why: str) -> None:
        """Move a file to a free name like `PATH.rolling-kept`, and tell the user."""
        stem = path.replace("/", "-") if self._is_folder_blocked(path) else path
        name = stem + KEPT
        number = 0
        while self._obstacle(name):
            number += 1
            name = f"{stem}{KEPT}-{number}"
        disk.move(file, self.repo.root / name)
        self.notices.append(f"{path} {why}. That version is kept as {name}.")

    def _move_into_tree(self, folder: Path, path: str, mtimes: Mapping[str, float]) -> None:
        """Move a file in from `old` or `new`, with an mtime in a later second than the old file's.

        Python's bytecode cache compares size and mtime in whole seconds. make and cargo rebuild
        only for a newer mtime.
        """
        source = folder / path
        replaced_mtime = mtimes.get(path, os.lstat(source).st_mtime - 1)
        mtime = max(time.time(), int(replaced_mtime) + 1)
        os.utime(source, (mtime, mtime), follow_symlinks=False)
        disk.move(source, self.repo.root / path)

    def _remove_empty_folders(self, paths: Iterable[str]) -> None:
        """Remove the folders that these paths left empty, but never the current directory."""
        here = Path.cwd()
        for path in paths:
            with suppress(OSError):  # Stop at the first parent folder that is not empty.
                for parent in reversed(folders_above(path)):
                    folder = self.repo.root / parent
                    if folder == here or self._is_folder_blocked(parent):
                        break
                    with suppress(FileNotFoundError):
                        folder.rmdir()

    def _still_set_aside(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if disk.is_file(self.old, path)]

    def _is_file(self, path: str) -> bool:
        return disk.is_file(self.repo.root, path)

    def _obstacle(self, path: str) -> str | None:
        return disk.obstacle(self.repo.root, path)

    def _is_folder_blocked(self, path: str) -> bool:
        """Say whether a file or a link stands in place of one of the folders above a path."""
        return self._obstacle(path) not in (None, path)
