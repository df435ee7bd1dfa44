"""`rolling diff`, which is asked for often and so has to be quick.

In a large clone its time is git's look at the tree and Python's imports, so the two go on at once.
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
    repo = Repo.find()
    early: dict[str, worktree.TreeStatus] = {}  # by where HEAD was

    def look() -> None:
        with suppress(Refusal, OSError), locks.clone_lock(repo):  # the command proper meets it too
            early[repo.position()] = worktree.status(repo)

    (looking := Thread(target=look, daemon=True)).start()
    from rolling.cli.handlers import reply_in
    from rolling.tutor.workspace import Workspace
    from rolling.views import diffs

    def diff(workspace: Workspace, _: Namespace) -> Reply:
        if ticket := workspace.stack.require_lesson().ticket:
            from rolling.tutor import tickets
            from rolling.views.tickets import change

            text, paths = change(
                workspace.repo,
                tickets.current_work(
                    workspace.repo, workspace.catalog.map, workspace.stack, ticket
                ),
                diffs.MOST,
            )
            return Reply(text, {"files": paths})
        exercise = workspace.stack.require_exercise()[1]
        found = None if workspace.journal.notices else early.get(exercise.ref)  # after a recovery
        text, paths = diffs.change(
            workspace.repo, exercise, workspace.stack.snapshot(exercise, found), diffs.MOST
        )
        return Reply(text, {"files": paths})

    looking.join()
    return reply_in(repo, diff, args)
