"""Parses a file's YAML frontmatter (a subset) leniently, and writes it in one canonical form."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union

from rolling.maps.model import Problem
from rolling.maps.yaml_values import is_quoted, quote, unquote, without_comment

Values = Mapping[str, Union[str, list[str], Mapping[str, str]]]

SIZE_LIMIT = 256 * 1024  # bytes in one file
LINE_LIMIT = 4000  # characters in a line of frontmatter
_EXCERPT_LENGTH = 60  # characters of a line that a message quotes

_NOT_TEXT = "This is not UTF-8 text. Save the file as UTF-8."
_TOO_LARGE = f"This file is over the limit of {SIZE_LIMIT // 1024} KB. Split it."

# The `---` or `...` that opens or closes the frontmatter, which a comment may follow.
_DELIMITER = re.compile(r"\s*(?:-{3,}|\.{3})\s*(?:#.*)?")
# An item of a list: `- value` or `* value`.
_ITEM = re.compile(r"[-*](?:\s+|$)(?P<value>.*)")
# A key and its value: `held-verify: test`, or as loosely as `"Held verify" :test`.
_PAIR = re.compile(r"""["']?(?P<key>\w[\w -]*)["']?\s*:(?P<value>.*)""")
# The same under another key: `test:unit: npm test`. A command's key may hold colons, as package
# scripts do, and a region's may be `c++` or `r&d`.
_NESTED_PAIR = re.compile(r"""["']?(?P<key>\w[\w.:/@&+-]*)["']?\s*:(?P<value>\s.*|)""")
# The start of a value that is on the lines below: `|` or `>`, also with options such as `|2-`.
_BLOCK_HEADER = re.compile(r"[|>](?:[-+]?[1-9]?|[1-9][-+])")
# A `#` with no other character beside it, unlike those in `#12` and `C#`.
_LONE_HASH = re.compile(r"(?<!\S)#(?!\S)")
# Control, zero-width and text-direction characters. These could make a command look different from
# what it runs.
_INVISIBLE = re.compile(r"[\x01-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]")
_NEEDS_NO_QUOTES = re.compile(
    r"""
    [\w.]                   # It opens no string, list or block,
    (?: (?!\s\#|:[ ]) . )*  # holds nothing like a comment or another key,
    (?<![\s\\])             # and ends in neither a space nor a backslash.
    """,
    re.VERBOSE,
)


@dataclass
class Node:
    """One entry, `key: value` or `- value` as typed, with those that are indented under it."""

    key: str  # in lower case; empty for an item of a list
    line: int
    indent: int
    rows: list[str]  # the value, which may run over several lines
    children: list[Node] = field(default_factory=list)
    block_lines: list[str] = field(default_factory=list)  # as typed, blanks and comments too

    def __post_init__(self) -> None:
        self.inline_value = without_comment(self.rows[0])  # the part that is on the key's line
        self.is_block = bool(_BLOCK_HEADER.fullmatch(self.inline_value))

    @property
    def is_bare(self) -> bool:
        """Whether it has no value of its own. Only such a key can hold a list or a mapping."""
        return len(self.rows) == 1 and not self.inline_value

    @property
    def value(self) -> str:
        """The value without comments, still in its quotes."""
        if self.is_block:
            separator = "\n" if self.inline_value.startswith("|") else " "
            return separator.join(self.rows[1:]).strip()
        return " ".join(without_comment(row).removesuffix(" \\") for row in self.rows).strip()

    @property
    def text(self) -> str:
        """The value without its quotes, or the contents of its block."""
        if not self.is_block:
            return unquote(self.value)
        if self.inline_value.startswith(">"):
            return _folded_block(self.block_lines)
        return _literal_block(self.block_lines)

    @property
    def prose(self) -> str:
        """The value as prose: an apostrophe is not a quote, and `#12` is not a comment."""
        if self.is_block or is_quoted(self.value):
            return unquote(self.value)
        before_comments = [_LONE_HASH.split(row)[0].strip() for row in self.rows]
        return " ".join(before_comments).strip()


@dataclass
class Document:
    """A Markdown file's frontmatter and body, with the problems found in it so far."""

    file: Path
    entries: list[Node] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    body_line: int = 1  # the number of the body's first line
    problems: list[Problem] = field(default_factory=list)
    readable: bool = True  # false when not even the frontmatter could be found

    @property
    def closing_line(self) -> int:
        """The number of the line that closes the frontmatter."""
        return self.body_line - 1

    def error(self, line: int, message: str) -> None:
        self.problems.append(Problem(self.file, line, message))

    def warn(self, line: int, message: str, strict: bool = False) -> None:
        """Record a warning. A strict one fails `rolling-map check`."""
        self.problems.append(Problem(self.file, line, message, error=False, strict=strict))


def load(file: Path) -> Document:
    """Read and parse one of a map's files. A failure to read it is a problem of the document."""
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
    """Parse one of a map's files. Its characters are checked too, as it names commands to run."""
    if len(text) > SIZE_LIMIT:
        return unreadable(file, 1, _TOO_LARGE)
    if "\0" in text:
        return unreadable(file, 1, _NOT_TEXT)
    # A no-break space comes with pasted text, and a shell would not split words at it.
    document = parse_unchecked(text.replace("\xa0", " "), file)
    # Skip the first character, which may be a byte order mark.
    if document.readable and _INVISIBLE.search(text, pos=1):
        _report_invisible_characters(document, text)
    return document


def parse_unchecked(text: str, file: Path, line_limit: float = LINE_LIMIT) -> Document:
    """Split a text into its entries and its body, whatever characters they hold."""
    lines = split_lines(text)
    opening = next((number for number, line in enumerate(lines, 1) if line.strip()), 1)
    if not _DELIMITER.fullmatch(lines[opening - 1]):
        return unreadable(file, opening, "The file must open with `---` and its frontmatter.")
    document = Document(file)
    for number, line in enumerate(lines[opening:], opening + 1):
        block = _enclosing_block(document, line)
        if block:
            block.block_lines.append(line)
        elif _DELIMITER.fullmatch(line):
            document.body = lines[number:]
            document.body_line = number + 1
            return document
        _read_line(document, number, line, line_limit)
    return unreadable(file, opening, "The frontmatter never ends. Close it with `---`.")


def split_lines(text: str) -> list[str]:
    """Return the lines that an editor shows. `splitlines` would also break at a form feed."""
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def is_blank_or_comment(line: str) -> bool:
    text = line.strip()
    return not text or text.startswith("#")


def unreadable(file: Path, line: int, message: str) -> Document:
    """Return a document that holds nothing but the reason why it could not be read."""
    return Document(file, problems=[Problem(file, line, message)], readable=False)


def render(values: Values, body: str = "", comment: str = "") -> str:
    """Return a whole file whose values are read back the same. Each must fit on one line."""
    lines = [f"# {comment}"] if comment else []
    for key, value in values.items():
        if isinstance(value, str):
            lines.append(f"{key}: {quote(value)}")
        elif isinstance(value, list):
            lines.append(f"{key}:")
            lines += [f"  - {quote(item)}" for item in value]
        else:
            lines.append(f"{key}:")
            lines += [f"  {pair(name, text)}" for name, text in value.items()]
    return "\n".join(["---", *lines, "---", body])


def pair(name: str, text: str) -> str:
    """Return `name: text`, to indent under a key.

    Such a value is never read as a list, so most shell commands need no quotes.
    """
    value = text if _NEEDS_NO_QUOTES.fullmatch(text) else quote(text)
    return f"{name}: {value}"


def _report_invisible_characters(document: Document, text: str) -> None:
    """Report each line with an invisible character: an error in frontmatter, else a warning."""
    for number, line in enumerate(split_lines(text), 1):
        match = _INVISIBLE.search(line)
        if match:
            message = f"This line has the invisible character U+{ord(match[0]):04X}. Remove it."
            in_frontmatter = number < document.closing_line
            problem = Problem(document.file, number, message, error=in_frontmatter, strict=True)
            document.problems.append(problem)


def _folded_block(lines: list[str]) -> str:
    """Return the text under `>`, where lines are joined and a blank one is a line break."""
    rows = [line.strip() for line in lines if not line.lstrip().startswith("#")]
    paragraphs = re.split(r"\n{2,}", "\n".join(rows).strip())
    return "\n".join(paragraph.replace("\n", " ") for paragraph in paragraphs)


def _literal_block(lines: list[str]) -> str:
    """Return the text under `|` as it was typed, without the first line's indent."""
    text = "\n".join(lines).rstrip()
    text = re.sub(r"\A\s*\n", "", text)  # Blank lines at the start are no part of it.
    margin = text.removesuffix(text.lstrip())
    return "\n".join(row.removeprefix(margin) for row in text.split("\n"))


def _indent(line: str) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())


