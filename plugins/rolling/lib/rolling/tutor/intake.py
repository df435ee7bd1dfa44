"""Edits the learner's profile, allowing only regions and courses that the map has."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rolling import json_objects
from rolling.errors import Refusal
from rolling.learner import profile as profiles
from rolling.learner.profile import Profile
from rolling.learner.state import State
from rolling.maps.model import DEPTHS, Map
from rolling.text import listing, nearest


def set_destination(
    map_: Map, profile: Profile, course: str | None, drops: Sequence[str], regions: Sequence[str]
) -> None:
    """Change the destination: take a course's regions, then drop some, then set `REGION=DEPTH`s."""
    if course is not None:
        courses = {each.name: each for each in map_.courses}
        profile.course = _one_of(courses, course, "course")
        profile.destination = dict(courses[profile.course].regions)
    for name in drops:
        region = _one_of([*map_.regions, *profile.destination], name, "region")
        profile.destination.pop(region, None)
    for pair in regions:
        name, equals, depth = pair.partition("=")
        if not equals:
            raise Refusal(
                f"`--region {pair}` has no depth. Nothing was changed.",
                f"Write it as `--region {pair}=DEPTH`, with one of: {listing(DEPTHS)}.",
            )
        depth = _one_of(DEPTHS, depth, "depth")
        region = _one_of(map_.regions, name, "region")
        profile.destination[region] = depth


def picked_regions(map_: Map, profile: Profile) -> list[str]:
    """Return the regions of the destination, or none if it is just a course as the map has it."""
    return [] if _is_on_course(map_, profile) else list(profile.destination)


def follow_course(state: State, before: Map, after: Map) -> None:
    """Keep a learner on their course, when a draft has given it other regions."""
    learner_profile = profiles.load(state.profile)
    if not _is_on_course(before, learner_profile):
        return
    for course in after.courses:
        if course.name == learner_profile.course and course.regions != learner_profile.destination:
            learner_profile.destination = dict(course.regions)
            profiles.save(state.profile, learner_profile)


def in_use(state: State) -> set[str]:
    """Return the slugs that the learner's progress refers to, in any worktree."""
    slugs = set(profiles.load(state.profile).satisfied)
    slugs.update(file.stem for file in state.evidence("any").parent.glob("*.md"))
    for file in state.tickets.glob("*.json"):
        slugs.update(json_objects.read(file).get("lessons", ()))
    return slugs


def _is_on_course(map_: Map, profile: Profile) -> bool:
    courses = {course.name: course.regions for course in map_.courses}
    return courses.get(profile.course) == profile.destination


def _one_of(known: Iterable[str], word: str, what: str) -> str:
    """Return the known name that a word means, whatever its case, or refuse."""
    names = {name.casefold(): name for name in known}
    folded = word.strip().casefold()
    if folded not in names:
        raise Refusal(
            f"There is no {what} `{word}`.{nearest(word, names.values())} Nothing was changed.",
            f"Choose from: {listing(names.values(), 30) or 'none on this map'}.",
        )
    return names[folded]
