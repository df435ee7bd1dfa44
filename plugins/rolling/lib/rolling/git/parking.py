"""Parking: setting uncommitted work aside under a ref, and restoring it byte for byte.

The ref points at a commit shaped like a stash, so plain git can recover it. Git's filters and
line-ending conversion can alter committed content, so a second ref holds each file's raw bytes. The
commit message lists those files, and nothing is stored anywhere else.

Home is the branch or commit that the work was parked on. Every toolkit command restores parked work
if HEAD is at its home, both before and after doing its own job. Parking and restoring each use
`Journal.rearrange`, so they are atomic even if the process is killed.
"""

from __future__ import annotations

import json
import os
import stat
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolling.errors import Refusal
from rolling.git import commits, refs, trees, unparking, worktree
from rolling.git.journal import Arrangement, Journal, Switch
from rolling.git.repo import Repo
from rolling.git.trees import Change, Entry
from rolling.paths import is_folder_of_any
from rolling.records import Record
from rolling.system import files
from rolling.text import listing

_STASH_REFS = "refs/rolling/parked/"
_BYTES_REFS = "refs/rolling/parked-bytes/"
_BEFORE_MERGE_REFS = "refs/rolling/unparked/"
_SUBJECT = "Uncommitted work, parked by Rolling Start\n\n"


def _read_files(stored: dict[str, list[str] | None]) -> trees.Files:
    entries: trees.Files = {}
    for path, entry in stored.items():
        entries[path] = Entry(*entry) if entry else None
    return entries


@dataclass
class Parked(Record):
    """One set of parked work, as its commit message describes it."""

    id: str
    home: str  # a branch's full name, or else a commit
    worktree: str  # the name of its git directory
    files: trees.Files = field(metadata={"read": _read_files})  # each file's raw bytes
    permissions: dict[str, int]
    intended: list[str]  # as by `git add -N`

    @property
    def ref(self) -> str:
        return _STASH_REFS + self.id

    @property
    def home_name(self) -> str:
        """Return home as a person would name it."""
        if self.home.startswith(refs.HEADS):
            return self.home.removeprefix(refs.HEADS)
        return f"commit {self.home[:12]}"

    @property
    def by_hand(self) -> str:
        """Return the command that brings the work back with plain git."""
        return f"git stash apply --index {self.ref}"


def to_take(
    repo: Repo, status: worktree.TreeStatus, goes_too: Callable[[str], bool]
) -> tuple[list[str], list[str]]:
    """Return the tracked files and the untracked files that `park` would take.

    Every changed tracked file is taken. An untracked file is taken if it occupies such a file's
    path, or if `goes_too` accepts it and it does not look like a secret.
    """
    tracked = worktree.in_the_way(repo, status)
    as_files_or_folders = {*tracked, *(path + "/" for path in tracked)}
    untracked = []
    for path in status.untracked:
        if worktree.is_nested_repository(path) or path.startswith(repo.maps):
            continue
        replaces_one = worktree.within(as_files_or_folders, path) or is_folder_of_any(path, tracked)
        if replaces_one or (goes_too(path) and not worktree.secrets_among(repo, [path])):
            untracked.append(path)
    return tracked, untracked


def park(journal: Journal, goes_too: Callable[[str], bool]) -> None:
    """Set aside the work that `to_take` lists, and leave those paths as HEAD has them."""
    repo = journal.repo
    worktree.require_settled(repo)
    with journal.frozen():
        head = repo.head()
        status = worktree.status(repo)
        tracked, untracked = to_take(repo, status, goes_too)
        in_head = trees.entries(repo, head, ["."])
        in_index = trees.in_index(repo)
        _require_plain_changes(status, tracked, in_head, in_index)
        _require_no_secrets(repo, status, tracked, untracked)
        on_disk = {path: trees.as_on_disk(repo, path) for path in tracked + untracked}
        if not on_disk:
            return

        parked = _describe(repo, status, on_disk, in_head)
        new_refs = {
            _BYTES_REFS + parked.id: trees.bundle(repo, filter(None, on_disk.values())),
            parked.ref: _commit_as_stash(repo, parked, status, in_index),
        }
        clean = Arrangement(
            changes={path: Change(entry, in_head.get(path)) for path, entry in on_disk.items()},
            staged={path: in_head.get(path) for path in tracked},
        )
        files.write(_marker(repo), "")
        journal.rearrange(clean, Switch(head, repo.branch(), state={}, set_refs=new_refs))


def everything(repo: Repo) -> list[Parked]:
    """Return all the clone's parked work, newest first."""
    if not _marker(repo).exists():
        return []
    oldest_first = []
    for commit in refs.under(repo, _STASH_REFS).values():
        description = repo.message(commit).removeprefix(_SUBJECT)
        oldest_first.append(Parked.load(json.loads(description)))
    if not oldest_first:
        files.remove(_marker(repo))
    return list(reversed(oldest_first))


def is_due(repo: Repo, parked: Parked) -> bool:
    """Say whether the user is at this work's home, so that it should be put back.

    Where that branch is gone or in another worktree, the commit that it was parked on is home.
    """
    if _belongs_to_another_worktree(repo, parked):
        return False
    if repo.position() == parked.home:
        return True
    if repo.commit_of(parked.home) and not refs.is_taken(repo, parked.home):
        return False
    return repo.commit_of(parked.ref + "^") == repo.head()


