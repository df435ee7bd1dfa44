"""What `rolling trace --change` says. A failed assertion is an answer here, and not an error."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from rolling.languages.recorders import Detail
from rolling.languages.results import Run
from rolling.recording.calls import TracedCall
from rolling.recording.working_files import WorkingFiles
from rolling.text import clip, fenced, joined, short
from rolling.tracing.what_if import CallPair, Experiment
from rolling.views import call_trees, traces

_LONGEST_LINE = 200
_LONGEST_FAILURE = 900
_MOST_FAILURES = 3


def of_experiment(working: WorkingFiles, typed: str, experiment: Experiment) -> traces.TextAndData:
    """Show the change, how the changed test ended, its calls, and where they differ."""
    changed = experiment.changed
    data = {
        "changes": [
            {"path": experiment.path, "line": each.line, "old": each.old, "new": each.new}
            for each in experiment.lines
        ],
        "result": _result(experiment),
        "failures": [failure.message for failure in changed.run.failures],
        "recorded": changed.detail,
        "calls": traces.calls_data(changed.calls),
        "compared": experiment.unchanged is not None,
        "other_call": _difference_data(experiment.first_other_call()),
        "other_value": _difference_data(experiment.first_other_value()),
    }
    name = short(typed, _LONGEST_LINE)
    parts = [f"A copy of `{name}` had this change. The test's own file is as it was."]
    parts.append(_diff(experiment))
    if not experiment.has_run:
        return joined(*parts, _why_no_result(changed.run)), data

    parts += [_outcome(experiment), _comparison(working, experiment)]
    if changed.calls:
        parts += ["The copy's calls of the project's functions:", traces.drawn(working, changed)]
    else:
        parts.append("The copy was seen to call none of the project's functions.")
    return joined(*parts), data


def _result(experiment: Experiment) -> str:
    if not experiment.has_run:
        return "none"
    return "failed" if experiment.changed.run.failed else "passed"


def _diff(experiment: Experiment) -> str:
    lines = []
    for line in experiment.lines:
        lines.append(f"{experiment.path}:{line.line}")
        lines += [f"- {short(line.old, _LONGEST_LINE)}", f"+ {short(line.new, _LONGEST_LINE)}"]
    return fenced("\n".join(lines), "diff")


def _why_no_result(run: Run) -> str:
    if run.timed_out:
        return "The copy did not end within the time limit, which `--timeout SECONDS` raises."
    if run.errors:
        return f"The copy did not compile or start, so this shows nothing:\n{_failures(run)}"
    return (
        "The copy was skipped or not found, so this shows nothing. If the value is a part of the "
        f"test's title, give only the file's path to `--test`.\n{fenced(run.ending)}"
    )


def _outcome(experiment: Experiment) -> str:
    run = experiment.changed.run
    unchanged = experiment.unchanged
    fails_anyway = unchanged is not None and bool(unchanged.run.failed)
    if not run.failed:
        return "The copy passes, and the test fails." if fails_anyway else "The test still passes."
    if fails_anyway:
        opening = "The copy fails, but so does the test as it is. The change may not be the cause:"
    elif all(failure.is_assertion for failure in run.failed.values()):
        opening = (
            "An assertion no longer holds. That is the answer, and no error. Its calls may "
            "stop short there. What it expected, and what it got:"
        )
    else:
        opening = "The copy fails with these values. That is the answer, and no error. It said:"
    return f"{opening}\n{_failures(run)}"


def _failures(run: Run) -> str:
    shown = run.failures[:_MOST_FAILURES]
    return "\n".join(fenced(clip(failure.message, _LONGEST_FAILURE)) for failure in shown)


def _comparison(working: WorkingFiles, experiment: Experiment) -> str:
    if experiment.unchanged is None:
        return "It was not compared with the unchanged test, which `rolling trace --test ID` shows."
    other_value = experiment.first_other_value()
    other_call = experiment.first_other_call()
    parts = []
    if other_value:
        parts.append(
            "The first call with other values than in the unchanged test (a time or a random "
            f"value differs in any two runs):\n{_both(working, other_value)}"
        )
    if other_call:
        parts.append(f"Where the two runs first go different ways:\n{_both(working, other_call)}")
    elif experiment.changed.detail is Detail.FUNCTIONS:
        parts.append("Both runs call the same functions. This recorder sees no values.")
    elif other_value:
        parts.append("Both runs call the same functions.")
    else:
        parts.append("No call or value that is shown differs from the unchanged test's.")
    return joined(*parts)


def _both(working: WorkingFiles, difference: CallPair) -> str:
    lines = []
    for label, call in zip(("unchanged:", "changed:  "), difference):
        drawn = call_trees.of_calls(working, _alone(call)) or "(no further call here)"
        lines.append(f"{label} {drawn}")
    return fenced("\n".join(lines))


def _difference_data(difference: CallPair | None) -> dict[str, Any] | None:
    if difference is None:
        return None
    data = {}
    for key, call in zip(("unchanged", "changed"), difference):
        data[key] = traces.call_data(call) if call else None
    return data


def _alone(call: TracedCall | None) -> list[TracedCall]:
    return [replace(call, callees=[])] if call else []
