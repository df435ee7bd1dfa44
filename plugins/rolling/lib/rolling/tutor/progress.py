"""Where the learner is on the map."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.size import Size
from rolling.languages.codebase import Codebase
from rolling.learner.profile import Finish, Profile
from rolling.maps.model import DEPTHS, Depth, Map, Mode
from rolling.records import Record, StrEnum
from rolling.tutor import route
from rolling.tutor.catalog import Catalog
from rolling.tutor.choice import Choices
from rolling.tutor.learner import Learner

_MOST_SIZED = 3


class Stage(StrEnum):
    DONE = "done"
    OPEN = "open"
    PAUSED = "paused"
    NEXT = "next"  # the best step
    READY = "ready"
    WAITING = "waiting"  # on a lesson that it requires
    OUTSIDE = "outside"  # the destination


@dataclass
class LessonStatus(Record):
    slug: str
    title: str
    region: str
    depth: Depth
    mode: Mode
    topics: list[str]
    assumes: list[str]
    requires: list[str]
    state: Stage
    reason: str = ""  # why it is on the route now
    detour: bool = False
    detour_of: str | None = None  # the lesson that it left, until the detour ends
    extra: bool = False  # a lesson of the map that the destination does not hold
    size: Size | None = None  # of its exercise, if one is under way or on offer next
    finish: Finish | None = None
    waits_on: list[str] = field(default_factory=list)  # of those that it requires
    ticket: bool = False
    branch: str = ""  # of the work under way


@dataclass
class Progress:
    name: str
    regions: dict[str, str]
    profile: Profile
    lessons: list[LessonStatus]
    route: list[str]  # the reachable lessons, best first
    done: int  # of the destination's lessons
    total: int
    doing: str  # how far the open lesson has got
    stack: list[str]  # open and paused lessons, the one that /rolling:next resumes first

    @property
    def next(self) -> LessonStatus | None:
        return next((each for each in self.lessons if each.state is Stage.NEXT), None)


def progress(catalog: Catalog, learner: Learner) -> Progress:
    map_, profile = catalog.map, learner.profile
    ticket = learner.stack.ticket
    steps = route.route(map_, profile, ticket) if profile.destination or ticket else []
    reasons = {step.slug: step.reason for step in steps}
    wanted = {lesson.slug for lesson in route.destination(map_, profile)}
    stacked = {
        entry.slug: Stage.PAUSED if entry.paused else Stage.OPEN for entry in learner.stack.lessons
    }
    left = {entry.slug: entry.detour_of for entry in learner.stack.lessons}
    states = {
        **dict.fromkeys(wanted, Stage.WAITING),
        **dict.fromkeys(reasons, Stage.READY),
        **dict.fromkeys([slug for slug in reasons if slug not in stacked][:1], Stage.NEXT),
        **dict.fromkeys(profile.satisfied, Stage.DONE),
        **stacked,
    }
    finished, others = profile.finished, []
    branches = {
        entry.slug: entry.assignment.branch for entry in learner.stack.lessons if entry.assignment
    }
    for slug in dict.fromkeys([*stacked, *(slug for slug in catalog.tickets if slug in finished)]):
        with suppress(Refusal):  # the map has lost it
            others.append(catalog.lesson(slug))
    lessons = [
        LessonStatus(
            *(x.slug, x.title, x.region, x.depth, x.mode, x.topics, x.assumes, x.requires),
            states.get(x.slug, Stage.OUTSIDE),
            reasons.get(x.slug, ""),
            x.slug in catalog.detours,
            left.get(x.slug),
            bool(profile.destination) and x.slug in map_.lessons and x.slug not in wanted,
            finish=finished.get(x.slug),
            waits_on=[slug for slug in x.requires if slug in wanted and slug not in finished],
            ticket=x.slug in catalog.tickets,
            branch=branches.get(x.slug, ""),
        )
        for x in {**{x.slug: x for x in others}, **catalog.detours, **map_.lessons}.values()
    ]
    tiers = _tiers(map_)
    lessons.sort(key=lambda x: (x.detour, DEPTHS.index(x.depth), tiers.get(x.slug, 0), x.slug))
    done = len(wanted & set(profile.satisfied))
    newest_first = list(reversed(stacked))
    doing = learner.stack.current.progress if learner.stack.current else ""
    return Progress(
        map_.name,
        map_.regions,
        profile,
        lessons,
        list(reasons),
        done,
        len(wanted),
        doing,
        newest_first,
    )


def add_sizes(repo: Codebase, catalog: Catalog, learner: Learner, found: Progress) -> None:
    """For the exercises under way, and the first few on the route: finding each takes a moment."""
    begun = {entry.slug: entry.exercise for entry in learner.stack.lessons if entry.exercise}
    at_home = not any(branch.is_on(repo, exercise) for exercise in begun.values())
    ahead = {*found.stack, *found.route[:_MOST_SIZED]} if at_home else ()
    for standing in found.lessons:
        if standing.slug in begun:
            proof = begun[standing.slug].proof
            standing.size = Size.of(proof.lines) if proof else None
        elif standing.slug in ahead and not (standing.detour or standing.ticket):
            choices = Choices(repo, catalog.map, learner, catalog.lesson(standing.slug))
            standing.size = next((Size.of(choices.lines(one)) for one in choices.offered(1)), None)


def _tiers(map_: Map) -> dict[str, int]:
    """How long a chain of `requires` leads to each lesson."""
    requires = {slug: lesson.requires for slug, lesson in map_.lessons.items()}
    tiers: dict[str, int] = {}
    for slug in TopologicalSorter(requires).static_order():
        tiers[slug] = max((tiers[each] + 1 for each in requires.get(slug, [])), default=0)
    return tiers
