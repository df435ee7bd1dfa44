"""`rolling context`, the one inline command of every skill."""

from __future__ import annotations

from argparse import Namespace

from rolling.cli.bench import bench_for
from rolling.cli.boundary import Reply, attempt
from rolling.cli.handlers import in_workspace
from rolling.errors import Refusal
from rolling.exercises.check_runner import RUN_LIMIT
from rolling.maps import resolver
from rolling.text import clip, joined, listing, section
from rolling.tutor import doctor
from rolling.tutor.workspace import Workspace
from rolling.views import context, done

_LIMIT = 24_500  # the host turns much more than this into a preview
_SKILLS: dict[str, context.Context] = {
    "start": context.start,
    "next": context.next_,
    "lesson": context.lesson,
    "task": context.task,
    "done": done.done,
    "cancel": context.cancel,
    "status": context.status,
    "escalate": context.escalate,
}
_STOP = "Tell the learner the cause and the next step in your own words, and stop there."
_NO_HOOKS = (
    "Rolling Start's hooks are not running in this session, so its guards and its log are off. "
    "Tell the learner once; `rolling doctor` says more."
)


def do_context(args: Namespace) -> Reply:
    """Any exit code but 0 would abort the skill before the model could explain."""
    reply = attempt(lambda: in_workspace(_gather)(args))
    if not reply.ok:
        reply.text = joined(section("Cannot go on", clip(reply.text, 8000)), section("Now", _STOP))
    body, heading, now = reply.text.rpartition("\n\n## Now\n")
    if len(reply.text) > _LIMIT:
        reply.text = (
            clip(body, _LIMIT - len(now) - 20) + heading + now if body else clip(now, _LIMIT)
        )
    return Reply(reply.text, reply.data)


def _gather(desk: Workspace, args: Namespace) -> Reply:
    if args.skill not in _SKILLS:
        raise Refusal(f"There is no skill `{args.skill}`.", f"Choose from {listing(_SKILLS)}.")
    desk.repo.head()
    if not desk.stack:  # with a lesson open, the learner must be able to stop even with no map
        resolver.require(desk.repo)
    bench = bench_for(desk, None, quiet=True)
    bench.keep_within(RUN_LIMIT)
    parts = _SKILLS[args.skill](desk, bench)
    # Only a typed command leaves the hooks' mark, and the model can load these two by itself.
    unhooked = args.skill not in ("lesson", "task") and doctor.hooks(desk).ok is False
    return Reply(joined(_NO_HOOKS * unhooked, *parts))
