"""The code that a lesson points at, and the commits and functions in it that would teach it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from rolling.exercises.candidates import mining, ranking
from rolling.exercises.candidates.functions import Code
from rolling.exercises.candidates.ranking import ANY_LENGTH, Focus, Option
from rolling.exercises.proving.prover import task_of, task_to_rebuild
from rolling.languages import Kind
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.maps.model import Lesson, Map, Task
from rolling.maps.pointers import Locator, pointers
from rolling.recording.reach import Reach

_COMMITS_PER_OPTION = 5  # More commits are mined than are wanted, since they are ranked again.


@dataclass
class LessonCode:
    """One lesson's part of the repository, as a source of exercises for one learner."""

    repo: Codebase
    map: Map
    lesson: Lesson
    goal: str = ""  # what the learner wants to be able to do
    gaps: Collection[str] = ()  # the topics that the learner has struggled with

    def options(self, most: int, lengths: range = ANY_LENGTH) -> list[Option]:
        """Return up to `most` commits and as many functions, in one ranking."""
        focus = replace(self.focus, lengths=lengths)
        if not focus.paths:
            return []
        history = CodeHistory(self.repo)
        mined = mining.ranked(history, sorted(focus.paths), _COMMITS_PER_OPTION * most)
        commits = ranking.commits(self._code, focus, mined)
        if lengths != ANY_LENGTH:
            commits = [commit for commit in commits if commit.lines in lengths]
        options: list[Option] = [*ranking.best(commits)[:most], *self.functions(most, lengths)]
        return ranking.best(options)

    def functions(self, most: int, lengths: range) -> list[ranking.FunctionOption]:
        """Return up to `most` functions to rebuild, best first."""
        return ranking.functions(
            self._code, self._reach, replace(self.focus, lengths=lengths), most
        )

    def task(self, option: Option) -> Task:
        """Return the task that redoes an option's commit, or rebuilds its function."""
        if isinstance(option, ranking.CommitOption):
            return task_of(self.repo, self.lesson.slug, option.fix)
        return task_to_rebuild(self.lesson.slug, option.function)

    @cached_property
    def places(self) -> list[list[str]]:
        """Two lists: the files that the lesson points at, and those that its region points at."""
        texts = [self.lesson.account, self.map.regions.get(self.lesson.region, "")]
        return [sorted(set(self._locator.pointed_at(text))) for text in texts]

    @cached_property
    def focus(self) -> Focus:
        """What the lesson teaches, in the form that the ranking takes."""
        lesson = self.lesson
        symbols = [pointer.symbol or "" for pointer in pointers(lesson.account)]
        lesson_files = list(self._locator.pointed_at(lesson.account))
        return Focus(
            paths=set(self._files_to_learn_from()),
            symbols={symbol.rpartition(".")[2] for symbol in symbols},
            subject=" ".join([lesson.title, *lesson.topics, self.goal]),
            gaps=self.gaps,
            lead=lesson_files[0] if lesson_files else "",
            steps=lesson.steps,
        )

    def _files_to_learn_from(self) -> list[str]:
        """Return the lesson's files, or its region's files if only the region has source code."""
        for paths in self.places:
            if any(self.repo.kinds.of(path) is Kind.SOURCE for path in paths):
                return paths
        return self.places[0]

    @cached_property
    def _code(self) -> Code:
        return Code(self.repo, self.repo.head(), self.focus.paths)

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.repo, self.map.never_run)

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self.repo.root, self.repo.files())
