"""How long a call may take, for the handlers that run the map's commands."""

from __future__ import annotations

import math
import os
import re
import time
from argparse import Namespace
from contextlib import suppress

from rolling.cli.boundary import progress
from rolling.errors import Refusal
from rolling.exercises.proving import strength
from rolling.exercises.proving.prover import Prover
from rolling.exercises.running.check_runner import CheckRunner, Clock
from rolling.maps import resolver
from rolling.maps.amend import amending
from rolling.maps.model import Map
from rolling.tutor.workspace import Workspace

RUN_LIMIT = 90  # seconds
_LONGEST_KEPT = 86_400
# A call may go this far past its limit, and still has time to put the tree back within 100 seconds.
_GRACE_SECONDS = 3
# After this long, a run that might not finish in time is postponed to the next call.
_FRESH_CALL_SECONDS = 10


def check_runner_for(
    workspace: Workspace, args: Namespace, *, from_skill: bool = False, quiet: bool = False
) -> CheckRunner:
    """Return a check runner with this call's time limits.

    `from_skill` means that Claude Code is running this command as a skill starts.
    """
    map_ = Map(workspace.repo.root, "")
    with suppress(Refusal):  # Work can be checked even if the map is broken or gone.
        map_ = workspace.catalog.map
    limit = _run_limit(args, map_)
    workers = _workers(args, map_)
    if vars(args).get("timeout") and limit > (map_.timeout or RUN_LIMIT):
        _keep_in_personal_map(workspace, map_, "timeout", min(math.ceil(limit), _LONGEST_KEPT))
    if workers and workers != map_.workers:
        _keep_in_personal_map(workspace, map_, "workers", workers)
    report = _ignore_progress if from_skill or quiet else progress
    return CheckRunner(
        workspace.repo,
        workspace.journal,
        workspace.state.worktree,
        _clock(args, limit, from_skill),
        report,
        map_.generated,
        workers,
    )


def prover_for(workspace: Workspace, args: Namespace, *, quiet: bool = False) -> Prover:
    """Return a prover with this call's time limits and options."""
    check_runner = check_runner_for(workspace, args, quiet=quiet)
    proofs_folder = workspace.state.folder / "tasks"
    reuse = not vars(args).get("again")
    setup_done = bool(vars(args).get("setup_done"))
    map_ = workspace.catalog.map
    return Prover(
        workspace.repo, check_runner, map_, proofs_folder, reuse, setup_done, _most_wrong_runs()
    )


def _most_wrong_runs() -> int:
    """Return how many runs a proof may spend on wrong versions."""
    text = os.environ.get("ROLLING_WRONG_RUNS") or str(strength.MOST_RUNS)
    if not re.fullmatch("[0-9]{1,3}", text):
        raise Refusal(f"ROLLING_WRONG_RUNS is {text!r}.", "Set it to a number from 0 to 999.")
    return int(text)


def _clock(args: Namespace, limit: float, from_skill: bool) -> Clock:
    """Return the limit for one run, and the deadline for the whole call."""
    if from_skill and limit > RUN_LIMIT:
        # Claude Code will not wait longer as a skill starts, so leave a long run to a later call.
        return Clock(limit, args.began + RUN_LIMIT, has_progressed=True)
    deadline = args.began + max(limit, RUN_LIMIT) + _GRACE_SECONDS
    if vars(args).get("wait"):
        deadline = math.inf
    elapsed = time.monotonic() - args.began
    return Clock(limit, deadline, has_progressed=elapsed > _FRESH_CALL_SECONDS)


def _run_limit(args: Namespace, map_: Map) -> float:
    """Return the seconds that one run may take."""
    text = (
        vars(args).get("timeout")
        or os.environ.get("ROLLING_TIMEOUT")
        or str(map_.timeout or RUN_LIMIT)
    )
    is_number = text.replace(".", "", 1).isdecimal()
    if not is_number or float(text) == 0:
        raise Refusal(f"The time limit {text!r} is not a number of seconds.", "Give one above 0.")
    return float(text)


def _workers(args: Namespace, map_: Map) -> int | None:
    """Return the processes for a large run, or None to leave that to the command."""
    text = vars(args).get("workers")
    if text is None:
        return map_.workers
    if not re.fullmatch("[1-9][0-9]{0,2}", text):
        raise Refusal(f"{text!r} is not a number of workers.", "Give one from 1 to 999.")
    return int(text)


def _keep_in_personal_map(workspace: Workspace, map_: Map, key: str, value: int) -> None:
    """Write a setting into a personal map, so that it need not be given again."""
    if map_.folder == resolver.personal(workspace.repo):
        with amending(map_.folder / "map.md") as text:
            text.set_key(key, str(value))
        workspace.journal.notices.append(f"The map now keeps `{key}: {value}` for later runs.")


def _ignore_progress(_: str) -> None:
    """Drop a line of progress."""
