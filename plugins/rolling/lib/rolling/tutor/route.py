"""Which lesson to take next, and why."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rolling.errors import Refusal
from rolling.learner.profile import Profile, topic
from rolling.maps.model import DEPTHS, RUNGS, Lesson, Map, Mode, Rung, Source, Task
from rolling.records import Record
from rolling.text import listing
from rolling.tickets.model import Ticket

_LADDER = list(Rung)
_DEPTH_NAMES = dict(zip(DEPTHS, ["groundwork", "everyday work", "deeper work"]))
USUAL_RUNG = {Mode.WRITE: Rung.MODIFY, Mode.DIRECT: Rung.ARTICULATE}


@dataclass
class RouteStep(Record):
    """A lesson on the route, and why it is where it is."""

    slug: str
    reason: str


class LadderStep(NamedTuple):
    """One of a lesson's tasks, with its rung and whether the learner has closed it."""

    closed: bool
    rung: Rung
    task: Task


def destination(map_: Map, profile: Profile) -> list[Lesson]:
    """Return the lessons in each region of the destination, down to the depth chosen for it."""
    lessons = []
    for lesson in map_.lessons.values():
        depth = profile.destination.get(lesson.region)
        if depth and DEPTHS.index(lesson.depth) <= DEPTHS.index(depth):
            lessons.append(lesson)
    return lessons


def route(
    map_: Map, profile: Profile, ticket: Ticket | None = None, for_goal: Sequence[Lesson] = ()
) -> list[RouteStep]:
    """Return the reachable lessons, best first.

    A ticket's lessons always come first. Then come those of the destination that are `for_goal`, a
    list with the best match first. With no destination, those are the whole route.
    """
    if not (profile.destination or ticket or for_goal):
        raise Refusal(
            "There is no profile with a destination for this clone yet.",
            "Pick one with /rolling:start, or with `rolling profile --course NAME`.",
        )
    satisfied = set(profile.satisfied)
    detours = [lesson for lesson in for_goal if lesson.slug not in map_.lessons]
    wanted = [*destination(map_, profile), *detours] if profile.destination else for_goal
    ahead = [lesson for lesson in wanted if lesson.slug not in satisfied]
    slugs_ahead = {lesson.slug for lesson in ahead}
    reachable = [lesson for lesson in ahead if slugs_ahead.isdisjoint(lesson.requires)]
    goal_reasons = _goal_reasons(map_, for_goal, slugs_ahead)
    goal_order = list(goal_reasons)
    openers = _openers(map_, profile)
    regions = list(profile.destination)
    rungs = _direct_rungs(map_, ahead)
    lowest_rung = min(rungs.values(), default=0)

    def rank(lesson: Lesson) -> tuple[object, ...]:
        # False sorts first, so a lesson with unknown topics or gaps comes early.
        return (
            not (lesson.check and lesson.slug in openers),  # Nothing runs until it is set up.
            goal_order.index(lesson.slug) if lesson.slug in goal_order else len(goal_order),
            openers.index(lesson.slug) if lesson.slug in openers else len(openers),
            not _unknown_topics(lesson, profile),
            not _gaps(lesson, profile),
            rungs.get(lesson.slug, lowest_rung),
            regions.index(lesson.region) if lesson.region in regions else len(regions),
            DEPTHS.index(lesson.depth),
            lesson.slug in rungs,  # lessons in write mode come before those in direct mode
            lesson.slug,
        )

    for_ticket = []
    if ticket:
        on_map = [slug for slug in ticket.lessons if slug in map_.lessons]
        for_ticket = [slug for slug in on_map if slug not in satisfied]
    steps = [RouteStep(slug, "It covers the code that your ticket touches.") for slug in for_ticket]
    leads_to = _dependants(ahead)
    for lesson in sorted(reachable, key=rank):
        if lesson.slug in for_ticket:
            continue
        reason = goal_reasons.get(lesson.slug) or _reason(map_, lesson, profile, openers)
        if lesson.slug in leads_to:
            reason += f" It leads to {listing(leads_to[lesson.slug], 2)}."
        steps.append(RouteStep(lesson.slug, reason))
    return steps


def rung_of(task: Task, mode: Mode) -> Rung:
    """Return the task's own rung if that is in this mode, or else the mode's usual one."""
    if task.rung and task.rung.mode == mode:
        return task.rung
    return USUAL_RUNG[mode]


