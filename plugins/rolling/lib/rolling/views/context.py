"""What each skill is told: what this step needs, and last, what to do now."""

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
from rolling.maps.personal import Preflight
from rolling.text import clip, fenced, fitted, joined, listing, quoted, section, tail
from rolling.tutor import route
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import OpenLesson
from rolling.tutor.progress import Progress, Stage
from rolling.tutor.progress import progress as progress_of
from rolling.tutor.stack import LessonStack
from rolling.views import progress

_STATES = {Stage.WAITING: "builds on one not yet taken", Stage.OUTSIDE: "outside the destination"}
_MOST_RANKED = 3
ROOM = 22_500  # characters, less what headings, preferences and notices may add
Context = tuple[list[str], str]  # what there is to know, and what to do now


def start(repo: Codebase, catalog: Catalog, learner: Learner) -> Context:
    map_, profile, folder = catalog.map, learner.profile, learner.state.folder

    def size(destination: dict[str, str]) -> int:
        return len(route.destination(map_, Profile(destination=destination)))

    regions = []
    for name, description in map_.regions.items():
        counts = ", ".join(f"{size({name: depth})} to {depth}" for depth in DEPTHS)
        regions.append(f"- {name} (lessons: {counts}): {_described(catalog.map, description)}")
    courses = [
        f"### {course.name}\n{', '.join(f'{r}={depth}' for r, depth in course.regions.items())} "
        f"({size(course.regions)} lessons)\n{course.prose}"
        for course in map_.courses
    ]
    assumed = sorted({topic for lesson in map_.lessons.values() for topic in lesson.assumes})
    if profile.destination.keys() & map_.regions.keys():
        now = "They have been here before. Unless they have said, ask what they want to change."
    else:
        now = f"This is their first time. Progress is kept in {folder}."
    if dirty := listing(branch.to_park(repo)):
        now += (
            f" Say too that an exercise parks their changes to {dirty}, and puts them back exactly."
        )
    texts = {
        f"The map: {map_.name}": map_.intro or "(no introduction)",
        "Regions": "\n".join(regions),
        "Suggested courses": "\n".join(courses) or "None. Go by the regions.",
        "Topics that lessons assume": listing(assumed, 80),
    }
    slugs = {"Lessons": _lessons(catalog.map)}
    parts = [
        *fitted(ROOM - 5000, texts, slugs),
        about_learner(learner),
        *progress.drift(map_, profile),
    ]
    return [*progress.notices(catalog, learner), *parts], joined(first_use(catalog.map), now)


def first_use(map_: Map) -> str:
    if map_.source is not Source.PERSONAL or Preflight.read(map_.folder).tried:
        return ""
    return (
        "This clone has no author's map, so this one was drafted for them from its tree and "
        "history. First run `rolling draft`, having said in a line that it tries the test command. "
        "Say once that no maintainer has reviewed the map, and if the tests cannot run, why. If "
        "it asks for `--test`, ask the learner for the command, and never guess one. (A "
        "map plugin takes its place once installed. With hooks off, set ROLLING_MAP to its folder.)"
    )


def _described(map_: Map, region: str) -> str:
    """A draft's is only a list of paths, the weightiest first."""
    return listing(region.split(", "), 4) if map_.source is Source.PERSONAL else region


def _lessons(map_: Map) -> str:
    by_region: dict[str, list[str]] = {}
    for lesson in map_.lessons.values():
        by_region.setdefault(lesson.region, []).append(lesson.slug)
    return "\n".join(f"- {region}: {listing(slugs, 40)}" for region, slugs in by_region.items())


