"""Keeps the plugin's skills from being scheduled.

To the hooks a scheduled skill looks like a typed one, so it would make its session the tutor.
"""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data


def check(event: Event) -> "Data | None":
    """Deny a scheduled prompt that starts with a skill, or ask if off the exercise's branch."""
    words = event.input.get("prompt", "").split()
    if not words:
        return None
    if not words[0].startswith("/rolling:") and words[0] not in ("/lesson", "/task", "/ticket"):
        return None
    reason = "Rolling Start's commands are meant to be typed, not scheduled."
    return event.decide("ask" if event.off_branch else "deny", reason)
