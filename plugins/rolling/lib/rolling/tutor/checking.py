"""Running the open lesson's checks, and recording how they went."""

from __future__ import annotations

from dataclasses import dataclass, field

from rolling.errors import Refusal
from rolling.exercises import branch, checks, ownership, verify
from rolling.exercises.checker import Checker, Unfinished
from rolling.exercises.judge import Outcome, Role, Status
from rolling.exercises.model import Exercise
from rolling.exercises.proof import NoProof
from rolling.exercises.tickets import own_tests
from rolling.git import worktree
from rolling.learner.evidence import Deed
from rolling.tutor import finishing, tickets
from rolling.tutor.workspace import Workspace


@dataclass
class Report:
    outcomes: list[Outcome] = field(default_factory=list)
    finished: bool = True
    shown: bool = False  # the deciding test is in the tree
    unchanged: bool = False  # the learner has written nothing
    own: own_tests.OwnTests | None = None  # of a ticket
    missed_companions: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        """Other tests can take a pass away. They give one only to a ticket, which has no check."""
        required = any(each.role in (Role.TASK, Role.OWN) for each in self.outcomes)
        if self.own:
            required = not self.unchanged and any(o.status is Status.PASSED for o in self.outcomes)
        return self.finished and required and all(each.ok for each in self.outcomes)

    @property
    def ran(self) -> list[Outcome]:
        return [each for each in self.outcomes if each.status is not Status.NOT_RUN]

    @property
    def checks(self) -> list[Outcome]:
        """What was asked for, and whatever else stands in the way of a pass."""
        return [each for each in self.ran if not (each.role.is_wider and each.ok)]


def work_to_check(workspace: Workspace) -> tuple[Exercise, worktree.Snapshot] | None:
    """None for a lesson with no exercise."""
    opened = workspace.require_lesson()
    if opened.ticket:
        found = tickets.look(workspace, opened.ticket)
        return found.exercise, found.snapshot
    if not (exercise := opened.exercise):
        return None
    if exercise.drafting:
        advice = "`rolling seal` runs its test both ways, and /rolling:cancel discards it."
        raise Refusal("The exercise is still a draft.", advice)
    work = branch.work(workspace.repo, exercise)
    worktree.require_settled(workspace.repo)
    ownership.require_unsolved(workspace.repo, exercise)
    return exercise, work


def shells(workspace: Workspace) -> list[str]:
    """The map's commands that the person must have agreed to before `run`."""
    opened = workspace.require_lesson()
    task = opened.task
    own = [*(c.shell for c in task.commands.values()), *task.operations.values()] if task else []
    return own if opened.exercise else own + workspace.map.runnable()


def run(
    workspace: Workspace, checker: Checker, subject: tuple[Exercise, worktree.Snapshot] | None
) -> Report:
    """With no `subject`, the lesson's own `check` runs."""
    opened, report = workspace.require_lesson(), Report()
    if not subject and (calls := workspace.lesson(opened.slug).check):
        own = [checks.from_call(workspace.repo, workspace.map, c, ["HEAD"], {}) for c in calls]
        outcomes, work = verify.in_place(checker, own), None
    else:
        if not subject:
            workspace.require_exercise()
        assert subject
        exercise, work = subject
        report.shown, report.unchanged = exercise.proof.shown, not work.changes

        def midway() -> None:
            if opened.ticket:
                report.own = own_tests.judge(checker, *subject)

        if opened.ticket:
            report.own = own_tests.OwnTests(own_tests.OwnVerdict.NOT_RUN)
            report.missed_companions = tickets.missed_companions(
                workspace, opened.ticket, work.changes
            )
        outcomes = verify.outcomes(checker, exercise, work, midway)
    try:
        with checker.resumable():
            report.outcomes.extend(outcomes)
    except Unfinished:
        report.finished = False
    except NoProof as failure:
        what = (
            "The change could not be taken out"
            if opened.ticket
            else "The held test could not be put in place"
        )
        raise Refusal(f"{what}. {failure.reason}") from None
    if subject and opened.ticket:
        used = [each.command for each in report.outcomes]
        idle = (
            one.shell
            for key, one in subject[0].commands.items()
            if not (one.runner or "test" in key)
        )
        report.outcomes += [
            Outcome.skipped(Role.ALSO, shell, "It is not among the map's `also-verify`.")
            for shell in idle
            if not any(line.startswith(shell) for line in used)
        ]
    if report.finished and (report.checks or report.passed):
        _record(workspace, report, work)
    return report


def _record(workspace: Workspace, report: Report, work: worktree.Snapshot | None) -> None:
    opened = workspace.require_lesson()
    opened.verified, opened.passed = work.tree if work else "", report.passed
    if work and report.passed and not finishing.was_helped(workspace, opened, work.changes):
        opened.unaided = work.tree
    workspace.save()
    lines = list(dict.fromkeys(f"{each.status}: {each.command[:300]}" for each in report.checks))
    lines += [f"own tests: {report.own.verdict}"] if report.own else []
    verdict = "passed" if report.passed else "did not pass"
    workspace.record(opened.slug, Deed.CHECKED, verdict, "\n".join(lines))