def next_(catalog: Catalog, learner: Learner) -> Context:
    found = progress_of(catalog, learner)
    by_slug, first = {lesson.slug: lesson for lesson in found.lessons}, found.route[:_MOST_RANKED]
    ranked = [
        f"{n}. {slug}: {by_slug[slug].title} ({by_slug[slug].mode}). {by_slug[slug].reason}"
        for n, slug in enumerate(first, 1)
    ]
    states: dict[str, list[str]] = {}
    for each in (each for each in found.lessons if each.slug not in first):
        states.setdefault(_STATES.get(each.state, each.state), []).append(each.slug)
    rest = "\n".join(f"- {state}: {', '.join(slugs)}" for state, slugs in states.items())
    if learner.stack.lessons:
        top = learner.stack.lessons[-1]
        stage = "paused" if top.paused else "open"
        now = f"`{top.slug}` is {stage} ({top.progress}). Unless another is named, resume it."
    elif ranked:
        now = "Unless a lesson is named, open the first on the route."
    elif learner.profile.destination.keys() & found.regions.keys():
        now = "Every lesson in the destination is done. /rolling:start can widen it."
    else:
        now = "There is no profile yet. Unless a lesson is named, send them to /rolling:start."
    return [
        *progress.notices(catalog, learner),
        about_learner(learner),
        section("The route, best first", "\n".join(ranked)),
        section("Other lessons (`rolling lessons` has their titles)", clip(rest, 9000)),
        *progress.drift(catalog.map, learner.profile),
    ], now


def ticket(catalog: Catalog, learner: Learner) -> Context:
    regions = [f"- {n}: {_described(catalog.map, text)}" for n, text in catalog.map.regions.items()]
    now = "Find where the work is, and open the ticket."
    if under_way := learner.stack.ticket:
        now = (
            f"The ticket `{under_way.slug}` is under way. Unless they bring another, run "
            f"`rolling resume {under_way.slug}` and load rolling:lesson."
        )
    parts = [section("Regions", clip("\n".join(regions), 7000)), about_learner(learner)]
    return [*progress.notices(catalog, learner), *parts], joined(first_use(catalog.map), now)


def cancel(stack: LessonStack) -> Context:
    if not stack.lessons:
        return [], "No lesson is open or paused, so there is nothing to stop. Say so."
    lines = [
        f"- {entry.slug}: {entry.title} ({'paused' if entry.paused else 'open'}; {entry.progress})"
        for entry in reversed(stack.lessons)
    ]
    return [section("Lessons, the newest first", "\n".join(lines))], ""


def status(
    repo: Codebase, catalog: Catalog, learner: Learner, found: Progress, page: Path
) -> Context:
    view = fenced(clip(progress.text(repo, found), 15_000, "`rolling status` shows it all"))
    so_far = record(learner.state, learner.stack.lessons[-1], 2000) if learner.stack.lessons else ""
    parts = [view, f"The page: {page.as_uri()}", section("So far in the open work", so_far)]
    return [*progress.notices(catalog, learner), *parts], ""


def escalate(learner: Learner) -> Context:
    if not learner.stack.lessons:
        return ["No lesson is open, so the note will have no trace attached."], ""
    top = learner.stack.lessons[-1]
    so_far = section("So far", record(learner.state, top, 3000))
    return [f"Lesson: {top.title} ({top.progress}).", so_far], ""


def preferences(learner: Learner) -> str:
    said = quoted(clip(learner.profile.preferences, 1000))
    return section("Their preferences, which come before the usual shape of a lesson", said)


def about_learner(learner: Learner) -> str:
    return section("The learner", clip(progress.about(learner.profile), 3000))


def record(state: State, opened: OpenLesson, limit: int) -> str:
    return tail(evidence.as_list(evidence.load(state.evidence(opened.slug))), limit)


def lesson_with_link_titles(catalog: Catalog, slug: str) -> Lesson:
    """A lesson with each `[[link]]` in its prose spelt out."""

    def titled(link: re.Match[str]) -> str:
        linked = catalog.map.lessons.get(link[1].strip().lower())
        return f'"{linked.title}" (a lesson)' if linked else link[0]

    this = replace(catalog.lesson(slug))
    for part in ("account", "rubric", "talk_through", "for_tutor"):
        text = re.sub(r"\[\[([^\[\]|#]+)(?:[|#][^\[\]]*)?\]\]", titled, getattr(this, part))
        setattr(this, part, text)
    return this
