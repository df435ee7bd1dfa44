"""Typed values from a file's frontmatter. A fault is recorded, and reading goes on."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from typing import NamedTuple, TypeVar

from rolling.maps import bounds
from rolling.maps.frontmatter import Document, Node
from rolling.maps.model import Call, Map, Mention
from rolling.maps.yaml_values import split_list, unquote
from rolling.text import listing, nearest

_Member = TypeVar("_Member", bound=Enum)

# A name for a commit, such as `3f9c2ab` or `v1.2~3`, that git cannot take for an option.
_REVISION = re.compile(r"\w[\w./~^-]*")
_UPPER_CASE_COMMIT_ID = re.compile(r"[0-9A-F]{7,}")
# The path at the start of a command's argument: `tests/a.py` in `tests/a.py::test_b`.
_LEADING_PATH = re.compile(r"\w[^:./]*[./][^:]*")
_YAML_NULLS = ("~", "null")
_YAML_EMPTY = ("", "{}", "[]")

_MANY_NAMES = 40  # With more known names than this, only some are tried as suggestions.
_MOST_SUGGESTIONS_TRIED = 20
_EXCERPT_LENGTH = 80  # characters of a name that a message quotes


class Value(NamedTuple):
    """A value, and the line that it was typed on."""

    text: str
    line: int


def unknown_name_message(word: str, what: str, known: Collection[str]) -> str:
    """Return the message for a word that is not a known name. `what` is what it should be."""
    candidates = known
    if len(known) > _MANY_NAMES:
        # Comparing each of many faults with each of many names would take quadratic time.
        same_initial = [name for name in known if name[:1] == word[:1]]
        candidates = same_initial[:_MOST_SUGGESTIONS_TRIED]
    hint = nearest(word, candidates)
    if known and not hint:
        hint = f" Choose from: {listing(known)}."
    return f"`{word[:_EXCERPT_LENGTH]}` is not {what}.{hint}"


def name_of(text: str) -> str:
    """Normalise a region's, a lesson's or a topic's name: `**Sales Tax**` is `sales-tax`."""
    spaced = " ".join(text.lower().split())
    return spaced.strip("`*[] ").replace(" ", "-")


def slug_of(text: str) -> str:
    """Return only the ASCII letters and digits, in lower case and joined by hyphens."""
    return "-".join(re.findall("[a-z0-9]+", text.lower()))


