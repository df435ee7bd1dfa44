"""Editing the profile, held to what the map offers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rolling.errors import Refusal
from rolling.learner.profile import Profile
from rolling.maps.model import DEPTHS, Map
from rolling.text import listing, nearest
from rolling.tutor import route


def set_destination(
    map_: Map, profile: Profile, course: str | None, drops: Sequence[str], regions: Sequence[str]
) -> None:
    """The course first, then the drops, then the regions."""
    if course is not None:
        courses = {each.name: each for each in map_.courses}
        profile.course = _one_of(courses, course, "course")
        profile.destination = dict(courses[profile.course].regions)
    for name in drops:
        region = _one_of([*map_.regions, *profile.destination], name, "region")
        profile.destination.pop(region, None)
    for pair in regions:
        name, _, depth = pair.partition("=")
        profile.destination[_one_of(map_.regions, name, "region")] = _one_of(DEPTHS, depth, "depth")


def drift(map_: Map, profile: Profile) -> list[str]:
    """Where the profile and today's map disagree. None of it is lost or stops a route."""
    notes = []
    filled = {lesson.region for lesson in route.destination(map_, profile)}
    for region, depth in profile.destination.items():
        if region not in map_.regions:
            notes.append(f"The map has no region `{region}`.{nearest(region, map_.regions)}")
        elif region not in filled:
            notes.append(f"The map has no lesson in `{region}` at {depth} depth or above it.")
    return notes


def _one_of(known: Iterable[str], word: str, what: str) -> str:
    names = {name.casefold(): name for name in known}
    if word.strip().casefold() not in names:
        raise Refusal(
            f"There is no {what} `{word}`.{nearest(word, names.values())} Nothing was changed.",
            f"Choose from: {listing(names.values(), 30) or 'none on this map'}.",
        )
    return names[word.strip().casefold()]
