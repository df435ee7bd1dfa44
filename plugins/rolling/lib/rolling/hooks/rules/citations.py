"""Sends the tutor's reply back, once, if it cites a line that does not exist."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data
from rolling.tutor.citations import cited, faults

_MAX_FAULTS_SHOWN = 10


def check(event: Event) -> "Data | None":
    """Block the end of a turn whose reply has a bad citation, unless it was blocked already."""
    reply = event.payload.get("last_assistant_message") or ""
    paused = event.lesson and event.lesson.paused
    if event.payload.get("stop_hook_active") or paused or not cited(reply):
        return None
    clone = event.clone
    held = event.exercise.held if event.mode else []
    if not faults(reply, clone.root, clone.files(), held):
        return None
    # The cached list lacks files that were made since, so a fresh one has the last word.
    confirmed = faults(reply, clone.root, clone.files(fresh=True), held)
    if not confirmed:
        return None
    listed = "; ".join(confirmed[:_MAX_FAULTS_SHOWN])
    return {
        "decision": "block",
        "reason": f"A citation in that reply does not hold: {listed}. Check the "
        "file and give the correction, or say which other revision the citation is from.",
    }
