"""Compare the test files that are said to reach a function with those that fail if it raises.

This runs the map's test commands, and edits the clone's source while they run. It exits 1 if a
figure is under its aim.
"""

from __future__ import annotations

import argparse
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

from evals import PLUGIN
from evals.accuracy import score
from evals.accuracy.suite import Suite
from evals.accuracy.truth import Truth, complete
from rolling.exercises.running import checks
from rolling.exercises.running.safe_tests import SafeTests, off_services
from rolling.git.repo import Repo
from rolling.recording.model import path_of
from rolling.recording.reach import Reach
from rolling.tutor.workspace import Workspace

_RECORDING_SECONDS = 3600


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    workspace = Workspace(Repo.find(args.clone.resolve()))
    repo = workspace.repo
    map_ = workspace.catalog.map
    if subprocess.run(["git", "diff", "--quiet", "HEAD"], cwd=repo.root).returncode:
        sys.exit("The clone has uncommitted changes, which may be a stub that a kill left behind.")
    _fill_recording(repo.root)
    reach = Reach(repo, map_.never_run)

    if args.truth.exists():
        truth = Truth.load(args.truth)
    else:
        truth = Truth(repo.head(), draw(reach, args.functions, args.seed))
    if truth.commit != repo.head():
        sys.exit(f"{args.truth} is of another commit, {truth.commit}.")

    commands = off_services(checks.commands_of(map_))
    safe = SafeTests(repo, commands, map_.destructive_shells, map_.never_run, repo.head())
    paths = []
    for its_paths in safe.by_command(reach.test_files).values():
        paths += its_paths
    complete(truth, args.truth, Suite(repo.root, commands, paths), args.batch)

    comparisons = []
    for function in truth.functions:
        named = [file.path for file in reach.files([function]) if file.path in paths]
        comparisons.append(score.Comparison(function, named, truth.failing[function]))
    shares = score.shares(comparisons)
    print(*score.differences(comparisons), *shares, sep="\n")
    return 0 if all(share.ok for share in shares) else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m evals.accuracy", description=__doc__)
    parser.add_argument("clone", type=Path, help="a clone whose map runs its tests")
    parser.add_argument("truth", type=Path, help="the file that keeps the sample and its results")
    parser.add_argument("--functions", type=int, default=40, help="the size of a new sample")
    parser.add_argument("--seed", type=int, default=1, help="the seed of a new sample")
    parser.add_argument(
        "--batch", type=int, default=1, help="test files in each run of the first pass"
    )
    return parser


def _fill_recording(root: Path) -> None:
    command = [str(PLUGIN / "bin" / "rolling"), "trace", "--all"]
    # Unlike `--timeout`, the variable is not written into a personal map.
    env = {**os.environ, "ROLLING_TIMEOUT": str(_RECORDING_SECONDS)}
    subprocess.run(command, cwd=root, env=env, stdout=subprocess.DEVNULL, check=True)


def draw(reach: Reach, count: int, seed: int) -> list[str]:
    """Draw from the files in which any function was recorded, and so also some that were not."""
    paths: set[str] = set()
    for record in reach.records():
        paths.update(map(path_of, [*record.functions, *record.fixtures, *record.startup]))
    functions = []
    for path in sorted(paths):
        functions += [f"{path}#{symbol}" for symbol in sorted(reach.working.functions(path))]
    return random.Random(seed).sample(functions, min(count, len(functions)))


if __name__ == "__main__":
    # These would otherwise end the process without putting the edited file back.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    sys.exit(main(sys.argv[1:]))
