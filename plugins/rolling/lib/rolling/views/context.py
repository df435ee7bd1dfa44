"""What each skill is told: what this step needs, and last, what to do now."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from rolling.exercises.branches import branch
from rolling.learner import evidence
from rolling.learner.profile import Profile
from rolling.maps.model import DEPTHS, Lesson, Source
from rolling.maps.personal import Preflight
from rolling.text import clip, fenced, fitted, joined, listing, quoted, section, tail
from rolling.tutor import route
from rolling.tutor.open_lesson import OpenLesson
from rolling.tutor.progress import Progress, Stage
from rolling.tutor.progress import progress as progress_of
from rolling.tutor.workspace import Workspace
from rolling.views import progress

_STATES = {Stage.WAITING: "builds on one not yet taken", Stage.OUTSIDE: "outside the destination"}
_MOST_RANKED = 3
ROOM = 22_500  # characters, less what headings, preferences and notices may add
Context = tuple[list[str], str]  # what there is to know, and what to do now


def start(workspace: Workspace) -> Context:
    map_, profile, folder = workspace.map, workspace.profile, workspace.state.folder

    def size(destination: dict[str, str]) -> int:
        return len(route.destination(map_, Profile(destination=destination)))

    regions = []
    for name, description in map_.regions.items():
        counts = ", ".join(f"{size({name: depth})} to {depth}" for depth in DEPTHS)
        regions.append(f"- {name} (lessons: {counts}): {_described(workspace, description)}")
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
    if dirty := listing(branch.to_park(workspace.repo)):
        now += (
            f" Say too that an exercise parks their changes to {dirty}, and puts them back exactly."
        )
    texts = {
        f"The map: {map_.name}": map_.intro or "(no introduction)",
        "Regions": "\n".join(regions),
        "Suggested courses": "\n".join(courses) or "None. Go by the regions.",
        "Topics that lessons assume": listing(assumed, 80),
    }
    slugs = {"Lessons": _lessons(workspace)}
    parts = [*fitted(ROOM - 5000, texts, slugs), learner(workspace), *progress.drift(map_, profile)]
    return [*progress.notices(workspace), *parts], joined(first_use(workspace), now)


def first_use(workspace: Workspace) -> str:
    if workspace.map.source is not Source.PERSONAL or Preflight.read(workspace.map.folder).tried:
        return ""
    return (
        "This clone has no author's map, so this one was drafted for them from its tree and "
        "history. First run `rolling draft`, having said in a line that it tries the test command. "
        "Say once that no maintainer has reviewed the map, and if the tests cannot run, why. If "
        "it asks for `--test`, ask the learner for the command, and never guess one. (A "
        "map plugin takes its place once installed. With hooks off, set ROLLING_MAP to its folder.)"
    )


def _described(workspace: Workspace, region: str) -> str:
    """A draft's is only a list of paths, the weightiest first."""
    return listing(region.split(", "), 4) if workspace.map.source is Source.PERSONAL else region


def _lessons(workspace: Workspace) -> str:
    by_region: dict[str, list[str]] = {}
    for lesson in workspace.map.lessons.values():
        by_region.setdefault(lesson.region, []).append(lesson.slug)
    return "\n".join(f"- {region}: {listing(slugs, 40)}" for region, slugs in by_region.items())


def next_(workspace: Workspace) -> Context:
    found = progress_of(workspace)
    by_slug, first = {lesson.slug: lesson for lesson in found.lessons}, found.route[:_MOST_RANKED]
    ranked = [
        f"{n}. {slug}: {by_slug[slug].title} ({by_slug[slug].mode}). {by_slug[slug].reason}"
        for n, slug in enumerate(first, 1)
    ]
    states: dict[str, list[str]] = {}
    for each in (each for each in found.lessons if each.slug not in first):
        states.setdefault(_STATES.get(each.state, each.state), []).append(each.slug)
    rest = "\n".join(f"- {state}: {', '.join(slugs)}" for state, slugs in states.items())
    if workspace.stack:
        top = workspace.stack[-1]
        state = "paused" if top.paused else "open"
        now = f"`{top.slug}` is {state} ({top.progress}). Unless another is named, resume it."
    elif ranked:
        now = "Unless a lesson is named, open the first on the route."
    elif workspace.profile.destination.keys() & found.regions.keys():
        now = "Every lesson in the destination is done. /rolling:start can widen it."
    else:
        now = "There is no profile yet. Unless a lesson is named, send them to /rolling:start."
    return [
        *progress.notices(workspace),
        learner(workspace),
        section("The route, best first", "\n".join(ranked)),
        section("Other lessons (`rolling lessons` has their titles)", clip(rest, 9000)),
        *progress.drift(workspace.map, workspace.profile),
    ], now


def ticket(workspace: Workspace) -> Context:
    regions = [f"- {n}: {_described(workspace, text)}" for n, text in workspace.map.regions.items()]
    now = "Find where the work is, and open the ticket."
    if under_way := workspace.ticket:
        now = (
            f"The ticket `{under_way.slug}` is under way. Unless they bring another, run "
            f"`rolling resume {under_way.slug}` and load rolling:lesson."
        )
    parts = [section("Regions", clip("\n".join(regions), 7000)), learner(workspace)]
    return [*progress.notices(workspace), *parts], joined(first_use(workspace), now)


def cancel(workspace: Workspace) -> Context:
    if not workspace.stack:
        return [], "No lesson is open or paused, so there is nothing to stop. Say so."
    lines = [
        f"- {entry.slug}: {entry.title} ({'paused' if entry.paused else 'open'}; {entry.progress})"
        for entry in reversed(workspace.stack)
    ]
    return [section("Lessons, the newest first", "\n".join(lines))], ""


def status(workspace: Workspace, found: Progress, page: Path) -> Context:
    view = fenced(clip(progress.text(workspace, found), 15_000, "`rolling status` shows it all"))
    so_far = record(workspace, workspace.stack[-1], 2000) if workspace.stack else ""
    parts = [view, f"The page: {page.as_uri()}", section("So far in the open work", so_far)]
    return [*progress.notices(workspace), *parts], ""


def escalate(workspace: Workspace) -> Context:
    if not workspace.stack:
        return ["No lesson is open, so the note will have no trace attached."], ""
    top = workspace.stack[-1]
    so_far = section("So far", record(workspace, top, 3000))
    return [f"Lesson: {top.title} ({top.progress}).", so_far], ""


def preferences(workspace: Workspace) -> str:
    said = quoted(clip(workspace.profile.preferences, 1000))
    return section("Their preferences, which come before the usual shape of a lesson", said)


def learner(workspace: Workspace) -> str:
    return section("The learner", clip(progress.about(workspace.profile), 3000))


def record(workspace: Workspace, opened: OpenLesson, limit: int) -> str:
    return tail(evidence.as_list(evidence.of(workspace.state.evidence(opened.slug))), limit)


def taught(workspace: Workspace, slug: str) -> Lesson:
    """A lesson with each `[[link]]` in its prose spelt out."""

    def titled(link: re.Match[str]) -> str:
        linked = workspace.map.lessons.get(link[1].strip().lower())
        return f'"{linked.title}" (a lesson)' if linked else link[0]

    this = replace(workspace.lesson(slug))
    for part in ("account", "rubric", "talk_through", "for_tutor"):
        text = re.sub(r"\[\[([^\[\]|#]+)(?:[|#][^\[\]]*)?\]\]", titled, getattr(this, part))
        setattr(this, part, text)
    return this
