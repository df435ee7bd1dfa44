"""Small changes to the text of one of a map's files. Other lines stay as they were typed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rolling.errors import Refusal
from rolling.maps import frontmatter
from rolling.maps.fields import name_of
from rolling.maps.frontmatter import Document, Node, is_blank_or_comment
from rolling.maps.model import Map
from rolling.maps.yaml_values import quote, split_list, unquote
from rolling.system import files, folders

# A line with its ending, which the last line may lack.
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# The place after a key's colon or an item's bullet.
_AFTER_MARKER = re.compile(r"(?<=[:*-])")
_DEFAULT_INDENT = "  "

# Each of these is matched against a whole line, with its ending.
_TOP_LEVEL_KEY = r"""[\w"'].*\s*"""
_UNINDENTED = r"[^\s#].*\s*"  # but not a comment
_SECTION_HEADING = r"##\s.*\s*"


class MapText:
    """The text of one file, which is changed a few lines at a time."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._lines: list[str] = _LINE.findall(text)

    def __str__(self) -> str:
        return "".join(self._lines)

    def add_key(self, key: str, value: str) -> None:
        self._insert(self._frontmatter_end(), [f"{key}: {quote(value)}"])

    def set_key(self, key: str, value: str) -> None:
        """Give a key one value, in place of any that it has."""
        for entry in reversed(self._document().entries):
            if entry.key == key:
                del self._lines[entry.line - 1]
        self._insert(self._frontmatter_end(), [f"{key}: {value}"])

    def add_under_key(self, key: str, lines: list[str]) -> None:
        """Add lines after those that are indented under a key.

        If the key is missing, or has its value on the same line, it is added at the end of the
        frontmatter.
        """
        if not lines:
            return
        end = self._frontmatter_end()
        bare_key = rf"""["']?{key}["']?\s*:\s*(#.*\s*)?"""  # `key:`, and at most a comment
        key_index = self._find(bare_key)
        if key_index > end:
            indented = [_DEFAULT_INDENT + line for line in lines]
            self._insert(end, [f"{key}:", *indented])
            return
        next_key = self._find(_TOP_LEVEL_KEY, key_index + 1)
        children = self._content_between(key_index + 1, min(end, next_key))
        if children:
            last = children[-1]
            indent = _indent_of(self._lines[last])
        else:
            last = key_index
            indent = _DEFAULT_INDENT
        self._insert(last + 1, [indent + line for line in lines])

    def drop_under_key(self, key: str, name: str) -> None:
        """Remove `name: value` from under a key, with any `# guessed` comment above it."""
        key_index = self._find(rf"{key}\s*:\s*")
        index = self._find(rf"\s+{re.escape(name)}\s*:.*\s*", key_index)
        next_key = self._find(_UNINDENTED, key_index + 1)
        if index >= next_key:
            return
        del self._lines[index]
        if self._lines[index - 1].lstrip().startswith("# guessed"):
            del self._lines[index - 1]

    def drop_item(self, key: str, item: str) -> None:
        """Remove an item from a list in any syntax. Remove the key too if no item is left."""
        # Working upwards keeps the line numbers of the entries that are still to come.
        for entry in reversed(self._document().entries):
            if entry.key != key:
                continue
            for child in reversed(entry.children):
                self._drop_from_entry(child, item)
            self._drop_from_entry(entry, item)

    def has_section(self, heading: str) -> bool:
        return self._find_heading(heading) < len(self._lines)

    def add_to_section(self, heading: str, text: str) -> None:
        """Add text at the end of a `##` section. A missing one is added at the end of the file."""
        lines = text.split("\n")
        if not self.has_section(heading):
            self._insert(len(self._lines), ["", f"## {heading}", "", *lines])
            return
        end = self._find(_SECTION_HEADING, self._find_heading(heading) + 1)
        while not self._lines[end - 1].strip():
            end -= 1
        self._insert(end, lines)

    def add_before_section(self, heading: str, text: str) -> None:
        """Add a paragraph just above a `##` section, or at the end if there is no such section."""
        self._insert(self._find_heading(heading), [*text.split("\n"), ""])

    def replace_section(self, heading: str, text: str) -> None:
        """Give a `##` section this text in place of its own, and add it if it is missing."""
        if not self.has_section(heading):
            self.add_to_section(heading, text)
            return
        start = self._find_heading(heading) + 1
        end = self._find(_SECTION_HEADING, start)
        gap = [""] if end < len(self._lines) else []
        del self._lines[start:end]
        self._insert(start, ["", *text.split("\n"), *gap])

    def drop_region(self, name: str) -> None:
        """Remove the item of a region that is written on one line, as `- **name**: ...`."""
        index = self._find(rf"- \*\*{re.escape(name)}\*\*:.*\s*", self._find_heading("Regions"))
        del self._lines[index : index + 1]

    def _drop_from_entry(self, entry: Node, unwanted: str) -> None:
        """Rewrite an entry without one item, or remove the entry if it is then empty."""
        items = split_list(entry.value, commas=True) or []
        kept = [item for item in items if name_of(unquote(item)) != unwanted.lower()]
        if items and kept == items:
            return
        if not items and self._still_has_children(entry):
            return
        first = entry.line - 1
        key_or_bullet = _AFTER_MARKER.split(self._lines[first], maxsplit=1)[0]
        comment = entry.rows[0][len(entry.inline_value) :]
        content = self._content_between(first, len(self._lines))
        for index in reversed(content[: len(entry.rows)]):
            del self._lines[index]
        if kept:
            self._insert(first, [f"{key_or_bullet} [{', '.join(kept)}]{comment}"])

    def _still_has_children(self, entry: Node) -> bool:
        entries = self._document().entries
        return any(current.line == entry.line and current.children for current in entries)

    def _content_between(self, start: int, end: int) -> list[int]:
        """Return the indexes of the lines in a range that are neither blank nor comments."""
        return [index for index in range(start, end) if not is_blank_or_comment(self._lines[index])]

    def _document(self) -> Document:
        return frontmatter.parse_unchecked(str(self), Path())

    def _frontmatter_end(self) -> int:
        """Return the index of the line that closes the frontmatter."""
        return self._document().closing_line - 1

    def _find_heading(self, heading: str) -> int:
        words = heading.replace(" ", r"\s+")
        return self._find(rf"\s*##\s+{words}[\s:#]*")

    def _find(self, pattern: str, start: int = 0) -> int:
        """Return the index of the first matching line from `start`, or else the number of lines."""
        for index in range(start, len(self._lines)):
            if re.fullmatch(pattern, self._lines[index], re.IGNORECASE):
                return index
        return len(self._lines)

    def _insert(self, index: int, lines: list[str]) -> None:
        if not self._lines[index - 1].endswith(("\n", "\r")):
            self._lines[index - 1] += self._newline
        self._lines[index:index] = [line + self._newline for line in lines]


@contextmanager
def amending(file: Path) -> Iterator[MapText]:
    """Yield a file's text, and write it back afterwards if it was changed."""
    before = file.read_bytes().decode()
    text = MapText(before)
    yield text
    if str(text) != before:
        files.write(file, str(text), mode=None)


def require_editable(map_: Map) -> None:
    """Refuse a map that is in Claude Code's cache of installed plugins."""
    plugin_cache = Path(folders.plugins(), "cache").resolve()
    if plugin_cache in map_.folder.resolve().parents:
        raise Refusal(
            "This map is an installed plugin's, and its next update would undo any edit.",
            "Run `rolling-map adopt` first, or name the folder of the plugin's source.",
        )


def _indent_of(line: str) -> str:
    return line.removesuffix(line.lstrip(" \t"))
