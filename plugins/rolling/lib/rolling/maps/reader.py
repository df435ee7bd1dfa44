"""Reads a map's folder, and collects every fault in it."""

from __future__ import annotations

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from rolling.maps import bounds, frontmatter
from rolling.maps.fields import slug_of
from rolling.maps.frontmatter import Document
from rolling.maps.lessons import cycles, lesson_from
from rolling.maps.model import Lesson, Map, Problem
from rolling.maps.overview import read_overview
from rolling.maps.tasks import task_from

FILE_LIMIT = 5000  # lessons and tasks in one map
_LONGEST_CYCLE_SHOWN = 8  # names in one message

# The name of a lesson's or a task's file, without `.md`: `sales-tax` or `api_v1.2`.
SLUG = re.compile(r"[a-z0-9]+(?:[-_.][a-z0-9]+)*")
# Each expected name at the top of a map, with its likely misspellings.
_NEAR_MISSES = {
    "map.md": r"map\.(md|markdown|txt|md\.txt)",
    "lessons": "lessons?",
    "tasks": "tasks?",
}
# Hidden files, an editor's `#autosave#` and `backup~`, a README, and Windows' thumbnails.
_NOT_CONTENT = re.compile(r"[.#].*|.*~|readme(\.md)?|thumbs\.db", re.IGNORECASE)
# A name with no extension, or with one for text.
_MEANT_AS_TEXT = re.compile(r"[^.]*|.*\.(md|markdown|mdx|txt)", re.IGNORECASE)


class _Contents(NamedTuple):
    """What one of a map's folders holds."""

    files: list[Path]  # only the well-named ones
    subfolders: list[str]


def read(folder: Path) -> Map:
    """Read as much of a map as can be read. Its faults go in `problems`, and none is raised."""
    problems = _misnamed_parts(folder)
    lesson_files, task_files = _find_files(folder, problems)
    if len(lesson_files) + len(task_files) > FILE_LIMIT:
        message = f"The map is over the limit of {FILE_LIMIT:,} lessons and tasks."
        return Map(folder, folder.name, problems=[Problem(folder / "map.md", 1, message)])

    overview = load(folder, folder / "map.md")
    slugs = dict.fromkeys(file.stem for file in lesson_files)  # a set that keeps its order
    map_ = read_overview(overview, folder, slugs)
    if map_ is None:
        return Map(folder, folder.name, problems=problems + overview.problems)
    if not slugs:
        overview.error(1, "The map has no lessons. Add one as `lessons/<slug>.md`.")

    lesson_documents = {file.stem: load(folder, file) for file in lesson_files}
    _add_lessons(map_, lesson_documents)
    task_documents = [load(folder, file) for file in task_files]
    _add_tasks(map_, task_documents)

    for document in (overview, *lesson_documents.values(), *task_documents):
        problems += sorted(document.problems, key=lambda problem: problem.line)
    map_.problems = problems
    return map_


def read_lesson(text: str, file: Path, map_: Map) -> tuple[Lesson, list[Problem]]:
    """Read a lesson that is not one of the map's files, such as a detour."""
    document = frontmatter.parse(text, file)
    lesson = lesson_from(document, map_, map_.lessons)
    return lesson, document.problems


def load(folder: Path, file: Path) -> Document:
    """Load one of the map's files, unless it is a link to something outside the map."""
    if os.path.islink(file):
        reason = bounds.escape_reason(folder, str(file.relative_to(folder)))
        if reason:
            return frontmatter.unreadable(file, 1, f"This file {reason}. Keep it inside the map.")
    return frontmatter.load(file)


def _misnamed_parts(folder: Path) -> list[Problem]:
    """Return a warning for each name such as `Map.md` or `lesson` at the top of the map."""
    problems = []
    for path in sorted(folder.glob("*")):
        for right_name, pattern in _NEAR_MISSES.items():
            if path.name != right_name and re.fullmatch(pattern, path.name.lower()):
                problems.append(_misnamed(path, f"Rename it to `{right_name}`."))
    return problems


