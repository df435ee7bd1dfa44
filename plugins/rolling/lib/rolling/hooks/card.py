"""Reminders of the open lesson: a card for the tutor, and a line for the person."""

from rolling.hooks.event import Event
from rolling.hooks.stored import Data

_OFF_BRANCH = (
    "This tree is off the exercise's branch, so what it holds is not the exercise, and nothing "
    "is guarded or logged. `rolling resume` goes back, when the learner wants to.\n"
)


def on_prompt(event: Event) -> "Data | None":
    if event.is_tutor and event.sheet and not event.sheet["paused"]:
        return event.output(additionalContext=_OFF_BRANCH * event.off_branch + event.sheet["card"])
    return None


def on_start(event: Event) -> "Data | None":
    source = event.payload.get("source")
    if source == "compact":  # this can happen in the middle of a turn, with no prompt to follow
        return on_prompt(event)
    if source != "startup" or not event.sheet:
        return None
    title = " ".join(event.sheet["title"].split())
    state = "paused" if event.sheet["paused"] else "open"
    line = f'Rolling Start: "{title}" is {state}. Type /rolling:next to resume it here.'
    if event.watched:
        line += " Any other prompt makes this a coding session, which is logged for the tutor."
    return {"systemMessage": line}  # shown to the person and kept from the model
