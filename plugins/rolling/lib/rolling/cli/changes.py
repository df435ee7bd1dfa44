"""The verbs that show a diff."""

from __future__ import annotations

from argparse import Namespace

from rolling.cli.boundary import CommandLine, Reply
from rolling.cli.handlers import in_workspace
from rolling.exercises import branch
from rolling.tutor import changes
from rolling.tutor.workspace import Workspace

_MOST_DIFF = 24_000


def register(cli: CommandLine) -> None:
    cli.verb("diff", in_workspace(_diff), "the working tree against the start, new files included")
    parser = cli.verb(
        "reveal", in_workspace(_reveal), "show the answer, and record that it was shown"
    )
    parser.add_argument("what", nargs="?", choices=["reference", "test"], default="reference")


def _diff(desk: Workspace, _: Namespace) -> Reply:
    exercise = desk.require_exercise()[1]
    seen = dict(exercise.made_here)
    text, paths = changes.diff_and_paths(
        desk.repo, exercise, branch.work(desk.repo, exercise), _MOST_DIFF
    )
    if seen != exercise.made_here:
        desk.save()
    return Reply(text, {"files": paths})


def _reveal(desk: Workspace, args: Namespace) -> Reply:
    opened, exercise = desk.require_exercise()
    show = changes.reference if args.what == "reference" else changes.held_tests
    text = show(desk.repo, exercise, _MOST_DIFF)
    desk.record(opened.slug, f"revealed the {'held test' if args.what == 'test' else 'reference'}")
    return Reply(text)
