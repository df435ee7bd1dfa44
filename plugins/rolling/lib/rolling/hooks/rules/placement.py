"""Warns the user, once, if their coding session is in another worktree or branch than the task."""

import shlex

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data


def warn_if_misplaced(event: Event) -> "Data | None":
    """Return a one-time warning if this session is in another worktree or on another branch."""
    lesson = event.lesson_elsewhere or event.lesson
    if not lesson or not lesson.exercise:
        return None
    exercise = lesson.exercise
    already_told = event.notes.get("placed") == exercise.id
    if exercise.mode != "direct" or already_told:
        return None
    if event.payload["prompt"].lstrip().startswith("/rolling:"):
        return None
    if event.is_coding_session:
        message = (
            "This worktree began from the exercise, so this session is logged for the tutor. The "
            f"checks run in {lesson.root}: when you are done, commit here and `git merge` there."
        )
    elif event.lesson_elsewhere:
        message = (
            f"A direct task is open in another worktree, so this session is not logged and its "
            f"edits are not checked. If it is for that task, start it there instead: "
            f"`cd {shlex.quote(lesson.root)} && claude`. In the desktop app, open that folder "
            "with no new worktree."
        )
    elif exercise.is_ticket:
        message = (
            "Your ticket was on another branch, so this session is not logged. If this branch is "
            "for the ticket, type /rolling:next in the tutor's window."
        )
    else:
        return None
    event.note(placed=exercise.id)
    return {"systemMessage": f"Rolling Start: {message}"}
