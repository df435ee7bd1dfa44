"""Uncommitted work, set aside under a ref and put back byte for byte.

The ref is a commit shaped like a stash, so plain git can recover it. Git's filters and line ends
may change what a commit holds, so a second ref holds each file's very bytes. The commit's message
lists those, and nothing is stored anywhere else.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolling.errors import Refusal
from rolling.git import refs, trees, worktree
from rolling.git.journal import Arrangement, Journal, Switch
from rolling.git.repo import Repo
from rolling.git.trees import Change, Entry
from rolling.records import Record
from rolling.system import disk, files
from rolling.text import listing

_REFS, _BYTES, _MERGED = (
    f"refs/rolling/{name}/" for name in ("parked", "parked-bytes", "unparked")
)
_SUBJECT = "Uncommitted work, parked by Rolling Start\n\n"


@dataclass
class Parked(Record):
    id: str
    home: str  # a branch's full name, or else a commit
    worktree: str  # the name of its git directory
    files: trees.Files = field(
        metadata={"read": lambda data: {p: e and Entry(*e) for p, e in data.items()}}
    )
    permissions: dict[str, int]
    intended: list[str]

    @property
    def ref(self) -> str:
        return _REFS + self.id

    @property
    def home_name(self) -> str:
        branch = self.home.removeprefix(refs.HEADS)
        return branch if branch != self.home else f"commit {self.home[:12]}"

    @property
    def by_hand(self) -> str:
        return f"git stash apply --index {self.ref}"


def to_take(
    repo: Repo, status: worktree.TreeStatus, goes_too: Callable[[str], bool]
) -> tuple[list[str], list[str]]:
    """Each changed tracked file, and each untracked one that `goes_too` or is in one's place."""
    tracked = worktree.in_the_way(repo, status)
    replaced = {*tracked, *(path + "/" for path in tracked)}
    loose = []
    for path in status.untracked:
        if path.endswith("/") or path.startswith(repo.maps):
            continue
        in_ones_place = worktree.within(replaced, path) or _is_folder_of(path, tracked)
        if in_ones_place or (goes_too(path) and not worktree.secrets_among(repo, [path])):
            loose.append(path)
    return tracked, loose


def park(journal: Journal, goes_too: Callable[[str], bool]) -> None:
    repo = journal.repo
    worktree.require_settled(repo)
    with journal.frozen():
        head, status = repo.head(), worktree.status(repo)
        tracked, loose = to_take(repo, status, goes_too)
        in_head, in_index = trees.entries(repo, head, ["."]), trees.in_index(repo)
        modules = (p for p in tracked for side in (in_head, in_index) if _is_module(side.get(p)))
        if stuck := [*status.conflicts, *modules]:
            raise Refusal(
                f"A conflict, or a change to a submodule, cannot be parked: {listing(stuck)}.",
                "Commit or stash the work yourself, then try again.",
            )
        unstaged = [*loose, *(path for path in tracked if path in status.edited)]
        if secrets := worktree.secrets_among(repo, unstaged):
            raise Refusal(
                f"Parking would put what looks like a secret into git: {listing(secrets)}.",
                "Take back what is staged there with `git restore --staged`, then try again. "
                "The file can stay where it is.",
            )
        if not (on_disk := {path: trees.as_on_disk(repo, path) for path in (*tracked, *loose)}):
            return
        regular = (path for path, entry in on_disk.items() if entry and entry.is_regular)
        parked = Parked(
            f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}",
            repo.position(),
            repo.git_dir.name,
            on_disk,
            {path: (repo.root / path).stat().st_mode & 0o7777 for path in regular},
            [
                p
                for p in status.edited
                if p in on_disk and p not in in_head and p not in status.staged
            ],
        )
        wanted_refs = {
            _BYTES + parked.id: trees.bundle(repo, filter(None, on_disk.values())),
            parked.ref: _as_stash(
                repo, parked, status, {p: in_index.get(p) for p in status.staged}
            ),
        }
        changes = {path: Change(entry, in_head.get(path)) for path, entry in on_disk.items()}
        files.write(_marker(repo), "")
        clean = Arrangement(changes, staged={path: in_head.get(path) for path in tracked})
        journal.rearrange(clean, Switch(head, repo.branch(), {}, wanted_refs))


def everything(repo: Repo) -> list[Parked]:
    """The newest first."""
    if not _marker(repo).exists():
        return []
    messages = (repo.message(commit) for commit in refs.under(repo, _REFS).values())
    if not (found := [Parked.load(json.loads(text.removeprefix(_SUBJECT))) for text in messages]):
        files.remove(_marker(repo))
    return found[::-1]


