"""Proves tasks one at a time, and lets what a proof shows change their order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from rolling.exercises.proof import Proof, ProofResult, Strength, Verdict
from rolling.exercises.proving.prover import Prover
from rolling.maps.lessons import is_guessed
from rolling.maps.model import Lesson, Mode, Rung, Source, Task
from rolling.tutor import requested_tasks
from rolling.tutor.begin_request import BeginRequest

_MOST_DEFERRED = 5
_SLOW_RUN_SECONDS = 10


class Tried(NamedTuple):
    """A task, the result of its proof, and the rung at which it would be done."""

    task: Task
    proof: ProofResult
    rung: Rung


@dataclass(frozen=True)
class ProofOrder:
    """Orders one lesson's tasks. Those that an author chose keep their places."""

    prover: Prover
    lesson: Lesson
    request: BeginRequest

    def best_first(self, tasks: Iterable[Task]) -> Iterator[Tried]:
        """Prove as many tasks as the caller reads.

        A situation for direct mode should name no function, so there a change whose tests need
        new names comes after every other.
        """
        deferred = []
        for tried in self._stronger_first(tasks):
            names_functions = _needs_names(tried) and tried.rung.mode is Mode.DIRECT
            if names_functions and not self._is_chosen(tried.task):
                deferred.append(tried)
            else:
                yield tried
            if len(deferred) > _MOST_DEFERRED:
                yield deferred.pop(0)
        yield from deferred

    def _stronger_first(self, tasks: Iterable[Task]) -> Iterator[Tried]:
        """Let a task with weak tests, or new names to reveal, give way to the next of its kind.

        The learner waits for each proof, so only one more is tried, and none where runs are slow.
        """
        waiting = None
        for task in tasks:
            rung = requested_tasks.rung_for(task, self.lesson, self.request)
            if not rung:
                continue
            if waiting and not _is_same_kind(task, waiting.task):
                yield waiting
                waiting = None
            tried = self._prove(task, rung)
            if waiting:
                yield from sorted([waiting, tried], key=_worth, reverse=True)
                waiting = None
            elif self._may_give_way(tried):
                waiting = tried
            else:
                yield tried
        if waiting:
            yield waiting

    def _may_give_way(self, tried: Tried) -> bool:
        is_quick = self.prover.check_runner.longest_run() < _SLOW_RUN_SECONDS
        is_wanting = _has_weak_tests(tried) or _needs_names(tried)
        return is_wanting and is_quick and not self._is_chosen(tried.task)

    def _prove(self, task: Task, rung: Rung) -> Tried:
        check_runner = self.prover.check_runner
        check_runner.names_tests = not task.hunt and rung.mode is Mode.WRITE
        check_runner.report(f"proving {task.slug}")
        return Tried(task, self.prover.prove(replace(task, mode=rung.mode)), rung)

    def _is_chosen(self, task: Task) -> bool:
        """Say whether an author chose a task, and did not leave it to mining."""
        if task.file:
            return True
        if self.prover.map.source is Source.PERSONAL or is_guessed(self.lesson):
            return False
        commit = task.fix or ""
        return any(commit.startswith(listed) for listed in self.lesson.fixes)


def _is_same_kind(task: Task, other: Task) -> bool:
    return bool(task.fix and other.fix) or bool(task.rebuild and other.rebuild)


def _has_weak_tests(tried: Tried) -> bool:
    return isinstance(tried.proof, Proof) and tried.proof.strength.is_low


def _needs_names(tried: Tried) -> bool:
    return tried.proof.verdict is Verdict.NEEDS_NAMES


def _worth(tried: Tried) -> tuple[int, float]:
    """Rank a result by its verdict, and then by the share of wrong versions that were caught."""
    strength = tried.proof.strength if isinstance(tried.proof, Proof) else Strength()
    return -tried.proof.verdict.rank, strength.caught / max(1, strength.tried)
