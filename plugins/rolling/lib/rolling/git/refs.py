"""Branches and other refs: which ones contain a commit, and where HEAD has been."""

from __future__ import annotations

import math
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rolling.git import locks
from rolling.git.repo import Repo

HEADS = "refs/heads/"
# This is a switch in HEAD's reflog, such as `HEAD@{1700000000} checkout: moving from main to fix`.
_MOVE = re.compile(r"^HEAD@\{(\d+)\} checkout: moving from (\S+) to (\S+)$", re.M)
_REBASE = r"\((start|finish|abort)\)|rebase"  # in the reflog, as in `pull (start): checkout main`
_WORKTREE = r"(?m)^worktree (.+)\nHEAD (\w+)"
_SAME_MOMENT = 2  # seconds by which an exact time may differ from its reflog entry


class _Move(NamedTuple):
    """A switch from one branch or commit to another, as HEAD's reflog has it."""

    second: int
    old: str
    new: str


def put(repo: Repo, values: Mapping[str, str | None]) -> None:
    """Set each ref to its value, or delete it if that is None."""
    for ref, value in values.items():
        if value:
            locks.change_ref(repo, ref, "update-ref", ref, value)
        else:
            locks.change_ref(repo, ref, "update-ref", "-d", ref)


def under(repo: Repo, *patterns: str) -> dict[str, str]:
    """Return each ref that matches, with the id of its object."""
    oids = {}
    for line in repo.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns).split(
        "\n"
    ):
        ref, _, oid = line.partition(" ")
        if ref:
            oids[ref] = oid
    return oids


def other_worktrees(repo: Repo) -> dict[str, str]:
    """Return the path of each of the clone's other worktrees, with the commit at its HEAD."""
    worktrees = re.findall(_WORKTREE, repo.git("worktree", "list", "--porcelain"))
    return {path: head for path, head in worktrees if path != str(repo.root)}


def is_taken(repo: Repo, ref: str) -> bool:
    """Say whether another worktree has this branch checked out."""
    lines = repo.git("worktree", "list", "--porcelain").split("\n")
    return f"branch {ref}" in lines and repo.branch() != ref


def is_loose(repo: Repo, commit: str, but: str = "") -> bool:
    """Say whether the commit is on no branch and no tag, not counting the ref `but`."""
    command = ("for-each-ref", "--count=2", "--format=%(refname)", f"--contains={commit}")
    holders = repo.ask(*command, "refs/heads", "refs/tags", "refs/remotes")
    return holders in ("", but)


def remotes_without(repo: Repo, commit: str) -> list[str]:
    """Return the remote branches that do not have the commit."""
    command = ("for-each-ref", "--format=%(refname)", f"--no-contains={commit}", "refs/remotes")
    return repo.git(*command).split()


def newest_shared(repo: Repo, since: str, others: Iterable[str]) -> str | None:
    """Return the newest commit from `since` to HEAD that one of the other refs has too."""
    walk = ("rev-list", "--topo-order", "--ignore-missing", "HEAD", f"^{since}")
    excluded = "".join(f"^{ref}\n" for ref in others)
    unshared = repo.git(*walk, "--stdin", stdin=excluded).split()
    for commit in repo.git(*walk).split():
        if commit not in unshared:
            return commit
    return None


def switch_command(position: str) -> str:
    """Return what a person types to go to a branch or a commit."""
    if position.startswith(HEADS):
        where = shlex.quote(position.removeprefix(HEADS))
    else:
        where = f"--detach {position[:12]}"
    return f"git switch {where} --no-overwrite-ignore"


def absences(repo: Repo, branch: str, left_at: float) -> list[tuple[float, float]]:
    """Return the spans of time in which HEAD was certainly off a branch, newest first.

    Reflog times are whole seconds, so each span is rounded inwards. Only two switches can be timed
    exactly: the newest, by the HEAD file's mtime, and the toolkit's own switch home, by `left_at`.
    """
    log = repo.ask("log", "-g", "-n1000", "--date=unix", "--format=%gd %gs", "HEAD", "--") or ""
    moves = [_Move(int(second), old, new) for second, old, new in _MOVE.findall(log)]
    newest_move_at = _exact_time_of_newest_move(repo, log)
    first_departure = _first_departure(moves, branch, left_at)

    # The moves are newest first, so the end of each span is met before its start.
    spans: list[tuple[float, float]] = []
    end = None if repo.branch() == HEADS + branch else math.inf
    for index, move in enumerate(moves):
        exact_times = []
        if index == 0 and newest_move_at is not None:
            exact_times.append(newest_move_at)
        is_arrival = move.new == branch and move.old != branch
        is_departure = move.old == branch and move.new != branch
        if is_arrival:
            end = max([move.second, *exact_times])
        elif is_departure and end is not None:
            if index == first_departure and move.second - left_at < _SAME_MOMENT:
                exact_times.append(left_at)
            start = min([move.second + 1, *exact_times])
            spans.append((start, end))
            end = None
    if end is not None:
        spans.append((0, end))  # HEAD was off the branch since before the reflog begins.
    return spans


def _exact_time_of_newest_move(repo: Repo, log: str) -> float | None:
    """Return when the HEAD file was written, if the newest move in the reflog is what wrote it."""
    written_at = (repo.git_dir / "HEAD").stat().st_mtime
    newest_move = _MOVE.search(log)
    if not newest_move:
        return None
    # A rebase writes the HEAD file too, and so does aborting one.
    logged_since = log[: newest_move.start()]
    if re.search(_REBASE, logged_since):
        return None
    logged_at = int(newest_move[1])
    return written_at if abs(written_at - logged_at) < _SAME_MOMENT else None


def _first_departure(moves: list[_Move], branch: str, since: float) -> int | None:
    """Return the index of the oldest move from the branch that is no older than `since`."""
    oldest = None
    for index, move in enumerate(moves):
        if move.old == branch and move.second + 1 > since:
            oldest = index
    return oldest
