"""Tells the user, and not the model, that a new session has a lesson to resume."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data


def show(event: Event) -> "Data | None":
    """Name this worktree's lesson, if it has one, and say how to resume it."""
    if not event.lesson or event.lesson_elsewhere:
        return None
    title = " ".join(event.lesson.title.split())
    status = "paused" if event.lesson.paused else "open"
    line = f'Rolling Start: "{title}" is {status}. Type /rolling:next to resume it here.'
    if event.is_coding_session:
        line += " Any other prompt makes this a coding session, which is logged for the tutor."
    return {"systemMessage": line}
