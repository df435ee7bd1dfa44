"""JSON that someone else wrote, where anything but an object counts as an empty one."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any


def parse(text: str | bytes) -> dict[str, Any]:
    """Return the object in a JSON text, or an empty one."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def read(file: Path) -> dict[str, Any]:
    """Return the object in a JSON file, or an empty one if it cannot be read."""
    try:
        return parse(file.read_bytes())
    except (OSError, ValueError):  # A path that holds a NUL raises ValueError.
        return {}
