"""Versions of files that must not be lost, and must not pass for the person's work either.

Each is copied to `rolling/kept/` in the git directory, and the caller names it in the reply.
"""

from __future__ import annotations

from pathlib import Path

from rolling.git import trees
from rolling.git.repo import Repo
from rolling.system import disk

_ID_LENGTH = 10
_MOST_NAME_LENGTH = 100  # so that a copy's name fits the file system


def folder(repo: Repo) -> Path:
    """Return the folder that holds the copies."""
    return repo.common_dir / "rolling" / "kept"


def name(file: Path) -> str:
    """Return the name of a file's copy, which differs for each version of its content."""
    content_id = disk.blob_id(file)[:_ID_LENGTH]
    return f"{content_id}-{file.name[-_MOST_NAME_LENGTH:]}"


def keep(repo: Repo, file: Path) -> Path:
    """Copy a file to where no snapshot sees it, and return the copy."""
    copy = folder(repo) / name(file)
    disk.copy(file, copy)
    return copy


def keep_entry(repo: Repo, path: str, entry: trees.Entry) -> Path:
    """Keep a version that git has, as a checkout would write it, and return the copy."""
    with trees.scratch(repo) as checkout:
        trees.export(repo, {path: entry}, checkout)
        return keep(repo, checkout / path)


def restore(repo: Repo, files: trees.Files) -> list[str]:
    """Put these versions in the working tree, and return the paths that were not so already.

    A copy is kept of each file that this replaces or removes.
    """
    differing = []
    with trees.scratch(repo) as checkout:
        trees.export(repo, files, checkout)
        for path, entry in files.items():
            file = repo.root / path
            if disk.is_file(repo.root, path):
                if entry and disk.fingerprint(file) == disk.fingerprint(checkout / path):
                    continue
                keep(repo, file)
                if entry:
                    disk.move(checkout / path, file)
                else:
                    file.unlink()
            elif entry and not disk.obstacle(repo.root, path):
                disk.move(checkout / path, file)
            differing.append(path)
    return differing
