"""Chooses a task's checks: the commands that it names, or else commands for its held tests."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import replace

from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.proving import choosing_tests
from rolling.exercises.proving.choosing_tests import ChosenTests
from rolling.exercises.running import checks
from rolling.exercises.running.check_runner import CheckRunner
from rolling.exercises.running.recorder import Recorder
from rolling.exercises.running.safe_tests import SafeTests, off_services
from rolling.exercises.starts.protocol import Start
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.maps.model import Map, Task
from rolling.recording.reach import Reach
from rolling.text import listing

_MOST_FILES_LISTED = 3


def attempts(
    check_runner: CheckRunner, map_: Map, reach: Reach, task: Task, start: Start
) -> list[tuple[Start, list[Check]]]:
    """Return the attempts to make at proving a start, quickest first.

    Each attempt is a pair: the start with its held tests filled in, and the checks to run. The same
    checks later judge the learner's work.
    """
    repo = check_runner.repo
    named = _named_checks(repo, map_, task, start)
    if any(check.held for check in named):
        return [(start, named)]
    commands = checks.commands_of(map_)
    if task.held and map_.never_run is None:
        # The author chose these tests, which overrides our guess that they are unsafe.
        return [(start, named + _held(checks.for_tests(repo, commands, start.held)))]

    toolkit_chooses_tests = bool(start.function) and not task.held
    if toolkit_chooses_tests:
        commands = off_services(commands)
    safe = SafeTests(repo, commands, map_.destructive_shells, map_.never_run, start.red)
    recorder = Recorder(check_runner, reach, safe)
    if toolkit_chooses_tests:
        limits = choosing_tests.FOR_HUNT if task.hunt else choosing_tests.FOR_REBUILD
        choices = choosing_tests.for_function(recorder, start.function, limits)
        start = replace(start, failing_today=choosing_tests.failing(reach, start.function))
    elif task.fix and start.has_reference:
        choices = choosing_tests.for_change(recorder.selection, start)
    else:
        choices = [ChosenTests([path for path, entry in start.held.items() if entry])]

    found: list[tuple[Start, list[Check]]] = []
    for choice in choices:
        chosen = start
        if toolkit_chooses_tests:
            chosen = replace(start, held=dict(trees.entries(repo, start.red, choice.paths)))
        attempt = (chosen, deepcopy(named) + _held(choice.checks(recorder.selection)))
        if attempt not in found:
            found.append(attempt)
    first_start, first_checks = found[0]
    if len(first_checks) == len(named):
        _refuse_if_unsafe(safe, first_start)
    return found


def _named_checks(repo: Codebase, map_: Map, task: Task, start: Start) -> list[Check]:
    # Each call is paired with whether it is held.
    calls = [(call, call in task.expect_fail) for call in task.verify]
    calls += [(call, True) for call in task.held_verify]
    named = []
    for call, held in dict.fromkeys(calls):
        check = checks.from_call(repo, map_, call, (start.red, start.green), start.moved)
        must_fail = held and call in task.expect_fail
        named.append(replace(check, held=held, must_fail=must_fail))
    return named


def _held(task_checks: list[Check]) -> list[Check]:
    return [replace(check, held=True) for check in task_checks]


def _refuse_if_unsafe(safe: SafeTests, start: Start) -> None:
    """Raise `NoProof` if a start has no check only because its tests must never be run."""
    if safe.unsafe and checks.for_tests(safe.repo, safe.commands, start.held):
        unsafe = safe.unsafe.intersection(start.held) or safe.unsafe
        listed = listing(sorted(unsafe), _MOST_FILES_LISTED)
        reason = (
            f"Running its tests would run {listed}, which may need a real service "
            "or destroy data. The map's `never-run` says which tests those are."
        )
        raise NoProof(Verdict.DOES_NOT_APPLY, reason)
