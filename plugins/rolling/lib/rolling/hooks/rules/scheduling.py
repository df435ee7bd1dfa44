"""A scheduled skill reaches the hooks as a typed one does, and would take the tutor's role."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data


def check(event: Event) -> "Data | None":
    first = "".join(event.input.get("prompt", "").split()[:1])
    if not first.startswith("/rolling:") and first not in ("/lesson", "/task", "/ticket"):
        return None
    reason = "Rolling Start's commands are meant to be typed, not scheduled."
    return event.decide("ask" if event.off_branch else "deny", reason)
