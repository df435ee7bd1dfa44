"""Small changes to the text of one of a map's files. Other lines stay as they were typed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rolling.errors import Refusal
from rolling.maps import frontmatter
from rolling.maps.fields import name_of
from rolling.maps.model import Map
from rolling.system import files, folders


class MapText:
    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)

    def __str__(self) -> str:
        return "".join(self._lines)

    def add_under_key(self, key: str, lines: list[str]) -> None:
        """At the end of the key's block. A key whose value is on its own line is repeated."""
        if not lines:
            return
        end = self._end()
        start = self._find(rf"""["']?{key}["']?\s*:\s*(#.*\s*)?""", 0)
        if start > end:
            self._insert(end, [f"{key}:", *(f"  {line}" for line in lines)])
            return
        block = range(start + 1, min(end, self._find(r"""[\w"'].*\s*""", start + 1)))
        last = max((at for at in block if re.match(r"\s*[^#\s]", self._lines[at])), default=start)
        indent = re.findall(r"^[ \t]*", self._lines[last])[0] if last > start else "  "
        self._insert(last + 1, [indent + line for line in lines])

    def drop_under_key(self, key: str, name: str) -> None:
        start = self._find(rf"{key}\s*:\s*", 0)
        at = self._find(rf"\s+{re.escape(name)}\s*:.*\s*", start)
        if at < self._find(r"[^\s#].*\s*", start + 1):
            del self._lines[at - bool(re.match(r"\s*# guessed", self._lines[at - 1])) : at + 1]

    def add_key(self, key: str, value: str) -> None:
        self._insert(self._end(), [f"{key}: {frontmatter.quote(value)}"])

    def drop_item(self, key: str, item: str) -> None:
        """From a list in any of its forms. A key that is left with nothing goes too."""
        for entry in reversed(frontmatter.structure(str(self), Path()).entries):
            for one in reversed([entry, *entry.children] if entry.key == key else []):
                items = frontmatter.split_list(one.value, commas=True) or []
                rest = [
                    each for each in items if name_of(frontmatter.unquote(each)) != item.lower()
                ]
                first = one.line - 1
                if rest == items and (items or self._has_items(first)):
                    continue
                lead = re.split(r"(?<=[:*-])", self._lines[first], maxsplit=1)[0]
                comment = one.rows[0][len(one.head) :]
                below = (at for at in range(first, len(self._lines)) if self._has_value(at))
                for at in reversed([at for at, _ in zip(below, one.rows)]):
                    del self._lines[at]
                if rest:
                    self._insert(first, [f"{lead} [{', '.join(rest)}]{comment}"])

    def _has_value(self, at: int) -> bool:
        return self._lines[at].strip()[:1] not in ("", "#")

    def _has_items(self, at: int) -> bool:
        entries = frontmatter.structure(str(self), Path()).entries
        return any(entry.line == at + 1 and entry.children for entry in entries)

    def _end(self) -> int:
        return frontmatter.structure(str(self), Path()).body_line - 2

    def has_section(self, heading: str) -> bool:
        return self._heading(heading) < len(self._lines)

    def add_to_section(self, heading: str, text: str) -> None:
        if not self.has_section(heading):
            self._insert(len(self._lines), ["", f"## {heading}", "", *text.split("\n")])
            return
        end = self._find(r"##\s.*\s*", self._heading(heading) + 1)
        while not self._lines[end - 1].strip():
            end -= 1
        self._insert(end, text.split("\n"))

    def _heading(self, heading: str) -> int:
        return self._find(r"\s*##\s+" + heading.replace(" ", r"\s+") + r"[\s:#]*", 0)

    def _find(self, pattern: str, start: int) -> int:
        places = range(start, len(self._lines))
        found = (at for at in places if re.fullmatch(pattern, self._lines[at], re.I))
        return next(found, len(self._lines))

    def _insert(self, at: int, lines: list[str]) -> None:
        if not self._lines[at - 1].endswith(("\n", "\r")):
            self._lines[at - 1] += self._newline
        self._lines[at:at] = [line + self._newline for line in lines]


@contextmanager
def amending(file: Path) -> Iterator[MapText]:
    before = file.read_bytes().decode()
    yield (text := MapText(before))
    if str(text) != before:
        files.write(file, str(text), mode=None)


def require_editable(map_: Map) -> None:
    if Path(folders.plugins(), "cache").resolve() in map_.folder.resolve().parents:
        raise Refusal(
            "This map is an installed plugin's, and its next update would undo any edit.",
            "Run `rolling-map adopt` first, or name the folder of the plugin's source.",
        )
