"""Paths as git spells them: from the repository's root, with slashes."""

from __future__ import annotations

import posixpath


def join_path(*parts: str) -> str:
    """The root is empty."""
    path = posixpath.normpath(posixpath.join("", *parts))
    return "" if path == "." else path


def folders_above(path: str) -> list[str]:
    """Outermost first, without the root."""
    return [path[:end] for end, character in enumerate(path) if character == "/"]


def file_stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
