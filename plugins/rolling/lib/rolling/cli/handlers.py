"""What handlers share: a locked and recovered clone, time limits, and text from standard input."""

from __future__ import annotations

import math
import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable

from rolling.cli.boundary import Reply, attempt, progress
from rolling.errors import Refusal
from rolling.exercises.checker import Checker, Clock
from rolling.exercises.prover import Prover
from rolling.git.repo import Repo
from rolling.maps.tasks import split_function
from rolling.text import joined
from rolling.tutor.workspace import Workspace

_MOST_TEXT = 100_000
RUN_LIMIT = 90
_TO_TIDY = 3  # seconds more for the whole call, which leaves time to put the tree back within 100


def in_workspace(work: Callable[[Workspace, Namespace], Reply]) -> Callable[[Namespace], Reply]:
    def handler(args: Namespace) -> Reply:
        if "text" in args and not vars(args).get("show") and not vars(args).get("material"):
            # Before the lock, as a person may be slow to type. A ticket may be only a title.
            args.text = _text(args.text, needed="issue" not in args)
        workspace = Workspace(Repo.find())

        def locked() -> Reply:
            with workspace.locked():
                return work(workspace, args)

        reply = attempt(locked)
        if notices := workspace.journal.notices:
            reply.text = joined("\n".join(notices[:20]), reply.text)
            reply.data["notices"] = notices
        return reply

    return handler


def checker_for(workspace: Workspace, args: Namespace, *, inline: bool = False) -> Checker:
    """A skill's `inline` call cannot run on, so it leaves a run that may take longer to another."""
    given = vars(args).get("timeout") or os.environ.get("ROLLING_TIMEOUT") or str(RUN_LIMIT)
    if not given.replace(".", "", 1).isdecimal() or not (limit := float(given)):
        raise Refusal(f"The time limit {given!r} is not a number of seconds.", "Give one above 0.")
    deadline = math.inf if vars(args).get("wait") else args.began + max(limit, RUN_LIMIT)
    clock = Clock(limit, deadline + _TO_TIDY, advanced=time.monotonic() - args.began > 10)
    if inline and limit > RUN_LIMIT:
        clock = Clock(limit, args.began + RUN_LIMIT, advanced=True)
    report = (lambda _: None) if inline else progress
    return Checker(workspace.journal, workspace.state.worktree, clock, report)


def prover_for(workspace: Workspace, args: Namespace) -> Prover:
    checker, kept = checker_for(workspace, args), workspace.state.folder / "tasks"
    reuse, setup_done = not vars(args).get("again"), bool(vars(args).get("setup_done"))
    return Prover(workspace.repo, checker, workspace.map, kept, reuse, setup_done)


def from_root(repo: Repo, path: str) -> str:
    """Agents and maps give paths from the root, and people from where they stand."""
    return os.path.relpath(path, repo.root) if os.path.lexists(path) else path


def function_from_root(repo: Repo, typed: str) -> str:
    path, symbol = split_function(typed)
    return f"{from_root(repo, path)}#{symbol}" if symbol else typed


def _text(given: str | None, *, needed: bool) -> str:
    if not given and sys.stdin.isatty():
        if not needed:
            return ""
        progress("Type the text, then Ctrl-D on a line of its own. Ctrl-C stops.")
    text = given or sys.stdin.buffer.read(4 * _MOST_TEXT + 1).decode(errors="replace")
    if len(text) > _MOST_TEXT:
        raise Refusal(f"The text is longer than {_MOST_TEXT:,} characters.", "Shorten it.")
    if needed and not text.strip():
        raise Refusal("There is no text.", "Give it as the last argument, or on standard input.")
    return text
