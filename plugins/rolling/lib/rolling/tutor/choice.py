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
from rolling.exercises.candidates.scoring import Candidate
from rolling.exercises.proof import NoProof
from rolling.exercises.proving.feasibility import has_start
from rolling.exercises.proving.prover import task_of, task_to_rebuild, task_to_review
from rolling.exercises.starts import rebuild
from rolling.exercises.starts.fix import Fix
from rolling.languages.codebase import Codebase
from rolling.maps.model import Lesson, Map, Source, Task
from rolling.tutor import route
from rolling.tutor.learner import Learner

_MOST_MINED = 6  # commits, and as many functions
_MOST_TRIED_FOR_A_PLAN = 6
_MOST_EXTRA_FOR_CLOSED = 20


class Choice(NamedTuple):
    """A task on offer, and its length if the ranking measured that."""

    task: Task
    lines: int | None = None


def has_exercise(map_: Map, lesson: Lesson) -> bool:
    """Return whether a lesson has an exercise. One with its own `check` needs a task for that."""
    only_has_check = lesson.check and not map_.tasks_of(lesson.slug)
    return lesson.exercise and not only_has_check


class Choices:
    """The exercises that one lesson can offer to one learner."""

    def __init__(self, repo: Codebase, map_: Map, learner: Learner, lesson: Lesson) -> None:
        self._repo = repo
        self._map = map_
        self._learner = learner
        self._lesson = lesson

    def every(self, lengths: range = ANY_LENGTH) -> Iterator[Choice]:
        """Yield the lesson's tasks, then its fixes, then what is mined, then those done before."""
        lesson = self._lesson
        ladder = route.ladder(self._map, lesson, self._learner.profile)
        done_before = []
        for closed, _, task in ladder:
            if closed:
                done_before.append(Choice(task))
            else:
                yield Choice(task)

        # A fix or a function that one of those tasks already uses is not offered as new.
        seen = set(self._closed)
        for _, _, task in ladder:
            seen.add(task.rebuild)
            if task.fix:
                seen.add(task_of(self._repo, "", task.fix).slug)
        # No author chose a personal map's fixes, so they are ranked with what is mined.
        fixes = [] if self._map.source is Source.PERSONAL else lesson.fixes
        for commit in fixes:
            task = task_of(self._repo, lesson.slug, commit)
            if task.slug in seen:
                done_before.append(Choice(task))
            else:
                seen.add(task.slug)
                yield Choice(task)

        planned = self._planned() if lengths == ANY_LENGTH else None
        if planned and planned.slug not in seen:
            seen.add(planned.slug)
            yield Choice(planned)
        mined = self._choices(self._code.options(self._most_to_mine, lengths))
        for choice in sorted(mined, key=self._would_hide_the_flow):
            if choice.task.slug not in seen:
                yield choice
        yield from done_before

    @property
    def paths(self) -> Collection[str]:
        """The files that the lesson is about."""
        return self._code.focus.paths

    def offered(self, most: int) -> list[Choice]:
        """Return the first few choices, or none for a lesson that has no exercise."""
        if not has_exercise(self._map, self._lesson):
            return []
        return list(islice(self.every(), most))

    def plan(self) -> Choice | None:
        """Choose the open lesson's exercise, unproven, so that `begin` tries it first.

        The walkthrough is told what this one takes out, and mining could later rank another first.
        """
        opened = self._learner.stack.require_lesson()
        for choice in self.offered(len(opened.passed_over) + _MOST_TRIED_FOR_A_PLAN):
            task = choice.task
            if task.slug in opened.passed_over:
                continue
            # Otherwise the walkthrough would hide one thing, and the exercise be another.
            if task.fix and not task.file and not has_start(self._repo, self._map, task):
                continue
            opened.planned = "" if task.file else task.slug
            self._learner.stack.save()
            return choice
        return None

    def functions(self, lengths: range) -> list[Choice]:
        """Return functions to rebuild, with those done before last."""
        options = self._code.functions(self._most_to_mine, lengths)
        return self._new_first(self._choices(options))

    def reviews(self) -> list[Choice]:
        """Return changes to review: the author's, and then some that were later repaired."""
        slug = self._lesson.slug
        tasks = []
        for task in self._map.tasks_of(slug):
            if isinstance(activities.of(task.rung), activities.Review):
                tasks.append(task)
        tasks += [task_to_review(self._repo, slug, change.fix) for change in self._repaired()]
        return self._new_first([Choice(task) for task in tasks])

    def lines(self, choice: Choice) -> int:
        """Return about how many lines a choice asks for, or 0 if that cannot be told."""
        if choice.lines is not None:
            return choice.lines
        task = choice.task
        repo = self._repo
        try:
            if task.rebuild:
                code, target = rebuild.find(repo, repo.head(), task.rebuild)
                stubbed = code.stubbed(target, target.text)
                return size.between(repo.kinds, target.path, stubbed, target.text)
            if task.fix and activities.of(task.rung).changes_code:
                return size.of_changes(repo, Fix.read(repo, task, repo.head()).changes)
        except (NoProof, Refusal):  # `begin` will explain that the clone lacks the commit.
            pass
        return 0

    def _planned(self) -> Task | None:
        opened = self._learner.stack.current
        if not (opened and opened.slug == self._lesson.slug and opened.planned):
            return None
        if "#" in opened.planned:
            return task_to_rebuild(opened.slug, opened.planned)
        return task_of(self._repo, opened.slug, opened.planned)

    def _would_hide_the_flow(self, choice: Choice) -> bool:
        """Say whether a choice takes out the flow's way in, which a walkthrough has to explain."""
        return choice.task.rebuild in list(self._lesson.steps)[:1]

    def _repaired(self) -> list[Candidate]:
        """Return the repaired changes in the lesson's files, or else in its region's."""
        for paths in self._code.places:
            if paths:
                found = mining.review_candidates(self._repo, paths, self._most_to_mine)
                if found:
                    return found
        return []

    def _choices(self, options: Iterable[ranking.Option]) -> list[Choice]:
        return [Choice(self._code.task(option), option.lines) for option in options]

    def _new_first(self, choices: list[Choice]) -> list[Choice]:
        return sorted(choices, key=lambda choice: choice.task.slug in self._closed)

    @cached_property
    def _closed(self) -> set[str | None]:
        return {name for _, name in self._learner.profile.closed()}

    @cached_property
    def _most_to_mine(self) -> int:
        """How many to mine, allowing for the ones that were already done or skipped."""
        opened = self._learner.stack.current
        passed_over = len(opened.passed_over) if opened else 0
        return _MOST_MINED + min(len(self._closed), _MOST_EXTRA_FOR_CLOSED) + passed_over

    @cached_property
    def _code(self) -> LessonCode:
        profile = self._learner.profile
        return LessonCode(self._repo, self._map, self._lesson, profile.goal, list(profile.gaps))
