"""`rolling ticket`."""

from argparse import Namespace

from rolling.authoring import personal
from rolling.cli.boundary import Reply
from rolling.cli.handlers import from_root, in_workspace
from rolling.exercises.tickets import tracker
from rolling.text import joined
from rolling.tutor import tickets
from rolling.tutor.workspace import Workspace
from rolling.views import tickets as view


@in_workspace
def do_ticket(workspace: Workspace, args: Namespace) -> Reply:
    repo, workspace.needs_map = workspace.repo, False
    title, text = tracker.read(repo, args.issue) if args.issue else (None, "")
    paths = [from_root(repo, path) for path in args.path]
    wanted = tickets.TicketEdit(
        args.title or title, joined(text, args.text), paths, args.base, args.mode
    )
    done = tickets.open_ticket(workspace, wanted, lambda: personal.test_commands(repo))
    return Reply(*view.opened(workspace, done))
