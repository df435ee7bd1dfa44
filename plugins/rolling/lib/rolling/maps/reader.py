"""Reads a map's folder, and collects every fault in it."""

from __future__ import annotations

import os
import re
from collections import Counter
from pathlib import Path

from rolling.maps import bounds, frontmatter
from rolling.maps.fields import slug_of
from rolling.maps.frontmatter import Document
from rolling.maps.lessons import cycles, lesson_from
from rolling.maps.model import Lesson, Map, Problem
from rolling.maps.overview import read_overview
from rolling.maps.tasks import task_from

FILE_LIMIT = 5000  # lessons and tasks in one map
SLUG = re.compile(r"[a-z0-9]+(?:[-_.][a-z0-9]+)*")
_PARTS = {"map.md": r"map\.(md|markdown|txt|md\.txt)", "lessons": "lessons?", "tasks": "tasks?"}
_NOT_CONTENT = re.compile(r"[.#].*|.*~|readme(\.md)?|thumbs\.db", re.IGNORECASE)
_MEANT_AS_TEXT = re.compile(r"[^.]*|.*\.(md|markdown|mdx|txt)", re.IGNORECASE)


def read(folder: Path) -> Map:
    """The map, as far as it can be read. Faults are in its `problems`, and none is raised."""
    problems = _misnamed_parts(folder)
    lesson_files, task_files = _find_files(folder, problems)
    if len(lesson_files) + len(task_files) > FILE_LIMIT:
        message = f"The map is over the limit of {FILE_LIMIT:,} lessons and tasks."
        return Map(folder, folder.name, problems=[Problem(folder / "map.md", 1, message)])
    overview = load(folder, folder / "map.md")
    slugs = dict.fromkeys(file.stem for file in lesson_files)
    map_ = read_overview(overview, folder, slugs)
    if map_ is None:
        return Map(folder, folder.name, problems=problems + overview.problems)
    if not slugs:
        overview.error(1, "The map has no lessons. Add one as `lessons/<slug>.md`.")
    lessons = {file.stem: load(folder, file) for file in lesson_files}
    map_.lessons = {slug: lesson_from(found, map_, slugs) for slug, found in lessons.items()}
    for ring in cycles(map_.lessons):
        _report_cycle(lessons[ring[0]], ring)
    tasks = [load(folder, file) for file in task_files]
    _add_tasks(map_, tasks)
    for document in (overview, *lessons.values(), *tasks):
        problems += sorted(document.problems, key=lambda problem: problem.line)
    map_.problems = problems
    return map_


def read_lesson(text: str, file: Path, map_: Map) -> tuple[Lesson, list[Problem]]:
    """A lesson that is not one of the map's files, such as a detour."""
    document = frontmatter.parse(text, file)
    return lesson_from(document, map_, map_.lessons), document.problems


def load(folder: Path, file: Path) -> Document:
    """One of the map's files, unless it is a link to something outside the map."""
    reason = os.path.islink(file) and bounds.escape(folder, str(file.relative_to(folder)))
    if reason:
        return frontmatter.unreadable(file, 1, f"This file {reason}. Keep it inside the map.")
    return frontmatter.load(file)


def _misnamed_parts(folder: Path) -> list[Problem]:
    names = (path.name for path in sorted(folder.glob("*")))
    return [
        _skipped(folder / name, f"Rename it to `{meant}`.")
        for name in names
        for meant, pattern in _PARTS.items()
        if name != meant and re.fullmatch(pattern, name.lower())
    ]


def _find_files(folder: Path, problems: list[Problem]) -> tuple[list[Path], list[Path]]:
    lessons, lesson_folders = _list(folder, "lessons", problems)
    tasks = _list(folder, "tasks", problems)[0]
    slugs = {file.stem for file in lessons}
    for name in lesson_folders:
        inside = _list(folder, f"lessons/{name}", problems, strict=name in slugs)[0]
        if name in slugs:
            tasks += inside
        else:
            advice = f"It would be a task of `lessons/{name}.md`, and there is no such lesson."
            problems += [_skipped(file, advice) for file in inside]
    return lessons, tasks


def _list(
    folder: Path, part: str, problems: list[Problem], strict: bool = True
) -> tuple[list[Path], list[str]]:
    """The well-named files in one part of the map, and the names of the folders there."""
    files, folders = [], []
    try:
        if reason := bounds.escape(folder, part):
            problems.append(Problem(folder / part, 1, f"This folder {reason}."))
            return [], []
        entries = sorted(os.scandir(folder / part), key=lambda entry: entry.name.split("."))
    except FileNotFoundError:
        return [], []
    except OSError as error:
        problems.append(Problem(folder / part, 1, f"This folder cannot be read: {error.strerror}."))
        return [], []
    for entry in entries:
        if _NOT_CONTENT.fullmatch(entry.name):
            continue
        if os.path.isdir(entry):
            folders.append(entry.name)
        elif entry.name.endswith(".md") and SLUG.fullmatch(entry.name[:-3]):
            files.append(Path(entry.path))
        elif strict and _MEANT_AS_TEXT.fullmatch(entry.name):
            slug = slug_of(entry.name.split(".")[0]) or "name"
            advice = f"Name it in lower case, with hyphens and `.md`, such as `{slug}.md`."
            problems.append(_skipped(Path(entry.path), advice))
    return files, folders


def _skipped(file: Path, advice: str) -> Problem:
    return Problem(file, 1, f"This is misnamed, so it is not read. {advice}", False, strict=True)


def _report_cycle(document: Document, ring: list[str]) -> None:
    shown = ring if len(ring) <= 8 else [*ring[:6], f"({len(ring) - 7} more)", ring[-1]]
    line = next(entry.line for entry in document.entries if entry.key == "requires")
    document.error(line, f"`requires` makes a cycle: {' -> '.join([*shown, ring[0]])}. Break it.")


def _add_tasks(map_: Map, documents: list[Document]) -> None:
    uses = Counter(document.file.stem for document in documents)
    for document in documents:
        parent = document.file.parent
        implied = None if parent == map_.folder / "tasks" else parent.name
        task = task_from(document, map_, implied)
        # Two lessons may each have a `first.md` in their folders.
        if implied and uses[task.slug] > 1:
            task.slug = f"{implied}-{task.slug}"
        if map_.tasks.setdefault(task.slug, task) is not task:
            document.error(1, f"Another task is already called `{task.slug}`. Rename this one.")
