"""The verbs that follow a coding agent's turns."""

import os
import sys
from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace
from rolling.git.repo import Repo
from rolling.tutor import catches, turns, watch
from rolling.tutor.alerts import Alert
from rolling.tutor.workspace import Workspace
from rolling.views import turns as view

_MOST_REPLY_LENGTH = 24_000


def do_watch(args: Namespace) -> Reply:
    """Print each coding turn as it ends, or each alert, until the watch is over."""
    workspace = Workspace(Repo.find())
    with workspace.locked():
        assignment = watch.watched(workspace.stack)
        slug = workspace.stack.require_lesson().slug
    state = workspace.state
    events = watch.events(workspace.repo, state, assignment, args.seconds, only_alerts=args.alerts)
    for event in events:
        if isinstance(event, Alert):
            text = view.alert(event, catches.of(state, slug, assignment))
        else:
            text = view.event(event)
        line = text.encode(errors="replace") + b"\n"
        # An unbuffered write fails at once if the reader has gone, so the turn stays undelivered.
        os.write(sys.stdout.fileno(), line)
    return Reply("")


@in_workspace
def do_turns(workspace: Workspace, args: Namespace) -> Reply:
    """Show coding turns in full, as many as fit in one reply."""
    assignment = watch.watched(workspace.stack)
    all_turns = turns.read(workspace.repo, workspace.state, assignment)
    included, text = view.in_full(all_turns, args.first, _MOST_REPLY_LENGTH)
    return Reply(text, {"turns": [turn.dump() for turn in included]})
