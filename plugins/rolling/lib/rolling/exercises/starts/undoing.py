"""Takes an old change out of a file as it is today."""

from __future__ import annotations

import re
from contextlib import suppress
from difflib import SequenceMatcher

from rolling import languages
from rolling.exercises.starts.edited_hunks import undo_edited_hunks
from rolling.git import trees
from rolling.git.trees import Change, Conflict, Entry
from rolling.languages.codebase import Codebase

_MOST_COMPARED = 300_000  # bytes; difflib is slow beyond that
_CONTEXT_LINES = 2  # on each side of a hunk


def reverse_code(repo: Codebase, path: str, now: Entry | None, change: Change) -> Entry | None:
    """Return today's source file with a change undone, even if its lines were since touched up."""
    with suppress(Conflict):
        return reverse(repo, now, change)
    # In data such as JSON, a line's comma depends on its neighbours.
    if not (now and change.new and now.is_regular and repo.kinds.is_product(path)):
        raise Conflict
    today = trees.read(repo, now)
    if len(today) > _MOST_COMPARED:
        raise Conflict
    undone = undo_edited_hunks(today, trees.read(repo, change.new), trees.read(repo, change.old))
    if not change.old and not undone.strip():
        return None
    # Imports are sorted and merged so often that their hunks may not have been found.
    before = today.decode(errors="surrogateescape")
    after = languages.of(path).without_imports(before, undone.decode(errors="surrogateescape"))
    return trees.store(repo, after.encode(errors="surrogateescape"), now.mode)


def reverse(repo: Codebase, now: Entry | None, change: Change) -> Entry | None:
    """Return today's file with a change undone, or raise `Conflict`."""
    if now == change.new:
        return change.old
    if not (now and change.old and change.new) or not now.is_regular:
        raise Conflict
    today = trees.read(repo, now)
    after = trees.read(repo, change.new)
    before = trees.read(repo, change.old)
    undone = trees.merged(repo, today, after, before)
    if undone is None:
        undone = _undo_moved_hunks(today, after, before)
    return trees.store(repo, undone, now.mode)


def _undo_moved_hunks(today: bytes, after: bytes, before: bytes) -> bytes:
    """Undo each hunk where it stands today. A merge cannot follow code that has moved."""
    if len(after) > _MOST_COMPARED:
        raise Conflict
    new_lines = after.splitlines(keepends=True)
    old_lines = before.splitlines(keepends=True)
    undone = today
    for hunk in SequenceMatcher(None, new_lines, old_lines).get_grouped_opcodes(_CONTEXT_LINES):
        _, new_start, _, old_start, _ = hunk[0]
        _, _, new_end, _, old_end = hunk[-1]
        new_text = b"".join(new_lines[new_start:new_end])
        old_text = b"".join(old_lines[old_start:old_end])
        if undone.count(new_text) != 1:
            raise Conflict
        undone = undone.replace(new_text, old_text)
    return undone


def without_added_text(repo: Codebase, now: Entry | None, change: Change) -> Entry | None:
    """Return today's version of a document without the lines that a change added.

    Lines are matched by their words, since a changelog's entry gets wrapped anew and given links.
    """
    if not now:
        return None
    old = trees.read(repo, change.old)
    new = trees.read(repo, change.new)
    old_lines = {_words(line) for line in old.splitlines()}
    added_lines = {_words(line) for line in new.splitlines()} - old_lines
    added_phrases = _phrases(new) - _phrases(old)

    def was_added(line: bytes) -> bool:
        words = _words(line)
        if words and words in added_lines:
            return True
        phrases = _phrases(line)
        return bool(phrases) and len(phrases & added_phrases) >= len(phrases) / 2

    lines = trees.read(repo, now).splitlines(keepends=True)
    kept_lines = [line for line in lines if not was_added(line)]
    return trees.store(repo, b"".join(kept_lines), now.mode)


def _words(text: bytes) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.decode(errors="replace")))


def _phrases(text: bytes) -> set[tuple[str, ...]]:
    """Return each run of three words in a text."""
    words = _words(text)
    return set(zip(words, words[1:], words[2:]))
