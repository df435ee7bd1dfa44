"""Run the evals. The tutors are scripted, and nothing is spent, unless you give --live."""

from __future__ import annotations

import argparse
import fnmatch
import math
import os
import random
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from evals import PROJECT
from evals.driver import CLAUDE
from evals.harness import case, report
from evals.harness.grade import Outcome
from evals.harness.purse import Purse
from evals.harness.record import Broken, Run
from evals.harness.runner import Runner


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    key = os.environ.get("ANTHROPIC_API_KEY") if args.live else None
    try:
        runs = _plan(args, key)
        (args.out / "runs").mkdir(parents=True)
    except (Broken, OSError) as error:
        parser.error(str(error))
    runner = Runner(args.out / "runs", Purse(args.cap, args.jobs), key, args.judge)
    outcomes = _in_parallel(runner.graded if args.regrade else runner.fresh, runs, args.jobs)
    table = report.table(outcomes)
    (args.out / "table.md").write_text(table + "\n")
    (args.out / "junit.xml").write_bytes(report.junit(outcomes))
    spent = ""
    if args.live:
        spent = f"Spent ${runner.purse.spent:.2f} of ${args.cap:.2f}, in --order {args.order}. "
    print(f"{table}\n\n{spent}The table, junit.xml and each run are in {args.out}")
    failed = any(outcome.status in ("fail", "error") for outcome in outcomes)
    return 1 if failed else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m evals", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="names or patterns such as 'watch_*' (all)")
    add("--live", action="store_true", help="use real models, with ANTHROPIC_API_KEY")
    add("--models", metavar="A,B", help="the tutor's models, with --live (sonnet)")
    add("--judge", metavar="MODEL", default="opus", help="the judge's model (opus)")
    add("--repeats", metavar="N", type=int, default=1, help="runs of a case on a model (1)")
    add("--jobs", metavar="N", type=int, default=2, help="runs at once (2)")
    add("--cap", metavar="USD", type=float, default=10, help="stop spending here (10)")
    today = time.strftime("%Y%m%d")
    add("--order", metavar="SEED", default=today, help="shuffles the cases (today's date)")
    add("--regrade", metavar="DIR", type=Path, help="grade the runs saved there, and play none")
    results = PROJECT / "build/evals" / time.strftime("%Y%m%d-%H%M%S")
    add("--out", metavar="DIR", type=Path, default=results, help="a new folder (in build/evals/)")
    return parser


def _plan(args: argparse.Namespace, key: str | None) -> list[Run]:
    if not all(0 < number < math.inf for number in (args.repeats, args.jobs, args.cap)):
        raise Broken("--repeats, --jobs and --cap must be above 0")
    if args.live and not key:
        raise Broken("--live needs a key in ANTHROPIC_API_KEY")
    if args.models and (args.regrade or not args.live):
        raise Broken("--models needs --live, and does not go with --regrade")
    if not CLAUDE.exists():
        raise Broken("the pinned Claude Code is not installed: run `.ci/install node`")
    names: set[str] = set()
    for pattern in args.cases or ["*"]:
        found = fnmatch.filter(case.names(), pattern)
        if not found:
            raise Broken(f"no case matches {pattern!r}. There are: {', '.join(case.names())}")
        names.update(found)
    if args.regrade:
        return _saved(args.regrade, names)
    return _new_runs(args, names)


def _new_runs(args: argparse.Namespace, names: set[str]) -> list[Run]:
    models = ["good", "bad"]
    if args.live:
        models = (args.models or "sonnet").replace(",", " ").split()
    # The cases are shuffled so that a cap does not always cut the same ones.
    order = sorted(names)
    random.Random(args.order).shuffle(order)
    runs = []
    # Repeats are the outermost loop, so that a cap costs repeats before it costs cases.
    for repeat in range(1, args.repeats + 1):
        for name in order:
            for model in dict.fromkeys(models):
                if model != "bad" or case.load(name).exact:
                    runs.append(Run(name, model, repeat, args.live))
    return runs


def _saved(folder: Path, names: set[str]) -> list[Run]:
    runs = []
    for file in sorted(folder.glob("runs/*.json")):
        if file.name.partition(".")[0] not in names:
            continue
        try:
            runs.append(Run.load(file))
        except (ValueError, KeyError, TypeError) as error:
            raise Broken(f"{file} is not a saved run: {error!r}") from None
    if not runs:
        raise Broken(f"{folder / 'runs'} holds no run of those cases")
    return runs


def _in_parallel(work: Callable[[Run], Outcome], runs: list[Run], jobs: int) -> list[Outcome]:
    pool = ThreadPoolExecutor(jobs)
    futures = [pool.submit(work, run) for run in runs]
    try:
        for count, future in enumerate(as_completed(futures), 1):
            outcome = future.result()
            run = outcome.run
            head = f"[{count}/{len(runs)}] {outcome.status:5} {run.case}, {run.model}"
            print(head, *outcome.reasons, sep="\n    ", file=sys.stderr, flush=True)
    except KeyboardInterrupt:
        print("Stopping once the runs under way have been saved.", file=sys.stderr)
    pool.shutdown(cancel_futures=True)
    return [
        Outcome(run, "error", ["not run: interrupted"]) if future.cancelled() else future.result()
        for run, future in zip(runs, futures)
    ]
