"""`rolling diff`, apart from the exercise's other verbs since it is quick and they import much."""

from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace
from rolling.exercises import branch
from rolling.tutor.workspace import Workspace
from rolling.views import diffs


@in_workspace
def do_diff(workspace: Workspace, _: Namespace) -> Reply:
    if ticket := workspace.require_lesson().ticket:
        from rolling.tutor.tickets import look
        from rolling.views.tickets import change

        text, paths = change(workspace, look(workspace, ticket), diffs.MOST)
        return Reply(text, {"files": paths})
    repo, exercise = workspace.repo, workspace.require_exercise()[1]
    seen = dict(exercise.made_here)
    text, paths = diffs.change(repo, exercise, branch.work(repo, exercise), diffs.MOST)
    if seen != exercise.made_here:
        workspace.save()
    return Reply(text, {"files": paths})
