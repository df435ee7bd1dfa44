"""Parses the two lists in the body of map.md: the regions, and the suggested courses."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Optional

from rolling.maps.fields import name_of, unknown_name_message
from rolling.maps.frontmatter import Document
from rolling.maps.model import DEPTHS, Course
from rolling.maps.sections import Line, text_of
from rolling.text import nearest

_LONG_DASHES = "\u2013\u2014"
# An item of a list: `- text`, `1. text` or `1) text`.
_ITEM = re.compile(r"(?P<indent>\s*)(?:(?P<bullet>[-*+\u2022])|\d+[.)])\s+(?P<text>.*)")
_NESTING_INDENT = 2  # An item that is indented this much further belongs to the one above.

# A region whose name is in bold, backticks or italics: `**billing**: invoices`.
_MARKED_REGION = re.compile(r"(?P<mark>\*\*|__|`|\*)(?P<name>.+?)(?P=mark)(?P<description>.*)")
# Any other, whose name ends at a colon, a bracket or a dash: `billing - invoices`.
_PLAIN_REGION = re.compile(rf"(?P<name>.+?)(?:[:({_LONG_DASHES}]| - |$)(?P<description>.*)")
_REGION_NAME = re.compile(r"\w[\w./&+-]{0,59}")

# The start of a course's item: `billing, working`, `billing (deep)` or `billing at orientation`.
_STEP = re.compile(
    rf"""
    (?P<region> .+? )
    [\s,:=({_LONG_DASHES}-]+ (?: at[ ] | to[ ] )?
    (?P<depth> {"|".join(DEPTHS)} ) (?![\w-])
    """,
    re.VERBOSE,
)
_MOST_CHARACTERS_SEARCHED = 200  # An item's region and depth must be within this many characters.
# A word that is no part of a path or of a file's name, such as `a/b` or `setup.py`.
_LONE_WORD = re.compile(r"(?<![\w/.-])[\w-]+(?![\w/-]|\.\w)")
_MOST_NAMES_SPELL_CHECKED = 20

_Group = tuple[Optional[Line], list[Line]]  # a heading, and the lines under it


@dataclass
class _Item:
    line: int
    text: str
    numbered: bool


def regions(document: Document, lines: list[Line]) -> dict[str, str]:
    """Return each region's description by its name, from the lines under `## Regions`."""
    descriptions: dict[str, str] = {}
    for item in _items(lines):
        name, description = _split_region(item.text)
        if not _REGION_NAME.fullmatch(name):
            message = "This item names no region. Write `- **name**: what it holds`."
            document.warn(item.line, message)
        elif name in descriptions:
            document.warn(item.line, f"The region `{name}` is listed twice.", strict=True)
        else:
            descriptions[name] = description
    if not descriptions:
        message = "The map has no regions. Under `## Regions`, write `- **name**: what it holds`."
        document.error(lines[0].number if lines else document.body_line, message)
    return descriptions


def courses(
    document: Document, lines: list[Line], region_names: Collection[str], slugs: Collection[str]
) -> list[Course]:
    """Return the courses in the lines under `## Suggested courses`.

    `slugs` lists the map's lessons, which a course may name as the ones to take first.
    """
    introduction, groups = _split_at_headings(lines)
    for item in _items(introduction):
        if _match_step(item):
            message = "This item is above the first course's heading, so it is ignored."
            document.warn(item.line, message)

    by_name: dict[str, Course] = {}
    for heading, body in groups:
        name = heading.title if heading else "Suggested"
        course = Course(name, regions={}, openers=[], prose=text_of(body))
        for item in _items(body):
            _add_step(document, course, item, region_names, slugs)
        if heading and name.lower() in by_name:
            document.warn(heading.number, f"Two courses are named `{name}`.", strict=True)
        elif course.regions:
            by_name[name.lower()] = course
        elif heading:
            message = f"The course `{name}` has no items, such as `1. region, working`."
            document.warn(heading.number, message)
    return list(by_name.values())


def _split_region(text: str) -> tuple[str, str]:
    """Return the name and the description in an item of the list of regions."""
    match = _MARKED_REGION.match(text) or _PLAIN_REGION.match(text)
    if not match:
        return "", ""
    name = name_of(match["name"].strip(": "))
    return name, match["description"].lstrip(f" :-{_LONG_DASHES}")


def _split_at_headings(lines: list[Line]) -> tuple[list[Line], list[_Group]]:
    """Return the lines before the first heading, and each top-level heading with its lines.

    If there is no heading, all the lines form one group.
    """
    levels = [line.level for line in lines if line.level]
    if not levels:
        return [], [(None, lines)]
    highest = min(levels)
    introduction: list[Line] = []
    groups: list[_Group] = []
    body = introduction
    for line in lines:
        if line.level == highest:
            body = []
            groups.append((line, body))
        else:
            body.append(line)
    return introduction, groups


def _items(lines: list[Line]) -> list[_Item]:
    """Return the outermost list items, each joined with the lines that continue it."""
    items: list[_Item] = []
    outer_indent = 0
    in_item = False
    for line in lines:
        match = None if line.code else _ITEM.fullmatch(line.text.expandtabs(4))
        if match and (not items or len(match["indent"]) < outer_indent + _NESTING_INDENT):
            text = " ".join(match["text"].split())
            items.append(_Item(line.number, text, numbered=not match["bullet"]))
            outer_indent = len(match["indent"])
            in_item = True
        elif line.level or line.code or not line.text:
            in_item = False
        elif in_item:
            items[-1].text += " " + " ".join(line.text.split())
    return items


def _match_step(item: _Item) -> re.Match[str] | None:
    """Match a region and a depth at the start of an item, ignoring backticks and emphasis."""
    unmarked = re.sub(r"[`*]", "", item.text[:_MOST_CHARACTERS_SEARCHED].lower())
    return _STEP.match(unmarked)


def _add_step(
    document: Document,
    course: Course,
    item: _Item,
    region_names: Collection[str],
    slugs: Collection[str],
) -> None:
    """Add an item's region and depth to a course, or record an error.

    A bulleted item that reads like a comment, and not like a step, is ignored.
    """
    if not region_names:  # `regions` has already reported that.
        return
    step = _match_step(item)
    region = name_of(step["region"]) if step else ""
    is_one_word = step is not None and " " not in step["region"]
    before_comma = item.text.partition(",")[0]
    if step and region in region_names:
        if not course.regions:
            course.openers = _first_lessons(document, item, slugs)
        depth_so_far = course.regions.get(region, DEPTHS[0])
        course.regions[region] = max(depth_so_far, step["depth"], key=DEPTHS.index)
    elif step and (item.numbered or is_one_word):
        document.error(
            item.line, unknown_name_message(region, "a region of this map", region_names)
        )
    elif item.numbered or name_of(before_comma) in region_names:
        message = f"A course item starts with a region and a depth ({', '.join(DEPTHS)})."
        document.error(item.line, message)


def _first_lessons(document: Document, item: _Item, slugs: Collection[str]) -> list[str]:
    """Return the lessons to take first, which follow an item's colon. Warn of misspelt ones."""
    after_colon = item.text.lower().partition(":")[2]
    for piece in after_colon.split(",")[:_MOST_NAMES_SPELL_CHECKED]:
        word = piece.strip(" .`*[]")
        if word in slugs or " " in word:
            continue
        hint = nearest(word, slugs)
        if hint:
            document.warn(item.line, f"`{word}` is not a lesson, so it is ignored.{hint}")
    named = [word for word in _LONE_WORD.findall(after_colon) if word in slugs]
    return list(dict.fromkeys(named))
