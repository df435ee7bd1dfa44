"""Checks a lesson's `flow` against the code: its test must exist, pass, and call its steps."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from rolling import json_objects
from rolling.errors import Refusal
from rolling.exercises.proving.prover import Prover
from rolling.exercises.running import checks
from rolling.exercises.running.recorder import Recorder, TracedTest
from rolling.exercises.running.safe_tests import SafeTests, off_services
from rolling.maps.model import Lesson
from rolling.recording import calls, lesson_flows
from rolling.recording.reach import Reach
from rolling.recording.working_files import WorkingFiles
from rolling.system import files
from rolling.text import error_line
from rolling.tracing import naming, tracer

# A test's name is the last part of its id, before any case that follows a bracket or a slash.
_BEFORE_OWN_NAME = re.compile(r".*(::| > )")
_CASE = re.compile(r"[\[/].*")


@dataclass
class ProvenFlow:
    lesson: str
    test: str
    fault: str = ""  # why the test gave no trace
    not_taken: list[str] = field(default_factory=list)  # the lesson's `steps` that were not called
    # For a lesson with no `steps`, the functions that it names and that were not called.
    not_reached: list[str] = field(default_factory=list)
    was_run: bool = True  # false if no recorder can follow the test

    @property
    def holds(self) -> bool:
        return not self.fault and not self.not_taken


def faults(reach: Reach, lesson: Lesson) -> Iterator[tuple[str, str]]:
    """Yield a (frontmatter key, fault) for each fault in a flow that needs no run to find."""
    if lesson.steps and not lesson.flow:
        yield "steps", "`steps` are those of a test. Name it in `flow`."
    if lesson.flow:
        fault = _test_fault(reach, lesson.flow)
        if fault:
            yield "flow", fault
    for step in lesson.steps:
        if not reach.working.defines(step):
            yield "steps", f"The step `{step}` is not in the code. Correct it, or take it out."


def proven(prover: Prover, lesson: Lesson) -> ProvenFlow:
    """Run a lesson's flow on the committed code, and see which of its steps the run takes."""
    result = ProvenFlow(lesson.slug, lesson.flow)
    try:
        called = _functions_called(prover, lesson.flow)
    except Refusal as refusal:
        result.fault = refusal.cause
        return result
    if called is None:
        result.was_run = False
        return result
    missing = [function for function in lesson_flows.functions(lesson) if function not in called]
    result.not_taken = [function for function in missing if function in lesson.steps]
    if not lesson.steps:
        result.not_reached = list(filter(WorkingFiles(prover.repo.root).function, missing))
    return result


def _functions_called(prover: Prover, test: str) -> list[str] | None:
    """Return what a test calls, or None if it has no recorder. Refuse unless it passes.

    The result is cached with the proofs, so that the next call can continue if this one runs out of
    time.
    """
    repo = prover.repo
    map_ = prover.map
    key = json.dumps([repo.head(), test, map_.commands, map_.roots, map_.runners])
    file = prover.cache_folder / f"flow-{hashlib.sha1(key.encode()).hexdigest()}.json"
    if prover.reuse and "called" in json_objects.read(file):
        return list(json_objects.read(file)["called"])

    commands = off_services(checks.commands_of(map_))
    safe = SafeTests(repo, commands, map_.destructive_shells, map_.never_run, repo.head())
    recorder = Recorder(prover.check_runner, Reach(repo, map_.never_run), safe)
    with prover.check_runner.swapping_trees(repo.head(), committed=True):
        _, traced = tracer.of_test(recorder, test)
    if traced is None:
        return None
    _require_whole_pass(traced)
    called = sorted({call.function for _, call in calls.flattened(traced.calls)})
    files.write(file, json.dumps({"called": called}))
    return called


def _test_fault(reach: Reach, test: str) -> str:
    try:
        path = naming.test_file(reach, test)
    except Refusal as refusal:
        return f"{refusal.cause} {refusal.advice}"
    name = _BEFORE_OWN_NAME.sub("", test)
    if " " in name or test == path:
        # A title may be built at run time, so also look for it in the recording.
        recorded = reach.recording.tests_of(path) if path in reach.recording.files else []
        is_there = test == path or name in reach.working.text(path).replace("\\", "")
        is_there = is_there or any(each.id == test and reach.is_fresh(path) for each in recorded)
    else:
        name = _CASE.sub("", name).rpartition(".")[2]
        is_there = bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", reach.working.text(path)))
    return "" if is_there else f"`{path}` has no test `{name}`, which `flow` names."


def _require_whole_pass(traced: TracedTest) -> None:
    run = traced.run
    if run.timed_out:
        raise Refusal("It was stopped at its time limit.")
    if run.failures:
        raise Refusal(f"It fails: {error_line(run.failures[0].message)}")
    if not run.passed:
        raise Refusal("It did not run.")
    if traced.is_cut:
        raise Refusal("It makes more calls than are recorded. Name a smaller test.")
