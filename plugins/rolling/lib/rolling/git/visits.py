"""When a worktree was away from a branch, by HEAD's log."""

from __future__ import annotations

import math
import re

from rolling.git.repo import Repo

_MOVE = re.compile(r"^HEAD@\{(\d+)\} checkout: moving from (\S+) to (\S+)$", re.M)


def absences(repo: Repo, branch: str, left_at: float) -> list[tuple[float, float]]:
    """The spans of time in which HEAD was certainly elsewhere.

    The log has whole seconds. The last move is timed by the HEAD file, and `left_at` may time one.
    """
    log = repo.ask("log", "-g", "-n1000", "--date=unix", "--format=%gd %gs", "HEAD", "--") or ""
    moved = (repo.git_dir / "HEAD").stat().st_mtime
    until = math.inf if repo.branch() != f"refs/heads/{branch}" else None
    spans = []
    for age, (stamp, old, new) in enumerate(_MOVE.findall(log)):
        second = int(stamp)
        exact = [moved] if age == 0 and abs(moved - second) < 2 else []
        if new == branch != old:
            until = max([second, *exact])
        elif old == branch != new and until is not None:
            exact += [left_at] if abs(left_at - second) < 2 else []
            spans.append((min([second + 1, *exact]), until))
            until = None
    return spans if until is None else [*spans, (0, until)]
