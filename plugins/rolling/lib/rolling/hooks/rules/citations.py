"""Sends the tutor's reply back, once, if it cites a line that does not exist."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data
from rolling.tutor.citations import cited, faults


def check(event: Event) -> "Data | None":
    reply = event.payload.get("last_assistant_message") or ""
    paused = event.state and event.state.paused
    if event.payload.get("stop_hook_active") or paused or not cited(reply):
        return None
    clone, held = event.clone, event.exercise.held if event.mode else []
    found = faults(reply, clone.root, clone.files(), held)
    # The kept list lacks files made since, so a fresh one has the last word.
    found = found and faults(reply, clone.root, clone.files(fresh=True), held)
    if not found:
        return None
    return {
        "decision": "block",
        "reason": f"A citation in that reply does not hold: {'; '.join(found[:10])}. Check the "
        "file and give the correction, or say which other revision the citation is from.",
    }
