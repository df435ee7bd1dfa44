"""Traces the test that a walkthrough is based on, and keeps only the lesson's steps."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from rolling.errors import Refusal
from rolling.exercises.running import checks
from rolling.exercises.running.check_runner import CheckRunner
from rolling.languages.recorders import Detail
from rolling.learner.profile import Profile
from rolling.maps.model import Lesson, Map
from rolling.recording import calls, lesson_flows
from rolling.recording.branches import Branch
from rolling.recording.calls import TracedCall
from rolling.recording.model import name_of
from rolling.recording.questions import Question
from rolling.recording.reach import Reach
from rolling.recording.working_files import WorkingFiles
from rolling.text import error_line
from rolling.tracing import tracer
from rolling.tutor.learner import Learner
from rolling.tutor.notebook import flows

NO_PREDICTIONS = "no predictions"  # the preference that is stored when the learner declines
_REFUSES_QUESTIONS = re.compile(
    r"(?i)\b(no|not|never|don.t|without|stop|skip)\b.*\b(predict|quiz|guess)"
)
_MOST_STEPS = 12
_FEWEST_LINES_TO_ADD = 8
_FEWEST_LINES_TO_PREDICT = 3
_LONGEST_TO_PREDICT = 60  # characters
# Nobody can predict a value that is shown only as a type, cut short, masked or made at random.
_UNKNOWABLE = re.compile(r"<|\.\.\.|\[masked|(?=[a-z]*\d)[\da-f]{8}|\d{4}-\d\d-\d\d")
# A yes or no can be guessed without reading the code, and an empty value says little of it.
_TRIVIAL = re.compile(r"(?i)true|false|none|nil|null|undefined|0|\W*")
_RETURN = re.compile(r"(?m)\breturn\b[ \t]*(.*?);?[ \t]*$")


@dataclass(frozen=True)
class ShownRun:
    """A test that has just been run for a walkthrough."""

    test: str
    calls: list[TracedCall]
    has_order: bool  # false if the order was read from the source
    failure: str  # empty if it passed
    main: str = ""  # the function that the lesson is most about
    branches: list[Branch] = field(default_factory=list)  # those of `main`


def test_for(reach: Reach, lesson: Lesson, goal: str) -> str:
    """Return the lesson's `flow`, or else its first function's test that fits best, or nothing."""
    if lesson.flow:
        return lesson.flow
    tests = reach.tests(lesson_flows.functions(lesson)[:1])
    usable = [
        each.id or each.path for each in tests if reach.is_fresh(each.path) and not each.failed
    ]
    best = Question(reach, f"{goal} {lesson.title}").best_names(usable)
    return next((name for name in usable if name in best), "")


def run(
    check_runner: CheckRunner, map_: Map, learner: Learner, lesson: Lesson, test: str
) -> ShownRun:
    """Run a test for its calls, and keep its flow in the notebook. Refuse if it shows none."""
    with tracer.recorder_for(check_runner, map_, checks.commands_of(map_)) as recorder:
        main = lesson_flows.main_function(recorder.reach.working, lesson)
        _, traced = tracer.of_test(recorder, test, watched=main)
    if traced is None:
        raise Refusal("No recorder can follow it.")
    failure = ""
    if traced.run.failures:
        failure = error_line(traced.run.failures[0].message)
    elif not traced.run.passed:
        failure = "it was skipped, or did not come to its end"
    if not traced.calls:
        raise Refusal(f"It called none of the project's functions. {failure}".strip())
    flows.of_run(recorder.reach, learner, test, traced)
    steps = _with_unrecorded(recorder.reach.working, traced.calls, lesson.steps)
    shown = _only(_outermost(traced.calls, lesson.steps), steps) or traced.calls
    return ShownRun(test, shown, traced.detail is Detail.CALLS, failure, main, traced.branches)


def prediction(
    working: WorkingFiles, shown: ShownRun, profile: Profile, apart_from: Collection[str]
) -> TracedCall | None:
    """Return the best call for the learner to predict the result of, unless they have opted out."""
    if shown.failure or _REFUSES_QUESTIONS.search(profile.preferences):
        return None

    def lines(call: TracedCall) -> int:
        return _lines(working, call.function)

    candidates = []
    for _, call in calls.flattened(shown.calls):
        is_free = name_of(call.function) not in apart_from
        is_long_enough = lines(call) >= _FEWEST_LINES_TO_PREDICT
        if is_free and is_long_enough and is_worth_asking(call, working.source(call.function)):
            candidates.append(call)
    return max(candidates, key=lines, default=None)


def is_worth_asking(call: TracedCall, source: str) -> bool:
    """Say whether a call's result can be worked out from its function's source, and only so."""
    result = call.returns or ""
    if len(result) > _LONGEST_TO_PREDICT or _UNKNOWABLE.search(result):
        return False
    if _TRIVIAL.fullmatch(result) or result in (call.args or {}).values():
        return False
    returned = {expression.strip("'\"") for expression in _RETURN.findall(source)}
    is_constant = returned == {result.strip("'\"")}
    return not is_constant


def _with_unrecorded(
    working: WorkingFiles, traced: list[TracedCall], steps: Collection[str]
) -> set[str]:
    """Return a lesson's steps, and the longer functions that they were just seen to call again.

    A recording has only a function's first call, so it leaves out of a flow whatever the test had
    already reached on its way there.
    """
    called_outside: set[str] = set()
    ways: dict[str, list[str]] = {}  # the calls from a step to each such function

    def visit(call: TracedCall, way: list[str]) -> None:
        if way or call.function in steps:
            way = [*way, call.function]
        else:
            called_outside.add(call.function)
        if way and call.function in called_outside:
            ways.setdefault(call.function, way)
        for callee in call.callees:
            visit(callee, way)

    for call in traced:
        visit(call, [])
    kept = set(steps)
    lengths = {function: _lines(working, function) for function in ways}
    for function in sorted(ways, key=lengths.__getitem__, reverse=True):
        with_it = kept.union(ways[function])
        if lengths[function] >= _FEWEST_LINES_TO_ADD and len(with_it) <= _MOST_STEPS:
            kept = with_it
    return kept


def _lines(working: WorkingFiles, function: str) -> int:
    return working.body(function).count("\n") + 1


def _outermost(traced: list[TracedCall], functions: Collection[str]) -> list[TracedCall]:
    """Return the calls of these functions that are not inside another such call."""
    found = []
    for call in traced:
        found += [call] if call.function in functions else _outermost(call.callees, functions)
    return found


def _only(traced: list[TracedCall], functions: Collection[str]) -> list[TracedCall]:
    """Return only the calls of these functions. A removed call's callees move up one level."""
    kept = []
    for call in traced:
        callees = _only(call.callees, functions)
        kept += [replace(call, callees=callees)] if call.function in functions else callees
    return kept
