"""A task's starter: files from the map that are added to whichever start it has."""

from __future__ import annotations

import os
from pathlib import Path

from rolling.exercises.starts.protocol import Start
from rolling.git import trees
from rolling.languages.codebase import Codebase


def read_starter(repo: Codebase, folder: Path | None) -> trees.Files:
    """Return the starter's files, except those that the user has an untracked copy of."""
    if folder is None:
        return {}
    starter: trees.Files = {}
    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder).as_posix()
        is_untracked = os.path.lexists(repo.root / path) and not trees.entries(repo, "HEAD", [path])
        if file.is_file() and not is_untracked:
            starter[path] = trees.store(repo, file.read_bytes(), trees.mode_of(file))
    return starter


def add_starter(repo: Codebase, start: Start, starter: trees.Files) -> None:
    """Add the starter's files to the red and green trees, skipping existing and held paths."""

    def with_starter(tree: str) -> str:
        taken_paths = trees.entries(repo, tree, starter).keys() | start.held.keys()
        missing = {path: entry for path, entry in starter.items() if path not in taken_paths}
        return trees.edited(repo, tree, missing) if missing else tree

    start.red = with_starter(start.red)
    start.green = with_starter(start.green)
