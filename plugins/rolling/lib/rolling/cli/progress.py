"""The verbs about the learner as a whole: their profile, their route, and taking those along."""

from argparse import Namespace
from pathlib import Path

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace
from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.git import parking
from rolling.learner import export, profile
from rolling.system import files
from rolling.text import joined, listing, quoted
from rolling.tutor import intake, route
from rolling.tutor.progress import add_sizes, progress
from rolling.tutor.workspace import Workspace
from rolling.views import page
from rolling.views import progress as view


@in_workspace
def do_profile(workspace: Workspace, args: Namespace) -> Reply:
    map_, learner = workspace.catalog.map, workspace.learner.profile
    prose = {key: text for key in ("background", "why") if (text := vars(args)[key]) is not None}
    lists = (args.region, args.drop, args.knows, args.forget, args.prefers)
    if args.course is not None or prose or any(lists):
        intake.set_destination(map_, learner, args.course, args.drop, args.region)
        learner.edit(args.knows, args.forget, args.prefers, **prose)
        profile.save(workspace.state.profile, learner)
        workspace.catalog.leave_earlier_map()
    elif not workspace.state.profile.exists():
        raise Refusal(
            "There is no profile for this clone yet.",
            "Make one with /rolling:start, or with `rolling profile --course NAME`.",
        )
    size = f"The destination holds {len(route.destination(map_, learner))} lesson(s)."
    notes = [*view.drift(map_, learner), *view.unknown_names(workspace.catalog, workspace.learner)]
    prefers = learner.preferences and f"Preferences:\n{quoted(learner.preferences)}"
    return Reply(joined(view.about(learner), prefers, size, *notes), learner.data())


@in_workspace
def do_route(workspace: Workspace, _: Namespace) -> Reply:
    map_, learner = workspace.catalog.map, workspace.learner.profile
    steps = route.route(map_, learner, workspace.stack.ticket)
    text = "\n".join(f"{n}. {step.slug}: {step.reason}" for n, step in enumerate(steps, 1))
    text = text or "No lesson is left in the destination. /rolling:start can widen it."
    data = {"lessons": [step.dump() for step in steps]}
    return Reply(
        joined(
            *view.notices(workspace.catalog, workspace.learner), *view.drift(map_, learner), text
        ),
        data,
    )


@in_workspace
def do_lessons(workspace: Workspace, _: Namespace) -> Reply:
    found = progress(workspace.catalog, workspace.learner).lessons
    rows = [
        f"{x.slug} [{x.state}] {x.region}, {x.depth}, {x.mode}: {x.title}"
        + (f" (topics: {listing(x.topics)})" if x.topics else "")
        for x in found
    ]
    return Reply("\n".join(rows), {"lessons": [lesson.dump() for lesson in found]})


@in_workspace
def do_status(workspace: Workspace, args: Namespace) -> Reply:
    if args.html:
        _require_plain_file(args.html)
    found, current, folder = (
        progress(workspace.catalog, workspace.learner),
        workspace.stack.current,
        workspace.state.folder,
    )
    text = joined(
        *view.notices(workspace.catalog, workspace.learner),
        view.text(workspace.repo, found),
        f"Progress is kept in {folder}.",
    )
    if file := args.html:
        if file.exists() and page.MARK.encode() not in file.read_bytes():
            raise Refusal(f"{file} exists, and is not a progress page.", "Choose another name.")
        add_sizes(workspace.repo, workspace.catalog, workspace.learner, found)
        files.write(file, page.render(found))
        text += f"\nThe page is {file.resolve()}."
    data = {
        "lesson": current and current.slug,
        "paused": [entry.slug for entry in workspace.stack.lessons if entry.paused],
        "branch": current and current.exercise and current.exercise.branch,
        "satisfied": found.profile.satisfied,
        "finished": found.profile.finished,
        "map_source": workspace.catalog.map.source,
        "kept": branch.kept_branches(workspace.repo),
        "parked": [work.ref for work in parking.everything(workspace.repo)],
        "next": found.next and found.next.slug,
        "state_dir": str(folder),
    }
    return Reply(text, data)


@in_workspace
def do_export(workspace: Workspace, args: Namespace) -> Reply:
    _require_plain_file(args.file)
    try:
        name = workspace.catalog.map.name
    except Refusal:  # progress can always be taken out
        name = ""
    names = export.write(workspace.state, args.file, name, args.for_author)
    holding = listing(names, 20) or "nothing, as there is nothing yet"
    text = f"Wrote {args.file}, holding: {holding}."
    if workspace.stack.lessons and not args.for_author:
        text += "\nOpen lessons and their branches stay in this clone."
    return Reply(text, {"files": names})


@in_workspace
def do_import(workspace: Workspace, args: Namespace) -> Reply:
    _require_plain_file(args.file)
    merged = export.merge(workspace.state, args.file)
    said = [f"Imported {args.file}: {merged.changed} file(s) added or added to."]
    said += [f"This clone has its own {name}, which was kept." for name in merged.kept]
    if merged.export_is_newer is not None:
        side = "export's" if merged.export_is_newer else "clone's"
        said.append(f"The {side} destination is the newer, so it stands. Progress is joined.")
    return Reply("\n".join(said))


def _require_plain_file(file: Path) -> None:
    """Refuse a pipe or a device, which could keep the clone locked for ever."""
    if file.exists() and not (file.is_file() or file.is_dir()):
        raise Refusal(f"{file} is a pipe or a device.", "Name an ordinary file.")
