"""Comparing the test files that were named for each function with those that failed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Comparison:
    function: str
    named: list[str]  # the most direct first
    failing: list[str]

    @property
    def missed(self) -> list[str]:
        return [path for path in self.failing if path not in self.named]

    @property
    def needless(self) -> list[str]:
        return [path for path in self.named if path not in self.failing]


@dataclass(frozen=True)
class Share:
    name: str
    part: int
    whole: int
    aim: float

    @property
    def ok(self) -> bool:
        return self.whole > 0 and self.part / self.whole >= self.aim

    def __str__(self) -> str:
        percent = f" ({self.part / self.whole:.1%})" if self.whole else ""
        return f"{self.name}: {self.part} of {self.whole}{percent}, against {self.aim:.0%}"


def shares(comparisons: Sequence[Comparison]) -> list[Share]:
    """Return the three figures. The first two count pairs of a function and a test file."""
    failing = sum(len(each.failing) for each in comparisons)
    named = sum(len(each.named) for each in comparisons)
    both = failing - sum(len(each.missed) for each in comparisons)
    answered = [each for each in comparisons if each.named]
    first_right = sum(each.named[0] in each.failing for each in answered)
    return [
        Share("Failing files that were named", both, failing, 0.95),
        Share("Named files that fail", both, named, 0.8),
        Share("Functions whose first file fails", first_right, len(answered), 0.9),
    ]


def differences(comparisons: Sequence[Comparison]) -> list[str]:
    """Return a line for each file that was missed, or was named and did not fail."""
    lines = []
    for each in comparisons:
        lines += [f"{each.function}: missed {path}" for path in each.missed]
        for path in each.needless:
            place = each.named.index(path) + 1
            lines.append(f"{each.function}: named {path} in place {place}, which did not fail")
    return lines
