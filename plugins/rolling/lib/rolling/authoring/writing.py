"""Writes an author's files, which unlike a learner's state are shared and keep their modes."""

from __future__ import annotations

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

from rolling.errors import Refusal


def put(file: Path, data: bytes, like: Path | None = None) -> None:
    """Replace a file whole or not at all. It keeps its mode, or takes that of `like`."""
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_name(f".{file.name}.{os.getpid()}.tmp")
    try:
        temporary.write_bytes(data)
        if (like or file).exists():
            shutil.copymode(like or file, temporary)
        temporary.replace(file)
    finally:
        temporary.unlink(missing_ok=True)


def load_json(file: Path) -> dict[str, Any]:
    """An object to merge into. Anything that writing it back would lose is refused."""
    advice = "Correct the file, then run the command again. Nothing was changed."
    try:
        text = file.read_text("utf-8-sig") if file.exists() else ""
        found = json.loads(text.rstrip() or "{}", object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{file} is not valid JSON: {error}.", advice) from None
    if not isinstance(found, dict):
        raise Refusal(f"{file} does not hold a JSON object.", advice)
    return found


def save_json(file: Path, value: dict[str, Any]) -> None:
    """Write with the indent and the line ends that the file has, to keep its diff small."""
    old = file.read_bytes().decode() if file.exists() else ""
    indent = re.search(r"\n([ \t]+)", old)
    text = json.dumps(value, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    put(file, text.replace("\n", "\r\n" if "\r\n" in old else "\n").encode())


def part(parent: dict[str, Any], key: str, empty: Any, file: Path) -> Any:
    """The object or list under a key, added if it is missing."""
    if not isinstance(parent.setdefault(key, empty), type(empty)):
        kind = "a list" if isinstance(empty, list) else "an object"
        raise Refusal(f"`{key}` in {file} is not {kind}.", "Correct it. Nothing was changed.")
    return parent[key]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key `{key}` appears twice")
        found[key] = value
    return found
