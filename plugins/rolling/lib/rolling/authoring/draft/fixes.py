"""Gives each drafted lesson of an author's map the commits that could become its exercises."""

from __future__ import annotations

from functools import cache

from rolling.authoring.draft.lessons import DraftLesson
from rolling.authoring.draft.tree import Tree
from rolling.exercises.candidates import mining
from rolling.exercises.candidates.scoring import Candidate
from rolling.exercises.size import Size
from rolling.languages import running
from rolling.languages.codebase import CodeHistory
from rolling.languages.results import Command
from rolling.maps.amend import amending
from rolling.maps.lessons import is_guessed
from rolling.maps.model import Lesson, Map
from rolling.maps.pointers import Locator

_MOST_MINED = 150
_MOST_FOR_A_LESSON = 5  # enough that one usually still applies to today's code
_ID_LENGTH = 12
_SHORT_ID_LENGTH = 7


def share_out(
    tree: Tree, history: CodeHistory, commands: dict[str, Command], lessons: list[DraftLesson]
) -> None:
    """List under each lesson's `fixes` the commits in its code whose tests a command can run."""

    @cache
    def can_run(test: str) -> bool:
        return bool(running.select(tree.root, commands, {test: tree.text(test)}))

    unused = [
        fix for fix in mining.ranked(history, (), _MOST_MINED) if any(map(can_run, fix.tests))
    ]
    for lesson in lessons:
        own = [fix for fix in unused if _is_about(fix, lesson)]
        # A lesson's `fixes` are served first, so a slight one would stand in a better one's way.
        listed = ([fix for fix in own if not _is_slight(fix)] or own)[:_MOST_FOR_A_LESSON]
        lesson.keys["fixes"] = [fix.fix[:_ID_LENGTH] for fix in listed]
        unused = [fix for fix in unused if fix not in listed]


def add_to_earlier(drafts: list[DraftLesson], old: Map, locator: Locator) -> list[str]:
    """Give fixes to the drafted lessons that have none yet, and return those lessons' slugs."""
    used = {task.fix[:_SHORT_ID_LENGTH] for task in old.tasks.values() if task.fix}
    for lesson in old.lessons.values():
        used.update(fix[:_SHORT_ID_LENGTH] for fix in lesson.fixes)
    slugs = []
    for lesson in old.lessons.values():
        has_exercise = lesson.fixes or old.tasks_of(lesson.slug)
        if has_exercise or not lesson.exercise or not is_guessed(lesson):
            continue
        offered = _fixes_for(lesson, drafts, locator)
        new = [fix for fix in offered if fix[:_SHORT_ID_LENGTH] not in used]
        if new:
            with amending(lesson.file) as text:
                text.add_under_key("fixes", [f"- {fix}" for fix in new])
            used.update(fix[:_SHORT_ID_LENGTH] for fix in new)
            slugs.append(lesson.slug)
    return slugs


def _is_about(fix: Candidate, lesson: DraftLesson) -> bool:
    """Say whether a commit changed a lesson's main file and, for a flow, one of its tests."""
    if lesson.main_file not in fix.scope:
        return False
    return not lesson.flow or any(test in lesson.tests for test in fix.tests)


def _is_slight(fix: Candidate) -> bool:
    return fix.cosmetic or Size.of(fix.lines or 1) is Size.SMALL


def _fixes_for(lesson: Lesson, drafts: list[DraftLesson], locator: Locator) -> list[str]:
    """Return the fixes of the drafts that have a lesson's flow or, if it has none, its code."""
    paths = locator.pointed_at(lesson.account)
    fixes: list[str] = []
    for draft in drafts:
        if draft.flow == lesson.flow and draft.main_file in paths:
            fixes += draft.keys.get("fixes", [])
    return fixes
