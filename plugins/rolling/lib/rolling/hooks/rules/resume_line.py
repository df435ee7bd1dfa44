"""Tells the person, and not the model, that a new session has a lesson to resume."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data


def show(event: Event) -> "Data | None":
    if not event.state or event.elsewhere:
        return None
    title = " ".join(event.state.title.split())
    status = "paused" if event.state.paused else "open"
    line = f'Rolling Start: "{title}" is {status}. Type /rolling:next to resume it here.'
    if event.watched:
        line += " Any other prompt makes this a coding session, which is logged for the tutor."
    return {"systemMessage": line}
