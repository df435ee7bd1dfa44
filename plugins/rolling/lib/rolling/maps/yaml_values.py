"""The syntax of one value in frontmatter: its quotes, its comment, and the items of a list."""

from __future__ import annotations

import re

_DOUBLE_QUOTED = r'"(?:\\.|[^"\\])*"'  # "a \"b\""
_SINGLE_QUOTED = r"'[^']*(?:''[^']*)*'"  # 'it''s'
# Curly quotes, as a word processor types them.
_CURLY_QUOTED = r"\u201c[^\u201c\u201d]*\u201d|\u2018[^\u2018\u2019]*\u2019"
_STRING = re.compile(f"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|{_CURLY_QUOTED}")

# These two also match strings, so that a search steps over any `#` or comma inside one.
_STRING_OR_COMMENT = re.compile(
    rf"""
    \\. | {_DOUBLE_QUOTED} | '[^']*'  # an escaped character, or a string as a shell has it
    | (?P<comment> (?<!\S) \# )       # a `#` that begins a word
    """,
    re.VERBOSE,
)
_STRING_OR_PUNCTUATION = re.compile(
    rf"""
    (?<![^\s,\[]) (?:{_STRING.pattern})  # a string that begins a word, unlike the quote in `it's`
    | [\[\],]                            # a bracket or a comma
    """,
    re.VERBOSE,
)
# Text that needs no quotes is empty, or is simple words with one space between them.
_SIMPLE_WORDS = re.compile(r"[\w.-]+( [\w.-]+)*|")


def quote(text: str) -> str:
    """Return one line of text as a value or a list item that is read back the same."""
    if _SIMPLE_WORDS.fullmatch(text) and text != "null":
        return text
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'


def is_quoted(value: str) -> bool:
    return bool(_STRING.fullmatch(value))


def unquote(value: str) -> str:
    """Return the text inside a quoted value. Any other value is returned as it is."""
    if not is_quoted(value):
        return value
    inside = value[1:-1]
    if value.startswith('"'):
        return re.sub(r'\\(["\\])', r"\1", inside)
    return inside.replace("''", "'")


def without_comment(row: str) -> str:
    """Cut off the comment, which starts at a `#` that begins a word outside quotes."""
    if "#" not in row:
        return row
    for match in _STRING_OR_COMMENT.finditer(row):
        if match["comment"]:
            return row[: match.start()].strip()
    return row


def split_list(value: str, commas: bool) -> list[str] | None:
    """Return the items of `[a, b]`, and of `a, b` if `commas`, or None if a bracket is left open.

    Brackets that are part of a path, as in `[id]/page.tsx`, make no list.
    """
    if value.startswith("["):
        closing = _positions("]", value, depth=0)
        if not closing:
            return None
        if closing[0] == len(value) - 1:
            return _between(value, [0, *_positions(",", value, depth=1), closing[0]])
    separators = _positions(",", value, depth=0) if commas else []
    return _between(value, [-1, *separators, len(value)])


def _positions(mark: str, value: str, depth: int) -> list[int]:
    """Return each index of `mark` that is outside strings and leaves `depth` brackets open."""
    positions = []
    open_brackets = 0
    for match in _STRING_OR_PUNCTUATION.finditer(value):
        if match[0] == "[":
            open_brackets += 1
        elif match[0] == "]":
            open_brackets -= 1
        if match[0] == mark and open_brackets == depth:
            positions.append(match.start())
    return positions


def _between(value: str, separators: list[int]) -> list[str]:
    """Return the text between each index and the next, leaving out any that is blank."""
    items = [value[start + 1 : end].strip() for start, end in zip(separators, separators[1:])]
    return [item for item in items if item]
