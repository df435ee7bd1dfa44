"""The verbs of a personal map."""

from argparse import Namespace
from functools import partial

from rolling.authoring import personal
from rolling.authoring.draft.trials import Trials
from rolling.cli import agreement
from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace, with_fetches
from rolling.cli.limits import RUN_LIMIT
from rolling.git.repo import Repo
from rolling.learner import profile
from rolling.tutor import accounts, doctor
from rolling.tutor.workspace import Workspace
from rolling.views import drafts, teaching


def do_draft(args: Namespace) -> Reply:
    """Draft a personal map, and try its test command.

    This takes no lock, since the lock is a file in the git directory, and the clone is left alone.
    """
    workspace = Workspace(Repo.find())
    profile.require_readable_format(workspace.state.profile)
    trials = Trials(workspace.repo, args.began + RUN_LIMIT, partial(agreement.show, workspace))
    prompted = doctor.is_tutor(workspace.state)
    draft = personal.draft(workspace.repo, args.test, trials, prompted=prompted)
    shown_shells = workspace.state.take_shown()
    agreed_shells = [shell for shell in draft.map.runnable() if shell in shown_shells]
    agreement.record(workspace, agreed_shells)
    text, data = drafts.personal(draft)
    return with_fetches(workspace.repo, Reply(text, data))


@in_workspace
def do_account(workspace: Workspace, args: Namespace) -> Reply:
    """Save the text as the open lesson of a personal map."""
    lesson = accounts.save(
        workspace.repo, workspace.catalog, workspace.stack, args.title, args.text
    )
    return Reply(teaching.saved(workspace.repo, workspace.catalog.map, workspace.learner, lesson))
