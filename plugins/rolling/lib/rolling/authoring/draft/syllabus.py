"""Chooses the lessons of a draft: the goal's first, then flows, and then code that has not run."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from rolling.authoring.draft.file_lessons import FileLessons
from rolling.authoring.draft.flow_lessons import FlowLessons
from rolling.authoring.draft.lessons import DraftLesson
from rolling.authoring.draft.siblings import Families
from rolling.authoring.draft.tree import Tree
from rolling.exercises.candidates import mining
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.recording.model import path_of
from rolling.recording.questions import Question
from rolling.recording.reach import Reach

_MOST_FLOWS = 28
_MOST_LESSONS = 28  # unless that would leave fewer than the next number of lessons by file
_FEWEST_BY_FILE = 4
_MOST_FLOWS_FOR_A_GOAL = 4
_FUNCTIONS_NEAR_A_GOAL = 30
_LEAST_SHARE_OF_BEST_FIT = 0.4


class Syllabus:
    """What there is to teach in a clone, by its recording and its code. Nothing is run."""

    def __init__(self, repo: Codebase, never_run: list[str] | None) -> None:
        self.history = CodeHistory(repo)
        self.tree = Tree(repo.root, repo.kinds, self.history.files)
        self.reach = Reach(repo, never_run)

    def lessons(self, goal: str, dropped: Collection[str]) -> list[DraftLesson]:
        """Return the lessons, the best first, less those on code that the learner has `dropped`."""
        question = Question(self.reach, goal)
        near_goal = question.functions()[:_FUNCTIONS_NEAR_A_GOAL] if question.terms else []
        chosen = self.for_goal(question)
        chosen += [each for each in self._flows.best(_MOST_FLOWS) if not _repeats(each, chosen)]
        room = max(_FEWEST_BY_FILE, _MOST_LESSONS - len(chosen))
        chosen += self._files.best(room, apart_from=[lesson.main_file for lesson in chosen])
        _tell_apart(chosen)
        for lesson in chosen:
            lesson.is_near_goal = any(each in near_goal for each in [*lesson.code, *lesson.steps])
        return [lesson for lesson in chosen if not _is_dropped(lesson, dropped)] or chosen[:1]

    def for_goal(self, question: Question) -> list[DraftLesson]:
        """Return the lessons that fit a goal: flows, and then any code that those leave out."""
        if not question.terms:
            return []
        lessons = self._flows.for_goal(question, _MOST_FLOWS_FOR_A_GOAL, _LEAST_SHARE_OF_BEST_FIT)
        for functions in self._files.for_goal(question):
            lessons += self._for_functions(functions, question, lessons)
        for lesson in lessons:
            lesson.is_for_goal = True
        return lessons

    def _for_functions(
        self, functions: list[str], question: Question, chosen: list[DraftLesson]
    ) -> list[DraftLesson]:
        """Return any lesson that is still needed on the functions of one file that fit a goal.

        They are only read if no recorded flow shows any of them.
        """
        for function in functions:
            if any(function in each.steps or function in each.code for each in chosen):
                return []
            flow = self._flows.through(function, question)
            if flow and not _repeats(flow, chosen):
                return [flow]
        return [self._files.of_file(path_of(functions[0]), functions)]

    def on(self, function: str, goal: str) -> DraftLesson:
        """Return a lesson on a function: a flow through it, or its file if none is recorded."""
        flow = self._flows.through(function, Question(self.reach, goal))
        return flow or self._files.of_file(path_of(function), [function])

    @cached_property
    def commits(self) -> list[list[str]]:
        """The source files of each commit that is about something in particular, newest first."""
        return mining.changed_together(self.history)

    @cached_property
    def _families(self) -> Families:
        return Families(self.reach.working, self.tree.code, self.tree.root_names)

    @cached_property
    def _flows(self) -> FlowLessons:
        return FlowLessons(self.tree, self.reach, self._families)

    @cached_property
    def _files(self) -> FileLessons:
        return FileLessons(self.tree, self.reach, self._families, self.commits)


def _repeats(lesson: DraftLesson, others: list[DraftLesson]) -> bool:
    return any(other.flow and lesson.code[0] in other.code for other in others)


def _tell_apart(lessons: list[DraftLesson]) -> None:
    """Add the place of its code to each title that an earlier lesson has."""
    taken = set()
    for lesson in lessons:
        if lesson.title in taken:
            lesson.title += f", in {lesson.main_file}"
        taken.add(lesson.title)


def _is_dropped(lesson: DraftLesson, dropped: Collection[str]) -> bool:
    """Say whether a flow's way in was dropped, or the file of a lesson that has no flow."""
    if lesson.flow:
        return any(entry in dropped for entry in lesson.code)
    return lesson.main_file in dropped