def _find_files(folder: Path, problems: list[Problem]) -> tuple[list[Path], list[Path]]:
    """Return the lessons' files and the tasks'. Tasks are in `tasks/` or in `lessons/SLUG/`."""
    lessons = _contents(folder, "lessons", problems)
    task_files = _contents(folder, "tasks", problems).files
    slugs = {file.stem for file in lessons.files}
    for name in lessons.subfolders:
        has_lesson = name in slugs
        files = _contents(folder, f"lessons/{name}", problems, report_misnamed=has_lesson).files
        if has_lesson:
            task_files += files
        else:
            advice = f"It would be a task of `lessons/{name}.md`, and there is no such lesson."
            problems += [_misnamed(file, advice) for file in files]
    return lessons.files, task_files


def _contents(
    folder: Path, part: str, problems: list[Problem], report_misnamed: bool = True
) -> _Contents:
    """List the folder `part` of a map, and add its faults to `problems`."""
    contents = _Contents(files=[], subfolders=[])
    for entry in _directory_entries(folder, part, problems):
        name = entry.name
        if _NOT_CONTENT.fullmatch(name):
            continue
        if os.path.isdir(entry):
            contents.subfolders.append(name)
        elif name.endswith(".md") and SLUG.fullmatch(name.removesuffix(".md")):
            contents.files.append(Path(entry.path))
        elif report_misnamed and _MEANT_AS_TEXT.fullmatch(name):
            slug = slug_of(name.partition(".")[0]) or "name"
            advice = f"Name it in lower case, with hyphens and `.md`, such as `{slug}.md`."
            problems.append(_misnamed(Path(entry.path), advice))
    return contents


def _directory_entries(folder: Path, part: str, problems: list[Problem]) -> list[os.DirEntry[str]]:
    """Return a folder's entries in order. A missing folder is treated as empty."""
    try:
        reason = bounds.escape_reason(folder, part)
        if reason:
            problems.append(Problem(folder / part, 1, f"This folder {reason}."))
            return []
        # Splitting at the dots puts `tax.md` before `tax-rates.md`.
        return sorted(os.scandir(folder / part), key=lambda entry: entry.name.split("."))
    except FileNotFoundError:
        return []
    except OSError as error:
        problems.append(Problem(folder / part, 1, f"This folder cannot be read: {error.strerror}."))
        return []


def _misnamed(file: Path, advice: str) -> Problem:
    message = f"This is misnamed, so it is not read. {advice}"
    return Problem(file, 1, message, error=False, strict=True)


def _add_lessons(map_: Map, documents: dict[str, Document]) -> None:
    for slug, document in documents.items():
        map_.lessons[slug] = lesson_from(document, map_, slugs=documents)
    for cycle in cycles(map_.lessons):
        _report_cycle(documents[cycle[0]], cycle)


def _report_cycle(document: Document, cycle: list[str]) -> None:
    shown = cycle
    if len(cycle) > _LONGEST_CYCLE_SHOWN:
        # The last two slots are for the count of omitted lessons, and for the last lesson.
        first_few = cycle[: _LONGEST_CYCLE_SHOWN - 2]
        left_out = cycle[len(first_few) : -1]
        shown = [*first_few, f"({len(left_out)} more)", cycle[-1]]
    chain = " -> ".join([*shown, cycle[0]])
    line = next(entry.line for entry in document.entries if entry.key == "requires")
    document.error(line, f"`requires` makes a cycle: {chain}. Break it.")


def _add_tasks(map_: Map, documents: list[Document]) -> None:
    files_named = Counter(document.file.stem for document in documents)
    for document in documents:
        parent = document.file.parent
        folder_lesson = None if parent == map_.folder / "tasks" else parent.name
        task = task_from(document, map_, folder_lesson)
        # Two lessons may each have a `first.md` in their folders.
        if folder_lesson and files_named[task.slug] > 1:
            task.slug = f"{folder_lesson}-{task.slug}"
        if task.slug in map_.tasks:
            document.error(1, f"Another task is already called `{task.slug}`. Rename this one.")
        else:
            map_.tasks[task.slug] = task
