"""What a working tree holds, and the states in which it must be left alone."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from rolling.errors import Refusal
from rolling.git import trees
from rolling.git.repo import Repo
from rolling.paths import folders_above
from rolling.secret_files import is_secret_in
from rolling.text import listing

_MOST_UNTRACKED = 1000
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


@dataclass
class TreeStatus:
    staged: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    submodules: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)  # a nested repository ends in a slash
    ignored: list[str] = field(default_factory=list)
    index_is_head: bool = False  # seen to be, in the whole tree

    @property
    def uncommitted(self) -> list[str]:
        return sorted({*self.staged, *self.edited, *self.deleted, *self.conflicts})

    @property
    def only_staged(self) -> list[str]:
        """Changed again after `git add`, so that one version is in the index alone."""
        return sorted(set(self.staged) & {*self.edited, *self.deleted, *self.untracked})

    @property
    def nested(self) -> list[str]:
        return self.submodules + [path for path in self.untracked if path.endswith("/")]


def status(repo: Repo, *options: str) -> TreeStatus:
    found = TreeStatus()
    for line in repo.fields(
        *("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none"),
        *(options or ["-uall"]),
    ):
        if line[0] in "?!":
            (found.untracked if line[0] == "?" else found.ignored).append(line[2:])
        elif line[0] == "u":
            found.conflicts.append(line.split(" ", 10)[10])
        elif line[0] == "1":
            _, sides, submodule, _, _, mode, _, _, path = line.split(" ", 8)
            index, tree = sides[0], sides[1]
            if index != ".":
                found.staged.append(path)
            if submodule[0] == "S" and not mode.startswith("100"):
                found.submodules.append(path)
            elif tree != ".":
                (found.deleted if tree == "D" else found.edited).append(path)
    found.index_is_head = not (options or found.staged or found.conflicts)
    return found


def in_the_way(repo: Repo, found: TreeStatus | None = None) -> list[str]:
    """Returns the uncommitted changes, less those that follow the person from branch to branch."""
    found = found or status(repo, "-uno")
    following = set(secrets_among(repo, found.edited)).difference(found.staged)
    return [p for p in found.uncommitted if not p.startswith(repo.maps) and p not in following]


def secrets_among(repo: Repo, paths: Iterable[str]) -> list[str]:
    """Returns the files that look like secrets. Only the person ever gives their bytes to git."""
    return [path for path in paths if is_secret_in(repo.root, path)]


def under_way(repo: Repo) -> str | None:
    """The verb of a git command that has yet to be finished."""
    reftable = (repo.git_dir / "reftable").is_dir()  # where some markers are refs, and not files
    for marker, verb in _UNDER_WAY.items():
        as_ref = reftable and marker.endswith("_HEAD") and repo.commit_of(marker)
        if as_ref or (repo.git_dir / marker).exists():
            return verb
    return None


def way_out(verb: str) -> str:
    return f"git {verb} {'reset' if verb == 'bisect' else '--abort'}"


def require_settled(repo: Repo) -> None:
    if verb := under_way(repo):
        raise Refusal(
            f"A `git {verb}` is under way in this clone.",
            f"Finish it, or give it up with `{way_out(verb)}`, and try again.",
        )


def require_resolved(found: TreeStatus) -> None:
    if found.conflicts:
        raise Refusal(
            f"There are unresolved conflicts in {listing(found.conflicts)}.",
            "Resolve them and `git add` the files, then try again.",
        )


def require_clean(repo: Repo, *options: str) -> TreeStatus:
    repo.head()
    require_settled(repo)
    found = status(repo, *(options or ["-uno"]))
    if dirty := in_the_way(repo, found):
        raise Refusal(
            f"There are uncommitted changes in {listing(dirty)}. "
            "They would be mixed into the exercise, so nothing was started.",
            "`--park` on `rolling begin` or `rolling resume` sets them aside until you are back. "
            "Or commit or stash them yourself, then try again.",
        )
    return found


def untracked_files(repo: Repo) -> TreeStatus:
    """A clean tree's untracked and ignored paths, which a task must leave where they are."""
    found = require_clean(repo, "-uall", "--ignored=matching")
    if len(found.untracked) > _MOST_UNTRACKED:
        return status(repo, "-unormal", "--ignored=matching")
    return found


def require_visible(repo: Repo, paths: Collection[str]) -> None:
    """Refuse paths whose edits git has been told not to see."""
    for line in repo.fields("ls-files", "-v", "-z"):
        if line[0] in "hsS" and line[2:] in paths:
            path = line[2:]
            if not os.path.lexists(repo.root / path):
                raise Refusal(
                    f"This needs {path}, which is outside the sparse checkout.",
                    "Widen it with `git sparse-checkout add`, then try again.",
                )
            flag = "assume-unchanged" if line[0] == "h" else "skip-worktree"
            raise Refusal(
                f"This would replace {path}, which is marked {flag}, so git cannot see its edits.",
                f"Clear the mark with `git update-index --no-{flag}`, keep what you need of the "
                "file, and try again.",
            )


def is_ignore_file(path: str) -> bool:
    return path.rpartition("/")[2] == ".gitignore"


def ignored_at(repo: Repo, commit: str, paths: Iterable[str]) -> set[str]:
    """Those of the paths that git would ignore if that commit were checked out."""
    wanted = list(paths)
    folders = {folder + "/" for path in wanted for folder in folders_above(path)}
    rules = [folder + ".gitignore" for folder in ("", *sorted(folders)[:_MOST_UNTRACKED])]
    with trees.scratch(repo) as folder:
        trees.export(repo, trees.entries(repo, commit, rules), folder)
        return repo.ignored(wanted, folder)


@dataclass
class Snapshot:
    tree: str
    changes: dict[str, trees.Change]  # since the base
    status: TreeStatus
    secrets: list[str] = field(default_factory=list)  # new or edited, and left out


def snapshot(repo: Repo, base: str, protected: Iterable[str], found: TreeStatus) -> Snapshot:
    """The index with what `found` lists, as a git tree. The index itself is only read.

    The map, submodules and protected paths stay as they are in `base`. A file that looks like a
    secret stays as it is in the index.
    """
    kept_out = set(protected)
    new = [path for path in found.untracked if path[-1] != "/" and not within(kept_out, path)]
    now: trees.Files = dict.fromkeys(found.deleted)
    written = found.edited + found.conflicts + new
    secrets = set(secrets_among(repo, written))
    now |= trees.as_added(repo, [path for path in written if path not in secrets])
    head = found.index_is_head and repo.commit_of("HEAD")  # two trees compare faster than an index
    differences = trees.changes(repo, base, head) if head else trees.against_index(repo, base, {})
    was = trees.entries(repo, base, now)
    differences |= {path: trees.Change(was.get(path), entry) for path, entry in now.items()}
    changes = {
        path: change
        for path, change in sorted(differences.items())
        if change.old != change.new
        and not (path.startswith(repo.maps) or change.submodule)
        and (change.old or not within(kept_out, path))
    }
    tree = trees.edited(repo, base, {path: change.new for path, change in changes.items()})
    return Snapshot(tree, changes, found, sorted(secrets))


def within(paths: Collection[str], path: str) -> bool:
    return path in paths or any(folder + "/" in paths for folder in folders_above(path))
