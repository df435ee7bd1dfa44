"""Which exercises a lesson has for this learner, best first. Nothing is run to find them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rolling.errors import Refusal
from rolling.exercises import activities, size
from rolling.exercises.candidates import mining, ranking
from rolling.exercises.candidates.lesson_code import LessonCode
from rolling.exercises.candidates.ranking import ANY_LENGTH
from rolling.exercises.proof import NoProof
from rolling.exercises.proving.prover import task_of, task_to_review
from rolling.exercises.starts import rebuild
from rolling.exercises.starts.fix import Fix
from rolling.languages.codebase import Codebase
from rolling.maps.model import Lesson, Map, Source, Task
from rolling.tutor import route
from rolling.tutor.learner import Learner

_MOST_MINED = 6  # commits, and as many functions


class Choice(NamedTuple):
    task: Task
    lines: int | None = None  # as its ranking found them


def has_exercise(map_: Map, lesson: Lesson) -> bool:
    return lesson.exercise and not (lesson.check and not map_.tasks_of(lesson.slug))


class Choices:
    def __init__(self, repo: Codebase, map_: Map, learner: Learner, lesson: Lesson) -> None:
        self._repo = repo
        self._map = map_
        self._learner = learner
        self._lesson = lesson

    def every(self, lengths: range = ANY_LENGTH) -> Iterator[Choice]:
        """The lesson's tasks, its fixes, what is mined, and last those done before."""
        lesson, repo = self._lesson, self._repo
        ladder = route.ladder(self._map, lesson, self._learner.profile)
        yield from (Choice(task) for closed, _, task in ladder if not closed)
        seen = self._closed | {task.rebuild for _, _, task in ladder}
        seen |= {task_of(repo, "", task.fix).slug for _, _, task in ladder if task.fix}
        again = [Choice(task) for closed, _, task in ladder if closed]
        # No author chose a personal map's, so they take their chances with what is mined.
        fixes = [] if self._map.source is Source.PERSONAL else lesson.fixes
        for task in (task_of(repo, lesson.slug, commit) for commit in fixes):
            if task.slug in seen:
                again.append(Choice(task))
            else:
                seen.add(task.slug)
                yield Choice(task)
        mined = self._choices(self._code.options(self._room, lengths))
        yield from (one for one in mined if one.task.slug not in seen)
        yield from again

    @property
    def paths(self) -> Collection[str]:
        return self._code.focus.paths

    def offered(self, most: int) -> list[Choice]:
        """The first few, unless the lesson is one with no exercise."""
        return [*islice(self.every(), most)] if has_exercise(self._map, self._lesson) else []

    def functions(self, lengths: range) -> list[Choice]:
        return self._new_first(self._choices(self._code.functions(self._room, lengths)))

    def reviews(self) -> list[Choice]:
        """The author's, then changes that were later repaired, in the lesson or else its region."""
        tasks = self._map.tasks_of(self._lesson.slug)
        own = [task for task in tasks if isinstance(activities.of(task.rung), activities.Review)]
        mined = (
            mining.review_candidates(self._repo, paths, self._room)
            for paths in self._code.places
            if paths
        )
        found = [
            task_to_review(self._repo, self._lesson.slug, c.fix)
            for c in next(filter(None, mined), [])
        ]
        return self._new_first([Choice(task) for task in own + found])

    def lines(self, choice: Choice) -> int:
        """About how many it asks for, or 0 if that cannot be told."""
        task, repo = choice.task, self._repo
        if choice.lines is not None:
            return choice.lines
        try:
            if task.rebuild:
                code, target = rebuild.find(repo, repo.head(), task.rebuild)
                return size.between(
                    repo.kinds, target.path, code.stubbed(target, target.text), target.text
                )
            if task.fix and activities.of(task.rung).changes_code:
                return size.of_changes(repo, Fix.read(repo, task, repo.head()).changes)
        except (NoProof, Refusal):  # `begin` explains a commit that the clone lacks
            pass
        return 0

    def _choices(self, options: Iterable[ranking.Option]) -> list[Choice]:
        return [Choice(self._code.task(option), option.lines) for option in options]

    def _new_first(self, choices: list[Choice]) -> list[Choice]:
        return sorted(choices, key=lambda choice: choice.task.slug in self._closed)

    @cached_property
    def _closed(self) -> set[str | None]:
        return {name for _, name in self._learner.profile.closed()}

    @cached_property
    def _room(self) -> int:
        """Those that were done or passed over must not crowd out the rest."""
        opened = self._learner.stack.current
        return _MOST_MINED + min(len(self._closed), 20) + len(opened.passed_over if opened else ())

    @cached_property
    def _code(self) -> LessonCode:
        map_, profile = self._map, self._learner.profile
        return LessonCode(self._repo, map_, self._lesson, profile.why, [*profile.gaps])