def is_due(repo: Repo, parked: Parked) -> bool:
    """At home. Where that branch is gone or in another worktree, its commit is home."""
    elsewhere = repo.common_dir / "worktrees" / parked.worktree
    is_main = parked.worktree == repo.common_dir.name
    if parked.worktree != repo.git_dir.name and (is_main or elsewhere.is_dir()):
        return False
    if repo.position() == parked.home:
        return True
    available = repo.commit_of(parked.home) and not refs.is_taken(repo, parked.home)
    return not available and repo.commit_of(parked.ref + "^") == repo.head()


def put_back_due(journal: Journal, told: Collection[str]) -> list[str]:
    """However they came home, their work is back before the next look. Gives what is not."""
    stuck = []
    for parked in everything(journal.repo):
        try:
            if is_due(journal.repo, parked):
                was = _put_back(journal, parked)
                journal.notices.append(
                    f"Your parked work is back, merged with what home has gained. {was} keeps "
                    "it as it was." if was else "Your parked work is back, as it was."
                )  # fmt: skip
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


def _put_back(journal: Journal, parked: Parked) -> str | None:
    """All of it or none. If it had to be merged, gives the ref that keeps it as it was."""
    repo = journal.repo
    worktree.require_settled(repo)
    with journal.frozen():
        wanted, merged = _arrangement(repo, parked)
        to = Switch(repo.head(), repo.branch(), {}, {}, [parked.ref, _BYTES + parked.id])
        if merged:
            to.set_refs[_MERGED + parked.id] = repo.commit_of(parked.ref) or ""
        journal.rearrange(wanted, to)
    return _MERGED + parked.id if merged else None


def _as_stash(repo: Repo, parked: Parked, status: worktree.TreeStatus, staged: trees.Files) -> str:
    head, staged = repo.head(), {p: entry for p, entry in staged.items() if p in parked.files}
    index = trees.commit(repo, trees.edited(repo, head, staged), head, "As staged\n", ours=True)
    loose = {path: parked.files[path] for path in status.untracked if path in parked.files}
    third = loose and trees.commit(
        repo, trees.of_files(repo, loose), None, "Untracked\n", ours=True
    )
    tree = worktree.snapshot(repo, head, (), replace(status, untracked=[])).tree
    message = _SUBJECT + json.dumps(parked.dump()) + "\n"
    return trees.commit(repo, tree, head, message, index, third or "", ours=True)


def _arrangement(repo: Repo, parked: Parked) -> tuple[Arrangement, bool]:
    """What puts it back, and whether home has changed any of its files meanwhile."""
    names = (parked.ref + "^", parked.ref + "^2", parked.ref, "HEAD")
    then, staged, edited, now = (trees.entries(repo, name, ["."]) for name in names)
    status, index = worktree.status(repo, "-uno"), trees.in_index(repo)
    wanted, clashes, merged = Arrangement(), [], False
    for path, file in parked.files.items():
        moved, there = then.get(path) != now.get(path), trees.as_on_disk(repo, path)
        try:
            entry = trees.three_way(repo, now.get(path), then.get(path), staged.get(path))
            if moved:
                version = edited.get(path, file) if file else None
                file, merged = trees.three_way(repo, now.get(path), then.get(path), version), True
        except trees.Conflict:
            clashes.append(path)
            continue
        untouched = path not in {*status.edited, *status.deleted} and (path in index or not there)
        if path in status.staged:  # as after `git stash apply`
            untouched = False
            if index.get(path) not in (entry, file, edited.get(path)):
                clashes.append(path)
        wanted.staged[path] = entry
        if there != file and not untouched:
            clashes.append(path)
        elif there != file:
            wanted.changes[path] = Change(there, file)
            if path in parked.permissions and not moved:
                wanted.exact[path] = parked.permissions[path]
    if clashes:
        raise Refusal(f"{listing(dict.fromkeys(clashes), 5)} has been changed since.")
    leaving = {path for path, change in wanted.changes.items() if not change.new}
    for path in (path for path, change in wanted.changes.items() if change.new and not change.old):
        obstacle = disk.obstacle(repo.root, path)
        if obstacle and obstacle not in leaving and not _is_folder_of(obstacle, list(leaving)):
            raise Refusal(f"{obstacle} is in its way.")
    wanted.intended = [path for path in parked.intended if path not in now]
    return wanted, merged


def _is_folder_of(path: str, others: list[str]) -> bool:
    return any(other.startswith(path + "/") for other in others)


def _is_module(entry: Entry | None) -> bool:
    return bool(entry and entry.mode == trees.SUBMODULE)


def _marker(repo: Repo) -> Path:
    """While it is absent nothing is parked, which spares every command a call to git."""
    return repo.common_dir / "rolling" / "parked"
