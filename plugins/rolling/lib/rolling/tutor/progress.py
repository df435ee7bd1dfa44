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
from rolling.maps.model import DEPTHS, Depth, Lesson, Map, Mode
from rolling.records import Record, StrEnum
from rolling.tutor import route
from rolling.tutor.catalog import Catalog
from rolling.tutor.choice import Choices
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import OpenLesson

_MOST_SIZED = 1


class Stage(StrEnum):
    """Where a lesson stands for this learner."""

    DONE = "done"
    OPEN = "open"
    PAUSED = "paused"
    NEXT = "next"  # the best step
    READY = "ready"
    WAITING = "waiting"  # It requires a lesson that is not done.
    OUTSIDE = "outside"  # It is not part of the destination.


@dataclass
class LessonStatus(Record):
    """One lesson's row in the learner's progress."""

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
    detour_of: str | None = None  # the lesson that this detour interrupted
    extra: bool = False  # a lesson of the map that is outside the destination
    size: Size | None = None  # the size of its exercise, if one is under way or offered next
    finish: Finish | None = None
    catches: int = 0  # what the tutor had to catch, in the attempt that earned `finish`
    waits_on: list[str] = field(default_factory=list)  # the required lessons that are not done
    ticket: bool = False
    branch: str = ""  # of the work under way


@dataclass
class Progress:
    """Every lesson's status, and how much of the destination is done."""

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
        """The best lesson to open next."""
        for lesson in self.lessons:
            if lesson.state is Stage.NEXT:
                return lesson
        return None


def progress(catalog: Catalog, learner: Learner) -> Progress:
    """Return the learner's progress, without the sizes of exercises."""
    map_ = catalog.map
    profile = learner.profile
    stack = learner.stack
    reasons = {}
    for_goal = catalog.for_goal(profile.goal)
    if profile.destination or stack.ticket or for_goal:
        steps = route.route(map_, profile, stack.ticket, for_goal)
        reasons = {step.slug: step.reason for step in steps}
    destination = {lesson.slug for lesson in route.destination(map_, profile)}
    on_stack = {entry.slug: entry for entry in stack.lessons}
    stages = _stages(destination, list(reasons), profile.satisfied, on_stack)
    finished = profile.finished

    statuses = []
    for lesson in _all_lessons(catalog, on_stack, finished):
        slug = lesson.slug
        opened = on_stack.get(slug)
        assignment = opened.assignment if opened else None
        unfinished = [required for required in lesson.requires if required not in finished]
        status = LessonStatus(
            slug=slug,
            title=lesson.title,
            region=lesson.region,
            depth=lesson.depth,
            mode=assignment.mode if assignment else lesson.mode,
            topics=lesson.topics,
            assumes=lesson.assumes,
            requires=lesson.requires,
            state=stages.get(slug, Stage.OUTSIDE),
            reason=reasons.get(slug, ""),
            detour=slug in catalog.detours,
            detour_of=opened.detour_of if opened else None,
            extra=bool(profile.destination) and slug in map_.lessons and slug not in destination,
            finish=finished.get(slug),
            catches=profile.catches.get(slug, 0),
            waits_on=[required for required in unfinished if required in destination],
            ticket=slug in catalog.tickets,
            branch=assignment.branch if assignment else "",
        )
        statuses.append(status)

    return Progress(
        name=map_.name,
        regions=map_.regions,
        profile=profile,
        lessons=_in_reading_order(map_, statuses),
        route=list(reasons),
        done=len(destination.intersection(profile.satisfied)),
        total=len(destination),
        doing=stack.current.progress if stack.current else "",
        stack=list(reversed(on_stack)),
    )


def add_sizes(repo: Codebase, catalog: Catalog, learner: Learner, found: Progress) -> None:
    """Add the sizes of the exercises under way, and of the next on the route.

    The rest are left out, since finding each takes seconds in a large project.
    """
    under_way = {entry.slug: entry.exercise for entry in learner.stack.lessons if entry.exercise}
    at_home = not any(branch.is_on(repo, exercise) for exercise in under_way.values())
    upcoming = {*found.stack, *found.route[:_MOST_SIZED]} if at_home else set()
    for status in found.lessons:
        if status.slug in under_way:
            proof = under_way[status.slug].proof
            status.size = Size.of(proof.lines) if proof else None
        elif status.slug in upcoming and not status.detour and not status.ticket:
            choices = Choices(repo, catalog.map, learner, catalog.lesson(status.slug))
            offered = choices.offered(1)
            status.size = Size.of(choices.lines(offered[0])) if offered else None


def _stages(
    destination: set[str],
    on_route: list[str],
    satisfied: list[str],
    on_stack: dict[str, OpenLesson],
) -> dict[str, Stage]:
    """Return each lesson's stage. Each step here overrides those above it."""
    stages = dict.fromkeys(destination, Stage.WAITING)
    stages.update(dict.fromkeys(on_route, Stage.READY))
    unopened = [slug for slug in on_route if slug not in on_stack]
    if unopened:
        stages[unopened[0]] = Stage.NEXT
    stages.update(dict.fromkeys(satisfied, Stage.DONE))
    for slug, opened in on_stack.items():
        stages[slug] = Stage.PAUSED if opened.paused else Stage.OPEN
    return stages


def _all_lessons(
    catalog: Catalog, on_stack: dict[str, OpenLesson], finished: dict[str, Finish]
) -> list[Lesson]:
    """Return the map's lessons, the detours, whatever is on the stack, and finished tickets."""
    finished_tickets = [slug for slug in catalog.tickets if slug in finished]
    by_slug = {}
    for slug in [*on_stack, *finished_tickets]:
        with suppress(Refusal):  # The map may no longer have a lesson that is on the stack.
            by_slug[slug] = catalog.lesson(slug)
    by_slug.update(catalog.detours)
    by_slug.update(catalog.map.lessons)
    return list(by_slug.values())


def _in_reading_order(map_: Map, statuses: list[LessonStatus]) -> list[LessonStatus]:
    """Sort lessons by depth, each after those that it requires, with the detours last."""
    chain_lengths = _chain_lengths(map_)

    def position(status: LessonStatus) -> tuple[bool, int, int, str]:
        depth = DEPTHS.index(status.depth)
        return status.detour, depth, chain_lengths.get(status.slug, 0), status.slug

    return sorted(statuses, key=position)


def _chain_lengths(map_: Map) -> dict[str, int]:
    """Return how long a chain of `requires` leads to each lesson."""
    requires = {slug: lesson.requires for slug, lesson in map_.lessons.items()}
    lengths: dict[str, int] = {}
    for slug in TopologicalSorter(requires).static_order():
        through_each = [lengths[required] + 1 for required in requires.get(slug, [])]
        lengths[slug] = max(through_each, default=0)
    return lengths
