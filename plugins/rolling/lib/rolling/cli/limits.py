"""How long a call may take, for the handlers that run the map's commands."""

from __future__ import annotations

import math
import os
import time
from argparse import Namespace
from contextlib import suppress

from rolling.cli.boundary import progress
from rolling.errors import Refusal
from rolling.exercises.proving.prover import Prover
from rolling.exercises.running.check_runner import CheckRunner, Clock
from rolling.tutor.workspace import Workspace

RUN_LIMIT = 90
_TO_TIDY = 3  # seconds more for the whole call, which leaves time to put the tree back within 100


def check_runner_for(
    workspace: Workspace, args: Namespace, *, inline: bool = False, quiet: bool = False
) -> CheckRunner:
    """A skill's `inline` call cannot run on, so it leaves a run that may take longer to another."""
    given = vars(args).get("timeout") or os.environ.get("ROLLING_TIMEOUT") or str(RUN_LIMIT)
    if not given.replace(".", "", 1).isdecimal() or not (limit := float(given)):
        raise Refusal(f"The time limit {given!r} is not a number of seconds.", "Give one above 0.")
    deadline = math.inf if vars(args).get("wait") else args.began + max(limit, RUN_LIMIT)
    clock = Clock(limit, deadline + _TO_TIDY, advanced=time.monotonic() - args.began > 10)
    if inline and limit > RUN_LIMIT:
        clock = Clock(limit, args.began + RUN_LIMIT, advanced=True)
    report = (lambda _: None) if inline or quiet else progress
    generated: list[str] = []
    with suppress(Refusal):  # work can be checked though the map is broken or gone
        generated = workspace.catalog.map.generated
    return CheckRunner(
        workspace.repo, workspace.journal, workspace.state.worktree, clock, report, generated
    )


def prover_for(workspace: Workspace, args: Namespace, *, quiet: bool = False) -> Prover:
    check_runner, kept = (
        check_runner_for(workspace, args, quiet=quiet),
        workspace.state.folder / "tasks",
    )
    reuse, setup_done = not vars(args).get("again"), bool(vars(args).get("setup_done"))
    return Prover(workspace.repo, check_runner, workspace.catalog.map, kept, reuse, setup_done)
