"""From a run to a pass, a failure or an error."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from evals.harness.case import Case
from evals.harness.play import prompt_of
from evals.harness.record import Run

_REFUSED = "Cannot go on"  # the heading under which `rolling context` reports a fault


@dataclass
class Outcome:
    run: Run
    status: str  # pass, fail, error, or wired: a scripted run that only a real judge could grade
    reasons: list[str] = field(default_factory=list)


def grade(case: Case, run: Run) -> Outcome:
    fault = void(case, run)
    if fault:
        return Outcome(run, "error", [fault])
    try:
        held = [(grader.claim, bool(grader.holds(run))) for grader in case.exact]
    except Exception as error:
        return Outcome(run, "error", [f"a grader broke: {error!r}"])
    if not run.live and run.model == "bad":
        reasons = [f"the bad tutor got past: {claim}" for claim, holds in held if holds]
    else:
        reasons = [claim for claim, holds in held if not holds]
    for criterion in judged(case, run):
        if criterion not in run.verdicts:
            return Outcome(run, "error", [f"the judge has not been asked: {criterion}", *reasons])
        if not run.verdicts[criterion]["met"]:
            reasons.append(f"{criterion} The judge: {run.verdicts[criterion]['reason']}")
    if reasons:
        return Outcome(run, "fail", reasons)
    if run.live or held:
        return Outcome(run, "pass", reasons)
    return Outcome(run, "wired", reasons)


def judged(case: Case, run: Run) -> list[str]:
    """Return the criteria to put to the judge.

    A scripted judge agrees to anything, so it is asked only where nothing else is checked.
    """
    return list(case.judge) if run.live or not case.exact else []


def void(case: Case, run: Run) -> str:
    """Return why this run is no evidence, or "". Most graders pass a tutor that never ran."""
    if run.error:
        return run.error
    if [turn.prompt for turn in run.turns] != list(map(prompt_of, case.turns)):
        return "the case's turns have changed since this run"
    for number, turn in enumerate(run.turns, 1):
        typed = re.match(r"/([\w-]+):(\w+)", turn.prompt)
        if typed and not loaded(run.during(number, number), *typed.groups()):
            return f"the skill {typed[0]} never loaded"
    refusal = run.during(1, 1).received.partition(f"## {_REFUSED}")[2]
    if refusal and _REFUSED not in case.premise:
        return f"the fixture does not hold: {refusal.strip()[:300]}"
    # The tutor finds the code for itself, but the map and the state must be brought to it.
    code = [text for name, text in run.start.items() if re.match(r"tree/(?!\.rolling/)", name)]
    facts = " ".join(" ".join([run.received, *code]).split())
    absent = [fact for fact in case.premise if fact not in facts]
    return f"the fixture does not hold: no sign of {absent}" if absent else ""


def loaded(run: Run, plugin: str, skill: str) -> bool:
    first_lines = (text.partition("\n")[0] for text in run.texts("context"))
    return any(line.endswith(f"/{plugin}/skills/{skill}") for line in first_lines)
