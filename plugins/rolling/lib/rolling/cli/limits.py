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

RUN_LIMIT = 90  # seconds
# A call may go this far past its limit, and still has time to put the tree back within 100 seconds.
_GRACE_SECONDS = 3
# After this long, a call leaves a run that might not finish in time to the next call.
_FRESH_CALL_SECONDS = 10


def check_runner_for(
    workspace: Workspace, args: Namespace, *, inline: bool = False, quiet: bool = False
) -> CheckRunner:
    """Return a check runner with this call's time limits. `inline` is for a skill's own command."""
    clock = _clock(args, inline)
    report = _ignore_progress if inline or quiet else progress
    generated: list[str] = []
    with suppress(Refusal):  # Work can be checked even if the map is broken or gone.
        generated = workspace.catalog.map.generated
    return CheckRunner(
        workspace.repo, workspace.journal, workspace.state.worktree, clock, report, generated
    )


def prover_for(workspace: Workspace, args: Namespace, *, quiet: bool = False) -> Prover:
    """Return a prover with this call's time limits and options."""
    check_runner = check_runner_for(workspace, args, quiet=quiet)
    proofs_folder = workspace.state.folder / "tasks"
    reuse = not vars(args).get("again")
    setup_done = bool(vars(args).get("setup_done"))
    map_ = workspace.catalog.map
    return Prover(workspace.repo, check_runner, map_, proofs_folder, reuse, setup_done)


def _clock(args: Namespace, inline: bool) -> Clock:
    """Return the limit for one run, and the deadline for the whole call."""
    limit = _run_limit(args)
    if inline and limit > RUN_LIMIT:
        # A skill's inline command cannot overrun, so it leaves a longer run to a later call.
        return Clock(limit, args.began + RUN_LIMIT, advanced=True)
    deadline = args.began + max(limit, RUN_LIMIT) + _GRACE_SECONDS
    if vars(args).get("wait"):
        deadline = math.inf
    elapsed = time.monotonic() - args.began
    return Clock(limit, deadline, advanced=elapsed > _FRESH_CALL_SECONDS)


def _run_limit(args: Namespace) -> float:
    """Return the seconds that one run may take."""
    text = vars(args).get("timeout") or os.environ.get("ROLLING_TIMEOUT") or str(RUN_LIMIT)
    is_number = text.replace(".", "", 1).isdecimal()
    if not is_number or float(text) == 0:
        raise Refusal(f"The time limit {text!r} is not a number of seconds.", "Give one above 0.")
    return float(text)


def _ignore_progress(_: str) -> None:
    """Drop a line of progress."""
