"""Backs up file versions that must not be lost, but must not stay in the working tree.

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
    """Copy a file to the backup folder, and return the copy's path."""
    copy = folder(repo) / name(file)
    disk.copy(file, copy)
    return copy


def keep_entry(repo: Repo, path: str, entry: trees.Entry) -> Path:
    """Back up a blob, as a checkout would write it, and return the copy's path."""
    with trees.scratch(repo) as checkout:
        trees.export(repo, {path: entry}, checkout)
        return keep(repo, checkout / path)


def restore(repo: Repo, files: trees.Files) -> list[str]:
    """Write these versions to the working tree, and return the paths that changed.

    Each file that this replaces or removes is backed up.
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
