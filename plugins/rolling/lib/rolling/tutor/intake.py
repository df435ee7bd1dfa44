"""Editing the profile, held to what the map offers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rolling.errors import Refusal
from rolling.learner.profile import Profile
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
