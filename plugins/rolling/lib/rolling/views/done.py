"""What the `done` skill is told: the change, then the checks, then what to read them against."""

from __future__ import annotations

from rolling.errors import Refusal
from rolling.exercises import branch
from rolling.exercises.check_runner import CheckRunner
from rolling.exercises.model import Exercise
from rolling.learner import evidence
from rolling.maps.model import Lesson
from rolling.text import clip, fitted, joined, listing, section, tail
from rolling.tutor import changes, feedback, progress, turns
from rolling.tutor.workspace import Workspace
from rolling.views import history_view
from rolling.views.context import ROOM, taught


def done(desk: Workspace, bench: CheckRunner) -> list[str]:
    opened = desk.require_lesson()
    this, exercise = taught(desk, opened.slug), opened.exercise
    if exercise and exercise.drafting:
        raise Refusal("The exercise is still being drafted.", "/rolling:cancel discards the draft.")
    if not exercise and not this.check:
        now = "No exercise was taken, so the lesson closes at the walkthrough. Close it now."
        return [f"# {this.title}", section("Now", now)]
    work = branch.work_to_check(desk.repo, exercise) if exercise else None
    parts, now = [f"# {this.title}"], "Say how the checks went. If they pass, close the lesson now."
    if exercise and work:
        now, room = "Give your feedback. Close when the learner says so.", 9000
        if exercise.rung == "review":
            change = changes.under_review(desk.repo, exercise, room // 2)
            parts.append(section("The change under review", change))
        if work.changes or exercise.proof.checks:
            room //= 2 if exercise.mode == "direct" else 1
            parts.append(section("The change", changes.diff(desk.repo, exercise, work, room)))
    if not desk.state.has_agreed(feedback.shells(desk, opened)):
        parts.append(section("The checks", "Not run: the map's commands have yet to be agreed to."))
        now = f"Run `rolling verify` first. {now}"
    else:
        report = feedback.run_checks(desk, bench, work)
        parts.append(section("The checks", clip(report.text(3000), 5000)))
        now = now if report.finished else f"Run `rolling verify` until it has finished. {now}"
    if exercise:
        parts += _for_feedback(desk, this, exercise, ROOM - len(joined(*parts)))
    return [*parts, section("Now", now)]


def _for_feedback(desk: Workspace, this: Lesson, exercise: Exercise, room: int) -> list[str]:
    map_, direct = desk.map, exercise.mode == "direct"
    record = evidence.of(desk.state.evidence(this.slug))
    catches = [entry for entry in record if f"catch in {exercise.id}" in entry.split("\n")[0]]
    topics = {topic for each in map_.lessons.values() for topic in each.topics + each.assumes}
    history, story = "", turns.read(desk.repo, desk.state.sessions, exercise) if direct else []
    if exercise.rung == "review":
        history = history_view.after_review(desk.repo, exercise, 4000)
    elif exercise.rung == "architect":
        history = history_view.region_history(desk.repo, exercise)
    logged = exercise.steered or bool(story)
    room -= len(history)
    texts = {
        "Rubric": this.rubric,
        "Talk through": this.talk_through,
        "The brief that they had": exercise.brief,
        "Names that they were told to use": listing(exercise.proof.names, 30),
        "For the tutor alone": joined(this.for_tutor, exercise.source),
        "Code to follow and to avoid": map_.corpus,
        "Mistakes agents make here": map_.mistakes if direct else "",
        "Topics that lessons cover": listing(sorted(topics), 60),
        "The learner": progress.about(desk.profile),
        "Your own catches": (evidence.as_list(catches) or "None recorded.") if logged else "",
        "So far in this lesson": tail(evidence.as_list(record), 3000),
    }
    parts = [*fitted(texts, room * 2 // 3 if logged else room), history]
    digest = turns.digest(story, max(2000, room - len(joined(*parts)))) if logged else ""
    return [*parts, section("The coding turns", digest)]
