"""Adds to a JSON file of the author's without losing anything that it holds."""

import json
import re
from pathlib import Path
from typing import Any

from rolling.errors import Refusal
from rolling.system import files

_ADVICE = "Correct the file, then run the command again. Nothing was changed."


class JsonFile:
    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self._text = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
            self.data = json.loads(self._text.rstrip() or "{}", object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise Refusal(f"{file} is not valid JSON: {error}.", _ADVICE) from None
        if not isinstance(self.data, dict):
            raise Refusal(f"{file} does not hold a JSON object.", _ADVICE)

    def part(self, *keys: str, kind: type = dict) -> Any:
        """Return the object or list under these nested keys, and add it if it is missing."""
        *outer_keys, key = keys
        parent = self.part(*outer_keys) if outer_keys else self.data
        value = parent.setdefault(key, kind())
        if not isinstance(value, kind):
            wanted = "a list" if kind is list else "an object"
            raise Refusal(f"`{key}` in {self._file} is not {wanted}.", _ADVICE)
        return value

    def save(self) -> None:
        """Write the file with the indent and the line ends that it had, to keep its diff small."""
        first_indent = re.search(r"\n([ \t]+)", self._text)
        indent = first_indent[1] if first_indent else 2
        text = json.dumps(self.data, indent=indent, ensure_ascii=False) + "\n"
        newline = "\r\n" if "\r\n" in self._text else "\n"
        files.write(self._file, text.replace("\n", newline).encode(), mode=None)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key `{key}` appears twice")
        found[key] = value
    return found
