"""The subset of YAML at the top of a file, read as people type it and written one way."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union

from rolling.maps.model import Problem

Values = Mapping[str, Union[str, list[str], Mapping[str, str]]]

SIZE_LIMIT = 256 * 1024  # bytes in one file
LINE_LIMIT = 4000  # characters in a line of frontmatter

_NOT_TEXT = "This is not UTF-8 text. Save the file as UTF-8."
_TOO_LARGE = f"This file is over the limit of {SIZE_LIMIT // 1024} KB. Split it."
_RULE = re.compile(r"\s*(?:-{3,}|\.{3})\s*(?:#.*)?")
_ITEM = re.compile(r"[-*](?:\s+|$)(.*)")
_KEY = re.compile(r"""["']?(\w[\w -]*)["']?\s*:(.*)""")
# A command's key may hold colons, as package scripts do, and a region's may be `c++` or `r&d`.
_INNER_KEY = re.compile(r"""["']?(\w[\w.:/@&+-]*)["']?\s*:(\s.*|)""")
# With these, the command that a learner is shown need not be the one that runs.
_UNSEEN = re.compile(r"[\x01-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]")
_BLOCK = re.compile(r"[|>](?:[-+]?[1-9]?|[1-9][-+])")
_STRING = (
    r""""(?:\\.|[^"\\])*"|'[^']*(?:''[^']*)*'"""
    r"|\u201c[^\u201c\u201d]*\u201d|\u2018[^\u2018\u2019]*\u2019"  # as a word processor curls them
)
_QUOTED = re.compile(_STRING)
_UNTIL_COMMENT = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'[^']*'|(?P<comment>(?<!\S)#)""")
_LIST_MARKS = re.compile(rf"(?<![^\s,\[])(?:{_STRING})|[\[\],]")


@dataclass
class Node:
    """`key: value` or `- value` as typed, with the entries that are indented under it."""

    key: str  # in lower case; empty for an item of a list
    line: int
    indent: int
    rows: list[str]  # the value, which may run over several lines
    children: list[Node] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)  # a block's lines, blanks and comments too

    def __post_init__(self) -> None:
        self.head = _uncommented(self.rows[0])
        self.block = bool(_BLOCK.fullmatch(self.head))

    @property
    def value(self) -> str:
        """The value without comments, still in its quotes."""
        if self.block:
            return ("\n" if self.rows[0][0] == "|" else " ").join(self.rows[1:]).strip()
        return " ".join(_uncommented(row).removesuffix(" \\") for row in self.rows).strip()

    @property
    def text(self) -> str:
        """The value without its quotes. Under `|` it is as typed, less the first line's indent."""
        if not self.block:
            return unquote(self.value)
        block = "\n".join(self.typed).rstrip()
        if self.head[0] == ">":  # lines are joined, and a blank one is a line break
            rows = [row.strip() for row in block.split("\n") if not row.lstrip().startswith("#")]
            return "\n".join(part.replace("\n", " ") for part in _paragraphs("\n".join(rows)))
        block = re.sub(r"\A\s*\n", "", block)
        margin = block[: len(block) - len(block.lstrip())]
        return "\n".join(row.removeprefix(margin) for row in block.split("\n"))

    @property
    def prose(self) -> str:
        """The value as a phrase, in which an apostrophe opens nothing and `#12` is no comment."""
        if self.block or _QUOTED.fullmatch(self.value):
            return unquote(self.value)
        return " ".join(re.split(r"(?<!\S)#(?!\S)", row)[0].strip() for row in self.rows).strip()


@dataclass
class Document:
    file: Path
    entries: list[Node] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    body_line: int = 1  # the number of the body's first line
    problems: list[Problem] = field(default_factory=list)
    readable: bool = True  # false when not even the frontmatter could be found

    def error(self, line: int, message: str) -> None:
        self.problems.append(Problem(self.file, line, message))

    def warn(self, line: int, message: str, strict: bool = False) -> None:
        self.problems.append(Problem(self.file, line, message, error=False, strict=strict))


def load(file: Path) -> Document:
    try:
        if not file.is_file():
            return unreadable(file, 1, "This file is missing, or is not a plain file.")
        with file.open("rb") as stream:
            data = stream.read(SIZE_LIMIT + 1)
        if len(data) > SIZE_LIMIT:
            return unreadable(file, 1, _TOO_LARGE)
        return parse(data.decode(), file)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        return unreadable(file, line, _NOT_TEXT)
    except OSError as error:
        return unreadable(file, 1, f"This file cannot be read: {error.strerror}.")


def parse(text: str, file: Path) -> Document:
    """A map's file, which is held to more than its structure since it names commands to run."""
    if len(text) > SIZE_LIMIT:
        return unreadable(file, 1, _TOO_LARGE)
    if "\0" in text:
        return unreadable(file, 1, _NOT_TEXT)
    # A no-break space comes with pasted text, and a shell would not split words at it.
    document = structure(text.replace("\xa0", " "), file)
    for at, line in enumerate(split_lines(text) if _UNSEEN.search(text, 1) else [], 1):
        if document.readable and (unseen := _UNSEEN.search(line)):
            message = f"This line has the invisible character U+{ord(unseen[0]):04X}. Remove it."
            error = at < document.body_line - 1
            document.problems.append(Problem(file, at, message, error, strict=True))
    return document


