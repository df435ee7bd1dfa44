"""Logs a coding session for the tutor: what was asked and done, but no contents or output.

Two of the session's notes belong here. `coding` is the exercise that it has been logged for, and
`aside` says that the current turn is left out of the log.
"""

import time

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data, dumps
from rolling.system import files

_TEXT_LIMIT = 4000
_ELISION = " […] "


def prompt(event: Event) -> None:
    """Log a prompt, unless it is one of the plugin's skills or a background task's notice."""
    text = event.payload["prompt"].strip()
    is_request = not text.startswith(("/rolling:", "<task-notification>"))
    # Such a prompt must not turn a former tutor session, or a status check, into a coding session.
    is_coding = event.notes.get("coding") == event.exercise.id
    event.note(aside=not is_request and not is_coding)
    if is_request:
        record(event, {"kind": "prompt", "text": excerpt(text, _TEXT_LIMIT)})


def reply(event: Event) -> None:
    """Log the agent's last message of a turn."""
    text = event.payload.get("last_assistant_message") or ""
    record(event, {"kind": "reply", "text": excerpt(text, _TEXT_LIMIT)})


def edit(event: Event) -> None:
    """Log the path that a file tool changed, if it is in the worktree."""
    path = event.edited()
    if path:
        record(event, {"kind": "edit", "path": path, "via": "tool"})


def record(event: Event, *entries: Data) -> None:
    """Append entries to the session's log, each with the time and the exercise."""
    if event.notes.get("aside"):
        return
    event.note(coding=event.exercise.id)
    stamp = {"t": round(time.time(), 3), "task": event.exercise.id}
    lines = "".join(dumps({**stamp, **entry}) + "\n" for entry in entries)
    files.append(f"{event.clone.state}/sessions/{event.session}.log", lines)


def excerpt(text: str, limit: int) -> str:
    """Mask a text and keep both its ends, since a request or a conclusion tends to come last."""
    from rolling.masking import mask  # Logging an edit must not pay for this import.

    text = mask(text)
    if len(text) <= limit:
        return text
    head_length = limit // 2
    tail_length = limit - head_length - len(_ELISION)
    return text[:head_length] + _ELISION + text[-tail_length:]