class Fields:
    """Reads a document's keys. Each method leaves out a faulty value, and records the fault."""

    def __init__(self, document: Document, keys: Sequence[str], only: bool = False) -> None:
        """Report each key that is not among `keys`: as a warning, or as an error if `only`."""
        self.document = document
        self.mentions: list[Mention] = []  # the paths and commits that have been read so far
        self._entries: dict[str, list[Node]] = {}  # A key may be repeated.
        for entry in document.entries:
            self._entries.setdefault(entry.key, []).append(entry)
        for key in self._entries:
            if only:
                self.check_known(key, self.line(key), keys, "a known key")
            elif key not in keys:
                document.warn(
                    self.line(key), unknown_name_message(key, "a known key, and is ignored", keys)
                )

    def error(self, line: int, message: str) -> None:
        self.document.error(line, message)

    def check_known(self, name: str, line: int, known: Collection[str], what: str) -> bool:
        """Say whether a name is known. If not, record an error that it is not `what`."""
        if name in known:
            return True
        self.error(line, unknown_name_message(name, what, known))
        return False

    def has(self, key: str) -> bool:
        return key in self._entries

    def line(self, key: str) -> int:
        """Return the line on which a key first appears, or 1 if it is missing."""
        return self._entries[key][0].line if self.has(key) else 1

    def require(self, *keys: str) -> None:
        """Record an error for each of these keys that has no value."""
        if not self.document.readable:
            return
        for key in keys:
            if not any(entry.prose or entry.children for entry in self._entries.get(key, [])):
                self.error(self.line(key), f"`{key}` is missing. Give it a value.")

    def text(self, key: str, prose: bool = False) -> str:
        """Return a key's one value, or an empty string. With `prose`, read it as a phrase."""
        first = ""
        for entry in self._entries.get(key, []):
            value = entry.prose if prose else entry.text
            if entry.children:
                self.error(entry.line, f"`{key}` takes one value, on the same line.")
            elif first and value and value.lower() != first.lower():
                self.error(entry.line, f"`{key}` is already `{first}`. Keep one value.")
            if not first:
                first = value
        return first

    def count(self, key: str) -> int | None:
        """Return a key's value, which must be a whole number above zero."""
        text = self.text(key)
        if re.fullmatch(r"[1-9][0-9]{0,5}", text):
            return int(text)
        if text:
            self.error(self.line(key), f"`{key}` takes a whole number above 0, and not `{text}`.")
        return None

    def choice(self, key: str, known: Collection[str], what: str = "") -> str | None:
        """Return a key's value, which must be among `known`."""
        name = name_of(self.text(key))
        if name and self.check_known(name, self.line(key), known, what or f"a value of `{key}`"):
            return name
        return None

    def member(self, key: str, enum: type[_Member]) -> _Member | None:
        """Return the member of an enum that a key's value names."""
        name = self.choice(key, [member.value for member in enum])
        return enum(name) if name else None

    def items(self, key: str, commas: bool = True) -> list[Value]:
        """Return each distinct item of a list, or value of a repeated key.

        Without `commas`, a comma separates items only inside brackets.
        """
        first_lines: dict[str, int] = {}
        for entry in self._entries_with_children(key):
            for item in self._items_in(entry, key, commas):
                first_lines.setdefault(item, entry.line)
        return [Value(item, line) for item, line in first_lines.items() if item]

    def names(self, key: str, known: Collection[str] | None = None, what: str = "") -> list[str]:
        """Return a list's items as names. If `known` is given, each must be among those."""
        lines = {name_of(item): line for item, line in self.items(key)}
        names = []
        for name, line in lines.items():
            if known is None or self.check_known(name, line, known, what):
                names.append(name)
        return names

    def pairs(self, key: str) -> dict[str, Value]:
        """Return each `name: value` that is indented under a key."""
        pairs: dict[str, Value] = {}
        wrong_shape = f"`{key}` takes indented lines of `name: value`."
        for entry in self._entries.get(key, []):
            if entry.value not in _YAML_EMPTY:
                self.error(entry.line, wrong_shape)
            for child in entry.children:
                name = name_of(child.key)
                text = child.text
                if not name or not text:
                    self.error(child.line, wrong_shape)
                elif name not in pairs:
                    pairs[name] = Value(text, child.line)
                elif pairs[name].text != text:
                    self.error(child.line, f"`{name}` is already in `{key}`. Keep one.")
        return pairs

    def path(self, value: str, line: int, inside: str = "the repository") -> str | None:
        """Return a value as a normalised relative path, unless it is out of bounds."""
        reason = bounds.spelling_fault(value)
        if reason:
            self.error(line, f"`{value}` {reason}. Give a path from the root of {inside}.")
            return None
        return bounds.tidy(value)

    def repository_paths(self, key: str) -> list[str]:
        """Return a list's items as paths in the repository, and add them to `mentions`."""
        paths = []
        for item, line in self.items(key):
            path = self.path(item, line)
            if path:
                paths.append(path)
                self.mentions.append(Mention(key, path, line))
        return paths

    def commits(self, key: str) -> list[str]:
        """Return a list's items as names of commits, and add them to `mentions`."""
        commits = []
        for item, line in self.items(key):
            if not _REVISION.fullmatch(item):
                self.error(line, f"`{item}` is not a commit. Give its id.")
                continue
            commit = item.lower() if _UPPER_CASE_COMMIT_ID.fullmatch(item) else item
            commits.append(commit)
            self.mentions.append(Mention(key, commit, line))
        return commits

    def words(self, key: str) -> list[tuple[list[str], int]]:
        """Return each item's words and its line. Words are split as in a shell, unexpanded."""
        split_items = []
        for item, line in self.items(key, commas=False):
            try:
                words = shlex.split(item)
            except ValueError:
                self.error(line, f"A quote in `{key}` is never closed.")
                continue
            if words:
                split_items.append((words, line))
        return split_items

    def calls(self, key: str, map_: Map) -> list[Call]:
        """Return a list's items as calls of the map's commands."""
        calls = []
        for words, line in self.words(key):
            name, *arguments = words
            command = name.lower()
            if command not in map_.commands:
                self.error(
                    line, unknown_name_message(name, "a key of the map's `commands`", map_.commands)
                )
                continue
            calls.append(Call(command, tuple(arguments)))
            self._mention_paths(arguments, line, map_.roots.get(command, ""))
        return calls

    def _mention_paths(self, arguments: list[str], line: int, root: str) -> None:
        for argument in arguments:
            path = _LEADING_PATH.match(argument)
            if path:
                self.mentions.append(Mention("word", path[0], line, root))

    def _entries_with_children(self, key: str) -> Iterator[Node]:
        for entry in self._entries.get(key, []):
            yield entry
            yield from entry.children

    def _items_in(self, entry: Node, key: str, commas: bool) -> list[str]:
        """Return the unquoted items in one entry of the list under `key`."""
        if entry.key not in ("", key):
            self.error(entry.line, f"`{key}` takes a list, but `{entry.key}:` is under it.")
            return []
        items = split_list(entry.value, commas)
        if items is None:
            self.error(entry.line, f"The list in `{key}` has no closing `]`.")
            return []
        return [unquote(item) for item in items if item not in _YAML_NULLS]
