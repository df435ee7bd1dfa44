"""How the checks went, as the tutor is shown it."""

from __future__ import annotations

from dataclasses import dataclass, field

from rolling.errors import Refusal
from rolling.exercises import checks, verify
from rolling.exercises.bench import Bench, Unfinished
from rolling.exercises.model import Check, NoProof
from rolling.exercises.verify import Outcome
from rolling.repo import worktree
from rolling.text import fenced, joined, listing, tail
from rolling.tutoring.desk import Desk
from rolling.tutoring.opened import Open

_STATUS = {
    "passed": "passed",
    "failed": "FAILED",
    "already-failing": "fails, as it did before the learner began, so it does not count",
    "could-not-run": "COULD NOT RUN: the environment, not the learner's change",
    "timed-out": "TIMED OUT",
}
_HELD = "A change of another shape can be right and still fail a held test. Read it as a signal."


@dataclass
class Report:
    outcomes: list[Outcome] = field(default_factory=list)
    finished: bool = True
    shown: bool = False

    @property
    def passed(self) -> bool:
        return self.finished and bool(self.outcomes) and all(each.ok for each in self.outcomes)

    def text(self, limit: int) -> str:
        if not self.finished:
            headline = "The checks are not finished. Run `rolling verify` to go on with them."
        elif not self.outcomes:
            headline = "There is no check to run here, so nothing is shown to pass."
        else:
            headline = "The checks pass." if self.passed else "The checks do NOT pass."
        room = limit // max(1, sum(not each.ok for each in self.outcomes))
        worst_first = sorted(self.outcomes, key=lambda each: each.ok)
        each_one = [self._describe(each, room) for each in worst_first]
        return joined(headline, *each_one, "Nothing else was run." if self.passed else "")

    def _describe(self, outcome: Outcome, room: int) -> str:
        held = outcome.held and not self.shown
        count = f" ({outcome.tests_passed} passing)" if outcome.tests_passed else ""
        what = "Held test" if held else "Check"
        lines = [f"{what} `{outcome.command[:300]}`: {_STATUS[outcome.status]}{count}."]
        for label, tests in (
            ("Failing", outcome.failed),
            ("Did not run, which is not a pass", outcome.not_run),
            (
                "Not counted, as they failed or wavered before the learner began",
                outcome.already_failing,
            ),
        ):
            if tests:
                lines.append(f"{label}: {listing((test[:150] for test in tests), 5)}.")
        if outcome.status == "could-not-run":
            lines.append("Run the command by hand to see what the environment lacks.")
        lines += [outcome.note] if outcome.note else []
        lines += [_HELD] if held and outcome.status == "failed" else []
        if not outcome.ok and outcome.output.strip():
            lines.append(fenced(tail(outcome.output.strip(), room)))
        return "\n".join(lines)


def shells(desk: Desk, opened: Open) -> list[str]:
    """The map's commands that the person must have agreed to before `run_checks`."""
    if opened.exercise:
        commands = [command.shell for command in opened.exercise.commands.values()]
        return [*commands, *opened.exercise.operations.values()]
    return desk.map.runnable()


def run_checks(desk: Desk, bench: Bench, work: worktree.Snapshot | None) -> Report:
    """`work` is the snapshot of the open exercise. Without one, the lesson's own `check` runs."""
    opened = desk.require_lesson()
    exercise = opened.exercise
    report = Report(shown=bool(exercise and exercise.proof.shown))
    try:
        with bench.resumable():
            if exercise and work:
                report.outcomes.extend(verify.outcomes(bench, exercise, work))
            else:
                report.outcomes.extend(verify.in_place(bench, _lesson_checks(desk, opened)))
    except Unfinished:
        report.finished = False
        return report
    except NoProof as failure:
        raise Refusal(f"The held test could not be put in place. {failure.reason}") from None
    if report.outcomes:
        opened.verified, opened.passed = work.tree if work else "", report.passed
        desk.save()
        lines = [f"{each.status}: {each.command[:300]}" for each in report.outcomes]
        verdict = "passed" if report.passed else "did not pass"
        desk.record(opened.slug, f"checks {verdict}", "\n".join(lines))
    return report


def _lesson_checks(desk: Desk, opened: Open) -> list[Check]:
    calls = desk.lesson(opened.slug).check
    if not calls:
        desk.require_exercise()
    return [checks.from_call(desk.repo, desk.map, call, ["HEAD"], {}) for call in calls]
