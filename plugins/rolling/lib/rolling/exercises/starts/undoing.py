"""Taking an old change out of a file as it is today."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from rolling.git import trees
from rolling.git.trees import Change, Conflict, Entry
from rolling.languages.codebase import Codebase

_MOST_COMPARED = 300_000  # bytes; difflib is slow beyond that


def reverse(repo: Codebase, now: Entry | None, change: Change) -> Entry | None:
    if now == change.new:
        return change.old
    if not (now and change.old and change.new) or not now.is_regular:
        raise Conflict
    texts = [trees.read(repo, entry) for entry in (now, change.new, change.old)]
    merged = trees.merged(repo, *texts)
    return trees.store(repo, _moved(*texts) if merged is None else merged, now.mode)


def _moved(now: bytes, fixed: bytes, before: bytes) -> bytes:
    """Undo each hunk where it stands today. A merge cannot follow code that has moved."""
    if len(fixed) > _MOST_COMPARED:
        raise Conflict
    new, old = fixed.splitlines(keepends=True), before.splitlines(keepends=True)
    for hunk in SequenceMatcher(None, new, old).get_grouped_opcodes(2):
        found = b"".join(new[hunk[0][1] : hunk[-1][2]])
        if now.count(found) != 1:
            raise Conflict
        now = now.replace(found, b"".join(old[hunk[0][3] : hunk[-1][4]]))
    return now


def without_added_text(repo: Codebase, now: Entry | None, change: Change) -> Entry | None:
    """For prose. A changelog's entry gets crowded by later ones, wrapped anew and given links."""
    if not now:
        return None
    old, new = (trees.read(repo, entry) for entry in change)
    lines = {*map(_words, new.splitlines())} - {*map(_words, old.splitlines()), ()}
    phrases = _phrases(new) - _phrases(old)

    def was_added(line: bytes) -> bool:
        own = _phrases(line)
        return _words(line) in lines or 0 < len(own) <= 2 * len(own & phrases)

    kept = (line for line in trees.read(repo, now).splitlines(keepends=True) if not was_added(line))
    return trees.store(repo, b"".join(kept), now.mode)


def _words(text: bytes) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.decode(errors="replace")))


def _phrases(text: bytes) -> set[tuple[str, ...]]:
    words = _words(text)
    return set(zip(words, words[1:], words[2:]))
