"""Copies a map's files to another folder, and overwrites none that differs unless told to."""

import os
from pathlib import Path

from rolling.errors import Refusal
from rolling.maps import bounds, reader
from rolling.maps.model import Map
from rolling.system import files
from rolling.text import listing


def mirror(map_: Map, target: Path, replace: bool) -> None:
    new, old = _carried(map_), _carried(reader.read(target))
    for folder in (map_.folder, target):
        for name in {**new, **old}:
            if reason := bounds.escape_reason(folder, name):
                raise Refusal(f"{folder / name} {reason}.", "Keep the map's files inside it.")
    old.update({name: target / name for name in new if (target / name).exists()})
    lost = [n for n in old if n not in new or old[n].read_bytes() != new[n].read_bytes()]
    if lost and not replace:
        raise Refusal(
            f"{target} already holds a map, and it differs in: {listing(lost)}.",
            "To overwrite or remove those files, run the command again with --replace.",
        )
    for name, file in new.items():
        if name in lost or name not in old:
            private = file.stat().st_mode & 0o777 == files.PRIVATE  # as a personal map's are
            files.write(target / name, file.read_bytes(), None if private else file.stat().st_mode)
    for name in lost:
        if name not in new:
            old[name].unlink()


def _carried(map_: Map) -> dict[str, Path]:
    """The map's own files by relative path, without whatever else shares its folder."""
    found = {"map.md": map_.folder / "map.md"} if (map_.folder / "map.md").exists() else {}
    starters = [task.starter for task in map_.tasks.values() if task.starter]
    for top in (map_.folder / "lessons", map_.folder / "tasks", *starters):
        for file in sorted(top.rglob("*")):
            if file.is_file() and file.name != ".DS_Store" and file.parent.name != "__pycache__":
                found[os.path.relpath(file, map_.folder)] = file
    return found
