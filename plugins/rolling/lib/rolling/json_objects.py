"""JSON that someone else wrote, where anything but an object counts as an empty one."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any


def parse(text: str | bytes) -> dict[str, Any]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def read(file: Path) -> dict[str, Any]:
    try:
        return parse(file.read_bytes())
    except (OSError, ValueError):  # a path that holds a NUL is a ValueError
        return {}
