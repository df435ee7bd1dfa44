"""Lessons by file, for code that no recorded test reaches. They are marked as read and not run."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection
from functools import cached_property

from rolling.authoring.draft import names, titles
from rolling.authoring.draft.lessons import DraftLesson
from rolling.authoring.draft.siblings import Families
from rolling.authoring.draft.tree import Tree
from rolling.languages.source import IDENTIFIER
from rolling.recording.guess import subject_of
from rolling.recording.model import name_of, path_of
from rolling.recording.questions import Question
from rolling.recording.reach import Reach

READ_NOT_RUN = "This code was read and not run: no recorded test reaches most of it."
_NO_FLOW_SHOWS_IT = "This code was read and not run: no recorded flow is about it."
_FEW_LESSONS = 12
_FEWEST_LINES = 15  # A file with less unreached code than this is slight.
_MOST_FUNCTIONS = 6
_MOST_TEST_FILES = 3
_MOST_USERS_READ = 20
_RECENT_COMMITS = 1000
_GOAL_FUNCTIONS = 30  # A file fits a goal by how many of the best so many functions it has.
_GOAL_FILES = 3
_NEARLY_AS_GOOD = 0.75  # of the fit of the best function in a file
_USED_OUTSIDE = 3  # what the length of a function counts for, if other files call it by its name


class FileLessons:
    """Drafts lessons from the source, the imports and the history."""

    def __init__(
        self, tree: Tree, reach: Reach, families: Families, commits: list[list[str]]
    ) -> None:
        self._tree = tree
        self._working = reach.working
        self._families = families
        self._have_run: set[str] = set()
        for record in reach.records():
            self._have_run.update(record.functions, record.fixtures, record.startup)
        self._changes: Counter[str] = Counter()
        for paths in commits[:_RECENT_COMMITS]:
            self._changes.update(paths)

    def best(self, most: int, apart_from: Collection[str]) -> list[DraftLesson]:
        """Return lessons on the unreached files that are longest, most changed and most used."""
        taught = {self._families.of(path) for path in apart_from}
        lessons: list[DraftLesson] = []
        by_weight = sorted(self._tree.code, key=self._weight, reverse=True)
        # Slight files get lessons only in a map that would have few without them.
        few = min(most, _FEW_LESSONS - len(apart_from))
        for room, fewest_lines in ((most, _FEWEST_LINES), (few, 0)):
            for path in by_weight:
                if len(lessons) >= room:
                    break
                if self._is_unreached(path, fewest_lines) and self._families.of(path) not in taught:
                    taught.add(self._families.of(path))
                    lessons.append(self.of_file(path, wanted=[]))
        if not lessons and not apart_from:  # A map must have a lesson.
            return [self.of_file(by_weight[0], wanted=[])]
        return lessons

    def for_goal(self, goal: Question) -> list[list[str]]:
        """Return the few functions that fit a goal best in each of the files where most do."""
        code = set(self._tree.code)
        wanted = [function for function in goal.functions() if path_of(function) in code]
        fit: dict[str, float] = {}
        for rank, function in enumerate(wanted[:_GOAL_FUNCTIONS]):
            fit[path_of(function)] = fit.get(path_of(function), 0) + 1 / (rank + 3)
        by_family: dict[str, list[str]] = {}
        for path in sorted(fit, key=lambda each: -fit[each])[:_GOAL_FILES]:
            functions = [function for function in wanted if path_of(function) == path]
            least = _NEARLY_AS_GOOD * goal.fit(functions[0])
            best = [function for function in functions if goal.fit(function) >= least]
            by_family.setdefault(self._families.of(path), best[:_MOST_FUNCTIONS])
        return list(by_family.values())

    def of_file(self, path: str, wanted: list[str]) -> DraftLesson:
        """Return the lesson on a file, or on its `wanted` functions and what they call in it."""
        pointers = self._with_callees(path, wanted) if wanted else self._main_parts(path)
        code = pointers[:_MOST_FUNCTIONS] or [path]
        tests = [test for test in self._tree.tests if subject_of(test) == subject_of(path)]
        tests = tests[:_MOST_TEST_FILES]

        family = self._families.of(path)
        siblings = self._families.size(family)
        if siblings > 1:
            title = titles.of_family(family, path)
        else:
            title = titles.of_file(self._tree, path, pointers)
        account = {
            "The code": code,
            "All of this shape": [family] if siblings > 1 else [],
            "Tests with its name": tests,
        }
        basis = READ_NOT_RUN if self._is_unreached(path, 0) else _NO_FLOW_SHOWS_IT
        return DraftLesson(title.slug, title.text, code, account, basis, tests=tests)

    def _weight(self, path: str) -> float:
        lines = self._tree.text(path).count("\n") + 1
        use = 1 + min(len(self._users.get(path, ())), 10) / 20
        return math.sqrt(lines * (1 + self._changes[path])) * use

    def _is_unreached(self, path: str, fewest_lines: int) -> bool:
        """Say whether a file has enough code, and whether most of that has never been run."""
        parts = self._parts(path)
        lines = {part: self._working.source(part).count("\n") + 1 for part in parts}
        unreached = sum(lines[part] for part in parts if part not in self._have_run)
        if fewest_lines and (unreached < fewest_lines or not self._working.functions(path)):
            return False
        return unreached > sum(lines.values()) / 2

    def _parts(self, path: str) -> list[str]:
        """Return a file's functions or, if its language finds none in it, all that it defines."""
        symbols = list(self._working.functions(path))
        if not symbols:
            symbols = [each.name for each in self._tree.definitions(path) if not each.owners]
        return [f"{path}#{symbol}" for symbol in dict.fromkeys(symbols)]

    def _with_callees(self, path: str, functions: list[str]) -> list[str]:
        """Return these functions, and then the others of their file that they name."""
        named: set[str] = set()
        for function in functions:
            named.update(IDENTIFIER.findall(self._working.body(function)))
        # A name that several classes have, such as `save`, does not say which one is called.
        parts = self._main_parts(path)
        namesakes = Counter(map(name_of, parts))
        called = [
            each for each in parts if name_of(each) in named and namesakes[name_of(each)] == 1
        ]
        return list(dict.fromkeys([*functions, *called]))

    def _main_parts(self, path: str) -> list[str]:
        """Return what a file defines, beginning with what is longest and is used by other files."""
        used_outside: set[str] = set()
        for user in self._users.get(path, [])[:_MOST_USERS_READ]:
            used_outside.update(IDENTIFIER.findall(self._tree.text(user)))

        def prominence(part: str) -> tuple[bool, int]:
            name = name_of(part)
            is_public = not name.startswith("_") and not names.is_machinery(part)
            is_way_in = name in used_outside and part.endswith(f"#{name}")
            return is_public, len(self._working.source(part)) * (_USED_OUTSIDE if is_way_in else 1)

        return sorted(self._parts(path), key=prominence, reverse=True)

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        """The source files that import each file."""
        users: dict[str, list[str]] = {}
        for path, imported in self._tree.imports.items():
            for other in imported:
                users.setdefault(other, []).append(path)
        return users
