"""The route as a list, and what became of the learner's goal."""

from __future__ import annotations

from typing import Any

from rolling.learner.profile import Profile
from rolling.maps.personal import is_sketch
from rolling.recording import lesson_flows
from rolling.text import as_code
from rolling.tutor import route as routing
from rolling.tutor.catalog import Catalog
from rolling.tutor.route import RouteStep

_MOST_NAMED = 3


def route(catalog: Catalog, steps: list[RouteStep]) -> tuple[str, dict[str, Any]]:
    """List the lessons of a route. The data has each one's functions and its flow."""
    rows = []
    data = []
    for rank, step in enumerate(steps, 1):
        lesson = catalog.lesson(step.slug)
        rows.append(f"{rank}. {step.slug}: {lesson.title}. {step.reason}")
        code = {"functions": lesson_flows.functions(lesson), "flow": lesson.flow or None}
        data.append({**step.dump(), "title": lesson.title, **code})
    text = "\n".join(rows) or "No lesson is left in the destination. /rolling:start can widen it."
    return text, {"lessons": data}


def goal_notes(catalog: Catalog, profile: Profile) -> list[str]:
    """Say which lessons fit the learner's goal, if they have one."""
    if not profile.goal:
        return []
    if is_sketch(catalog.map):
        return ["`rolling draft` runs the tests that the goal points at, and gives its lessons."]
    fitting = [lesson.slug for lesson in catalog.for_goal(profile.goal)]
    if not fitting:
        return ["No lesson or code has the goal's words. `--terms` takes the code's own."]
    best = f"These fit the goal best: {as_code(fitting[:_MOST_NAMED])}."
    return [f"{best} {outside_destination(catalog, profile)}".strip()]


def for_goal(catalog: Catalog, profile: Profile) -> list[str]:
    """List the lessons that a goal leads the route with, or nothing if no lesson fits one."""
    fitting = catalog.for_goal(profile.goal)
    if not fitting:
        return []
    slugs = {lesson.slug for lesson in fitting}
    steps = routing.route(catalog.map, profile, for_goal=fitting)
    leading = [step for step in steps if step.slug in slugs]
    if not leading:
        return []
    listed, _ = route(catalog, leading)
    return ["The route for your goal:", listed]


def outside_destination(catalog: Catalog, profile: Profile) -> str:
    """Name the lesson that fits the goal best, if the destination keeps it off the route."""
    inside = {lesson.slug for lesson in routing.destination(catalog.map, profile)}
    for lesson in catalog.for_goal(profile.goal)[:1]:
        is_off_route = lesson.slug not in (*inside, *profile.satisfied, *catalog.detours)
        if profile.destination and is_off_route:
            return (
                f"`{lesson.slug}` fits your goal, and is outside your destination. "
                f"`/rolling:next {lesson.slug}` opens it all the same."
            )
    return ""
