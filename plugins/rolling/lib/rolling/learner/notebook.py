"""The notebook's Markdown. A person may edit it, so the toolkit only ever adds to its end."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rolling import json_objects
from rolling.errors import Refusal
from rolling.masking import mask
from rolling.records import StrEnum
from rolling.system import files

FILE = "notebook.md"
FLOW_LEAD = "The test `{}` goes through:"

_OPENING = "# Notebook\n\n<!-- Edit this as you like. Each entry begins at a `##` heading. -->\n"
_OUR_OPENING = re.compile(
    r"(?m)\A\s*#[ \t]+Notebook[ \t]*$|" + re.escape(_OPENING.splitlines()[-1])
)
_NO_BREAK_SPACE = "\u00a0"  # Some editors put these in, and JSON does not take them.
_HEADING = re.compile(r" {0,3}##(?:\s+(?P<title>.*))?")
_FACTS = re.compile(r"\s*<!--\s*rolling:(?P<json>.*)-->\s*")
_FENCE = re.compile(r"\s*(```+|~~~+)[^`]*")
# A line of an entry that could pass for the start of another is written after a backslash.
_LIKE_A_START = r"(?=\\*(?: {0,3}##(?:\s|$)|[^\S\n]*<!--\s*rolling:))"
_NEEDS_ESCAPE = re.compile(rf"(?m)^{_LIKE_A_START}")
_ESCAPE = re.compile(rf"(?m)^\\{_LIKE_A_START}")
# Text that was pasted from a terminal has these, and printing them would command another.
_COLOUR_OR_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_STEP = re.compile(r"(?P<indent>[ \t]*)[-*+][ \t]+`(?P<function>[^`]+#[^`]+)`")


class NoteKind(StrEnum):
    """What an entry of the notebook holds. These words are stored."""

    FLOW = "flow"
    FINDING = "finding"  # something found in a review
    KEPT = "kept"  # saved on request by the learner or the tutor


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
    commit: str = ""  # the commit that the learner's own branch was at
    cites: Mapping[str, str] = field(default_factory=dict)  # each `PATH#SYMBOL`, with its digest
    test: str = ""  # the test whose run showed the flow
    exercise: str = ""  # the id of the exercise during which it was written

    @cached_property
    def steps(self) -> list[FlowStep]:
        """The functions of a flow, which its text has as a nested list."""
        if self.kind is not NoteKind.FLOW:
            return []
        steps = []
        indents: list[int] = []  # the indents of the current step's callers
        for line in self.text.expandtabs(4).split("\n"):
            step = _STEP.match(line)
            if step:
                indent = len(step["indent"])
                indents = [outer for outer in indents if outer < indent]
                steps.append(FlowStep(step["function"], len(indents)))
                indents.append(indent)
        return steps

    @cached_property
    def is_only_a_flow(self) -> bool:
        """Whether the entry has only a test and its steps, with no comment."""
        return bool(self.steps) and _STEP.sub("", self.text).strip() == FLOW_LEAD.format(self.test)

    @property
    def remarks(self) -> str:
        """The text of a flow, without its test and its bare steps."""
        lines = self.text.removeprefix(FLOW_LEAD.format(self.test)).split("\n")
        return "\n".join(line for line in lines if not _STEP.fullmatch(line))

    def repeats(self, earlier: Note) -> bool:
        """Say whether this entry contains all of an earlier one, or is a new trace of its flow."""
        if earlier.is_only_a_flow and earlier.lesson in ("", self.lesson):
            functions = {step.function for step in self.steps}
            needed = earlier.steps[:1] if self.test == earlier.test else earlier.steps
            return all(step.function in functions for step in needed)
        return self.lesson == earlier.lesson and self._words == earlier._words

    @cached_property
    def _words(self) -> list[str]:
        # A hand-typed entry may differ from another only in its title.
        return (self.text if self.day else f"{self.title}\n{self.text}").split()


def as_list(steps: Iterable[FlowStep]) -> str:
    """Return a flow's steps as the list that `Note.steps` reads."""
    return "\n".join(f"{'  ' * step.depth}- `{step.function}`" for step in steps)


def load(file: Path) -> list[Note]:
    """Return a file's entries in its order, with their secrets masked."""
    return parse(read(file))


def add(file: Path, notes: Iterable[Note]) -> None:
    """Append entries to a file, whose other bytes stay as they are."""
    files.append(file, _addition(read(file), notes))


def render(notes: Iterable[Note]) -> str:
    """Return entries as Markdown, with their secrets masked."""
    return "".join(_rendered(masked(note)) for note in notes)


def parse(text: str) -> list[Note]:
    """Read entries from Markdown. Whatever is not understood is kept as an entry's text."""
    body = _OUR_OPENING.sub("", _COLOUR_OR_CONTROL.sub("", text))
    notes = [masked(_parsed(block)) for block in _blocks(body.split("\n"))]
    # Drop a generated entry whose text was deleted, but keep a hand-typed heading.
    return [note for note in notes if note.text or (note.title and not note.day)]


def masked(note: Note) -> Note:
    """Return an entry with its secrets masked, and no control characters in its text."""
    text = mask(_COLOUR_OR_CONTROL.sub("", note.text))
    return replace(note, title=mask(note.title), text=text, test=mask(note.test))


def latest(notes: Iterable[Note]) -> list[Note]:
    """Return entries in their order, without those that a later one repeats."""
    kept: list[Note] = []
    for note in notes:
        kept = [earlier for earlier in kept if not note.repeats(earlier)]
        kept.append(note)
    return kept


def merged(own: str, incoming: str) -> str:
    """Return the text of a notebook, with those entries of another that it lacks at its end."""
    known = parse(own)
    new = [note for note in latest(parse(incoming)) if not any(map(note.repeats, known))]
    return own + _addition(own, new)


def _addition(text: str, notes: Iterable[Note]) -> str:
    """Return what to append to a notebook's text, which may be empty or end in mid-line."""
    entries = render(notes)
    if not entries or text.endswith("\n"):
        return entries
    return ("\n" if text else _OPENING) + entries


def read(file: Path) -> str:
    """Return a file's text, which is empty if the file is missing."""
    try:
        return file.read_text("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refusal(f"{file}:{line} is not UTF-8.", "Save the file as UTF-8.") from None


def _rendered(note: Note) -> str:
    facts = {
        "kind": note.kind,
        "lesson": note.lesson,
        "day": note.day,
        "commit": note.commit,
        "test": note.test,
        "exercise": note.exercise,
        # Use a list and not a dict, since a digest under a key such as `check_token` would be
        # masked.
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
    """Return the numbers of the lines in code blocks. An unclosed block does not count."""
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
    """Return the metadata in one of our HTML comments. It is empty for any other line."""
    comment = _FACTS.fullmatch(line)
    return json_objects.parse(comment["json"].replace(_NO_BREAK_SPACE, " ")) if comment else {}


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
