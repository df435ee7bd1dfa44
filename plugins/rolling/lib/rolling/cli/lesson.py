"""The verbs that open and end lessons, and write in their record."""

from argparse import Namespace

from rolling.cli.boundary import Reply
from rolling.cli.handlers import in_workspace
from rolling.text import joined, listing
from rolling.tutor import detours, lessons, notes, progress
from rolling.tutor.workspace import Workspace
from rolling.views import escalation
from rolling.views.lessons import events
from rolling.views.progress import DROP_GAP


@in_workspace
def do_open(workspace: Workspace, args: Namespace) -> Reply:
    workspace.repo.head()
    workspace.catalog.leave_earlier_map()
    if not args.slug:
        return Reply(
            events(
                workspace.repo,
                workspace.stack,
                lessons.open_next(workspace.journal, workspace.catalog, workspace.learner),
            )
        )
    lesson = workspace.catalog.lesson(args.slug)
    return Reply(
        events(
            workspace.repo,
            workspace.stack,
            lessons.open_lesson(
                workspace.journal, workspace.catalog, workspace.learner, lesson, args.reason
            ),
        )
    )


@in_workspace
def do_skip(workspace: Workspace, args: Namespace) -> Reply:
    text = events(
        workspace.repo,
        workspace.stack,
        lessons.skip(
            workspace.journal,
            workspace.catalog,
            workspace.learner,
            workspace.catalog.lesson(args.slug),
        ),
    )
    if not workspace.stack.current and (
        after := progress.progress(workspace.catalog, workspace.learner).next
    ):
        text += f"\nNext on the route: {after.slug}: {after.title}. {after.reason}"
    return Reply(text)


@in_workspace
def do_detour(workspace: Workspace, args: Namespace) -> Reply:
    done = detours.take(
        workspace.journal,
        workspace.catalog,
        workspace.learner,
        args.title,
        args.topic,
        args.region,
        args.text,
    )
    return Reply(events(workspace.repo, workspace.stack, done))


@in_workspace
def do_close(workspace: Workspace, _: Namespace) -> Reply:
    return Reply(
        events(
            workspace.repo,
            workspace.stack,
            lessons.close(workspace.journal, workspace.catalog, workspace.learner),
        )
    )


@in_workspace
def do_pause(workspace: Workspace, _: Namespace) -> Reply:
    return Reply(
        events(workspace.repo, workspace.stack, lessons.pause(workspace.journal, workspace.learner))
    )


@in_workspace
def do_cancel(workspace: Workspace, args: Namespace) -> Reply:
    return Reply(
        events(
            workspace.repo,
            workspace.stack,
            lessons.cancel(workspace.journal, workspace.catalog, workspace.learner, args.slug),
        )
    )


@in_workspace
def do_resume(workspace: Workspace, args: Namespace) -> Reply:
    return Reply(
        events(
            workspace.repo,
            workspace.stack,
            lessons.resume(
                workspace.journal, workspace.catalog, workspace.learner, args.slug, park=args.park
            ),
        )
    )


@in_workspace
def do_assist(workspace: Workspace, _: Namespace) -> Reply:
    lessons.assist(workspace.learner)
    return Reply("The tutor may now write this change. If it passes, it is recorded as `helped`.")


@in_workspace
def do_note(workspace: Workspace, args: Namespace) -> Reply:
    missing = notes.add(workspace.repo, workspace.learner, args.text, args.gap, catch=args.catch)
    advice = "Check them, and add a note that corrects them."
    flagged = f"Noted; citations that do not resolve: {listing(missing)}. {advice}"
    gaps = f"Recorded as a gap: {listing(args.gap)}. {DROP_GAP}" * bool(args.gap)
    return Reply(joined(flagged if missing else "Noted.", gaps), {"unresolved": missing})


@in_workspace
def do_escalate(workspace: Workspace, args: Namespace) -> Reply:
    file = notes.escalate(
        workspace.learner,
        args.topic,
        args.text,
        escalation.trace(workspace.repo, workspace.catalog, workspace.learner),
    )
    text = f"The note is in {file}.\nNothing was sent. Read it, then pass it to whom you choose."
    return Reply(text, {"file": str(file)})
