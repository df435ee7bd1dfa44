"""Chooses the checks of a task: those that it names, or else those that run its held tests."""

from __future__ import annotations

from dataclasses import replace

from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.running import checks, related
from rolling.exercises.starts.protocol import Start
from rolling.languages.codebase import Codebase
from rolling.maps.model import Map, Task
from rolling.text import listing

_MOST_FILES_LISTED = 3


def checks_for_task(repo: Codebase, map_: Map, task: Task, start: Start) -> list[Check]:
    """Return the checks that prove a task at this start, and later judge the learner's work."""
    # Each call is paired with whether it is held.
    calls = [(call, call in task.expect_fail) for call in task.verify]
    calls += [(call, True) for call in task.held_verify]
    distinct_calls = dict.fromkeys(calls)

    task_checks = []
    for call, held in distinct_calls:
        check = checks.from_call(repo, map_, call, (start.red, start.green), start.moved)
        must_fail = held and call in task.expect_fail
        task_checks.append(replace(check, held=held, must_fail=must_fail))
    if not any(check.held for check in task_checks):
        for check in _checks_for_held_tests(repo, map_, task, start):
            task_checks.append(replace(check, held=True))
    return task_checks


def _checks_for_held_tests(repo: Codebase, map_: Map, task: Task, start: Start) -> list[Check]:
    """Return the checks that run the start's held tests, except those that are unsafe to run."""
    commands = checks.commands_of(map_)
    if start.function and not task.held:
        commands = related.off_services(commands)
    elif task.held and map_.never_run is None:
        # The author chose these tests, which counts for more than a guess that they are unsafe.
        return checks.for_tests(repo, commands, start.held)

    tests = related.SafeTests(repo, commands, map_.destructive_shells, map_.never_run, start.red)
    held_paths = [path for path, entry in start.held.items() if entry]
    safe_checks = tests.checks(held_paths)
    if not safe_checks and tests.unsafe and checks.for_tests(repo, commands, start.held):
        unsafe = tests.unsafe.intersection(held_paths) or tests.unsafe
        listed = listing(sorted(unsafe), _MOST_FILES_LISTED)
        reason = (
            f"Running its tests would run {listed}, which may need a real service "
            "or destroy data. The map's `never-run` says which tests those are."
        )
        raise NoProof(Verdict.DOES_NOT_APPLY, reason)
    return safe_checks
