"""The verbs of an exercise, from its proof to its checks."""

from __future__ import annotations

import shlex
import sys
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
from rolling.tutor import begin, briefs, checking, drafted_exercises, serving, tickets
from rolling.tutor.begin_request import BeginRequest, BeginResult, Exchange, Pick
from rolling.tutor.lessons import advance
from rolling.tutor.workspace import Workspace
from rolling.views import brief, checks, diffs, lessons, material, proofs, strength
from rolling.views import tickets as ticket_view

_ROOM_FOR_CHECK_OUTPUT = 8000
_AFTER_DIRECT_RESTART = (
    "Tell them to quit any earlier coding session, which knows its own attempt. "
    "Then run `rolling context lesson`, and start the new watch that it gives."
)


@in_workspace
def do_begin(workspace: Workspace, args: Namespace) -> Reply:
    """Prove an exercise for the open lesson, and start it."""
    agreement.agree(workspace, workspace.catalog.map.runnable())
    prover = prover_for(workspace, args)
    request = _begin_request(workspace, args)
    result = begin.begin(workspace.journal, workspace.catalog, workspace.learner, prover, request)
    if not result.branch_switch:
        return _not_started_reply(result, request, prover.check_runner.operations_run)

    notes = proofs.passed_over(result.failures)
    if result.old_exercise_event:
        notes.extend(lessons.exchanged(result.old_exercise_event))
    notes.extend(lessons.arrival(workspace.repo, result.branch_switch))
    notes.extend(lessons.parked(workspace.repo))
    return _started_reply(workspace, joined(*notes))


def _begin_request(workspace: Workspace, args: Namespace) -> BeginRequest:
    """Turn the options of `begin` into a request."""
    options = vars(args)
    pick = _pick(args)
    name = "" if pick in (Pick.BEST, Pick.SEAM) else options[pick]
    if pick in (Pick.REBUILD, Pick.HUNT):
        name = function_from_root(workspace.repo, name)
    return BeginRequest(pick, name, args.mode, _exchange(args), args.park)


def _pick(args: Namespace) -> Pick:
    """Return the kind of exercise that was asked for. Each option is named after its `Pick`."""
    for pick in Pick:
        value = vars(args).get(pick)
        given_without_a_name = pick in (Pick.REBUILD, Pick.HUNT, Pick.REVIEW) and value == ""
        if value or given_without_a_name:
            return pick
    return Pick.BEST


def _exchange(args: Namespace) -> Exchange | None:
    """Return which of `--harder`, `--easier` and `--another` was given, if any."""
    for exchange in Exchange:
        if vars(args)[exchange]:
            return exchange
    return None


def _not_started_reply(
    result: BeginResult, request: BeginRequest, operations_run: list[str]
) -> Reply:
    """Explain that time ran out, or that no exercise could be proven."""
    data: dict[str, object] = {"verdict": None, "start": None, "branch": None}
    if not result.finished:
        data["unfinished"] = True
        text = joined(*proofs.reasons(result.failures), proofs.AGAIN)
        return Reply(text, data, ok=False)

    failures = [failure for _, failure in result.failures]
    if failures:
        best = min(failures, key=lambda failure: failure.verdict.rank)
        data["verdict"] = best.verdict
        data["start"] = best.start
    else:
        data["verdict"] = Verdict.DOES_NOT_APPLY
    data["ports"] = result.tasks_to_port
    return Reply(proofs.nothing_proved(result, request, operations_run), data, ok=False)


@in_workspace
def do_seal(workspace: Workspace, args: Namespace) -> Reply:
    """Prove the draft in the tree, and make it the learner's exercise."""
    agreement.agree(workspace, workspace.catalog.map.runnable())
    held = [from_root(workspace.repo, path) for path in args.held]
    prover = prover_for(workspace, args)
    try:
        proof = drafted_exercises.seal(
            workspace.journal, workspace.catalog, workspace.learner, prover, held
        )
    except Unfinished:
        return Reply(proofs.AGAIN, {"verdict": None, "unfinished": True}, ok=False)
    if isinstance(proof, Proof):
        return _started_reply(workspace)
    advice = "The draft is still in the tree. Mend it and seal again."
    data = {"verdict": proof.verdict, "start": proof.start}
    return Reply(f"{proof.verdict}: {proof.reason}\n{advice}", data, ok=False)


