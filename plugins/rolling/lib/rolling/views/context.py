"""What each skill is told: all that it needs, and last, what to do now. `done` is in debrief."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from rolling.errors import Refusal
from rolling.exercises import branch
from rolling.exercises.check_runner import CheckRunner
from rolling.exercises.model import Check, Exercise
from rolling.git import worktree
from rolling.learner import evidence
from rolling.learner.profile import Profile
from rolling.maps.model import DEPTHS, Lesson
from rolling.system import files
from rolling.text import clip, fenced, fitted, joined, listing, section, tail
from rolling.tutor import brief, intake, progress, route
from rolling.tutor.open_lesson import HINTS, Open
from rolling.tutor.workspace import Workspace
from rolling.views import history_view, page

_STATES = {"waiting": "builds on one not yet taken", "outside": "outside the destination"}
ROOM = 23_000  # characters, less what headings and notices may add
Context = Callable[[Workspace, CheckRunner], list[str]]


def start(desk: Workspace, _: CheckRunner) -> list[str]:
    map_, profile = desk.map, desk.profile

    def size(destination: dict[str, str]) -> int:
        return len(route.destination(map_, Profile(destination=destination)))

    regions = []
    for name, description in map_.regions.items():
        counts = ", ".join(f"{size({name: depth})} to {depth}" for depth in DEPTHS)
        regions.append(f"- {name} (lessons: {counts}): {clip(description, 500)}")
    courses = [
        f"### {course.name}\n{', '.join(f'{r}={depth}' for r, depth in course.regions.items())} "
        f"({size(course.regions)} lessons)\n{clip(course.prose, 800)}"
        for course in map_.courses
    ]
    assumed = sorted({topic for lesson in map_.lessons.values() for topic in lesson.assumes})
    if profile.destination:
        now = "They have been here before. Ask what they want to change; progress is kept."
    else:
        now = (
            f"This is their first time. Progress will be kept in {desk.state.folder}, outside "
            "the repository, and they can ask you to export it (`rolling export FILE`)."
        )
    return [
        *map_.notices,
        section(f"The map: {map_.name}", clip(map_.intro, 2000) or "(no introduction)"),
        section("Regions", clip("\n".join(regions), 7000)),
        section("Suggested courses", clip("\n".join(courses), 5000) or "None. Go by the regions."),
        section("Topics that lessons assume", listing(assumed, 80)),
        _learner(desk),
        *intake.drift(map_, profile),
        _now(now),
    ]


def next_(desk: Workspace, _: CheckRunner) -> list[str]:
    found = progress.progress(desk)
    by_slug = {lesson.slug: lesson for lesson in found.lessons}
    ranked = [
        f"{n}. {slug}: {by_slug[slug].title} ({by_slug[slug].mode}). {by_slug[slug].reason}"
        for n, slug in enumerate(found.route[:8], 1)
    ]
    rest = [
        f"- {x.slug}: {x.title} ({_STATES.get(x.state, x.state)})"
        for x in found.lessons
        if x.slug not in found.route[:8]
    ]
    if desk.stack:
        top = desk.stack[-1]
        state = "paused" if top.paused else "open"
        now = f"`{top.slug}` is {state} ({top.progress}). Unless another is named, resume it."
    elif ranked:
        now = "Unless a lesson is named, open the first on the route."
    elif desk.profile.destination:
        now = "Every lesson in the destination is done. /rolling:start can widen it."
    else:
        now = "There is no profile yet. Unless a lesson is named, send them to /rolling:start."
    return [
        *desk.map.notices,
        _learner(desk),
        section("The route, best first", "\n".join(ranked)),
        section("Other lessons", clip("\n".join(rest), 9000, "`rolling lessons` lists them all")),
        *intake.drift(desk.map, desk.profile),
        _now(now),
    ]


def lesson(desk: Workspace, _: CheckRunner) -> list[str]:
    opened = desk.require_lesson()
    this, map_, exercise = taught(desk, opened.slug), desk.map, opened.exercise
    commands = [f"- `{shell}`" for shell in map_.commands.values()] + [
        f"- `{shell}`" + (" (destroys data)" if key in map_.destructive else "")
        for key, shell in map_.operations.items()
    ]
    walking, designing = not exercise, exercise and exercise.rung == "architect"
    head = f"# {this.title}\n{this.slug}: {this.region}, {this.depth}, {this.mode} mode."
    aside = brief.spoilers(desk, this) if walking and this.exercise else ""
    if exercise and exercise.steered:
        aside = f"The task's scope: {listing(exercise.proof.scope)}."
    texts = {
        "The learner": progress.about(desk.profile),
        "The author's account": this.account,
        "Rubric": this.rubric,
        "For the tutor alone": joined(aside, this.for_tutor),
        "The map's commands": "\n".join(commands),
        "Environment": map_.environment if walking else "",
        "Code to follow and to avoid": map_.corpus if walking or designing else "",
        "So far in this lesson": _record(desk, opened, 1500),
    }
    last = _in_exercise(desk, exercise) if exercise else [_now(_offer(desk, this))]
    return [f"{head} {HINTS[map_.hints]}", *fitted(texts, ROOM - len(joined(*last))), *last]


def _in_exercise(desk: Workspace, exercise: Exercise) -> list[str]:
    if exercise.drafting:
        return [_now("An exercise is being drafted. Load rolling:task to finish it.")]
    now = "Present the exercise if this conversation has not, then coach."
    if not branch.is_on(desk.repo, exercise):
        now = "The tree is not on the exercise's branch. Run `rolling resume` first."
    elif exercise.steered:
        now += " Start the watch: it first delivers any turns that no tutor has seen."
    elif exercise.mode == "direct":
        now += (
            " Start no watch. When they give their view, record it word for word with "
            "`rolling note`, and hold your feedback for /rolling:done."
        )
    history = (
        history_view.region_history(desk.repo, exercise) if exercise.rung == "architect" else ""
    )
    return [brief.present(desk, exercise), history, _now(now)]


def task(desk: Workspace, _: CheckRunner) -> list[str]:
    opened = desk.require_lesson()
    this = taught(desk, opened.slug)
    tasks = [
        f"- {each.slug} ({each.mode or this.mode}, {rung}{', done before' if closed else ''}): "
        + " ".join(each.brief.split())[:200]
        for closed, rung, each in route.ladder(desk.map, this, desk.profile)
    ]
    if opened.exercise and opened.exercise.drafting:
        now = "A draft is open on this branch. Have the drafter finish it, or run `rolling cancel`."
    elif opened.exercise:
        now = "An exercise is under way already. Build nothing; load rolling:lesson."
    else:
        now = _obstacle(desk) or _no_exercise(desk, this) or "Run `rolling begin`."
    return [
        f"# {this.title}\n{this.slug}: {this.region}, {this.depth}, {this.mode} mode.",
        section("The author's account", clip(this.account, 5000)),
        section("Rubric", clip(this.rubric, 2000)),
        section("For the tutor alone", clip(this.for_tutor, 2000)),
        section("The author's tasks, in the order of choice", clip("\n".join(tasks), 4000)),
        _learner(desk),
        _now(now),
    ]


def cancel(desk: Workspace, _: CheckRunner) -> list[str]:
    if not desk.stack:
        return [_now("No lesson is open or paused, so there is nothing to stop. Say so.")]
    lines = [
        f"- {entry.slug}: {entry.title} ({'paused' if entry.paused else 'open'}; {entry.progress})"
        for entry in reversed(desk.stack)
    ]
    return [section("Lessons, the newest first", "\n".join(lines))]


def status(desk: Workspace, _: CheckRunner) -> list[str]:
    found = progress.progress(desk)
    file = desk.state.folder / "progress.html"
    files.write(file, page.render(found))
    view = fenced(clip(found.text(), 15_000, "`rolling status` shows it all"))
    return [*desk.map.notices, view, f"The page: {file.as_uri()}"]


def escalate(desk: Workspace, _: CheckRunner) -> list[str]:
    if not desk.stack:
        return ["No lesson is open, so the note will have no trace attached."]
    top = desk.stack[-1]
    return [f"Lesson: {top.title} ({top.progress}).", section("So far", _record(desk, top, 3000))]


def taught(desk: Workspace, slug: str) -> Lesson:
    """A lesson with each `[[link]]` in its prose spelt out."""

    def titled(link: re.Match[str]) -> str:
        linked = desk.map.lessons.get(link[1].strip().lower())
        return f'the lesson "{linked.title}"' if linked else link[0]

    this = replace(desk.lesson(slug))
    for part in ("account", "rubric", "talk_through", "for_tutor"):
        setattr(this, part, re.sub(r"\[\[([^\[\]]+)\]\]", titled, getattr(this, part)))
    return this


def _offer(desk: Workspace, this: Lesson) -> str:
    if none := _no_exercise(desk, this):
        return f"Give the walkthrough, and offer no exercise. {none}"
    return f"Give the walkthrough, then offer an exercise once. {_obstacle(desk)}"


def _no_exercise(desk: Workspace, this: Lesson) -> str:
    if this.check and not desk.map.tasks_of(this.slug):
        lines = [Check(desk.map.commands[call.key], [*call.words]).line for call in this.check]
        needs = listing(f"`{line}`" for line in lines)
        return f"The learner gets {needs} to pass, and /rolling:done checks that."
    return "" if this.exercise else "This lesson has no exercise; /rolling:done closes it."


def _obstacle(desk: Workspace) -> str:
    try:
        worktree.require_clean(desk.repo)
    except Refusal as refusal:
        return f"Tell the learner what stands in the way of an exercise: {refusal}"
    return ""


def _learner(desk: Workspace) -> str:
    return section("The learner", clip(progress.about(desk.profile), 3000))


def _record(desk: Workspace, opened: Open, limit: int) -> str:
    return tail(evidence.as_list(evidence.of(desk.state.evidence(opened.slug))), limit)


def _now(text: str) -> str:
    return section("Now", text)
