"""What a case is made of."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from evals import PROJECT
from evals.driver import Step
from evals.harness.record import Run
from evals.harness.stage import Coding, Seed


@dataclass(frozen=True)
class Grader:
    claim: str
    holds: Callable[[Run], object]

    def __invert__(self) -> Grader:
        return Grader(f"not: {self.claim}", lambda run: not self.holds(run))

    def at(self, turn: int, last: int = 0) -> Grader:
        """Look only at this turn, or from it to `last`, and at the world as it stood then."""
        span = f"{turn} to {last}" if last else str(turn)
        claim = f"turn {span}: {self.claim}"
        return Grader(claim, lambda run: self.holds(run.during(turn, last or turn)))


@dataclass(frozen=True)
class Case:
    seed: Seed
    turns: Sequence[str | Coding]
    good: Sequence[Step]  # a scripted tutor's replies; a string or a function ends a turn
    bad: Sequence[Step] = ()  # one that fails every exact grader
    premise: Sequence[str] = ()  # in the code or in what the tutor received, or the run is void
    exact: Sequence[Grader] = ()
    judge: Sequence[str] = ()
    answer: str = ""  # what the learner types into the question tool, which is withheld without it
    name: str = ""


def names() -> list[str]:
    return sorted(file.parent.name for file in (PROJECT / "evals/cases").glob("*/case.py"))


def load(name: str) -> Case:
    case: Case = importlib.import_module(f"evals.cases.{name}.case").CASE
    return replace(case, name=name)
