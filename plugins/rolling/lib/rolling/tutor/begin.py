"""Choosing an exercise for the open lesson, and putting the learner on it."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from dataclasses import replace

from rolling.errors import Refusal
from rolling.exercises import branch, checks, mining
from rolling.exercises.model import Exercise, NoProof, Proof
from rolling.exercises.prover import Prover
from rolling.exercises.starts import Start
from rolling.git import trees
from rolling.maps.model import Lesson, Rung, Task
from rolling.maps.pointers import Locator, pointers
from rolling.system import files
from rolling.text import listing, nearest
from rolling.tutor import route
from rolling.tutor.open_lesson import Open
from rolling.tutor.workspace import Workspace

_MOST_MINED = 6
OPINIONS = ("review", "architect")  # the rungs on which there is no change to write


def ready(desk: Workspace) -> tuple[Open, Lesson]:
    opened = desk.require_lesson()
    if opened.exercise:
        raise Refusal(
            f"An exercise is under way already, on {opened.exercise.branch}.",
            "`rolling restart` starts it again and `rolling cancel` stops it. Both keep the work.",
        )
    branch.require_home(desk.repo)
    return opened, desk.lesson(opened.slug)


def candidates(
    desk: Workspace, lesson: Lesson, slug: str | None, fix: str | None
) -> Iterator[Task]:
    """The one asked for; or the lesson's tasks, then its fixes, then commits near its pointers."""
    if slug:
        own = {task.slug: task for task in desk.map.tasks_of(lesson.slug)}
        if slug not in own:
            raise Refusal(
                f"The lesson `{lesson.slug}` has no task `{slug}`.{nearest(slug, own)}",
                f"Its tasks: {listing(own) or 'none'}.",
            )
        yield own[slug]
        return
    if fix:
        yield from_commit(desk, lesson.slug, fix)
        return
    if not lesson.exercise or (lesson.check and not desk.map.tasks_of(lesson.slug)):
        then = "`rolling verify` runs its checks, and " if lesson.check else ""
        raise Refusal(f"`{lesson.slug}` has no exercise.", f"{then}`rolling close` ends it.")
    learner = desk.profile
    ladder = route.ladder(desk.map, lesson, learner)
    yield from (task for closed, _, task in ladder if not closed)
    seen = {name for _, name in learner.closed()}
    seen |= {from_commit(desk, "", task.fix).slug for _, _, task in ladder if task.fix}
    again = [task for closed, _, task in ladder if closed]
    for commit in _commits(desk, lesson):
        task = from_commit(desk, lesson.slug, commit)
        if task.slug not in seen:
            seen.add(task.slug)
            yield task
        elif commit in lesson.fixes:
            again.append(task)
    yield from again


def mode_of(task: Task, lesson: Lesson, asked: str | None) -> str | None:
    """None where the task cannot be done in the mode asked for."""
    if task.rung in OPINIONS:
        return None if asked == "write" else "direct"
    return asked or task.mode or lesson.mode


def from_commit(desk: Workspace, lesson: str, revision: str) -> Task:
    commit = desk.repo.commit_of(revision)
    return Task(commit[:10] if commit else revision, lesson, fix=commit or revision)


def log_failure(desk: Workspace, task: Task, proof: Proof) -> None:
    entry = {"time": int(time.time()), "lesson": task.lesson, "task": task.slug, "fix": proof.fix}
    entry |= {"start": proof.start, "verdict": proof.verdict, "reason": proof.reason[:500]}
    files.append(desk.state.failed_proofs, json.dumps(entry) + "\n")


def serve(desk: Workspace, prover: Prover, task: Task, proof: Proof, mode: str) -> list[str]:
    exercise = _exercise(desk, task, proof, mode)
    exercise.operations = {key: desk.map.operations[key] for key in task.setup}
    if setup := prover.operations(task.setup):
        with prover.bench.over(desk.repo.head(), committed=True):
            prover.bench.prepare(proof.tree, setup)
    return _enter(desk, exercise)


