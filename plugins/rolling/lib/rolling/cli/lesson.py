"""The verbs that open and end lessons, and write in their record."""

from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace
from rolling.text import joined, listing
from rolling.tutor import detours, lessons, notes, progress
from rolling.tutor.workspace import Workspace
from rolling.views import escalation
from rolling.views import lessons as view
from rolling.views.progress import DROP_GAP


@in_workspace
def do_open(workspace: Workspace, args: Namespace) -> Reply:
    """Open the named lesson, or else the first on the route."""
    workspace.repo.head()  # This refuses a clone that has no commit.
    workspace.catalog.record_switch_to_authored_map()
    if args.slug:
        lesson = workspace.catalog.lesson(args.slug)
        events = lessons.open_lesson(
            workspace.journal, workspace.catalog, workspace.learner, lesson, args.reason
        )
    else:
        events = lessons.open_next(
            workspace.journal, workspace.catalog, workspace.learner, args.reason
        )
    return Reply(view.events(workspace.repo, workspace.stack, events))


@in_workspace
def do_skip(workspace: Workspace, args: Namespace) -> Reply:
    """Mark a lesson as already known, and name the next one if none is open."""
    lesson = workspace.catalog.lesson(args.slug)
    events = lessons.skip(workspace.journal, workspace.catalog, workspace.learner, lesson)
    text = view.events(workspace.repo, workspace.stack, events)
    if not workspace.stack.current:
        upcoming = progress.progress(workspace.catalog, workspace.learner).next
        if upcoming:
            text += f"\nNext on the route: {upcoming.slug}: {upcoming.title}. {upcoming.reason}"
    return Reply(text)


@in_workspace
def do_detour(workspace: Workspace, args: Namespace) -> Reply:
    """Write a short lesson that fills a gap, and open it."""
    events = detours.take(
        workspace.journal,
        workspace.catalog,
        workspace.learner,
        args.title,
        args.topic,
        args.region,
        args.text,
    )
    return Reply(view.events(workspace.repo, workspace.stack, events))


@in_workspace
def do_close(workspace: Workspace, _: Namespace) -> Reply:
    """Finish the open lesson, keep its work and go home."""
    events = lessons.close(workspace.journal, workspace.catalog, workspace.learner)
    data = {"finish": events[0].finish, "catches": events[0].catches}
    return Reply(view.events(workspace.repo, workspace.stack, events), data)


@in_workspace
def do_pause(workspace: Workspace, _: Namespace) -> Reply:
    """Keep the open lesson's work, and go home until it is resumed."""
    events = lessons.pause(workspace.journal, workspace.learner)
    return Reply(view.events(workspace.repo, workspace.stack, events))


@in_workspace
def do_cancel(workspace: Workspace, args: Namespace) -> Reply:
    """Stop a lesson and keep its work, without marking it as done."""
    events = lessons.cancel(workspace.journal, workspace.catalog, workspace.learner, args.slug)
    return Reply(view.events(workspace.repo, workspace.stack, events))


@in_workspace
def do_resume(workspace: Workspace, args: Namespace) -> Reply:
    """Come back to a lesson, and to its exercise's branch."""
    events = lessons.resume(
        workspace.journal, workspace.catalog, workspace.learner, args.slug, park=args.park
    )
    return Reply(view.events(workspace.repo, workspace.stack, events))


@in_workspace
def do_assist(workspace: Workspace, _: Namespace) -> Reply:
    """Let the tutor write the change, and record that it did."""
    lessons.assist(workspace.learner)
    return Reply("The tutor may now write this change. If it passes, it is recorded as `helped`.")


@in_workspace
def do_note(workspace: Workspace, args: Namespace) -> Reply:
    """Add a note to the lesson's evidence, and report citations that do not resolve."""
    if args.fix:
        notes.record_shown_fix(workspace.learner)
    unresolved = notes.add(workspace.repo, workspace.learner, args.text, args.gap, catch=args.catch)
    text = "Noted."
    if unresolved:
        text = (
            f"Noted; citations that do not resolve: {listing(unresolved)}. "
            "Check them, and add a note that corrects them."
        )
    if args.fix:
        text = joined(text, "Tell them that a pass is now marked `helped`.")
    if args.gap:
        text = joined(text, f"Recorded as a gap: {listing(args.gap)}. {DROP_GAP}")
    return Reply(text, {"unresolved": unresolved})


@in_workspace
def do_escalate(workspace: Workspace, args: Namespace) -> Reply:
    """Write a note for a human, with a trace of the lesson so far."""
    trace = escalation.trace(workspace.repo, workspace.catalog, workspace.learner)
    file = notes.escalate(workspace.learner, args.topic, args.text, trace)
    text = f"The note is in {file}.\nNothing was sent. Read it, then pass it to whom you choose."
    return Reply(text, {"file": str(file)})
