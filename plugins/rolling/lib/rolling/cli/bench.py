"""The bench that a verb runs checks on, and its time limit."""

from __future__ import annotations

import os

from rolling.cli.boundary import progress
from rolling.errors import Refusal
from rolling.exercises.check_runner import RUN_LIMIT, CheckRunner
from rolling.tutor.workspace import Workspace


def bench_for(desk: Workspace, timeout: str | None, *, quiet: bool = False) -> CheckRunner:
    given = timeout or os.environ.get("ROLLING_TIMEOUT") or f"{RUN_LIMIT:g}"
    if not given.replace(".", "", 1).isdecimal() or not float(given):
        raise Refusal(f"The time limit {given!r} is not a number of seconds.", "Give one above 0.")
    report = (lambda _: None) if quiet else progress
    return CheckRunner(desk.journal, desk.state.worktree / "runs.json", float(given), report)
