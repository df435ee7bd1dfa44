"""Tells the commits made on the current line of work from those pulled or merged into it.

Author names do not help, since users may pull their own commits. A commit belongs to this line if
no other ref contains it, or if it was made on one of the line's branches, even if it has been
rebased since.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from rolling.git import refs, trees
from rolling.git.repo import Repo

# A mark identifies a commit across rebases: its author date, author email and subject.
_MARK = "%at %ae %s"
_ACTIONS_THAT_COMMIT = ("commit", "cherry-pick", "revert", "am")  # as the reflog names them


class LineOfWork(NamedTuple):
    """The commits from a base to HEAD, divided by where they were made."""

    base: str  # the base's tree, plus all the changes that came from elsewhere
    marks: list[str]  # the marks of the commits made on this line
    foreign: int  # how many commits came from elsewhere


class _Commit(NamedTuple):
    id: str
    parents: list[str]
    mark: str


def marks_between(repo: Repo, base: str) -> list[str]:
    """Return the mark of each commit from `base` to HEAD, leaving out merges."""
    log = repo.git("log", "--no-merges", f"--format={_MARK}", "HEAD", f"^{base}", "--")
    return [mark for mark in log.split("\n") if mark]


def line(repo: Repo, base: str, branches: Collection[str], known: Collection[str]) -> LineOfWork:
    """Divide the commits since `base` into those made on these branches and the rest.

    `known` has the marks that an earlier call gave, in case the reflog has been expired.
    """
    commits = _commits_since(repo, base)
    if not commits:
        return LineOfWork(repo.tree_of(base), [], 0)
    made_here = _made_here(repo, base, commits, branches, known)
    marks = [commit.mark for commit in commits if commit.id in made_here]
    non_merges = [commit.id for commit in commits if len(commit.parents) == 1]
    foreign = [commit for commit in non_merges if commit not in made_here]

    # Jump to the newest commit below all of ours, then apply the other foreign commits one by one.
    tree = repo.tree_of(base)
    to_apply = foreign
    upstream = _newest_not_built_on(commits, made_here)
    if upstream:
        tree = _apply(repo, tree, repo.merge_base(base, upstream) or base, upstream)
        applied = set(repo.git("rev-list", upstream, f"^{base}").split())
        to_apply = [commit for commit in foreign if commit not in applied]
    for commit in to_apply:
        tree = _apply(repo, tree, commit + "^", commit)
    return LineOfWork(tree, marks, len(foreign))


def _commits_since(repo: Repo, base: str) -> list[_Commit]:
    """Return the commits from `base` to HEAD, each after its parents."""
    log = ("log", "--topo-order", "--reverse", f"--format=%H %P%x00{_MARK}", "HEAD", f"^{base}")
    commits = []
    for row in repo.git(*log, "--").split("\n"):
        if row:
            ids, mark = row.split("\0")
            commit, *parents = ids.split()
            commits.append(_Commit(commit, parents, mark))
    return commits


def _made_here(
    repo: Repo, base: str, commits: list[_Commit], branches: Collection[str], known: Collection[str]
) -> set[str]:
    """Return the ids of those commits that were made on this line of work."""
    on_no_other_ref = _on_no_other_ref(repo, base)
    # `--cherry-mark` puts `=` before a commit that is a rebased copy of one already in the base.
    compared = set(repo.git("rev-list", "--cherry-mark", "--right-only", f"{base}...HEAD").split())
    marks = set(known)
    for branch in branches:
        marks.update(_marks_made_on(repo, branch))

    made_here = set()
    for commit in commits:
        is_merge = len(commit.parents) > 1
        if is_merge or f"={commit.id}" in compared:
            continue
        if commit.id in on_no_other_ref or commit.mark in marks:
            made_here.add(commit.id)
    return made_here


def _on_no_other_ref(repo: Repo, base: str) -> set[str]:
    """Return the commits since `base` that are reachable only from HEAD and the current branch."""
    tips = refs.under(repo, "refs/heads", "refs/remotes", "refs/tags")
    others = [oid for ref, oid in tips.items() if ref != repo.branch()]
    excluded = "".join(f"^{revision}\n" for revision in [*others, base, "FETCH_HEAD"])
    return set(repo.git("rev-list", "--ignore-missing", "HEAD", "--stdin", stdin=excluded).split())


def _marks_made_on(repo: Repo, branch: str) -> list[str]:
    """Return the marks of the commits that a branch's reflog says were made on it."""
    reflog = repo.ask("log", "-g", "-n1000", f"--format=%gs%x00{_MARK}", branch, "--") or ""
    marks = []
    for row in reflog.split("\n"):
        action, _, mark = row.partition("\0")
        if action.startswith(_ACTIONS_THAT_COMMIT):
            marks.append(mark)
    return marks


def _newest_not_built_on(commits: list[_Commit], made_here: set[str]) -> str | None:
    """Return the newest commit that has none of this line's commits in its history."""
    newest = None
    built_on_this_line: set[str] = set()
    for commit in commits:
        if commit.id in made_here or built_on_this_line.intersection(commit.parents):
            built_on_this_line.add(commit.id)
        else:
            newest = commit.id
    return newest


def _apply(repo: Repo, tree: str, old: str, new: str) -> str:
    """Apply the diff from `old` to `new` to a tree. On a conflict, take the file from `new`."""
    if tree == repo.tree_of(old):
        return repo.tree_of(new)
    changes = trees.changes(repo, old, new)
    changed_in_tree = trees.changes(repo, old, tree)
    files: trees.Files = {}
    for path, change in changes.items():
        in_tree = changed_in_tree[path].new if path in changed_in_tree else change.old
        try:
            files[path] = trees.three_way(repo, in_tree, change.old, change.new)
        except trees.Conflict:
            files[path] = change.new
    return trees.edited(repo, tree, files)
