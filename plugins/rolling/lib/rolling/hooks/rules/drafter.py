"""Allows the drafting agent's edits, since a prompt for one would show the learner the solution."""

from rolling.hooks.event import EDITORS, Event
from rolling.hooks.fast_json import Data

_NOT_DRAFTS = {".git", ".claude", ".rolling", ".mcp.json"}


def allow(event: Event) -> "Data | None":
    path = event.edited() if event.tool in EDITORS else None
    if path is None or _NOT_DRAFTS.intersection(path.lower().split("/")):
        return None
    return event.decide("allow", "Part of a Rolling Start lesson.")
