"""The journal: a write-ahead log of changes to a clone, so that a killed command can be recovered.

The journal is a stack of swaps (see `swap.py`) in the git directory, each in a numbered folder.
The swap for a proof or a held test is always undone. A switch is a swap that is meant to last.
It takes git's index lock, prepares the next index, sets its refs, and then moves HEAD. Moving HEAD
makes it final: recovery undoes a switch that was killed before that, and finishes one killed after.

A switch adds these files to its swap's folder:

    switch.json   the `Switch`, where HEAD was, and the earlier values of the refs that it sets
    index-before  a copy of the index as it was
    index         the index that it installs
    ready         an empty file, made once the refs are set and only HEAD is left to move
    stands.json   `switch.json`, renamed once HEAD is seen to have moved

The guarantee covers a killed process. Swapped files are not fsynced, so a power cut is as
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
    """Where a switch takes HEAD, and which refs change with it."""

    commit: str
    ref: str | None  # None detaches HEAD
    state: dict[str, Any]  # passed to the `store` callback once the switch is final
    set_refs: dict[str, str] = field(default_factory=dict)  # set before HEAD moves
    drop_refs: list[str] = field(default_factory=list)  # deleted after HEAD moves

    @property
    def position(self) -> str:
        """Return what `Repo.position` gives once HEAD has moved."""
        return self.ref or self.commit


@dataclass
class Arrangement:
    """Changes to the working tree, and separate changes to the index."""

    changes: dict[str, trees.Change] = field(default_factory=dict)
    exact: dict[str, int] = field(default_factory=dict)  # see `Swap.apply`
    staged: trees.Files = field(default_factory=dict)
    intended: list[str] = field(default_factory=list)  # as by `git add -N`


class Journal:
    """The swaps of one worktree. `store` is called with the `state` of each final switch."""

    def __init__(self, repo: Repo, store: Callable[[dict[str, Any]], None]) -> None:
        self.repo = repo
        self.store = store
        self.folder = repo.git_dir / "rolling" / "journal"
        self.notices: list[str] = []  # messages about side effects, shown at the top of the reply

    @contextmanager
    def locked(self, first: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Lock the clone, call `first`, and recover from any command that was killed.

        Every command does this, so commands run one at a time and never see a half-finished change.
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

        Git's index stays locked until then, even after a kill, so that the swapped files cannot be
        committed. The options are those of `Swap.apply`.
        """
        locks.take_index(self.repo)
        self._new_swap().apply(changes, over=over, in_history=in_history)

    def depth(self) -> int:
        """Return how many swaps are on the stack."""
        return len(self._swaps())

    def unwind(self, depth: int = 0) -> None:
        """End the swaps above `depth`, newest first.

        Each is undone, unless it is a final switch.
        """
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
        """Hold git's index lock, so that nothing changes between reading the tree and switching."""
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

        Call it inside `frozen`. HEAD does not move, so the switch is final once its refs are set.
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

        `stage` is a callback that edits the next index.
        """
        repo = self.repo
        swap = self._new_swap()
        origin = repo.position()
        try:
            refs_before = {ref: repo.object_of(ref) for ref in to.set_refs}
            files.write(swap.folder / _UNDECIDED, json.dumps([to.dump(), origin, refs_before]))
            swap.apply(changes, over=False, in_history=False, exact=exact)

            # Start from a copy of the index, to keep its flags and cached stat data.
            trees.copy_index(repo, swap.folder / _INDEX_BEFORE)
            next_index = trees.copy_index(repo, swap.folder / _NEXT_INDEX)
            stage(next_index)
            repo.git("update-index", "-q", "--ignore-submodules", "--refresh", env=next_index)

            for ref, value in to.set_refs.items():
                self._set_ref(ref, value, expected=refs_before[ref])
            # Before this marker, the work is on no branch. So if we are killed earlier, recovery
            # must undo the switch even if the user has moved HEAD to its target.
            (swap.folder / _READY).touch()
            if to.position != origin:
                self._move_head(to)
        finally:
            self.unwind()

    def _decide(self, swap: Swap) -> None:
        """Mark a switch as final if it has moved HEAD, and otherwise undo it."""
        repo = self.repo
        record = swap.folder / _UNDECIDED
        stored_switch, origin, refs_before = json.loads(record.read_text())
        to = Switch.load(stored_switch)
        position = repo.position()
        if position == to.position and (swap.folder / _READY).exists():
            record.rename(swap.folder / _STANDS)
            return

        # If the user has gone elsewhere since, the refs stay as they are.
        refs_to_undo = to.set_refs if position == origin else {}
        # Restore the files before the refs. That needs no free disk space, and the refs may hold
        # the only other copy of the work.
        swap.undo(our_commits=refs_to_undo.values())
        locks.release_index(repo)
        for ref, value in refs_to_undo.items():
            if repo.object_of(ref) == value:
                self._set_ref(ref, refs_before[ref], expected=value)
        record.unlink()

    def _finish(self, swap: Swap) -> None:
        """Complete a final switch. Each step is safe to repeat after a kill."""
        record = swap.folder / _STANDS
        stored_switch = json.loads(record.read_text())[0]
        to = Switch.load(stored_switch)
        is_installed = self._install_index(swap.folder)
        locks.release_index(self.repo)
        swap.finish()
        # A switch with no state comes from `rearrange`. If its index was not installed, keep its
        # refs, which may hold the only copy of the staged changes.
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
        # The bytes also differ when git has only refreshed its cached stat data.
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
        """Set a ref if it still has the expected value. None means that the ref does not exist."""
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
