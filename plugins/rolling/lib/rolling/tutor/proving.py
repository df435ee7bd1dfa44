"""Proving a whole map's exercises, for its author."""

from contextlib import suppress

from rolling.errors import Refusal
from rolling.exercises.checker import Unfinished
from rolling.exercises.proof import Proof, Verdict
from rolling.exercises.prover import DestructiveSetupRequired, Prover, task_of
from rolling.maps.model import Lesson, Map, Task
from rolling.text import nearest


def tasks_of(prover: Prover, lesson: Lesson) -> list[Task]:
    fixes = [task_of(prover.repo, lesson.slug, revision) for revision in lesson.fixes]
    return prover.map.tasks_of(lesson.slug) + fixes


def task_called(map_: Map, slug: str) -> Task:
    if slug not in map_.tasks:
        cause = f"The map has no task `{slug}`.{nearest(slug, map_.tasks)}"
        raise Refusal(cause, "Give the name of its file, without `.md`.")
    return map_.tasks[slug]


def prove(prover: Prover, tasks: list[Task]) -> list[tuple[Task, Proof]]:
    """As many as there is time for."""
    proofs = []
    with suppress(Unfinished), prover.checker.resumable():
        for task in tasks:
            try:
                proof = prover.prove(task)
            except DestructiveSetupRequired as refusal:
                proof = Proof(Verdict.COULD_NOT_RUN, "today", str(refusal), task.fix)
            proofs.append((task, proof))
            prover.checker.report(f"[{len(proofs)}/{len(tasks)}] {task.slug}: {proof.verdict}")
    return proofs


def without_exercise(
    lessons: list[Lesson], tasks: list[Task], failed: list[Task]
) -> dict[str, int]:
    """With how many tasks each has. A lesson with a task that was not tried is not judged."""
    bare = {}
    for lesson in lessons:
        own = [task for task in tasks if task.lesson == lesson.slug]
        if lesson.exercise and not lesson.check and all(task in failed for task in own):
            bare[lesson.slug] = len(own)
    return bare
