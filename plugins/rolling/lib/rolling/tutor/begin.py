"""Choosing an exercise for the open lesson, and putting the learner on it."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from rolling.errors import Refusal
from rolling.exercises import activities, branch, checks, mining
from rolling.exercises.checker import Unfinished
from rolling.exercises.model import Exercise
from rolling.exercises.proof import NoProof, Proof, Verdict
from rolling.exercises.prover import Prover, task_of
from rolling.exercises.starts.seam import Seam
from rolling.maps.model import Lesson, Mode, Rung, Task
from rolling.maps.pointers import Locator, pointers
from rolling.system import files
from rolling.text import listing, nearest
from rolling.tutor import route
from rolling.tutor.workspace import Workspace

_MOST_MINED = 6


@dataclass
class Wanted:
    task: str | None = None
    fix: str | None = None
    seam: bool = False
    mode: Mode | None = None


@dataclass
class Beginning:
    arrival: branch.Arrival | None = None  # None if no exercise was begun
    failures: list[tuple[Task, Proof]] = field(default_factory=list)
    finished: bool = True


def begin(workspace: Workspace, prover: Prover, wanted: Wanted) -> Beginning:
    """Start the first candidate that can be proven."""
    opened, repo = workspace.require_lesson(), workspace.repo
    if opened.exercise:
        raise Refusal(
            f"An exercise is under way already, on {opened.exercise.branch}.",
            "`rolling restart` starts it again and `rolling cancel` stops it. Both keep the work.",
        )
    branch.require_home(repo)
    lesson, result = workspace.lesson(opened.slug), Beginning(finished=False)
    if wanted.seam or not (lesson.slug in workspace.map.lessons or wanted.task or wanted.fix):
        # Today's tree, for an agent to write a test and a solution in.
        draft = Proof(Verdict.DRAFTING, Seam.name, parent=repo.head(), tree=repo.tree_of("HEAD"))
        task = Task(Seam.name, "", rung=Rung.CREATE)
        rung = route.rung_of(task, wanted.mode or lesson.mode)
        return Beginning(_serve(workspace, prover, task, draft, rung))
    with suppress(Unfinished), prover.checker.resumable():
        for task in _candidates(workspace, lesson, wanted):
            if not (rung_for_task := _rung(task, lesson, wanted)):
                continue
            prover.checker.report(f"proving {task.slug}")
            proof = prover.prove(task)
            try:
                if proof.usable:
                    result.arrival = _serve(workspace, prover, task, proof, rung_for_task)
                    break
            except NoProof as failure:  # its setup failed
                proof = Proof(failure.verdict, proof.start, failure.reason, proof.fix)
            if proof.command_fails:
                return Beginning(failures=[(task, proof)])
            result.failures.append((task, proof))
        result.finished = True
        for task, proof in result.failures:
            _log_failure(workspace, task, proof)
    return result


def seal(workspace: Workspace, prover: Prover, held: list[str]) -> Proof:
    """Prove a draft. If it holds, lift its test and its solution out of the tree."""
    opened, drafted = workspace.require_exercise()
    if not drafted.drafting:
        raise Refusal("This exercise is not a draft.", "`rolling begin --seam` starts one.")
    work = branch.work(workspace.repo, drafted)
    if unchanged := [path for path in held if path not in work.changes]:
        raise Refusal(
            f"The draft does not add or change {listing(unchanged)}.",
            f"Name its tests after `--held`. It changes: {listing(work.changes) or 'nothing'}.",
        )
    task, shown = Task(Seam.name, opened.slug, held=held), workspace.lesson(opened.slug).shown
    with prover.checker.resumable(), prover.checker.over(work.tree, committed=False):
        proof = prover.attempt(task, Seam(drafted.base, work), drafted.proof.parent, {}, shown)
    if proof.usable:
        _move_on(workspace, replace(drafted, proof=proof))
    return proof


def restart(workspace: Workspace, mode: Mode | None) -> branch.Departure:
    _, exercise = workspace.require_exercise()
    again = replace(exercise)
    if mode and mode != exercise.mode:
        if not exercise.proof.checks or not exercise.activity.changes_code:
            raise Refusal("This exercise has no change to write.", "Restart it in its own mode.")
        again.rung = route.rung_of(Task("", ""), mode)
    return _move_on(workspace, again)


def _candidates(workspace: Workspace, lesson: Lesson, wanted: Wanted) -> Iterator[Task]:
    """The one asked for; or the lesson's tasks, then its fixes, then commits near its pointers."""
    repo, own = workspace.repo, {task.slug: task for task in workspace.map.tasks_of(lesson.slug)}
    if (slug := wanted.task) and slug not in own:
        raise Refusal(
            f"The lesson `{lesson.slug}` has no task `{slug}`.{nearest(slug, own)}",
            f"Its tasks: {listing(own) or 'none'}.",
        )
    if slug or wanted.fix:
        yield task_of(repo, lesson.slug, wanted.fix) if wanted.fix else own[slug or ""]
        return
    if not lesson.exercise or (lesson.check and not own):
        then = "`rolling verify` runs its checks, and " if lesson.check else ""
        raise Refusal(f"`{lesson.slug}` has no exercise.", f"{then}`rolling close` ends it.")
    learner = workspace.profile
    ladder = route.ladder(workspace.map, lesson, learner)
    yield from (task for closed, _, task in ladder if not closed)
    seen = {name for _, name in learner.closed()}
    seen |= {task_of(repo, "", task.fix).slug for task in own.values() if task.fix}
    again = [task for closed, _, task in ladder if closed]
    for commit in _commits(workspace, lesson):
        task = task_of(repo, lesson.slug, commit)
        if task.slug not in seen:
            seen.add(task.slug)
            yield task
        elif commit in lesson.fixes:
            again.append(task)
    yield from again


