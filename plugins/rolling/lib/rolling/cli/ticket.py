"""`rolling ticket`, which needs no map."""

from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import from_root, in_workspace
from rolling.languages.project import Guess
from rolling.languages.results import Command
from rolling.text import joined
from rolling.tickets import tracker
from rolling.tutor import tickets
from rolling.tutor.workspace import Workspace
from rolling.views import tickets as view
from rolling.views.withheld import GIVE_ONE, not_run


def do_ticket(args: Namespace) -> Reply:
    """Make the learner's own work the lesson, or change the open ticket."""
    handler = in_workspace(_open_ticket, needs_map=False)
    return handler(args)


def _open_ticket(workspace: Workspace, args: Namespace) -> Reply:
    repo = workspace.repo
    issue_title = None
    issue_text = ""
    if args.issue:
        issue_title, issue_text = tracker.read(repo, args.issue)
    title = args.title or issue_title
    description = joined(issue_text, args.text)
    paths = [from_root(repo, path) for path in args.path]
    edit = tickets.TicketEdit(title, description, paths, args.base, args.mode, args.point)
    if edit.only_adds_points:
        return Reply(*view.points_kept(tickets.add_points(workspace.learner.stack, edit.points)))
    withheld: list[Guess] = []

    def guess_commands() -> tuple[dict[str, Command], list[str]]:
        """Return the safe test commands and the tests never to run. Note the unsafe commands."""
        guesses, never_run = tickets.guessed_commands(repo)
        withheld.extend(guess for guess in guesses if guess.withheld)
        commands = {guess.key: guess.command for guess in guesses if not guess.withheld}
        return commands, never_run

    opened = tickets.open_ticket(
        workspace.repo,
        workspace.journal,
        workspace.catalog,
        workspace.learner,
        edit,
        guess_commands,
    )
    text, data = view.opened(workspace.repo, workspace.catalog.map, workspace.learner, opened)
    return Reply(joined(text, *not_run(withheld, GIVE_ONE)), data)
