"""The two ways to make a starting state from a fix: undo it today, or go back to just before it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from posixpath import splitext

from rolling.errors import Refusal
from rolling.exercises.model import NoProof
from rolling.exercises.undoing import Conflict, reverse, without_added_text
from rolling.git import trees, worktree
from rolling.git.repo import Repo
from rolling.git.trees import Change, Files
from rolling.languages import is_migration, kind

# Every start has today's copy of these, so that the person's Claude Code still works, and so that
# no version manager turns to a toolchain that is not installed.
_CARRIED = {
    *(".claude", "CLAUDE.md", ".mcp.json"),
    *(".python-version", ".node-version", ".nvmrc", ".ruby-version", ".java-version"),
    *(".tool-versions", "mise.toml", ".mise.toml", "rust-toolchain", "rust-toolchain.toml"),
}


@dataclass
class Fix:
    commit: str
    parent: str
    changes: dict[str, Change]
    forward: dict[str, str]  # a path at the fix, to its name today where that differs

    @classmethod
    def read(cls, repo: Repo, revision: str, head: str) -> Fix:
        commit = repo.commit_of(revision)
        parent = commit and repo.commit_of(commit + "^")
        if not commit or not parent:
            lack = "has no parent in" if commit else "is not in"
            deepen = " The clone is shallow: `git fetch --unshallow` deepens it."
            advice = deepen if repo.is_shallow() else ""
            raise NoProof("does-not-apply", f"The commit {revision} {lack} this clone.{advice}")
        changes = {
            path: change
            for path, change in trees.changes(repo, parent, commit).items()
            if not is_carried(repo, path) and not change.submodule
        }
        present = {path for path, change in changes.items() if change.new}
        gone = present - trees.entries(repo, head, present).keys()
        return cls(commit, parent, changes, _renames(repo, commit, head) if gone else {})

    def tests(self) -> list[str]:
        return [path for path in self.changes if kind(path) in ("test", "support")]


@dataclass
class Start:
    kind: str
    parent: str
    red: str  # the start, with the tests in place
    green: str  # the reference
    held: Files
    # Ways to take the tests' new cases out of `red`: the usual one first, then the last resorts.
    test_removals: list[Files] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)  # other names for this start's paths


def then(repo: Repo, fix: Fix, head: str, held_paths: Collection[str]) -> Start:
    backward = {new: old for old, new in fix.forward.items()}
    paths = [backward.get(path, path) for path in held_paths] or fix.tests()
    green = with_carried(repo, fix.commit, head)
    before: Files = {path: change.old for path, change in fix.changes.items()}
    held: Files = {path: None for path in paths if path in fix.changes}
    held.update(trees.entries(repo, green, paths))
    red = trees.edited(repo, green, {p: old for p, old in before.items() if p not in held})
    hiding = {path: before[path] for path in held if path in before}
    return Start("then", fix.parent, red, green, held, [hiding], backward)


def today(repo: Repo, fix: Fix, head: str, held_paths: Collection[str]) -> Start:
    if not repo.is_ancestor(fix.commit, head):
        raise NoProof("does-not-apply", "The fix is not in this branch's history.")
    changes = {fix.forward.get(path, path): change for path, change in fix.changes.items()}
    paths = [fix.forward.get(path, path) for path in held_paths or fix.tests()]
    held: Files = dict(trees.entries(repo, head, paths))
    now = trees.entries(repo, head, changes)
    kinds = {path: kind(path) for path in changes if path not in held and path not in paths}
    # Schemas stay, to match the learner's database. That fails where the models are source.
    schemas = [path for path, of in kinds.items() if of == "schema"]
    if schemas and all(map(is_migration, schemas)):
        raise NoProof("does-not-apply", "Undoing it would part the models from their migrations.")
    # Manifests and settings stay as they are, to match what is installed, unless they are the fix.
    undone = ("source",) if "source" in kinds.values() else ("dependencies", "config")
    edits: Files = {}
    for path in (path for path, of in kinds.items() if of in undone or of == "doc"):
        try:
            edits[path] = reverse(repo, now.get(path), changes[path])
        except Conflict:
            if kinds[path] != "doc":
                raise NoProof("does-not-apply", f"{path} has changed too much since.") from None
            edits[path] = without_added_text(repo, now.get(path), changes[path])
    reversed_tests: Files = {}
    for path in held.keys() & changes.keys():
        try:
            reversed_tests[path] = reverse(repo, held[path], changes[path])
        except Conflict:
            reversed_tests[path] = held[path]
    older = {path: changes[path].old for path in reversed_tests}
    removed: Files = {path: None for path in held if kind(path) == "test"}
    test_removals = [reversed_tests, older, removed]
    red, green = trees.edited(repo, head, edits), trees.edited(repo, head, {})
    return Start("today", fix.parent, red, green, held, test_removals, fix.forward)


def is_carried(repo: Repo, path: str) -> bool:
    """Today's ignore rules go too: old ones would have git add secrets, or clean away notes."""
    if worktree.is_ignore_file(path) and kind(path) != "support":
        return (repo.root / path).parent.exists()
    return path.split("/")[0] in _CARRIED or f"{path}/".startswith(repo.maps)


def with_carried(repo: Repo, commit: str, head: str) -> str:
    changes = trees.changes(repo, commit, head)
    return trees.edited(repo, commit, {p: c.new for p, c in changes.items() if is_carried(repo, p)})


def _renames(repo: Repo, old: str, new: str) -> dict[str, str]:
    try:
        fields = repo.fields(
            *("diff-tree", "-r", "-z", "-M40%", "-l5000", "--diff-filter=R", "--name-status"),
            *(old, new),
        )
    except Refusal:  # a partial clone lacks the files to compare
        return {}
    # A file put into another language, as from .rst to .md, keeps its name and few of its lines.
    changes = trees.changes(repo, old, new)
    added = {splitext(path)[0]: path for path, change in changes.items() if not change.old}
    gone = (path for path, change in changes.items() if not change.new)
    converted = {path: added[stem] for path in gone if (stem := splitext(path)[0]) in added}
    return {**converted, **dict(zip(fields[1::3], fields[2::3]))}
