"""Logs a coding session for the tutor: what was asked and done, but no contents or output."""

import time

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data, dumps
from rolling.system import files

_TEXT_LIMIT = 4000


def prompt(event: Event) -> None:
    text = event.payload["prompt"].strip()
    unasked = text.startswith(("/rolling:", "<task-notification>"))
    # Such a turn does not make a coding session of a former tutor, or of a look at the status.
    event.note(aside=unasked and event.notes.get("coding") != event.exercise.id)
    if not unasked:
        record(event, {"kind": "prompt", "text": excerpt(text, _TEXT_LIMIT)})


def reply(event: Event) -> None:
    text = event.payload.get("last_assistant_message") or ""
    record(event, {"kind": "reply", "text": excerpt(text, _TEXT_LIMIT)})


def edit(event: Event) -> None:
    if path := event.edited():
        record(event, {"kind": "edit", "path": path, "via": "tool"})


def record(event: Event, *entries: Data) -> None:
    if not event.notes.get("aside"):
        event.note(coding=event.exercise.id)
        stamp = {"t": round(time.time(), 3), "task": event.exercise.id}
        lines = "".join(dumps({**stamp, **entry}) + "\n" for entry in entries)
        files.append(f"{event.clone.state}/sessions/{event.session}.log", lines)


def excerpt(text: str, limit: int) -> str:
    """Masks a text and keeps both its ends, since a request or a conclusion tends to come last."""
    from rolling.masking import mask  # here, so that logging an edit does not pay for it

    text = mask(text)
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-limit // 2 + 5 :]}"
