"""Fits drafted lessons into the map that is there: what stays of it, and where the new ones go."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from rolling.authoring.draft import names, outline
from rolling.authoring.draft.lessons import SETUP, DraftLesson, is_as_drafted
from rolling.authoring.draft.regions import Region
from rolling.maps.lessons import is_guessed
from rolling.maps.model import Lesson, Map
from rolling.maps.pointers import Locator, links, pointers
from rolling.text import unique

# A region's description as a draft writes it: perhaps some names, and then only pointers.
_DRAFTED_DESCRIPTION = re.compile(r"([^`]*: )?`[^`]+`(, `[^`]+`)*( and \d+ more)?\.")


@dataclass(frozen=True)
class Keeping:
    """What a draft must leave in place, besides all that someone has edited."""

    lessons: Collection[str] = ()
    regions: Collection[str] = ()  # New lessons on their code go into these.


def what_stays(old: Map, keeping: Keeping) -> Map:
    """Return the map without the lessons and regions that are only an earlier draft's."""
    needed = {*keeping.lessons, *(task.lesson for task in old.tasks.values())}
    needed.update(slug for slug, lesson in old.lessons.items() if not is_as_drafted(lesson))
    regions = set(keeping.regions)
    if not outline.has_drafted_course(old):
        for course in old.courses:
            needed.update(course.openers)
            regions.update(course.regions)
    for slug in needed.intersection(old.lessons):
        lesson = old.lessons[slug]
        needed.update(lesson.requires, [linked for linked, _ in links(lesson.account)])

    lessons = {slug: lesson for slug, lesson in old.lessons.items() if slug in needed}
    regions.update(lesson.region for lesson in lessons.values())
    descriptions = {}
    for name, description in old.regions.items():
        if name in regions or not _DRAFTED_DESCRIPTION.fullmatch(description):
            descriptions[name] = description
    return replace(old, lessons=lessons, regions=descriptions)


def rehomed(
    regions: list[Region], old: Map, homes: Collection[str], locator: Locator
) -> list[Region]:
    """Move each lesson to the one of these `homes` that has its code, or its neighbours' code."""
    places = {name: _places(old, name, locator) for name in old.regions if name in homes}

    def home_of(lesson: DraftLesson) -> str | None:
        for place in (lesson.code[0], lesson.main_file):
            for name in places:
                if place in places[name]:
                    return name
        return None

    by_name: dict[str, Region] = {}
    for region in regions:
        votes = Counter(filter(None, map(home_of, region.lessons)))
        usual = votes.most_common(1)[0][0] if votes else region.name
        for lesson in region.lessons:
            name = home_of(lesson) or usual
            by_name.setdefault(name, Region(name, [])).lessons.append(lesson)
    return list(by_name.values())


def bring_in_goal(regions: list[Region], old: Map, destination: Collection[str]) -> list[Region]:
    """Put each lesson that is made for the goal into the destination's nearest region."""
    by_name = {region.name: region for region in regions}
    chosen = [name for name in destination if name in old.regions]
    for region in regions:
        if not chosen or region.name in destination:
            continue
        for lesson in [each for each in region.lessons if each.is_for_goal]:
            if not is_taught(lesson, old, at_any_depth=True):
                name = nearest_region(lesson, old, chosen)
                region.lessons.remove(lesson)
                by_name.setdefault(name, Region(name, [])).lessons.append(lesson)
    return [region for region in by_name.values() if region.lessons]


def is_taught(draft: DraftLesson, map_: Map, *, at_any_depth: bool) -> bool:
    """Say whether a map has a lesson on what a drafted one would teach."""
    if draft.slug == SETUP:
        return any(lesson.check or slug == SETUP for slug, lesson in map_.lessons.items())
    for lesson in map_.lessons.values():
        is_level = at_any_depth or lesson.depth == draft.depth or is_guessed(lesson)
        if _has_flow_of(lesson, draft) or (is_level and _has_code_of(lesson, draft)):
            return True
    return False


def give_slugs(lessons: list[DraftLesson], taken: Collection[str]) -> None:
    """Make each lesson's slug its own, with its folder's or its function's name if need be."""
    used = {"readme", SETUP, *taken}
    for lesson in lessons:
        name = lesson.slug.split("-")
        folder = names.of_folder(lesson.main_file)
        longer = [[*folder, *name], [*name, *names.of_function(lesson.code[0])]]
        slugs = [lesson.slug, *("-".join(dict.fromkeys(each)) for each in longer)]
        lesson.slug = next((each for each in slugs if each not in used), unique(lesson.slug, used))
        used.add(lesson.slug)


def _has_flow_of(lesson: Lesson, draft: DraftLesson) -> bool:
    if not (lesson.flow and draft.flow):
        return False
    return lesson.flow == draft.flow or next(iter(lesson.steps), "") in draft.code


def _has_code_of(lesson: Lesson, draft: DraftLesson) -> bool:
    """Say whether a lesson points at a draft's code. A guess by file does not stand for a flow."""
    if draft.flow and (lesson.flow or "guessed:" in lesson.file.read_text("utf-8", "replace")):
        return False
    for pointer in pointers(lesson.account):
        if f"/{draft.main_file}".endswith(f"/{pointer.path}"):
            is_whole_file = not pointer.symbol or not (draft.flow or draft.is_for_goal)
            if is_whole_file or draft.code[0].endswith(pointer.symbol or ""):
                return True
    return False


def _places(old: Map, region: str, locator: Locator) -> set[str]:
    """Return the ways in to a region's flows, and the files that it holds whole."""
    lessons = [lesson for lesson in old.lessons.values() if lesson.region == region]
    places = {next(iter(lesson.steps)) for lesson in lessons if lesson.steps}
    for pointer in pointers(old.regions[region]):
        places.update([str(pointer)] if pointer.symbol else locator.paths(pointer))
    for lesson in lessons:
        if not lesson.steps and lesson.slug != SETUP:
            places.update(locator.pointed_at(lesson.account))
    return places


def nearest_region(lesson: DraftLesson, old: Map, regions: list[str]) -> str:
    """Return the one of these regions that has the path most like that of a lesson's code."""

    def shared_path(region: str) -> int:
        paths = [pointer.path for pointer in pointers(old.regions[region])]
        lengths = [len(posixpath.commonprefix([path, lesson.main_file])) for path in paths]
        return max(lengths, default=0)

    return max(regions, key=shared_path)
