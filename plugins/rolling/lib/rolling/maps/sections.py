"""The Markdown under the frontmatter, split at the headings that a kind of file knows."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rolling.maps import tutor_heading
from rolling.maps.frontmatter import Document

_FENCE = re.compile(r"\s*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{2,6}(?!#)|#(?=\s))(.+)")
_UNDERLINE = re.compile(r" {0,3}(-{3,}|={3,})\s*")
_BOLD = re.compile(r"(\*\*|__)[\w -]+:?\1:?\s*")
_BOLD_LEVEL = 7


class Line(NamedTuple):
    number: int
    text: str
    code: bool = False  # in a fenced block
    level: int = 0  # of a heading

    @property
    def title(self) -> str:
        text = " ".join(self.text.split())
        return text.lstrip("#").removesuffix(" #").strip(" *_:`").rstrip(" #")


def scan(texts: Sequence[str], first: int = 1) -> tuple[list[Line], int | None]:
    """The lines outside HTML comments, and the number of a line whose block is never closed.

    What follows such a line is read as prose, or a slip would hide every later heading.
    """
    lines: list[Line] = []
    unclosed = None
    at = 0
    while at < len(texts):
        text = texts[at]
        fence = _FENCE.match(text)
        if unclosed is None and (fence or text.lstrip().startswith("<!--")):
            end = _block_end(texts, at, fence[1] if fence else None)
            if end is not None:
                if fence:
                    lines += [Line(first + n, texts[n], code=True) for n in range(at, end + 1)]
                elif rest := texts[end].partition("-->")[2].strip():
                    lines.append(Line(first + end, rest))
                at = end + 1
                continue
            unclosed = first + at
        level, length = _heading(texts, at)
        lines.append(Line(first + at, text.rstrip(), level=level))
        at += length
    return lines, unclosed


def sections(
    document: Document, names: tuple[str, ...], secret: Sequence[str] = ()
) -> dict[str, list[Line]]:
    """The lines under each of `names` (in lower case), and all the rest under "".

    A name counts at the highest level at which it appears, and a secret one at any level.
    """
    lines, unclosed = scan(document.body, document.body_line)
    if unclosed:
        document.warn(unclosed, "This code fence or comment is never closed.", strict=True)
    named = _named_headings(document, lines, names)
    highest: dict[str, int] = {}
    for line, name in named.items():
        highest[name] = min(line.level, highest.get(name, line.level))
    found: dict[str, list[Line]] = {name: [] for name in ("", *names)}
    inside = [(0, "")]
    for line in lines:
        name = named.get(line, "")
        opens = name in secret or (name and line.level <= max(2, highest[name]))
        if inside[-1][1] in secret and max(2, inside[-1][0]) < line.level < _BOLD_LEVEL:
            opens = False  # a subheading of a secret section is secret, whatever it is called
        # A line in bold opens a section, but is too weak a sign to end one.
        while line.level and line.level <= inside[-1][0] and (opens or line.level < _BOLD_LEVEL):
            inside.pop()
        if not opens:
            found[inside[-1][1]].append(line)
            continue
        inside.append((line.level, name))
        if _plain(line.title) != name:
            document.warn(line.number, f"`{line.title}` is read as `{name.capitalize()}`.")
    return found


def text_of(lines: Iterable[Line]) -> str:
    return "\n".join(line.text for line in lines).strip("\n").rstrip()


def _named_headings(
    document: Document, lines: list[Line], names: tuple[str, ...]
) -> dict[Line, str]:
    """Return the headings that stand for one of `names`, each with that name."""
    named = {}
    has_tutor = tutor_heading.NAME in names
    for line in lines:
        if not line.level:
            continue
        name = _name(line.title, line.level, names)
        if has_tutor and tutor_heading.matches(line.text):
            named[line] = tutor_heading.NAME
        elif name:
            named[line] = name
        elif has_tutor and tutor_heading.mentions(line.text):
            advice = "If learners must not see its text, put it under `## For the tutor`."
            document.warn(line.number, f"`{line.title}` is read as an ordinary heading. {advice}")
    return named


def _block_end(texts: Sequence[str], start: int, fence: str | None) -> int | None:
    """The line that closes a fenced block or, with no `fence`, a comment."""
    for at in range(start + 1 if fence else start, len(texts)):
        text = texts[at].strip()
        if (text.startswith(fence) and not text.strip(fence[0])) if fence else "-->" in text:
            return at
    return None


def _heading(texts: Sequence[str], at: int) -> tuple[int, int]:
    """The level of the heading that starts here, or 0, and how many lines it takes."""
    if heading := _HEADING.match(texts[at]):
        return len(heading[1]), 1
    if texts[at][:1].isalpha() and (at == 0 or not texts[at - 1].strip()):
        under = _UNDERLINE.fullmatch("".join(texts[at + 1 : at + 2]))
        if under:
            return (1 if "=" in under[1] else 2), 2
    if _BOLD.fullmatch(texts[at]):
        return _BOLD_LEVEL, 1
    return tutor_heading.level_of(texts[at], _BOLD_LEVEL), 1


def _plain(title: str) -> str:
    return " ".join(re.findall(r"\w+", title.lower()))


@lru_cache(maxsize=1024)
def _name(heading: str, level: int, names: tuple[str, ...]) -> str | None:
    """Return the name that a heading has. A main heading may have a slip in it."""
    title = _plain(heading)
    if title in names or level > 2:
        return title if title in names else None
    within = [name for name in names if " " in name and f" {name} " in f" {title} "]
    close = within or difflib.get_close_matches(title, names, n=1, cutoff=0.8)
    return close[0] if close else None
