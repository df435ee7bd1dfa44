"""One run from start to finish: play it, have it judged, save it, grade it."""

from __future__ import annotations

import time
from dataclasses import dataclass
from pathlib import Path

from evals.driver import Host
from evals.harness import judge
from evals.harness.case import load
from evals.harness.grade import Outcome, grade, judged, void
from evals.harness.play import play
from evals.harness.purse import Purse
from evals.harness.record import Run


@dataclass
class Runner:
    folder: Path
    purse: Purse
    key: str | None = None  # without one, the tutor and the judge are scripted
    judge_model: str = "opus"

    def fresh(self, run: Run) -> Outcome:
        began = time.monotonic()
        try:
            with Host(key=self.key) as host:
                play(load(run.case), run, host, self.purse)
        except Exception as error:  # the other runs are paid for, and must still be reported
            run.error = f"{type(error).__name__}: {error}"
        run.seconds = time.monotonic() - began
        return self.graded(run)

    def graded(self, run: Run) -> Outcome:
        """Grade a run. A scripted judge never sees a live one, whose saved verdicts then stand."""
        case = load(run.case)
        failure = ""
        if judged(case, run) and run.live == bool(self.key) and not void(case, run):
            try:
                with Host(key=self.key) as host:
                    judge.ask(case.judge, run, host, self.purse, self.judge_model)
            except Exception as error:
                failure = f"the judge failed: {error}"
        run = Run.load(run.save(self.folder, self.key))  # what is graded is what was kept
        return Outcome(run, "error", [failure]) if failure else grade(case, run)
