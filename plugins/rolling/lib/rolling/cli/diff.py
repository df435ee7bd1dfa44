"""`rolling diff`, which is asked for often and so has to be quick.

In a large clone most of its time goes to `git status` and to Python's imports, so they run at the
same time. That is why some imports are inside the handler.
"""

from __future__ import annotations

from argparse import Namespace
from contextlib import suppress
from threading import Thread

from rolling.cli.boundary import Reply
from rolling.errors import Refusal
from rolling.git import locks, worktree
from rolling.git.repo import Repo


def do_diff(args: Namespace) -> Reply:
    """Show the learner's work on the open exercise or ticket."""
    repo = Repo.find()
    status_by_position: dict[str, worktree.TreeStatus] = {}

    def read_status() -> None:
        # An error can be ignored here, since the main thread will meet it too and report it.
        with suppress(Refusal, OSError), locks.clone_lock(repo):
            status = worktree.status(repo)
            status_by_position[repo.position()] = status

    status_thread = Thread(target=read_status, daemon=True)
    status_thread.start()
    from rolling.cli.handlers import reply_in
    from rolling.tutor.workspace import Workspace
    from rolling.views import diffs

    def diff(workspace: Workspace, _: Namespace) -> Reply:
        ticket = workspace.stack.require_lesson().ticket
        if ticket:
            from rolling.tutor.tickets import current_work
            from rolling.views import tickets

            work = current_work(workspace.repo, workspace.catalog.map, workspace.stack, ticket)
            text, paths = tickets.change(workspace.repo, work, diffs.MOST_DIFF_LENGTH)
            return Reply(text, {"files": paths})

        exercise = workspace.stack.require_exercise()[1]
        status = status_by_position.get(exercise.ref)
        if workspace.journal.notices:
            status = None  # A recovery may have changed the tree since the status was read.
        snapshot = workspace.stack.snapshot(exercise, status)
        text, paths = diffs.change(workspace.repo, exercise, snapshot, diffs.MOST_DIFF_LENGTH)
        return Reply(text, {"files": paths})

    status_thread.join()
    return reply_in(repo, diff, args)
