"""Progress as one file, to take to another clone or to give to the map's author."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from rolling import json_objects
from rolling.errors import Refusal
from rolling.learner import evidence, profile
from rolling.learner.state import FORMAT, State, require_known_format
from rolling.masking import mask, mask_data
from rolling.system import files

SIZE_LIMIT = 500_000_000  # bytes
_KIND = "rolling-export"
_FOR_AUTHOR = re.compile(r"failed-proofs\.jsonl|(detours|escalations)/[^/\x00-\x1f]{1,240}\.md")
_EVERYTHING = re.compile(_FOR_AUTHOR.pattern + r"|profile\.md|evidence/[^/\x00-\x1f]{1,240}\.md")
_ADVICE = "Give a file that `rolling export` wrote."


@dataclass(frozen=True)
class Export:
    map_name: str
    files: dict[str, str]  # the text at each path in the state folder
    profile_time: float

    def for_author(self) -> dict[str, str]:
        """Only the detours, escalations and failed proofs, even of a full export."""
        return {name: text for name, text in self.files.items() if _FOR_AUTHOR.fullmatch(name)}


@dataclass
class Imported:
    changed: int = 0  # files
    kept: list[str] = field(default_factory=list)  # where the clone's own file differs, and stays
    theirs_newer: bool | None = None  # None unless two profiles were joined


def write(state: State, file: Path, map_name: str, for_author: bool) -> list[str]:
    """Make an export, and give the names of what it holds."""
    if file.exists() or file.is_symlink():
        raise Refusal(f"{file} exists already.", "Choose another name, or delete it first.")
    wanted = _FOR_AUTHOR if for_author else _EVERYTHING
    contents = {}
    for path in sorted([*state.folder.glob("*"), *state.folder.glob("*/*.md")]):
        name = path.relative_to(state.folder).as_posix()
        if wanted.fullmatch(name) and path.is_file():
            contents[name] = _masked(name, evidence.read(path))
    data = {"format": FORMAT, "kind": _KIND, "for_author": for_author, "map": map_name}
    if "profile.md" in contents:
        data["profile_time"] = state.profile.stat().st_mtime
    files.write(file, json.dumps({**data, "files": contents}, indent=1) + "\n")
    return list(contents)


def read(file: Path) -> Export:
    if not file.exists() or file.is_dir():
        raise Refusal(f"No such file: {file}.", _ADVICE)
    if not file.is_file():
        raise Refusal(f"{file} is a pipe or a device.", "Name an ordinary file.")
    if file.stat().st_size > SIZE_LIMIT:
        raise Refusal(f"{file} is larger than {SIZE_LIMIT:,} bytes.", _ADVICE)
    data = json_objects.parse(file.read_bytes())
    if data.get("kind") != _KIND:
        raise Refusal(f"{file} is not a Rolling Start export, or is cut short.", _ADVICE)
    require_known_format(data.get("format"), file)
    texts, time = data.get("files"), data.get("profile_time", 0)
    whole = isinstance(texts, dict) and all(isinstance(text, str) for text in texts.values())
    if not whole or not isinstance(time, (int, float)):
        raise Refusal(f"{file} is not a Rolling Start export, or is damaged.", _ADVICE)
    masked = {name: _masked(name, text) for name, text in data["files"].items()}
    return Export(str(data.get("map", "")), masked, time)


def _masked(name: str, text: str) -> str:
    """Masks a file of the state, which an earlier release may have written, and keeps its form."""
    if name.endswith(".jsonl"):
        return "".join(_masked_line(line) + "\n" for line in text.splitlines())
    head, fence, body = text.partition("\n---\n")
    if name == "profile.md" and fence:  # the head has only names, such as `api-token: deep`
        return head + fence + mask(body)
    return mask(text)


def _masked_line(line: str) -> str:
    entry = json_objects.parse(line)
    if not entry:
        return mask(line)
    masked = mask_data(entry)
    return line if masked == entry else json.dumps(masked)


def merge(state: State, file: Path) -> Imported:
    """Add an export to the state. It is all checked before anything is written."""
    export, result, changes = read(file), Imported(), {}
    for name, theirs in export.files.items():
        if not _EVERYTHING.fullmatch(name):
            cause = f"{file} holds {name!r}, which is no part of a learner's state."
            raise Refusal(cause, f"{_ADVICE} Nothing was imported.")
        target = state.folder / name
        text = ours = evidence.read(target)
        if name == "profile.md":
            newer = not ours or export.profile_time > target.stat().st_mtime
            here, there = profile.load(target), profile.parse(theirs, Path(f"{file}: {name}"))
            text = profile.render(there.merged(here) if newer else here.merged(there))
            result.theirs_newer = newer if ours and text != ours else None
        elif name.startswith("evidence/") or name.endswith(".jsonl"):
            split = str.splitlines if name.endswith(".jsonl") else evidence.entries
            known, gap = set(split(_masked(name, ours))), "" if name.endswith(".jsonl") else "\n"
            text += "".join(f"{gap}{entry}\n" for entry in split(theirs) if entry not in known)
        elif not ours:
            text = theirs
        elif _masked(name, ours) != theirs:
            result.kept.append(name)
        if text != ours:
            changes[target] = text
    for target, text in changes.items():
        files.write(target, text)
    result.changed = len(changes)
    return result
