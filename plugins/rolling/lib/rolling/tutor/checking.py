"""Running the open lesson's checks, and recording how they went."""

from __future__ import annotations

from dataclasses import dataclass, field

from rolling.errors import Refusal
from rolling.exercises import branch, checks, ownership, verify
from rolling.exercises.checker import Checker, Unfinished
from rolling.exercises.judge import Outcome, Role, Status
from rolling.exercises.proof import NoProof
from rolling.git import worktree
from rolling.tutor.workspace import Workspace


@dataclass
class Report:
    outcomes: list[Outcome] = field(default_factory=list)
    finished: bool = True
    shown: bool = False  # the deciding test is in the tree

    @property
    def passed(self) -> bool:
        """Other tests can take a pass away, but cannot give one."""
        required = any(each.role in (Role.TASK, Role.OWN) for each in self.outcomes)
        return self.finished and required and all(each.ok for each in self.outcomes)

    @property
    def ran(self) -> list[Outcome]:
        return [each for each in self.outcomes if each.status is not Status.NOT_RUN]

    @property
    def checks(self) -> list[Outcome]:
        """What was asked for, and whatever else stands in the way of a pass."""
        return [each for each in self.ran if not (each.role.is_wider and each.ok)]


def work_to_check(workspace: Workspace) -> worktree.Snapshot | None:
    """None for a lesson with no exercise."""
    if not (exercise := workspace.require_lesson().exercise):
        return None
    if exercise.drafting:
        advice = "`rolling seal` runs its test both ways, and /rolling:cancel discards it."
        raise Refusal("The exercise is still a draft.", advice)
    work = branch.work(workspace.repo, exercise)
    worktree.require_settled(workspace.repo)
    ownership.require_unsolved(workspace.repo, exercise)
    return work


def shells(workspace: Workspace) -> list[str]:
    """The map's commands that the person must have agreed to before `run`."""
    exercise = workspace.require_lesson().exercise
    if not exercise:
        return workspace.map.runnable()
    return [*(each.shell for each in exercise.commands.values()), *exercise.operations.values()]


def run(workspace: Workspace, checker: Checker, work: worktree.Snapshot | None) -> Report:
    """Without `work`, the lesson's own `check` runs."""
    opened = workspace.require_lesson()
    if not work and (calls := workspace.lesson(opened.slug).check):
        own = [checks.from_call(workspace.repo, workspace.map, c, ["HEAD"], {}) for c in calls]
        report, outcomes = Report(), verify.in_place(checker, own)
    else:
        _, exercise = workspace.require_exercise()
        assert work
        report = Report(shown=exercise.proof.shown)
        outcomes = verify.outcomes(checker, exercise, work)
    try:
        with checker.resumable():
            report.outcomes.extend(outcomes)
    except Unfinished:
        report.finished = False
    except NoProof as failure:
        raise Refusal(f"The held test could not be put in place. {failure.reason}") from None
    if report.finished and report.checks:
        opened.verified, opened.passed = work.tree if work else "", report.passed
        workspace.save()
        lines = [f"{each.status}: {each.command[:300]}" for each in report.checks]
        verdict = "passed" if report.passed else "did not pass"
        workspace.record(opened.slug, f"checks {verdict}", "\n".join(lines))
    return report
