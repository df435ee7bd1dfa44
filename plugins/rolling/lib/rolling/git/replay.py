"""Reapplies to the user's file an edit that they made while our version was swapped in.

An editor reloads a swapped file (the stand-in), and then saves it with whatever the user types
next. The saved file mixes our version with their edit, so we keep only the edit.
"""

from __future__ import annotations

import re
from difflib import SequenceMatcher

_MOST_LINES = 20_000  # difflib is slow beyond that


def is_edit_of(saved: bytes, stand_in: bytes, original: bytes) -> bool:
    """Say whether `saved` looks like an edit of the stand-in, and not of the original."""
    in_stand_in = _phrases(stand_in)
    keeps_most = 2 * len(in_stand_in & _phrases(saved)) >= len(in_stand_in)
    return keeps_most and _distance(saved, stand_in) < _distance(saved, original)


def replay(saved: bytes, stand_in: bytes, original: bytes) -> bytes | None:
    """Apply the edit from `stand_in` to `saved` to the original. Return None if it does not fit."""
    saved_lines, our_lines, lines = (
        text.splitlines(keepends=True) for text in (saved, stand_in, original)
    )
    if max(len(saved_lines), len(our_lines), len(lines)) > _MOST_LINES:
        return None

    # Where each line of the stand-in is in the original, if it is there at all.
    places = {}
    for our_start, original_start, length in _compare(our_lines, lines).get_matching_blocks():
        for offset in range(length):
            places[our_start + offset] = original_start + offset

    for action, start, end, first, last in reversed(_compare(our_lines, saved_lines).get_opcodes()):
        if action == "equal":
            continue
        if action == "insert":
            following = (places[line] for line in range(start, len(our_lines)) if line in places)
            at = next(following, len(original.splitlines()))
        elif _are_together(places, start, end):
            at = places[start]
        else:
            return None
        if at and not lines[at - 1].endswith((b"\n", b"\r")):
            lines[at - 1] += b"\n"
        lines[at : at + end - start] = saved_lines[first:last]
    return b"".join(lines)


def _are_together(places: dict[int, int], start: int, end: int) -> bool:
    """Say whether the original has all of these lines of the stand-in, with none between them."""
    if not all(line in places for line in range(start, end)):
        return False
    return places[end - 1] - places[start] == end - 1 - start


def _compare(old: list[bytes], new: list[bytes]) -> SequenceMatcher[bytes]:
    """Compare lines without their ends, since git may have converted those of one side."""
    return SequenceMatcher(
        None, [line.rstrip(b"\r\n") for line in old], [line.rstrip(b"\r\n") for line in new]
    )


def _distance(text: bytes, other: bytes) -> tuple[int, int]:
    """Return how many phrases only one of two texts has, and then how many lines, for a tie."""
    phrases = _phrases(text) ^ _phrases(other)
    lines = set(text.splitlines()) ^ set(other.splitlines())
    return len(phrases), len(lines)


def _phrases(text: bytes) -> set[tuple[bytes, ...]]:
    """Return each run of three tokens, without what a formatter changes."""
    tokens = [b"", *re.findall(rb"""\w+|[^\w\s'",;]""", text), b""]
    return set(zip(tokens, tokens[1:], tokens[2:]))
