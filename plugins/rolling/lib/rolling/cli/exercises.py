"""The verbs of an exercise, from its proof to its checks."""

from __future__ import annotations

import os
from argparse import Namespace
from typing import Any

from rolling.cli.bench import add_timeout, bench_for
from rolling.cli.boundary import CommandLine, Reply, progress
from rolling.cli.handlers import add_text, in_workspace
from rolling.errors import Refusal
from rolling.exercises import branch
from rolling.exercises.check_runner import Unfinished
from rolling.exercises.model import VERDICTS, NoProof, Proof
from rolling.exercises.prover import Prover
from rolling.maps.model import RUNGS, Task
from rolling.text import clip, joined, listing
from rolling.tutor import begin, brief, feedback
from rolling.tutor.workspace import Workspace

_AGAIN = "Not finished yet, and the tree is as it was. Run the same command again to go on."
_DRAFT = (
    "A draft is open on {branch}. Have the rolling:drafter agent write a test and a solution, and "
    "seal them with `rolling seal --held TEST_FILE`. `rolling cancel` discards the draft."
)


def register(cli: CommandLine) -> None:
    parser = cli.verb(
        "begin", in_workspace(_begin), "prove an exercise for the open lesson and start it"
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--task", metavar="SLUG", help="this task of the lesson")
    source.add_argument("--fix", metavar="REV", help="an exercise made from this commit")
    source.add_argument("--seam", action="store_true", help="a new one, drafted in today's code")
    parser.add_argument("--mode", choices=list(RUNGS))
    parser.add_argument(
        "--setup-done", action="store_true", help="the learner has run the destructive setup"
    )
    add_timeout(parser)
    parser = cli.verb(
        "seal", in_workspace(_seal), "prove a draft, and lift its answer out of the tree"
    )
    parser.add_argument("--held", metavar="PATH", nargs="+", action="extend", required=True)
    add_timeout(parser)
    parser = cli.verb("brief", in_workspace(_brief, reads_text=True), "store a brief, or show it")
    showing = parser.add_mutually_exclusive_group()
    for flag, view, summary in (
        ("--show", brief.present, "show the exercise and its brief again"),
        ("--material", brief.material, "show what to write it from"),
    ):
        showing.add_argument(flag, dest="showing", action="store_const", const=view, help=summary)
    add_text(parser)
    add_timeout(cli.verb("verify", in_workspace(_verify), "run the checks, and then the held test"))
    parser = cli.verb("restart", in_workspace(_restart), "start again, keeping this attempt")
    parser.add_argument("--mode", choices=list(RUNGS))


def prover_for(desk: Workspace, timeout: str | None) -> Prover:
    return Prover(bench_for(desk, timeout), desk.map, desk.state.folder / "tasks")


def put_back(prover: Prover) -> str:
    ran = listing(f"`{shell}`" for shell in dict.fromkeys(prover.bench.operations_run))
    return ran and f"Proofs ran {ran} on other code. Run that again to suit today's."


def _begin(desk: Workspace, args: Namespace) -> Reply:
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


def _seal(desk: Workspace, args: Namespace) -> Reply:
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


def _brief(desk: Workspace, args: Namespace) -> Reply:
    if args.showing:
        return Reply(args.showing(desk, desk.require_exercise()[1]))
    brief.store(desk, args.text)
    return Reply("The brief is stored. Load rolling:lesson to present it.")


def _verify(desk: Workspace, args: Namespace) -> Reply:
    opened = desk.require_lesson()
    if opened.exercise and opened.exercise.drafting:
        raise Refusal("The exercise is still a draft.", "`rolling seal` runs its test both ways.")
    work = branch.work_to_check(desk.repo, opened.exercise) if opened.exercise else None
    desk.state.agree(feedback.shells(desk, opened))
    report = feedback.run_checks(desk, bench_for(desk, args.timeout), work)
    return Reply(report.text(8000), report.data(), report.passed)


def _restart(desk: Workspace, args: Namespace) -> Reply:
    said = begin.restart(desk, args.mode)
    return Reply(joined(*said, brief.present(desk, desk.require_exercise()[1])))
