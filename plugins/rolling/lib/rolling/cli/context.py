"""`rolling context`, the one inline command of every skill."""

import os
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress

from rolling.authoring import personal
from rolling.cli import agreement
from rolling.cli.boundary import Reply, attempt
from rolling.cli.handlers import in_workspace
from rolling.cli.limits import check_runner_for
from rolling.errors import Refusal
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.learner import profile
from rolling.maps import resolver
from rolling.system import files
from rolling.text import clip, joined, listing, section
from rolling.tutor import checking, doctor, progress
from rolling.tutor.workspace import Workspace
from rolling.views import context, done, page, teaching
from rolling.views.context import Context
from rolling.views.guides import guide

_LIMIT = 24_000  # the host turns much more than this into a preview
_STOP = "Tell the learner the cause and the next step in your own words, and stop there."
_NO_HOOKS = (
    "Rolling Start's hooks are not running in this session, so its guards and its log are off. "
    "Tell the learner once; `rolling doctor` says more."
)


def do_context(args: Namespace) -> Reply:
    """Any exit code but 0 would abort the skill before the model could explain."""
    gather = in_workspace(_gather, needs_map=args.skill != "ticket")
    reply = attempt(lambda: gather(Namespace(**vars(args), sketched=_sketch(args))))
    stop = joined(section("Cannot go on", clip(reply.text, 8000)), section("Now", _STOP))
    return Reply(reply.text if reply.ok else stop, reply.data)


def _sketch(args: Namespace) -> bool:
    """Hooks pass over a clone with no map, so none has seen this session become the tutor."""
    if args.skill in ("start", "ticket") and not resolver.locate(repo := Repo.find()):
        state = Workspace(repo).state
        profile.require_readable_format(state.profile)
        try:
            personal.sketch(Codebase(repo))
        except Refusal:
            if args.skill == "start":  # a ticket can do with no map
                raise
        if session := os.environ.get("CLAUDE_CODE_SESSION_ID"):
            files.write(state.worktree / "tutor", session)
        return True
    return False


def _gather(workspace: Workspace, args: Namespace) -> Reply:
    skills: dict[str, Callable[[], Context]] = {
        "start": lambda: context.start(workspace.repo, workspace.catalog, workspace.learner),
        "next": lambda: context.next_(workspace.catalog, workspace.learner),
        "lesson": lambda: teaching.lesson(workspace.repo, workspace.catalog, workspace.learner),
        "task": lambda: teaching.task(workspace.repo, workspace.catalog, workspace.learner),
        "ticket": lambda: context.ticket(workspace.catalog, workspace.learner),
        "done": lambda: _done(workspace, args),
        "cancel": lambda: context.cancel(workspace.stack),
        "status": lambda: _status(workspace),
        "escalate": lambda: context.escalate(workspace.learner),
        "environment": lambda: teaching.environment(workspace.catalog.map),
        "detour": lambda: ([], guide("detour")),
    }
    if args.skill not in skills:
        raise Refusal(f"There is no skill `{args.skill}`.", f"Choose from {listing(skills)}.")
    workspace.repo.head()
    # With a lesson open, the learner must be able to stop even with no map.
    if not workspace.stack.lessons and workspace.needs_map:
        resolver.require(workspace.repo)
    parts, now = skills[args.skill]()
    # Only a typed command leaves the hooks' mark, and the model can load the others by itself.
    typed = args.skill in ("start", "next", "cancel", "status", "escalate") or (
        args.skill == "done" and not doctor.is_tutor(workspace.state)
    )
    unhooked = typed and not args.sketched and doctor.hooks(workspace.state).ok is False
    with suppress(Refusal):  # nor does a damaged profile stand in the way of stopping
        parts.insert(0, context.preferences(workspace.learner))
    room = _LIMIT - len(now) - sum(map(len, workspace.journal.notices[:20]))
    return Reply(joined(clip(joined(_NO_HOOKS * unhooked, *parts), room), section("Now", now)))


def _done(workspace: Workspace, args: Namespace) -> Context:
    opened = workspace.stack.require_lesson()
    if opened.ticket:
        return done.of_ticket(workspace.repo, workspace.catalog, workspace.learner, opened.ticket)
    if not opened.exercise and not workspace.catalog.lesson(opened.slug).check:
        return done.at_walkthrough(workspace.stack)
    subject, report = (
        checking.work_to_check(workspace.repo, workspace.catalog, workspace.stack),
        None,
    )
    if not agreement.not_agreed(workspace, checking.shells(workspace.catalog, workspace.stack)):
        report = checking.run(
            workspace.catalog,
            workspace.learner,
            check_runner_for(workspace, args, inline=True),
            subject,
        )
    return done.feedback(workspace.repo, workspace.catalog, workspace.learner, subject, report)


def _status(workspace: Workspace) -> Context:
    found, file = (
        progress.progress(workspace.catalog, workspace.learner),
        workspace.state.folder / "progress.html",
    )
    progress.add_sizes(workspace.repo, workspace.catalog, workspace.learner, found)
    files.write(file, page.render(found))
    return context.status(workspace.repo, workspace.catalog, workspace.learner, found, file)
