"""The verbs that follow a coding agent's turns."""

import os
import sys
from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace
from rolling.git.repo import Repo
from rolling.tutor import turns, watch
from rolling.tutor.workspace import Workspace
from rolling.views import turns as view


def do_watch(args: Namespace) -> Reply:
    workspace = Workspace(Repo.find())
    with workspace.locked():
        assignment = watch.watched(workspace.stack)
    for event in watch.events(workspace.repo, workspace.state, assignment, args.seconds):
        # Unbuffered, so that a reader that has gone stops us before the turn counts as delivered.
        os.write(sys.stdout.fileno(), view.event(event).encode(errors="replace") + b"\n")
    return Reply("")


@in_workspace
def do_turns(workspace: Workspace, args: Namespace) -> Reply:
    every = turns.read(workspace.repo, workspace.state, watch.watched(workspace.stack))
    shown, text = view.in_full(every, args.first, 24_000)
    return Reply(text, {"turns": [turn.dump() for turn in shown]})
