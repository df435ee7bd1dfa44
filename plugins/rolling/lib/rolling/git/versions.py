"""Asking whether history has had a file, and with which bytes."""

import posixpath
from collections.abc import Collection
from pathlib import Path

from rolling.git.repo import Repo


def of(repo: Repo, paths: Collection[str]) -> dict[str, set[str]]:
    """The blobs that any ref's history has had at each of these paths."""
    folders = sorted({posixpath.dirname(path) for path in paths})
    options = ("--all", "--full-history", "--raw", "--no-abbrev", "--no-renames", "--format=", "-z")
    fields = repo.fields("log", *options, "--", *folders) if folders else []
    found: dict[str, set[str]] = {}
    for change, path in zip(fields[::2], fields[1::2]):
        if path in paths:
            found.setdefault(path, set()).update(change.split()[2:4])
    return found


def blob_of(repo: Repo, file: Path) -> str:
    """The id that these very bytes would have. Nothing is stored."""
    return repo.git("hash-object", "--no-filters", "--", str(file))
