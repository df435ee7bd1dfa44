"""The learner and their progress, as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches

from rolling.exercises.branches import branch
from rolling.languages.codebase import Codebase
from rolling.learner.profile import Finish, Profile, topic
from rolling.maps.model import Map, Mode
from rolling.maps.personal import LEFT_MARKER
from rolling.text import joined, listing, nearest, quoted, short
from rolling.tutor import route
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.progress import LessonStatus, Progress, Stage
from rolling.views import lessons

DROP_GAP = "Ask the tutor to drop one, or run `rolling profile --forget TOPIC`."
_MARKS = {Stage.DONE: "x", Stage.OPEN: ">", Stage.PAUSED: "=", Stage.NEXT: "*"}
_MOST_PROSE_LENGTH = 300
_TYPO_SIMILARITY = 0.85


def text(repo: Codebase, progress: Progress) -> str:
    """Return the learner's progress as a checklist by region, with what is open and next."""
    blocks = [_heading(progress)]
    ticket_rows = [_row(lesson) for lesson in progress.lessons if lesson.ticket]
    if ticket_rows:
        blocks.append("\n".join(["your tickets", *ticket_rows]))
    for region in dict.fromkeys([*progress.profile.destination, *progress.regions]):
        blocks.append(_region_block(progress, region))
    blocks.append(_footer(repo, progress))
    return joined(*blocks)


def _heading(progress: Progress) -> str:
    profile = progress.profile
    if profile.destination:
        heading = (
            f"{progress.name}: {progress.done} of {progress.total} lessons on your route are done"
            f"{tally(progress)}."
        )
    else:
        heading = f"{progress.name}: no destination yet. /rolling:start picks one."
    if profile.why:
        goal = " ".join(profile.why.split())
        heading += f"\nYour goal: {short(goal, _MOST_PROSE_LENGTH)}"
    if profile.preferences:
        preferences = profile.preferences.replace("\n", "; ")
        heading += f"\nYou prefer: {short(preferences, _MOST_PROSE_LENGTH)}"
    return heading


def _region_block(progress: Progress, region: str) -> str:
    """List a region's lessons, or return nothing if they are all off the route."""
    in_region = [lesson for lesson in progress.lessons if lesson.region == region]
    rows = [_row(lesson) for lesson in in_region if lesson.state != Stage.OUTSIDE]
    if not rows:
        return ""
    depth = progress.profile.destination.get(region)
    aim = f"to {depth} depth" if depth else "outside the destination"
    return "\n".join([f"{region} ({aim})", *rows])


def _footer(repo: Codebase, progress: Progress) -> str:
    """Say what is open, what is next, and where earlier work is kept."""
    lines = []
    for lesson in progress.lessons:
        if lesson.state == Stage.OPEN:
            on_branch = f", on {lesson.branch}" if lesson.branch else ""
            lines.append(f"Open: {lesson.slug} ({progress.doing}){on_branch}.")
    if progress.stack and not lines:
        lines.append(f"Paused: {progress.stack[0]}. /rolling:next resumes it.")
    label = "After that" if progress.stack else "Next"
    for lesson in progress.lessons:
        if lesson.state == Stage.NEXT:
            lines.append(f"{label}: {lesson.slug}. {lesson.reason}")
    if progress.profile.gaps:
        lines.append(f"Gaps noted: {listing(progress.profile.gaps)}. {DROP_GAP}")
    in_use = {lesson.branch for lesson in progress.lessons}
    kept = [name for name in branch.kept_branches(repo) if name not in in_use]
    if kept:
        lines.append(f"Branches that keep your work: {listing(kept, most=20)}.")
    lines += lessons.parked(repo)
    return "\n".join(lines)


def tally(progress: Progress) -> str:
    """Count how the destination's lessons ended, as in ` (2 solved, 1 read)`."""
    counts: Counter[Finish | None] = Counter()
    for lesson in progress.lessons:
        if not (lesson.extra or lesson.detour or lesson.ticket):
            counts[lesson.finish] += 1
    parts = [f"{counts[finish]} {finish}" for finish in Finish if counts[finish]]
    return f" ({', '.join(parts)})" if parts else ""


