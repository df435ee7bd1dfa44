"""The record of each lesson, which is only ever added to."""

from __future__ import annotations

import re
import time
from pathlib import Path
from typing import NamedTuple

from rolling.masking import mask
from rolling.records import StrEnum
from rolling.system import files
from rolling.text import quoted


class Deed(StrEnum):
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
    ASSISTED = "had the tutor write the change"
    NOTED = "note"
    CAUGHT = "the tutor's own catch in"
    ESCALATED = "escalated"
    DETOURED = "left for the detour"
    PAUSED = "paused"
    RESUMED = "resumed"
    CLOSED = "closed"
    CANCELLED = "cancelled"


class Recorded(NamedTuple):
    deed: Deed | None  # None for a heading that someone typed
    about: str  # the rest of its heading
    text: str  # the whole entry

    @property
    def exercise(self) -> str:
        """The name of one that was begun, or the id of one in which something was caught."""
        if self.deed is Deed.BEGAN:
            return self.about.rpartition(" (")[0]
        return self.about.partition(";")[0] if self.deed is Deed.CAUGHT else ""


_HEADING = re.compile(rf"## \S+ \S+ ({'|'.join(Deed)})\b ?(.*)")


def add(file: Path, deed: Deed, about: str = "", text: str = "") -> None:
    """The text is quoted, so that nothing in it can pass for an entry of the toolkit's."""
    about, text = mask(about), mask(text)
    said = " ".join(f"{deed} {about}".split()).replace(f"{deed} ;", f"{deed};")
    heading = f"## {time.strftime('%Y-%m-%d %H:%M:%S')} {said}\n"
    files.append(file, f"\n{heading}{quoted(text) + chr(10) if text.strip() else ''}")


def read(file: Path) -> str:
    return file.read_text("utf-8", errors="replace") if file.exists() else ""


def entries(text: str) -> list[str]:
    return [entry.strip() for entry in re.split(r"(?m)^(?=## )", text) if entry.strip()]


def of(file: Path) -> list[Recorded]:
    """Returns the entries, masked, since an earlier release stored them as they were typed."""
    found = ((_HEADING.match(text), text) for text in map(mask, entries(read(file))))
    return [Recorded(Deed(h[1]) if h else None, h[2] if h else "", text) for h, text in found]


def as_list(record: list[Recorded]) -> str:
    """For text with sections of its own, among which an entry's heading would pass for one."""
    return "\n".join("- " + entry.text.removeprefix("## ") for entry in record)
