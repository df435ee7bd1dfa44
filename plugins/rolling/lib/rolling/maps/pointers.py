"""Pointers: backticked paths in a map's prose, and how they resolve in a repository."""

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

# Inline code, between single or double backticks.
_CODE_SPAN = re.compile(r"(?<!`)(?P<ticks>`{1,2})(?P<code>[^`]{1,400})(?P=ticks)(?!`)")
_POINTER = re.compile(
    r"""
    (?P<path> [\w.@$+~*?/()\[\] -]+? )
    (?:
        (?: : | \#L ) (?P<line> \d{1,9} ) (?: [-:,\u2013] L? \d+ )*  # a.py:3, a.py#L3-L9
        | (?: \# | :: ) (?P<symbol> [\w$.:-]+ ) (?: \(\) )?          # a.py#Tax.rate(), a.py::test_b
    )?
    """,
    re.VERBOSE,
)
# A link to a lesson: `[[slug]]`, `[[slug|label]]` or `[[slug#heading]]`.
_LINK = re.compile(r"\[\[(?P<slug>[^\[\]|#]+)(?:[|#][^\[\]]*)?\]\]")

_SOURCE_SUFFIXES = "|".join(map(re.escape, SUFFIXES))
_OTHER_EXTENSIONS = (
    "s?css|html|sql|prisma|proto|graphql|tf|mdx?|rst|txt|json|ya?ml|toml|ini|cfg|xml|mod"
)
# The end of a path that names a file: `tax.py`, `schema.sql` or `Makefile`.
_FILE_NAME = re.compile(
    rf"[^/.]({_SOURCE_SUFFIXES})$"
    rf"|[^/.]\.({_OTHER_EXTENSIONS})$"
    r"|(^|/)(Makefile|Dockerfile|Gemfile|Rakefile|Justfile)$"
)
# `Next.js` and `response.json` look like files, and are usually not.
_LOOKALIKE = re.compile(r"[^/]*\.(js|json|html|css|sql|xml|mod|[ch])")
# The start of a web address or of an import path: `github.com/`.
_HOST = re.compile(r"[\w.-]+\.(com|org|net|io|dev|co|in)/")
_WORD_CHARACTER = re.compile(r"\w")
_MARKDOWN_HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Pointer:
    """A path that a map's prose names, perhaps with a line or a symbol in that file."""

    path: str
    line: int | None = None
    symbol: str | None = None
    text_line: int = 1  # the line of the text on which it stands

    def __str__(self) -> str:
        text = self.path
        if self.line:
            text += f":{self.line}"
        if self.symbol:
            text += f"#{self.symbol}"
        return text

    @property
    def names_place(self) -> bool:
        """Whether it names a place inside a file."""
        return self.line is not None or self.symbol is not None

    @property
    def is_certainly_path(self) -> bool:
        """Whether it can only be a path. `text/plain` and `origin/main` might be, but are not."""
        if "*" in self.path or _HOST.match(self.path) or self.path.startswith(("@", "$")):
            return False
        if not _FILE_NAME.search(self.path):
            return self.path.endswith("/") or self.line is not None
        if self.names_place:
            return True
        return " " not in self.path and not _LOOKALIKE.fullmatch(self.path)


def pointers(text: str) -> list[Pointer]:
    """Return the pointers outside fenced code, in order."""
    in_order = []
    for number, line in prose_lines(text):
        for span in _CODE_SPAN.finditer(line):
            pointer = _pointer(span["code"].strip(), number)
            if pointer:
                in_order.append(pointer)
    return in_order


def links(text: str) -> list[tuple[str, int]]:
    """Return the slug and the line of each `[[slug]]` outside code."""
    slugs_and_lines = []
    for number, line in prose_lines(text):
        if "[[" not in line:
            continue
        without_code = _CODE_SPAN.sub("", line)
        for link in _LINK.finditer(without_code):
            slugs_and_lines.append((link["slug"].strip().lower(), number))
    return slugs_and_lines


def prose_lines(text: str) -> Iterable[tuple[int, str]]:
    """Return the number and the text of each line outside fenced code and HTML comments."""
    texts = split_lines(text)
    if "```" not in text and "~~~" not in text and "<!--" not in text:
        return enumerate(texts, 1)
    lines, _ = scan(texts)
    return ((line.number, line.text) for line in lines if not line.code)


def _pointer(code: str, text_line: int) -> Pointer | None:
    """Read a span of inline code as a pointer, unless it looks like something else."""
    match = _POINTER.fullmatch(code)
    if not match:
        return None
    path = match["path"]
    if not _WORD_CHARACTER.search(path):
        return None
    if "/" not in path and not _FILE_NAME.search(path):
        return None
    # A command has a space before its first slash, or has an option.
    before_slash = path.partition("/")[0]
    if " " in before_slash or " -" in path:
        return None
    line = int(match["line"]) if match["line"] else None
    pointer = Pointer(path, line, match["symbol"], text_line)
    # A URL's path starts with a slash, but names no line or symbol.
    if path.startswith(("/", "~")) and not pointer.names_place:
        return None
    return pointer


