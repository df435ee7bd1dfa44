"""Sends a guarded session to the Bash tool, since the guards cannot read PowerShell's own verbs."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data


def check(event: Event) -> "Data | None":
    """Deny PowerShell to a coding session, and to the tutor during a lesson."""
    is_tutoring = event.is_tutor and event.lesson and not event.lesson.paused
    if event.is_coding_session or is_tutoring:
        return event.decide("deny", "PowerShell is not available in this session. Use Bash.")
    return None
