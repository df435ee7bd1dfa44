"""Reminds the tutor of the open lesson at each prompt, and after a compaction within a turn."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data

_OFF_BRANCH = (
    "This tree is off the exercise's branch, so what it holds is not the exercise, and nothing "
    "is guarded or logged. `rolling resume` goes back, when the learner wants to.\n"
)


def add(event: Event) -> "Data | None":
    """Add the lesson's reminder to the tutor's context."""
    if not event.lesson or event.lesson.paused:
        return None
    if event.name != "UserPromptSubmit" and event.payload.get("source") != "compact":
        return None
    if event.payload.get("prompt", "").lstrip().startswith("/rolling:"):
        return None  # The skill that was typed brings fresher facts.
    reminder = event.lesson.reminder
    if event.off_branch and not event.exercise.is_ticket:
        reminder = _OFF_BRANCH + reminder
    return event.output(additionalContext=reminder)
