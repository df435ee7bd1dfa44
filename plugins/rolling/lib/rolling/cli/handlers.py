"""What handlers share: a locked and recovered clone, typed paths, and standard input."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable

from rolling.cli.boundary import Reply, attempt, progress
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.maps.model import Mode
from rolling.maps.tasks import split_function
from rolling.text import joined
from rolling.tutor.workspace import Workspace

MOST_NOTICES = 20
_MOST_TEXT_LENGTH = 100_000
_MOST_TEXT_BYTES = 4 * _MOST_TEXT_LENGTH  # UTF-8 takes up to four bytes for a character.

Work = Callable[[Workspace, Namespace], Reply]


def in_workspace(work: Work, *, needs_map: bool = True) -> Callable[[Namespace], Reply]:
    """Return a handler that does the work in a locked and recovered clone."""

    def handler(args: Namespace) -> Reply:
        options = vars(args)
        only_shows = options.get("show") or options.get("material")
        # The text is read before the lock is taken, since a person may be slow to type.
        if "text" in options and not only_shows:
            is_ticket = "issue" in options  # A ticket may be only a title.
            args.text = typed_text(args.text, needed=not is_ticket)
        # The tables of verbs leave the mode a string, since `Mode` is slow to import.
        if options.get("mode"):
            args.mode = Mode(args.mode)
        return reply_in(Repo.find(), work, args, needs_map=needs_map)

    return handler


def reply_in(repo: Repo, work: Work, args: Namespace, *, needs_map: bool = True) -> Reply:
    """Do the work under the clone's lock, and put the journal's notices at the top of its reply."""
    workspace = Workspace(repo, needs_map=needs_map)

    def work_under_lock() -> Reply:
        with workspace.locked():
            return work(workspace, args)

    reply = attempt(work_under_lock)
    notices = workspace.journal.notices
    if notices:
        reply.text = joined("\n".join(notices[:MOST_NOTICES]), reply.text)
        reply.data["notices"] = notices
    return with_fetches(repo, reply)


def with_fetches(repo: Repo, reply: Reply) -> Reply:
    """End a reply with the fetches that would bring what the clone was found to lack."""
    notices = repo.lacking.notices(reply.text)
    if notices:
        reply.text = joined(reply.text, *notices)
        reply.data["notices"] = [*reply.data.get("notices", []), *notices]
    return reply


def from_root(repo: Repo, path: str) -> str:
    """Return a path relative to the root.

    Agents and maps give paths from the root already, and people from their current folder.
    """
    return os.path.relpath(path, repo.root) if os.path.lexists(path) else path


def function_from_root(repo: Repo, typed: str) -> str:
    """Return a typed `PATH#SYMBOL` with its path relative to the root."""
    path, symbol = split_function(typed)
    return f"{from_root(repo, path)}#{symbol}" if symbol else typed


def typed_text(argument: str | None, *, needed: bool) -> str:
    """Return the text that was given as an argument, or else read it from standard input."""
    if not argument and sys.stdin.isatty():
        if not needed:
            return ""
        progress("Type the text, then Ctrl-D on a line of its own. Ctrl-C stops.")
    text = argument
    if not text:
        text = sys.stdin.buffer.read(_MOST_TEXT_BYTES + 1).decode(errors="replace")
    if len(text) > _MOST_TEXT_LENGTH:
        raise Refusal(f"The text is longer than {_MOST_TEXT_LENGTH:,} characters.", "Shorten it.")
    if needed and not text.strip():
        raise Refusal("There is no text.", "Give it as the last argument, or on standard input.")
    return text
