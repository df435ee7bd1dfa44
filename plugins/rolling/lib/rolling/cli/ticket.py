"""`rolling ticket`."""

from argparse import Namespace

from rolling.authoring import personal
from rolling.cli.boundary import Reply
from rolling.cli.handlers import from_root, in_workspace
from rolling.languages.project import Guess
from rolling.languages.results import Command
from rolling.text import joined
from rolling.tickets import tracker
from rolling.tutor import tickets
from rolling.tutor.workspace import Workspace
from rolling.views import drafts
from rolling.views import tickets as view


def do_ticket(args: Namespace) -> Reply:
    handler = in_workspace(_open_ticket, needs_map=False)
    return handler(args)


def _open_ticket(workspace: Workspace, args: Namespace) -> Reply:
    repo = workspace.repo
    title, text = tracker.read(repo, args.issue) if args.issue else (None, "")
    paths = [from_root(repo, path) for path in args.path]
    wanted = tickets.TicketEdit(
        args.title or title, joined(text, args.text), paths, args.base, args.mode
    )
    withheld: list[Guess] = []

    def guess_commands() -> tuple[dict[str, Command], list[str]]:
        guesses = personal.ticket_commands(repo)
        withheld.extend(guess for guess in guesses if guess.withheld)
        commands = {guess.key: guess.command for guess in guesses if not guess.withheld}
        return commands, personal.ticket_never_run(repo)

    done = tickets.open_ticket(
        workspace.repo,
        workspace.journal,
        workspace.catalog,
        workspace.learner,
        wanted,
        guess_commands,
    )
    text, data = view.opened(workspace.repo, workspace.catalog.map, workspace.learner, done)
    return Reply(joined(text, *drafts.not_run(withheld, drafts.GIVE_ONE)), data)
