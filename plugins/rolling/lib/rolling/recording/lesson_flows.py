"""The flow that a lesson teaches, for whatever draws it. Nothing is run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from rolling.maps.model import Lesson
from rolling.recording import flows
from rolling.recording.reach import Reach


@dataclass(frozen=True)
class LessonFlow:
    """A test that shows a lesson, and the way that it takes."""

    test: str  # as `rolling trace --test` takes it
    steps: dict[str, int]  # each `PATH#SYMBOL` in the order of its first call, with its depth


def of(reach: Reach, lesson: Lesson) -> LessonFlow | None:
    """Return a lesson's flow, or None if it has none or its steps are not known yet.

    The steps are those that the lesson lists, less any that has gone from the code. If it lists
    none, they come from the recording of its test.
    """
    if not lesson.flow:
        return None
    steps = keeping(lesson.steps or _recorded_steps(reach, lesson.flow), reach.working.has)
    return LessonFlow(lesson.flow, steps) if steps else None


def keeping(steps: Mapping[str, int], is_kept: Callable[[str], bool]) -> dict[str, int]:
    """Return some of the steps. What a step that is left out called moves up into its place."""
    kept = {}
    above: list[int] = []  # the depths, as they were given, of the kept steps that lead here
    for function, depth in steps.items():
        above = [each for each in above if each < depth]
        if is_kept(function):
            kept[function] = len(above)
            above.append(depth)
    return kept


def _recorded_steps(reach: Reach, test: str) -> dict[str, int]:
    path, _, name = test.partition("::")
    records = [record for record in reach.records() if record.path == path or not name]
    for flow in flows.find(reach, records):
        for passage in flow.passages:
            if passage.name == test or (name and passage.test.id.endswith(name)):
                return passage.steps
    return {}
