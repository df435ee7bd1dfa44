"""Blocks the tutor's reply, once, if it cites a file or a line that does not exist."""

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
    is_exercise_active = bool(event.mode)
    held = event.exercise.held if is_exercise_active else []
    if not faults(reply, clone.root, clone.files(), held):
        return None
    # The cached file list may lack new files, so confirm the faults with a fresh list.
    confirmed = faults(reply, clone.root, clone.files(fresh=True), held)
    if not confirmed:
        return None
    listed = "; ".join(confirmed[:_MAX_FAULTS_SHOWN])
    return {
        "decision": "block",
        "reason": f"A citation in that reply is wrong: {listed}. Check the "
        "file and give the correction, or say which other revision the citation is from.",
    }