def structure(text: str, file: Path, line_limit: float = LINE_LIMIT) -> Document:
    """The entries and the body, whatever characters they hold."""
    lines = split_lines(text)
    first = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if not _RULE.fullmatch(lines[first]):
        return unreadable(file, first + 1, "The file must open with `---` and its frontmatter.")
    document = Document(file)
    for at in range(first + 1, len(lines)):
        block = _block_around(document, lines[at])
        if block:
            block.typed.append(lines[at])
        elif _RULE.fullmatch(lines[at]):
            document.body, document.body_line = lines[at + 1 :], at + 2
            return document
        _take(document, at + 1, lines[at], line_limit)
    return unreadable(file, first + 1, "The frontmatter never ends. Close it with `---`.")


def split_lines(text: str) -> list[str]:
    """The lines that an editor shows. `splitlines` would also break at a form feed."""
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def unreadable(file: Path, line: int, message: str) -> Document:
    return Document(file, problems=[Problem(file, line, message)], readable=False)


def render(values: Values, body: str = "", comment: str = "") -> str:
    """A whole file, whose values are read back the same. Each must fit on one line."""
    lines = [f"# {comment}"] if comment else []
    for key, value in values.items():
        if isinstance(value, str):
            lines.append(f"{key}: {quote(value)}")
        elif isinstance(value, list):
            lines += [f"{key}:", *(f"  - {quote(item)}" for item in value)]
        else:
            lines += [f"{key}:", *(f"  {pair(name, text)}" for name, text in value.items())]
    return "\n".join(["---", *lines, "---", body])


def pair(name: str, text: str) -> str:
    """A line to indent under a key. It is never read as a list, so most shell needs no quotes."""
    plain = re.fullmatch(r"[\w.](?:(?!\s#|: ).)*(?<![\s\\])", text)
    return f"{name}: {text if plain else quote(text)}"


def quote(text: str) -> str:
    """One line of text, as a value or an item that is read back the same."""
    if re.fullmatch(r"[\w.-]+( [\w.-]+)*|", text) and text != "null":
        return text
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def unquote(value: str) -> str:
    if not _QUOTED.fullmatch(value):
        return value
    if value[0] == '"':
        return re.sub(r'\\(["\\])', r"\1", value[1:-1])
    return value[1:-1].replace("''", "'")


def split_list(value: str, commas: bool) -> list[str] | None:
    """The items of `[a, b]`, and of `a, b` if `commas`. None if a bracket is left open.

    Brackets that are part of a path, as in `[id]/page.tsx`, make no list.
    """
    cuts: dict[int, list[int]] = {0: [], 1: []}
    depth, first_close = 0, None
    for mark in _LIST_MARKS.finditer(value):
        depth += {"[": 1, "]": -1}.get(mark[0], 0)
        if mark[0] == "," and depth in cuts:
            cuts[depth].append(mark.start())
        elif mark[0] == "]" and depth == 0 and first_close is None:
            first_close = mark.end()
    if value.startswith("[") and first_close is None:
        return None
    if value.startswith("[") and first_close == len(value):
        edges = [0, *cuts[1], len(value) - 1]
    else:
        edges = [-1, *(cuts[0] if commas else []), len(value)]
    items = (value[start + 1 : end].strip() for start, end in zip(edges, edges[1:]))
    return [item for item in items if item]


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\n{2,}", text.strip())


def _uncommented(row: str) -> str:
    """As in the shell, a comment starts at a `#` that begins a word outside quotes."""
    if "#" in row:
        for found in _UNTIL_COMMENT.finditer(row):
            if found["comment"]:
                return row[: found.start()].strip()
    return row


def _indent(line: str) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())


def _block_around(document: Document, line: str) -> Node | None:
    """Return the open `|` or `>` block that this next line belongs to, if there is one."""
    if not document.entries:
        return None
    top = document.entries[-1]
    last = top.children[-1] if top.children else top
    inside = not line.strip() or _indent(line) > last.indent
    return last if last.block and inside else None


def _take(document: Document, number: int, line: str, limit: float) -> None:
    """Add one line of frontmatter to the entry that it belongs to."""
    text, indent = line.strip(), _indent(line)
    if not text or text[0] == "#":
        return
    if len(text) > limit:
        document.error(number, f"This line is over the limit of {limit:,} characters.")
        return
    top = document.entries[-1] if document.entries else None
    last = top.children[-1] if top and top.children else top
    # Only a key that has no value of its own can hold a list or a map.
    parent = top if top and len(top.rows) == 1 and not top.head else None
    keyed = _KEY.fullmatch(text)
    if last and last.block and indent > last.indent:
        last.rows.append(text)
    elif parent and (item := _ITEM.fullmatch(text)):
        parent.children.append(Node("", number, indent, [item[1]]))
    elif parent and indent > parent.indent and (inner := _INNER_KEY.fullmatch(text) or keyed):
        parent.children.append(Node(inner[1].strip().lower(), number, indent, [inner[2].strip()]))
    elif keyed:
        key = "-".join(keyed[1].lower().replace("_", " ").split())
        document.entries.append(Node(key, number, indent, [keyed[2].strip()]))
    elif last and not _ITEM.fullmatch(text) and (indent > last.indent or text[0] == "]"):
        last.rows.append(text)
    else:
        message = f"Cannot read `{text[:60]}`. Write `key: value`, or `- item` under a bare key."
        document.error(number, message)
