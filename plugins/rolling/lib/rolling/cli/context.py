"""`rolling context`, the one inline command of every skill.

Its shape comes from how Claude Code treats a skill's inline commands:

- It runs them concurrently. So each skill has only this one, which gives the diff and the checks
  of one tree.
- It aborts the skill on a non-zero exit, before the model can explain. So this always exits 0.
- It sends a command to the background at 120 seconds, and starts the turn without it. So this ends
  within 100, and leaves unfinished checks as the tutor's first action.
- It replaces about 30,000 characters of output with a preview. So this stays under 25,000, and
  says what it cut.
- It pastes `$ARGUMENTS` into the shell unquoted. So this takes nothing that the user typed.
- It shows them to no hook. So this runs none of the map's commands until those are agreed to.
"""

import json
import os
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from rolling import json_objects
from rolling.authoring import personal
from rolling.cli import agreement
from rolling.cli.boundary import Reply, attempt
from rolling.cli.handlers import MOST_NOTICES, in_workspace
from rolling.cli.limits import check_runner_for
from rolling.cli.page import write_page
from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.running.check_runner import Unfinished
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.learner import profile
from rolling.maps import resolver
from rolling.maps.model import Lesson
from rolling.recording.reach import Reach
from rolling.system import files
from rolling.text import clip, joined, listing, section
from rolling.tutor import checking, doctor, progress, walkthroughs
from rolling.tutor.workspace import Workspace
from rolling.views import context, done, teaching
from rolling.views import walkthroughs as walkthrough_view
from rolling.views.context import Context
from rolling.views.guides import guide
from rolling.views.material import Spoiler

_STOP = "Tell the learner the cause and the next step in your own words, and stop there."
_NO_HOOKS = (
    "Rolling Start's hooks are not running in this session, so its guards and its log are off. "
    "Tell the learner once; `rolling doctor` says more."
)
_MOST_REPLY_LENGTH = 24_000  # Claude Code replaces a much longer output with a preview.
_MOST_ERROR_LENGTH = 8000
_LONGEST_TRACE_SECONDS = 60  # The rest of a walkthrough's context takes time too.
# The model cannot load these skills by itself, so the user has typed them.
_TYPED_SKILLS = ("start", "next", "cancel", "status", "escalate", "trace")


def do_context(args: Namespace) -> Reply:
    """Return what a skill needs to know.

    The reply is always a success, since any exit code but 0 would abort the skill before the model
    could explain what went wrong.
    """
    gather = in_workspace(_gather, needs_map=args.skill != "ticket")

    def sketch_and_gather() -> Reply:
        args.had_no_map = _sketch_map_if_missing(args.skill)
        return gather(args)

    reply = attempt(sketch_and_gather)
    if reply.ok:
        return reply
    error = section("Cannot go on", clip(reply.text, _MOST_ERROR_LENGTH))
    return Reply(joined(error, section("Now", _STOP)), reply.data)


def _sketch_map_if_missing(skill: str) -> bool:
    """Sketch a personal map if the skill can begin without a map. Return whether there was none."""
    if skill not in ("start", "ticket", "trace"):
        return False
    repo = Repo.find()
    if resolver.locate(repo):
        return False
    state = Workspace(repo).state
    profile.require_readable_format(state.profile)
    try:
        personal.sketch(Codebase(repo))
    except Refusal:
        if skill != "ticket":  # A ticket can do without a map.
            raise
    _record_role(state.worktree, skill)
    return True


def _record_role(folder: Path, skill: str) -> None:
    """Record what `hooks/rules/role.py` would have, since hooks ignore a clone with no map."""
    session = os.environ.get("CLAUDE_CODE_SESSION_ID")
    if not session:
        return
    if skill == "trace":
        notes_file = folder / "notes" / f"{os.path.basename(session)}.json"
        files.write(notes_file, json.dumps({**json_objects.read(notes_file), "trace": True}))
    else:
        files.write(folder / "tutor", session)


def _gather(workspace: Workspace, args: Namespace) -> Reply:
    """Build the skill's context, and cut it to fit in one reply."""
    builders = _context_builders(workspace, args)
    if args.skill not in builders:
        raise Refusal(f"There is no skill `{args.skill}`.", f"Choose from {listing(builders)}.")
    workspace.repo.head()  # This refuses a clone that has no commit.
    # With a lesson open, the learner must be able to stop even with no map.
    if not workspace.stack.lessons and workspace.needs_map:
        resolver.require(workspace.repo)

    parts, next_step = builders[args.skill]()
    warning = _NO_HOOKS if _hooks_are_off(workspace, args) else ""
    with suppress(Refusal):  # A damaged profile must not keep the learner from stopping either.
        parts.insert(0, context.preferences(workspace.learner))

    notices_length = sum(len(notice) for notice in workspace.journal.notices[:MOST_NOTICES])
    room = _MOST_REPLY_LENGTH - len(next_step) - notices_length
    body = clip(joined(warning, *parts), room)
    return Reply(joined(body, section("Now", next_step)))


