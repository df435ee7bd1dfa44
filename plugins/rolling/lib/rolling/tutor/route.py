"""Which lesson to take next, and why."""

from __future__ import annotations

from dataclasses import dataclass

from rolling.errors import Refusal
from rolling.learner.profile import Profile, topic
from rolling.maps.model import DEPTHS, RUNGS, Lesson, Map, Mode, Rung, Task
from rolling.records import Record
from rolling.text import listing
from rolling.tickets.model import Ticket

_LADDER = list(Rung)
_LEVELS = dict(zip(DEPTHS, ["groundwork", "everyday work", "deeper work"]))
_USUAL_RUNG = {Mode.WRITE: Rung.MODIFY, Mode.DIRECT: Rung.ARTICULATE}


@dataclass
class RouteStep(Record):
    slug: str
    reason: str


def destination(map_: Map, profile: Profile) -> list[Lesson]:
    """A region at a depth holds its lessons at that depth and shallower."""
    return [
        lesson
        for lesson in map_.lessons.values()
        if lesson.region in profile.destination
        and DEPTHS.index(lesson.depth) <= DEPTHS.index(profile.destination[lesson.region])
    ]


def route(map_: Map, profile: Profile, ticket: Ticket | None = None) -> list[RouteStep]:
    """The reachable lessons, best first. A ticket's lead, wherever on the map they are."""
    if not profile.destination and not ticket:
        raise Refusal(
            "There is no profile with a destination for this clone yet.",
            "Pick one with /rolling:start, or with `rolling profile --course NAME`.",
        )
    satisfied = set(profile.satisfied)
    ahead = {each.slug: each for each in destination(map_, profile) if each.slug not in satisfied}
    reachable = [lesson for lesson in ahead.values() if not ahead.keys() & set(lesson.requires)]
    openers = next((c.openers for c in map_.courses if c.name == profile.course), [])
    regions = list(profile.destination)
    rungs = _direct_rungs(map_, list(ahead.values()))
    lowest = min(rungs.values(), default=0)

    def rank(lesson: Lesson) -> tuple[object, ...]:
        return (
            openers.index(lesson.slug) if lesson.slug in openers else len(openers),
            not _lacks(lesson, profile),
            not _gaps(lesson, profile),
            rungs.get(lesson.slug, lowest),
            regions.index(lesson.region),
            DEPTHS.index(lesson.depth),
            lesson.slug in rungs,
            lesson.slug,
        )

    ranked = sorted(reachable, key=rank)
    urgent = (
        [s for s in ticket.lessons if s in map_.lessons and s not in satisfied] if ticket else []
    )
    leads: dict[str, list[str]] = {}
    for later in ahead.values():
        for slug in later.requires:
            leads.setdefault(slug, []).append(f'"{later.title}"')

    def reason(lesson: Lesson) -> str:
        opens = listing(leads.get(lesson.slug, []), 2)
        return _reason(map_, lesson, profile, openers) + f" It leads to {opens}." * bool(opens)

    return [RouteStep(slug, "It covers the code that your ticket touches.") for slug in urgent] + [
        RouteStep(lesson.slug, reason(lesson)) for lesson in ranked if lesson.slug not in urgent
    ]


def rung_of(task: Task, mode: Mode) -> Rung:
    return task.rung if task.rung and task.rung.mode == mode else _USUAL_RUNG[mode]


def ladder(map_: Map, lesson: Lesson, profile: Profile) -> list[tuple[bool, Rung, Task]]:
    """A lesson's tasks as (closed, rung, task), the lowest rung not yet closed first."""
    done = profile.closed(lesson.slug)
    closed_rungs, closed_names = {rung for rung, _ in done}, {name for _, name in done}
    rows = [
        (task.slug in closed_names, rung_of(task, task.mode or lesson.mode), task)
        for task in map_.tasks_of(lesson.slug)
    ]
    return sorted(rows, key=lambda row: (row[0], row[1] in closed_rungs, _LADDER.index(row[1])))


def next_rung(map_: Map, lesson: Lesson, profile: Profile) -> Rung | None:
    return next((rung for closed, rung, _ in ladder(map_, lesson, profile) if not closed), None)


def _direct_rungs(map_: Map, lessons: list[Lesson]) -> dict[str, int]:
    """How high each direct lesson starts. A route climbs the rungs across regions."""
    heights: dict[str, list[int]] = {each.slug: [] for each in lessons if each.mode == Mode.DIRECT}
    for task in map_.tasks.values():
        if task.lesson in heights:
            heights[task.lesson].append(RUNGS[Mode.DIRECT].index(rung_of(task, Mode.DIRECT)))
    return {slug: min(found, default=0) for slug, found in heights.items()}


def _lacks(lesson: Lesson, profile: Profile) -> list[str]:
    return [each for each in lesson.assumes if topic(each) not in profile.knows]


def _gaps(lesson: Lesson, profile: Profile) -> list[str]:
    return [each for each in lesson.topics + lesson.assumes if topic(each) in profile.gaps]


def _reason(map_: Map, lesson: Lesson, profile: Profile, openers: list[str]) -> str:
    """What puts it where it is, in the order that ranks it."""
    if lesson.slug in openers[:1] and not profile.satisfied:
        reason = f"It opens the {profile.course} course."
    elif lesson.slug in openers:
        reason = f"The {profile.course} course puts it before the rest."
    elif lacks := _lacks(lesson, profile):
        reason = (
            f"It comes early, as it leans on {listing(lacks)}, which you have not said you know."
        )
    elif gaps := _gaps(lesson, profile):
        reason = f"It comes early, as it covers {listing(gaps)}, which came up as a gap."
    else:
        first = lesson.region == next(iter(profile.destination))
        place = "the first region" if first else "a later region"
        reason = f"It is {_LEVELS[lesson.depth]} in {lesson.region}, {place} of your destination."
    if outside := [slug for slug in lesson.requires if slug not in profile.satisfied]:
        titles = listing(f'"{map_.lessons[slug].title}"' for slug in outside)
        reason += f" It builds on {titles}, which is outside your destination."
    return reason
