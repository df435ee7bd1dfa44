"""Formats `rolling-map outline`: a summary of the map for its author, and its tasks' briefs."""

from __future__ import annotations

from typing import Any

from rolling.authoring.choosing import Assigned
from rolling.exercises import activities, starts
from rolling.exercises.proof import FailedProof, Proof, ProofResult
from rolling.git import log, trees
from rolling.languages.codebase import Codebase
from rolling.maps.model import DEPTHS, Lesson, Map, Mode, Task
from rolling.maps.pointers import pointers
from rolling.text import as_code, counted, joined, listing, quoted, section, short
from rolling.views import map_proofs, patches
from rolling.views import material as for_brief

ROOM = 24_000  # One reply may have this many characters.
_LEAST_ROOM_PER_PART = 2500
_PARTS_PER_TASK = 3  # The tests, the answer and the rest of a task's material each take a share.


def outline(
    repo: Codebase, map_: Map, failures: list[tuple[Task, FailedProof]]
) -> tuple[str, dict[str, Any]]:
    """Show each region's lessons with their exercises, and why any lesson is without one."""
    lessons = sorted(map_.lessons.values(), key=lambda lesson: DEPTHS.index(lesson.depth))
    parts = []
    for region in map_.regions:
        rows = [_lesson_row(repo, map_, lesson) for lesson in lessons if lesson.region == region]
        parts.append(section(region, "\n".join(rows)))

    have_task = {task.lesson for task in map_.tasks.values()}
    need_task = {lesson.slug for lesson in lessons if lesson.exercise} - have_task
    unresolved = [(task, proof) for task, proof in failures if task.lesson in need_task]
    parts += map_proofs.causes(unresolved)
    parts.append(
        f"Commands: {as_code(map_.commands.values()) or 'none'}.\n"
        f"Destructive: {as_code(map_.destructive_shells) or 'none'}.\n"
        f"{len(have_task)} of {counted(len(lessons), 'lesson')} have a task."
    )
    data = {"lessons": [_lesson_data(map_, lesson) for lesson in lessons], "unfinished": False}
    return joined(*parts), data


def _lesson_data(map_: Map, lesson: Lesson) -> dict[str, Any]:
    return {
        "slug": lesson.slug,
        "region": lesson.region,
        "tasks": [task.slug for task in map_.tasks_of(lesson.slug)],
        "no_exercise_because": lesson.no_exercise_because,
    }


def briefs(map_: Map, tasks: list[Task]) -> tuple[str, dict[str, Any]]:
    """Quote each task's brief under its lesson's title."""
    parts = []
    for task in tasks:
        title = map_.lessons[task.lesson].title
        brief = task.brief or "No brief."
        parts.append(f'{task.slug}, in "{title}":\n{quoted(brief)}')
    data = {"briefs": {task.slug: task.brief for task in tasks}}
    return joined(*parts) or "The map has no tasks.", data


def assigned(
    repo: Codebase, lesson: Lesson, task: Task, result: Assigned
) -> tuple[str, dict[str, Any], bool]:
    """Return the text and the data of `assign`, and whether the lesson got the task."""
    proof = result.proof
    slug = result.file.stem if result.file else None
    data = {"verdict": proof.verdict, "task": slug, "replaced": result.replaced}
    if isinstance(proof, FailedProof):
        causes = map_proofs.causes([(task, proof)])
        return joined(*causes, "Nothing was changed."), data, False
    text = f"{proof.verdict}: tasks/{slug}.md has no brief yet."
    if result.replaced:
        text += " It takes the place of the drafted one."
    if not lesson.exercise:
        text += " It is not served until the lesson loses its `exercise` and `no-exercise-because`."
    return joined(text, _old_code_note(repo, task, proof)), data, True


def material(repo: Codebase, task: Task, proof: ProofResult, among: int) -> str:
    """Return the material for a task's brief, cut so that `among` tasks fit in one reply."""
    subject = task.rebuild or f"on the `{proof.start}` start"
    heading = f"# {task.slug}: {proof.verdict}, {subject}"
    if isinstance(proof, FailedProof):
        return f"{heading}\n{quoted(proof.reason)}"
    room = max(_LEAST_ROOM_PER_PART, ROOM // (_PARTS_PER_TASK * among))
    see_more = f"`rolling-map briefs --material {task.slug}` shows more" if among > 1 else ""
    solved = trees.edited(repo, proof.tree, proof.reference)
    answer = patches.between(repo, proof.tree, solved, room)
    facts = for_brief.facts(repo, proof, room, see_more)
    return joined(heading, _old_code_note(repo, task, proof), facts, section("The answer", answer))


def _old_code_note(repo: Codebase, task: Task, proof: Proof) -> str:
    """Warn that the learner would change old code. A review needs no warning: it is always old."""
    if not starts.is_old_code(proof.start) or not activities.of(task.rung).changes_code:
        return ""
    return f"The learner would work in the code of {log.day_of(repo, proof.parent)}, not today's."


def _lesson_row(repo: Codebase, map_: Map, lesson: Lesson) -> str:
    paths = dict.fromkeys(pointer.path for pointer in pointers(lesson.account))
    mode = ", direct" if lesson.mode is Mode.DIRECT else ""
    return (
        f"- {lesson.slug} ({lesson.depth}{mode}): {listing(paths, most=3)}\n"
        f"  Exercise: {_exercise_summary(repo, map_, lesson)}"
    )


def _exercise_summary(repo: Codebase, map_: Map, lesson: Lesson) -> str:
    tasks = map_.tasks_of(lesson.slug)
    if tasks:
        return "; ".join(_task_summary(repo, task) for task in tasks)
    if lesson.check:
        return "its checks"
    if not lesson.exercise:
        return f"none. {lesson.no_exercise_because}".strip()
    if lesson.fixes:
        return f"none yet, with {counted(len(lesson.fixes), 'commit')} to try"
    return "none yet"


def _task_summary(repo: Codebase, task: Task) -> str:
    if task.rebuild:
        return f"write `{task.rebuild}` again"
    if task.fix:
        subject = repo.message(task.fix).partition("\n")[0]
        return short(f"{task.fix} {subject}", limit=100)
    return task.slug
