"""Formats the notebook as text and as data, in full or as the summary for `status`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rolling.learner.notebook import NoteKind
from rolling.recording.model import path_of, symbol_of
from rolling.text import as_code, counted, joined, listing, quoted, short
from rolling.tutor.notebook.changes import FunctionChange
from rolling.tutor.notebook.keeping import Kept, Placed
from rolling.tutor.notebook.reading import Notebook, NotebookEntry

_EMPTY = (
    "The notebook is empty. It fills as you trace a flow or close a lesson or a ticket, and "
    "`rolling notebook --add TEXT` keeps anything else."
)
_MOST_RECENT = 3
_MOST_CHANGES = 8
_MOST_COMMITS = 3  # for one function, in the short account
_LONGEST_SUMMARY = 400
_LONGEST_SUBJECT = 80
_SHORT_ID_LENGTH = 7


def whole(book: Notebook, file: Path) -> str:
    """Return every entry, the oldest first."""
    if not book.entries:
        return joined(_EMPTY, _waiting(book))
    ending = f"{_counts(book)} You can edit {file}."
    return joined(*map(_entry, book.entries), ending, _waiting(book))


def data(book: Notebook, file: Path) -> dict[str, Any]:
    """Return the reply of `rolling notebook --json`."""
    entries = []
    for entry in book.entries:
        note = entry.note
        entries.append(
            {
                "text": note.text or note.title,
                "lesson": note.lesson or None,
                "stale": entry.stale,
                "title": note.title,
                "kind": note.kind,
                "day": note.day or None,
                "cites": list(note.cites),
                "changes": [change.dump() for change in entry.changes],
            }
        )
    return {"entries": entries, "waiting": book.waiting, "file": str(file)}


def added(kept: Kept, faults: list[str]) -> str:
    """Say where an entry went, and what will make it stale."""
    sentences = {
        Placed.NOTEBOOK: ["Kept."],
        Placed.WAITING: ["Kept. It joins the notebook when the exercise is over."],
        Placed.NOWHERE: ["The notebook has that already."],
    }[kept.placed]
    if kept.watched:
        sentences.append(f"It goes stale with a change to {as_code(kept.watched)}.")
    if faults:
        sentences.append(f"Citations that do not resolve: {listing(faults)}.")
    return " ".join(sentences)


def in_brief(book: Notebook) -> str:
    """Say what was last found out, and what has changed since. An empty notebook gives nothing."""
    if book.problem:
        return f"Your notebook cannot be read. {book.problem.cause} {book.problem.advice}"
    if not book.entries:
        return _waiting(book)
    recent = [_summary(entry) for entry in reversed(book.entries[-_MOST_RECENT:])]
    return joined(
        "\n".join(["Last in your notebook", *recent]),
        _what_changed(book),
        f"{_counts(book)} `rolling notebook` prints it. {_waiting(book)}".strip(),
    )


def _entry(entry: NotebookEntry) -> str:
    note = entry.note
    facts = listing(fact for fact in (note.lesson, note.day) if fact)
    heading = f"## {note.title or 'Kept'}" + (f" ({facts})" if facts else "")
    text = note.text
    if note.kind is NoteKind.FLOW:
        for function, line in entry.lines.items():
            place = f"{path_of(function)}:{line}" if line else path_of(function)
            text = text.replace(f"`{function}`", f"`{symbol_of(function)}` ({place})")
    lines = [heading, quoted(text)] if text else [heading]
    lines += [f"Stale: {_change(change, len(change.commits))}." for change in entry.changes]
    return "\n".join(lines)


def _summary(entry: NotebookEntry) -> str:
    note = entry.note
    gist = " ".join(note.text.split())
    if note.is_only_a_flow:
        gist = "through " + listing(symbol_of(step.function) for step in note.steps)
    heading = " ".join(part for part in (note.day, note.title or "Kept") if part)
    mark = " (stale)" if entry.stale else ""
    return (
        f"  {short(heading, _LONGEST_SUMMARY)}{mark}\n    {short(gist, _LONGEST_SUMMARY)}".rstrip()
    )


def _what_changed(book: Notebook) -> str:
    """List each changed function once, with the entries that cite it."""
    changes: dict[str, FunctionChange] = {}
    titles: dict[str, list[str]] = {}
    for entry in book.entries:
        for change in entry.changes:
            # The oldest entry has the longest list of commits.
            changes.setdefault(change.function, change)
            titles.setdefault(change.function, []).append(f'"{entry.note.title or "Kept"}"')
    if not book.is_compared:
        return "This branch is an old exercise's, so go home to see what has changed."
    if not changes:
        cites_code = any(entry.note.cites for entry in book.entries)
        return "No function that your notebook cites has changed." if cites_code else ""
    lines = ["Changed since you learnt it"]
    for function, change in list(changes.items())[:_MOST_CHANGES]:
        citing = listing(dict.fromkeys(titles[function]), most=2)
        lines += [f"  {_change(change, _MOST_COMMITS)}", f"    cited in {citing}"]
    if len(changes) > _MOST_CHANGES:
        lines.append(f"  and {counted(len(changes) - _MOST_CHANGES, 'more function')}")
    return "\n".join(lines)


def _change(change: FunctionChange, most_commits: int) -> str:
    causes = []
    for commit in change.commits:
        subject = short(commit.subject, _LONGEST_SUBJECT)
        causes.append(f'{commit.id[:_SHORT_ID_LENGTH]} ("{subject}", {commit.day})')
    places = [listing(causes, most_commits)] if causes else []
    if change.uncommitted:
        places.append("your uncommitted work")
    verb = "was moved, renamed or deleted" if change.gone else "was changed"
    where = f" in {', and in '.join(places)}" if places else ""
    return f"{change.function} {verb}{where}"


def _counts(book: Notebook) -> str:
    total = len(book.entries)
    stale = sum(entry.stale for entry in book.entries)
    entries = "1 entry" if total == 1 else f"{total} entries"
    return (
        f"The notebook has {entries}, {stale} stale." if stale else f"The notebook has {entries}."
    )


def _waiting(book: Notebook) -> str:
    if not book.waiting:
        return ""
    return f"{counted(book.waiting, 'note')} will join it when the exercise is over."
