"""Finds follow-ups: later commits that reverted a change or rewrote its lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rolling.git.history import DAY, Commit, Edit
from rolling.languages import Kind
from rolling.languages.codebase import CodeHistory

# Lines that do nothing when the program runs: punctuation, comments and imports.
_INERT = re.compile(r"\W*$|#(?!\[)|//|/\*|\*(\s|$)|:param |\.\. |(import|use) |from \S+ import ")

_SHORTEST_DISTINCT_LINE = 12  # Anyone may have written a shorter line, such as `return nil`.

_Line = tuple[str, str]  # a path, and a line of that file
_Lines = frozenset[_Line]


@dataclass
class Followup:
    """A later commit that reverted a change, or rewrote some of its lines."""

    commit: str
    subject: str
    reverts: bool
    paths: list[str]
    days: int  # days since the original change


@dataclass
class Fate:
    """How large a change was, and which later commits followed it up."""

    size: int  # changed lines of source code
    followups: list[Followup]


def replay(history: CodeHistory, commits: Sequence[Commit]) -> dict[str, Fate]:
    """Return a `Fate` for each commit id. `commits` must be oldest first."""
    edits = history.edits([commit.id for commit in commits])
    last_added_by: dict[_Line, Commit] = {}
    by_change: dict[tuple[_Lines, _Lines], Commit] = {}  # by the lines added and those removed
    fates = {}
    for commit in commits:
        source_edits = _source_edits(history, edits.get(commit.id, {}))
        fates[commit.id] = Fate(lines_changed(source_edits.values()), [])
        added, removed = _net_lines(source_edits)

        # Maps the id of each earlier commit whose lines are removed here to that commit and the
        # affected files.
        rewritten: dict[str, tuple[Commit, set[str]]] = {}
        inverse = by_change.get((removed, added)) if added or removed else None
        if inverse:
            rewritten[inverse.id] = (inverse, set(source_edits))
        for path, line in removed:
            earlier = last_added_by.pop((path, line), None)
            if earlier and len(line) >= _SHORTEST_DISTINCT_LINE:
                _, paths = rewritten.setdefault(earlier.id, (earlier, set()))
                paths.add(path)

        for earlier, paths in rewritten.values():
            reverts = earlier is inverse or f'Revert "{earlier.subject}"' in commit.subject
            days = max(0, commit.time - earlier.time) // DAY
            followup = Followup(commit.id, commit.subject, reverts, sorted(paths), days)
            fates[earlier.id].followups.append(followup)
        last_added_by.update(dict.fromkeys(added, commit))
        by_change[added, removed] = commit
    return fates


def live(lines: Iterable[str]) -> list[str]:
    """Return the lines that do something when the program runs."""
    return [line for line in lines if not _INERT.match(line)]


def lines_changed(edits: Iterable[Edit]) -> int:
    """Count the changed lines that do something. One that only moved is not counted."""
    balance: Counter[str] = Counter()
    for edit in edits:
        balance.update(live(edit.added))
        balance.subtract(live(edit.removed))
    return sum(abs(count) for count in balance.values())


def difference(old_text: str, new_text: str) -> Edit:
    """Return the lines that a text has gained and lost, whatever their order and indentation."""
    old = _count_lines(old_text)
    new = _count_lines(new_text)
    added = list((new - old).elements())
    removed = list((old - new).elements())
    return Edit(added, removed)


def _count_lines(text: str) -> Counter[str]:
    stripped = [line.strip() for line in text.split("\n")]
    return Counter(line for line in stripped if line)


def _source_edits(history: CodeHistory, edits: dict[str, Edit]) -> dict[str, Edit]:
    return {path: edit for path, edit in edits.items() if history.kinds.of(path) is Kind.SOURCE}


def _net_lines(edits: dict[str, Edit]) -> tuple[_Lines, _Lines]:
    """Return the lines added and the lines removed, without those that only moved in a file."""
    added: set[_Line] = set()
    removed: set[_Line] = set()
    for path, edit in edits.items():
        added.update((path, line) for line in live(edit.added))
        removed.update((path, line) for line in live(edit.removed))
    return frozenset(added - removed), frozenset(removed - added)
