"""Keeps the paths that a map names inside the repository, or inside the map."""

from __future__ import annotations

import os
import re
from pathlib import Path


def tidy(path: str) -> str:
    """The path as git spells it. The root is `.`."""
    return "/".join(name for name in path.split("/") if name not in ("", ".")) or "."


def stray(path: str) -> str | None:
    """Why a path is out of bounds by its spelling alone, if it is."""
    names = path.lower().split("/")
    if re.match(r"/|~/|~$|[A-Za-z]:[/\\]", path):
        return "is absolute"
    if ".." in names:
        return "climbs out with `..`"
    if ".git" in names:
        return "is inside `.git`"
    if re.search(r"[\\\x00-\x1f]", path):
        return "has a backslash or a control character"
    return None


def escape(root: Path, path: str) -> str | None:
    """Why a path under `root` is out of bounds, once symbolic links are followed, if it is."""
    if reason := stray(path):
        return reason
    real = os.path.relpath(os.path.realpath(root / path), os.path.realpath(root))
    names = real.lower().split("/")
    if names[0] == "..":
        return "leads outside through a symbolic link"
    return "leads into `.git` through a symbolic link" if ".git" in names else None