def notices(catalog: Catalog, learner: Learner) -> list[str]:
    """Return the map's notices, and what carried over from a personal map that it replaced."""
    earlier_map = catalog.earlier_map
    map_ = catalog.map
    profile = learner.profile
    if not earlier_map or (earlier_map.folder / LEFT_MARKER).exists():
        return map_.notices
    sentences = [
        "This clone now has an authored map, which takes the place of your personal one. Your "
        "profile, evidence and branches carried over."
    ]
    on_both_maps = listing(slug for slug in profile.satisfied if slug in map_.lessons)
    if on_both_maps:
        sentences.append(f"Done on this map too, by name: {on_both_maps}.")
    only_earlier = listing(slug for slug in profile.satisfied if slug not in map_.lessons)
    if only_earlier:
        sentences.append(f"Kept in your record, though this map lacks them: {only_earlier}.")
    lost = listing(region for region in profile.destination if region not in map_.regions)
    if lost:
        sentences.append(f"It has no region {lost}, so pick a destination with /rolling:start.")
    return [*map_.notices, " ".join(sentences)]


def _row(lesson: LessonStatus) -> str:
    notes: list[str] = []
    if lesson.state in (Stage.OPEN, Stage.PAUSED, Stage.NEXT):
        notes.append(lesson.state)
    if lesson.detour:
        notes.append("detour")
    if lesson.mode == Mode.DIRECT:
        notes.append("direct")
    if lesson.extra:
        notes.append("outside the destination")
    if lesson.state == Stage.WAITING:
        notes.append(f"after {listing(lesson.waits_on)}")
    if lesson.finish:
        notes.append(lessons.with_catches(lesson.finish, lesson.catches))
    aside = f" ({', '.join(notes)})" if notes else ""
    return f"  [{_MARKS.get(lesson.state, ' ')}] {lesson.slug}: {lesson.title}{aside}"


def about(profile: Profile) -> str:
    """Describe the profile apart from its preferences, with the learner's own words quoted."""
    destination = [f"{region} ({depth})" for region, depth in profile.destination.items()]
    facts = {
        "Course": profile.course,
        "Destination": ", ".join(destination),
        "Knows": listing(profile.knows, most=60),
        "Gaps noted": listing(profile.gaps, most=20),
        "Lessons closed": listing(profile.satisfied, most=60),
    }
    lines = [f"{label}: {value}" for label, value in facts.items() if value]
    if profile.background:
        lines.append(f"Background:\n{quoted(profile.background)}")
    if profile.why:
        lines.append(f"Why:\n{quoted(profile.why)}")
    return "\n".join(lines)


def drift(map_: Map, profile: Profile) -> list[str]:
    """Name the regions of the destination in which today's map has nothing to teach."""
    notes = []
    regions_with_lessons = {lesson.region for lesson in route.destination(map_, profile)}
    for region, depth in profile.destination.items():
        if region not in map_.regions:
            notes.append(f"The map has no region `{region}`.{nearest(region, map_.regions)}")
        elif region not in regions_with_lessons:
            notes.append(f"The map has no lesson in `{region}` at {depth} depth or above it.")
    return notes


def unknown_names(catalog: Catalog, learner: Learner) -> list[str]:
    """Report the profile's names that the map lacks. They are kept, as it may have changed."""
    map_ = catalog.map
    profile = learner.profile
    topics: set[str] = set()
    for lesson in map_.lessons.values():
        topics.update(topic(name) for name in [*lesson.assumes, *lesson.topics])
    # A learner may list topics that no lesson mentions, so only a near miss counts as a typo.
    near_misses = [
        name for name in profile.knows if get_close_matches(name, topics, cutoff=_TYPO_SIMILARITY)
    ]
    chosen_course = [profile.course] if profile.course else []
    courses = {course.name for course in map_.courses}
    slugs = {*map_.lessons, *catalog.detours, *catalog.tickets}
    return [
        *_unknown("course", chosen_course, courses),
        *_unknown("lesson", profile.satisfied, slugs),
        *_unknown("topic", near_misses, topics),
    ]


def _unknown(kind: str, names: Iterable[str], known: set[str]) -> list[str]:
    unknown = [name for name in names if name not in known]
    return [f"The map has no {kind} `{name}`.{nearest(name, known)}" for name in unknown]
