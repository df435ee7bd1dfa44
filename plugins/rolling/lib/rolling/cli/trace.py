"""`rolling trace`, which shows what the project's tests really call."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping

from rolling.cli import agreement
from rolling.cli.boundary import Reply
from rolling.cli.handlers import from_root, function_from_root, in_workspace
from rolling.cli.limits import check_runner_for
from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.running import checks
from rolling.exercises.running.check_runner import Unfinished
from rolling.exercises.running.recorder import Recorder
from rolling.languages.results import Command
from rolling.tracing import tracer
from rolling.tutor.workspace import Workspace
from rolling.views import traces

_LONGEST_TYPED = 2000


@in_workspace
def do_trace(workspace: Workspace, args: Namespace) -> Reply:
    """Answer from the recording, and first record whatever the answer needs."""
    _require_one_form(args)
    commands, shells = _commands(workspace)
    agreement.agree(workspace, shells)
    check_runner = check_runner_for(workspace, args)
    with tracer.recorder_for(check_runner, workspace.catalog.map, commands) as recorder:
        try:
            text, data = _answer(workspace, recorder, args)
        except Unfinished:
            text, data = traces.unfinished(tracer.coverage(recorder))
            return Reply(text, data, ok=False)
    return Reply(text, data)


def _require_one_form(args: Namespace) -> None:
    typed = (args.function or args.test or args.about or "").strip()
    if not typed and not args.all:
        advice = "Give `--about QUESTION`, `--function PATH#SYMBOL`, `--test ID` or `--all`."
        raise Refusal("There is nothing to trace.", advice)
    if len(typed) > _LONGEST_TYPED:
        raise Refusal(f"That is longer than {_LONGEST_TYPED:,} characters.", "Shorten it.")


def _commands(workspace: Workspace) -> tuple[Mapping[str, Command], list[str]]:
    """Return the commands for the tree that is in place, and the shells that must be agreed to."""
    current_branch = workspace.repo.branch() or ""
    if not branch.is_ours(current_branch):
        map_ = workspace.catalog.map
        return checks.commands_of(map_), map_.runnable()
    opened = workspace.stack.current
    exercise = opened.exercise if opened else None
    proof = exercise.proof if exercise and exercise.ref == current_branch else None
    if not (exercise and proof and proof.checks):
        raise Refusal(
            "This branch may hold old code, whose tests no proof has found safe to run.",
            "Go home with `rolling pause`, and trace today's code there.",
        )
    return exercise.commands, [command.shell for command in exercise.commands.values()]


def _answer(workspace: Workspace, recorder: Recorder, args: Namespace) -> traces.TextAndData:
    working = recorder.reach.working
    if args.function:
        found = tracer.of_function(
            recorder, function_from_root(workspace.repo, args.function.strip())
        )
        return traces.of_function(working, found, tracer.coverage(recorder))
    if args.test:
        typed_path, separator, name = args.test.strip().partition("::")
        typed = from_root(workspace.repo, typed_path) + separator + name
        path, traced = tracer.of_test(recorder, typed)
        return traces.of_test(working, typed, path, traced)
    if args.about:
        answer = tracer.of_question(recorder, args.about)
        return traces.of_question(working, answer, tracer.coverage(recorder))
    recorder.fill()
    return traces.of_everything(tracer.coverage(recorder))
