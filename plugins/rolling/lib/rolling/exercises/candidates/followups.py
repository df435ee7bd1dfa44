"""What became of changes: which later ones reverted them, or rewrote their lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rolling.git.history import DAY, Commit, Edit
from rolling.languages import Kind
from rolling.languages.codebase import CodeHistory

# Lines that do nothing when the program runs: punctuation, comments and imports.
_INERT = re.compile(r"\W*$|#(?!\[)|//|/\*|\*(\s|$)|:param |\.\. |(import|use) |from \S+ import ")

_Line = tuple[str, str]  # a path, and a line of that file
_Lines = frozenset[_Line]


@dataclass
class Followup:
    commit: str
    subject: str
    reverts: bool
    paths: list[str]
    days: int  # after the change that it follows


@dataclass
class Fate:
    size: int  # of the change to source
    followups: list[Followup]


def replay(history: CodeHistory, commits: Sequence[Commit]) -> dict[str, Fate]:
    """Goes through `commits`, which are oldest first, noting whose lines each one takes out."""
    edits = history.edits([commit.id for commit in commits])
    writers: dict[_Line, Commit] = {}  # who last added the line
    done: dict[tuple[_Lines, _Lines], Commit] = {}  # by what it added and what it removed
    fates = {}
    for commit in commits:
        source = {
            p: edit
            for p, edit in edits.get(commit.id, {}).items()
            if history.kinds.of(p) is Kind.SOURCE
        }
        fates[commit.id] = Fate(lines_changed(source.values()), [])
        added, removed = _net(source)
        cut_from_today = done.get((removed, added)) if added or removed else None
        touched = {cut_from_today.id: (cut_from_today, set(source))} if cut_from_today else {}
        for path, line in removed:
            writer = writers.pop((path, line), None)
            if writer and len(line) > 11:  # a shorter line, such as `return nil`, is anyone's
                touched.setdefault(writer.id, (writer, set()))[1].add(path)
        for earlier, paths in touched.values():
            reverts = earlier is cut_from_today or f'Revert "{earlier.subject}"' in commit.subject
            days = max(0, commit.time - earlier.time) // DAY
            followup = Followup(commit.id, commit.subject, reverts, sorted(paths), days)
            fates[earlier.id].followups.append(followup)
        writers.update(dict.fromkeys(added, commit))
        done[added, removed] = commit
    return fates


def live(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if not _INERT.match(line)]


def lines_changed(edits: Iterable[Edit]) -> int:
    """Changed lines that do something. One that only moved is not counted."""
    added: Counter[str] = Counter()
    for edit in edits:
        added.update(live(edit.added))
        added.subtract(live(edit.removed))
    return sum(map(abs, added.values()))


def difference(*texts: str) -> Edit:
    """From the first text to the second, wherever their lines stand."""
    old, new = (Counter(filter(None, map(str.strip, text.split("\n")))) for text in texts)
    return Edit([*(new - old).elements()], [*(old - new).elements()])


def _net(edits: dict[str, Edit]) -> tuple[_Lines, _Lines]:
    """The lines added and the lines removed, without those that only moved within a file."""
    added = frozenset((path, line) for path, edit in edits.items() for line in live(edit.added))
    removed = frozenset((path, line) for path, edit in edits.items() for line in live(edit.removed))
    return added - removed, removed - added
