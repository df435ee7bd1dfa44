"""What a working tree holds, and the states in which it must be left alone."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from rolling.errors import Refusal
from rolling.git import trees
from rolling.git.repo import Repo
from rolling.paths import folders_above, folders_above_any
from rolling.secret_files import is_secret_in
from rolling.text import listing

_MOST_UNTRACKED = 1000  # files that are listed one by one; past that, by their folders
_MOST_IGNORE_FILES = 1000
# A linter or a type check leaves these behind, and not every project has git ignore them.
_CHECKERS_CACHE = re.compile(
    r"(^|/)\.((es|style)lintcache$|turbo/|(mypy|ruff)_cache/)|\.tsbuildinfo$"
)
# Git keeps each of these in its directory while the command beside it is under way.
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "REVERT_HEAD": "revert",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "sequencer": "cherry-pick",
    "BISECT_LOG": "bisect",
}
# These are the tags that `git ls-files -v` gives to files whose edits git does not see.
_HIDING_MARKS = {"h": "assume-unchanged", "s": "skip-worktree", "S": "skip-worktree"}


@dataclass
class TreeStatus:
    """The paths that `git status` lists, by what it says of them."""

    staged: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    submodules: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)  # a nested repository ends in a slash
    ignored: list[str] = field(default_factory=list)
    index_is_head: bool = False  # true only if the status covered the whole tree

    @property
    def uncommitted(self) -> list[str]:
        return sorted({*self.staged, *self.edited, *self.deleted, *self.conflicts})

    @property
    def only_staged(self) -> list[str]:
        """Return the paths edited again after `git add`. Their staged version is nowhere else."""
        return sorted(set(self.staged) & {*self.edited, *self.deleted, *self.untracked})

    @property
    def nested(self) -> list[str]:
        """Return the changed submodules and the untracked repositories, which are left alone."""
        return self.submodules + [path for path in self.untracked if is_nested_repository(path)]


def is_nested_repository(untracked_path: str) -> bool:
    """Say whether a path from `status` is another repository, which git lists as a folder."""
    return untracked_path.endswith("/")


def status(repo: Repo, *options: str) -> TreeStatus:
    """Run `git status`, which with no options lists every untracked file."""
    command = ("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none")
    tree_status = TreeStatus()
    for line in repo.fields(*command, *(options or ["-uall"])):
        kind, _, details = line.partition(" ")
        if kind == "?":
            tree_status.untracked.append(details)
        elif kind == "!":
            tree_status.ignored.append(details)
        elif kind == "u":
            *_, path = details.split(" ", 9)  # Nine fields describe the sides of the conflict.
            tree_status.conflicts.append(path)
        elif kind == "1":
            _add_changed_path(tree_status, details)
    tree_status.index_is_head = not (options or tree_status.staged or tree_status.conflicts)
    return tree_status


def _add_changed_path(tree_status: TreeStatus, details: str) -> None:
    """Read the status of a tracked path, such as `.M N... 100644 100644 100644 ID ID a.py`."""
    states, submodule_state, _, _, mode_on_disk, _, _, path = details.split(" ", 7)
    index_state, disk_state = states[0], states[1]  # Each is a letter, or a dot for no change.
    if index_state != ".":
        tree_status.staged.append(path)
    is_file_on_disk = mode_on_disk.startswith("100")
    if submodule_state.startswith("S") and not is_file_on_disk:
        tree_status.submodules.append(path)
    elif disk_state == "D":
        tree_status.deleted.append(path)
    elif disk_state != ".":
        tree_status.edited.append(path)


def in_the_way(repo: Repo, tree_status: TreeStatus | None = None) -> list[str]:
    """Return the uncommitted changes that block a switch.

    Edits to the map and unstaged edits to secret files do not, since a switch leaves them in place.
    """
    tree_status = tree_status or status(repo, "-uno")
    unstaged_secrets = set(secrets_among(repo, tree_status.edited)).difference(tree_status.staged)
    return [
        path
        for path in tree_status.uncommitted
        if not path.startswith(repo.maps) and path not in unstaged_secrets
    ]


def secrets_among(repo: Repo, paths: Iterable[str]) -> list[str]:
    """Return the files that look like secrets. The toolkit never stores those in git."""
    return [path for path in paths if is_secret_in(repo.root, path)]


def under_way(repo: Repo) -> str | None:
    """Return the verb of a git command that has yet to be finished, such as `merge`."""
    has_reftable = (repo.git_dir / "reftable").is_dir()
    for marker, verb in _UNDER_WAY.items():
        # In a reftable, some of the markers are refs and not files.
        if has_reftable and marker.endswith("_HEAD") and repo.commit_of(marker):
            return verb
        if (repo.git_dir / marker).exists():
            return verb
    return None


def way_out(verb: str) -> str:
    """Return the command that aborts an unfinished git command."""
    if verb == "bisect":
        return "git bisect reset"
    return f"git {verb} --abort"


def require_settled(repo: Repo) -> None:
    """Refuse while a merge, rebase, cherry-pick, revert or bisect is under way."""
    verb = under_way(repo)
    if verb:
        raise Refusal(
            f"A `git {verb}` is under way in this clone.",
            f"Finish it, or give it up with `{way_out(verb)}`, and try again.",
        )


def require_resolved(tree_status: TreeStatus) -> None:
    """Refuse while any file has a conflict."""
    if tree_status.conflicts:
        raise Refusal(
            f"There are unresolved conflicts in {listing(tree_status.conflicts)}.",
            "Resolve them and `git add` the files, then try again.",
        )


def require_clean(repo: Repo, *options: str) -> TreeStatus:
    """Refuse unless nothing is uncommitted or under way, and return the status."""
    repo.head()  # This refuses a branch that has no commits.
    require_settled(repo)
    tree_status = status(repo, *(options or ["-uno"]))
    dirty = in_the_way(repo, tree_status)
    if dirty:
        raise Refusal(
            f"There are uncommitted changes in {listing(dirty)}. "
            "They would be mixed into the exercise, so nothing was started.",
            "`--park` on `rolling begin` or `rolling resume` sets them aside until you are back. "
            "Or commit or stash them yourself, then try again.",
        )
    return tree_status


def untracked_files(repo: Repo) -> TreeStatus:
    """Return a clean tree's untracked and ignored paths, which a task must leave where they are."""
    tree_status = require_clean(repo, "-uall", "--ignored=matching")
    if len(tree_status.untracked) > _MOST_UNTRACKED:
        return status(repo, "-unormal", "--ignored=matching")
    return tree_status


