"""Chooses an exercise for the open lesson, by trying tasks until one is proven."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from dataclasses import replace

from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.exercises.candidates.ranking import ANY_LENGTH
from rolling.exercises.model import Exercise
from rolling.exercises.proof import FailedProof, NoProof, Proof, Verdict
from rolling.exercises.proving.prover import Prover
from rolling.exercises.running import builds
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.exercises.running.tree_watch import TreeChanged
from rolling.exercises.starts import port
from rolling.git.journal import Journal
from rolling.learner.state import State
from rolling.maps.model import Task
from rolling.system import files
from rolling.text import short
from rolling.tutor import drafted_exercises, lessons, requested_tasks, serving
from rolling.tutor.begin_request import BeginRequest, BeginResult, Pick
from rolling.tutor.catalog import Catalog
from rolling.tutor.choice import Choices
from rolling.tutor.learner import Learner
from rolling.tutor.open_lesson import OpenLesson
from rolling.tutor.proof_order import ProofOrder

_LONGEST_LOGGED_REASON = 500


def begin(
    journal: Journal, catalog: Catalog, learner: Learner, prover: Prover, request: BeginRequest
) -> BeginResult:
    """Start the first task that can be proven, or a draft if one is called for."""
    opened = learner.stack.require_lesson()
    if opened.ticket:
        advice = "Open one of its lessons for an exercise. The ticket is resumed afterwards."
        raise Refusal(f"`{opened.slug}` is a ticket, so the work is the exercise.", advice)
    wants_draft = request.pick in (Pick.SEAM, Pick.PORT)
    if opened.exercise:
        if request.exchange and not opened.exercise.drafting and not wants_draft:
            return _exchange(journal, catalog, learner, prover, request, opened.exercise)
        raise Refusal(
            f"An exercise is under way already, on {opened.exercise.branch}.",
            "Add `--another` to exchange it. `rolling restart` starts it again, and "
            "`rolling cancel` ends the lesson. All keep the work.",
        )

    request = replace(request, mode=request.mode or learner.profile.mode)
    lesson = catalog.lesson(opened.slug)
    branch.require_home(journal, park=request.park)
    has_no_preference = request.pick is Pick.BEST and not request.exchange
    if wants_draft or (catalog.is_written_detour(lesson) and has_no_preference):
        return drafted_exercises.start(journal, learner, prover, lesson, request)

    line_counts = ANY_LENGTH
    if request.exchange and not request.name:
        choices = Choices(prover.repo, catalog.map, learner, lesson, request.mode)
        offered = next(choices.every(), None)
        if offered:
            opened.passed_over.append(offered.task.slug)
            line_counts = request.exchange.allowed_line_counts(choices.lines(offered))
    return _serve_first_proven(journal, catalog, learner, prover, request, line_counts)


def _exchange(
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    prover: Prover,
    request: BeginRequest,
    old: Exercise,
) -> BeginResult:
    """Swap the exercise under way for another, or go back to it if no other can be begun.

    The lesson is stored as paused on its old exercise until a new one has begun.
    """
    assert request.exchange
    opened = learner.stack.require_lesson()
    [pause_event] = lessons.pause(journal, learner)
    pause_event.lesson = replace(opened)  # The event needs a copy, since the lesson changes below.
    old_lines = old.require_proof().lines
    line_counts = ANY_LENGTH if request.name else request.exchange.allowed_line_counts(old_lines)
    request = replace(request, mode=request.mode or old.mode)

    old_passed = opened.passed
    _detach_exercise(opened, old)
    result = BeginResult()
    try:
        branch.require_home(journal, park=request.park)
        result = _serve_first_proven(journal, catalog, learner, prover, request, line_counts)
    finally:
        if not result.branch_switch:
            _reattach_exercise(opened, old, old_passed)
    if result.branch_switch:
        branch.leave_off_branch(journal, old, learner.stack.pending, for_good=True)
        return replace(result, old_exercise_event=pause_event)
    lessons.resume(journal, catalog, learner, opened.slug)
    if prover.check_runner.last_runs:
        # Those runs built today's code, which has the answer to the old exercise.
        _rebuild(prover.check_runner, learner.stack.snapshot(old).tree)
    return result


def _detach_exercise(opened: OpenLesson, old: Exercise) -> None:
    """Make a paused lesson ready for a new exercise. This changes it only in memory."""
    opened.paused = False
    opened.work = None
    opened.passed_over.append(old.name)


def _reattach_exercise(opened: OpenLesson, old: Exercise, passed: bool | None) -> None:
    """Undo `_detach_exercise`, and restore whether the old exercise's checks had passed."""
    opened.paused = True
    opened.work = old
    opened.passed = passed
    opened.passed_over.pop()


def _rebuild(check_runner: CheckRunner, tree: str) -> None:
    with suppress(TreeChanged), check_runner.swapping_trees(tree, committed=False):
        builds.refresh(check_runner, tree)


def _serve_first_proven(
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    prover: Prover,
    request: BeginRequest,
    line_counts: range,
) -> BeginResult:
    """Begin the first task that can be proven. If time runs out, the next call continues."""
    lesson = catalog.lesson(learner.stack.require_lesson().slug)
    check_runner = prover.check_runner
    tasks = requested_tasks.find(prover.repo, catalog.map, learner, lesson, request, line_counts)
    proofs = ProofOrder(prover, lesson, request).best_first(tasks)
    result = BeginResult()
    try:
        with check_runner.resumable(), builds.refreshed(check_runner):
            for task, proof, rung in proofs:
                if isinstance(proof, FailedProof):
                    failure = proof
                elif line_counts != ANY_LENGTH and proof.lines not in line_counts:
                    continue
                else:
                    try:
                        _prepare(prover, task, proof)
                        result.branch_switch = serving.serve(
                            journal, learner, prover, task, proof, rung
                        )
                        break
                    except NoProof as error:  # The task's setup failed.
                        failure = FailedProof.of(error, proof.start, proof.fix)
                if failure.command_fails:  # Every other task would fail in the same way.
                    return BeginResult(failures=[(task, failure)])
                result.failures.append((task, failure))
            _record_failures(learner.state, prover, result)
    except Unfinished:
        result.finished = False
    return result


def _record_failures(state: State, prover: Prover, result: BeginResult) -> None:
    """Log the failed proofs. If no exercise began, list the tasks that could be ported."""
    for task, failure in result.failures:
        _log_failure(state, task, failure)
        needs_port = not result.branch_switch and failure.verdict is not Verdict.PASSES_ALREADY
        if needs_port and port.is_possible(prover.repo, task):
            result.tasks_to_port.append(task.slug)


def _prepare(prover: Prover, task: Task, proof: Proof) -> None:
    """Rebuild from the exercise's start, and run its setup operations."""
    check_runner = prover.check_runner
    setup = prover.operations(task.setup)
    if not setup and not proof.reference:
        return
    with check_runner.swapping_trees(prover.repo.head(), committed=True):
        if proof.reference:
            builds.rebuild_from_start(check_runner, proof, setup)
        if setup:
            check_runner.prepare(proof.tree, setup)


def _log_failure(state: State, task: Task, failure: FailedProof) -> None:
    entry = {
        "time": int(time.time()),
        "lesson": task.lesson,
        "task": task.slug,
        "fix": failure.fix,
        "start": failure.start,
        "verdict": failure.verdict,
        "reason": short(failure.reason, _LONGEST_LOGGED_REASON),
    }
    files.append(state.failed_proofs, json.dumps(entry) + "\n")
