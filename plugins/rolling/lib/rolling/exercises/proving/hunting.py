"""Chooses the bug for a hunt: a wrong version that a few tests catch, by a wrong result."""

from __future__ import annotations

from dataclasses import replace

from rolling.exercises.proof import NoProof, Strength, Verdict
from rolling.exercises.proving.wrong_runs import Attempt, WrongRuns
from rolling.exercises.running.judge import excuse
from rolling.exercises.starts.protocol import Start
from rolling.languages.results import FailureKind

_MOST_TRIED = 6
_FEW_TESTS = 8  # A bug that more tests catch is too plain, and would leave their files bare.


def with_bug(wrong_runs: WrongRuns) -> tuple[Start, Strength]:
    """Return the start with a bug in its red tree, or raise `NoProof` if none will serve."""
    if not wrong_runs.can_overlay:
        reason = "A hunt needs a test runner that has a recorder, and is not in a container."
        raise NoProof(Verdict.DOES_NOT_APPLY, reason)
    if not any(version.is_natural for version in wrong_runs.versions):
        reason = (
            "The function has no condition, bound or statement to get wrong, or else it may "
            "delete, start a process or use the network, so no bug is made in it."
        )
        raise NoProof(Verdict.DOES_NOT_APPLY, reason)
    start_runs = wrong_runs.start_runs
    for check in wrong_runs.checks:
        green = start_runs.green(check)
        if not green.passed or (green.failed and check.whole_words is not None):
            raise start_runs.reference_failure(green)
        excuse(check, green)

    attempts = _attempts(wrong_runs)
    usable = list(filter(_is_usable, attempts))
    if not usable:
        raise _no_bug_serves(attempts)
    best = min(usable, key=_plainness)
    strength = Strength(len(attempts), sum(attempt.is_caught for attempt in attempts))
    return replace(start_runs.start, red=best.tree, bug=best.version.description), strength


def _attempts(wrong_runs: WrongRuns) -> list[Attempt]:
    """Try the versions that a person might have written, until one makes a good hunt."""
    natural = [version for version in wrong_runs.versions if version.is_natural]
    executed = [version for version in natural if not wrong_runs.is_unrun(version)]
    attempts = []
    for version in executed[:_MOST_TRIED]:
        attempt = wrong_runs.attempt(version)
        if attempt.counts:
            attempts.append(attempt)
            if _is_usable(attempt) and not any(_plainness(attempt)):
                break
    return attempts


def _no_bug_serves(attempts: list[Attempt]) -> NoProof:
    """Return the failure of a hunt in which none of these attempts is usable."""
    if not attempts:
        reason = "Its tests were not seen to run any line in which a bug could be made."
        return NoProof(Verdict.DOES_NOT_APPLY, reason)
    if any(attempt.is_caught for attempt in attempts):
        reason = "The bugs that its tests caught made them hang or break, and gave no wrong result."
        return NoProof(Verdict.DOES_NOT_APPLY, reason)
    return NoProof(Verdict.WEAK, "Its tests caught none of the bugs that were tried in it.")


def _is_usable(attempt: Attempt) -> bool:
    """Say whether a bug makes tests fail on what the code does, and does not hang them."""
    if not attempt.is_caught or any(run.timed_out for run in attempt.runs):
        return False
    return {failure.kind for failure in attempt.failures} == {FailureKind.BEHAVIOUR}


def _plainness(attempt: Attempt) -> tuple[bool, int]:
    """Rank a bug by how soon it would be found. A crash's traceback leads straight to it."""
    only_crashes = all(failure.is_crash for failure in attempt.failures)
    return only_crashes, max(0, len(attempt.failures) - _FEW_TESTS)