def require_visible(repo: Repo, paths: Collection[str]) -> None:
    """Refuse paths marked assume-unchanged or skip-worktree: a swap would lose their edits."""
    for line in repo.fields("ls-files", "-v", "-z"):
        tag, _, path = line.partition(" ")
        if tag not in _HIDING_MARKS or path not in paths:
            continue
        if not os.path.lexists(repo.root / path):
            raise Refusal(
                f"This needs {path}, which is outside the sparse checkout.",
                "Widen it with `git sparse-checkout add`, then try again.",
            )
        mark = _HIDING_MARKS[tag]
        raise Refusal(
            f"This would replace {path}, which is marked {mark}, so git cannot see its edits.",
            f"Clear the mark with `git update-index --no-{mark}`, keep what you need of the "
            "file, and try again.",
        )


def is_ignore_file(path: str) -> bool:
    return posixpath.basename(path) == ".gitignore"


def ignored_at(repo: Repo, commit: str, paths: Iterable[str]) -> set[str]:
    """Return those of the paths that git would ignore if that commit were checked out."""
    wanted = list(paths)
    folders = sorted(folder + "/" for folder in folders_above_any(wanted))
    ignore_files = [folder + ".gitignore" for folder in ["", *folders[:_MOST_IGNORE_FILES]]]
    with trees.scratch(repo) as checkout:
        trees.export(repo, trees.entries(repo, commit, ignore_files), checkout)
        return repo.ignored(wanted, checkout)


@dataclass
class Snapshot:
    """The working tree as a git tree.

    It is what `diff` shows, what `verify` checks, and what is committed on the way home.
    """

    tree: str
    changes: dict[str, trees.Change]  # since the base
    status: TreeStatus
    secrets: list[str] = field(default_factory=list)  # new or edited, and left out


def snapshot(repo: Repo, base: str, protected: Iterable[str], tree_status: TreeStatus) -> Snapshot:
    """Make a git tree of the index and the changes in `tree_status`. The index is only read.

    The map and submodules stay as they are in `base`, and no protected path is added to it. A file
    that looks like a secret stays as it is in the index, so it is left out unless they staged it.
    So is a checker's cache.
    """
    kept_out = set(protected)
    written = tree_status.edited + tree_status.conflicts
    for path in tree_status.untracked:
        if _CHECKERS_CACHE.search(path):
            continue
        if not is_nested_repository(path) and not within(kept_out, path):
            written.append(path)
    secrets = set(secrets_among(repo, written))
    on_disk: trees.Files = dict.fromkeys(tree_status.deleted, None)
    on_disk |= trees.as_added(repo, [path for path in written if path not in secrets])

    differences = _changes_in_index(repo, base, tree_status)
    in_base = trees.entries(repo, base, on_disk)
    for path, entry in on_disk.items():
        differences[path] = trees.Change(in_base.get(path), entry)

    changes = {}
    for path, change in sorted(differences.items()):
        if change.old == change.new or change.submodule or path.startswith(repo.maps):
            continue
        if change.old or not within(kept_out, path):
            changes[path] = change
    tree = trees.edited(repo, base, {path: change.new for path, change in changes.items()})
    return Snapshot(tree, changes, tree_status, sorted(secrets))


def _changes_in_index(repo: Repo, base: str, tree_status: TreeStatus) -> dict[str, trees.Change]:
    """Return how the index differs from `base`."""
    head = repo.commit_of("HEAD") if tree_status.index_is_head else None
    if head:
        return trees.changes(repo, base, head)  # Two trees compare faster than an index.
    return trees.against_index(repo, base, {})


def within(paths: Collection[str], path: str) -> bool:
    """Say whether a path is one of `paths`, or is inside one that ends in a slash."""
    return path in paths or any(folder + "/" in paths for folder in folders_above(path))
