"""A detour for a goal that no lesson of an author's map covers. The map itself is never edited."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path

from rolling.authoring.draft.lessons import is_as_drafted
from rolling.authoring.draft.syllabus import Syllabus
from rolling.languages.codebase import Codebase
from rolling.maps.model import Lesson, Map
from rolling.maps.pointers import Locator, pointers
from rolling.recording.model import path_of
from rolling.recording.questions import Question, stem
from rolling.recording.reach import Reach
from rolling.system import files
from rolling.text import unique, words

_BEST_FUNCTIONS = 3


def is_needed(repo: Codebase, map_: Map, goal: str) -> bool:
    """Say whether a goal names some code, and no lesson has that code or the goal's subject."""
    question = Question(Reach(repo, map_.never_run), goal)
    best = question.functions()[:_BEST_FUNCTIONS]
    # A goal such as "to be useful by Friday" matches words in the code only by chance.
    if not _stems(" ".join(best)).intersection(question.terms):
        return False
    locator = Locator(repo.root, repo.files())
    for lesson in map_.lessons.values():
        in_title = _stems(" ".join([lesson.title, *lesson.topics])).intersection(question.terms)
        if 2 * len(in_title) >= len(question.terms):
            return False
        if any(_points_at(lesson, function, locator) for function in best):
            return False
    return True


def write(repo: Codebase, map_: Map, goal: str, folder: Path, region: str) -> None:
    """Write the detour that fits a goal best into this folder."""
    syllabus = Syllabus(repo, map_.never_run)
    for lesson in syllabus.for_goal(Question(syllabus.reach, goal))[:1]:
        if not (folder / f"detour-{lesson.slug}.md").exists():
            lesson.slug = unique(f"detour-{lesson.slug}", map_.lessons)
            lesson.region = region
            files.write(folder / f"{lesson.slug}.md", lesson.text(known=()))


def remove_unused(detours: Mapping[str, Lesson], in_use: Collection[str]) -> None:
    """Delete the detours that were drafted for an earlier goal and never opened."""
    for slug, lesson in detours.items():
        if slug not in in_use and is_as_drafted(lesson):
            files.remove(lesson.file)


def _stems(text: str) -> set[str]:
    return set(map(stem, words(text)))


def _points_at(lesson: Lesson, function: str, locator: Locator) -> bool:
    """Say whether a lesson has a function as a step, or names it, its class or its whole file."""
    names = function.partition("#")[2].split(".")
    for pointer in pointers(lesson.account):
        is_named = not pointer.symbol or pointer.symbol.rpartition(".")[2] in names
        if is_named and path_of(function) in locator.paths(pointer):
            return True
    return function in lesson.steps
