"""Sends a guarded session to the Bash tool, since the guards cannot read PowerShell's own verbs."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data


def check(event: Event) -> "Data | None":
    if event.watched or (event.is_tutor and event.state and not event.state.paused):
        return event.decide("deny", "PowerShell is not available in this session. Use Bash.")
    return None
