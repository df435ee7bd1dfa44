"""A task's starter: files from the map that are added to whichever start it has."""

from __future__ import annotations

import os
from pathlib import Path

from rolling.exercises.starts.protocol import Start
from rolling.git import trees
from rolling.languages.codebase import Codebase


def read_starter(repo: Codebase, folder: Path | None) -> trees.Files:
    """The starter's files, but for those that the person has an untracked copy of."""
    found: trees.Files = {}
    for file in sorted(folder.rglob("*")) if folder else ():
        path = file.relative_to(folder or "").as_posix()
        theirs = os.path.lexists(repo.root / path) and not trees.entries(repo, "HEAD", [path])
        if file.is_file() and not theirs:
            found[path] = trees.store(repo, file.read_bytes(), trees.mode_of(file))
    return found


def add_starter(repo: Codebase, start: Start, starter: trees.Files) -> None:
    def with_it(tree: str) -> str:
        there = trees.entries(repo, tree, starter).keys() | start.held.keys()
        missing = {path: entry for path, entry in starter.items() if path not in there}
        return trees.edited(repo, tree, missing) if missing else tree

    start.red, start.green = with_it(start.red), with_it(start.green)
