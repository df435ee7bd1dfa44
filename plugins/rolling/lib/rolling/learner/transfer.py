"""Progress as one file, to take to another clone or to give to the map's author."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from rolling.errors import Refusal
from rolling.learner import evidence, profile
from rolling.learner.state import FORMAT, State, require_known_format
from rolling.system import files

MOST_BYTES = 500_000_000
_KIND = "rolling-export"
_FOR_AUTHOR = ("detours/*.md", "escalations/*.md", "failed-proofs.jsonl")
_PERSONAL = ("profile.md", "evidence/*.md")
_NAME = re.compile(
    r"profile\.md|failed-proofs\.jsonl|(detours|escalations|evidence)/[^/\x00-\x1f]{1,240}\.md"
)


def export(state: State, file: Path, map_name: str, for_author: bool) -> list[str]:
    patterns = _FOR_AUTHOR if for_author else _PERSONAL + _FOR_AUTHOR
    found = sorted(path for pattern in patterns for path in state.folder.glob(pattern))
    named = {path.relative_to(state.folder).as_posix(): path for path in found if path.is_file()}
    contents = {name: evidence.read(path) for name, path in named.items() if _NAME.fullmatch(name)}
    data = {"format": FORMAT, "kind": _KIND, "for_author": for_author, "map": map_name}
    if "profile.md" in contents:
        data["profile_time"] = state.profile.stat().st_mtime
    if file.exists() or file.is_symlink():
        raise Refusal(f"{file} exists already.", "Choose another name, or delete it first.")
    files.write(file, json.dumps({**data, "files": contents}, indent=1) + "\n")
    return list(contents)


def take_in(state: State, file: Path) -> list[str]:
    """Merge an export into the state. It is all checked before anything is written."""
    data = _read(file)
    merged, said = {}, []
    for name, theirs in data["files"].items():
        target = state.folder / name
        ours = evidence.read(target)
        if name == "profile.md":
            newer = not ours or data.get("profile_time", 0) > target.stat().st_mtime
            here, there = profile.load(target), profile.parse(theirs, Path(f"{file}: {name}"))
            merged[target] = profile.render(there.merged(here) if newer else here.merged(there))
            if ours and merged[target] != ours:
                side = "export's" if newer else "clone's"
                said.append(
                    f"The {side} destination is the newer, so it stands. Progress is joined."
                )
        elif name.startswith("evidence/") or name.endswith(".jsonl"):
            split = str.splitlines if name.endswith(".jsonl") else evidence.entries
            known, gap = set(split(ours)), "" if name.endswith(".jsonl") else "\n"
            merged[target] = ours + "".join(f"{gap}{x}\n" for x in split(theirs) if x not in known)
        elif not ours:
            merged[target] = theirs
        elif ours != theirs:
            said.append(f"This clone has its own {name}, which was kept.")
    changed = {path: text for path, text in merged.items() if text != evidence.read(path)}
    for path, text in changed.items():
        files.write(path, text)
    return [f"Imported {file}: {len(changed)} file(s) added or added to.", *said]


def _read(file: Path) -> dict[str, Any]:
    advice = "Give a file that `rolling export` wrote. Nothing was imported."
    if file.stat().st_size > MOST_BYTES:
        raise Refusal(f"{file} is larger than {MOST_BYTES:,} bytes.", advice)
    try:
        data: dict[str, Any] = json.loads(file.read_bytes())
        known = data["kind"] == _KIND
        require_known_format(data["format"], file)
        texts = all(isinstance(text, str) for text in data["files"].values())
        known = known and texts and isinstance(data.get("profile_time", 0), (int, float))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        known = False
    if not known:
        raise Refusal(f"{file} is not a Rolling Start export.", advice)
    for name in data["files"]:
        if not _NAME.fullmatch(name):
            raise Refusal(f"{file} holds {name!r}, which is no part of a learner's state.", advice)
    return data
