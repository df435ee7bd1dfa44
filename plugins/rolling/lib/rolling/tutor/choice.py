"""Which exercises a lesson has for this learner, best first. Nothing is run to find them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rolling.errors import Refusal
from rolling.exercises import activities, size
from rolling.exercises.candidates import mining
from rolling.exercises.candidates.lesson_code import LessonCode, Offer
from rolling.exercises.candidates.map_code import MapCode
from rolling.exercises.candidates.prospects import is_substantial
from rolling.exercises.candidates.ranking import ANY_LENGTH
from rolling.exercises.candidates.scoring import Candidate
from rolling.exercises.candidates.sharing import Sharing
from rolling.exercises.proof import NoProof
from rolling.exercises.proving.feasibility import has_start
from rolling.exercises.proving.prover import task_of, task_to_rebuild, task_to_review
from rolling.exercises.starts import rebuild
from rolling.exercises.starts.fix import Fix
from rolling.languages.codebase import Codebase
from rolling.learner import evidence
from rolling.learner.evidence import EntryKind
from rolling.maps.model import Lesson, Map, Mode, Source, Task
from rolling.tutor import route
from rolling.tutor.learner import Learner

_MOST_MINED = 6  # commits, and as many functions
_MOST_TRIED_FOR_A_PLAN = 6
_MOST_EXTRA_FOR_SERVED = 20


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

    def __init__(
        self, repo: Codebase, map_: Map, learner: Learner, lesson: Lesson, mode: Mode | None = None
    ) -> None:
        """`mode` is the one that the learner has asked for, if it may differ from the lesson's."""
        self._repo = repo
        self._map = map_
        self._learner = learner
        self._lesson = lesson
        self._asked_mode = mode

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
        for commit in self._authors_fixes(lesson):
            task = task_of(self._repo, lesson.slug, commit)
            if task.slug in self._served_elsewhere:
                continue
            if task.slug in seen:
                done_before.append(Choice(task))
            else:
                seen.add(task.slug)
                yield Choice(task)

        planned = self._planned() if lengths == ANY_LENGTH else None
        if planned and planned.slug not in seen and planned.slug not in self._served_elsewhere:
            seen.add(planned.slug)
            yield Choice(planned)
        offers = self._code_for(lengths).offers()
        yield from self._shared(offer for offer in offers if offer.task.slug not in seen)
        yield from done_before

    @property
    def paths(self) -> Collection[str]:
        """The files that the lesson is about."""
        return self._code.focus.paths

    def likely_commits(self, most: int) -> list[str]:
        """Return the mined commits that are likeliest to become the lesson's exercise."""
        changes = sorted(self._code.changes, key=lambda change: not is_substantial(change))
        return [change.fix for change in changes[:most]]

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
        if not has_exercise(self._map, self._lesson):
            return None
        for choice in islice(self.every(), len(opened.passed_over) + _MOST_TRIED_FOR_A_PLAN):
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

    def functions(self, lengths: range) -> Iterator[Choice]:
        """Yield functions to rebuild, with those done before last."""
        return self._shared(self._code_for(lengths).rebuilds())

    def hunts(self) -> Iterator[Choice]:
        """Yield bugs to hunt, with those done before last."""
        return self._shared(self._code.hunts(self._most_to_mine))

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
            # The learner may have asked for direct mode since the walkthrough.
            is_suitable = self._code.mode is Mode.WRITE
            return task_to_rebuild(opened.slug, opened.planned) if is_suitable else None
        if self._repo.commit_of(opened.planned):
            return task_of(self._repo, opened.slug, opened.planned)
        # A hunt is stored by its slug alone, which does not say where the bug is.
        hunts = [offer.task for offer in self._code.hunts(self._most_to_mine)]
        return next((task for task in hunts if task.slug == opened.planned), None)

    def _shared(self, offers: Iterable[Offer]) -> Iterator[Choice]:
        """Yield the offers that no other lesson has used, with this lesson's closed ones last."""
        taken = set(self._served_elsewhere)
        others = []
        satisfied = self._learner.profile.satisfied
        for lesson in self._map.lessons.values():
            if lesson.slug == self._lesson.slug:
                continue
            tasks = self._map.tasks_of(lesson.slug)
            fixes = [*self._authors_fixes(lesson), *(task.fix for task in tasks if task.fix)]
            taken.update(fixes)
            taken.update(task.rebuild for task in tasks if task.rebuild)
            is_provided_for = (
                tasks or fixes or self._served[lesson.slug] or lesson.slug in satisfied
            )
            if has_exercise(self._map, lesson) and not is_provided_for:
                others.append(replace(self._code, lesson=lesson))

        done_before = []
        sharing = Sharing(self._code, others, taken, kept=self._served[self._lesson.slug])
        for offer in sharing.own_first(offers):
            if offer.task.slug in self._closed:
                done_before.append(Choice(offer.task, offer.lines))
            else:
                yield Choice(offer.task, offer.lines)
        yield from done_before

    def _authors_fixes(self, lesson: Lesson) -> list[str]:
        """Return a lesson's `fixes`. No author chose a personal map's, so those are mined anew."""
        return [] if self._map.source is Source.PERSONAL else lesson.fixes

    def _repaired(self) -> list[Candidate]:
        """Return the repaired changes in the lesson's files, or else in its region's."""
        for paths in self._code.places:
            if paths:
                found = mining.review_candidates(self._repo, paths, self._most_to_mine)
                if found:
                    return found
        return []

    def _new_first(self, choices: list[Choice]) -> list[Choice]:
        return sorted(choices, key=lambda choice: choice.task.slug in self._closed)

    @cached_property
    def _closed(self) -> set[str | None]:
        return {name for _, name in self._learner.profile.closed()}

    @cached_property
    def _served(self) -> defaultdict[str, set[str]]:
        """The exercises that the learner has begun in each lesson, however they ended."""
        served: defaultdict[str, set[str]] = defaultdict(set)
        profile = self._learner.profile
        on_stack = [entry.slug for entry in self._learner.stack.lessons]
        for slug in {*self._map.lessons, *profile.satisfied, *on_stack}:
            served[slug].update(name for _, name in profile.closed(slug))
            for entry in evidence.load(self._learner.state.evidence(slug)):
                if entry.kind is EntryKind.BEGAN:
                    served[slug].add(entry.exercise)
        return served

    @cached_property
    def _served_elsewhere(self) -> set[str]:
        """The commits, functions and hunts that the learner has met in other lessons."""
        names: set[str] = set()
        for slug, served in self._served.items():
            if slug != self._lesson.slug:
                names |= served
        return names - self._served[self._lesson.slug]

    @cached_property
    def _most_to_mine(self) -> int:
        """How many to mine, allowing for the ones that were already served or skipped."""
        opened = self._learner.stack.current
        passed_over = len(opened.passed_over) if opened else 0
        served = len(self._closed | self._served_elsewhere)
        return _MOST_MINED + min(served, _MOST_EXTRA_FOR_SERVED) + passed_over

    def _code_for(self, lengths: range) -> LessonCode:
        return self._code if lengths == ANY_LENGTH else replace(self._code, lengths=lengths)

    @cached_property
    def _code(self) -> LessonCode:
        profile = self._learner.profile
        mode = self._asked_mode or profile.mode
        map_code = MapCode(self._repo, self._map, mode, profile.goal, list(profile.gaps))
        return LessonCode(map_code, self._lesson, self._most_to_mine)
