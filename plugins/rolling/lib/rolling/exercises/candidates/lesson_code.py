"""The code that a lesson points at, and the commits and functions in it that would teach it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rolling.exercises.candidates import mining, ranking
from rolling.exercises.candidates.functions import Code, Target
from rolling.exercises.candidates.map_code import MapCode
from rolling.exercises.candidates.prospects import WORTH_AN_HOUR
from rolling.exercises.candidates.ranking import ANY_LENGTH, Focus
from rolling.exercises.candidates.scoring import Candidate
from rolling.exercises.candidates.steps import Steps
from rolling.exercises.proving.prover import task_of, task_to_hunt, task_to_rebuild
from rolling.languages import Kind
from rolling.maps.model import Lesson, Mode, Task
from rolling.maps.pointers import pointers
from rolling.recording.model import name_of, path_of

_COMMITS_PER_OFFER = 5  # More commits are mined than are wanted, since they are ranked again.
_COMMITS_FOR_A_FLOW = 150  # Most commits to a step's file are about its other functions.
# If this many changes fail their proofs, the cause is likely to be one that the rest share.
_MOST_CHANGES_IN_A_ROW = 3
_MOST_HUNTS = 3


class Offer(NamedTuple):
    """An exercise that was mined for a lesson."""

    task: Task
    lines: int  # 0 for a hunt, which is not counted in lines
    change: Candidate | None = None


@dataclass
class LessonCode:
    """One lesson's part of the repository, as a source of exercises."""

    map_code: MapCode
    lesson: Lesson
    most: int  # offers of each kind
    lengths: range = ANY_LENGTH

    @property
    def mode(self) -> Mode:
        return self.map_code.mode or self.lesson.mode

    def offers(self) -> Iterator[Offer]:
        """Yield each exercise once, best first. Each kind is looked for only when it is reached."""
        seen = set()
        for offer in self._to_direct() if self.mode is Mode.DIRECT else self._to_write():
            if offer.task.slug not in seen:
                seen.add(offer.task.slug)
                yield offer

    def _to_write(self) -> Iterator[Offer]:
        changes = self._likely_changes()
        yield from islice(changes, _MOST_CHANGES_IN_A_ROW)
        yield from self._substantial_rebuilds()
        yield from changes
        if self.lesson.steps:
            yield from self.hunts(_MOST_HUNTS)
        # What is left is slight, or unlikely to prove.
        others = self._other_changes()
        yield from (offer for offer in others if offer.change and not offer.change.cosmetic)
        yield from self._rebuilds()
        yield from others

    def _to_direct(self) -> Iterator[Offer]:
        """Yield what gives the learner something to direct. Any brief solves a rebuild."""
        changes = self._likely_changes()
        yield from islice(changes, _MOST_CHANGES_IN_A_ROW)
        yield from self.hunts(_MOST_HUNTS)
        yield from changes
        yield from self._other_changes()
        if not self.map_code.has_recorder:
            yield from self.rebuilds()

    def rebuilds(self) -> Iterator[Offer]:
        """Yield the functions to rebuild, with helpers and very short ones last."""
        substantial = self._substantial_rebuilds()
        yield from substantial
        yield from (offer for offer in self._rebuilds() if offer not in substantial)

    def hunts(self, most: int) -> list[Offer]:
        """Return the functions in which to make a bug, best first."""
        options = ranking.hunts(self._code, self.map_code.reach, self.focus, most)
        return [Offer(task_to_hunt(self.lesson.slug, each.function), 0) for each in options]

    def fit(self, offer: Offer) -> tuple[float, ...]:
        """Rate how much an exercise belongs to this lesson, for comparing with other lessons.

        The result is empty if the lesson would not offer it.
        """
        if offer.change:
            return self._fit_of_change(offer.change)
        return self._fit_of_function(offer.task.rebuild or offer.task.hunt or "")

    def _fit_of_change(self, change: Candidate) -> tuple[float, ...]:
        share = self._share_in_lesson(change)
        if not share:
            return ()
        has_its_tests = any(test in self.focus.paths for test in change.tests)
        return bool(self.lesson.steps), has_its_tests, share, self.focus.lead in change.scope

    def _fit_of_function(self, function: str) -> tuple[float, ...]:
        focus = self.focus
        steps = self.lesson.steps
        if path_of(function) not in focus.paths:
            return ()
        is_named = name_of(function) in focus.symbols
        is_in_lead = path_of(function) == focus.lead
        return function in steps, -steps.get(function, 0), is_named, is_in_lead, -len(focus.paths)

    @cached_property
    def changes(self) -> list[Candidate]:
        """The tested commits that wrote a part of the lesson's flow, or else of its files."""
        if self.lesson.steps:
            paths, limit = sorted(self._steps.paths), _COMMITS_FOR_A_FLOW
        else:
            paths, limit = sorted(self.focus.paths), _COMMITS_PER_OFFER * self.most
        if not paths:
            return []
        scored = []
        for change in mining.ranked(self.map_code.history, paths, limit):
            share = self._share_in_lesson(change)
            has_length = self.lengths == ANY_LENGTH or change.lines in self.lengths
            if has_length and (share or not self.lesson.steps):
                scored.append((ranking.commit_score(self._wanted, change, share), change))
        scored.sort(key=lambda pair: -pair[0])
        return [change for _, change in scored]

    def _share_in_lesson(self, change: Candidate) -> float:
        """Return the fraction of a commit's lines that are in the flow, or else in the files."""
        if self.lesson.steps:
            return self._steps.lines_written_by(change) / max(1, len(change.added))
        all_lines = sum(change.touched[path] for path in change.scope)
        own_lines = sum(change.touched[path] for path in change.scope if path in self.focus.paths)
        return own_lines / max(1, all_lines)

    def _likely_changes(self) -> Iterator[Offer]:
        for change, lines in self.map_code.prospects.among(self.changes):
            yield self._offer_of(change, lines)

    def _other_changes(self) -> list[Offer]:
        return [self._offer_of(change, change.lines or 0) for change in self.changes[: self.most]]

    def _offer_of(self, change: Candidate, lines: int) -> Offer:
        return Offer(task_of(self.map_code.repo, self.lesson.slug, change.fix), lines, change)

    def _substantial_rebuilds(self) -> list[Offer]:
        """Return the functions that are neither very short nor, in a flow, a mere helper."""
        entry = next(iter(self.lesson.steps), None)

        def is_substantial(target: Target) -> bool:
            is_helper = entry and target.pointer not in (entry, *self._steps.inner)
            return not is_helper and target.length >= WORTH_AN_HOUR.start

        def place(offer: Offer) -> tuple[bool, bool]:
            # A walkthrough has to explain the entry, so it is better left in. But a step in another
            # top folder is often a library's, and teaches less of this flow.
            is_remote = _top_folder(offer.task.slug) != _top_folder(entry or offer.task.slug)
            return is_remote, offer.task.slug == entry

        return sorted(self._rebuilds(is_substantial), key=place)

    def _rebuilds(self, is_wanted: Callable[[Target], bool] = lambda _: True) -> list[Offer]:
        reach = self.map_code.reach
        offers = []
        for option in ranking.functions(self._code, reach, self._wanted, self.most, is_wanted):
            offers.append(Offer(task_to_rebuild(self.lesson.slug, option.function), option.lines))
        return offers

    @cached_property
    def places(self) -> list[list[str]]:
        """Two lists: the files that the lesson points at, and those that its region points at."""
        texts = [self.lesson.account, self.map_code.map.regions.get(self.lesson.region, "")]
        return [sorted(set(self.map_code.locator.pointed_at(text))) for text in texts]

    @cached_property
    def focus(self) -> Focus:
        """What the lesson teaches, in the form that the ranking takes."""
        lesson = self.lesson
        symbols = [pointer.symbol or "" for pointer in pointers(lesson.account)]
        lesson_files = list(self.map_code.locator.pointed_at(lesson.account))
        return Focus(
            paths={*self._files_to_learn_from(), *map(path_of, lesson.steps)},
            symbols={symbol.rpartition(".")[2] for symbol in symbols},
            subject=" ".join([lesson.title, *lesson.topics, self.map_code.goal]),
            gaps=self.map_code.gaps,
            lead=lesson_files[0] if lesson_files else "",
            steps=lesson.steps,
        )

    @property
    def _wanted(self) -> Focus:
        return replace(self.focus, lengths=self.lengths)

    def _files_to_learn_from(self) -> list[str]:
        """Return the lesson's files, or its region's files if only the region has source code."""
        for paths in self.places:
            if any(self.map_code.repo.kinds.of(path) is Kind.SOURCE for path in paths):
                return paths
        return self.places[0]

    @cached_property
    def _steps(self) -> Steps:
        return Steps(self.map_code.contents, self.lesson.steps)

    @cached_property
    def _code(self) -> Code:
        repo = self.map_code.repo
        return Code(repo, repo.head(), self.focus.paths)


def _top_folder(function: str) -> str:
    folder, slash, _ = path_of(function).partition("/")
    return folder if slash else ""
