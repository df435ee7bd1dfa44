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
    outcomes = _each(runner.graded if args.regrade else runner.fresh, runs, args.jobs)
    table = report.table(outcomes)
    (args.out / "table.md").write_text(table + "\n")
    (args.out / "junit.xml").write_bytes(report.junit(outcomes))
    spent = (
        f"Spent ${runner.purse.spent:.2f} of ${args.cap:.2f}, in --order {args.order}. " * args.live
    )
    print(f"{table}\n\n{spent}The table, junit.xml and each run are in {args.out}")
    return int(any(each.status in ("fail", "error") for each in outcomes))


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
        if not (found := fnmatch.filter(case.names(), pattern)):
            raise Broken(f"no case matches {pattern!r}. There are: {', '.join(case.names())}")
        names.update(found)
    if args.regrade:
        return _saved(args.regrade, names)
    models = (args.models or "sonnet").replace(",", " ").split() if args.live else ["good", "bad"]
    order = sorted(names)
    random.Random(args.order).shuffle(order)  # so that a cap does not always cut the same cases
    return [
        Run(name, model, repeat, args.live)
        for repeat in range(1, args.repeats + 1)  # first, so that a cap costs repeats before cases
        for name in order
        for model in dict.fromkeys(models)
        if model != "bad" or case.load(name).exact
    ]


def _saved(folder: Path, names: set[str]) -> list[Run]:
    runs = []
    for file in sorted(folder.glob("runs/*.json")):
        try:
            runs += [Run.load(file)] if file.name.partition(".")[0] in names else []
        except (ValueError, KeyError, TypeError) as error:
            raise Broken(f"{file} is not a saved run: {error!r}") from None
    if not runs:
        raise Broken(f"{folder / 'runs'} holds no run of those cases")
    return runs


def _each(work: Callable[[Run], Outcome], runs: list[Run], jobs: int) -> list[Outcome]:
    pool = ThreadPoolExecutor(jobs)
    futures = [pool.submit(work, run) for run in runs]
    try:
        for count, future in enumerate(as_completed(futures), 1):
            each = future.result()
            head = f"[{count}/{len(runs)}] {each.status:5} {each.run.case}, {each.run.model}"
            print(head, *each.reasons, sep="\n    ", file=sys.stderr, flush=True)
    except KeyboardInterrupt:
        print("Stopping once the runs under way have been saved.", file=sys.stderr)
    pool.shutdown(cancel_futures=True)
    return [
        Outcome(run, "error", ["not run: interrupted"]) if future.cancelled() else future.result()
        for run, future in zip(runs, futures)
    ]
