"""Paragraphs that are labelled as the tutor's, which a learner must not be shown."""

from __future__ import annotations

import re

from rolling.maps.sections import Line

# A label may follow Markdown's marks for a quotation, emphasis, a heading or a list item.
_TASK_SOURCE_LABEL = re.compile(r"[\s>*_#+-]*task[\s-]+sources?(?![a-z])", re.IGNORECASE)
# Only a label counts, since a sentence for the learner may speak of the tutor too.
_NOTE_LABEL = re.compile(
    rf"""
    {_TASK_SOURCE_LABEL.pattern}
    | [\s>*_#+(\[-]* (?:
        # Some background for the tutor, in order:
        (?:[\w'-]+\ ){{0,4}} for\ (?:the\ )?tutors?\b [^.:]{{0,60}} :
        # Hints for the tutor
        | (?:note|hint|situation|question)s?\ (?:for|to)\ (?:the\ )?tutors?\b
        # **For the tutor (private).**
        | for\ (?:the\ )?tutors? (?:\ \(.*\))? [.*_]{{2}}
        # "Tutor's notes", or "Tutor only:"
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


def _ends_note(line: Line, label: Line, earlier: list[Line]) -> bool:
    """Say whether `line` is the first after a note, whose lines so far end `earlier`."""
    if label.level:  # A label that is a heading takes its whole section.
        return 0 < line.level <= label.level
    if line.level or _is_next_item(line, label):
        return True
    if earlier[-1].text:  # No blank line has ended the paragraph.
        return False
    # A list, a code block or indented text goes with the paragraph before it.
    is_blank_or_indented = not line.text or line.text[0].isspace()
    if line.code or _BULLET.match(line.text) or is_blank_or_indented:
        return False
    # So does a paragraph that a colon introduces.
    before_the_blank = earlier[-2]
    return not before_the_blank.text.rstrip("*_").endswith(":")


def _is_next_item(line: Line, label: Line) -> bool:
    """Say whether the label is in a list, and `line` is a later item that is not nested in it."""
    label_bullet = _BULLET.match(label.text)
    bullet = _BULLET.match(line.text)
    if line.code or not label_bullet or not bullet:
        return False
    return len(bullet["indent"]) <= len(label_bullet["indent"])
