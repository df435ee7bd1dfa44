"""The part of the page that has each lesson's flow."""

from __future__ import annotations

from collections.abc import Mapping

from rolling.text import counted
from rolling.tutor.diagrams import Diagram
from rolling.tutor.progress import LessonStatus
from rolling.views.page import sequence
from rolling.views.page.lessons import ShownLessons
from rolling.views.page.markup import element_id, section

_INTRODUCTION = (
    "A flow is what the code does when one test runs, from top to bottom. Each function is drawn "
    "once, and helpers that most flows use are left out. Select a step for its code."
)


def render(lessons: ShownLessons, diagrams: Mapping[str, Diagram]) -> str:
    """Return the flows, with those on the route first, or nothing if no lesson has one."""
    in_order = [*lessons.queue, *lessons.waiting(), *lessons.ordered]
    slugs = dict.fromkeys(lesson.slug for lesson in in_order if lesson.slug in diagrams)
    if not slugs:
        return ""
    flows = [_flow(lessons, lessons.by_slug[slug], diagrams[slug]) for slug in slugs]
    return section("flows", "Flows", _INTRODUCTION, "".join(flows))


def _flow(lessons: ShownLessons, lesson: LessonStatus, diagram: Diagram) -> str:
    size = counted(len(diagram.steps), "step") if diagram.steps else "Hidden for now"
    is_open = " open" if lesson is lessons.first else ""
    return (
        f'<details class="flow {lessons.css_class(lesson)}" '
        f'id="{element_id("flow", lesson.slug)}"{is_open}>'
        f"<summary>{lessons.sign(lesson)}<span><b>{lessons.title(lesson.slug)}</b> "
        f"<small>{lessons.stage(lesson)} · {size}</small></span></summary>"
        f"<div>{sequence.render(diagram, {})}"
        f'<p class="caption">On the map: {lessons.link(lesson.slug)}</p></div></details>'
    )