def _commits(workspace: Workspace, lesson: Lesson) -> Iterator[str]:
    yield from lesson.fixes
    repo = workspace.repo
    locator = Locator(repo.root, repo.files())
    for text in (lesson.account, workspace.map.regions.get(lesson.region, "")):
        paths = sorted({path for pointer in pointers(text) for path in locator.paths(pointer)})
        if paths:
            yield from (found.fix for found in mining.candidates(repo, paths, _MOST_MINED))
            return


def _rung(task: Task, lesson: Lesson, wanted: Wanted) -> Rung | None:
    """None where the task cannot be done in the mode asked for."""
    if activities.of(task.rung).changes_code:
        return route.rung_of(task, wanted.mode or task.mode or lesson.mode)
    if wanted.mode == Mode.WRITE and wanted.task:
        raise Refusal(
            f"`{task.slug}` is at the rung `{task.rung}`, with no change to write.",
            "Leave out `--mode`, or choose another task.",
        )
    return None if wanted.mode == Mode.WRITE else task.rung


def _serve(
    workspace: Workspace, prover: Prover, task: Task, proof: Proof, rung: Rung
) -> branch.Arrival:
    opened, map_ = workspace.require_lesson(), workspace.map
    if setup := prover.operations(task.setup):
        with prover.checker.over(workspace.repo.head(), committed=True):
            prover.checker.prepare(proof.tree, setup)
    commands, operations = checks.commands_of(map_), {k: map_.operations[k] for k in task.setup}
    exercise = Exercise(task.slug, rung, proof, commands, operations, task.brief, task.source)
    branch.create(workspace.repo, exercise, opened.slug, opened.title)
    opened.exercise, opened.passed = exercise, None
    arrival = branch.enter(workspace.journal, exercise, exercise.base, workspace.pending)
    what = f"{exercise.name} ({exercise.mode}, {rung}, {proof.verdict}, {proof.start})"
    workspace.record(opened.slug, f"began {what} on {exercise.branch}")
    return arrival


def _move_on(workspace: Workspace, new: Exercise) -> branch.Departure:
    opened, old = workspace.require_exercise()
    branch.create(workspace.repo, new, opened.slug, opened.title)
    opened.exercise, opened.passed = new, None
    departure = branch.move_on(workspace.journal, old, new, workspace.pending)
    event = "sealed" if old.drafting else "started again"
    workspace.record(opened.slug, f"{event} on {new.branch}")
    return departure


def _log_failure(workspace: Workspace, task: Task, proof: Proof) -> None:
    entry = {"time": int(time.time()), "lesson": task.lesson, "task": task.slug, "fix": proof.fix}
    entry |= {"start": proof.start, "verdict": proof.verdict, "reason": proof.reason[:500]}
    files.append(workspace.state.failed_proofs, json.dumps(entry) + "\n")
