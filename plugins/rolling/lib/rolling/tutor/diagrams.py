"""Builds flow diagrams with each step's code, omitting whatever would spoil an open exercise."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from rolling import languages
from rolling.exercises.starts.rebuild import Rebuild
from rolling.languages.recorders import Detail
from rolling.languages.source import IDENTIFIER
from rolling.learner.notebook import FlowStep, Note
from rolling.maps.model import Lesson
from rolling.recording import lesson_flows
from rolling.recording.model import name_of, path_of
from rolling.recording.reach import Reach
from rolling.tutor.stack import LessonStack

MOST_STEPS = 40


@dataclass(frozen=True)
class DiagramStep:
    function: str  # as `PATH#SYMBOL`
    depth: int
    file: Path | None = None  # if the function is in the working tree
    line: int = 0  # the line with the function's name
    source: str = ""  # in whole lines
    first_line: int = 0  # the line where `source` starts, including any decorators
    is_exercise: bool = False  # if so, its source and its callees are hidden


@dataclass(frozen=True)
class Diagram:
    """One flow, ready to be drawn. It has no steps if it is held back until an exercise is over."""

    test: str
    steps: list[DiagramStep] = field(default_factory=list)
    left_out: int = 0  # how many of the deepest steps were cut to fit
    is_order_seen: bool = False  # whether the call order was recorded, and not inferred from source


class Diagrams:
    """Makes diagrams from the working tree. An exercise counts even while it is paused."""

    def __init__(self, reach: Reach, stack: LessonStack) -> None:
        self._reach = reach
        self._working = reach.working
        self._taken_out: set[str] = set()
        # Any other exercise may change any function of its files, and may be about finding which.
        self._held_lessons: set[str] = set()
        self._held_paths: set[str] = set()
        for opened in stack.lessons:
            proof = opened.proof
            if proof and proof.start == Rebuild.name:
                self._taken_out.add(proof.function)
            elif opened.exercise:
                self._held_lessons.add(opened.slug)
                self._held_paths.update(proof.reference if proof else ())

    def of_lessons(self, lessons: Iterable[Lesson]) -> dict[str, Diagram]:
        """Return the diagram of each lesson that has a flow, by its slug."""
        diagrams = {}
        for lesson in lessons:
            flow = lesson_flows.of(self._reach, lesson)
            if flow and self._is_held(lesson.slug, [*lesson.steps, *flow.steps]):
                diagrams[lesson.slug] = Diagram(flow.test)
            elif flow:
                steps = [FlowStep(function, depth) for function, depth in flow.steps.items()]
                diagrams[lesson.slug] = self._diagram(flow.test, steps)
        return diagrams

    def of_note(self, note: Note) -> Diagram | None:
        """Return the diagram of an entry of the notebook, if it is a flow."""
        steps = note.steps
        if not steps:
            return None
        if self._is_held(note.lesson, [step.function for step in steps]):
            return Diagram(note.test)
        return self._diagram(note.test, steps)

    @cached_property
    def _paths(self) -> set[str]:
        """The only files whose code may be shown, since a map or a notebook could name any path."""
        return set(self._reach.repo.unignored_files())

    def _is_held(self, slug: str, functions: list[str]) -> bool:
        paths = {path_of(function) for function in functions}
        return slug in self._held_lessons or not self._held_paths.isdisjoint(paths)

    def _diagram(self, test: str, whole: list[FlowStep]) -> Diagram:
        steps = self._without_answers(whole)
        shallowest_first = sorted(range(len(steps)), key=lambda index: steps[index].depth)
        kept = [steps[index] for index in sorted(shallowest_first[:MOST_STEPS])]
        runners = languages.of(path_of(steps[0].function)).runners
        return Diagram(
            test=test,
            steps=[self._with_code(step) for step in kept],
            left_out=len(steps) - len(kept),
            is_order_seen=any(runner.records is Detail.CALLS for runner in runners),
        )

    def _without_answers(self, steps: list[FlowStep]) -> list[FlowStep]:
        """Remove the callees, direct and indirect, of a function that the learner is to rebuild."""
        kept = []
        callers: list[str] = []
        for step in steps:
            if step.depth > len(callers):
                continue  # Its caller has been left out.
            del callers[step.depth :]
            if not (callers and self._is_answer(callers[-1], step.function)):
                kept.append(step)
                callers.append(step.function)
        return kept

    def _is_answer(self, caller: str, function: str) -> bool:
        """Say whether a call may really be made by a function that the learner is to rebuild.

        Helpers are left out of a flow, so a helper's callees are listed under the helper's caller.
        """
        if not self._taken_out or function in self._taken_out:
            return False
        if caller in self._taken_out:
            return True
        if path_of(caller) not in self._paths:
            return False
        names = set(IDENTIFIER.findall(self._working.body(caller)))
        calls_exercise = not names.isdisjoint(map(name_of, self._taken_out))
        return calls_exercise and name_of(function) not in names

    def _with_code(self, step: FlowStep) -> DiagramStep:
        function, depth = step
        path = path_of(function)
        if path not in self._paths or not self._working.defines(function):
            return DiagramStep(function, depth)
        file = self._reach.repo.root / path
        line = self._working.line(function)
        if any(self._overlaps(function, taken_out) for taken_out in self._taken_out):
            return DiagramStep(function, depth, file, line, is_exercise=True)
        start, end = self._working.span(function)
        text = self._working.text(path)
        first, last = text.count("\n", 0, start), text.count("\n", 0, end - 1)
        source = "\n".join(text.split("\n")[first : last + 1]).rstrip()
        return DiagramStep(function, depth, file, line, source, first + 1)

    def _overlaps(self, function: str, other: str) -> bool:
        """Say whether two functions share any text, as when one is defined inside the other."""
        if path_of(function) != path_of(other):
            return False
        start, end = self._working.span(function)
        other_start, other_end = self._working.span(other)
        return start < other_end and other_start < end