def _latest_entry(document: Document) -> Node | None:
    """Return the entry that was read last, at either level."""
    if not document.entries:
        return None
    entry = document.entries[-1]
    return entry.children[-1] if entry.children else entry


def _enclosing_block(document: Document, line: str) -> Node | None:
    """Return the open `|` or `>` block that this next line belongs to, if there is one."""
    latest = _latest_entry(document)
    if not latest or not latest.is_block:
        return None
    if line.strip() and _indent(line) <= latest.indent:
        return None
    return latest


def _read_line(document: Document, number: int, line: str, limit: float) -> None:
    """Start an entry with one line of frontmatter, or add the line to the latest entry."""
    if is_blank_or_comment(line):
        return
    text = line.strip()
    if len(text) > limit:
        document.error(number, f"This line is over the limit of {limit:,} characters.")
        return
    indent = _indent(line)
    block = _enclosing_block(document, line)
    if block:
        block.rows.append(text)
        return
    if _add_child(document, number, indent, text) or _add_entry(document, number, indent, text):
        return
    latest = _latest_entry(document)
    if latest and _continues(latest, indent, text):
        latest.rows.append(text)
        return
    advice = "Write `key: value`, or `- item` under a bare key."
    document.error(number, f"Cannot read `{text[:_EXCERPT_LENGTH]}`. {advice}")


def _add_child(document: Document, number: int, indent: int, text: str) -> bool:
    """Add a list item or an indented pair under the last key, and say whether the line was one."""
    if not document.entries or not document.entries[-1].is_bare:
        return False
    parent = document.entries[-1]
    item = _ITEM.fullmatch(text)
    if item:
        parent.children.append(Node("", number, indent, [item["value"]]))
        return True
    match = _NESTED_PAIR.fullmatch(text) or _PAIR.fullmatch(text)
    if not match or indent <= parent.indent:
        return False
    key = match["key"].strip().lower()
    parent.children.append(Node(key, number, indent, [match["value"].strip()]))
    return True


def _add_entry(document: Document, number: int, indent: int, text: str) -> bool:
    """Add a top-level `key: value`, and say whether the line was one."""
    match = _PAIR.fullmatch(text)
    if not match:
        return False
    words = match["key"].lower().replace("_", " ").split()
    document.entries.append(Node("-".join(words), number, indent, [match["value"].strip()]))
    return True


def _continues(entry: Node, indent: int, text: str) -> bool:
    """Say whether a line continues an entry's value, or is the bracket that closes its list."""
    if _ITEM.fullmatch(text):
        return False
    return indent > entry.indent or text.startswith("]")
