"""The two lists in the body of map.md: regions, and suggested courses."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from rolling.maps.fields import name_of, unknown
from rolling.maps.frontmatter import Document
from rolling.maps.model import DEPTHS, Course
from rolling.maps.sections import Line, text_of
from rolling.text import nearest

_ITEM = re.compile(r"(\s*)(?:([-*+\u2022])|\d+[.)])\s+(.*)")
_DASHES = "\u2013\u2014"
_REGION = re.compile(rf"(\*\*|__|`|\*)(.+?)\1(.*)|(.+?)(?:[:({_DASHES}]| - |$)(.*)")
_STEP = re.compile(rf"(.+?)[\s,:=({_DASHES}-]+(?:at |to )?({'|'.join(DEPTHS)})(?![\w-])(.*)")


@dataclass
class _Item:
    line: int
    text: str
    numbered: bool


def regions(document: Document, lines: list[Line]) -> dict[str, str]:
    found: dict[str, str] = {}
    for item in _items(lines):
        parts = _REGION.match(item.text)
        name = name_of((parts[2] or parts[4]).strip(": ")) if parts else ""
        if not parts or not re.fullmatch(r"\w[\w./&+-]{0,59}", name):
            message = "This item names no region. Write `- **name**: what it holds`."
            document.warn(item.line, message)
        elif name in found:
            document.warn(item.line, f"The region `{name}` is listed twice.", strict=True)
        else:
            found[name] = (parts[3] or parts[5] or "").lstrip(f" :-{_DASHES}")
    if not found:
        message = "The map has no regions. Under `## Regions`, write `- **name**: what it holds`."
        document.error(lines[0].number if lines else document.body_line, message)
    return found


def courses(
    document: Document, lines: list[Line], known: Collection[str], slugs: Collection[str]
) -> list[Course]:
    level = min((line.level for line in lines if line.level), default=None)
    groups: list[tuple[Line | None, list[Line]]] = [(None, [])]
    for line in lines:
        if line.level == level:
            groups.append((line, []))
        else:
            groups[-1][1].append(line)
    found: dict[str, Course] = {}
    for heading, under in groups[1:] or groups:
        course = Course(heading.title if heading else "Suggested", {}, [], text_of(under))
        for item in _items(under):
            _add_step(document, course, item, known, slugs)
        if heading and course.name.lower() in found:
            document.warn(heading.number, f"Two courses are named `{course.name}`.", strict=True)
        elif course.regions:
            found[course.name.lower()] = course
        elif heading:
            message = f"The course `{course.name}` has no items, such as `1. region, working`."
            document.warn(heading.number, message)
    return list(found.values())


def _items(lines: list[Line]) -> list[_Item]:
    """The outermost list items, each with the lines that continue it."""
    found: list[_Item] = []
    outer, continuing = None, False
    for line in lines:
        item = None if line.code else _ITEM.fullmatch(line.text.expandtabs(4))
        if item and (outer is None or len(item[1]) < outer + 2):
            found.append(_Item(line.number, " ".join(item[3].split()), numbered=not item[2]))
            outer, continuing = len(item[1]), True
        elif line.level or line.code or not line.text:
            continuing = False
        elif continuing:
            found[-1].text += " " + " ".join(line.text.split())
    return found


def _add_step(
    document: Document, course: Course, item: _Item, known: Collection[str], slugs: Collection[str]
) -> None:
    step = _STEP.match(re.sub(r"[`*]", "", item.text[:200].lower()))
    region = name_of(step[1]) if step else ""
    if step and region in known:
        if not course.regions:
            course.openers = _openers(document, item, slugs)
        earlier = course.regions.get(region, DEPTHS[0])
        course.regions[region] = max(earlier, step[2], key=DEPTHS.index)
    elif not known:
        return
    elif step and (item.numbered or "-" not in region):
        document.error(item.line, unknown(region, "a region of this map", known))
    elif item.numbered or name_of(item.text.split(",")[0]) in known:
        message = f"A course item starts with a region and a depth ({', '.join(DEPTHS)})."
        document.error(item.line, message)


def _openers(document: Document, item: _Item, slugs: Collection[str]) -> list[str]:
    after = item.text.lower().partition(":")[2]
    for piece in after.split(",")[:20]:
        word = piece.strip(" .`*[]")
        if word not in slugs and " " not in word and (hint := nearest(word, slugs)):
            document.warn(item.line, f"`{word}` is not a lesson, so it opens nothing.{hint}")
    words = re.findall(r"(?<![\w/.-])[\w-]+(?![\w/-]|\.\w)", after)
    return list(dict.fromkeys(word for word in words if word in slugs))
