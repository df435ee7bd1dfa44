"""The verbs that show a diff."""

from __future__ import annotations

from argparse import Namespace

from rolling.commands.boundary import CommandLine, Reply
from rolling.commands.desk import at_desk
from rolling.exercises import branch
from rolling.tutoring import changes
from rolling.tutoring.desk import Desk

_MOST_DIFF = 24_000


def register(cli: CommandLine) -> None:
    cli.verb("diff", at_desk(_diff), "the working tree against the start, new files included")
    parser = cli.verb("reveal", at_desk(_reveal), "show the answer, and record that it was shown")
    parser.add_argument("what", nargs="?", choices=["reference", "test"], default="reference")


def _diff(desk: Desk, _: Namespace) -> Reply:
    exercise = desk.require_exercise()[1]
    seen = dict(exercise.made_here)
    text, paths = changes.diff_and_paths(
        desk.repo, exercise, branch.work(desk.repo, exercise), _MOST_DIFF
    )
    if seen != exercise.made_here:
        desk.save()
    return Reply(text, {"files": paths})


def _reveal(desk: Desk, args: Namespace) -> Reply:
    opened, exercise = desk.require_exercise()
    show = changes.reference if args.what == "reference" else changes.held_tests
    text = show(desk.repo, exercise, _MOST_DIFF)
    desk.record(opened.slug, f"revealed the {'held test' if args.what == 'test' else 'reference'}")
    return Reply(text)
