"""Reads history.txt, which explains its own format, and undoes its entries."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

Files = dict[str, str]


@dataclass
class Edit:
    path: str
    before: str = ""
    after: str = ""


@dataclass
class Change:
    name: str
    date: str
    message: str
    adds: list[str] = field(default_factory=list)
    moves: dict[str, str] = field(default_factory=dict)
    tests: list[tuple[str, str]] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)

    def undo(self, files: Files) -> Files:
        files = {path: text for path, text in files.items() if not self._added(path)}
        for edit in self.edits:
            files[edit.path] = replace_once(files[edit.path], edit.after, edit.before)
        for path, test in self.tests:
            (method,) = re.findall(rf"    def {test}\(self\):\n(?:        .*\n)+\n", files[path])
            files[path] = replace_once(files[path], method, "")
        for old, new in self.moves.items():
            files[old] = files.pop(new)
        return files

    def _added(self, path: str) -> bool:
        return any(path.startswith(new) if new.endswith("/") else path == new for new in self.adds)


def replace_once(text: str, old: str, new: str) -> str:
    if text.count(old) != 1:
        raise ValueError(f"expected once, but found {text.count(old)} times:\n{old}")
    return text.replace(old, new)


def changes() -> list[Change]:
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    return [_change(entry) for entry in text.split("\n== ")[1:]]


def _change(entry: str) -> Change:
    heading, *lines = filter(None, entry.splitlines())
    name, date, subject = heading.split(" ", 2)
    change = Change(name, date, subject)
    for line in lines:
        word, *rest = line.split()
        if line[0] in "-+|":
            change.edits[-1].before += line[1:] + "\n" if line[0] != "+" else ""
            change.edits[-1].after += line[1:] + "\n" if line[0] != "-" else ""
        elif word == "why":
            change.message += "\n\n" + " ".join(rest)
        elif word == "adds":
            change.adds += rest
        elif word == "moves":
            change.moves[rest[0]] = rest[1]
        elif word == "tests":
            change.tests += [(rest[0], test) for test in rest[1:]]
        elif word == "edits":
            change.edits.append(Edit(rest[0]))
        else:
            raise ValueError(f"history.txt: cannot read {line!r}")
    return change
