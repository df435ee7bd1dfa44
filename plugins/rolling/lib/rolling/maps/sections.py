"""The Markdown under the frontmatter, split at the headings that a kind of file knows.

A heading's level is its number of hashes, so the highest heading has the smallest level.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rolling.maps import tutor_heading
from rolling.maps.frontmatter import Document

UNNAMED = ""  # the name of the section that has all the text under no known heading

MAIN_LEVEL = 2  # `##`, at which sections are meant to be
_BOLD_LEVEL = 7  # A line in bold counts as a heading below all of Markdown's six.
_LEAST_SIMILARITY = 0.8  # of a misspelt heading to a section's name

_OPENING_FENCE = re.compile(
    r"""
    \s* (?: [-*+][ ]+ | \d+[.)][ ]+ )?     # It may begin an item of a list.
    (?P<fence> `{3,} (?=[^`]*$) | ~{3,} )  # More backticks on the line would make it inline code.
    """,
    re.VERBOSE,
)
# `## Title`, or `##Title`. A single hash needs its space, since `#12` is no heading.
_HASH_HEADING = re.compile(r" {0,3}(?P<hashes>#{2,6}(?!#)|#(?=\s)).+")
# The `---` or `===` that makes a heading of the line above it.
_UNDERLINE = re.compile(r" {0,3}(-{3,}|={3,})\s*")
# A line that is all in bold: `**Rubric**` or `__Talk through:__`.
_BOLD_LINE = re.compile(r"(\*\*|__)[\w -]+:?\1:?\s*")


class Line(NamedTuple):
    """One line of Markdown."""

    number: int
    text: str
    code: bool = False  # in a fenced block
    level: int = 0  # of a heading; 0 for any other line

    @property
    def title(self) -> str:
        """A heading's words, without the hashes, emphasis or colon around them."""
        text = " ".join(self.text.split())
        without_hashes = text.lstrip("#").removesuffix(" #")
        return without_hashes.strip(" *_:`").rstrip(" #")


class _OpenSection(NamedTuple):
    name: str
    level: int


def scan(texts: Sequence[str], first: int = 1) -> tuple[list[Line], int | None]:
    """Return the lines outside HTML comments, numbered from `first`.

    Also return the number of a line that opens a code block or a comment which is never closed.
    What follows such a line is read as prose, or else one typo would hide every later heading.
    """
    lines: list[Line] = []
    unclosed = None
    index = 0
    while index < len(texts):
        if unclosed is None and _opens_block(texts[index]):
            end = _block_end(texts, index)
            if end is not None:
                lines += _block_lines(texts[index : end + 1], first + index)
                index = end + 1
                continue
            unclosed = first + index
        level, line_count = _heading_at(texts, index)
        lines.append(Line(first + index, texts[index].rstrip(), level=level))
        index += line_count
    return lines, unclosed


def sections(
    document: Document, names: tuple[str, ...], secret: Sequence[str] = ()
) -> dict[str, list[Line]]:
    """Return the lines under each of `names` (in lower case), and all the rest under `UNNAMED`.

    A name is matched only at the highest heading level at which it appears. A `secret` name, whose
    section learners must not see, is matched at any level.
    """
    lines, unclosed = scan(document.body, document.body_line)
    if unclosed:
        document.warn(unclosed, "This code fence or comment is never closed.", strict=True)
    headings = _without_subheadings(_named_headings(document, lines, names), secret)
    lines_under: dict[str, list[Line]] = {name: [] for name in (UNNAMED, *names)}
    stack = [_OpenSection(UNNAMED, level=0)]
    for line in lines:
        opens_section = line in headings and not _is_secret_subheading(line, stack[-1], secret)
        # A bold line can start a known section, but any other bold line does not end one.
        if opens_section or 0 < line.level < _BOLD_LEVEL:
            while stack[-1].level >= line.level:
                stack.pop()
        if not opens_section:
            lines_under[stack[-1].name].append(line)
            continue
        name = headings[line]
        stack.append(_OpenSection(name, line.level))
        if _lower_case_words(line.title) != name:
            document.warn(line.number, f"`{line.title}` is read as `{name.capitalize()}`.")
    return lines_under


def text_of(lines: Iterable[Line]) -> str:
    """Join lines into a text, without blank lines at either end."""
    return "\n".join(line.text for line in lines).strip("\n").rstrip()


