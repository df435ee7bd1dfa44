"""Copies a map's files to another folder. A file that differs is overwritten only on request."""

import os
from pathlib import Path

from rolling.errors import Refusal
from rolling.maps import bounds, reader
from rolling.maps.model import Map
from rolling.system import files
from rolling.text import listing


def mirror(map_: Map, target: Path, replace: bool) -> None:
    """Make the map in `target` a copy of this one."""
    new = _files_of(map_)
    old = _files_of(reader.read(target))
    for folder in (map_.folder, target):
        _require_inside(folder, [*new, *old])
    for name in new:
        if (target / name).exists():
            old[name] = target / name
    differing = [
        name for name in old if name not in new or old[name].read_bytes() != new[name].read_bytes()
    ]
    if differing and not replace:
        raise Refusal(
            f"{target} already holds a map, and it differs in: {listing(differing)}.",
            "To overwrite or remove those files, run the command again with --replace.",
        )
    for name, file in new.items():
        if name in differing or name not in old:
            _copy(file, target / name)
    for name in differing:
        if name not in new:
            old[name].unlink()


def _require_inside(folder: Path, names: list[str]) -> None:
    for name in names:
        reason = bounds.escape_reason(folder, name)
        if reason:
            raise Refusal(f"{folder / name} {reason}.", "Keep the map's files inside it.")


def _copy(source: Path, destination: Path) -> None:
    mode = source.stat().st_mode
    # A personal map's files are private, but their copies are meant to be shared.
    is_private = mode & 0o777 == files.PRIVATE
    files.write(destination, source.read_bytes(), None if is_private else mode)


def _files_of(map_: Map) -> dict[str, Path]:
    """Return the map's own files by relative path, without whatever else shares its folder."""
    found = {}
    overview = map_.folder / "map.md"
    if overview.exists():
        found["map.md"] = overview
    starters = [task.starter for task in map_.tasks.values() if task.starter]
    for top in (map_.folder / "lessons", map_.folder / "tasks", *starters):
        for file in sorted(top.rglob("*")):
            if file.is_file() and file.name != ".DS_Store" and file.parent.name != "__pycache__":
                found[os.path.relpath(file, map_.folder)] = file
    return found
