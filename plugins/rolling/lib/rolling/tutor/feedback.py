"""How the checks went, as the tutor is shown it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from rolling.errors import Refusal
from rolling.exercises import checks, verify
from rolling.exercises.check_runner import CheckRunner, Unfinished
from rolling.exercises.judge import Outcome, Role, Status
from rolling.exercises.model import Check, NoProof
from rolling.git import worktree
from rolling.text import clip, fenced, joined, listing, tail
from rolling.tutor.open_lesson import Open
from rolling.tutor.workspace import Workspace

_STATUS = {
    Status.PASSED: "passed",
    Status.FAILED: "FAILED",
    Status.ALREADY_FAILING: "fails without the learner's change too, so it does not count",
    Status.COULD_NOT_RUN: "COULD NOT RUN: the environment, not the learner's change",
    Status.TIMED_OUT: "TIMED OUT",
}
_WIDER = {Role.RELATED: "Related tests", Role.SUITE: "The rest of the suite"}
_GATE = (
    "Its exit code is not counted: it fails though every test passes, whatever the learner does."
)
_EXCUSED = "Not counted, as they waver, or fail at the start or with the reference too"
_HELD = "A change of another shape can be right and still fail a held test. Read it as a signal."


@dataclass
class Report:
    outcomes: list[Outcome] = field(default_factory=list)
    finished: bool = True
    shown: bool = False

    @property
    def passed(self) -> bool:
        """Other tests can take a pass away, but cannot give one."""
        required = any(each.role in (Role.TASK, Role.OWN) for each in self.outcomes)
        return self.finished and required and all(each.ok for each in self.outcomes)

    @property
    def checks(self) -> list[Outcome]:
        """What was asked for, and whatever else stands in the way of a pass."""
        return [each for each in self._ran if each.role not in _WIDER or not each.ok]

    @property
    def _ran(self) -> list[Outcome]:
        return [each for each in self.outcomes if each.status is not Status.NOT_RUN]

    @property
    def _skipped(self) -> list[Outcome]:
        return [each for each in self.outcomes if each.status is Status.NOT_RUN]

    def data(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "unfinished": not self.finished,
            "checks": [asdict(each) for each in self.checks],
            "wider": [asdict(each) for each in self._ran if each.role in _WIDER],
            "not_run": [
                {"role": each.role, "command": each.command, "reason": each.note}
                for each in self._skipped
            ],
        }

    def text(self, limit: int) -> str:
        failing = [each for each in self.outcomes if not each.ok]
        if not self.finished:
            headline = "The checks are not finished. Run `rolling verify` to go on with them."
        elif not self.passed and not failing:
            headline = "There is no check to run here, so nothing is shown to pass."
        else:
            headline = "The checks pass." if self.passed else "The checks do NOT pass."
        room = limit // max(1, len(failing))
        worst_first = sorted(self.checks, key=lambda each: each.ok)
        return joined(
            headline,
            *(self._describe(each, room) for each in worst_first),
            *map(self._summary, _WIDER),
            clip("\n".join(map(_not_run, self._skipped)), 1200),
            "Nothing else was run." if self.passed else "",
        )

    def _summary(self, role: Role) -> str:
        """The runs of one kind that found nothing, however many they are."""
        ran = [each for each in self._ran if each.role is role and each.ok]
        commands = listing((f"`{each.command[:150]}`" for each in ran), 3)
        count = sum(each.tests_passed for each in ran)
        excused = [test for each in ran for test in each.already_failing]
        excused += [f"`{each.command}`" for each in ran if each.status is Status.ALREADY_FAILING]
        lines = [
            f"{_WIDER[role]}, {commands}: no new failure" + f" ({count} passing)" * bool(count)
        ]
        lines += [f"{_EXCUSED}: {listing((test[:150] for test in excused), 5)}"] if excused else []
        return ".\n".join(lines) + "." if ran else ""

    def _describe(self, outcome: Outcome, room: int) -> str:
        held = outcome.held and not self.shown
        count = f" ({outcome.tests_passed} passing)" if outcome.tests_passed else ""
        what = "Held test" if held else _WIDER.get(outcome.role, "Check")
        lines = [f"{what} `{outcome.command[:300]}`: {_STATUS[outcome.status]}{count}."]
        for label, tests in (
            ("Failing", outcome.failed),
            ("Did not run, which is not a pass", outcome.not_run),
            (_EXCUSED, outcome.already_failing),
        ):
            if tests:
                lines.append(f"{label}: {listing((test[:150] for test in tests), 5)}.")
        if outcome.status is Status.COULD_NOT_RUN:
            lines.append("Run the command by hand to see what the environment lacks.")
        lines += [outcome.note] if outcome.note else []
        lines += [_GATE] if outcome.gate_excused else []
        lines += [_HELD] if held and outcome.status is Status.FAILED else []
        if not outcome.ok and outcome.output.strip():
            lines.append(fenced(tail(outcome.output.strip(), room)))
        return "\n".join(lines)


def _not_run(outcome: Outcome) -> str:
    what = f"`{outcome.command[:150]}`. " if outcome.command else ""
    return f"Not run: {what}{outcome.note}"


def shells(desk: Workspace, opened: Open) -> list[str]:
    """The map's commands that the person must have agreed to before `run_checks`."""
    if opened.exercise:
        commands = [command.shell for command in opened.exercise.commands.values()]
        return [*commands, *opened.exercise.operations.values()]
    return desk.map.runnable()


def run_checks(desk: Workspace, bench: CheckRunner, work: worktree.Snapshot | None) -> Report:
    """`work` is the snapshot of the open exercise. Without one, the lesson's own `check` runs."""
    opened = desk.require_lesson()
    exercise = opened.exercise
    report = Report(shown=bool(exercise and exercise.proof.shown))
    try:
        with bench.resumable():
            if exercise and work:
                memory = desk.state.worktree / "compared.json"
                report.outcomes.extend(verify.outcomes(bench, exercise, work, memory))
            else:
                report.outcomes.extend(verify.in_place(bench, _lesson_checks(desk, opened)))
    except Unfinished:
        report.finished = False
        return report
    except NoProof as failure:
        raise Refusal(f"The held test could not be put in place. {failure.reason}") from None
    if report.checks:
        opened.verified, opened.passed = work.tree if work else "", report.passed
        desk.save()
        lines = [f"{each.status.value}: {each.command[:300]}" for each in report.checks]
        verdict = "passed" if report.passed else "did not pass"
        desk.record(opened.slug, f"checks {verdict}", "\n".join(lines))
    return report


def _lesson_checks(desk: Workspace, opened: Open) -> list[Check]:
    calls = desk.lesson(opened.slug).check
    if not calls:
        desk.require_exercise()
    return [checks.from_call(desk.repo, desk.map, call, ["HEAD"], {}) for call in calls]
