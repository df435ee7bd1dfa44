"""Every change to a clone: written down first, and put right by the next command if cut short.

The journal is a stack of swaps (see `swap.py`) in the git directory, each in a numbered folder.
The swap for a proof or a held test is always undone. A switch is a swap that is meant to stand.
It holds git's index lock, prepares the next index, sets its refs, and then moves HEAD. That move
decides it: a switch that was killed before it is undone, and one killed after it is finished.

A switch adds these files to its swap's folder:

    switch.json   the `Switch`, where HEAD was, and the earlier values of the refs that it sets
    index-before  a copy of the index as it was
    index         the index that it installs
    ready         an empty file, made once the refs are set and only HEAD is left to move
    stands.json   `switch.json`, renamed once HEAD is seen to have moved

The guarantee covers a killed process. Swapped files are not forced to disk, so a power cut is as
safe as it is for git itself.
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

_UNDECIDED = "switch.json"
_STANDS = "stands.json"
_READY = "ready"
_INDEX_BEFORE = "index-before"
_NEXT_INDEX = "index"


@dataclass
class Switch(Record):
    """Where a switch takes HEAD, and what else changes with it."""

    commit: str
    ref: str | None  # None detaches HEAD
    state: dict[str, Any]  # for the caller to store once the switch stands
    set_refs: dict[str, str] = field(default_factory=dict)  # set before HEAD moves
    drop_refs: list[str] = field(default_factory=list)  # deleted after HEAD moves

    @property
    def position(self) -> str:
        """Return what `Repo.position` gives once HEAD has moved."""
        return self.ref or self.commit


@dataclass
class Arrangement:
    """Changes to the working tree and, apart from those, to the index."""

    changes: dict[str, trees.Change] = field(default_factory=dict)
    exact: dict[str, int] = field(default_factory=dict)  # as `Swap.apply` takes it
    staged: trees.Files = field(default_factory=dict)
    intended: list[str] = field(default_factory=list)  # as by `git add -N`


class Journal:
    """The swaps of one worktree. `store` is given the `state` of each switch that stands."""

    def __init__(self, repo: Repo, store: Callable[[dict[str, Any]], None]) -> None:
        self.repo = repo
        self.store = store
        self.folder = repo.git_dir / "rolling" / "journal"
        self.notices: list[str] = []  # what was done unasked, for the head of the reply

    @contextmanager
    def locked(self, first: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Lock the clone, call `first`, and recover from any command that was cut short.

        Every command does this, so two at once take turns, and none sees half of another's work.
        """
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
        """Swap files in until `unwind`, which the caller must call even if this fails.

        Git's index stays locked until then, even after a kill, so no commit can take them in.
        The options are those of `Swap.apply`.
        """
        locks.take_index(self.repo)
        self._new_swap().apply(changes, over=over, in_history=in_history)

    def depth(self) -> int:
        """Return how many swaps are on the stack."""
        return len(self._swaps())

    def unwind(self, depth: int = 0) -> None:
        """End the swaps above `depth`, newest first. Only a switch that stands is not undone."""
        for swap in reversed(self._swaps()[depth:]):
            if (swap.folder / _UNDECIDED).exists():
                self._decide(swap)
            if (swap.folder / _STANDS).exists():
                self._finish(swap)
            swap.undo()  # This does nothing to a swap that is finished, or undone already.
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
        """Go from a working tree that holds the tree `now` to another commit.

        Call it inside `frozen`. Edits to the map stay in the working tree from branch to branch.
        """
        repo = self.repo
        changes = trees.changes(repo, now, to.commit)
        worktree.require_visible(repo, changes)
        map_edits = [path for path in status.uncommitted if path.startswith(repo.maps)]
        clashes = [path for path in map_edits if path in changes]
        if clashes:
            raise Refusal(
                f"The uncommitted edits to {listing(clashes)} would be overwritten.",
                "Commit or stash them yourself, then try again.",
            )

        def stage(index: Mapping[str, str]) -> None:
            as_in_commit = {}
            for path, change in trees.against_index(repo, to.commit, index).items():
                if path not in map_edits:
                    as_in_commit[path] = change.old
            trees.stage(repo, index, as_in_commit)

        try:
            self._attempt(changes, stage, to)
        except BaseException:
            if repo.position() == to.position:
                where = to.ref.removeprefix(refs.HEADS) if to.ref else to.commit[:12]
                self.notices.append(
                    f"You are on {where} all the same. `rolling status` shows more."
                )
            raise

    def rearrange(self, wanted: Arrangement, to: Switch) -> None:
        """Change the files and the index by a switch to where HEAD is already.

        Call it inside `frozen`. HEAD does not move, so the switch stands once its refs are set.
        """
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
        """Take each step of a switch, and then end it just as recovery would after a kill.

        `stage` is given the next index, to make its changes there.
        """
        repo = self.repo
        swap = self._new_swap()
        origin = repo.position()
        try:
            refs_before = {ref: repo.object_of(ref) for ref in to.set_refs}
            files.write(swap.folder / _UNDECIDED, json.dumps([to.dump(), origin, refs_before]))
            swap.apply(changes, over=False, in_history=False, exact=exact)

            # The next index is made from this one, so that it keeps its marks and cached times.
            trees.copy_index(repo, swap.folder / _INDEX_BEFORE)
            next_index = trees.copy_index(repo, swap.folder / _NEXT_INDEX)
            stage(next_index)
            repo.git("update-index", "-q", "--ignore-submodules", "--refresh", env=next_index)

            for ref, value in to.set_refs.items():
                self._set_ref(ref, value, expected=refs_before[ref])
            # Until now the work was on no branch, so a HEAD moved by hand must decide nothing.
            (swap.folder / _READY).touch()
            if to.position != origin:
                self._move_head(to)
        finally:
            self.unwind()

    def _decide(self, swap: Swap) -> None:
        """Mark a switch as standing if it has moved HEAD, and otherwise undo it."""
        repo = self.repo
        record = swap.folder / _UNDECIDED
        stored_switch, origin, refs_before = json.loads(record.read_text())
        to = Switch.load(stored_switch)
        position = repo.position()
        if position == to.position and (swap.folder / _READY).exists():
            record.rename(swap.folder / _STANDS)
            return

        # If the person has gone elsewhere since, the refs stay as they are.
        refs_to_undo = to.set_refs if position == origin else {}
        # The files come first: they need no free space, and then no commit is their only copy.
        swap.undo(our_commits=refs_to_undo.values())
        locks.release_index(repo)
        for ref, value in refs_to_undo.items():
            if repo.object_of(ref) == value:
                self._set_ref(ref, refs_before[ref], expected=value)
        record.unlink()

    def _finish(self, swap: Swap) -> None:
        """Do what is left of a switch that stands. Each step can be repeated after a kill."""
        record = swap.folder / _STANDS
        stored_switch = json.loads(record.read_text())[0]
        to = Switch.load(stored_switch)
        is_installed = self._install_index(swap.folder)
        locks.release_index(self.repo)
        swap.finish()
        # With no state it is a rearrangement, whose refs may have the only copy of what was staged.
        if is_installed or to.state:
            refs.put(self.repo, dict.fromkeys(to.drop_refs, None))
        if to.state:
            self.store(to.state)
        record.unlink()

    def _install_index(self, folder: Path) -> bool:
        """Put a switch's index in place of git's, and return whether it is there now."""
        next_index = folder / _NEXT_INDEX
        if not next_index.exists():
            return True  # It was installed before a kill.
        locks.take_index(self.repo)
        if self._was_staged_since(folder / _INDEX_BEFORE):
            self.notices.append("Something was staged meanwhile, so check `git status`.")
            return False
        next_index.replace(self.repo.git_dir / "index")
        return True

    def _was_staged_since(self, index_before: Path) -> bool:
        if not index_before.exists():
            return False
        if index_before.read_bytes() == (self.repo.git_dir / "index").read_bytes():
            return False
        # The bytes also differ when git has only refreshed its cached times.
        list_entries = ("ls-files", "--stage", "-z")
        entries_now = self.repo.raw(*list_entries)
        entries_before = self.repo.raw(*list_entries, env=trees.index_at(index_before))
        return entries_now != entries_before

    def _move_head(self, to: Switch) -> None:
        old = self.repo.position().removeprefix(refs.HEADS)
        new = to.position.removeprefix(refs.HEADS)
        # Git finds the branch for `git switch -` by these words in the reflog.
        reason = f"checkout: moving from {old} to {new}"
        if to.ref:
            command = ["symbolic-ref", "-m", reason, "HEAD", to.ref]
        else:
            command = ["update-ref", "-m", reason, "--no-deref", "HEAD", to.commit]
        locks.change_ref(self.repo, "HEAD", *command)

    def _set_ref(self, ref: str, value: str | None, expected: str | None) -> None:
        """Set a ref, provided that it still has the expected value. None stands for no ref."""
        change = (ref, value) if value else ("-d", ref)
        locks.change_ref(self.repo, ref, "update-ref", "-m", "rolling", *change, expected or "")

    def _swaps(self) -> list[Swap]:
        """Return the swaps on the stack, oldest first."""
        folders = sorted(self.folder.glob("[0-9]*"), key=lambda folder: int(folder.name))
        return [Swap(self.repo, folder, self.notices) for folder in folders]

    def _new_swap(self) -> Swap:
        folder = self.folder / str(self.depth())
        folder.mkdir(parents=True)
        return Swap(self.repo, folder, self.notices)
