"""What each skill is told: all that it needs, and last, what to do now."""

from __future__ import annotations

from collections.abc import Callable

from rolling.errors import Refusal
from rolling.exercises import branch
from rolling.exercises.bench import Bench
from rolling.learner import evidence, files
from rolling.maps.model import Lesson
from rolling.repo import worktree
from rolling.text import clip, fenced, joined, listing, section, tail
from rolling.tutoring import brief, feedback, hindsight, intake, page, progress, route, turns
from rolling.tutoring.desk import Desk
from rolling.tutoring.opened import HINTS, Open

Context = Callable[[Desk, Bench], list[str]]


def start(desk: Desk, _: Bench) -> list[str]:
    map_, profile = desk.map, desk.profile
    regions = []
    for name, description in map_.regions.items():
        depths = [lesson.depth for lesson in map_.lessons.values() if lesson.region == name]
        counts = ", ".join(f"{depths.count(depth)} {depth}" for depth in dict.fromkeys(depths))
        regions.append(f"- {name} ({counts or 'no lessons'}): {clip(description, 500)}")
    courses = [
        f"### {course.name}\n{', '.join(f'{r}={depth}' for r, depth in course.regions.items())}\n"
        + clip(course.prose, 800)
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
        section("Regions, with their lessons by depth", clip("\n".join(regions), 7000)),
        section("Suggested courses", clip("\n".join(courses), 5000) or "None. Go by the regions."),
        section("Topics that lessons assume", listing(assumed, 80)),
        _learner(desk),
        *intake.drift(map_, profile),
        _now(now),
    ]