def ladder(map_: Map, lesson: Lesson, profile: Profile) -> list[LadderStep]:
    """Return a lesson's tasks, beginning with the lowest rung that is not yet closed."""
    done = profile.closed(lesson.slug)
    closed_rungs = {rung for rung, _ in done}
    closed_names = {name for _, name in done}
    steps = []
    for task in map_.tasks_of(lesson.slug):
        rung = rung_of(task, task.mode or lesson.mode)
        steps.append(LadderStep(task.slug in closed_names, rung, task))
    steps.sort(key=lambda step: (step.closed, step.rung in closed_rungs, _LADDER.index(step.rung)))
    return steps


def next_rung(map_: Map, lesson: Lesson, profile: Profile) -> Rung | None:
    """Return the rung of the lesson's next task, or None if all are closed."""
    for step in ladder(map_, lesson, profile):
        if not step.closed:
            return step.rung
    return None


def _goal_reasons(map_: Map, for_goal: Sequence[Lesson], ahead: set[str]) -> dict[str, str]:
    """Return, in order, the lessons that fit the goal or lead to one that does, and why."""
    reasons: dict[str, str] = {}
    for lesson in for_goal:
        if lesson.slug not in ahead:
            continue
        if lesson.slug not in map_.lessons:
            reasons[lesson.slug] = "No lesson of the map covers your goal, so this detour does."
        elif map_.source is Source.PERSONAL and not lesson.flow:
            reasons[lesson.slug] = "It fits your goal. Its code was read, and not run."
        else:
            reasons[lesson.slug] = "It fits your goal."
        required = list(lesson.requires)
        for slug in required:
            if slug in ahead and slug not in reasons:
                reasons[slug] = "A lesson that fits your goal builds on it."
                required += map_.lessons[slug].requires
    return reasons


def _openers(map_: Map, profile: Profile) -> list[str]:
    """Return the lessons that the learner's course puts first."""
    for course in map_.courses:
        if course.name == profile.course:
            return course.openers
    return []


def _dependants(lessons: list[Lesson]) -> dict[str, list[str]]:
    """Return, for each slug, the quoted titles of those lessons that require it."""
    titles: dict[str, list[str]] = {}
    for lesson in lessons:
        for slug in lesson.requires:
            titles.setdefault(slug, []).append(f'"{lesson.title}"')
    return titles


def _direct_rungs(map_: Map, lessons: list[Lesson]) -> dict[str, int]:
    """Return the first rung of each direct-mode lesson, so that easier ones come first."""
    heights: dict[str, list[int]] = {each.slug: [] for each in lessons if each.mode == Mode.DIRECT}
    for task in map_.tasks.values():
        if task.lesson in heights:
            rung = rung_of(task, Mode.DIRECT)
            heights[task.lesson].append(RUNGS[Mode.DIRECT].index(rung))
    return {slug: min(task_heights, default=0) for slug, task_heights in heights.items()}


def _unknown_topics(lesson: Lesson, profile: Profile) -> list[str]:
    return [name for name in lesson.assumes if topic(name) not in profile.knows]


def _gaps(lesson: Lesson, profile: Profile) -> list[str]:
    return [name for name in lesson.topics + lesson.assumes if topic(name) in profile.gaps]


def _reason(map_: Map, lesson: Lesson, profile: Profile, openers: list[str]) -> str:
    """Return the main reason for a lesson's place on the route."""
    unknown = _unknown_topics(lesson, profile)
    gaps = _gaps(lesson, profile)
    if openers and lesson.slug == openers[0] and not profile.satisfied:
        reason = f"It opens the {profile.course} course."
    elif lesson.slug in openers:
        reason = f"The {profile.course} course puts it before the rest."
    elif unknown:
        topics = listing(unknown)
        reason = f"It comes early, as it leans on {topics}, which you have not said you know."
    elif gaps:
        reason = f"It comes early, as it covers {listing(gaps)}, which came up as a gap."
    else:
        regions = list(profile.destination)
        place = "the first region" if lesson.region == regions[0] else "a later region"
        depth = _DEPTH_NAMES[lesson.depth]
        reason = f"It is {depth} in {lesson.region}, {place} of your destination."
    outside = [slug for slug in lesson.requires if slug not in profile.satisfied]
    if outside:
        titles = listing(f'"{map_.lessons[slug].title}"' for slug in outside)
        reason += f" It builds on {titles}, which is outside your destination."
    return reason
