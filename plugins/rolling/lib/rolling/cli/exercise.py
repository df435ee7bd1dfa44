"""Handlers."""

from __future__ import annotations

import os
from argparse import Namespace
from typing import Any

from rolling.cli.bench import bench_for
from rolling.cli.boundary import Reply, progress
from rolling.cli.handlers import in_workspace
from rolling.errors import Refusal
from rolling.exercises import branch
from rolling.exercises.check_runner import Unfinished
from rolling.exercises.model import VERDICTS, NoProof, Proof
from rolling.exercises.prover import Prover
from rolling.maps.model import Task
from rolling.text import clip, joined, listing
from rolling.tutor import (
    begin,
    brief,
    changes,
    feedback,
)
from rolling.tutor.workspace import Workspace

_AGAIN = "Not finished yet, and the tree is as it was. Run the same command again to go on."
_DRAFT = (
    "A draft is open on {branch}. Have the rolling:drafter agent write a test and a solution, and "
    "seal them with `rolling seal --held TEST_FILE`. `rolling cancel` discards the draft."
)


_MOST_DIFF = 24_000


def prover_for(desk: Workspace, timeout: str | None) -> Prover:
    return Prover(bench_for(desk, timeout), desk.map, desk.state.folder / "tasks")


def put_back(prover: Prover) -> str:
    ran = listing(f"`{shell}`" for shell in dict.fromkeys(prover.bench.operations_run))
    return ran and f"Proofs ran {ran} on other code. Run that again to suit today's."


@in_workspace
def do_begin(desk: Workspace, args: Namespace) -> Reply:
    # Whoever gets this far has answered the hook's prompt, or is at a terminal.
    desk.state.agree(desk.map.runnable())
    _, lesson = begin.ready(desk)
    prover = prover_for(desk, args.timeout)
    prover.setup_done = args.setup_done
    detour = lesson.slug not in desk.map.lessons
    if args.seam or (detour and not args.task and not args.fix):
        return _started(desk, begin.draft(desk, args.mode or lesson.mode), [])
    failures: list[tuple[Task, Proof]] = []
    try:
        with prover.bench.resumable():
            for task in begin.candidates(desk, lesson, args.task, args.fix):
                mode = begin.mode_of(task, lesson, args.mode)
                if not mode and args.task:
                    raise Refusal(
                        f"`{task.slug}` is at the rung `{task.rung}`, with no change to write.",
                        "Leave out `--mode`, or choose another task.",
                    )
                if not mode:
                    continue
                progress(f"proving {task.slug}")
                proof = prover.prove(task)
                try:
                    if proof.usable:
                        return _started(
                            desk, begin.serve(desk, prover, task, proof, mode), failures
                        )
                except NoProof as failure:
                    proof = Proof(failure.verdict, proof.start, failure.reason, proof.fix)
                failures.append((task, proof))
    except Unfinished:
        data = {"verdict": None, "start": None, "branch": None, "unfinished": True}
        return Reply(joined(*_reasons(failures), _AGAIN), data, ok=False)
    return _nothing_proved(desk, failures, put_back(prover))


def _started(desk: Workspace, said: list[str], failures: list[tuple[Task, Proof]]) -> Reply:
    _, exercise = desk.require_exercise()
    for task, proof in failures:
        begin.log_failure(desk, task, proof)
    proof = exercise.proof
    data = {"verdict": proof.verdict, "start": proof.start, "branch": exercise.branch}
    more = {"task": exercise.name, "mode": exercise.mode, "rung": exercise.rung}
    if exercise.drafting:
        home = f"The way home: `{branch.way_home(desk.repo, exercise)}`."
        text = joined(_DRAFT.format(branch=exercise.branch), home, *said)
    else:
        head = f"Verdict: {proof.verdict}, on the `{proof.start}` start; {proof.reason}."
        text = joined(head, *said, brief.present(desk, exercise))
    return Reply(text, {**data, **more, "names": proof.names})


