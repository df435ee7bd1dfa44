"""Branches and other refs: who holds a commit, and where HEAD has been."""

from __future__ import annotations

import math
import re
import shlex
from collections.abc import Iterable, Mapping

from rolling.git import locks
from rolling.git.repo import Repo

HEADS = "refs/heads/"
_MOVE = re.compile(r"^HEAD@\{(\d+)\} checkout: moving from (\S+) to (\S+)$", re.M)


def put(repo: Repo, values: Mapping[str, str | None]) -> None:
    """None deletes a ref."""
    for ref, value in values.items():
        locks.change_ref(repo, ref, "update-ref", *((ref, value) if value else ("-d", ref)))


def under(repo: Repo, *patterns: str) -> dict[str, str]:
    """Each ref that matches, with its object."""
    lines = repo.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns).split("\n")
    return {ref: oid for ref, _, oid in (line.partition(" ") for line in lines) if ref}


def other_worktrees(repo: Repo) -> dict[str, str]:
    """The path of each, with its HEAD."""
    found = re.findall(
        r"(?m)^worktree (.+)\nHEAD (\w+)", repo.git("worktree", "list", "--porcelain")
    )
    return {path: head for path, head in found if path != str(repo.root)}


def is_taken(repo: Repo, ref: str) -> bool:
    """Whether another worktree has this branch checked out."""
    lines = repo.git("worktree", "list", "--porcelain").split("\n")
    return f"branch {ref}" in lines and repo.branch() != ref


def is_loose(repo: Repo, commit: str, but: str = "") -> bool:
    """Whether the commit is on no branch and no tag, `but` for that ref."""
    listed = ("for-each-ref", "--count=2", "--format=%(refname)", f"--contains={commit}")
    holders = repo.ask(*listed, "refs/heads", "refs/tags", "refs/remotes")
    return holders in ("", but)


def remotes_without(repo: Repo, commit: str) -> list[str]:
    listed = ("for-each-ref", "--format=%(refname)", f"--no-contains={commit}", "refs/remotes")
    return repo.git(*listed).split()


def newest_shared(repo: Repo, since: str, others: Iterable[str]) -> str | None:
    """The newest commit under HEAD, after `since`, that one of the others has too."""
    walk = ("rev-list", "--topo-order", "--ignore-missing", "HEAD", f"^{since}")
    own = repo.git(*walk, "--stdin", stdin="".join(f"^{ref}\n" for ref in others)).split()
    return next((commit for commit in repo.git(*walk).split() if commit not in own), None)


def switch_command(position: str) -> str:
    """What a person types to go to a branch or a commit."""
    branch = shlex.quote(position.removeprefix(HEADS))
    where = branch if position.startswith(HEADS) else f"--detach {position[:12]}"
    return f"git switch {where} --no-overwrite-ignore"


def absences(repo: Repo, branch: str, left_at: float) -> list[tuple[float, float]]:
    """The spans of time in which HEAD was certainly elsewhere.

    The log has whole seconds. The last move is timed by the HEAD file, and `left_at` times the
    first one off the branch that is no older than it.
    """
    log = repo.ask("log", "-g", "-n1000", "--date=unix", "--format=%gd %gs", "HEAD", "--") or ""
    moved = (repo.git_dir / "HEAD").stat().st_mtime
    until = math.inf if repo.branch() != HEADS + branch else None
    # A rebase writes the HEAD file too, and so does giving one up.
    timed = not re.search(r"\((start|finish|abort)\)|rebase", _MOVE.split(log, 1)[0])
    spans, moves = [], _MOVE.findall(log)
    since = [n for n, (at, old, _) in enumerate(moves) if old == branch and int(at) + 1 > left_at]
    for age, (stamp, old, new) in enumerate(moves):
        second = int(stamp)
        exact = [moved] if age == 0 and timed and abs(moved - second) < 2 else []
        if new == branch != old:
            until = max([second, *exact])
        elif old == branch != new and until is not None:
            exact += [left_at] if [age] == since[-1:] and second - left_at < 2 else []
            spans.append((min([second + 1, *exact]), until))
            until = None
    return spans if until is None else [*spans, (0, until)]
