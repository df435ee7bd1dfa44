"""Builds each skill's context: the facts for this step, followed by what to do now."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from rolling.exercises.branches import branch
from rolling.languages.codebase import Codebase
from rolling.learner import evidence
from rolling.learner.profile import Profile
from rolling.learner.state import State
from rolling.maps.model import DEPTHS, Lesson, Map, Source
from rolling.maps.personal import Preflight, is_sketch
from rolling.text import clip, fenced, fitted, joined, listing, quoted, section, tail
from rolling.tutor import route
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.notebook import reading
from rolling.tutor.open_lesson import OpenLesson
from rolling.tutor.progress import Progress, Stage
from rolling.tutor.progress import progress as progress_of
from rolling.tutor.stack import LessonStack
from rolling.views import notebook, progress

_STAGE_LABELS = {
    Stage.WAITING: "builds on one not yet taken",
    Stage.OUTSIDE: "outside the destination",
}
_AWAITS_DRAFT = "`rolling draft` gives its regions. If they decline that, `rolling lessons` does."
_MOST_RANKED = 3
# A context may have this many characters, which leaves some for headings, preferences and notices.
ROOM = 22_500
# A context is the sections that the tutor should know, and what it should do now.
Context = tuple[list[str], str]
_ROOM_FOR_MAP = ROOM - 5000  # The rest is for the learner's profile and the next step.
# This matches `[[slug]]`, `[[slug|label]]` or `[[slug#heading]]`, and captures the slug.
_LESSON_LINK = r"\[\[([^\[\]|#]+)(?:[|#][^\[\]]*)?\]\]"


def start(repo: Codebase, catalog: Catalog, learner: Learner) -> Context:
    """Return the context for choosing a destination: the map and the learner."""
    map_ = catalog.map
    profile = learner.profile
    has_regions = bool(profile.destination.keys() & map_.regions.keys())
    if has_regions or profile.why:
        now = "They have been here before. Unless they have said, ask what they want to change."
    else:
        now = f"This is their first time. Progress is kept in {learner.state.folder}."
    dirty = listing(branch.to_park(repo))
    if dirty:
        now += (
            f" Say too that an exercise parks their changes to {dirty}, and puts them back exactly."
        )

    assumed = set()
    for lesson in map_.lessons.values():
        assumed.update(lesson.assumes)
    overview = {
        f"The map: {map_.name}": map_.intro or "(no introduction)",
        "Regions": _regions_with_sizes(map_),
        "Suggested courses": _courses(map_) or "None. Go by the regions.",
        "Topics that lessons assume": listing(sorted(assumed), most=80),
    }
    about_map = fitted(_ROOM_FOR_MAP, overview, {"Lessons": _lessons_by_region(map_)})
    if is_sketch(map_) and not has_regions:  # The draft is about to give it other regions.
        about_map = [section(f"The map: {map_.name}", _AWAITS_DRAFT)]
    parts = [
        *progress.notices(catalog, learner),
        *about_map,
        about_learner(learner),
        *progress.drift(map_, profile),
    ]
    return parts, joined(first_use(map_), now)


def _regions_with_sizes(map_: Map) -> str:
    """List the regions, each with its number of lessons to each depth."""
    rows = []
    for name, description in map_.regions.items():
        counts = ", ".join(f"{_lesson_count(map_, {name: depth})} to {depth}" for depth in DEPTHS)
        rows.append(f"- {name} (lessons: {counts}): {_region_summary(map_, description)}")
    return "\n".join(rows)


def _courses(map_: Map) -> str:
    entries = []
    for course in map_.courses:
        depths = ", ".join(f"{region}={depth}" for region, depth in course.regions.items())
        count = _lesson_count(map_, course.regions)
        entries.append(f"### {course.name}\n{depths} ({count} lessons)\n{course.prose}")
    return "\n".join(entries)


def _lesson_count(map_: Map, destination: dict[str, str]) -> int:
    return len(route.destination(map_, Profile(destination=destination)))


def _region_summary(map_: Map, description: str) -> str:
    """Return a region's description. In a personal map that is mostly paths, so shorten it."""
    if map_.source is Source.PERSONAL:
        names, colon, _ = description.partition(": `")
        return names if colon else listing(description.split(", "), most=4)
    return description


