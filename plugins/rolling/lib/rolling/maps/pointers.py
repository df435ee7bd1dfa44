"""Backticked paths in prose, and what they mean in a repository."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rolling.languages import SUFFIXES
from rolling.maps import bounds
from rolling.maps.frontmatter import split_lines
from rolling.maps.sections import scan
from rolling.shell.globs import covers

READ_LIMIT = 8 * 1024 * 1024  # bytes of a file in which a line or a symbol is looked for

_SPAN = re.compile(r"(?<!`)(`{1,2})([^`]{1,400})\1(?!`)")
_POINTER = re.compile(
    r"(?P<path>[\w.@$+~*?/()\[\] -]+?)"
    r"(?:(?::|#L)(?P<line>\d{1,9})(?:[-:,\u2013]L?\d+)*|(?:#|::)(?P<symbol>[\w$.:-]+)(?:\(\))?)?"
)
_FILE = re.compile(
    rf"[^/.]({'|'.join(map(re.escape, SUFFIXES))})$"
    r"|[^/.]\.(s?css|html|sql|prisma|proto|graphql|tf|mdx?|rst|txt|json|ya?ml|toml|ini|cfg|xml|mod)$"
    r"|(^|/)(Makefile|Dockerfile|Gemfile|Rakefile|Justfile)$"
)
# `Next.js` and `response.json` look like files, and are usually not.
_LOOKALIKE = re.compile(r"[^/]*\.(js|json|html|css|sql|xml|mod|[ch])")
_HOST = re.compile(r"[\w.-]+\.(com|org|net|io|dev|co|in)/")


@dataclass(frozen=True)
class Pointer:
    path: str
    line: int | None = None
    symbol: str | None = None
    text_line: int = 1  # the line of the text on which it stands

    def __str__(self) -> str:
        line = f":{self.line}" if self.line else ""
        return self.path + line + (f"#{self.symbol}" if self.symbol else "")

    @property
    def exact(self) -> bool:
        """Whether it names a place inside a file."""
        return self.line is not None or self.symbol is not None

    @property
    def sure(self) -> bool:
        """Whether it can only be a path. `text/plain` and `origin/main` might be, but are not."""
        if "*" in self.path or _HOST.match(self.path) or self.path[0] in "@$":
            return False
        if _FILE.search(self.path):
            return self.exact or not (" " in self.path or _LOOKALIKE.fullmatch(self.path))
        return self.path.endswith("/") or self.line is not None


def pointers(text: str) -> list[Pointer]:
    """The pointers outside fenced code, in order."""
    found = (
        _pointer(span[2].strip(), number)
        for number, line in prose_lines(text)
        for span in _SPAN.finditer(line)
    )
    return [pointer for pointer in found if pointer]


def links(text: str) -> list[tuple[str, int]]:
    """The slug and the line of each `[[slug]]` outside code."""
    return [
        (slug.strip().lower(), number)
        for number, line in prose_lines(text)
        if "[[" in line
        for slug in re.findall(r"\[\[([^\[\]|#]+)(?:[|#][^\[\]]*)?\]\]", _SPAN.sub("", line))
    ]


def prose_lines(text: str) -> Iterable[tuple[int, str]]:
    lines = split_lines(text)
    if "```" not in text and "~~~" not in text and "<!--" not in text:
        return enumerate(lines, 1)
    return ((line.number, line.text) for line in scan(lines)[0] if not line.code)


def _pointer(span: str, number: int) -> Pointer | None:
    parts = _POINTER.fullmatch(span)
    if not parts:
        return None
    path, exact = parts["path"], parts["line"] or parts["symbol"]
    if not re.search(r"\w", path) or not ("/" in path or _FILE.search(path)):
        return None
    # A command has a space before its first slash, and a URL's path starts with one.
    if " " in path.split("/")[0] or " -" in path or (path[0] in "/~" and not exact):
        return None
    return Pointer(path, int(parts["line"]) if parts["line"] else None, parts["symbol"], number)


class Locator:
    """Resolves pointers among `files`, which are paths under `root`. It reads no other file."""

    def __init__(self, root: Path, files: list[str]) -> None:
        self.root = root
        self._files = sorted(files)
        self._escapes: dict[str, str | None] = {}

    def targets(self, pointer: Pointer) -> list[str]:
        """The files, and the directories with a final `/`, that a whole or partial path names."""
        if bounds.stray(pointer.path):
            return []
        path = bounds.tidy(pointer.path)
        if "*" in path or "?" in path:
            literal = max(re.split(r"[*?/]", path), key=len)
            return [one for one in self._files if literal in one and covers(["**/" + path], one)]
        named = self._by_name.get(path.rpartition("/")[2], [])
        whole = [found for found in named if found.rstrip("/") == path]
        return whole or [found for found in named if found.rstrip("/").endswith("/" + path)]

    def paths(self, pointer: Pointer) -> list[str]:
        """Every file that the pointer may mean. A directory means those under it."""
        return [file for target in self.targets(pointer) for file in self._under(target)]

    def pointed_at(self, *texts: str) -> list[str]:
        """Every file that a pointer in these texts may mean, in their order."""
        return [file for text in texts for one in pointers(text) for file in self.paths(one)]

    def fault(self, pointer: Pointer) -> str | None:
        """Why the pointer leads nowhere, as a sentence. What may not be a path has no fault."""
        if reason := bounds.stray(pointer.path):
            return f"`{pointer}` {reason}. Give a path from the repository's root."
        targets = self.targets(pointer)
        if not targets:
            return f"`{pointer.path}` is not in the repository." if pointer.sure else None
        files = self.paths(pointer) if pointer.exact else targets
        sound = any(self._fault_in(file, pointer) is None for file in files)
        return None if sound else self._fault_in(files[0], pointer)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        seen = {""}
        for file in self._files:
            parent, _, name = file.rpartition("/")
            found.setdefault(name, []).append(file)
            while parent not in seen:
                seen.add(parent)
                found.setdefault(parent.rpartition("/")[2], []).append(parent + "/")
                parent = parent.rpartition("/")[0]
        return found

    def _under(self, target: str) -> list[str]:
        if not target.endswith("/"):
            return [target]
        after = target[:-1] + "0"  # the character that follows "/"
        return self._files[bisect_left(self._files, target) : bisect_left(self._files, after)]

    def _fault_in(self, file: str, pointer: Pointer) -> str | None:
        if reason := self._escape(file):
            return f"`{file}` {reason}."
        if not pointer.exact:
            return None
        try:
            with open(f"{self.root}/{file}", "rb") as stream:
                text = stream.read(READ_LIMIT).decode(errors="replace")
        except OSError as error:
            return f"`{file}` cannot be read: {error.strerror}."
        length = text.removesuffix("\n").count("\n") + 1 if text else 0
        if pointer.line is not None and not 1 <= pointer.line <= length:
            return f"`{file}` has {length} lines, so no line {pointer.line}."
        if pointer.symbol and not _has_symbol(text, pointer.symbol):
            return f"`{pointer.symbol}` is not in `{pointer.path}`."
        return None

    def _escape(self, file: str) -> str | None:
        """Following links is slow, so a file that is not one shares its folder's answer."""
        path = file if os.path.islink(f"{self.root}/{file}") else file.rpartition("/")[0]
        if path not in self._escapes:
            self._escapes[path] = bounds.escape(self.root, path)
        return self._escapes[path]


def _has_symbol(text: str, symbol: str) -> bool:
    """Whether each part of `Class.method` is a word of the text, or `a-heading` is a heading.

    A language's definitions would be too few: a map may name a constant, a field or a key.
    """
    if all(_has_word(text, part) for part in re.findall(r"[\w$-]+", symbol)):
        return True
    headings = re.findall(r"(?m)^#+ (.*)", text.lower())
    return any("-".join(re.findall(r"\w+", title)) == symbol.lower() for title in headings)


def _has_word(text: str, word: str) -> bool:
    """Compiling a pattern for each symbol would cost more than the search."""
    at, size = text.find(word), len(word)
    while at >= 0 and re.search(r"\w", text[max(0, at - 1) : at] + text[at + size : at + size + 1]):
        at = text.find(word, at + 1)
    return at >= 0
