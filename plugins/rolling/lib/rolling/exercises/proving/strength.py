"""Measures how many wrong answers an exercise's checks reject, and what they leave unchecked."""

from __future__ import annotations

from rolling.exercises.proof import Strength
from rolling.exercises.proving import defects
from rolling.exercises.proving.wrong_runs import Attempt, WrongRuns
from rolling.languages.wrong_versions import WrongVersion

MOST_RUNS = 8
_MOST_SECONDS = 30  # A rebuild's empty body and constants are tried however long they take.
_MOST_UNCHECKED = 5


def measure(wrong_runs: WrongRuns, most_runs: int) -> Strength:
    """Run the most telling wrong versions that there is time for."""
    if wrong_runs.is_out_of_reach():
        return Strength()
    is_rebuild = bool(wrong_runs.start_runs.start.function)
    attempts: list[Attempt] = []
    for version in wrong_runs.versions:
        if wrong_runs.is_unrun(version):
            continue
        decides_verdict = is_rebuild and defects.is_lazy(version)
        has_time = decides_verdict or wrong_runs.seconds < _MOST_SECONDS
        if not has_time or wrong_runs.runs_made + len(wrong_runs.checks) > most_runs:
            continue
        attempt = wrong_runs.attempt(version)
        if not attempt.counts:
            continue
        attempts.append(attempt)
        if decides_verdict and not attempt.is_caught:
            return Strength(len(attempts), len(attempts) - 1, [_point(version)], is_weak=True)

    missed = [attempt.version for attempt in attempts if not attempt.is_caught]
    unrun = _unrun_points(wrong_runs)[:_MOST_UNCHECKED]
    unchecked = [*map(_point, missed), *unrun]
    tried = len(attempts) + len(unrun)
    small = sum(not defects.is_lazy(attempt.version) for attempt in attempts)
    return Strength(tried, len(attempts) - len(missed), unchecked[:_MOST_UNCHECKED], small=small)


def _unrun_points(wrong_runs: WrongRuns) -> list[str]:
    """Describe each block that no test executes. Leaving it out needs no run to go uncaught."""
    points = []
    for path in wrong_runs.wanted.lines:
        unrun = wrong_runs.wanted.without_logging(path, wrong_runs.unrun(path))
        for line in unrun:
            if line - 1 not in unrun:
                dropped = wrong_runs.wanted.describe_dropped(path, line)
                points.append(f"{dropped}, since none of those tests gets there")
    return points


def _point(version: WrongVersion) -> str:
    return f"in `{version.symbol}`, {version.description}"
