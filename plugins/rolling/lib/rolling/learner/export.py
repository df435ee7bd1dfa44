"""Progress as one file, to take to another clone or to give to the map's author."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from rolling import json_objects
from rolling.errors import Refusal
from rolling.learner import evidence, notebook, profile
from rolling.learner.state import FORMAT, State, require_known_format
from rolling.masking import mask, mask_data
from rolling.system import files

SIZE_LIMIT = 500_000_000  # bytes
_KIND = "rolling-export"
_PROFILE = "profile.md"
# These match the paths in the state folder that each kind of export holds.
_MARKDOWN_FILE = r"[^/\x00-\x1f]{1,240}\.md"  # with no slash or control character in its name
_FOR_AUTHOR = re.compile(rf"failed-proofs\.jsonl|(detours|escalations)/{_MARKDOWN_FILE}")
_EVERYTHING = re.compile(rf"{_FOR_AUTHOR.pattern}|(profile|notebook)\.md|evidence/{_MARKDOWN_FILE}")
_ADVICE = "Give a file that `rolling export` wrote."


@dataclass(frozen=True)
class Export:
    """What an export's file holds."""

    map_name: str
    files: dict[str, str]  # the text at each path in the state folder
    profile_time: float  # when the profile was last changed

    def for_author(self) -> dict[str, str]:
        """Return only the detours, escalations and failed proofs, even of a full export."""
        return {name: text for name, text in self.files.items() if _FOR_AUTHOR.fullmatch(name)}


@dataclass
class Imported:
    """What an import did."""

    changed: int = 0  # the number of files
    # Files that differ, where the clone's version was kept.
    kept: list[str] = field(default_factory=list)
    # Whether the export's profile was newer, or None if no profiles were merged.
    export_is_newer: bool | None = None


def write(state: State, file: Path, map_name: str, for_author: bool) -> list[str]:
    """Write an export, and return the names of the files that it holds."""
    if file.exists() or file.is_symlink():
        raise Refusal(f"{file} exists already.", "Choose another name, or delete it first.")
    wanted = _FOR_AUTHOR if for_author else _EVERYTHING
    contents = {}
    for path in sorted([*state.folder.glob("*"), *state.folder.glob("*/*.md")]):
        name = path.relative_to(state.folder).as_posix()
        if wanted.fullmatch(name) and path.is_file():
            contents[name] = _masked(name, _read(name, path))
    data = {"format": FORMAT, "kind": _KIND, "for_author": for_author, "map": map_name}
    if _PROFILE in contents:
        data["profile_time"] = state.profile.stat().st_mtime
    files.write(file, json.dumps({**data, "files": contents}, indent=1) + "\n")
    return list(contents)


def read(file: Path) -> Export:
    """Read an export with its secrets masked, and refuse any file that is not one."""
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
    texts = data.get("files")
    profile_time = data.get("profile_time", 0)
    if not _is_dict_of_texts(texts) or not isinstance(profile_time, (int, float)):
        raise Refusal(f"{file} is not a Rolling Start export, or is damaged.", _ADVICE)
    masked = {name: _masked(name, text) for name, text in data["files"].items()}
    return Export(str(data.get("map", "")), masked, profile_time)


def merge(state: State, file: Path) -> Imported:
    """Add an export to the state. It is all checked before anything is written."""
    export = read(file)
    result = Imported()
    changes = {}
    for name, incoming in export.files.items():
        if not _EVERYTHING.fullmatch(name):
            cause = f"{file} holds {name!r}, which is no part of a learner's state."
            raise Refusal(cause, f"{_ADVICE} Nothing was imported.")
        target = state.folder / name
        existing = _read(name, target)
        if name == _PROFILE:
            export_is_newer = not existing or export.profile_time > target.stat().st_mtime
            merged = _merged_profile(target, incoming, file, export_is_newer)
            if existing and merged != existing:
                result.export_is_newer = export_is_newer
        elif name == notebook.FILE:
            merged = notebook.merged(existing, incoming)
        elif name.startswith("evidence/") or name.endswith(".jsonl"):
            merged = existing + _new_entries(name, existing, incoming)
        else:  # A detour or an escalation cannot be merged, so the clone's own stays.
            merged = existing or incoming
            if existing and _masked(name, existing) != incoming:
                result.kept.append(name)
        if merged != existing:
            changes[target] = merged
    for target, text in changes.items():
        files.write(target, text)
    result.changed = len(changes)
    return result


def _read(name: str, file: Path) -> str:
    return notebook.read(file) if name == notebook.FILE else evidence.read(file)


def _merged_profile(target: Path, incoming: str, export_file: Path, export_is_newer: bool) -> str:
    """Return the text of a profile with the progress of both, and the choices of the newer."""
    local = profile.load(target)
    exported = profile.parse(incoming, Path(f"{export_file}: {_PROFILE}"))
    if export_is_newer:
        return profile.render(exported.merged(local))
    return profile.render(local.merged(exported))


def _new_entries(name: str, existing: str, incoming: str) -> str:
    """Return the text to append to a log so that it has every entry of the export's copy."""
    # The export's entries are masked, so they are compared with masked ones.
    masked = _masked(name, existing)
    if name.endswith(".jsonl"):
        known = set(masked.splitlines())
        return "".join(f"{line}\n" for line in incoming.splitlines() if line not in known)
    known = set(evidence.entries(masked))
    return "".join(f"\n{entry}\n" for entry in evidence.entries(incoming) if entry not in known)


def _is_dict_of_texts(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(text, str) for text in value.values())


def _masked(name: str, text: str) -> str:
    """Mask a state file without breaking its format. An earlier release may not have masked it."""
    if name.endswith(".jsonl"):
        return "".join(_masked_line(line) + "\n" for line in text.splitlines())
    if name == notebook.FILE:
        return notebook.render(notebook.parse(text))
    frontmatter, delimiter, body = text.partition("\n---\n")
    if name == _PROFILE and delimiter:
        # The frontmatter has only names, and one such as `api-token: deep` looks like a secret.
        return frontmatter + delimiter + mask(body)
    return mask(text)


def _masked_line(line: str) -> str:
    """Mask a line of JSON. A line with no secret in it stays exactly as it is."""
    entry = json_objects.parse(line)
    if not entry:
        return mask(line)
    masked = mask_data(entry)
    return line if masked == entry else json.dumps(masked)
