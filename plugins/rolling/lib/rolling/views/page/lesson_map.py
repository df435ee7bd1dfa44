"""The grid of lessons, with a row for each region and a column for each depth."""

from __future__ import annotations

from rolling.maps.model import DEPTHS
from rolling.tutor.progress import LessonStatus
from rolling.views.page import key
from rolling.views.page.lessons import ShownLessons, badges
from rolling.views.page.markup import definitions, element_id, escape, prose, section, tag

_INTRODUCTION = (
    "Select any lesson for the command that opens it. An arrow leads to a lesson that builds on "
    'another<span class="narrow">, and only the selected lesson has its arrows drawn</span>.'
)


def render(lessons: ShownLessons) -> str:
    """Return a row for each region that has lessons, with the destination's regions first."""
    progress = lessons.progress
    in_use = dict.fromkeys(lesson.region for lesson in progress.lessons)
    # Tickets are in the region that has no name, which goes at the top.
    names = dict.fromkeys(["", *progress.profile.destination, *progress.regions, *in_use])
    regions = "\n".join(_region(lessons, name) for name in names if name in in_use)
    body = f'<div class="map"><svg aria-hidden="true"></svg>\n{regions}</div>'
    if not in_use:
        return section("map", "The map", "It has no lessons yet.", body)
    return section("map", "The map", _INTRODUCTION, key.render(lessons) + body)


def _region(lessons: ShownLessons, name: str) -> str:
    in_region = [lesson for lesson in lessons.ordered if lesson.region == name]
    cells = []
    for column, depth in enumerate(DEPTHS):
        cards = [_card(lessons, each) for each in in_region if _column(lessons, each) == column]
        content = tag("h4", depth) + "\n".join(cards) if cards else ""
        cells.append(f'<div class="depth">{content}</div>')
    title = escape(name) or "Your own work"
    about = _aim(lessons, name) + tag("p", prose(lessons.progress.regions.get(name, "")))
    return (
        f'<section class="region"><div class="about"><h3>{title}</h3>{about}</div>'
        f"{''.join(cells)}</section>"
    )


def _aim(lessons: ShownLessons, region: str) -> str:
    """Say how deep the learner means to go in a region."""
    destination = lessons.progress.profile.destination
    if not destination or not region:
        return ""
    depth = destination.get(region)
    aim = f"Your destination: {escape(depth)}" if depth else "Outside your destination"
    return tag("p", aim, "aim")


def _card(lessons: ShownLessons, lesson: LessonStatus) -> str:
    facts = {
        "Builds on": ", ".join(lessons.link(slug, "from") for slug in lesson.requires),
        "A detour from": lessons.link(lesson.detour_of, "from") if lesson.detour_of else "",
        "Assumes": escape(", ".join(lesson.assumes)),
        "Covers": escape(", ".join(lesson.topics)),
    }
    classes = f"lesson {lessons.css_class(lesson)}"
    if lesson is lessons.first:
        classes += " chosen"
    marks = " · ".join([lessons.stage(lesson), *badges(lesson)])
    return (
        f'<details class="{classes}" id="{element_id("lesson", lesson.slug)}">'
        f"<summary>{lessons.sign(lesson)}<span><b>{lessons.title(lesson.slug)}</b> "
        f"<small>{marks}</small></span></summary>"
        f"<div>{definitions(facts)}{lessons.explanation(lesson)}{lessons.actions(lesson)}</div>"
        "</details>"
    )


def _column(lessons: ShownLessons, lesson: LessonStatus) -> int:
    """Return the column for the lesson's depth. A detour uses that of the lesson it interrupted."""
    origin = lessons.by_slug.get(lesson.detour_of or "")
    return _column(lessons, origin) if origin else DEPTHS.index(lesson.depth)
