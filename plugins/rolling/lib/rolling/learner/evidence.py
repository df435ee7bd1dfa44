"""The record of each lesson, which is only ever added to."""

import re
import time
from pathlib import Path

from rolling.system import files
from rolling.text import quoted


def add(file: Path, event: str, text: str = "") -> None:
    """The text is quoted, so that nothing in it can pass for an entry of the toolkit's."""
    heading = f"## {time.strftime('%Y-%m-%d %H:%M:%S')} {' '.join(event.split())}\n"
    files.append(file, f"\n{heading}{quoted(text) + chr(10) if text.strip() else ''}")


def read(file: Path) -> str:
    return file.read_text("utf-8", errors="replace") if file.exists() else ""


def entries(text: str) -> list[str]:
    return [entry.strip() for entry in re.split(r"(?m)^(?=## )", text) if entry.strip()]


def of(file: Path) -> list[str]:
    return entries(read(file))


def events(file: Path) -> list[str]:
    """What each entry's heading says, without its time."""
    return re.findall(r"(?m)^## \S+ \S+ (.*)", read(file))


def as_list(record: list[str]) -> str:
    """For text with sections of its own, among which an entry's heading would pass for one."""
    return "\n".join("- " + entry.removeprefix("## ") for entry in record)
