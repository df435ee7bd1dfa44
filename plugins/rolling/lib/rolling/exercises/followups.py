"""What became of changes: which later ones reverted them, or rewrote their lines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rolling.git.history import DAY, Change, Edit, History, live, size
from rolling.languages import kind

_Line = tuple[str, str]  # a path, and a line of that file
_Lines = frozenset[_Line]


@dataclass
class Followup:
    commit: str
    subject: str
    reverts: bool
    paths: list[str]
    days: int = 0  # after the change that it follows


class Aftermath(NamedTuple):
    """Both are by commit."""

    followups: dict[str, list[Followup]]
    sizes: dict[str, int]


def aftermath(history: History, changes: Sequence[Change]) -> Aftermath:
    """Replays `changes`, which are newest first, noting whose lines each one takes out."""
    edits = history.edits(changes)
    writers: dict[_Line, Change] = {}  # who last added the line
    done: dict[tuple[_Lines, _Lines], Change] = {}  # by what it added and what it removed
    found = Aftermath({}, {})
    for change in reversed(changes):
        named = history.renamed(edits.get(change.commit, {}))
        source = {path: edit for path, edit in named.items() if kind(path) == "source"}
        found.sizes[change.commit] = size(source.values())
        added, removed = _net(source)
        undone = done.get((removed, added)) if added or removed else None
        touched = {undone.commit: (undone, set(source))} if undone else {}
        for path, line in removed:
            writer = writers.pop((path, line), None)
            if writer and len(line) > 11:  # a shorter line, such as `return nil`, is anyone's
                touched.setdefault(writer.commit, (writer, set()))[1].add(path)
        for earlier, paths in touched.values():
            reverts = earlier is undone or f'Revert "{earlier.subject}"' in change.subject
            days = max(0, change.time - earlier.time) // DAY
            followup = Followup(change.commit, change.subject, reverts, sorted(paths), days)
            found.followups.setdefault(earlier.commit, []).append(followup)
        writers.update(dict.fromkeys(added, change))
        done[added, removed] = change
    return found


def _net(edits: dict[str, Edit]) -> tuple[_Lines, _Lines]:
    """The lines added and the lines removed, without those that only moved within a file."""
    added = frozenset((path, line) for path, edit in edits.items() for line in live(edit.added))
    removed = frozenset((path, line) for path, edit in edits.items() for line in live(edit.removed))
    return added - removed, removed - added
