"""The notebook's Markdown. A person may edit it, so the toolkit only ever adds to its end."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from rolling import json_objects
from rolling.errors import Refusal
from rolling.masking import mask
from rolling.records import StrEnum
from rolling.system import files

FILE = "notebook.md"

_OPENING = """\
# Notebook
<!-- Edit this as you like. An entry begins at a `##` heading. The comment under a heading
tells when the code that the entry cites has changed. -->
"""
_HEADING = re.compile(r" {0,3}##(?:[ \t]+(?P<title>.*))?")
_FACTS = re.compile(r"\s*<!--\s*rolling:(?P<json>.*)-->\s*")
_FENCE = re.compile(r"\s*(```+|~~~+)[^`]*")
# A line of an entry that could pass for the start of another is written after a backslash.
_NEEDS_ESCAPE = re.compile(r"(?m)^(?=\\*(?: {0,3}##(?:[ \t]|$)|[ \t]*<!--\s*rolling:))")
_ESCAPE = re.compile(r"(?m)^\\(?=\\*(?: {0,3}##(?:[ \t]|$)|[ \t]*<!--\s*rolling:))")
_STEP = re.compile(r"(?P<indent>[ \t]*)[-*+][ \t]+`(?P<function>[^`]+#[^`]+)`")


class NoteKind(StrEnum):
    """What an entry of the notebook holds. These words are stored."""

    FLOW = "flow"
    FINDING = "finding"  # of a review
    KEPT = "kept"  # by the learner or the tutor


class FlowStep(NamedTuple):
    function: str  # as `PATH#SYMBOL`
    depth: int


@dataclass(frozen=True)
class Note:
    """One entry, as the file has it. One that a person typed may have only a title or a text."""

    title: str
    text: str
    kind: NoteKind = NoteKind.KEPT
    lesson: str = ""  # the slug of its lesson or ticket
    day: str = ""  # as YYYY-MM-DD
    commit: str = ""  # where the learner's own branch was
    cites: Mapping[str, str] = field(default_factory=dict)  # each `PATH#SYMBOL`, with its digest
    test: str = ""  # whose run showed the flow
    exercise: str = ""  # the id of the exercise during which it was written

    @property
    def steps(self) -> list[FlowStep]:
        """The functions of a flow, which its text has as a nested list."""
        if self.kind is not NoteKind.FLOW:
            return []
        steps = []
        indents: list[int] = []  # of the steps that lead to the present one
        for line in self.text.expandtabs(4).split("\n"):
            step = _STEP.match(line)
            if step:
                indent = len(step["indent"])
                indents = [outer for outer in indents if outer < indent]
                steps.append(FlowStep(step["function"], len(indents)))
                indents.append(indent)
        return steps

    @property
    def identity(self) -> tuple[str, ...]:
        """What an entry has in common with a repeat of it."""
        return (self.lesson, *(self.text or self.title).split())


def as_list(steps: Iterable[FlowStep]) -> str:
    """Return a flow's steps as the list that `Note.steps` reads."""
    return "\n".join(f"{'  ' * step.depth}- `{step.function}`" for step in steps)


def load(file: Path) -> list[Note]:
    """Return a file's entries in its order, with their secrets masked."""
    return parse(_read(file))


def add(file: Path, notes: Iterable[Note]) -> None:
    """Append entries to a file, whose other bytes stay as they are."""
    text = render(notes)
    if text:
        files.append(file, f"\n{text}" if _read(file).strip() else _OPENING + text)


def render(notes: Iterable[Note]) -> str:
    """Return entries as Markdown, with their secrets masked."""
    return "".join(_rendered(_masked(note)) for note in notes)


def parse(text: str) -> list[Note]:
    """Read entries from Markdown. Whatever is not understood is kept as an entry's text."""
    body = text.removeprefix(_OPENING.partition("\n")[0] + "\n")
    body = re.sub(r"(?s)<!--\s*Edit this as you like\..*?-->", "", body, count=1)
    notes = [_masked(_parsed(block)) for block in _blocks(body.split("\n"))]
    # The heading of an entry whose text was deleted says nothing, unlike one that was typed.
    return [note for note in notes if note.text or (note.title and not note.day)]


def _read(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refusal(f"{file}:{line} is not UTF-8.", "Save the file as UTF-8.") from None


def _masked(note: Note) -> Note:
    return replace(note, title=mask(note.title), text=mask(note.text), test=mask(note.test))


def _rendered(note: Note) -> str:
    facts = {
        "kind": note.kind,
        "lesson": note.lesson,
        "day": note.day,
        "commit": note.commit,
        "test": note.test,
        "exercise": note.exercise,
        # These are pairs, since a digest under a name such as `check_token` looks like a secret.
        "cites": [{"function": name, "digest": digest} for name, digest in note.cites.items()],
    }
    comment = json.dumps({key: value for key, value in facts.items() if value})
    comment = comment.replace(">", r"\u003e")  # Nothing in it may end the comment.
    text = _NEEDS_ESCAPE.sub(r"\\", "\n".join(note.text.strip().splitlines()))
    heading = " ".join(["##", *note.title.split()])
    return f"\n{heading}\n<!-- rolling: {comment} -->\n\n{text}\n"


def _blocks(lines: list[str]) -> list[list[str]]:
    """Split lines at each heading, and at each of our comments that has lost its heading."""
    blocks: list[list[str]] = [[]]
    code = _fenced_lines(lines)
    for number, line in enumerate(lines):
        if _HEADING.fullmatch(line) and number not in code:
            blocks.append([])
        elif _facts(line):
            written = [each for each in blocks[-1] if each.strip()]
            if len(written) != 1 or not _HEADING.fullmatch(written[0]):
                blocks.append([])
        blocks[-1].append(line)
    return blocks


def _fenced_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines in code blocks. A block that is left open is none."""
    inside: set[int] = set()
    fence = ""
    start = 0
    for number, line in enumerate(lines):
        found = _FENCE.fullmatch(line)
        if _facts(line):
            fence = ""
        elif found and not fence:
            fence = found[1]
            start = number
        elif found and found[1].startswith(fence):
            inside.update(range(start, number))
            fence = ""
    return inside


def _facts(line: str) -> dict[str, Any]:
    """Return what one of our comments holds. Any other line holds nothing."""
    comment = _FACTS.fullmatch(line)
    return json_objects.parse(comment["json"]) if comment else {}


def _parsed(block: list[str]) -> Note:
    heading = _HEADING.fullmatch(block[0]) if block else None
    facts: dict[str, Any] = {}
    lines = []
    for line in block[1:] if heading else block:
        facts.update(_facts(line))
        if not _facts(line):
            lines.append(line.rstrip())
    words = {key: value for key, value in facts.items() if isinstance(value, str)}
    kind = words.get("kind", "")
    return Note(
        title=(heading["title"] or "").strip() if heading else "",
        text=_ESCAPE.sub("", "\n".join(lines)).strip(),
        kind=NoteKind(kind) if kind in list(NoteKind) else NoteKind.KEPT,
        lesson=words.get("lesson", ""),
        day=words.get("day", ""),
        commit=words.get("commit", ""),
        cites=_cites(facts.get("cites")),
        test=words.get("test", ""),
        exercise=words.get("exercise", ""),
    )


def _cites(stored: Any) -> dict[str, str]:
    try:
        return {str(pair["function"]): str(pair["digest"]) for pair in stored}
    except (KeyError, TypeError):  # There are none, or an edit has damaged them.
        return {}
