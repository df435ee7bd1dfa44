"""`rolling describe`, which runs nothing and sends nothing."""

from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace
from rolling.tutor import describing
from rolling.tutor.workspace import Workspace
from rolling.views import pull_requests


@in_workspace
def do_describe(workspace: Workspace, _: Namespace) -> Reply:
    """Show the facts for the open ticket's pull request."""
    description = describing.of_open_ticket(
        workspace.repo, workspace.catalog.map, workspace.learner
    )
    return Reply(pull_requests.text(description), pull_requests.data(description))
