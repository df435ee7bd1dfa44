"""Remembers the optional checks that failed, so that a call which runs fewer cannot pass.

Such a check is run again and not quoted, since its cause may have been fixed outside the tree.
"""

from __future__ import annotations

from typing import Any

from rolling.exercises.proof import Check
from rolling.exercises.running.judge import Outcome, Role, Status
from rolling.exercises.verifying.baseline import Baseline

_KEY = "past failures"


def note(baseline: Baseline, check: Check, outcome: Outcome) -> None:
    """Remember that a check failed on this work, or forget that once it has passed."""
    failures = _stored(baseline)
    if not outcome.ok:
        failures[check.line] = [outcome.role, check.dump()]
    elif outcome.status is not Status.NOT_RUN and check.line in failures:
        del failures[check.line]
    else:
        return
    baseline.remember([_conditions(baseline), failures], _KEY)


def includes(baseline: Baseline, check: Check) -> bool:
    """Say whether a check failed when it last ran on this work."""
    return check.line in _stored(baseline)


def of_wider_tests(baseline: Baseline) -> list[tuple[Role, Check]]:
    """Return the wider checks that failed when they last ran on this work, with their roles."""
    found = []
    for role, stored_check in _stored(baseline).values():
        check = Check.load(stored_check)
        if Role(role).is_wider and check.command in baseline.safe.commands.values():
            found.append((Role(role), check))
    return found


def _stored(baseline: Baseline) -> dict[str, Any]:
    conditions, failures = baseline.recall(_KEY) or ([], {})
    return dict(failures) if conditions == _conditions(baseline) else {}


def _conditions(baseline: Baseline) -> list[str]:
    """Return the tree and the forbidden tests. An old check might run a newly forbidden test."""
    return [baseline.work.tree, *sorted(baseline.safe.unsafe)]
