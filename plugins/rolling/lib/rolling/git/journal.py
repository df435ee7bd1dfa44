"""Every change to a clone: written down first, and put right by the next command if cut short.

The journal is a stack of swaps in the git directory. A temporary swap is always undone. A switch is
a swap with a record beside it, and the moment HEAD moves decides it: before that it is undone,
and after that it is finished.
"""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolling.errors import Refusal
from rolling.git import excludes, locks, refs, trees, worktree
from rolling.git.repo import Repo
from rolling.git.swap import Swap
from rolling.records import Record
from rolling.system import files
from rolling.text import listing


@dataclass
class Switch(Record):
    commit: str
    ref: str | None  # None detaches HEAD
    state: dict[str, Any]  # for the caller to store once the switch stands
    set_refs: dict[str, str] = field(default_factory=dict)  # before HEAD moves
    drop_refs: list[str] = field(default_factory=list)  # after


@dataclass
class Arrangement:
    """Changes to the working tree and, apart from those, to the index."""

    changes: dict[str, trees.Change] = field(default_factory=dict)
    exact: dict[str, int] = field(default_factory=dict)  # as `Swap.apply` takes it
    staged: trees.Files = field(default_factory=dict)
    intended: list[str] = field(default_factory=list)  # as by `git add -N`


class Journal:
    def __init__(self, repo: Repo, store: Callable[[dict[str, Any]], None]) -> None:
        self.repo, self.store = repo, store
        self.folder = repo.git_dir / "rolling" / "journal"
        self.notices: list[str] = []

    @contextmanager
    def locked(self, first: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Lock the clone, and begin by recovering from any command that was cut short."""
        with locks.clone_lock(self.repo):
            first()
            locks.clear_ref_locks(self.repo)
            shutil.rmtree(self.folder.with_name("scratch"), ignore_errors=True)
            if self._swaps():
                self.unwind()
                self.notices.insert(0, "An interrupted command was put right first.")
            locks.release_index(self.repo)
            excludes.remove_old_blocks(self.repo)
            yield

    def push(
        self, changes: Mapping[str, trees.Change], *, over: bool = False, in_history: bool = False
    ) -> None:
        """Swap files in until `unwind`, which the caller owes even if this fails.

        Git's index stays locked until then, even after a kill, so no commit can take them in.
        """
        locks.take_index(self.repo)
        self._next().apply(changes, over=over, in_history=in_history)

    def depth(self) -> int:
        return len(self._swaps())

    def unwind(self, depth: int = 0) -> None:
        for swap in reversed(self._swaps()[depth:]):
            if (swap.folder / "switch.json").exists():
                self._decide(swap)
            if (swap.folder / "stands.json").exists():
                self._finish(swap)
            swap.undo()
            shutil.rmtree(swap.folder)
        if depth == 0:
            locks.release_index(self.repo)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Keep other git commands off the index, from a last look at the tree through a switch."""
        locks.take_index(self.repo)
        try:
            yield
        finally:
            if not self._swaps():
                locks.release_index(self.repo)

    def switch(self, now: str, status: worktree.TreeStatus, to: Switch) -> None:
        """Go from a working tree that holds the tree `now` to another commit. Needs `frozen`."""
        repo = self.repo
        changes = trees.changes(repo, now, to.commit)
        worktree.require_visible(repo, changes)
        map_edits = [path for path in status.uncommitted if path.startswith(repo.maps)]
        if clash := [path for path in map_edits if path in changes]:
            raise Refusal(
                f"The uncommitted edits to {listing(clash)} would be overwritten.",
                "Commit or stash them yourself, then try again.",
            )

        def stage(index: Mapping[str, str]) -> None:
            apart = trees.against_index(repo, to.commit, index)
            trees.stage(repo, index, {p: c.old for p, c in apart.items() if p not in map_edits})

        try:
            self._attempt(changes, stage, to)
        except BaseException:
            if repo.position() == (to.ref or to.commit):
                where = to.ref.removeprefix(refs.HEADS) if to.ref else to.commit[:12]
                self.notices.append(
                    f"You are on {where} all the same. `rolling status` shows more."
                )
            raise

    def rearrange(self, wanted: Arrangement, to: Switch) -> None:
        """A switch to where HEAD is already, which its refs decide. Needs `frozen`."""
        worktree.require_visible(self.repo, {*wanted.changes, *wanted.staged})

        def stage(index: Mapping[str, str]) -> None:
            trees.stage(self.repo, index, wanted.staged)
            trees.intend(self.repo, index, wanted.intended)

        self._attempt(wanted.changes, stage, to, wanted.exact)

    def _attempt(
        self,
        changes: Mapping[str, trees.Change],
        stage: Callable[[Mapping[str, str]], None],
        to: Switch,
        exact: Mapping[str, int] | None = None,
    ) -> None:
        repo, swap, origin = self.repo, self._next(), self.repo.position()
        try:
            were = {ref: repo.object_of(ref) for ref in to.set_refs}
            files.write(swap.folder / "switch.json", json.dumps([to.dump(), origin, were]))
            swap.apply(changes, over=False, in_history=False, exact=exact)
            # The next index is made from this one, so that it keeps its marks and cached times.
            trees.copy_index(repo, swap.folder / "index-before")
            stage(index := trees.copy_index(repo, swap.folder / "index"))
            repo.git("update-index", "-q", "--ignore-submodules", "--refresh", env=index)
            for ref, value in to.set_refs.items():
                self._set_ref(ref, value, were[ref])
            # Until now the work was on no branch, so a HEAD moved by hand must decide nothing.
            (swap.folder / "ready").touch()
            if to.ref and to.ref != origin:
                self._move_head("symbolic-ref", "HEAD", to.ref)
            elif not to.ref and to.commit != origin:
                self._move_head("update-ref", "--no-deref", "HEAD", to.commit)
        finally:
            self.unwind()

    def _decide(self, swap: Swap) -> None:
        repo, record = self.repo, swap.folder / "switch.json"
        fields, origin, were = json.loads(record.read_text())
        to, position = Switch.load(fields), repo.position()
        if position == (to.ref or to.commit) and (swap.folder / "ready").exists():
            record.rename(swap.folder / "stands.json")
            return
        # The files come first: they need no free space, and then no commit is their only copy.
        swap.undo(ours=to.set_refs.values() if position == origin else ())
        locks.release_index(repo)
        for ref, value in to.set_refs.items():
            if position == origin and repo.object_of(ref) == value:
                self._set_ref(ref, were[ref], value)
        record.unlink()

    def _finish(self, swap: Swap) -> None:
        repo, record = self.repo, swap.folder / "stands.json"
        to = Switch.load(json.loads(record.read_text())[0])
        installed = self._install_index(swap.folder)
        locks.release_index(repo)
        swap.finish()
        # With no state it is a rearrangement, whose refs may have the only copy of what was staged.
        refs.put(repo, dict.fromkeys(to.drop_refs if installed or to.state else ()))
        if to.state:
            self.store(to.state)
        record.unlink()

    def _install_index(self, folder: Path) -> bool:
        if not (folder / "index").exists():
            return True
        repo, before = self.repo, folder / "index-before"
        locks.take_index(repo)
        listed = ("ls-files", "--stage", "-z")
        if (
            not before.exists()
            or before.read_bytes() == (repo.git_dir / "index").read_bytes()
            or repo.raw(*listed) == repo.raw(*listed, env=trees.index_at(before))
        ):
            (folder / "index").replace(repo.git_dir / "index")
            return True
        self.notices.append("Something was staged meanwhile, so check `git status`.")
        return False

    def _move_head(self, verb: str, *args: str) -> None:
        # Git finds the branch for `git switch -` by these words in the reflog.
        old, new = (name.removeprefix(refs.HEADS) for name in (self.repo.position(), args[-1]))
        reason = f"checkout: moving from {old} to {new}"
        locks.change_ref(self.repo, "HEAD", verb, "-m", reason, *args)

    def _set_ref(self, ref: str, value: str | None, expected: str | None) -> None:
        words = (ref, value) if value else ("-d", ref)
        locks.change_ref(self.repo, ref, "update-ref", "-m", "rolling", *words, expected or "")

    def _swaps(self) -> list[Swap]:
        folders = sorted(self.folder.glob("[0-9]*"), key=lambda folder: int(folder.name))
        return [Swap(self.repo, folder, self.notices) for folder in folders]

    def _next(self) -> Swap:
        folder = self.folder / str(self.depth())
        folder.mkdir(parents=True)
        return Swap(self.repo, folder, self.notices)
