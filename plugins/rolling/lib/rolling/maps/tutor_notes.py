"""Finds the paragraphs that are labelled as notes for the tutor, which a learner must not see."""

from __future__ import annotations

import re

from rolling.maps.sections import Line

# The Markdown that may come before a label: a quotation, emphasis, a heading or a list item.
_MARKUP = r"(?:[\s>*_#+(\[\u2022-]|\d+[.)])*"
_TASK_SOURCE_LABEL = re.compile(rf"{_MARKUP}task[\s-]+sources?(?![a-z])", re.IGNORECASE)
# These verbs show that "for the tutor" is part of a sentence for the learner, and not a label.
# In any other doubtful case the paragraph is hidden, since showing it could give an answer away.
_VERB_BEFORE = r"(?:wait|ask|look|call)(?:ing)?\ for\b"  # "Wait for the tutor, then run:"
_VERB_AFTER = r"\ (?:are|is|can|may|should|will|go)\b"  # "Questions for the tutor are welcome."
_NOTE_LABEL = re.compile(
    rf"""
    {_TASK_SOURCE_LABEL.pattern}
    | {_MARKUP} (?:
        # Example: "Some background for the tutor, in order:"
        (?:(?!{_VERB_BEFORE})[\w'-]+\ ){{0,4}} for\ (?:the\ )?tutors?\b [^.:]{{0,60}} :
        # Example: "Hints for the tutor"
        | (?:note|hint|situation|question)s?\ (?:for|to)\ (?:the\ )?tutors?\b
          (?: [^.:]{{0,60}} : | (?!{_VERB_AFTER}) )
        # Example: "**For the tutor (private).**"
        | for\ (?:the\ )?tutors? (?:\ \(.*\))? [.*_]{{2}}
        # Examples: "Tutor's notes" and "Tutor only:"
        | tutor (?:['\u2019]s|s['\u2019]?)? (?:\ notes?(?![a-z]) | (?:[\ -]only)? [*_]* :)
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The start of a list item: `- ` or `1. `.
_BULLET = re.compile(r"(?P<indent>\s*)(?:[-*+]|\d+[.)]) ")


def split_notes(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """Return the lines that a learner may see, and those of the notes for the tutor."""
    return _split(lines, _NOTE_LABEL)


def task_sources(lines: list[Line]) -> list[Line]:
    """Return the lines of the notes that are labelled "Task source"."""
    _, sources = _split(lines, _TASK_SOURCE_LABEL)
    return sources


def _split(lines: list[Line], label_pattern: re.Pattern[str]) -> tuple[list[Line], list[Line]]:
    """Return the lines outside the notes that start with such a label, and those inside."""
    outside: list[Line] = []
    notes: list[Line] = []
    label: Line | None = None  # the first line of the note that is being read
    for line in lines:
        if label and _ends_note(line, label, notes):
            label = None
        if not label and not line.code and label_pattern.match(line.text):
            label = line
        if label:
            notes.append(line)
        else:
            outside.append(line)
    return outside, notes


def _ends_note(line: Line, label: Line, note_lines: list[Line]) -> bool:
    """Say whether `line` is the first line after the note that began at `label`.

    `note_lines` has the lines of all notes so far, so it ends with the line just before `line`.
    """
    if label.level:  # A label that is a heading covers its whole section.
        return 0 < line.level <= label.level
    if line.level or _is_next_item(line, label):
        return True
    if note_lines[-1].text:  # No blank line has ended the paragraph.
        return False
    # A list, a code block or indented text belongs to the paragraph before it.
    is_blank_or_indented = not line.text or line.text[0].isspace()
    if line.code or _BULLET.match(line.text) or is_blank_or_indented:
        return False
    # So does a paragraph that a colon introduces.
    lines_with_text = [each for each in note_lines if each.text]
    return not lines_with_text[-1].text.rstrip("*_").endswith(":")


def _is_next_item(line: Line, label: Line) -> bool:
    """Say whether the label is in a list, and `line` is a later item that is not nested in it."""
    label_bullet = _BULLET.match(label.text)
    bullet = _BULLET.match(line.text)
    if line.code or not label_bullet or not bullet:
        return False
    return len(bullet["indent"]) <= len(label_bullet["indent"])
