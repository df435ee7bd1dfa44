"""Reminds the tutor of the open lesson at each prompt, and after a compaction within a turn."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data

_OFF_BRANCH = (
    "This tree is off the exercise's branch, so what it holds is not the exercise, and nothing "
    "is guarded or logged. `rolling resume` goes back, when the learner wants to.\n"
)


def add(event: Event) -> "Data | None":
    due = event.name == "UserPromptSubmit" or event.payload.get("source") == "compact"
    typed = (
        event.payload.get("prompt", "").lstrip().startswith("/rolling:")
    )  # which has fresher facts
    if not due or typed or not event.state or event.state.paused:
        return None
    astray = event.off_branch and not event.exercise.is_ticket
    return event.output(additionalContext=_OFF_BRANCH * astray + event.state.reminder)
