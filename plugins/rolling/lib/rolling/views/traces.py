"""Formats `rolling trace`. Every reply separates what was recorded from what was guessed."""

from __future__ import annotations

from typing import Any

from rolling.exercises.running.recorder import TracedTest
from rolling.languages.recorders import Detail
from rolling.recording import calls
from rolling.recording.calls import TracedCall
from rolling.recording.working_files import WorkingFiles
from rolling.text import counted, error_line, fenced, joined, listing, short
from rolling.tracing.tracer import Answer, Coverage, FunctionTrace
from rolling.views import call_trees

TextAndData = tuple[str, dict[str, Any]]

_MOST_TESTS_LISTED = 8
_MOST_FILES_LISTED = 5
_FLOWS_DRAWN = 3
_LONGEST_ID = 200
_ORDER_IS_READ = (
    "These functions all ran. This recorder sees no order, so theirs is read from the source."
)
_NO_RECORDER = (
    "No recorder can follow these tests: their language or runner has none, they run in a "
    "container, or their command cannot leave out those in `never-run`."
)


def of_function(working: WorkingFiles, found: FunctionTrace, coverage: Coverage) -> TextAndData:
    """Say which tests reach a function, and show the calls of the first."""
    is_guess = any(file.way.is_guess for file in found.files) or not _has_tests(coverage)
    by_own_calls = {test.path for test in found.tests}
    other_files = [file.path for file in found.files if file.path not in by_own_calls]
    tests = [test.id or test.path for test in found.tests]
    data = {
        "function": found.function,
        "tests": tests + other_files,
        "files": [file.path for file in found.files],
        "recorded": Detail.GUESS if is_guess else _detail(coverage, found.first),
        "calls": calls_data(found.first.calls if found.first else []),
        "unrecorded": len(coverage.waiting) + len(coverage.unrecordable),
    }

    name = call_trees.cited(working, found.function)
    if found.first:
        lines = [f"- {short(test, _LONGEST_ID)}" for test in tests[:_MOST_TESTS_LISTED]]
        opening = f"{name} is reached by {counted(len(tests), 'test')}, the most direct first:"
        parts = [
            "\n".join([opening, *lines]),
            _run_text(working, tests[0], found.first, found.function),
        ]
        if other_files:
            parts.insert(1, f"It also runs in the set-up of {_files(other_files)}.")
    elif found.files and not is_guess:
        parts = [f"No test calls {name} itself. It runs in the set-up of {_files(other_files)}."]
    elif found.files:
        guess = f"This is a guess, by names and imports: {_files(other_files)} may reach it."
        parts = [f"No test was seen to reach {name}. {guess}"]
    elif _is_complete(coverage):
        parts = [f"No test reaches {name}. What is said of it can only come from reading."]
    else:
        parts = [f"No test was seen to reach {name}, and none names it."]
    return joined(*parts, _basis(coverage)), data


def of_test(working: WorkingFiles, typed: str, path: str, traced: TracedTest | None) -> TextAndData:
    """Show the calls of one test."""
    if traced is None:
        text = f"{path} was not run. {_NO_RECORDER} Read the test instead, and say so."
        return text, {"recorded": Detail.GUESS, "calls": []}
    data = {"recorded": traced.detail, "calls": calls_data(traced.calls)}
    return _run_text(working, typed, traced), data


def of_question(working: WorkingFiles, answer: Answer, coverage: Coverage) -> TextAndData:
    """Show the flows that fit a question."""
    flows: list[dict[str, Any]] = []
    parts = []
    for number, match in enumerate(answer.matches, start=1):
        passage = match.passage
        flows.append(
            {"entry": match.flow.entry, "functions": [*passage.steps], "test": passage.name}
        )
        entry = call_trees.cited(working, match.flow.entry)
        tests = counted(len(match.flow.passages), "test")
        heading = (
            f"{number}. {entry}, entered by {tests}, such as `{short(passage.name, _LONGEST_ID)}`"
        )
        drawing = fenced(call_trees.of_steps(working, passage.steps))
        parts.append(f"{heading}:\n{drawing}" if number <= _FLOWS_DRAWN else f"{heading}.")
    detail = _detail(coverage, None) if answer.matches else Detail.GUESS
    if answer.matches:
        parts.insert(0, "These recorded flows have most of the question's words.")
        parts.append(_ORDER_IS_READ if detail is Detail.FUNCTIONS else "")
        parts.append("`rolling trace --test ID` runs one of those tests, and shows all its calls.")
    else:
        parts.append("No recorded flow has the question's words. Try the code's own terms.")
        flows = [{"entry": each, "functions": [each], "test": None} for each in answer.not_run]
    if answer.not_run:
        cited = [call_trees.cited(working, function) for function in answer.not_run]
        guess = f"These fit by their words, a guess, and are in no recorded run: {listing(cited)}."
        parts.insert(0 if answer.is_best_not_run else len(parts), guess)
    return joined(*parts, _basis(coverage)), {"flows": flows, "recorded": detail}


