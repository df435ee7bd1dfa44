"""Shaping text for a person or a model.

Whatever cuts a text masks it first, since half a secret can no longer be recognised.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Container, Iterable

from rolling.masking import mask

_FILLERS = {"the", "and", "how", "for", "with", "when", "that", "this", "from", "should", "not"}
_CUT_NOTE_LENGTH = 40  # the characters that `clip` reserves for its note
_MOST_LINE_LENGTH = 300
_LEAST_SECTION_LENGTH = 100
_STEM_LENGTH = 4
_SHORTEST_WORD = 3  # letters; a shorter word is ignored
_SHORTEST_FENCE = 3
# This starts a line such as `KeyError: 'id'`, which pytest prints after an `E`.
_EXCEPTION_LINE = r"(E +)?[\w.]*(Error|Exception):"
_COMPLAINT = r"(?i)error|not found|no module|cannot"
# A word is an acronym or has at most one capital, so `HTTPServer2` is `HTTP` and `Server2`.
_WORD = r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z][a-z\d]*"


def clip(text: str, limit: int, rest: str = "") -> str:
    """Cut a text to its first `limit` characters, with a note. `rest` says where the rest is."""
    if len(text) > limit:
        text = mask(text)
    if len(text) <= limit:
        return text
    keep = max(0, limit - len(rest) - _CUT_NOTE_LENGTH)
    note = f"cut: {len(text) - keep:,} more characters"
    if rest:
        note += f". {rest}"
    return f"{text[:keep]}\n[{note}]"


def without_middle(text: str, limit: int, rest: str = "") -> str:
    """Cut a text to `limit` characters, keeping its opening and more of its end."""
    if len(text) <= limit:
        return text
    text = mask(text)
    end = text[-(limit * 2 // 3) :].partition("\n")[2]
    return f"{clip(text.removesuffix(end), limit - len(end), rest)}\n{end}"


def short(line: str, limit: int) -> str:
    """Cut a line to `limit` characters, and mark the cut with an ellipsis."""
    if len(line) > limit:
        line = mask(line)
    return line if len(line) <= limit else line[:limit] + "..."


def tail(text: str, limit: int) -> str:
    """Return the end of a text, which is where a runner prints its summary."""
    if len(text) > limit:
        text = mask(text)
    if len(text) <= limit:
        return text
    return f"[cut: {len(text) - limit:,} earlier characters]\n{text[-limit:]}"


def error_line(output: str) -> str:
    """Return the line of a failed command's output that most likely says why.

    That is the last exception, or else the first error message, or else the first line.
    """
    lines = [line.strip() for line in output.split("\n") if line.strip()]
    if not lines:
        return ""
    for line in reversed(lines):
        if re.match(_EXCEPTION_LINE, line):
            return short(line, _MOST_LINE_LENGTH)
    for line in lines:
        if re.search(_COMPLAINT, line):
            return short(line, _MOST_LINE_LENGTH)
    return short(lines[0], _MOST_LINE_LENGTH)


def listing(items: Iterable[str], most: int = 8) -> str:
    """Join the first few items with commas, and say how many more there are."""
    names = list(items)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def as_code(items: Iterable[str]) -> str:
    """Return a `listing` with each item in backticks."""
    return listing(f"`{item}`" for item in items)


def fenced(text: str, language: str = "") -> str:
    """Return a code block that nothing in `text` can close."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def words(text: str) -> list[str]:
    """Return the words of a name or a sentence in lower case, however they are joined."""
    return [word.lower() for word in re.findall(_WORD, text)]


def stems(text: str) -> set[str]:
    """Return a short prefix of each significant word, so that `parser` matches `parsing`."""
    telling = [word for word in words(text) if len(word) >= _SHORTEST_WORD and word not in _FILLERS]
    return {word[:_STEM_LENGTH] for word in telling}


def nearest(word: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests what a mistyped word meant, or nothing."""
    names = list(known)
    guesses = difflib.get_close_matches(word, names, n=1)
    if not guesses and len(word) >= _SHORTEST_WORD:
        guesses = [name for name in names if word in name.split("-")]
    return f" Did you mean `{guesses[0]}`?" if guesses else ""


def unique(name: str, taken: Container[str]) -> str:
    """Return the first of `name`, `name-2`, `name-3` and so on that is free."""
    candidate = name
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as `1 test` or `2 tests`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def quoted(text: str) -> str:
    """Return the text as a Markdown quotation."""
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())


def section(title: str, body: str) -> str:
    """Return a Markdown section, or nothing if its body is blank."""
    return f"## {title}\n{body.strip()}" if body.strip() else ""


def joined(*parts: str) -> str:
    """Join as paragraphs the parts that are not empty."""
    return "\n\n".join(part for part in parts if part)


def fitted(room: int, *groups: dict[str, str]) -> list[str]:
    """Return a section for each (title, text), cut to fit `room` characters in all.

    Earlier groups get their space first. Within a group the longest texts are cut first, and each
    keeps at least its opening.
    """
    sections: list[str] = []
    for texts in groups:
        room_left = room - sum(map(len, sections))
        limit = max(_LEAST_SECTION_LENGTH, fair_share(room_left, texts.values()))
        sections += [section(title, clip(text, limit)) for title, text in texts.items()]
    return sections


def fair_share(room: int, texts: Iterable[str]) -> int:
    """Return the character budget of each long text, after the short ones are given in full."""
    lengths = sorted(map(len, texts))
    while len(lengths) > 1 and lengths[0] <= room // len(lengths):
        room -= lengths.pop(0)
    return room // len(lengths)
