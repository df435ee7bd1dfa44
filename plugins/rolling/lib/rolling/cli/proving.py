"""`rolling-map prove`."""

from __future__ import annotations

import math
from argparse import Namespace
from typing import Any

from rolling.cli.boundary import Reply, progress
from rolling.cli.exercise import prover_for, put_back
from rolling.cli.handlers import in_workspace
from rolling.exercises import branch
from rolling.exercises.check_runner import Unfinished
from rolling.exercises.model import Proof
from rolling.exercises.prover import DestructiveSetupRequired
from rolling.maps.model import Task
from rolling.text import clip, joined, listing, quoted
from rolling.tutor import begin
from rolling.tutor.workspace import Workspace


@in_workspace
def do_prove(desk: Workspace, args: Namespace) -> Reply:
    branch.require_home(desk.repo)
    prover = prover_for(desk, args.timeout)
    prover.reuse, prover.setup_done = not args.again, args.setup_done
    if args.wait:
        prover.bench.deadline = math.inf
    every = _tasks(desk, args)
    tasks = every[args.shard[0] - 1 :: args.shard[1]]
    proofs: list[Proof] = []
    try:
        with prover.bench.resumable():
            for task in tasks:
                try:
                    proofs.append(prover.prove(task))
                except DestructiveSetupRequired as refusal:
                    proofs.append(Proof("could-not-run", "today", str(refusal), task.fix))
                progress(f"[{len(proofs)}/{len(tasks)}] {task.slug}: {proofs[-1].verdict}")
    except Unfinished:
        pass
    results = [_result(task, proof) for task, proof in zip(tasks, proofs)]
    unfinished = len(proofs) < len(tasks)
    failed = [task for task, proof in zip(tasks, proofs) if not proof.usable]
    bare = {} if args.fix or unfinished else _without_exercise(desk, args, every, failed)
    summary = f"{len(proofs) - len(failed)} of {len(tasks)} usable."
    if unfinished:
        summary += f" {len(tasks) - len(proofs)} still to prove: run this again to go on."
    table = _table([("Lessons with no exercise", "Why"), *bare.items()]) if bare else ""
    text = joined(_report(results), table, put_back(prover), summary)
    data = {"results": results, "unfinished": unfinished, "no_exercise": list(bare)}
    # A lesson's `fixes` are only candidates. A task that was written or asked for must hold.
    broken = any(task.file or args.fix for task in failed)
    return Reply(text, data, not unfinished and not broken)


def _tasks(desk: Workspace, args: Namespace) -> list[Task]:
    if args.fix:
        return [begin.from_commit(desk, "", revision) for revision in args.fix]
    found = []
    for lesson in map(desk.lesson, args.lesson or desk.map.lessons):
        found += desk.map.tasks_of(lesson.slug)
        found += [begin.from_commit(desk, lesson.slug, revision) for revision in lesson.fixes]
    return found


def _without_exercise(
    desk: Workspace, args: Namespace, every: list[Task], failed: list[Task]
) -> dict[str, str]:
    """A lesson with a task in another shard is not judged here."""
    bare = {}
    for lesson in map(desk.lesson, args.lesson or desk.map.lessons):
        own = [task for task in every if task.lesson == lesson.slug]
        if lesson.exercise and not lesson.check and all(task in failed for task in own):
            bare[lesson.slug] = f"none of its {len(own)} holds" if own else "it has no task or fix"
    return bare


def _result(task: Task, proof: Proof) -> dict[str, Any]:
    where = {"lesson": task.lesson, "task": task.slug, "fix": proof.fix}
    how = {"verdict": proof.verdict, "start": proof.start, "usable": proof.usable}
    basis = {
        "tests": [test for check in proof.checks for test in check.deciding],
        "checks": [check.line for check in proof.checks],
        "held": list(proof.held),
        "scope": proof.scope,
    }
    return {**where, **how, "reason": proof.reason, "names": proof.names, **basis}


def _report(results: list[dict[str, Any]]) -> str:
    columns = ("lesson", "task", "verdict", "start")
    rows = [tuple(result[key] or "-" for key in columns) for result in results]
    failed = [result for result in results if not result["usable"]]
    room = max(200, 12_000 // max(1, len(failed)))
    reasons = [f"{r['task']}:\n{quoted(clip(r['reason'], room))}" for r in failed]
    names = [
        f"{r['task']} needs these names in its brief: {listing(r['names'], 30)}."
        for r in results
        if r["usable"] and r["names"]
    ]
    table = _table([tuple(map(str.title, columns)), *rows]) if rows else ""
    return joined(table, "\n".join(names), *reasons)


def _table(rows: list[tuple[str, ...]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
