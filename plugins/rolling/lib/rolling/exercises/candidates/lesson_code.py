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


@dataclass
class LessonCode:
    repo: Codebase
    map: Map
    lesson: Lesson
    goal: str = ""  # a learner's
    gaps: Collection[str] = ()

    def options(self, most: int, lengths: range = ANY_LENGTH) -> list[Option]:
        """Up to `most` commits and as many functions, in one ranking."""
        focus = replace(self.focus, lengths=lengths)
        if not focus.paths:
            return []
        found = mining.ranked(CodeHistory(self.repo), sorted(focus.paths), 5 * most)
        fixes = (
            one
            for one in ranking.commits(self._code, focus, found)
            if one.lines in lengths or lengths == ANY_LENGTH
        )
        both: list[Option] = [*ranking.best(fixes)[:most], *self.functions(most, lengths)]
        return ranking.best(both)

    def functions(self, most: int, lengths: range) -> list[ranking.FunctionOption]:
        return ranking.functions(self._code, replace(self.focus, lengths=lengths), most)

    def task(self, option: Option) -> Task:
        if isinstance(option, ranking.CommitOption):
            return task_of(self.repo, self.lesson.slug, option.fix)
        return task_to_rebuild(self.lesson.slug, option.function)

    @cached_property
    def places(self) -> list[list[str]]:
        """The files that its account points at, then its region's."""
        texts = self.lesson.account, self.map.regions.get(self.lesson.region, "")
        return [sorted(set(self._locator.pointed_at(text))) for text in texts]

    @cached_property
    def focus(self) -> Focus:
        lesson = self.lesson
        with_code = (
            paths for paths in self.places if Kind.SOURCE in map(self.repo.kinds.of, paths)
        )
        symbols = (pointer.symbol or "" for pointer in pointers(lesson.account))
        return Focus(
            set(next(with_code, self.places[0])),
            {symbol.rpartition(".")[2] for symbol in symbols},
            " ".join([lesson.title, *lesson.topics, self.goal]),
            self.gaps,
            lead=next(iter(self._locator.pointed_at(lesson.account)), ""),
        )

    @cached_property
    def _code(self) -> Code:
        return Code(self.repo, self.repo.head(), self.focus.paths)

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self.repo.root, self.repo.files())
