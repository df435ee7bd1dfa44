"""Looks up the flow that a lesson teaches, for the page and the notebook. No test is run."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from rolling.maps.claims import claims
from rolling.maps.model import Lesson
from rolling.maps.pointers import pointers
from rolling.recording import flows
from rolling.recording.reach import Reach
from rolling.recording.working_files import WorkingFiles


@dataclass(frozen=True)
class LessonFlow:
    """A test that demonstrates a lesson, and the functions that it calls."""

    test: str  # in the form that `rolling trace --test` accepts
    steps: dict[str, int]  # each `PATH#SYMBOL` in the order of its first call, with its depth


def of(reach: Reach, lesson: Lesson) -> LessonFlow | None:
    """Return a lesson's flow, or None if it has none or its steps are not known yet.

    The steps are those that the lesson lists, without any that no longer exists. If it lists
    none, they come from the recording of its test.
    """
    if not lesson.flow:
        return None
    steps = filter_steps(lesson.steps or _recorded_steps(reach, lesson.flow), reach.working.defines)
    return LessonFlow(lesson.flow, steps) if steps else None


def functions(lesson: Lesson) -> list[str]:
    """Return a lesson's steps, and then whatever else its account names as `PATH#SYMBOL`."""
    named = [str(pointer) for pointer in pointers(lesson.account) if pointer.symbol]
    cited_tests = {f"{claim.path}#{claim.name}" for claim in claims(lesson.account)}
    return [each for each in dict.fromkeys([*lesson.steps, *named]) if each not in cited_tests]


def main_function(working: WorkingFiles, lesson: Lesson) -> str:
    """Return the function that a lesson is most about, or nothing if it names none."""
    steps = lesson.steps or dict.fromkeys(functions(lesson), 0)
    return main_step(working, filter_steps(steps, working.defines))


def main_step(working: WorkingFiles, steps: Mapping[str, int]) -> str:
    """Return the first step that does the work, passing over the short ones that lead to it.

    A step is short if it has under half the lines of the longest on the flow's first way down.
    """
    lengths: dict[str, int] = {}
    for function, depth in steps.items():
        if depth < len(lengths):
            break
        lengths[function] = sum(bool(line.strip()) for line in working.body(function).split("\n"))
    return next((each for each in lengths if 2 * lengths[each] >= max(lengths.values())), "")


def filter_steps(steps: Mapping[str, int], is_kept: Callable[[str], bool]) -> dict[str, int]:
    """Return the steps that `is_kept` accepts. A removed step's callees move up one level."""
    kept = {}
    above: list[int] = []  # the original depths of this step's callers that are kept
    for function, depth in steps.items():
        above = [each for each in above if each < depth]
        if is_kept(function):
            kept[function] = len(above)
            above.append(depth)
    return kept


def _recorded_steps(reach: Reach, test: str) -> dict[str, int]:
    """Return a test's recorded steps, preferring an exact match of its id to a partial one."""
    path, _, name = test.partition("::")
    records = [record for record in reach.records() if record.path == path or not name]
    passages: list[flows.Passage] = []
    for flow in flows.find(reach, records):
        passages += flow.passages
    for passage in passages:
        if passage.name == test:
            return passage.steps
    # A runner's id may have another form, such as `tests.test_cart.Case.test_add`.
    ends_with_name = re.compile(rf"(?<!\w){re.escape(name)}$")
    for passage in passages:
        if name and ends_with_name.search(passage.test.id):
            return passage.steps
    return {}
