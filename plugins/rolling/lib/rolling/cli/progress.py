"""Handlers."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict
from difflib import get_close_matches

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace, lines
from rolling.errors import Refusal
from rolling.learner import export, profile
from rolling.maps.model import DEPTHS
from rolling.system import files
from rolling.text import joined, listing, nearest
from rolling.tutor import (
    intake,
    progress,
    route,
)
from rolling.tutor.workspace import Workspace
from rolling.views import page


@in_workspace
def do_profile(desk: Workspace, args: Namespace) -> Reply:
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


@in_workspace
def do_route(desk: Workspace, _: Namespace) -> Reply:
    steps = route.route(desk.map, desk.profile)
    text = "\n".join(f"{n}. {step.slug}: {step.reason}" for n, step in enumerate(steps, 1))
    text = text or "No lesson is left in the destination. /rolling:start can widen it."
    notes = [*desk.map.notices, *intake.drift(desk.map, desk.profile)]
    return Reply(joined(*notes, text), {"lessons": [asdict(step) for step in steps]})


@in_workspace
def do_lessons(desk: Workspace, _: Namespace) -> Reply:
    found = progress.progress(desk).lessons
    rows = [
        f"{x.slug} [{x.state}] {x.region}, {x.depth}, {x.mode}: {x.title}"
        + (f" (topics: {listing(x.topics)})" if x.topics else "")
        for x in found
    ]
    return Reply("\n".join(rows), {"lessons": [asdict(lesson) for lesson in found]})


@in_workspace
def do_status(desk: Workspace, args: Namespace) -> Reply:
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


@in_workspace
def do_export(desk: Workspace, args: Namespace) -> Reply:
    try:
        name = desk.map.name
    except Refusal:  # progress can always be taken out
        name = ""
    held = export.write(desk.state, args.file, name, args.for_author)
    text = f"Wrote {args.file}, holding: {listing(held, 20) or 'nothing, as there is nothing yet'}."
    if desk.stack and not args.for_author:
        text += "\nOpen lessons and their branches stay in this clone."
    return Reply(text, {"files": held})


@in_workspace
def do_import(desk: Workspace, args: Namespace) -> Reply:
    merged = export.merge(desk.state, args.file)
    said = [f"Imported {args.file}: {merged.changed} file(s) added or added to."]
    said += [f"This clone has its own {name}, which was kept." for name in merged.kept]
    if merged.theirs_newer is not None:
        side = "export's" if merged.theirs_newer else "clone's"
        said.append(f"The {side} destination is the newer, so it stands. Progress is joined.")
    return lines(said)
