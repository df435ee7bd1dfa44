"""Keeps the paths that a map names inside the repository, or inside the map."""

from __future__ import annotations

import os
import re
from pathlib import Path

# The start of `/etc`, `~/notes`, `~` or `C:\Users`.
_ABSOLUTE = re.compile(r"/|~/|~$|[A-Za-z]:[/\\]")
_BACKSLASH_OR_CONTROL = re.compile(r"[\\\x00-\x1f]")


def tidy(path: str) -> str:
    """Normalise a path to the form that git uses. The root is `.`."""
    names = [name for name in path.split("/") if name not in ("", ".")]
    return "/".join(names) or "."


def spelling_fault(path: str) -> str | None:
    """Return why a path is out of bounds, judging only by its text, or None if it is not."""
    names = path.lower().split("/")
    if _ABSOLUTE.match(path):
        return "is absolute"
    if ".." in names:
        return "climbs out with `..`"
    if ".git" in names:
        return "is inside `.git`"
    if _BACKSLASH_OR_CONTROL.search(path):
        return "has a backslash or a control character"
    return None


def escape_reason(root: Path, path: str) -> str | None:
    """Return why a path under `root` is out of bounds, following links, or None if it is not."""
    reason = spelling_fault(path)
    if reason:
        return reason
    target = os.path.relpath(os.path.realpath(root / path), os.path.realpath(root))
    names = target.lower().split("/")
    if names[0] == "..":
        return "leads outside through a symbolic link"
    if ".git" in names:
        return "leads into `.git` through a symbolic link"
    return None
