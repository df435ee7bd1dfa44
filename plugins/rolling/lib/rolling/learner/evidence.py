"""Evidence: an append-only log of what happened in each lesson."""

from __future__ import annotations

import re
import time
from pathlib import Path
from typing import NamedTuple

from rolling.masking import mask
from rolling.records import StrEnum
from rolling.system import files
from rolling.text import quoted


class EntryKind(StrEnum):
    """How an entry's heading begins, after its time. These words are stored."""

    OPENED = "opened"
    SKIPPED = "skipped as already known"
    TICKET = "ticket"
    BEGAN = "began"
    SEALED = "sealed"
    RESTARTED = "started again"
    CHECKED = "checks"
    REVEALED = "revealed the reference"
    REVEALED_TEST = "revealed the held test"
    SHOWED_FIX = "the tutor showed a fix for"
    ASSISTED = "had the tutor write the change"
    NOTED = "note"
    CAUGHT = "the tutor's own catch in"
    ESCALATED = "escalated"
    DETOURED = "left for the detour"
    PAUSED = "paused"
    RESUMED = "resumed"
    CLOSED = "closed"
    CANCELLED = "cancelled"


class EvidenceEntry(NamedTuple):
    """One entry in a lesson's evidence."""

    kind: EntryKind | None  # None for a heading that someone typed
    about: str  # the rest of its heading
    text: str  # the whole entry

    @property
    def body(self) -> str:
        """The text below the heading, on one line."""
        _, *lines = self.text.split("\n")
        return " ".join(" ".join(line.removeprefix(">") for line in lines).split())

    @property
    def exercise(self) -> str:
        """The exercise's name for a `BEGAN` entry, or its id for a `CAUGHT` entry."""
        if self.kind is EntryKind.BEGAN:  # `about` is "NAME (DETAILS) on BRANCH".
            return self.about.rpartition(" (")[0]
        if self.kind is EntryKind.CAUGHT:  # `about` is "ID; DETAILS".
            return self.about.partition(";")[0]
        return ""


# An entry's heading: `## 2025-01-31 09:30:00 revealed the reference`, and perhaps more.
_HEADING = re.compile(rf"## \S+ \S+ (?P<kind>{'|'.join(EntryKind)})\b ?(?P<about>.*)")
_BEFORE_HEADING = re.compile(r"^(?=## )", re.MULTILINE)


def add(file: Path, kind: EntryKind, about: str = "", text: str = "") -> None:
    """Append an entry, with `about` in its heading and `text` below it."""
    summary = " ".join(f"{kind} {mask(about)}".split())
    summary = summary.replace(f"{kind} ;", f"{kind};")  # `about` may begin with a semicolon.
    entry = f"\n## {time.strftime('%Y-%m-%d %H:%M:%S')} {summary}\n"
    body = mask(text)
    if body.strip():
        # The text is quoted, so that none of its lines can be parsed as a new entry.
        entry += quoted(body) + "\n"
    files.append(file, entry)


def read(file: Path) -> str:
    """Return a file's text, which is empty if the file is missing."""
    return file.read_text("utf-8", errors="replace") if file.exists() else ""


def entries(text: str) -> list[str]:
    """Split the text of an evidence file into its entries."""
    return [entry.strip() for entry in _BEFORE_HEADING.split(text) if entry.strip()]


def load(file: Path) -> list[EvidenceEntry]:
    """Return a file's entries, masked, since an earlier release stored them as they were typed."""
    return [_parse(mask(text)) for text in entries(read(file))]


def as_list(record: list[EvidenceEntry]) -> str:
    """Return entries as list items, so that their headings do not nest in a larger document."""
    return "\n".join("- " + entry.text.removeprefix("## ") for entry in record)


def _parse(text: str) -> EvidenceEntry:
    heading = _HEADING.match(text)
    if not heading:
        return EvidenceEntry(None, "", text)
    return EvidenceEntry(EntryKind(heading["kind"]), heading["about"], text)
