"""What the `done` skill is told: the change, then the checks, then what to read them against."""

from __future__ import annotations

from rolling.exercises.model import Exercise
from rolling.git.worktree import Snapshot
from rolling.learner import evidence
from rolling.maps.model import Lesson, Mode, Rung
from rolling.text import clip, fitted, joined, listing, section, tail
from rolling.tutor import notes
from rolling.tutor.checking import Report
from rolling.tutor.turns import read as read_turns
from rolling.tutor.workspace import Workspace
from rolling.views import activities, brief, checks, diffs, progress, rebuilds, turns
from rolling.views.context import ROOM, Context, taught


def at_walkthrough(workspace: Workspace) -> Context:
    now = "No exercise was taken, so the lesson closes at the walkthrough. Close it now."
    return [f"# {workspace.require_lesson().title}"], now


def feedback(workspace: Workspace, work: Snapshot | None, report: Report | None) -> Context:
    """There is no `report` until the person has agreed to the map's commands."""
    repo, opened = workspace.repo, workspace.require_lesson()
    this, exercise = taught(workspace, opened.slug), opened.exercise
    parts, now = [f"# {this.title}"], "Say how the checks went. If they pass, close the lesson now."
    if exercise and work:
        now, room = "Give your feedback. Close when the learner says so.", 9000
        if exercise.rung is Rung.REVIEW:
            change = diffs.under_review(repo, exercise, room // 2)
            parts.append(section("The change under review", change))
        if work.changes or exercise.proof.checks:
            room //= 2 if exercise.mode is Mode.DIRECT else 1
            parts.append(section("The change", diffs.change(repo, exercise, work, room)[0]))
    if not report:
        parts.append(section("The checks", "Not run: the map's commands have yet to be agreed to."))
        now = f"Run `rolling verify` first. {now}"
    else:
        parts.append(section("The checks", clip(checks.text(report, 3000), 5000)))
        now = now if report.finished else f"Run `rolling verify` until it has finished. {now}"
    if exercise:
        parts.append(rebuilds.comparison(repo, exercise, bool(report and report.passed)))
        parts += _for_feedback(workspace, this, exercise, ROOM - len(joined(*parts)))
    return parts, now


def _for_feedback(workspace: Workspace, this: Lesson, exercise: Exercise, room: int) -> list[str]:
    map_, direct = workspace.map, exercise.mode == Mode.DIRECT
    record = evidence.of(workspace.state.evidence(this.slug))
    catches = [entry for entry in record if notes.catch_in(exercise.id) in entry.split("\n")[0]]
    topics = {topic for each in map_.lessons.values() for topic in each.topics + each.assumes}
    history = activities.wording(exercise).history(workspace.repo, exercise)
    story = read_turns(workspace, exercise) if direct else []
    logged = exercise.activity.watched or bool(story)
    room -= len(history)
    texts = {
        "Rubric": this.rubric,
        "Talk through": this.talk_through,
        "The brief that they had": rebuilds.brief(workspace.repo, exercise),
        "Names that they were told to use": listing(exercise.proof.names, 30),
        "Texts that they were given": brief.exact_texts(exercise.proof),
        "For the tutor alone": joined(this.for_tutor, exercise.source),
        "Code to follow and to avoid": map_.corpus,
        "Mistakes agents make here": map_.mistakes if direct else "",
        "Topics that lessons cover": listing(sorted(topics), 60),
        "The learner": progress.about(workspace.profile),
        "Your own catches": (evidence.as_list(catches) or "None recorded.") if logged else "",
        "So far in this lesson": tail(evidence.as_list(record), 3000),
    }
    parts = [*fitted(texts, room * 2 // 3 if logged else room), history]
    digest = turns.digest(story, max(2000, room - len(joined(*parts)))) if logged else ""
    return [*parts, section("The coding turns", digest)]
