"""Handles a new goal: records the tests that match it, and drafts a lesson if none covers it."""

from __future__ import annotations

from argparse import Namespace

from rolling.authoring import goal_detours, personal
from rolling.authoring.draft.fitting import Keeping
from rolling.authoring.draft.sampling import InPlaceRunner, Sampler
from rolling.cli import agreement
from rolling.cli.boundary import progress
from rolling.cli.limits import check_runner_for
from rolling.exercises.branches import branch
from rolling.exercises.running import checks
from rolling.git import worktree
from rolling.maps.model import Source
from rolling.tutor import intake
from rolling.tutor.workspace import Workspace


def provide_for(workspace: Workspace, args: Namespace) -> list[str]:
    """Make sure that a lesson covers the learner's goal, and return the notes for the reply."""
    repo = workspace.repo
    map_ = workspace.catalog.map
    profile = workspace.learner.profile
    if branch.is_ours(repo.branch() or "") or worktree.under_way(repo):
        return ["No lesson was drafted for this goal, as this is not today's code. Give it later."]
    if map_.source is Source.PERSONAL:
        _record(workspace, args)
        personal.renew(repo, wishes(workspace))
        intake.follow_course(workspace.state, map_, workspace.reread_map())
        return []

    goal_detours.remove_unused(workspace.catalog.detours, intake.in_use(workspace.state))
    if map_.regions and goal_detours.is_needed(repo, map_, profile.goal):
        _record(workspace, args)
        region = next(
            name for name in [*profile.destination, *map_.regions] if name in map_.regions
        )
        goal_detours.write(repo, map_, profile.goal, workspace.state.detours, region)
    workspace.reread_map()
    return []


def wishes(workspace: Workspace) -> personal.Wishes:
    """Return what a draft of the personal map must respect."""
    profile = workspace.learner.profile
    picked = intake.picked_regions(personal.as_it_stands(workspace.repo), profile)
    return personal.Wishes(profile.goal, Keeping(intake.in_use(workspace.state), picked))


def in_place_runner(workspace: Workspace, args: Namespace) -> InPlaceRunner:
    """Return a runner for a draft's recording, with this call's time limits."""
    usual = check_runner_for(workspace, args, from_skill=True)
    return InPlaceRunner(
        usual.repo, usual.journal, usual.folder, usual.clock, progress, workers=usual.workers
    )


def _record(workspace: Workspace, args: Namespace) -> None:
    """Record the goal's tests with the commands that have been agreed to, and with no other."""
    map_ = workspace.catalog.map
    unagreed = agreement.not_agreed(workspace, map_.commands.values())
    commands = checks.commands_of(map_)
    agreed = {key: command for key, command in commands.items() if command.shell not in unagreed}
    if agreed:
        sampler = Sampler(in_place_runner(workspace, args), map_, agreed)
        sampler.record_for_goal(workspace.learner.profile.goal)
