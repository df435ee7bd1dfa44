"""What every benchmark shares: a row of results, and timing that survives a noisy machine."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    name: str
    value: float
    budget: float  # the largest value that passes
    unit: str  # such as "s", "MB" or "times"
    baseline: str = ""  # what a ratio or a budget is relative to, with its own figure

    @property
    def ok(self) -> bool:
        return self.value <= self.budget


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def interleaved(actions: Mapping[str, Callable[[], object]], rounds: int = 9) -> dict[str, float]:
    """Return each action's median seconds. Taking turns spreads any load over all of them."""
    times: dict[str, list[float]] = {name: [] for name in actions}
    for _ in range(rounds + 1):
        for name, action in actions.items():
            times[name].append(seconds(action))
    # The first round is a warm-up.
    return {name: statistics.median(laps[1:]) for name, laps in times.items()}


def median(action: Callable[[], object], rounds: int = 9) -> float:
    return interleaved({"only": action}, rounds)["only"]
