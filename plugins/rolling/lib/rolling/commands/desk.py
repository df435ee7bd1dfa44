"""What the verbs share: a locked and recovered clone, a bench, and text from standard input."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable

from rolling.commands.boundary import Handler, Reply, attempt, progress
from rolling.errors import Refusal
from rolling.exercises.bench import RUN_LIMIT, Bench
from rolling.repo.git import Repo
from rolling.text import joined
from rolling.tutoring.desk import Desk

_MOST_TEXT = 100_000
Verb = Callable[[Desk, argparse.Namespace], Reply]


def at_desk(verb: Verb, *, reads_text: bool = False) -> Handler:
    def handler(args: argparse.Namespace) -> Reply:
        if reads_text and not getattr(args, "showing", None):
            args.text = _text(args.text)  # before the lock, as a person may be slow to type
        desk = Desk(Repo.find())

        def work() -> Reply:
            with desk.held():
                return verb(desk, args)

        reply = attempt(work)
        if notices := desk.journal.notices:
            reply.text = joined("\n".join(notices[:20]), reply.text)
            reply.data["notices"] = notices
        return reply

    return handler


def lines(said: list[str]) -> Reply:
    return Reply("\n".join(said))


def add_text(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", help="the text; standard input if left out")


def add_timeout(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        help=f"the limit for one run of a command (ROLLING_TIMEOUT, or {RUN_LIMIT:g})",
    )


def bench_for(desk: Desk, timeout: str | None, *, quiet: bool = False) -> Bench:
    given = timeout or os.environ.get("ROLLING_TIMEOUT") or f"{RUN_LIMIT:g}"
    if not given.replace(".", "", 1).isdecimal() or not float(given):
        raise Refusal(f"The time limit {given!r} is not a number of seconds.", "Give one above 0.")
    report = (lambda _: None) if quiet else progress
    return Bench(desk.journal, desk.state.worktree / "runs.json", float(given), report)


def _text(given: str | None) -> str:
    if not given and sys.stdin.isatty():
        progress("Type the text, then Ctrl-D on a line of its own. Ctrl-C stops.")
    text = given or sys.stdin.buffer.read(4 * _MOST_TEXT + 1).decode(errors="replace")
    if len(text) > _MOST_TEXT:
        raise Refusal(f"The text is longer than {_MOST_TEXT:,} characters.", "Shorten it.")
    if not text.strip():
        raise Refusal("There is no text.", "Give it as the last argument, or on standard input.")
    return text
