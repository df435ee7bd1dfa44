"""Asking whether history has had a file, and with which bytes."""

import posixpath
from collections.abc import Collection
from pathlib import Path

from rolling.git.repo import Repo


def of(repo: Repo, paths: Collection[str]) -> dict[str, set[str]]:
    """Return the ids of the blobs that any ref's history has had at each of these paths."""
    folders = sorted({posixpath.dirname(path) for path in paths})
    options = ("--all", "--full-history", "--raw", "--no-abbrev", "--no-renames", "--format=", "-z")
    fields = repo.fields("log", *options, "--", *folders) if folders else []
    blobs: dict[str, set[str]] = {}
    for change, path in zip(fields[::2], fields[1::2]):
        if path in paths:
            _, _, old_blob, new_blob, _ = change.split()
            blobs.setdefault(path, set()).update((old_blob, new_blob))
    return blobs


def blob_of(repo: Repo, file: Path) -> str:
    """Return the id that a file's raw bytes would have. Nothing is stored."""
    return repo.git("hash-object", "--no-filters", "--", str(file))