def _context_builders(workspace: Workspace, args: Namespace) -> dict[str, Callable[[], Context]]:
    """Return the function that builds each skill's context."""
    return {
        "start": lambda: context.start(workspace.repo, workspace.catalog, workspace.learner),
        "next": lambda: context.next_(workspace.catalog, workspace.learner),
        "lesson": lambda: _lesson_context(workspace, args),
        "task": lambda: teaching.task(workspace.repo, workspace.catalog, workspace.learner),
        "ticket": lambda: context.ticket(workspace.catalog, workspace.learner),
        "trace": lambda: context.trace(workspace.catalog, workspace.learner),
        "done": lambda: _done_context(workspace, args),
        "cancel": lambda: context.cancel(workspace.stack),
        "status": lambda: _status_context(workspace),
        "escalate": lambda: context.escalate(workspace.learner),
        "environment": lambda: teaching.environment(workspace.catalog.map),
        "detour": lambda: ([], guide("detour")),
    }


def _hooks_are_off(workspace: Workspace, args: Namespace) -> bool:
    """Return whether the hooks should have seen this skill begin, and did not."""
    # Hooks write their marker file only when the user types the skill's command.
    was_typed = args.skill in _TYPED_SKILLS
    if args.skill == "done":
        was_typed = not doctor.is_tutor(workspace.state)
    if not was_typed or args.had_no_map:
        return False
    return doctor.hooks(workspace.state).ok is False


def _lesson_context(workspace: Workspace, args: Namespace) -> Context:
    flow = partial(_flow_text, workspace, args)
    return teaching.lesson(workspace.repo, workspace.catalog, workspace.learner, flow)


def _flow_text(
    workspace: Workspace,
    args: Namespace,
    lesson: Lesson,
    taken_out: set[str],
    hidden: list[Spoiler],
) -> str:
    """Run the test that shows a lesson if its command is agreed to, and describe the flow."""
    map_ = workspace.catalog.map
    reach = Reach(workspace.repo, map_.never_run)
    test = walkthroughs.test_for(reach, lesson, workspace.learner.profile.goal)
    is_at_home = not branch.is_ours(workspace.repo.branch() or "")
    if not test or not is_at_home or agreement.not_agreed(workspace, map_.commands.values()):
        return walkthrough_view.without_run(reach, lesson, test, obstacle="")
    check_runner = check_runner_for(workspace, args, from_skill=True)
    check_runner.clock.limit = min(check_runner.clock.limit, _LONGEST_TRACE_SECONDS)
    try:
        shown = walkthroughs.run(check_runner, map_, workspace.learner, lesson, test)
    except Unfinished:
        return walkthrough_view.without_run(reach, lesson, test, obstacle="")
    except Refusal as refusal:
        return walkthrough_view.without_run(reach, lesson, test, refusal.cause)
    profile = workspace.learner.profile
    to_predict = walkthroughs.prediction(reach.working, shown, profile, taken_out)
    return walkthrough_view.of_run(reach, shown, to_predict, hidden)


def _done_context(workspace: Workspace, args: Namespace) -> Context:
    """Run the checks if their commands are agreed to, and return the context for feedback."""
    opened = workspace.stack.require_lesson()
    if opened.ticket:
        return done.of_ticket(workspace.repo, workspace.catalog, workspace.learner, opened.ticket)
    if not opened.exercise and not workspace.catalog.lesson(opened.slug).check:
        return done.at_walkthrough(workspace.stack)

    submission = checking.work_to_check(workspace.repo, workspace.catalog, workspace.stack)
    shells = checking.commands_to_agree(workspace.catalog, workspace.stack)
    report = None
    if not agreement.not_agreed(workspace, shells):
        check_runner = check_runner_for(workspace, args, from_skill=True)
        report = checking.run(
            workspace.catalog, workspace.learner, check_runner, submission, from_skill=True
        )
    return done.feedback(workspace.repo, workspace.catalog, workspace.learner, submission, report)


def _status_context(workspace: Workspace) -> Context:
    """Write the progress page, and return the context that points to it."""
    status = progress.progress(workspace.catalog, workspace.learner)
    page_file = workspace.state.folder / "progress.html"
    write_page(workspace, status, page_file)
    return context.status(workspace.repo, workspace.catalog, workspace.learner, status, page_file)
