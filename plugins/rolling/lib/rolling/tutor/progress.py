"""Where the learner is on the map, as data and as text."""

from __future__ import annotations

from dataclasses import dataclass
from graphlib import TopologicalSorter

from rolling.learner.profile import Profile
from rolling.maps.model import DEPTHS, Map
from rolling.text import joined, listing, quoted
from rolling.tutor import route
from rolling.tutor.workspace import Workspace

_MARKS = {"done": "x", "open": ">", "paused": "=", "next": "*"}


@dataclass
class Standing:
    slug: str
    title: str
    region: str
    depth: str
    mode: str
    topics: list[str]
    assumes: list[str]
    requires: list[str]
    # done, open, paused, next (the best step), ready, waiting (on a lesson it requires),
    # or outside (the destination)
    state: str
    reason: str = ""  # why it is on the route now
    detour: bool = False
    detour_of: str | None = None  # the lesson that it left, until the detour ends
    extra: bool = False  # a lesson of the map that the destination does not hold


@dataclass
class Progress:
    name: str
    regions: dict[str, str]
    profile: Profile
    lessons: list[Standing]
    route: list[str]  # the reachable lessons, best first
    done: int  # of the destination's lessons
    total: int
    doing: str  # how far the open lesson has got
    stack: list[str]  # open and paused lessons, the one that /rolling:next resumes first

    def text(self) -> str:
        if not self.profile.destination:
            head = f"{self.name}: no destination yet. /rolling:start picks one."
        else:
            head = f"{self.name}: {self.done} of {self.total} lessons on your route are done."
        blocks = []
        for region in dict.fromkeys([*self.profile.destination, *self.regions]):
            rows = [x for x in self.lessons if x.region == region and x.state != "outside"]
            depth = self.profile.destination.get(region)
            lines = [f"{region} ({f'to {depth} depth' if depth else 'outside the destination'})"]
            lines += [self._row(lesson) for lesson in rows]
            blocks += ["\n".join(lines)] if rows else []
        now = [f"Open: {x.slug} ({self.doing})." for x in self.lessons if x.state == "open"]
        if self.stack and not now:
            now.append(f"Paused: {self.stack[0]}. /rolling:next resumes it.")
        label = "After that" if self.stack else "Next"
        now += [f"{label}: {x.slug}. {x.reason}" for x in self.lessons if x.state == "next"]
        if self.profile.gaps:
            now.append(f"Gaps noted: {listing(self.profile.gaps)}.")
        return joined(head, *blocks, "\n".join(now))

    def _row(self, lesson: Standing) -> str:
        notes = [lesson.state] if lesson.state in ("open", "paused", "next") else []
        notes += ["detour"] * lesson.detour + ["direct"] * (lesson.mode == "direct")
        notes += ["outside the destination"] * lesson.extra
        if lesson.state == "waiting":
            unmet = (slug for slug in lesson.requires if slug not in self.profile.satisfied)
            notes.append(f"after {listing(unmet)}")
        aside = f" ({', '.join(notes)})" if notes else ""
        return f"  [{_MARKS.get(lesson.state, ' ')}] {lesson.slug}: {lesson.title}{aside}"


def progress(desk: Workspace) -> Progress:
    map_, profile = desk.map, desk.profile
    steps = route.route(map_, profile) if profile.destination else []
    reasons = {step.slug: step.reason for step in steps}
    wanted = {lesson.slug for lesson in route.destination(map_, profile)}
    stacked = {entry.slug: "paused" if entry.paused else "open" for entry in desk.stack}
    left = {entry.slug: entry.detour_of for entry in desk.stack}
    states = {
        **dict.fromkeys(wanted, "waiting"),
        **dict.fromkeys(reasons, "ready"),
        **dict.fromkeys([slug for slug in reasons if slug not in stacked][:1], "next"),
        **dict.fromkeys(profile.satisfied, "done"),
        **stacked,
    }
    lessons = [
        Standing(
            *(x.slug, x.title, x.region, x.depth, x.mode, x.topics, x.assumes, x.requires),
            states.get(x.slug, "outside"),
            reasons.get(x.slug, ""),
            x.slug not in map_.lessons,
            left.get(x.slug),
            bool(profile.destination) and x.slug in map_.lessons and x.slug not in wanted,
        )
        for x in {**desk.detours, **map_.lessons}.values()
    ]
    tiers = _tiers(map_)
    lessons.sort(key=lambda x: (x.detour, depth_of(x), tiers.get(x.slug, 0), x.slug))
    done, stack = len(wanted & set(profile.satisfied)), list(reversed(stacked))
    doing = desk.current.progress if desk.current else ""
    return Progress(
        map_.name, map_.regions, profile, lessons, list(reasons), done, len(wanted), doing, stack
    )


def depth_of(lesson: Standing) -> int:
    """A detour is a file that its learner can edit, so its depth may be none of ours."""
    return DEPTHS.index(lesson.depth) if lesson.depth in DEPTHS else 0


def _tiers(map_: Map) -> dict[str, int]:
    """How long a chain of `requires` leads to each lesson."""
    requires = {slug: lesson.requires for slug, lesson in map_.lessons.items()}
    tiers: dict[str, int] = {}
    for slug in TopologicalSorter(requires).static_order():
        tiers[slug] = max((tiers[each] + 1 for each in requires.get(slug, [])), default=0)
    return tiers


def about(profile: Profile) -> str:
    """The profile, with the learner's own words quoted."""
    facts = {
        "Course": profile.course,
        "Destination": ", ".join(f"{r} ({depth})" for r, depth in profile.destination.items()),
        "Knows": listing(profile.knows, 60),
        "Gaps noted": listing(profile.gaps, 20),
        "Lessons done": listing(profile.satisfied, 60),
    }
    prose = {
        "Background": profile.background,
        "Why": profile.why,
        "Preferences": profile.preferences,
    }
    lines = [f"{label}: {value}" for label, value in facts.items() if value]
    return "\n".join(lines + [f"{label}:\n{quoted(text)}" for label, text in prose.items() if text])