def of_everything(coverage: Coverage) -> TextAndData:
    """Say how much is recorded."""
    data = _counts(coverage)
    summary = f"{counted(data['tests'], 'test')} reached {counted(data['functions'], 'function')}."
    return joined(summary if coverage.recorded else "", _basis(coverage)), data


def unfinished(coverage: Coverage) -> TextAndData:
    """Say that time ran out, and that repeating the command continues the recording."""
    done = len(coverage.recorded)
    progress = f"{done} of {counted(done + len(coverage.waiting), 'test file')}"
    text = f"This is not finished: {progress} are recorded. Run the same command to go on."
    return text, {**_counts(coverage), "unfinished": True}


def _counts(coverage: Coverage) -> dict[str, Any]:
    functions: set[str] = set()
    for record in coverage.recorded:
        functions.update(record.functions, record.fixtures, record.startup)
    return {
        "tests": sum(record.test_count for record in coverage.recorded),
        "functions": len(functions),
        "unrecorded": len(coverage.waiting) + len(coverage.unrecordable),
        "unfinished": False,
    }


def _run_text(working: WorkingFiles, test: str, traced: TracedTest, focus: str = "") -> str:
    run = traced.run
    name = f"`{short(test, _LONGEST_ID)}`"
    if run.timed_out:
        result = "did not end within the time limit, which `--timeout SECONDS` raises"
    elif run.failures:
        result = f"FAILED, so it may stop short: {error_line(run.failures[0].message)}"
    elif run.passed:
        result = "passed"
    else:
        result = "was skipped" if run.skipped else f"did not run: {error_line(run.output)}"
    if not traced.calls:
        return f"{name} {result}. It was seen to call none of the project's functions."

    opening = f"{name} was run just now, and {result}. Its calls of the project's functions:"
    return joined(opening, drawn(working, traced, focus))


def drawn(working: WorkingFiles, traced: TracedTest, focus: str = "") -> str:
    """Draw the calls of a run, and say what the drawing lacks."""
    parts = [fenced(call_trees.of_calls(working, traced.calls, focus))]
    parts.append(call_trees.of_branches(focus, traced.branches))
    if traced.detail is Detail.FUNCTIONS:
        parts.append(_ORDER_IS_READ)
    if traced.is_cut:
        parts.append("It made more calls than are recorded, so the last are missing.")
    not_called = call_trees.named_but_not_called(working, traced.calls)
    if not_called:
        parts.append(
            f"Named in these functions, and not called in this run: {listing(not_called)}."
        )
    return joined(*parts)


def calls_data(traced: list[TracedCall]) -> list[dict[str, Any]]:
    """Return each call for JSON, with its depth, in the order that they were made."""
    return [{**call_data(call), "depth": depth} for depth, call in calls.flattened(traced)]


def call_data(call: TracedCall) -> dict[str, Any]:
    """Return one call for JSON, without its callees."""
    data: dict[str, Any] = {"function": call.function}
    if call.args is not None:
        data["args"] = call.args
    if call.returns is not None:
        data["returns"] = call.returns
    if call.raises:
        data["raises"] = True
    if call.times > 1:
        data["times"] = call.times
    return data


def _basis(coverage: Coverage) -> str:
    """Say how much of the suite was recorded for this answer."""
    recorded = len(coverage.recorded)
    sentences = []
    if coverage.waiting:
        total = counted(recorded + len(coverage.waiting), "test file")
        sentence = f"{recorded} of {total} are recorded whole"
        if coverage.sampled_tests:
            sentence += f", and {counted(coverage.sampled_tests, 'test')} of the others"
        sentences.append(f"{sentence}. `rolling trace --all` does the rest.")
    elif recorded:
        sentences.append("Every test file that can be recorded has been.")
    elif not coverage.unrecordable:
        sentences.append("The project has no tests that may be run.")
    if coverage.unrecordable:
        sentences.append(f"Not recorded: {_files(coverage.unrecordable)}. {_NO_RECORDER}")
    troubled = [record for record in coverage.recorded if record.problem]
    if troubled:
        files = counted(len(troubled), "test file")
        example = f"Of {troubled[0].path}, {troubled[0].problem}"
        sentences.append(f"{files} may reach more than was seen. {example}")
    return " ".join(sentences)


def _files(paths: list[str]) -> str:
    return listing(paths, _MOST_FILES_LISTED)


def _has_tests(coverage: Coverage) -> bool:
    has_whole_files = any(record.test_count for record in coverage.recorded)
    return has_whole_files or coverage.sampled_tests > 0


def _is_complete(coverage: Coverage) -> bool:
    has_problem = any(record.problem for record in coverage.recorded)
    return _has_tests(coverage) and not (coverage.waiting or coverage.unrecordable or has_problem)


def _detail(coverage: Coverage, traced: TracedTest | None) -> Detail:
    if traced:
        return traced.detail
    has_no_order = any(record.detail == Detail.FUNCTIONS for record in coverage.recorded)
    return Detail.FUNCTIONS if has_no_order else Detail.CALLS
