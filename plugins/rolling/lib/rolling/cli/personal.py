"""The verbs of a personal map."""

import os
from argparse import Namespace
from functools import partial

from rolling.authoring import personal, revising
from rolling.authoring.draft.trials import Trials
from rolling.cli import agreement, goals
from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace, with_fetches
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.learner import profile
from rolling.maps.model import Source
from rolling.tutor import accounts, doctor, intake
from rolling.tutor.workspace import Workspace
from rolling.views import drafts, routes, teaching


def do_draft(args: Namespace) -> Reply:
    """Draft a personal map from a run of its test command.

    This takes no lock, since the lock is a file in the git directory, and the clone is left alone.
    """
    workspace = Workspace(Repo.find())
    profile.require_readable_format(workspace.state.profile)
    before = personal.as_it_stands(workspace.repo)
    trials = Trials(goals.in_place_runner(workspace, args), partial(agreement.show, workspace))
    prompted = doctor.is_tutor(workspace.state)
    wishes = goals.wishes(workspace)
    draft = personal.draft(workspace.repo, args.test, trials, wishes, prompted=prompted)
    intake.follow_course(workspace.state, before, draft.map)

    shown_shells = workspace.state.take_shown()
    if not os.environ.get("CLAUDE_CODE_SESSION_ID"):  # In a terminal, typing the verb agrees.
        shown_shells += [trial.shell for trial in draft.preflight.tried]
        if draft.preflight.tried:  # The checks were shown with those.
            shown_shells += draft.map.also_verify_shells
    agreed_shells = [shell for shell in draft.map.runnable() if shell in shown_shells]
    agreement.record(workspace, agreed_shells)
    workspace.reread_map()
    goal_route = routes.for_goal(workspace.catalog, workspace.learner.profile)
    text, data = drafts.personal(draft, goal_route)
    return with_fetches(workspace.repo, Reply(text, data))


@in_workspace
def do_revise(workspace: Workspace, args: Namespace) -> Reply:
    """Retitle, merge, drop and add lessons of a personal map."""
    map_ = workspace.catalog.map
    if map_.source is not Source.PERSONAL:
        raise Refusal(
            "This is an author's map, which only its author edits.",
            "`rolling detour` saves a lesson for this learner.",
        )
    if not (args.title or args.merge or args.drop or args.add):
        advice = "Give `--title`, `--merge`, `--drop` or `--add`, each as often as you like."
        raise Refusal("There is nothing to revise.", advice)
    revision = revising.Revision(args.title, args.merge, args.drop, args.add)
    destination = workspace.learner.profile.destination
    in_use = intake.in_use(workspace.state)
    goal = workspace.learner.profile.goal
    revised = revising.revise(workspace.repo, map_, revision, in_use, destination, goal)

    lessons = workspace.reread_map().lessons
    for opened in workspace.stack.lessons:
        if opened.slug in revised.retitled:
            opened.title = lessons[opened.slug].title
            workspace.stack.save()
    text, data = drafts.revised(revised)
    return Reply(text, data)


@in_workspace
def do_account(workspace: Workspace, args: Namespace) -> Reply:
    """Save the text as the open lesson of a personal map."""
    lesson = accounts.save(
        workspace.repo, workspace.catalog, workspace.stack, args.title, args.text
    )
    return Reply(teaching.saved(workspace.repo, workspace.catalog.map, workspace.learner, lesson))
