"""Traces the test that a walkthrough is based on, and chooses a result to predict."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from rolling.errors import Refusal
from rolling.exercises.running import checks
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.languages.recorders import Detail
from rolling.learner.profile import Profile
from rolling.maps.model import Lesson, Map, Source
from rolling.recording import calls, lesson_flows
from rolling.recording.branches import Branch
from rolling.recording.calls import TracedCall
from rolling.recording.model import name_of
from rolling.recording.questions import Question
from rolling.recording.reach import Reach
from rolling.recording.working_files import WorkingFiles
from rolling.text import error_line
from rolling.tracing import tracer
from rolling.tutor import shown_calls
from rolling.tutor.learner import Learner
from rolling.tutor.notebook import flows

NO_PREDICTIONS = "no predictions"  # the preference that is stored when the learner declines
_REFUSES_QUESTIONS = re.compile(
    r"(?i)\b(no|not|never|don.t|without|stop|skip)\b.*\b(predict|quiz|guess)"
)
_MOST_FILES_SEARCHED = 3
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
    has_data: bool = True  # false if its results were empty or zero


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
    """Run a test for its calls, and keep its flow in the notebook. Refuse if it shows none.

    A draft chose its test without seeing any values. If that has no data, another is tried.
    """
    shown = _run(check_runner, map_, learner, lesson, test)
    if map_.source is not Source.PERSONAL or shown.has_data:
        return shown
    other = _fullest_test(Reach(check_runner.repo, map_.never_run), list(lesson.steps), test)
    if other:
        with suppress(Refusal, Unfinished):
            again = _run(check_runner, map_, learner, lesson, other)
            if again.has_data and not again.failure:
                return again
    return shown


def _run(
    check_runner: CheckRunner, map_: Map, learner: Learner, lesson: Lesson, test: str
) -> ShownRun:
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
    shown = shown_calls.of_flow(recorder.reach.working, traced.calls, lesson.steps)
    has_order = traced.detail is Detail.CALLS
    has_data = not shown_calls.has_no_data(recorder.reach.working, shown)
    return ShownRun(test, shown, has_order, failure, main, traced.branches, has_data)


def prediction(
    working: WorkingFiles, shown: ShownRun, profile: Profile, apart_from: Collection[str]
) -> TracedCall | None:
    """Return the best call for the learner to predict the result of, unless they have opted out."""
    if shown.failure or _REFUSES_QUESTIONS.search(profile.preferences):
        return None

    def lines(call: TracedCall) -> int:
        return shown_calls.line_count(working, call.function)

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


def _fullest_test(reach: Reach, steps: list[str], apart_from: str) -> str:
    """Return the other recorded test that is likeliest to put real data through these steps.

    Of those whose names fit the first step best, that is the one which does most.
    """
    sizes = {}
    for file in reach.recorded_files(steps)[:_MOST_FILES_SEARCHED]:
        for test in reach.recording.tests_of(file.path):
            takes_most = 2 * len(test.callers.keys() & steps) > len(steps)
            if takes_most and test.id not in ("", apart_from) and not test.failed:
                sizes[test.id] = len(test.callers)
    fitting = Question(reach, " ".join(map(name_of, steps[:1]))).best_names(sizes)
    return max(sorted(fitting), key=sizes.__getitem__, default="")