def _lessons_by_region(map_: Map) -> str:
    by_region: dict[str, list[str]] = {}
    for lesson in map_.lessons.values():
        by_region.setdefault(lesson.region, []).append(lesson.slug)
    return "\n".join(
        f"- {region}: {listing(slugs, most=40)}" for region, slugs in by_region.items()
    )


def first_use(map_: Map) -> str:
    """Return what to do about a personal map that has yet to be drafted from a run."""
    if not is_sketch(map_):
        return ""
    return (
        "This clone has no author's map, so one is drafted for them, so far from reading alone. "
        "First run `rolling draft`, having said in a line that it runs some of the project's tests "
        "to see what they call. If they have given a goal, save that before it, in the same call: "
        "`rolling profile --why '…' --terms '…' && rolling draft`, which gives their route. "
        "Say once that no maintainer has reviewed the map, and if "
        "the tests cannot run, why. If it asks for `--test`, ask the learner for the command, and "
        "never guess one. (A map plugin takes its place once installed. With hooks off, set "
        "ROLLING_MAP to its folder.)"
    )


def _more_flows(map_: Map, upcoming: list[str]) -> str:
    """Say to draft again, if the next lesson is by file only because the suite is unrecorded."""
    if map_.source is not Source.PERSONAL or not upcoming:
        return ""
    preflight = Preflight.read(map_.folder)
    lesson = map_.lessons.get(upcoming[0])
    if not lesson or lesson.flow or preflight.unrecorded == 0 or preflight.failed:
        return ""
    return (
        "Before you open a lesson, run `rolling draft`, having said that it records more of the "
        "tests for half a minute. It may put lessons from a real run in the place of these."
    )


def next_(catalog: Catalog, learner: Learner) -> Context:
    """Return the context for choosing a lesson: the best few on the route, and all the others."""
    standing = progress_of(catalog, learner)
    by_slug = {lesson.slug: lesson for lesson in standing.lessons}
    best_slugs = standing.route[:_MOST_RANKED]
    ranked = []
    for rank, slug in enumerate(best_slugs, 1):
        lesson = by_slug[slug]
        ranked.append(f"{rank}. {slug}: {lesson.title} ({lesson.mode}). {lesson.reason}")

    slugs_by_label: dict[str, list[str]] = {}
    for lesson in standing.lessons:
        if lesson.slug not in best_slugs:
            label = _STAGE_LABELS.get(lesson.state, lesson.state)
            slugs_by_label.setdefault(label, []).append(lesson.slug)
    others = "\n".join(f"- {label}: {', '.join(slugs)}" for label, slugs in slugs_by_label.items())

    if learner.stack.lessons:
        newest = learner.stack.lessons[-1]
        stage = "paused" if newest.paused else "open"
        now = f"`{newest.slug}` is {stage} ({newest.progress}). Unless another is named, resume it."
    elif ranked:
        now = "Unless a lesson is named, open the first on the route."
        now = joined(_more_flows(catalog.map, best_slugs), now)
    elif learner.profile.destination.keys() & standing.regions.keys():
        now = "Every lesson in the destination is done. /rolling:start can widen it."
    elif learner.profile.why:
        now = "No lesson is left for their goal. /rolling:start takes another goal, or a region."
    else:
        now = "There is no profile yet. Unless a lesson is named, send them to /rolling:start."
    parts = [
        *progress.notices(catalog, learner),
        about_learner(learner),
        section("The route, best first", "\n".join(ranked)),
        section("Other lessons (`rolling lessons` has their titles)", clip(others, limit=9000)),
        *progress.drift(catalog.map, learner.profile),
    ]
    return parts, now


