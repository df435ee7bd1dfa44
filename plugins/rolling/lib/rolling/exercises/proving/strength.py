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
    is_rebuild = bool(wrong_runs.start_runs.start.function)
    attempts: list[Attempt] = []
    unrun: dict[tuple[str, int], WrongVersion] = {}
    for version in wrong_runs.versions:
        if wrong_runs.is_unrun(version):
            unrun.setdefault((version.path, version.line), version)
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
    unrun_versions = list(unrun.values())[:_MOST_UNCHECKED]
    unchecked = [_point(version) for version in missed]
    unchecked += [f"{_point(version)}, since no test gets there" for version in unrun_versions]
    tried = len(attempts) + len(unrun_versions)
    return Strength(tried, len(attempts) - len(missed), unchecked[:_MOST_UNCHECKED])


def _point(version: WrongVersion) -> str:
    return f"in `{version.symbol}`, {version.description}"
