"""Typed values from a file's frontmatter. A fault is recorded, and reading goes on."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Sequence
from enum import Enum
from typing import TypeVar

from rolling.maps import bounds
from rolling.maps.frontmatter import Document, Node, split_list, unquote
from rolling.maps.model import Call, Map, Mention
from rolling.text import listing, nearest

_Kind = TypeVar("_Kind", bound=Enum)
_REVISION = re.compile(r"\w[\w./~^-]*")
_PATH_WORD = re.compile(r"\w[^:./]*[./][^:]*")


def unknown(word: str, what: str, known: Collection[str]) -> str:
    """A message for a name that is not among those known."""
    # Comparing each of many faults with each of many names would take quadratic time.
    alike = [name for name in known if name[:1] == word[:1]][:20] if len(known) > 40 else known
    hint = nearest(word, alike) or (f" Choose from: {listing(known)}." if known else "")
    return f"`{word[:80]}` is not {what}.{hint}"


def name_of(text: str) -> str:
    """A region's, a lesson's or a topic's name, however it was typed."""
    return " ".join(text.lower().split()).strip("`*[] ").replace(" ", "-")


def slug_of(text: str) -> str:
    """Only the ASCII letters and digits, in lower case and joined by hyphens."""
    return "-".join(re.findall("[a-z0-9]+", text.lower()))


class Fields:
    def __init__(self, document: Document, keys: Sequence[str], only: bool = False) -> None:
        """A key that is not among `keys` is a warning, or an error if `only` those may appear."""
        self.document, self.error = document, document.error
        self.mentions: list[Mention] = []
        self._entries: dict[str, list[Node]] = {}
        for entry in document.entries:
            self._entries.setdefault(entry.key, []).append(entry)
        for key in self._entries:
            if only:
                self.is_known(key, self.line(key), keys, "a known key")
            elif key not in keys:
                document.warn(self.line(key), unknown(key, "a known key, and is ignored", keys))

    def is_known(self, name: str, line: int, known: Collection[str], what: str) -> bool:
        """An unknown name is an error, which says `what` it should have been."""
        if name not in known:
            self.error(line, unknown(name, what, known))
        return name in known

    def line(self, key: str) -> int:
        return self._entries[key][0].line if key in self._entries else 1

    def require(self, *keys: str) -> None:
        for key in keys:
            given = any(entry.prose or entry.children for entry in self._entries.get(key, []))
            if self.document.readable and not given:
                self.error(self.line(key), f"`{key}` is missing. Give it a value.")

    def text(self, key: str, prose: bool = False) -> str:
        """The one value of a key, or nothing."""
        found = ""
        for entry in self._entries.get(key, []):
            value = entry.prose if prose else entry.text
            if entry.children:
                self.error(entry.line, f"`{key}` takes one value, on the same line.")
            elif found and value and value.lower() != found.lower():
                self.error(entry.line, f"`{key}` is already `{found}`. Keep one value.")
            found = found or value
        return found

    def choice(self, key: str, known: Collection[str], what: str = "") -> str | None:
        value, what = name_of(self.text(key)), what or f"a value of `{key}`"
        return value if value and self.is_known(value, self.line(key), known, what) else None

    def member(self, key: str, kind: type[_Kind]) -> _Kind | None:
        value = self.choice(key, [one.value for one in kind])
        return kind(value) if value else None

    def items(self, key: str, commas: bool = True) -> list[tuple[str, int]]:
        """Each value of a list or of a repeated key, with its line."""
        found: dict[str, int] = {}
        for entry in (one for top in self._entries.get(key, []) for one in (top, *top.children)):
            values = split_list(entry.value, commas)
            if entry.key not in ("", key):
                self.error(entry.line, f"`{key}` takes a list, but `{entry.key}:` is under it.")
            elif values is None:
                self.error(entry.line, f"The list in `{key}` has no closing `]`.")
            else:
                for value in (one for one in values if one not in ("~", "null")):
                    found.setdefault(unquote(value), entry.line)
        return [(value, line) for value, line in found.items() if value]

    def names(self, key: str, known: Collection[str] | None = None, what: str = "") -> list[str]:
        found = {name_of(value): line for value, line in self.items(key)}
        return [n for n in found if known is None or self.is_known(n, found[n], known, what)]

    def pairs(self, key: str) -> dict[str, tuple[str, int]]:
        """An indented map: each name's value and line."""
        found: dict[str, tuple[str, int]] = {}
        shape = f"`{key}` takes indented lines of `name: value`."
        for top in self._entries.get(key, []):
            if top.value not in ("", "{}", "[]"):
                self.error(top.line, shape)
            for entry in top.children:
                name, value = name_of(entry.key), entry.text
                if not name or not value:
                    self.error(entry.line, shape)
                elif found.setdefault(name, (value, entry.line))[0] != value:
                    self.error(entry.line, f"`{name}` is already in `{key}`. Keep one.")
        return found

    def path(self, value: str, line: int, home: str = "the repository") -> str | None:
        if reason := bounds.stray(value):
            self.error(line, f"`{value}` {reason}. Give a path from the root of {home}.")
            return None
        return bounds.tidy(value)

    def repository_paths(self, key: str) -> list[str]:
        found = [(self.path(value, line), line) for value, line in self.items(key)]
        self.mentions += [Mention(key, path, line) for path, line in found if path]
        return [path for path, _ in found if path]

    def commits(self, key: str) -> list[str]:
        found = []
        for value, line in self.items(key):
            if _REVISION.fullmatch(value):
                found.append(value.lower() if re.fullmatch("[0-9A-F]{7,}", value) else value)
                self.mentions.append(Mention(key, found[-1], line))
            else:
                self.error(line, f"`{value}` is not a commit. Give its id.")
        return found

    def words(self, key: str) -> list[tuple[list[str], int]]:
        """Each value, split as a shell would split it, but with nothing expanded."""
        found = []
        for value, line in self.items(key, commas=False):
            try:
                found.append((shlex.split(value), line))
            except ValueError:
                self.error(line, f"A quote in `{key}` is never closed.")
        return [(words, line) for words, line in found if words]

    def calls(self, key: str, map_: Map) -> list[Call]:
        found = []
        for (first, *rest), line in self.words(key):
            command = first.lower()
            if command not in map_.commands:
                self.error(line, unknown(first, "a key of the map's `commands`", map_.commands))
                continue
            found.append(Call(command, tuple(rest)))
            named, root = map(_PATH_WORD.match, rest), map_.roots.get(command, "")
            self.mentions += [Mention("word", path[0], line, root) for path in named if path]
        return found