def next_(desk: Desk, _: Bench) -> list[str]:
    found = progress.progress(desk)
    by_slug = {lesson.slug: lesson for lesson in found.lessons}
    ranked = [
        f"{n}. {slug}: {by_slug[slug].title} ({by_slug[slug].mode}). {by_slug[slug].reason}"
        for n, slug in enumerate(found.route[:8], 1)
    ]
    rest = [
        f"- {x.slug}: {x.title} ({x.state})" for x in found.lessons if x.slug not in found.route[:8]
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


def lesson(desk: Desk, _: Bench) -> list[str]:
    opened = desk.require_lesson()
    this, map_, exercise = desk.lesson(opened.slug), desk.map, opened.exercise
    commands = [f"- `{shell}`" for shell in map_.commands.values()] + [
        f"- `{shell}`" + " (destroys data)" * (key in map_.destructive)
        for key, shell in map_.operations.items()
    ]
    parts = [
        f"# {this.title}\n{this.slug}: {this.region}, {this.depth}, {this.mode} mode. "
        + HINTS[map_.hints],
        _learner(desk, 1500),
        section("The author's account", _links(desk, clip(this.account, 7000, f"See {this.file}"))),
        section("Rubric", clip(this.rubric, 2000)),
        section("Talk through", clip(this.talk_through, 800)),
        section("For the tutor alone", clip(this.for_tutor, 1200)),
        section("The map's commands", clip("\n".join(commands), 1200)),
        section("Environment", clip(map_.environment, 1500)) if this.check or not exercise else "",
        _evidence(desk, opened, 1200),
    ]
    if not exercise:
        corpus = section("Code to follow and to avoid", clip(map_.corpus, 2500))
        return [*parts, corpus, _now(_offer(desk, this))]
    if exercise.drafting:
        return [*parts, _now("An exercise is being drafted. Load rolling:task to finish it.")]
    parts.append(brief.present(desk, exercise))
    if exercise.rung == "architect":
        parts.append(section("Code to follow and to avoid", clip(map_.corpus, 1500)))
        parts.append(hindsight.region_history(desk.repo, exercise))
    now = "Present the exercise if this conversation has not, then coach."
    if not branch.is_on(desk.repo, exercise):
        now = "The tree is not on the exercise's branch. Run `rolling resume` first."
    elif exercise.mode == "direct":
        now += " Start the watch: it first delivers any turns that no tutor has seen."
    return [*parts, _now(now)]


def task(desk: Desk, _: Bench) -> list[str]:
    opened = desk.require_lesson()
    this = desk.lesson(opened.slug)
    tasks = [
        f"- {each.slug} ({each.mode or this.mode}, {rung}{', done before' * closed}): "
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


def done(desk: Desk, bench: Bench) -> list[str]:
    opened = desk.require_lesson()
    this, exercise, repo = desk.lesson(opened.slug), opened.exercise, desk.repo
    if exercise and exercise.drafting:
        raise Refusal("The exercise is still being drafted.", "/rolling:cancel discards the draft.")
    work = branch.work(repo, exercise) if exercise else None
    direct = bool(exercise and exercise.mode == "direct")
    parts, now = [f"# {this.title}"], "Give your feedback. Close when the learner says so."
    if exercise and work:
        change = feedback.diff(repo, exercise, work, 5000 if direct else 10_000)
        parts.append(section("The change", change))
    if not exercise and not this.check:
        now = "No exercise was taken, so the lesson closes at the walkthrough, with no feedback."
    elif desk.state.has_agreed(feedback.shells(desk, opened)):
        report = feedback.run_checks(desk, bench, work)
        parts.append(section("The checks", clip(report.text(2000 if direct else 4000), 6000)))
        now = now if report.finished else f"Run `rolling verify` until it has finished. {now}"
    else:
        parts.append(section("The checks", "Not run: the map's commands have yet to be agreed to."))
        now = f"Run `rolling verify` first. {now}"
    parts.append(section("Rubric", clip(this.rubric, 2000)))
    parts.append(section("Talk through", clip(this.talk_through, 800)))
    if exercise:
        parts.append(section("The brief that they had", clip(exercise.brief, 1500)))
        parts.append(section("Code to follow and to avoid", clip(desk.map.corpus, 1500)))
    if exercise and direct:
        parts.append(section("Mistakes agents make here", clip(desk.map.mistakes, 2000)))
        if exercise.rung == "review":
            parts.append(hindsight.after_review(repo, exercise, 5000))
        elif exercise.rung == "architect":
            parts.append(hindsight.region_history(repo, exercise))
        record = evidence.entries(evidence.read(desk.state.evidence(opened.slug)))
        catches = [entry for entry in record if f"catch in {exercise.id}" in entry.split("\n")[0]]
        parts.append(section("Your own catches", clip(joined(*catches), 1000) or "None recorded."))
        room = max(2000, 23_000 - len(joined(*parts)))
        story = turns.digest(turns.read(desk.state.sessions, exercise), room)
        parts.append(section("The coding turns", story))
    else:
        parts += [section("For the tutor alone", clip(this.for_tutor, 1200))]
        parts += [_learner(desk, 1000), _evidence(desk, opened, 1000)]
    return [*parts, _now(now)]


def cancel(desk: Desk, _: Bench) -> list[str]:
    if not desk.stack:
        return [_now("No lesson is open or paused, so there is nothing to stop. Say so.")]
    lines = [
        f"- {entry.slug}: {entry.title} ({'paused' if entry.paused else 'open'}; {entry.progress})"
        for entry in reversed(desk.stack)
    ]
    return [section("Lessons, the newest first", "\n".join(lines))]


def status(desk: Desk, _: Bench) -> list[str]:
    found = progress.progress(desk)
    file = desk.state.folder / "progress.html"
    files.write(file, page.render(found))
    view = fenced(clip(found.text(), 15_000, "`rolling status` shows it all"))
    return [*desk.map.notices, view, f"The page: {file.as_uri()}"]


def escalate(desk: Desk, _: Bench) -> list[str]:
    if not desk.stack:
        return ["No lesson is open, so the note will have no trace attached."]
    top = desk.stack[-1]
    return [f"Lesson: {top.title} ({top.progress}).", _evidence(desk, top, 3000)]


def _offer(desk: Desk, this: Lesson) -> str:
    if none := _no_exercise(desk, this):
        return f"Give the walkthrough, and offer no exercise. {none}"
    return f"Give the walkthrough, then offer an exercise once. {_obstacle(desk)}"


def _no_exercise(desk: Desk, this: Lesson) -> str:
    if this.check and not desk.map.tasks_of(this.slug):
        lines = [" ".join([desk.map.commands[call.key], *call.words]) for call in this.check]
        needs = listing(f"`{line}`" for line in lines)
        return f"The learner gets {needs} to pass, and /rolling:done checks that."
    return "" if this.exercise else "This lesson has no exercise; /rolling:done closes it."


def _obstacle(desk: Desk) -> str:
    try:
        worktree.require_clean(desk.repo)
    except Refusal as refusal:
        return f"Tell the learner what stands in the way of an exercise: {refusal}"
    return ""


def _links(desk: Desk, text: str) -> str:
    for slug, linked in desk.map.lessons.items():
        text = text.replace(f"[[{slug}]]", f'the lesson "{linked.title}"')
    return text


def _learner(desk: Desk, limit: int = 3000) -> str:
    return section("The learner", clip(progress.about(desk.profile), limit))


def _evidence(desk: Desk, opened: Open, limit: int) -> str:
    record = evidence.read(desk.state.evidence(opened.slug)).replace("\n## ", "\n- ")
    return section("So far in this lesson", tail(record, limit))


def _now(text: str) -> str:
    return section("Now", text)
