"""The verbs of an exercise, from its proof to its checks."""

from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import (
    checker_for,
    from_root,
    function_from_root,
    in_workspace,
    prover_for,
)
from rolling.exercises import branch
from rolling.exercises.checker import Unfinished
from rolling.exercises.proof import Proof, Verdict
from rolling.exercises.size import Size
from rolling.text import joined
from rolling.tutor import begin, briefs, checking
from rolling.tutor.workspace import Workspace
from rolling.views import brief, checks, diffs, lessons, material, proofs

_MOST_DIFF = 24_000


@in_workspace
def do_begin(workspace: Workspace, args: Namespace) -> Reply:
    # Whoever gets this far has answered the hook's prompt, or is at a terminal.
    workspace.state.agree(workspace.map.runnable())
    prover = prover_for(workspace, args)
    wanted = begin.Wanted(args.mode, args.task, args.fix, review=args.review, port=args.port)
    wanted.seam, wanted.change = args.seam, next((c for c in begin.Change if vars(args)[c]), None)
    wanted.rebuild = args.rebuild and function_from_root(workspace.repo, args.rebuild)
    result = begin.begin(workspace, prover, wanted)
    if result.arrival:
        left = lessons.exchanged(result.left) if result.left else ()
        notes = (*proofs.passed_over(result.failures), *left)
        return _started(workspace, *notes, *lessons.arrival(workspace.repo, result.arrival))
    data: dict[str, object] = {"verdict": None, "start": None, "branch": None}
    if not result.finished:
        text = joined(*proofs.reasons(result.failures), proofs.AGAIN)
        return Reply(text, {**data, "unfinished": True}, ok=False)
    best = min((proof for _, proof in result.failures), key=Proof.rank, default=None)
    data["verdict"] = best.verdict if best else Verdict.DOES_NOT_APPLY
    text = proofs.nothing_proved(result, wanted, prover.checker.operations_run)
    return Reply(text, {**data, "start": best and best.start, "ports": result.portable}, ok=False)


@in_workspace
def do_seal(workspace: Workspace, args: Namespace) -> Reply:
    workspace.state.agree(workspace.map.runnable())
    paths = [from_root(workspace.repo, path) for path in args.held]
    try:
        proof = begin.seal(workspace, prover_for(workspace, args), paths)
    except Unfinished:
        return Reply(proofs.AGAIN, {"verdict": None, "unfinished": True}, ok=False)
    if proof.usable:
        return _started(workspace)
    advice = "The draft is still in the tree. Mend it and seal again."
    data = {"verdict": proof.verdict, "start": proof.start}
    return Reply(f"{proof.verdict}: {proof.reason}\n{advice}", data, ok=False)


def _started(workspace: Workspace, *notes: str) -> Reply:
    _, exercise = workspace.require_exercise()
    proof = exercise.proof
    how = {"verdict": proof.verdict, "start": proof.start, "names": proof.names}
    what: dict[str, object] = {"task": exercise.name, "mode": exercise.mode, "rung": exercise.rung}
    what |= {"function": proof.function or None, "size": Size.of(proof.lines), "lines": proof.lines}
    text = brief.started(workspace, exercise, joined(*notes))
    return Reply(text, {**how, **what, "branch": exercise.branch, "texts": proof.texts})


@in_workspace
def do_brief(workspace: Workspace, args: Namespace) -> Reply:
    _, exercise = workspace.require_exercise()
    if args.show or args.material:
        return Reply((brief.present if args.show else material.of)(workspace, exercise))
    example = ""
    if args.example:
        runs = briefs.try_example(workspace, checker_for(workspace, args), exercise, args.example)
        example = brief.example(args.example, *runs)
    briefs.store(workspace, exercise, joined(args.text.strip(), example))
    return Reply(joined("The brief is stored. Load rolling:lesson to present it.", example))


@in_workspace
def do_verify(workspace: Workspace, args: Namespace) -> Reply:
    work = checking.work_to_check(workspace)
    workspace.state.agree(checking.shells(workspace))
    report = checking.run(workspace, checker_for(workspace, args), work)
    return Reply(checks.text(report, 8000), checks.data(report), report.passed)


@in_workspace
def do_restart(workspace: Workspace, args: Namespace) -> Reply:
    _, old = workspace.require_exercise()
    kept = lessons.kept_work(old, begin.restart(workspace, args.mode))
    return Reply(joined(*kept, brief.present(workspace, workspace.require_exercise()[1])))


@in_workspace
def do_diff(workspace: Workspace, _: Namespace) -> Reply:
    repo, exercise = workspace.repo, workspace.require_exercise()[1]
    seen = dict(exercise.made_here)
    text, paths = diffs.change(repo, exercise, branch.work(repo, exercise), _MOST_DIFF)
    if seen != exercise.made_here:
        workspace.save()
    return Reply(text, {"files": paths})


@in_workspace
def do_reveal(workspace: Workspace, args: Namespace) -> Reply:
    opened, exercise = workspace.require_exercise()
    test = args.what == "test"
    text = (diffs.held_tests if test else diffs.reference)(workspace.repo, exercise, _MOST_DIFF)
    workspace.record(opened.slug, f"revealed the {'held test' if test else 'reference'}")
    return Reply(text)