def put_back_due(journal: Journal, told: Collection[str]) -> list[str]:
    """Restore all parked work whose home we are at, and return the ids of any that failed.

    Every command calls this before and after its own job, so the code that switches home need not.
    `told` has the ids whose failure was already reported to the user.
    """
    stuck = []
    for parked in everything(journal.repo):
        try:
            if is_due(journal.repo, parked):
                _put_back(journal, parked)
        except (Refusal, OSError) as error:
            stuck.append(parked.id)
            if parked.id not in told:
                why = error.cause if isinstance(error, Refusal) else f"{error.strerror}."
                journal.notices.append(
                    f"Your parked work could not be put back, and nothing was overwritten. "
                    f"{why} It is safe in {parked.ref}. `{parked.by_hand}` brings it back, and "
                    f"`git update-ref -d {parked.ref}` then lets it go."
                )
    return stuck


def _put_back(journal: Journal, parked: Parked) -> None:
    """Restore all of the work or none. If a merge is needed, a ref keeps the original."""
    repo = journal.repo
    before_merge = _BEFORE_MERGE_REFS + parked.id
    worktree.require_settled(repo)
    with journal.frozen():
        wanted, is_merged = unparking.plan(
            repo, parked.ref, parked.files, parked.permissions, parked.intended
        )
        its_refs = [parked.ref, _BYTES_REFS + parked.id]
        to = Switch(repo.head(), repo.branch(), state={}, drop_refs=its_refs)
        if is_merged:
            to.set_refs[before_merge] = repo.commit_of(parked.ref) or ""
        journal.rearrange(wanted, to)
    if is_merged:
        journal.notices.append(
            "Your parked work is back, merged with what home has gained. "
            f"{before_merge} keeps it as it was."
        )
    else:
        journal.notices.append("Your parked work is back, as it was.")


def _require_plain_changes(
    status: worktree.TreeStatus,
    tracked: Iterable[str],
    in_head: Mapping[str, Entry],
    in_index: Mapping[str, Entry],
) -> None:
    """Refuse conflicts and changes to submodules."""
    unparkable = list(status.conflicts)
    for path in tracked:
        for entry in (in_head.get(path), in_index.get(path)):
            if entry and entry.is_submodule:
                unparkable.append(path)
    if unparkable:
        raise Refusal(
            f"A conflict, or a change to a submodule, cannot be parked: {listing(unparkable)}.",
            "Commit or stash the work yourself, then try again.",
        )


def _require_no_secrets(
    repo: Repo, status: worktree.TreeStatus, tracked: list[str], untracked: list[str]
) -> None:
    """Refuse to store a secret file in git, unless the user has staged it."""
    edited = [path for path in tracked if path in status.edited]
    secrets = worktree.secrets_among(repo, untracked + edited)
    if secrets:
        raise Refusal(
            f"Parking would put what looks like a secret into git: {listing(secrets)}.",
            "Take back what is staged there with `git restore --staged`, then try again. "
            "The file can stay where it is.",
        )


def _describe(
    repo: Repo, status: worktree.TreeStatus, on_disk: trees.Files, in_head: Collection[str]
) -> Parked:
    """Return the record of the work in `on_disk`, under a new id."""
    new_id = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    home = repo.position()
    permissions = {}
    for path, entry in on_disk.items():
        if entry and entry.is_regular:
            permissions[path] = stat.S_IMODE((repo.root / path).stat().st_mode)
    # After `git add -N`, a file counts as edited though it is neither committed nor staged.
    intended = []
    for path in status.edited:
        if path in on_disk and path not in in_head and path not in status.staged:
            intended.append(path)
    return Parked(new_id, home, repo.git_dir.name, on_disk, permissions, intended)


def _commit_as_stash(
    repo: Repo, parked: Parked, status: worktree.TreeStatus, in_index: Mapping[str, Entry]
) -> str:
    """Commit the work as `git stash` does: on HEAD, the index and any untracked files."""
    head = repo.head()
    staged = {path: in_index.get(path) for path in status.staged if path in parked.files}
    index_tree = trees.edited(repo, head, staged)
    other_parents = [commits.commit(repo, index_tree, head, "As staged\n", ours=True)]

    untracked = {path: parked.files[path] for path in status.untracked if path in parked.files}
    if untracked:
        untracked_tree = trees.of_files(repo, untracked)
        other_parents.append(commits.commit(repo, untracked_tree, None, "Untracked\n", ours=True))

    tree = worktree.snapshot(repo, head, (), replace(status, untracked=[])).tree
    message = _SUBJECT + json.dumps(parked.dump()) + "\n"
    return commits.commit(repo, tree, head, message, *other_parents, ours=True)


def _belongs_to_another_worktree(repo: Repo, parked: Parked) -> bool:
    """Say whether the work was parked in another worktree, and that one still exists."""
    if parked.worktree == repo.git_dir.name:
        return False
    is_main_worktree = parked.worktree == repo.common_dir.name
    return is_main_worktree or (repo.common_dir / "worktrees" / parked.worktree).is_dir()


def _marker(repo: Repo) -> Path:
    """Return a marker file that exists when work may be parked. Checking it avoids running git."""
    return repo.common_dir / "rolling" / "parked"
