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

_MOST_TEXT = 100_000


Work = Callable[[Workspace, Namespace], Reply]


def in_workspace(work: Work, *, needs_map: bool = True) -> Callable[[Namespace], Reply]:
    """Return a handler that does the work in a locked and recovered clone."""

    def handler(args: Namespace) -> Reply:
        if "text" in args and not vars(args).get("show") and not vars(args).get("material"):
            # Before the lock, as a person may be slow to type. A ticket may be only a title.
            args.text = typed_text(args.text, needed="issue" not in args)
        if vars(args).get("mode"):  # here, since the table of verbs does not import the model
            args.mode = Mode(args.mode)
        return reply_in(Repo.find(), work, args, needs_map=needs_map)

    return handler


def reply_in(repo: Repo, work: Work, args: Namespace, *, needs_map: bool = True) -> Reply:
    workspace = Workspace(repo, needs_map=needs_map)

    def locked() -> Reply:
        with workspace.locked():
            return work(workspace, args)

    reply = attempt(locked)
    if notices := workspace.journal.notices:
        reply.text = joined("\n".join(notices[:20]), reply.text)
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
    """Agents and maps give paths from the root, and people from where they stand."""
    return os.path.relpath(path, repo.root) if os.path.lexists(path) else path


def function_from_root(repo: Repo, typed: str) -> str:
    path, symbol = split_function(typed)
    return f"{from_root(repo, path)}#{symbol}" if symbol else typed


def typed_text(given: str | None, *, needed: bool) -> str:
    if not given and sys.stdin.isatty():
        if not needed:
            return ""
        progress("Type the text, then Ctrl-D on a line of its own. Ctrl-C stops.")
    text = given or sys.stdin.buffer.read(4 * _MOST_TEXT + 1).decode(errors="replace")
    if len(text) > _MOST_TEXT:
        raise Refusal(f"The text is longer than {_MOST_TEXT:,} characters.", "Shorten it.")
    if needed and not text.strip():
        raise Refusal("There is no text.", "Give it as the last argument, or on standard input.")
    return text