def _nothing_proved(desk: Workspace, failures: list[tuple[Task, Proof]], setup: str) -> Reply:
    data: dict[str, Any] = {"verdict": "does-not-apply", "start": None, "branch": None}
    for task, proof in failures:
        begin.log_failure(desk, task, proof)
    if failures:
        best = min((proof for _, proof in failures), key=lambda p: VERDICTS.index(p.verdict))
        data |= {"verdict": best.verdict, "start": best.start}
    if any(proof.verdict in ("could-not-run", "timed-out") for _, proof in failures):
        advice = "If the environment is at fault, the setup lesson is the place to put it right."
    else:
        advice = "`rolling begin --seam` drafts one in today's code, or close at the walkthrough."
    head = "No exercise could be proven" if failures else "History has no exercise for this lesson"
    text = joined(f"{head}, and the clone is as it was.", *_reasons(failures), setup, advice)
    return Reply(text, data, ok=False)


def _reasons(failures: list[tuple[Task, Proof]]) -> list[str]:
    room = 6000 // max(4, len(failures))
    return [f"{task.slug}: {p.verdict}. {clip(p.reason, room)}" for task, p in failures]


@in_workspace
def do_seal(desk: Workspace, args: Namespace) -> Reply:
    desk.state.agree(desk.map.runnable())
    prover = prover_for(desk, args.timeout)
    # Agents give paths from the root, and people from where they stand.
    paths = [
        os.path.relpath(os.path.abspath(path), desk.repo.root) if os.path.lexists(path) else path
        for path in args.held
    ]
    try:
        with prover.bench.resumable():
            proof = begin.seal(desk, prover, paths)
    except Unfinished:
        return Reply(_AGAIN, {"verdict": None, "unfinished": True}, ok=False)
    if proof.usable:
        return _started(desk, [], [])
    text = (
        f"{proof.verdict}: {proof.reason}\nThe draft is still in the tree. Mend it and seal again."
    )
    return Reply(text, {"verdict": proof.verdict, "start": "seam"}, ok=False)


@in_workspace
def do_brief(desk: Workspace, args: Namespace) -> Reply:
    if args.show or args.material:
        return Reply(
            (brief.present if args.show else brief.material)(desk, desk.require_exercise()[1])
        )
    brief.store(desk, args.text)
    return Reply("The brief is stored. Load rolling:lesson to present it.")


@in_workspace
def do_verify(desk: Workspace, args: Namespace) -> Reply:
    opened = desk.require_lesson()
    if opened.exercise and opened.exercise.drafting:
        raise Refusal("The exercise is still a draft.", "`rolling seal` runs its test both ways.")
    work = branch.work_to_check(desk.repo, opened.exercise) if opened.exercise else None
    desk.state.agree(feedback.shells(desk, opened))
    report = feedback.run_checks(desk, bench_for(desk, args.timeout), work)
    return Reply(report.text(8000), report.data(), report.passed)


@in_workspace
def do_restart(desk: Workspace, args: Namespace) -> Reply:
    said = begin.restart(desk, args.mode)
    return Reply(joined(*said, brief.present(desk, desk.require_exercise()[1])))


@in_workspace
def do_diff(desk: Workspace, _: Namespace) -> Reply:
    exercise = desk.require_exercise()[1]
    seen = dict(exercise.made_here)
    text, paths = changes.diff_and_paths(
        desk.repo, exercise, branch.work(desk.repo, exercise), _MOST_DIFF
    )
    if seen != exercise.made_here:
        desk.save()
    return Reply(text, {"files": paths})


@in_workspace
def do_reveal(desk: Workspace, args: Namespace) -> Reply:
    opened, exercise = desk.require_exercise()
    show = changes.reference if args.what == "reference" else changes.held_tests
    text = show(desk.repo, exercise, _MOST_DIFF)
    desk.record(opened.slug, f"revealed the {'held test' if args.what == 'test' else 'reference'}")
    return Reply(text)
