"""What each skill is told: all that it needs, and last, what to do now."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from rolling.errors import Refusal
from rolling.exercises import branch, checks
from rolling.exercises.model import Exercise
from rolling.git import worktree
from rolling.learner import evidence
from rolling.learner.profile import Profile
from rolling.maps.model import DEPTHS, Lesson, Rung
from rolling.text import as_code, clip, fenced, fitted, joined, listing, section, tail
from rolling.tutor import route
from rolling.tutor.choice import Choices
from rolling.tutor.open_lesson import HINTS, OpenLesson
from rolling.tutor.progress import Progress, Stage
from rolling.tutor.progress import progress as progress_of
from rolling.tutor.workspace import Workspace
from rolling.views import activities, brief, material, progress

_STATES = {Stage.WAITING: "builds on one not yet taken", Stage.OUTSIDE: "outside the destination"}
ROOM = 23_000  # characters, less what headings and notices may add
Context = tuple[list[str], str]  # what there is to know, and what to do now


def start(workspace: Workspace) -> Context:
    map_, profile = workspace.map, workspace.profile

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
            f"This is their first time. Progress will be kept in {workspace.state.folder}, outside "
            "the repository, and they can ask you to export it (`rolling export FILE`)."
        )
    return [
        *map_.notices,
        section(f"The map: {map_.name}", clip(map_.intro, 2000) or "(no introduction)"),
        section("Regions", clip("\n".join(regions), 7000)),
        section("Suggested courses", clip("\n".join(courses), 5000) or "None. Go by the regions."),
        section("Topics that lessons assume", listing(assumed, 80)),
        _learner(workspace),
        *progress.drift(map_, profile),
    ], now


def next_(workspace: Workspace) -> Context:
    found = progress_of(workspace)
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
    if workspace.stack:
        top = workspace.stack[-1]
        state = "paused" if top.paused else "open"
        now = f"`{top.slug}` is {state} ({top.progress}). Unless another is named, resume it."
    elif ranked:
        now = "Unless a lesson is named, open the first on the route."
    elif workspace.profile.destination:
        now = "Every lesson in the destination is done. /rolling:start can widen it."
    else:
        now = "There is no profile yet. Unless a lesson is named, send them to /rolling:start."
    return [
        *workspace.map.notices,
        _learner(workspace),
        section("The route, best first", "\n".join(ranked)),
        section("Other lessons", clip("\n".join(rest), 9000, "`rolling lessons` lists them all")),
        *progress.drift(workspace.map, workspace.profile),
    ], now


def lesson(workspace: Workspace) -> Context:
    opened = workspace.require_lesson()
    this, map_, exercise = taught(workspace, opened.slug), workspace.map, opened.exercise
    commands = [f"- `{shell}`" for shell in map_.commands.values()] + [
        f"- `{shell}`" + (" (destroys data)" if key in map_.destructive else "")
        for key, shell in map_.operations.items()
    ]
    walking, designing = not exercise, exercise and exercise.rung is Rung.ARCHITECT
    choices = Choices(workspace, this)
    ahead = choices.offered(3) if walking and this.slug in map_.lessons else []
    aside = material.spoilers(workspace.repo, [one.task for one in ahead])
    if exercise and exercise.activity.watched:
        aside = f"The task's scope: {listing(exercise.proof.scope)}."
    texts = {
        "The learner": progress.about(workspace.profile),
        "The author's account": this.account,
        "Rubric": this.rubric,
        "For the tutor alone": joined(aside, this.for_tutor),
        "The map's commands": "\n".join(commands),
        "Environment": map_.environment if walking else "",
        "Code to follow and to avoid": map_.corpus if walking or designing else "",
        "So far in this lesson": _record(workspace, opened, 1500),
    }
    last = [brief.present(workspace, exercise)] if exercise and not exercise.drafting else []
    if exercise and designing:
        last.append(activities.wording(exercise).history(workspace.repo, exercise))
    now = (
        _coach(workspace, exercise)
        if exercise
        else _offer(workspace, this, choices.lines(ahead[0]) if ahead else 0)
    )
    room = ROOM - len(joined(*last, now))
    return [f"{_heading(this)} {HINTS[map_.hints]}", *fitted(texts, room), *last], now


def _coach(workspace: Workspace, exercise: Exercise) -> str:
    if exercise.drafting:
        return "An exercise is being drafted. Load rolling:task to finish it."
    if not branch.is_on(workspace.repo, exercise):
        return "The tree is not on the exercise's branch. Run `rolling resume` first."
    coaching = activities.wording(exercise).coaching
    return f"Present the exercise if this conversation has not, then coach. {coaching}"


def task(workspace: Workspace) -> Context:
    opened = workspace.require_lesson()
    this = taught(workspace, opened.slug)
    tasks = [
        f"- {each.slug} ({each.mode or this.mode}, {rung}{', done before' if closed else ''}): "
        + " ".join(each.brief.split())[:200]
        for closed, rung, each in route.ladder(workspace.map, this, workspace.profile)
    ]
    if opened.exercise and opened.exercise.drafting:
        now = "A draft is open on this branch. Have the drafter finish it, or run `rolling cancel`."
    elif opened.exercise:
        now = (
            "An exercise is under way already. If they asked for a harder, an easier or another "
            "one, run `rolling begin` with that flag. If not, build nothing; load rolling:lesson."
        )
    else:
        now = _obstacle(workspace) or _no_exercise(workspace, this) or "Run `rolling begin`."
    return [
        _heading(this),
        section("The author's account", clip(this.account, 5000)),
        section("Rubric", clip(this.rubric, 2000)),
        section("For the tutor alone", clip(this.for_tutor, 2000)),
        section("The author's tasks, in the order of choice", clip("\n".join(tasks), 4000)),
        _learner(workspace),
    ], now


def cancel(workspace: Workspace) -> Context:
    if not workspace.stack:
        return [], "No lesson is open or paused, so there is nothing to stop. Say so."
    lines = [
        f"- {entry.slug}: {entry.title} ({'paused' if entry.paused else 'open'}; {entry.progress})"
        for entry in reversed(workspace.stack)
    ]
    return [section("Lessons, the newest first", "\n".join(lines))], ""


def status(workspace: Workspace, found: Progress, page: Path) -> Context:
    view = fenced(clip(progress.text(found), 15_000, "`rolling status` shows it all"))
    return [*workspace.map.notices, view, f"The page: {page.as_uri()}"], ""


def escalate(workspace: Workspace) -> Context:
    if not workspace.stack:
        return ["No lesson is open, so the note will have no trace attached."], ""
    top = workspace.stack[-1]
    so_far = section("So far", _record(workspace, top, 3000))
    return [f"Lesson: {top.title} ({top.progress}).", so_far], ""


def taught(workspace: Workspace, slug: str) -> Lesson:
    """A lesson with each `[[link]]` in its prose spelt out."""

    def titled(link: re.Match[str]) -> str:
        linked = workspace.map.lessons.get(link[1].strip().lower())
        return f'the lesson "{linked.title}"' if linked else link[0]

    this = replace(workspace.lesson(slug))
    for part in ("account", "rubric", "talk_through", "for_tutor"):
        setattr(this, part, re.sub(r"\[\[([^\[\]]+)\]\]", titled, getattr(this, part)))
    return this


def _offer(workspace: Workspace, this: Lesson, lines: int) -> str:
    if none := _no_exercise(workspace, this):
        return f"Give the walkthrough, and offer no exercise. {none}"
    size = f"Say its likely size: {brief.size(lines)}. " * bool(lines)
    return f"Give the walkthrough, then offer an exercise once. {size}{_obstacle(workspace)}"


def _no_exercise(workspace: Workspace, this: Lesson) -> str:
    if this.check and not workspace.map.tasks_of(this.slug):
        needs = as_code(checks.line_of(workspace.map, call) for call in this.check)
        return f"The learner gets {needs} to pass, and /rolling:done checks that."
    return "" if this.exercise else "This lesson has no exercise; /rolling:done closes it."


def _obstacle(workspace: Workspace) -> str:
    try:
        worktree.require_clean(workspace.repo)
    except Refusal as refusal:
        return f"Tell the learner what stands in the way of an exercise: {refusal}"
    return ""


def _learner(workspace: Workspace) -> str:
    return section("The learner", clip(progress.about(workspace.profile), 3000))


def _record(workspace: Workspace, opened: OpenLesson, limit: int) -> str:
    return tail(evidence.as_list(evidence.of(workspace.state.evidence(opened.slug))), limit)


def _heading(this: Lesson) -> str:
    return f"# {this.title}\n{this.slug}: {this.region}, {this.depth}, {this.mode} mode."
