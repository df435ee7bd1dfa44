"""Versions of files that must not be lost, and must not pass for the person's work either."""

from __future__ import annotations

from pathlib import Path

from rolling.git import trees
from rolling.git.repo import Repo
from rolling.system import disk


def folder(repo: Repo) -> Path:
    return repo.common_dir / "rolling" / "kept"


def name(file: Path) -> str:
    return f"{disk.blob_id(file)[:10]}-{file.name[-100:]}"


def keep(repo: Repo, file: Path) -> Path:
    """Copy a file to where no snapshot sees it."""
    copy = folder(repo) / name(file)
    disk.copy(file, copy)
    return copy


def keep_entry(repo: Repo, path: str, entry: trees.Entry) -> Path:
    with trees.scratch(repo) as checkout:
        trees.export(repo, {path: entry}, checkout)
        return keep(repo, checkout / path)


def restore(repo: Repo, files: trees.Files) -> list[str]:
    """Put these versions in the working tree, keeping each that differs. Returns those paths."""
    differing = []
    with trees.scratch(repo) as new:
        trees.export(repo, files, new)
        for path, entry in files.items():
            there = disk.is_file(repo.root, path)
            if (
                there
                and entry
                and disk.fingerprint(repo.root / path) == disk.fingerprint(new / path)
            ):
                continue
            if there:
                keep(repo, repo.root / path)
            if entry and (there or not disk.obstacle(repo.root, path)):
                disk.move(new / path, repo.root / path)
            elif there:
                (repo.root / path).unlink()
            differing.append(path)
    return differing
