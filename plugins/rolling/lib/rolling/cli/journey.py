"""The verbs for finding one's way: the profile, the route, and opening and ending lessons."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict
from difflib import get_close_matches
from pathlib import Path

from rolling.cli.boundary import CommandLine, Reply
from rolling.cli.handlers import add_text, in_workspace, lines
from rolling.errors import Refusal
from rolling.learner import profile
from rolling.maps.model import DEPTHS
from rolling.system import files
from rolling.text import joined, listing, nearest
from rolling.tutor import detours, intake, lessons, progress, route
from rolling.tutor.workspace import Workspace
from rolling.views import page


def register(cli: CommandLine) -> None:
    parser = cli.verb(
        "profile", in_workspace(_profile), "edit the profile, or validate and show it"
    )
    parser.add_argument("--course", metavar="NAME", help="take this course as the destination")
    for flag, metavar, summary in (
        ("--region", "R=DEPTH", "add a region, or change its depth"),
        ("--drop", "R", "take a region out"),
        ("--knows", "TOPIC", "something that the learner knows already"),
        ("--forget", "TOPIC", "take a topic out of what they know, and out of their gaps"),
        ("--prefers", "TEXT", "add a preference, such as no quizzes"),
    ):
        parser.add_argument(flag, metavar=metavar, action="append", default=[], help=summary)
    parser.add_argument("--background", metavar="TEXT", help="what they have worked with")
    parser.add_argument("--why", metavar="TEXT", help="why this destination")
    cli.verb("route", in_workspace(_route), "the reachable lessons, best first")
    cli.verb("lessons", in_workspace(_lessons), "every lesson, with its topics and state")
    parser = cli.verb("status", in_workspace(_status), "progress along the route")
    parser.add_argument("--html", metavar="FILE", type=Path, help="also write it as a page")
    parser = cli.verb("open", in_workspace(_open), "open a lesson, pausing any other")
    parser.add_argument("slug")
    parser.add_argument("--reason", default="", help="why this one, for the evidence")
    cli.verb("skip", in_workspace(_skip), "mark a lesson as already known").add_argument("slug")
    parser = cli.verb("detour", in_workspace(_detour, reads_text=True), "write and open a detour")
    parser.add_argument("--title", required=True)
    parser.add_argument("--topic", action="append", required=True, help="the gap that it fills")
    parser.add_argument("--region", help="by default, the open lesson's")
    add_text(parser)
    cli.verb("close", in_workspace(_close), "finish the lesson, keep the work and go home")
    cli.verb("pause", in_workspace(_pause), "keep the work and go home for now")
    parser = cli.verb("cancel", in_workspace(_cancel), "stop, keep the work and mark nothing")
    parser.add_argument("slug", nargs="?", help="by default, the newest")
    parser = cli.verb("resume", in_workspace(_resume), "come back to a lesson")
    parser.add_argument("slug", nargs="?", help="by default, the newest")


def _profile(desk: Workspace, args: Namespace) -> Reply:
    map_, learner = desk.map, desk.profile
    prose = {key: text for key in ("background", "why") if (text := vars(args)[key]) is not None}
    lists = (args.region, args.drop, args.knows, args.forget, args.prefers)
    if bare := next((pair for pair in args.region if "=" not in pair), None):
        raise Refusal(
            f"`--region {bare}` has no depth. Nothing was changed.",
            f"Write it as `--region {bare}=DEPTH`, with one of: {listing(DEPTHS)}.",
        )
    if args.course is not None or prose or any(lists):
        intake.set_destination(map_, learner, args.course, args.drop, args.region)
        learner.edit(args.knows, args.forget, args.prefers, **prose)
        profile.save(desk.state.profile, learner)
    elif not desk.state.profile.exists():
        raise Refusal(
            "There is no profile for this clone yet.",
            "Make one with /rolling:start, or with `rolling profile --course NAME`.",
        )
    size = f"The destination holds {len(route.destination(map_, learner))} lesson(s)."
    notes = [*intake.drift(map_, learner), *_slips(desk, learner)]
    return Reply(joined(progress.about(learner), size, *notes), asdict(learner))


def _slips(desk: Workspace, learner: profile.Profile) -> list[str]:
    """Names that match nothing, and so do nothing. They are kept, as the map may have changed."""
    taught = desk.map.lessons.values()
    topics = {profile.topic(each) for x in taught for each in (*x.assumes, *x.topics)}
    # People know much that no lesson mentions, so only a near miss is a slip.
    near = [x for x in learner.knows if get_close_matches(x, topics, cutoff=0.85)]
    named = (
        ("course", filter(None, [learner.course]), {each.name for each in desk.map.courses}),
        ("lesson", learner.satisfied, {*desk.map.lessons, *desk.detours}),
        ("topic", near, topics),
    )
    return [
        f"The map has no {what} `{name}`.{nearest(name, known)}"
        for what, names, known in named
        for name in names
        if name not in known
    ]


def _route(desk: Workspace, _: Namespace) -> Reply:
    steps = route.route(desk.map, desk.profile)
    text = "\n".join(f"{n}. {step.slug}: {step.reason}" for n, step in enumerate(steps, 1))
    text = text or "No lesson is left in the destination. /rolling:start can widen it."
    notes = [*desk.map.notices, *intake.drift(desk.map, desk.profile)]
    return Reply(joined(*notes, text), {"lessons": [asdict(step) for step in steps]})


def _lessons(desk: Workspace, _: Namespace) -> Reply:
    found = progress.progress(desk).lessons
    rows = [
        f"{x.slug} [{x.state}] {x.region}, {x.depth}, {x.mode}: {x.title}"
        + (f" (topics: {listing(x.topics)})" if x.topics else "")
        for x in found
    ]
    return Reply("\n".join(rows), {"lessons": [asdict(lesson) for lesson in found]})


def _status(desk: Workspace, args: Namespace) -> Reply:
    found, current = progress.progress(desk), desk.current
    text = joined(*desk.map.notices, found.text(), f"Progress is kept in {desk.state.folder}.")
    if args.html:
        if args.html.exists() and page.MARK.encode() not in args.html.read_bytes():
            raise Refusal(
                f"{args.html} exists, and is not a progress page.", "Choose another name."
            )
        files.write(args.html, page.render(found))
        text += f"\nThe page is {args.html.resolve()}."
    data = {
        "lesson": current.slug if current else None,
        "paused": [entry.slug for entry in desk.stack if entry.paused],
        "branch": current.exercise.branch if current and current.exercise else None,
        "satisfied": found.profile.satisfied,
        "next": next((x.slug for x in found.lessons if x.state == "next"), None),
        "state_dir": str(desk.state.folder),
    }
    return Reply(text, data)


def _open(desk: Workspace, args: Namespace) -> Reply:
    desk.repo.head()
    return lines(lessons.open_lesson(desk, desk.lesson(args.slug), args.reason))


def _skip(desk: Workspace, args: Namespace) -> Reply:
    said = lessons.skip(desk, desk.lesson(args.slug))
    after = [x for x in progress.progress(desk).lessons if x.state == "next" and not desk.current]
    return lines(said + [f"Next on the route: {x.slug}: {x.title}. {x.reason}" for x in after])


def _detour(desk: Workspace, args: Namespace) -> Reply:
    return lines(detours.take(desk, args.title, args.topic, args.region, args.text))


def _close(desk: Workspace, _: Namespace) -> Reply:
    return lines(lessons.close(desk))


def _pause(desk: Workspace, _: Namespace) -> Reply:
    return lines(lessons.pause(desk))


def _cancel(desk: Workspace, args: Namespace) -> Reply:
    return lines(lessons.cancel(desk, args.slug))


def _resume(desk: Workspace, args: Namespace) -> Reply:
    return lines(lessons.resume(desk, args.slug))
