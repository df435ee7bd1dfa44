"""The phrases that a drafted map and its lessons are made of."""

from __future__ import annotations

from rolling.authoring.draft.layout import Region
from rolling.authoring.draft.source import Definition

_MOST_PLACES = 24


def point(path: str, definition: Definition | None = None) -> str:
    return f"`{path}#{definition.name}`" if definition else f"`{path}`"


def points(paths: list[str]) -> str:
    return spoken([point(path) for path in paths])


def described(path: str, definition: Definition) -> str:
    return point(path, definition) + (f": {definition.summary}" if definition.summary else "")


def places(region: Region) -> str:
    named = [point(place) for place in region.places[:_MOST_PLACES]]
    if len(region.places) > _MOST_PLACES:
        named.append(f"{len(region.places) - _MOST_PLACES} smaller parts")
    return spoken(named)


def spoken(items: list[str]) -> str:
    """As in "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def bulleted(opening: str, items: list[str]) -> str:
    """Nothing at all if there are no items."""
    return f"{opening}\n\n" + "\n".join(f"- {item}" for item in items) if items else ""


def spaced(name: str) -> str:
    return name.replace("-", " ")