def _started_reply(workspace: Workspace, notes: str = "") -> Reply:
    """Describe the exercise or the draft that has just begun."""
    _, exercise = workspace.stack.require_exercise()
    proof = exercise.proof
    function = proof.function if proof and not exercise.hides_place else ""
    data = {
        "verdict": exercise.basis.verdict,
        "start": exercise.basis.start,
        "task": exercise.name,
        "mode": exercise.mode,
        "rung": exercise.rung,
        "branch": exercise.branch,
        "function": function or None,
        "strength": strength.data(proof),
        "names": proof.names if proof else [],
        "texts": proof.texts if proof else [],
        "lines": proof.lines if proof else 0,
        "size": Size.of(proof.lines) if proof else None,
    }
    text = brief.started(workspace.repo, workspace.catalog, workspace.learner, exercise, notes)
    return Reply(text, data)


@in_workspace
def do_brief(workspace: Workspace, args: Namespace) -> Reply:
    """Store the exercise's brief, show it, or show what to write it from."""
    _, exercise = workspace.stack.require_exercise()
    if args.show:
        return Reply(brief.present(workspace.repo, workspace.state, exercise))
    if args.material:
        return Reply(material.of(workspace.repo, exercise))
    example = ""
    if args.example:
        check_runner = check_runner_for(workspace, args)
        run = briefs.try_example(workspace.stack, check_runner, exercise, args.example)
        example = brief.example(args.example, run)
    briefs.store(workspace.repo, workspace.stack, exercise, joined(args.text.strip(), example))
    return Reply(joined("The brief is stored.", example))


@in_workspace
def do_verify(workspace: Workspace, args: Namespace) -> Reply:
    """Run the open lesson's checks on the learner's work."""
    submission = checking.work_to_check(workspace.repo, workspace.catalog, workspace.stack)
    agreement.agree(workspace, checking.commands_to_agree(workspace.catalog, workspace.stack))
    if workspace.stack.require_lesson().ticket:
        progress(ticket_view.SWAP_WARNING)
    check_runner = check_runner_for(workspace, args)
    report = checking.run(
        workspace.catalog, workspace.learner, check_runner, submission, whole_suite=args.suite
    )

    # Only a setup lesson has checks and no work to submit.
    if args.advance and report.passed and not submission:
        events = advance(workspace.journal, workspace.catalog, workspace.learner)
        text = joined("The checks pass.", lessons.events(workspace.repo, workspace.stack, events))
        if workspace.stack.current:
            text = joined(text, "Run `rolling context lesson`.")
    else:
        command = shlex.join(["rolling", *sys.argv[1:]])
        text = checks.text(report, _ROOM_FOR_CHECK_OUTPUT, command)
    return Reply(text, checks.data(report), ok=report.passed)


@in_workspace
def do_restart(workspace: Workspace, args: Namespace) -> Reply:
    """Start the exercise again and keep this attempt, or change a ticket's mode."""
    repo = workspace.repo
    if workspace.stack.require_lesson().ticket and args.mode:
        edit = tickets.TicketEdit(None, "", [], None, args.mode)
        opened = tickets.open_ticket(
            repo, workspace.journal, workspace.catalog, workspace.learner, edit, None
        )
        text, data = ticket_view.opened(repo, workspace.catalog.map, workspace.learner, opened)
        return Reply(text, data)

    _, old_exercise = workspace.stack.require_exercise()
    departure = serving.restart(repo, workspace.journal, workspace.learner, args.mode)
    notes = list(lessons.kept_work(old_exercise, departure))
    _, new_exercise = workspace.stack.require_exercise()
    now = _AFTER_DIRECT_RESTART if new_exercise.activity.watched else ""
    return Reply(joined(*notes, brief.present(repo, workspace.state, new_exercise), now))


@in_workspace
def do_reveal(workspace: Workspace, args: Namespace) -> Reply:
    """Show the reference or the held tests, and record that they were shown."""
    opened, exercise = workspace.stack.require_exercise()
    if args.what == "test":
        text = diffs.held_tests(workspace.repo, exercise, diffs.MOST_DIFF_LENGTH)
        workspace.learner.record(opened.slug, EntryKind.REVEALED_TEST)
    else:
        text = diffs.reference(workspace.repo, exercise, diffs.MOST_DIFF_LENGTH)
        workspace.learner.record(opened.slug, EntryKind.REVEALED)
    return Reply(text)
