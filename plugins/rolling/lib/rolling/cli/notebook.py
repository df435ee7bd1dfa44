"""`rolling notebook`, which needs no map."""

from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace, typed_text
from rolling.errors import Refusal
from rolling.tutor.notebook import keeping, reading
from rolling.tutor.workspace import Workspace
from rolling.views import notebook as view


def do_notebook(args: Namespace) -> Reply:
    """Print the notebook, or add an entry to it."""
    if args.add is None:
        return in_workspace(_show, needs_map=False)(args)
    args.add = typed_text(args.add, needed=True)  # before the lock, since typing may be slow
    return in_workspace(_add, needs_map=False)(args)


def _show(workspace: Workspace, _: Namespace) -> Reply:
    book = reading.read(workspace.repo, workspace.learner)
    if book.problem:
        raise book.problem
    file = workspace.state.notebook
    return Reply(view.whole(book, file), view.data(book, file))


def _add(workspace: Workspace, args: Namespace) -> Reply:
    kept = keeping.chosen(workspace.repo, workspace.learner, args.add)
    book = reading.read(workspace.repo, workspace.learner)
    if book.problem:
        raise Refusal(book.problem.cause, f"{book.problem.advice} This entry will then join it.")
    faults = keeping.faults(workspace.repo, workspace.learner, args.add)
    data = {**view.data(book, workspace.state.notebook), "unresolved": faults}
    return Reply(view.added(kept, faults), data)
