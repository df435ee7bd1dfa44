"""Which of the commits under HEAD were made on this line of work, and which came from elsewhere.

Names do not tell, since a person may pull their own commits. A commit is this line's if no other
ref has it, or if it was made on one of the line's branches, however it has been rebased since.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from rolling.git import refs, trees
from rolling.git.repo import Repo

_MARK = "%at %ae %s"  # what a commit keeps through a rebase
_MAKES = ("commit", "cherry-pick", "revert", "am")


class LineOfWork(NamedTuple):
    base: str  # a tree: the base's, with all that came from elsewhere
    marks: list[str]  # of its own commits
    foreign: int  # how many came from elsewhere


def marks_between(repo: Repo, base: str) -> list[str]:
    found = repo.git("log", "--no-merges", f"--format={_MARK}", "HEAD", f"^{base}", "--")
    return list(filter(None, found.split("\n")))


def line(repo: Repo, base: str, branches: Collection[str], known: Collection[str]) -> LineOfWork:
    """`known` has the marks that an earlier call gave, in case the reflog has been expired."""
    log = ("log", "--topo-order", "--reverse", f"--format=%H %P%x00{_MARK}", "HEAD", f"^{base}")
    rows = [row.split("\0") for row in repo.git(*log, "--").split("\n") if row]
    if not rows:
        return LineOfWork(repo.tree_of(base), [], 0)
    listed = refs.under(repo, "refs/heads", "refs/remotes", "refs/tags")
    others = [oid for ref, oid in listed.items() if ref != repo.branch()] + [base, "FETCH_HEAD"]
    walk = ("rev-list", "--ignore-missing", "HEAD", "--stdin")
    only_here = set(repo.git(*walk, stdin="".join(f"^{one}\n" for one in others)).split())
    # What was under the base already, and has been rebased along with the rest.
    replayed = set(repo.git("rev-list", "--cherry-mark", "--right-only", f"{base}...HEAD").split())
    made = {*known, *(mark for branch in branches for mark in _made_on(repo, branch))}
    own, above_own, later, clear = list[str](), set[str](), list[str](), None
    for ids, mark in rows:
        commit, *parents = ids.split()
        is_own = len(parents) < 2 and f"={commit}" not in replayed
        is_own = is_own and (commit in only_here or mark in made)
        own += [mark] * is_own
        later += [commit] * (len(parents) == 1 and not is_own)
        if is_own or above_own.intersection(parents):
            above_own.add(commit)
        else:
            clear = commit
    tree, foreign = repo.tree_of(base), len(later)
    if clear:  # the newest with none of this line's under it
        tree = _with(repo, tree, repo.merge_base(base, clear) or base, clear)
        under = set(repo.git("rev-list", clear, f"^{base}").split())
        later = [commit for commit in later if commit not in under]
    for commit in later:
        tree = _with(repo, tree, commit + "^", commit)
    return LineOfWork(tree, own, foreign)


def _made_on(repo: Repo, branch: str) -> list[str]:
    found = repo.ask("log", "-g", "-n1000", f"--format=%gs%x00{_MARK}", branch, "--") or ""
    rows = (row.partition("\0") for row in found.split("\n"))
    return [mark for action, _, mark in rows if action.startswith(_MAKES)]


def _with(repo: Repo, tree: str, old: str, new: str) -> str:
    """The tree, changed as `old` is to `new`. Where that conflicts, a file is as `new` has it."""
    if tree == repo.tree_of(old):
        return repo.tree_of(new)
    changes, files = trees.changes(repo, old, new), trees.Files()
    ours = trees.changes(repo, old, tree)
    for path, change in changes.items():
        try:
            files[path] = trees.three_way(
                repo, ours[path].new if path in ours else change.old, *change
            )
        except trees.Conflict:
            files[path] = change.new
    return trees.edited(repo, tree, files)
