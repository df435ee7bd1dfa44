"""The verbs for the learner's profile, route, status, export and import."""

from argparse import Namespace
from pathlib import Path

from rolling.cli import goals
from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace
from rolling.cli.page import write_page
from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.git import parking
from rolling.learner import export, profile
from rolling.text import counted, joined, listing, quoted
from rolling.tutor import intake, route
from rolling.tutor.notebook import reading, waiting
from rolling.tutor.progress import progress
from rolling.tutor.workspace import Workspace
from rolling.views import notebook, page, routes
from rolling.views import progress as view


@in_workspace
def do_profile(workspace: Workspace, args: Namespace) -> Reply:
    """Apply any edits to the learner's profile, and show it."""
    map_ = workspace.catalog.map
    learner_profile = workspace.learner.profile
    prose = {}
    if args.background is not None:
        prose["background"] = args.background
    if args.why is not None:
        prose["why"] = args.why
        prose["terms"] = ""  # Those of an earlier goal would mislead.
    if args.terms is not None:
        prose["terms"] = args.terms
    edits_a_list = any([args.region, args.drop, args.knows, args.forget, args.prefers])
    if args.course is not None or prose or edits_a_list:
        intake.set_destination(map_, learner_profile, args.course, args.drop, args.region)
        learner_profile.edit(args.knows, args.forget, args.prefers, **prose)
        profile.save(workspace.state.profile, learner_profile)
        workspace.catalog.record_switch_to_authored_map()
    elif not workspace.state.profile.exists():
        raise Refusal(
            "There is no profile for this clone yet.",
            "Make one with /rolling:start, or with `rolling profile --course NAME`.",
        )

    goal_notes = []
    if "terms" in prose:
        goal_notes = goals.provide_for(workspace, args)
        map_ = workspace.catalog.map
        learner_profile = workspace.learner.profile
    goal_notes += routes.goal_notes(workspace.catalog, learner_profile)

    parts = [view.about(learner_profile), *goal_notes]
    if learner_profile.preferences:
        parts.append(f"Preferences:\n{quoted(learner_profile.preferences)}")
    destination = route.destination(map_, learner_profile)
    if learner_profile.destination or not learner_profile.goal:
        parts.append(f"The destination holds {counted(len(destination), 'lesson')}.")
    parts += view.drift(map_, learner_profile)
    parts += view.unknown_names(workspace.catalog, workspace.learner)
    return Reply(joined(*parts), learner_profile.data())


@in_workspace
def do_route(workspace: Workspace, _: Namespace) -> Reply:
    """List the lessons that can be taken now, best first."""
    map_ = workspace.catalog.map
    learner_profile = workspace.learner.profile
    catalog = workspace.catalog
    for_goal = catalog.for_goal(learner_profile.goal)
    steps = route.route(map_, learner_profile, workspace.stack.ticket, for_goal)
    listed, data = routes.route(catalog, steps)
    notices = view.notices(catalog, workspace.learner)
    outside = routes.outside_destination(catalog, learner_profile)
    return Reply(joined(*notices, *view.drift(map_, learner_profile), listed, outside), data)


@in_workspace
def do_lessons(workspace: Workspace, _: Namespace) -> Reply:
    """List every lesson, with its topics and state."""
    lessons = progress(workspace.catalog, workspace.learner).lessons
    rows = []
    for lesson in lessons:
        facts = f"{lesson.region}, {lesson.depth}, {lesson.mode}"
        row = f"{lesson.slug} [{lesson.state}] {facts}: {lesson.title}"
        if lesson.topics:
            row += f" (topics: {listing(lesson.topics)})"
        rows.append(row)
    return Reply("\n".join(rows), {"lessons": [lesson.dump() for lesson in lessons]})


@in_workspace
def do_status(workspace: Workspace, args: Namespace) -> Reply:
    """Show progress along the route. With `--html`, also write it as a page."""
    page_file = args.html
    if page_file:
        _require_plain_file(page_file)
    status = progress(workspace.catalog, workspace.learner)
    text = joined(
        *view.notices(workspace.catalog, workspace.learner),
        view.text(workspace.repo, status),
        notebook.in_brief(reading.read(workspace.repo, workspace.learner)),
        f"Progress is kept in {workspace.state.folder}.",
    )
    if page_file:
        if page_file.exists() and page.MARK.encode() not in page_file.read_bytes():
            raise Refusal(
                f"{page_file} exists, and is not a progress page.", "Choose another name."
            )
        write_page(workspace, status, page_file)
        text += f"\nThe page is {page_file.resolve()}."

    current = workspace.stack.current
    data = {
        "lesson": current.slug if current else None,
        "paused": [entry.slug for entry in workspace.stack.lessons if entry.paused],
        "branch": current.exercise.branch if current and current.exercise else None,
        "satisfied": status.profile.satisfied,
        "finished": status.profile.finished,
        "map_source": workspace.catalog.map.source,
        "kept": branch.kept_branches(workspace.repo),
        "parked": [work.ref for work in parking.everything(workspace.repo)],
        "next": status.next.slug if status.next else None,
        "state_dir": str(workspace.state.folder),
    }
    return Reply(text, data)


@in_workspace
def do_export(workspace: Workspace, args: Namespace) -> Reply:
    """Write the learner's progress to one file."""
    _require_plain_file(args.file)
    try:
        name = workspace.catalog.map.name
    except Refusal:  # Progress can be exported even if the map is broken or gone.
        name = ""
    waiting.release(workspace.repo, workspace.state)
    names = export.write(workspace.state, args.file, name, args.for_author)
    holding = listing(names, most=20) or "nothing, as there is nothing yet"
    text = f"Wrote {args.file}, holding: {holding}."
    if workspace.stack.lessons and not args.for_author:
        text += "\nOpen lessons and their branches stay in this clone."
    return Reply(text, {"files": names})


@in_workspace
def do_import(workspace: Workspace, args: Namespace) -> Reply:
    """Merge an export into this clone's progress."""
    _require_plain_file(args.file)
    merged = export.merge(workspace.state, args.file)
    lines = [f"Imported {args.file}: {counted(merged.changed, 'file')} added or added to."]
    lines += [f"This clone has its own {name}, which was kept." for name in merged.kept]
    if merged.export_is_newer is not None:
        side = "export's" if merged.export_is_newer else "clone's"
        lines.append(f"The {side} destination is the newer, so it stands. Progress is joined.")
    return Reply("\n".join(lines))


def _require_plain_file(file: Path) -> None:
    """Refuse a pipe or a device, which could keep the clone locked for ever."""
    if file.exists() and not (file.is_file() or file.is_dir()):
        raise Refusal(f"{file} is a pipe or a device.", "Name an ordinary file.")