def ticket(catalog: Catalog, learner: Learner) -> Context:
    """Return the context for opening a ticket."""
    map_ = catalog.map
    regions = [f"- {name}: {_region_summary(map_, text)}" for name, text in map_.regions.items()]
    now = "Find where the work is, and open the ticket."
    under_way = learner.stack.ticket
    if under_way:
        now = (
            f"The ticket `{under_way.slug}` is under way. Unless they bring another, run "
            f"`rolling resume {under_way.slug}` and load rolling:lesson."
        )
    parts = [section("Regions", clip("\n".join(regions), limit=7000)), about_learner(learner)]
    return [*progress.notices(catalog, learner), *parts], joined(first_use(map_), now)


def trace(catalog: Catalog, learner: Learner) -> Context:
    """Return the context for answering a question from a run."""
    facts = ["They have a profile." if learner.state.profile.exists() else "They have no profile."]
    opened = learner.stack.current
    if opened and opened.exercise:
        facts.append(
            "An exercise is under way, so a trace shows their own code. Give no answer away."
        )
    now = "Trace the question. The first run may ask them to agree to the project's test command."
    return [*catalog.map.notices, " ".join(facts)], now


def cancel(stack: LessonStack) -> Context:
    """Return the context for stopping: the lessons that are open or paused."""
    if not stack.lessons:
        return [], "No lesson is open or paused, so there is nothing to stop. Say so."
    rows = []
    for entry in reversed(stack.lessons):
        stage = "paused" if entry.paused else "open"
        rows.append(f"- {entry.slug}: {entry.title} ({stage}; {entry.progress})")
    return [section("Lessons, the newest first", "\n".join(rows))], ""


def status(
    repo: Codebase, catalog: Catalog, learner: Learner, standing: Progress, page: Path
) -> Context:
    """Return the context for reporting progress, with a link to the page."""
    summary = clip(
        progress.text(repo, standing), limit=15_000, rest="`rolling status` shows it all"
    )
    learnt = clip(notebook.in_brief(reading.read(repo, learner)), limit=5000)
    parts = [fenced(joined(summary, learnt)), f"The page: {page.as_uri()}"]
    if learner.stack.lessons:
        so_far = recent_evidence(learner.state, learner.stack.lessons[-1], limit=2000)
        parts.append(section("So far in the open work", so_far))
    return [*progress.notices(catalog, learner), *parts], ""


def escalate(learner: Learner) -> Context:
    """Return the context for writing a note to a human."""
    if not learner.stack.lessons:
        return ["No lesson is open, so the note will have no trace attached."], ""
    newest = learner.stack.lessons[-1]
    so_far = section("So far", recent_evidence(learner.state, newest, limit=3000))
    return [f"Lesson: {newest.title} ({newest.progress}).", so_far], ""


def preferences(learner: Learner) -> str:
    """Return the learner's preferences as a section, or nothing if they have none."""
    quotation = quoted(clip(learner.profile.preferences, limit=1000))
    return section("Their preferences, which come before the usual shape of a lesson", quotation)


def recent_evidence(state: State, opened: OpenLesson, limit: int) -> str:
    """Return the last `limit` characters of what has happened in a lesson."""
    entries = evidence.load(state.evidence(opened.slug))
    return tail(evidence.as_list(entries), limit)


def about_learner(learner: Learner) -> str:
    """Return the learner's profile as a section."""
    return section("The learner", clip(progress.about(learner.profile), limit=3000))


def lesson_with_link_titles(catalog: Catalog, slug: str) -> Lesson:
    """Return a copy of a lesson, with each `[[link]]` in its prose replaced by a title."""

    def title_of(link: re.Match[str]) -> str:
        linked = catalog.map.lessons.get(link[1].strip().lower())
        return f'"{linked.title}" (a lesson)' if linked else link[0]

    lesson = catalog.lesson(slug)
    return replace(
        lesson,
        account=re.sub(_LESSON_LINK, title_of, lesson.account),
        rubric=re.sub(_LESSON_LINK, title_of, lesson.rubric),
        talk_through=re.sub(_LESSON_LINK, title_of, lesson.talk_through),
        for_tutor=re.sub(_LESSON_LINK, title_of, lesson.for_tutor),
    )