def draft(desk: Workspace, mode: str) -> list[str]:
    """Open a seam: today's tree, for an agent to write a test and a solution in."""
    head = desk.repo.head()
    proof = Proof("drafting", "seam", parent=head, tree=trees.edited(desk.repo, head, {}))
    exercise = _exercise(desk, Task("seam", "", rung=Rung.CREATE), proof, mode)
    exercise.drafting = True
    return _enter(desk, exercise)


def seal(desk: Workspace, prover: Prover, held_paths: list[str]) -> Proof:
    """Prove a draft. If it holds, lift its test and its solution out of the tree."""
    opened, drafted = desk.require_exercise()
    if not drafted.drafting:
        raise Refusal("This exercise is not a draft.", "`rolling begin --seam` starts one.")
    repo, work = desk.repo, branch.work(desk.repo, drafted)
    if unchanged := [path for path in held_paths if path not in work.changes]:
        raise Refusal(
            f"The draft does not add or change {listing(unchanged)}.",
            f"Name its tests after `--held`. It changes: {listing(work.changes) or 'nothing'}.",
        )
    held: trees.Files = {path: work.changes[path].new for path in held_paths}
    hiding: trees.Files = {path: work.changes[path].old for path in held_paths}
    red = trees.edited(repo, drafted.base, held)
    start = Start("seam", drafted.proof.parent, red, work.tree, held, [hiding])
    try:
        with prover.bench.over(work.tree, committed=False):
            proof = prover.try_start(
                Task("seam", opened.slug), start, desk.lesson(opened.slug).shown
            )
    except NoProof as failure:
        return Proof(failure.verdict, "seam", failure.reason)
    _move_on(desk, opened, replace(drafted, proof=proof, drafting=False))
    return proof


def restart(desk: Workspace, mode: str | None) -> list[str]:
    opened, exercise = desk.require_exercise()
    again = replace(exercise)
    if mode and mode != exercise.mode:
        if not exercise.proof.checks or exercise.rung in OPINIONS:
            raise Refusal("This exercise has no change to write.", "Restart it in its own mode.")
        again.mode, again.rung = mode, route.rung_of(Task("", ""), mode)
    return _move_on(desk, opened, again)


def _move_on(desk: Workspace, opened: Open, new: Exercise) -> list[str]:
    old = desk.require_exercise()[1]
    branch.name_anew(desk.repo, new, opened.slug)
    new.base = branch.start_commit(desk.repo, new, opened.title)
    opened.exercise, opened.passed = new, None
    said = branch.move_on(desk.journal, old, new, desk.pending)
    desk.record(opened.slug, f"{'sealed' if old.drafting else 'started again'} on {new.branch}")
    return said


def _exercise(desk: Workspace, task: Task, proof: Proof, mode: str) -> Exercise:
    commands = checks.commands_of(desk.map)
    rung = route.rung_of(task, mode)
    return Exercise("", task.slug, mode, rung, proof, commands, {}, task.brief, task.source)


def _enter(desk: Workspace, exercise: Exercise) -> list[str]:
    opened, proof = desk.require_lesson(), exercise.proof
    branch.name_anew(desk.repo, exercise, opened.slug)
    exercise.base = branch.start_commit(desk.repo, exercise, opened.title)
    opened.exercise, opened.passed = exercise, None
    said = branch.enter(desk.journal, exercise, exercise.base, desk.pending)
    what = f"{exercise.name} ({exercise.mode}, {exercise.rung}, {proof.verdict}, {proof.start})"
    desk.record(opened.slug, f"began {what} on {exercise.branch}")
    return said


def _commits(desk: Workspace, lesson: Lesson) -> Iterator[str]:
    yield from lesson.fixes
    locator = Locator(desk.repo.root, desk.repo.files())
    for text in (lesson.account, desk.map.regions.get(lesson.region, "")):
        paths = sorted({path for pointer in pointers(text) for path in locator.paths(pointer)})
        if paths:
            yield from (found.fix for found in mining.candidates(desk.repo, paths, _MOST_MINED))
            return
