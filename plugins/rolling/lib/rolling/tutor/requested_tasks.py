"""The tasks that answer a request to begin, and the rung at which each would be done."""

from __future__ import annotations

from collections.abc import Iterable

from rolling.errors import Refusal
from rolling.exercises import activities
from rolling.exercises.candidates.ranking import ANY_LENGTH
from rolling.exercises.proving.prover import task_of, task_to_hunt, task_to_rebuild, task_to_review
from rolling.languages.codebase import Codebase
from rolling.maps.model import Lesson, Map, Mode, Rung, Task
from rolling.text import listing, nearest
from rolling.tutor import route
from rolling.tutor.begin_request import BeginRequest, Pick
from rolling.tutor.choice import Choice, Choices, has_exercise
from rolling.tutor.learner import Learner


def find(
    repo: Codebase,
    map_: Map,
    learner: Learner,
    lesson: Lesson,
    request: BeginRequest,
    lengths: range,
) -> Iterable[Task]:
    """Return the tasks to try, best first. History is mined only if the caller reads that far."""
    passed_over = learner.stack.require_lesson().passed_over
    if request.name or request.pick is Pick.TASK:
        return [_named_task(repo, map_, lesson, request)]

    choices = Choices(repo, map_, learner, lesson, request.mode)
    if request.pick in (Pick.REBUILD, Pick.HUNT, Pick.REVIEW):
        found = _of_one_kind(choices, request.pick, lengths)
        skipped = passed_over if request.exchange else []
        return (choice.task for choice in found if choice.task.slug not in skipped)

    if not has_exercise(map_, lesson):
        advice = "`rolling close` ends it."
        if lesson.check:
            advice = f"`rolling verify` runs its checks, and {advice}"
        raise Refusal(f"`{lesson.slug}` has no exercise.", advice)
    every = choices.every(lengths)
    if lengths == ANY_LENGTH:
        return (choice.task for choice in every if choice.task.slug not in passed_over)
    # A task that was skipped as too easy or too hard may be the right length now.
    return (choice.task for choice in every if choices.lines(choice) in lengths)


def rung_for(task: Task, lesson: Lesson, request: BeginRequest) -> Rung | None:
    """Return the rung to do a task at, or None if it cannot be done in the mode asked for."""
    if activities.of(task.rung).changes_code:
        return route.rung_of(task, request.mode or task.mode or lesson.mode)
    if request.mode != Mode.WRITE:
        return task.rung
    if request.pick in (Pick.TASK, Pick.REVIEW):
        raise Refusal(
            f"`{task.slug}` is at the rung `{task.rung}`, with no change to write.",
            "Leave out `--mode`, or choose another task.",
        )
    return None


def _of_one_kind(choices: Choices, pick: Pick, lengths: range) -> Iterable[Choice]:
    if pick is Pick.REBUILD:
        return choices.functions(lengths)
    if pick is Pick.HUNT:
        return choices.hunts()
    return choices.reviews()


def _named_task(repo: Codebase, map_: Map, lesson: Lesson, request: BeginRequest) -> Task:
    name = request.name
    if request.pick is Pick.TASK:
        tasks = {task.slug: task for task in map_.tasks_of(lesson.slug)}
        if name not in tasks:
            raise Refusal(
                f"The lesson `{lesson.slug}` has no task `{name}`.{nearest(name, tasks)}",
                f"Its tasks: {listing(tasks) or 'none'}.",
            )
        return tasks[name]
    if request.pick is Pick.REBUILD:
        return task_to_rebuild(lesson.slug, name)
    if request.pick is Pick.HUNT:
        return task_to_hunt(lesson.slug, name)
    if request.pick is Pick.FIX:
        return task_of(repo, lesson.slug, name)
    return task_to_review(repo, lesson.slug, name)
