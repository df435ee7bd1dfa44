"""Undoes a change whose lines, or whose neighbours, have been touched up since.

A merge gives up on a hunk if any line in it or beside it has changed, and in a living project a
formatter or a type annotation soon sees to that. Here each hunk is looked for on its own.
"""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher

from rolling.exercises.candidates.followups import live
from rolling.git.trees import Conflict

# The share of their words that a hunk and today's lines must have in common. With fewer, the lines
# do something else by now, which whoever redoes the change could not know.
_LEAST_IN_COMMON = 0.75

_Lines = list[bytes]


def undo_edited_hunks(today: bytes, after: bytes, before: bytes) -> bytes:
    """Return today's text without the change from `before` to `after`, or raise `Conflict`."""
    todays_lines = today.splitlines(keepends=True)
    new_lines = after.splitlines(keepends=True)
    old_lines = before.splitlines(keepends=True)
    places = _places(new_lines, todays_lines)

    undone = list(todays_lines)
    limit = len(todays_lines)  # Hunks are undone from the last, so earlier lines keep their places.
    hunks = SequenceMatcher(None, new_lines, old_lines).get_opcodes()
    for action, new_start, new_end, old_start, old_end in reversed(hunks):
        if action == "equal":
            continue
        added = new_lines[new_start:new_end]
        removed = old_lines[old_start:old_end]
        span = _span(places, new_start, new_end) or _only_occurrence(added, todays_lines)
        if span and span.stop <= limit and _are_alike(added, todays_lines[span]):
            undone[span] = removed
            limit = span.start
        elif not _can_stay(added, removed, today):
            raise Conflict

    text = b"".join(undone)
    if _open_brackets(text) != _open_brackets(today):
        raise Conflict
    return text


def _places(lines: _Lines, todays_lines: _Lines) -> dict[int, int]:
    """Return today's index of each line that still stands, and of the two edges of the file."""
    places = {-1: -1, len(lines): len(todays_lines)}
    matcher = SequenceMatcher(None, _without_style(lines), _without_style(todays_lines))
    for start, todays_start, length in matcher.get_matching_blocks():
        for offset in range(length):
            places[start + offset] = todays_start + offset
    return places


def _without_style(lines: _Lines) -> _Lines:
    return [line.rstrip().replace(b"'", b'"') for line in lines]


def _span(places: dict[int, int], start: int, end: int) -> slice | None:
    """Return where some lines are today, going by their own first and last or by those beside."""
    if start == end:  # The change only deleted lines, so one neighbour tells where they were.
        if start - 1 in places:
            return slice(places[start - 1] + 1, places[start - 1] + 1)
        return slice(places[start], places[start]) if start in places else None

    if start in places:
        first = places[start]
    elif start - 1 in places:
        first = places[start - 1] + 1
    else:
        return None
    if end - 1 in places:
        return slice(first, places[end - 1] + 1)
    return slice(first, places[end]) if end in places else None


def _only_occurrence(lines: _Lines, todays_lines: _Lines) -> slice | None:
    """Return where some lines are today, if they are in just one place."""
    wanted = _without_style(lines)
    present = _without_style(todays_lines)
    spans = [slice(start, start + len(wanted)) for start in range(len(present))]
    found = [span for span in spans if present[span] == wanted]
    return found[0] if len(found) == 1 else None


def _are_alike(lines: _Lines, todays_lines: _Lines) -> bool:
    """Say whether two runs of lines have the same indent, and mostly the same words."""
    if _indent(lines) != _indent(todays_lines):
        return False
    words = _words(lines)
    todays_words = _words(todays_lines)
    in_common = sum((words & todays_words).values())
    return in_common >= _LEAST_IN_COMMON * max(sum(words.values()), sum(todays_words.values()))


def _can_stay(added: _Lines, removed: _Lines, today: bytes) -> bool:
    """Say whether a hunk has only comments and imports, and the old code needs none of them."""
    lines = [line.decode(errors="replace").strip() for line in [*added, *removed]]
    lost_words = _words(removed).keys() - _words(added).keys()
    return not live(lines) and lost_words <= _words([today]).keys()


def _indent(lines: _Lines) -> int | None:
    for line in lines:
        if line.strip():
            return len(line) - len(line.lstrip())
    return None


def _words(lines: _Lines) -> Counter[bytes]:
    return Counter(re.findall(rb"\w+", b"".join(lines)))


def _open_brackets(text: bytes) -> list[int]:
    """Count how many more times each kind of bracket is opened than closed."""
    return [text.count(opening) - text.count(closing) for opening, closing in (b"()", b"[]", b"{}")]
