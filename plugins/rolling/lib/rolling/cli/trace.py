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
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.exercises.running.recorder import Recorder
from rolling.languages.results import Command
from rolling.recording.working_files import WorkingFiles
from rolling.tracing import tracer, what_if
from rolling.tutor.notebook import flows
from rolling.tutor.workspace import Workspace
from rolling.views import traces
from rolling.views.what_if import of_experiment

_LONGEST_TYPED = 2000


@in_workspace
def do_trace(workspace: Workspace, args: Namespace) -> Reply:
    """Answer from the recording, and first record whatever the answer needs."""
    _require_one_form(args)
    commands, shells = _commands(workspace)
    agreement.agree(workspace, shells)
    check_runner = check_runner_for(workspace, args)
    if args.change:
        return _what_if(workspace, check_runner, commands, args)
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
    if args.change and not args.test:
        raise Refusal("`--change` is for one test.", "Name it with `--test ID`.")
    if any(len(text) > _LONGEST_TYPED for text in [typed, *map("".join, args.change)]):
        raise Refusal(f"That is longer than {_LONGEST_TYPED:,} characters.", "Shorten it.")


def _commands(workspace: Workspace) -> tuple[Mapping[str, Command], list[str]]:
    """Return the test commands for the working tree, and the command lines that need agreement."""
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


def _typed_test(workspace: Workspace, args: Namespace) -> str:
    typed: str = args.test.strip()
    path, separator, name = typed.partition("::")
    return from_root(workspace.repo, path) + separator + name


def _what_if(
    workspace: Workspace,
    check_runner: CheckRunner,
    commands: Mapping[str, Command],
    args: Namespace,
) -> Reply:
    typed = _typed_test(workspace, args)
    try:
        experiment = what_if.run(check_runner, workspace.catalog.map, commands, typed, args.change)
    except Unfinished:
        text = "Time ran out before the copy had a result. Run the same command again."
        return Reply(text, {"unfinished": True}, ok=False)
    text, data = of_experiment(WorkingFiles(workspace.repo.root), typed, experiment)
    return Reply(text, data, ok=experiment.has_run)


def _answer(workspace: Workspace, recorder: Recorder, args: Namespace) -> traces.TextAndData:
    reach = recorder.reach
    working = reach.working
    if args.function:
        found = tracer.of_function(
            recorder, function_from_root(workspace.repo, args.function.strip())
        )
        if found.tests:
            test = found.tests[0].id or found.tests[0].path
            flows.of_run(reach, workspace.learner, test, found.first, found.function)
        return traces.of_function(working, found, tracer.coverage(recorder))
    if args.test:
        typed = _typed_test(workspace, args)
        path, traced = tracer.of_test(recorder, typed)
        flows.of_run(reach, workspace.learner, typed, traced)
        return traces.of_test(working, typed, path, traced)
    if args.about:
        answer = tracer.of_question(recorder, args.about)
        flows.of_question(reach, workspace.learner, args.about, answer)
        return traces.of_question(working, answer, tracer.coverage(recorder))
    recorder.fill()
    return traces.of_everything(tracer.coverage(recorder))
