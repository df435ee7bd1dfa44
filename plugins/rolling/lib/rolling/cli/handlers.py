"""What the verbs share: a locked and recovered clone, a bench, and text from standard input."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable

from rolling.cli.boundary import Reply, attempt, progress
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.text import joined
from rolling.tutor.workspace import Workspace

_MOST_TEXT = 100_000
Verb = Callable[[Workspace, argparse.Namespace], Reply]


def in_workspace(verb: Verb) -> Callable[[argparse.Namespace], Reply]:
    def handler(args: argparse.Namespace) -> Reply:
        if "text" in args and not (vars(args).get("show") or vars(args).get("material")):
            args.text = _text(args.text)  # before the lock, as a person may be slow to type
        desk = Workspace(Repo.find())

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


def _text(given: str | None) -> str:
    if not given and sys.stdin.isatty():
        progress("Type the text, then Ctrl-D on a line of its own. Ctrl-C stops.")
    text = given or sys.stdin.buffer.read(4 * _MOST_TEXT + 1).decode(errors="replace")
    if len(text) > _MOST_TEXT:
        raise Refusal(f"The text is longer than {_MOST_TEXT:,} characters.", "Shorten it.")
    if not text.strip():
        raise Refusal("There is no text.", "Give it as the last argument, or on standard input.")
    return text
