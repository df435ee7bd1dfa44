"""A map in brief, for its author to settle, and its tasks' briefs."""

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

ROOM = 24_000  # characters of one reply


def outline(
    repo: Codebase, map_: Map, failures: list[tuple[Task, FailedProof]]
) -> tuple[str, dict[str, Any]]:
    lessons = sorted(map_.lessons.values(), key=lambda lesson: DEPTHS.index(lesson.depth))
    parts = [
        section(region, "\n".join(_row(repo, map_, x) for x in lessons if x.region == region))
        for region in map_.regions
    ]
    tasked = {task.lesson for task in map_.tasks.values()}
    stuck = {x.slug for x in lessons if x.exercise and x.slug not in tasked}
    parts += map_proofs.causes([each for each in failures if each[0].lesson in stuck])
    facts = {
        "Commands": list(map_.commands.values()),
        "Destructive": map_.destructive_shells,
    }
    lines = [f"{label}: {as_code(shells) or 'none'}." for label, shells in facts.items()]
    lines.append(f"{len(tasked)} of {counted(len(lessons), 'lesson')} have a task.")
    rows = [
        {"slug": x.slug, "region": x.region, "tasks": [t.slug for t in map_.tasks_of(x.slug)]}
        | {"no_exercise_because": x.no_exercise_because}
        for x in lessons
    ]
    return joined(*parts, "\n".join(lines)), {"lessons": rows, "unfinished": False}


def briefs(map_: Map, tasks: list[Task]) -> tuple[str, dict[str, Any]]:
    parts = [
        f'{task.slug}, in "{map_.lessons[task.lesson].title}":\n{quoted(task.brief or "No brief.")}'
        for task in tasks
    ]
    data = {"briefs": {task.slug: task.brief for task in tasks}}
    return joined(*parts) or "The map has no tasks.", data


def assigned(
    repo: Codebase, lesson: Lesson, task: Task, done: Assigned
) -> tuple[str, dict[str, Any], bool]:
    slug = done.file and done.file.stem
    data = {"verdict": done.proof.verdict, "task": slug, "replaced": done.replaced}
    if isinstance(done.proof, FailedProof):
        return joined(*map_proofs.causes([(task, done.proof)]), "Nothing was changed."), data, False
    instead = " It takes the place of the drafted one." * bool(done.replaced)
    keys = "`exercise` and `no-exercise-because`"
    unused = "" if lesson.exercise else f" It is not served until the lesson loses its {keys}."
    said = f"{done.proof.verdict}: tasks/{slug}.md has no brief yet.{instead}{unused}"
    return joined(said, _dated(repo, task, done.proof)), data, True


def material(repo: Codebase, task: Task, proof: ProofResult, among: int) -> str:
    """The fewer tasks share a reply, the less of each is cut."""
    room = max(2500, ROOM // (3 * among))
    head = f"# {task.slug}: {proof.verdict}, {task.rebuild or f'on the `{proof.start}` start'}"
    rest = f"`rolling-map briefs --material {task.slug}` shows more" * (among > 1)
    if isinstance(proof, FailedProof):
        return f"{head}\n{quoted(proof.reason)}"
    solved = trees.edited(repo, proof.tree, proof.reference)
    answer = patches.between(repo, proof.tree, solved, room)
    facts = for_brief.facts(repo, proof, room, rest)
    return joined(head, _dated(repo, task, proof), facts, section("The answer", answer))


def _dated(repo: Codebase, task: Task, proof: Proof) -> str:
    """A review is always of a change as it was made, so that is no news."""
    if not starts.is_old_code(proof.start) or not activities.of(task.rung).changes_code:
        return ""
    return f"The learner would work in the code of {log.day_of(repo, proof.parent)}, not today's."


def _row(repo: Codebase, map_: Map, lesson: Lesson) -> str:
    files = listing(dict.fromkeys(pointer.path for pointer in pointers(lesson.account)), 3)
    tasks = [
        f"write `{task.rebuild}` again"
        if task.rebuild
        else short(f"{task.fix} {repo.message(task.fix)}".partition("\n")[0], 100)
        if task.fix
        else task.slug
        for task in map_.tasks_of(lesson.slug)
    ]
    ends = "; ".join(tasks) or ("its checks" if lesson.check else "")
    if not ends and lesson.exercise:
        ends = "none yet" + f", with {counted(len(lesson.fixes), 'commit')} to try" * bool(
            lesson.fixes
        )
    ends = ends or f"none. {lesson.no_exercise_because}".strip()
    how = ", direct" * (lesson.mode is Mode.DIRECT)
    return f"- {lesson.slug} ({lesson.depth}{how}): {files}\n  Exercise: {ends}"