class Locator:
    """Resolves pointers among `files`, which are paths under `root`. It reads no other file."""

    def __init__(self, root: Path, files: list[str]) -> None:
        self.root = root
        self._files = sorted(files)
        self._escapes: dict[str, str | None] = {}

    def targets(self, pointer: Pointer) -> list[str]:
        """Return the files and directories that a whole or partial path names.

        A directory ends in `/`.
        """
        if bounds.spelling_fault(pointer.path):
            return []
        path = bounds.tidy(pointer.path)
        if "*" in path or "?" in path:
            return self._matching(path)
        name = path.rpartition("/")[2]
        same_name = self._by_name.get(name, [])
        from_root = [target for target in same_name if target.rstrip("/") == path]
        if from_root:
            return from_root
        return [target for target in same_name if target.rstrip("/").endswith("/" + path)]

    def paths(self, pointer: Pointer) -> list[str]:
        """Return every file that the pointer may mean. A directory means those under it."""
        files = []
        for target in self.targets(pointer):
            files += self._files_at(target)
        return files

    def pointed_at(self, *texts: str) -> list[str]:
        """Return every file that a pointer in these texts may mean, in their order."""
        files = []
        for text in texts:
            for pointer in pointers(text):
                files += self.paths(pointer)
        return files

    def fault(self, pointer: Pointer) -> str | None:
        """Return why the pointer does not resolve. Text that may not be a path never fails."""
        reason = bounds.spelling_fault(pointer.path)
        if reason:
            return f"`{pointer}` {reason}. Give a path from the repository's root."
        targets = self.targets(pointer)
        if not targets:
            return (
                f"`{pointer.path}` is not in the repository." if pointer.is_certainly_path else None
            )
        files = self.paths(pointer) if pointer.names_place else targets
        if any(self._fault_in(file, pointer) is None for file in files):
            return None
        return self._fault_in(files[0], pointer)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Every file and directory, under the last part of its path."""
        by_name: dict[str, list[str]] = {}
        seen_folders = {""}
        for file in self._files:
            folder, _, name = file.rpartition("/")
            by_name.setdefault(name, []).append(file)
            while folder not in seen_folders:
                seen_folders.add(folder)
                parent, _, name = folder.rpartition("/")
                by_name.setdefault(name, []).append(folder + "/")
                folder = parent
        return by_name

    def _matching(self, glob: str) -> list[str]:
        """Return the files that a glob covers, starting from any directory."""
        # A substring test first lets most files skip the slower glob match.
        longest_literal = max(re.split(r"[*?/]", glob), key=len)
        candidates = [file for file in self._files if longest_literal in file]
        return [file for file in candidates if covers(["**/" + glob], file)]

    def _files_at(self, target: str) -> list[str]:
        if not target.endswith("/"):
            return [target]
        # "0" is the character after "/", so all that is under `a/` sorts before `a0`.
        start = bisect_left(self._files, target)
        end = bisect_left(self._files, target.removesuffix("/") + "0")
        return self._files[start:end]

    def _fault_in(self, file: str, pointer: Pointer) -> str | None:
        """Return why the pointer cannot mean this file, or None if it can."""
        reason = self._escape(file)
        if reason:
            return f"`{file}` {reason}."
        if not pointer.names_place:
            return None
        try:
            with open(f"{self.root}/{file}", "rb") as stream:
                text = stream.read(READ_LIMIT).decode(errors="replace")
        except OSError as error:
            return f"`{file}` cannot be read: {error.strerror}."
        length = _count_lines(text)
        if pointer.line is not None and not 1 <= pointer.line <= length:
            return f"`{file}` has {length} lines, so no line {pointer.line}."
        if pointer.symbol and not _has_symbol(text, pointer.symbol):
            return f"`{pointer.symbol}` is not in `{pointer.path}`."
        return None

    def _escape(self, file: str) -> str | None:
        """Return why a file is out of bounds, or None if it is not."""
        # Resolving links is slow, so a file that is not a link reuses its folder's result.
        folder = file.rpartition("/")[0]
        path = file if os.path.islink(f"{self.root}/{file}") else folder
        if path not in self._escapes:
            self._escapes[path] = bounds.escape_reason(self.root, path)
        return self._escapes[path]


def _count_lines(text: str) -> int:
    if not text:
        return 0
    return text.removesuffix("\n").count("\n") + 1


def _has_symbol(text: str, symbol: str) -> bool:
    """Say whether each part of `Class.method` is a word in the text, or `a-heading` is a heading.

    Searching only definitions would be too strict: a map may name a constant, a field or a key.
    """
    parts = re.findall(r"[\w$-]+", symbol)
    if all(_has_word(text, part) for part in parts):
        return True
    for title in _MARKDOWN_HEADING.findall(text.lower()):
        anchor = "-".join(re.findall(r"\w+", title))
        if anchor == symbol.lower():
            return True
    return False


def _has_word(text: str, word: str) -> bool:
    # This uses `find`, since compiling a pattern for each symbol would cost more than the search.
    start = text.find(word)
    while start != -1:
        joined_before = start > 0 and _WORD_CHARACTER.match(text, start - 1)
        joined_after = _WORD_CHARACTER.match(text, start + len(word))
        if not joined_before and not joined_after:
            return True
        start = text.find(word, start + 1)
    return False
