"""The verbs of an exercise, from its proof to its checks."""

from argparse import Namespace

from rolling.cli import agreement
from rolling.cli.boundary import Reply, progress
from rolling.cli.handlers import from_root, function_from_root, in_workspace
from rolling.cli.limits import check_runner_for, prover_for
from rolling.exercises.proof import Proof, Verdict
from rolling.exercises.running.check_runner import Unfinished
from rolling.exercises.size import Size
from rolling.learner.evidence import EntryKind
from rolling.text import joined
from rolling.tutor import begin, briefs, checking, tickets
from rolling.tutor.begin import BeginRequest, Exchange, Pick
from rolling.tutor.lessons import advance
from rolling.tutor.workspace import Workspace
from rolling.views import brief, checks, diffs, lessons, material, proofs
from rolling.views import tickets as ticket_view


@in_workspace
def do_begin(workspace: Workspace, args: Namespace) -> Reply:
    agreement.agree(workspace, workspace.catalog.map.runnable())
    prover = prover_for(workspace, args)
    wanted = _wanted(workspace, args)
    result = begin.begin(workspace.journal, workspace.catalog, workspace.learner, prover, wanted)
    if result.arrival:
        left = lessons.exchanged(result.left) if result.left else ()
        notes = (*proofs.passed_over(result.failures), *left)
        notes += (*lessons.arrival(workspace.repo, result.arrival), *lessons.parked(workspace.repo))
        return _started(workspace, *notes)
    data: dict[str, object] = {"verdict": None, "start": None, "branch": None}
    if not result.finished:
        text = joined(*proofs.reasons(result.failures), proofs.AGAIN)
        return Reply(text, {**data, "unfinished": True}, ok=False)
    failures = [failure for _, failure in result.failures]
    best = min(failures, key=lambda failure: failure.verdict.rank, default=None)
    data["verdict"] = best.verdict if best else Verdict.DOES_NOT_APPLY
    text = proofs.nothing_proved(result, wanted, prover.check_runner.operations_run)
    return Reply(text, {**data, "start": best and best.start, "ports": result.portable}, ok=False)


def _wanted(workspace: Workspace, args: Namespace) -> BeginRequest:
    given, best_of = vars(args), (Pick.REBUILD, Pick.REVIEW)
    picks = (one for one in Pick if given.get(one) or (one in best_of and given[one] == ""))
    pick = next(picks, Pick.BEST)
    name = "" if pick in (Pick.BEST, Pick.SEAM) else given[pick]
    if pick is Pick.REBUILD:
        name = function_from_root(workspace.repo, name)
    exchange = next((one for one in Exchange if given[one]), None)
    return BeginRequest(pick, name, args.mode, exchange, args.park)


@in_workspace
def do_seal(workspace: Workspace, args: Namespace) -> Reply:
    agreement.agree(workspace, workspace.catalog.map.runnable())
    paths = [from_root(workspace.repo, path) for path in args.held]
    try:
        proof = begin.seal(
            workspace.journal,
            workspace.catalog,
            workspace.learner,
            prover_for(workspace, args),
            paths,
        )
    except Unfinished:
        return Reply(proofs.AGAIN, {"verdict": None, "unfinished": True}, ok=False)
    if isinstance(proof, Proof):
        return _started(workspace)
    advice = "The draft is still in the tree. Mend it and seal again."
    data = {"verdict": proof.verdict, "start": proof.start}
    return Reply(f"{proof.verdict}: {proof.reason}\n{advice}", data, ok=False)


def _started(workspace: Workspace, *notes: str) -> Reply:
    _, exercise = workspace.stack.require_exercise()
    data: dict[str, object] = {
        "verdict": exercise.basis.verdict,
        "start": exercise.basis.start,
        "task": exercise.name,
        "mode": exercise.mode,
        "rung": exercise.rung,
        "branch": exercise.branch,
        "function": None,
        "names": [],
        "texts": [],
        "lines": 0,
        "size": None,
    }
    if proof := exercise.proof:
        data |= {"function": proof.function or None, "names": proof.names, "texts": proof.texts}
        data |= {"lines": proof.lines, "size": Size.of(proof.lines)}
    return Reply(
        brief.started(
            workspace.repo, workspace.catalog, workspace.learner, exercise, joined(*notes)
        ),
        data,
    )


@in_workspace
def do_brief(workspace: Workspace, args: Namespace) -> Reply:
    _, exercise = workspace.stack.require_exercise()
    if args.show:
        return Reply(brief.present(workspace.repo, workspace.state, exercise))
    if args.material:
        return Reply(material.of(workspace.repo, exercise))
    example = ""
    if args.example:
        run = briefs.try_example(
            workspace.stack, check_runner_for(workspace, args), exercise, args.example
        )
        example = brief.example(args.example, run)
    briefs.store(workspace.repo, workspace.stack, exercise, joined(args.text.strip(), example))
    return Reply(joined("The brief is stored.", example))


@in_workspace
def do_verify(workspace: Workspace, args: Namespace) -> Reply:
    subject = checking.work_to_check(workspace.repo, workspace.catalog, workspace.stack)
    agreement.agree(workspace, checking.shells(workspace.catalog, workspace.stack))
    if workspace.stack.require_lesson().ticket:
        progress(ticket_view.TAKES_OUT)
    report = checking.run(
        workspace.catalog, workspace.learner, check_runner_for(workspace, args), subject
    )
    text = checks.text(report, 8000)
    if args.advance and report.passed and not subject:
        after = lessons.events(
            workspace.repo,
            workspace.stack,
            advance(workspace.journal, workspace.catalog, workspace.learner),
        )
        text = joined(
            "The checks pass.",
            after,
            "Run `rolling context lesson`." * bool(workspace.stack.current),
        )
    return Reply(text, checks.data(report), report.passed)


@in_workspace
def do_restart(workspace: Workspace, args: Namespace) -> Reply:
    if workspace.stack.require_lesson().ticket and args.mode:
        edit = tickets.TicketEdit(None, "", [], None, args.mode)
        done = tickets.open_ticket(
            workspace.repo, workspace.journal, workspace.catalog, workspace.learner, edit, None
        )
        return Reply(
            *ticket_view.opened(workspace.repo, workspace.catalog.map, workspace.learner, done)
        )
    _, old = workspace.stack.require_exercise()
    kept = lessons.kept_work(
        old, begin.restart(workspace.repo, workspace.journal, workspace.learner, args.mode)
    )
    return Reply(
        joined(
            *kept,
            brief.present(workspace.repo, workspace.state, workspace.stack.require_exercise()[1]),
        )
    )


@in_workspace
def do_reveal(workspace: Workspace, args: Namespace) -> Reply:
    opened, exercise = workspace.stack.require_exercise()
    test = args.what == "test"
    text = (diffs.held_tests if test else diffs.reference)(workspace.repo, exercise, diffs.MOST)
    workspace.learner.record(opened.slug, EntryKind.REVEALED_TEST if test else EntryKind.REVEALED)
    return Reply(text)