def _named_headings(
    document: Document, lines: list[Line], names: tuple[str, ...]
) -> dict[Line, str]:
    """Return the headings that stand for one of `names`, each with that name."""
    named = {}
    has_tutor_section = tutor_heading.NAME in names
    for line in lines:
        if not line.level:
            continue
        name = _section_name(line.title, line.level, names)
        if has_tutor_section and tutor_heading.matches(line.text):
            named[line] = tutor_heading.NAME
        elif name:
            named[line] = name
        elif has_tutor_section and tutor_heading.mentions(line.text):
            advice = "If learners must not see its text, put it under `## For the tutor`."
            document.warn(line.number, f"`{line.title}` is read as an ordinary heading. {advice}")
    return named


def _without_subheadings(headings: dict[Line, str], secret: Sequence[str]) -> dict[Line, str]:
    """Leave out each subheading whose name a higher heading has, unless that name is secret."""
    highest: dict[str, int] = {}
    for line, name in headings.items():
        highest[name] = min(line.level, highest.get(name, line.level))
    kept = {}
    for line, name in headings.items():
        if name in secret or line.level <= MAIN_LEVEL or line.level == highest[name]:
            kept[line] = name
    return kept


def _is_secret_subheading(line: Line, section: _OpenSection, secret: Sequence[str]) -> bool:
    """Say whether a heading is nested in a secret section, and so is secret whatever its name."""
    if section.name not in secret:
        return False
    return max(MAIN_LEVEL, section.level) < line.level < _BOLD_LEVEL


def _opens_block(text: str) -> bool:
    """Say whether a line opens fenced code or an HTML comment."""
    return bool(_OPENING_FENCE.match(text)) or text.lstrip().startswith("<!--")


def _block_end(texts: Sequence[str], start: int) -> int | None:
    """Return the index of the line that closes the fenced code or the comment at `start`."""
    opening = _OPENING_FENCE.match(texts[start])
    if not opening:
        return next((index for index in range(start, len(texts)) if "-->" in texts[index]), None)
    fence = opening["fence"]
    for index in range(start + 1, len(texts)):
        text = texts[index].strip()
        # The closing fence may be longer than the opening one, but holds no other character.
        if text.startswith(fence) and set(text) == set(fence):
            return index
    return None


def _block_lines(block: Sequence[str], first: int) -> list[Line]:
    """Return all the lines of fenced code. Of a comment, return only the text after its end."""
    if _OPENING_FENCE.match(block[0]):
        return [Line(number, text, code=True) for number, text in enumerate(block, first)]
    after_comment = block[-1].partition("-->")[2].strip()
    if not after_comment:
        return []
    last = first + len(block) - 1
    return [Line(last, after_comment)]


def _heading_at(texts: Sequence[str], index: int) -> tuple[int, int]:
    """Return the level of the heading that starts here, or 0, and how many lines it takes."""
    text = texts[index]
    heading = _HASH_HEADING.match(text)
    if heading:
        return len(heading["hashes"]), 1
    if _is_underlined(texts, index):
        level = 1 if "=" in texts[index + 1] else 2
        return level, 2
    if _BOLD_LINE.fullmatch(text):
        return _BOLD_LEVEL, 1
    return tutor_heading.level_of(text, _BOLD_LEVEL), 1


def _is_underlined(texts: Sequence[str], index: int) -> bool:
    """Say whether a line starts with a letter, begins a paragraph, and has an underline."""
    if index + 1 == len(texts) or not _UNDERLINE.fullmatch(texts[index + 1]):
        return False
    begins_paragraph = index == 0 or not texts[index - 1].strip()
    return begins_paragraph and texts[index][:1].isalpha()


def _lower_case_words(title: str) -> str:
    return " ".join(re.findall(r"\w+", title.lower()))


@lru_cache(maxsize=1024)
def _section_name(title: str, level: int, names: tuple[str, ...]) -> str | None:
    """Return which of `names` a heading matches. A `##` heading may have a typo or extra words."""
    words = _lower_case_words(title)
    if words in names:
        return words
    if level > MAIN_LEVEL:
        return None
    for name in names:
        is_phrase = " " in name
        if is_phrase and f" {name} " in f" {words} ":
            return name
    similar = difflib.get_close_matches(words, names, n=1, cutoff=_LEAST_SIMILARITY)
    return similar[0] if similar else None
