"""Paths as git spells them: from the repository's root, with slashes."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable


def join_path(*parts: str) -> str:
    """Join and normalise the parts of a path. The root is the empty string."""
    path = posixpath.normpath(posixpath.join("", *parts))
    return "" if path == "." else path


def folders_above(path: str) -> list[str]:
    """Return the folders that hold a path, outermost first: `a` and `a/b` for `a/b/c`."""
    return [path[:end] for end, character in enumerate(path) if character == "/"]


def folders_above_any(paths: Iterable[str]) -> list[str]:
    """Return the folders that hold any of the paths, each once."""
    folders = []
    for path in paths:
        folders += folders_above(path)
    return list(dict.fromkeys(folders))


def is_folder_of_any(folder: str, paths: Iterable[str]) -> bool:
    """Say whether any of the paths is inside the folder."""
    return any(path.startswith(folder + "/") for path in paths)


def file_stem(path: str) -> str:
    """Return a file's name without its folders and its last suffix."""
    return posixpath.splitext(posixpath.basename(path))[0]
