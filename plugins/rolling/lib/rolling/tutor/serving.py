"""Putting the learner on a fresh branch for an exercise, and recording that in their lesson."""

from __future__ import annotations

from dataclasses import replace

from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.model import Exercise
from rolling.exercises.proof import Draft, Proof
from rolling.exercises.proving.prover import Prover
from rolling.exercises.running import checks
from rolling.git.journal import Journal
from rolling.languages.codebase import Codebase
from rolling.learner.evidence import EntryKind
from rolling.maps.model import Mode, Rung, Source, Task
from rolling.maps.personal import Preflight
from rolling.tutor import route
from rolling.tutor.learner import Learner


def serve(
    journal: Journal, learner: Learner, prover: Prover, task: Task, basis: Proof | Draft, rung: Rung
) -> branch.Arrival:
    """Make an exercise of a proof or a draft, and switch to its branch."""
    opened = learner.stack.require_lesson()
    map_ = prover.map
    commands = checks.commands_of(map_)
    operations = {key: map_.operations[key] for key in task.setup}
    exercise = Exercise(task.slug, rung, basis, commands, operations, task.brief, task.source)
    branch.create(prover.repo, exercise, opened.slug, opened.title)
    opened.start(exercise)
    arrival = branch.enter(journal, exercise, exercise.base, learner.stack.pending)
    prover.check_runner.last_runs.clear()  # The tree that those runs were swapped into is gone.
    if map_.source is Source.PERSONAL and exercise.proof and exercise.proof.held:
        Preflight.read(map_.folder).clear_failures(map_.folder)
    details = f"{exercise.mode}, {rung}, {basis.verdict}, {basis.start}"
    learner.record(
        opened.slug, EntryKind.BEGAN, f"{exercise.name} ({details}) on {exercise.branch}"
    )
    return arrival


def restart(
    repo: Codebase, journal: Journal, learner: Learner, mode: Mode | None
) -> branch.Departure:
    """Start the exercise again on a new branch, in another mode if one is given."""
    _, exercise = learner.stack.require_exercise()
    fresh = replace(exercise)
    if mode and mode != exercise.mode:
        has_checks = exercise.proof and exercise.proof.checks
        if not has_checks or not exercise.activity.changes_code:
            raise Refusal("This exercise has no change to write.", "Restart it in its own mode.")
        fresh.rung = route.USUAL_RUNG[mode]
    return replace_exercise(repo, journal, learner, fresh)


def replace_exercise(
    repo: Codebase, journal: Journal, learner: Learner, new: Exercise, sealed: str | None = None
) -> branch.Departure:
    """Switch from the exercise under way straight to a new one, which has the same home."""
    opened, old = learner.stack.require_exercise()
    branch.create(repo, new, opened.slug, opened.title)
    opened.start(new)
    departure = branch.move_on(journal, old, new, learner.stack.pending, sealed)
    kind = EntryKind.SEALED if old.drafting else EntryKind.RESTARTED
    learner.record(opened.slug, kind, f"on {new.branch}")
    return departure
