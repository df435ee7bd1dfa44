"""Running the open lesson's checks, and recording how they went."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rolling.errors import Refusal
from rolling.exercises.branches import ownership
from rolling.exercises.proof import NoProof
from rolling.exercises.running import checks
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.exercises.running.judge import Outcome, Role, Status
from rolling.exercises.verifying import verify
from rolling.exercises.verifying.baseline import Baseline
from rolling.exercises.verifying.plan import CheckPlan
from rolling.git import trees, worktree
from rolling.languages.codebase import Codebase
from rolling.learner.evidence import EntryKind
from rolling.text import short
from rolling.tickets import own_tests
from rolling.tickets.model import Ticket
from rolling.tickets.own_tests import OwnTests, OwnVerdict
from rolling.tutor import finishing, tickets
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.stack import LessonStack


class Submission(NamedTuple):
    plan: CheckPlan
    work: worktree.Snapshot


@dataclass
class Report:
    outcomes: list[Outcome] = field(default_factory=list)
    finished: bool = True
    shown: bool = False  # the deciding test is in the tree
    unchanged: bool = False  # the learner has written nothing
    own: OwnTests | None = None  # of a ticket
    missed_companions: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        """Other tests can take a pass away. They give one only to a ticket, which has no check."""
        required = any(each.role in (Role.TASK, Role.OWN) for each in self.ran)
        if self.own:
            required = not self.unchanged and any(o.status is Status.PASSED for o in self.tests)
        return self.finished and required and all(each.ok for each in self.outcomes)

    @property
    def ran(self) -> list[Outcome]:
        return [each for each in self.outcomes if each.status is not Status.NOT_RUN]

    @property
    def tests(self) -> list[Outcome]:
        """The runs that were of tests, and not of a linter or the like."""
        return [each for each in self.ran if each.role is not Role.ALSO or each.tests_passed]

    @property
    def checks(self) -> list[Outcome]:
        """What was asked for, and whatever else stands in the way of a pass."""
        return [each for each in self.ran if not (each.role.is_wider and each.ok)]


def work_to_check(repo: Codebase, catalog: Catalog, stack: LessonStack) -> Submission | None:
    """None for a lesson with no exercise."""
    opened = stack.require_lesson()
    if opened.ticket:
        found = tickets.current_work(repo, catalog.map, stack, opened.ticket)
        return Submission(found.plan, found.snapshot)
    if not (exercise := opened.exercise):
        return None
    advice = "`rolling seal` runs its test both ways, and /rolling:cancel discards it."
    plan = CheckPlan.of(exercise, exercise.require_proof(advice))
    work = stack.snapshot(exercise)
    worktree.require_settled(repo)
    ownership.require_unsolved(repo, exercise)
    with suppress(Refusal):  # tests that the map has come to forbid are not run either
        if (forbidden := catalog.map.never_run) is not None:
            plan = replace(plan, never_run=[*(plan.never_run or []), *forbidden])
    return Submission(plan, work)


def shells(catalog: Catalog, stack: LessonStack) -> list[str]:
    """The map's commands that the person must have agreed to before `run`."""
    opened = stack.require_lesson()
    task = opened.assignment
    own = [*(c.shell for c in task.commands.values()), *task.operations.values()] if task else []
    return own if opened.exercise else own + catalog.map.runnable()


def run(
    catalog: Catalog, learner: Learner, check_runner: CheckRunner, subject: Submission | None
) -> Report:
    """With no `subject`, the lesson's own `check` runs."""
    if not subject:
        report = _of_lesson(catalog, learner.stack, check_runner)
    elif ticket := learner.stack.require_lesson().ticket:
        report = _of_ticket(check_runner, ticket, subject)
    else:
        report = Report(shown=subject.plan.shown, unchanged=not subject.work.changes)
        outcomes = verify.outcomes(check_runner, *subject)
        _collect(report, check_runner, outcomes, "The held test could not be put in place")
    if report.finished and (report.checks or report.passed):
        _record(learner, report, _as_left(check_runner, subject.work) if subject else None)
    return report


def _as_left(check_runner: CheckRunner, work: worktree.Snapshot) -> worktree.Snapshot:
    """Return the work with the generated files as the commands rewrote them."""
    rewritten = trees.entries(check_runner.repo, work.tree, check_runner.regenerated)
    now = trees.as_added(check_runner.repo, list(rewritten))
    return replace(work, tree=trees.edited(check_runner.repo, work.tree, now)) if now else work


def _of_lesson(catalog: Catalog, stack: LessonStack, check_runner: CheckRunner) -> Report:
    if not (calls := catalog.lesson(stack.require_lesson().slug).check):
        stack.require_exercise()  # which refuses, and says how to begin one
    own = [checks.from_call(check_runner.repo, catalog.map, call, ["HEAD"], {}) for call in calls]
    _collect(
        report := Report(),
        check_runner,
        verify.in_place(check_runner, own),
        "They could not be run",
    )
    return report


def _of_ticket(check_runner: CheckRunner, ticket: Ticket, subject: Submission) -> Report:
    report = Report(unchanged=not subject.work.changes, own=OwnTests(OwnVerdict.NOT_RUN))
    report.missed_companions = tickets.missed_companions(
        check_runner.repo, ticket, subject.work.changes
    )

    def judge_own_tests(baseline: Baseline) -> None:
        report.own = own_tests.judge(baseline)

    outcomes = verify.outcomes(check_runner, *subject, before_wider_checks=judge_own_tests)
    _collect(report, check_runner, outcomes, "The change could not be taken out")
    used = [each.command for each in report.outcomes]
    for key, command in subject.plan.commands.items():
        is_test = command.runner or "test" in key
        if not is_test and not any(line.startswith(command.shell) for line in used):
            why = "It is not among the map's `also-verify`."
            report.outcomes.append(Outcome.skipped(Role.ALSO, command.shell, why))
    return report


def _collect(
    report: Report, check_runner: CheckRunner, outcomes: Iterator[Outcome], if_stuck: str
) -> None:
    """As many as there is time for."""
    try:
        with check_runner.resumable():
            report.outcomes.extend(outcomes)
    except Unfinished:
        report.finished = False
    except NoProof as failure:
        raise Refusal(f"{if_stuck}. {failure.reason}") from None


def _record(learner: Learner, report: Report, work: worktree.Snapshot | None) -> None:
    opened = learner.stack.require_lesson()
    opened.verified, opened.passed = work.tree if work else "", report.passed
    if work and report.passed and not finishing.was_helped(learner.state, opened, work.changes):
        opened.unaided = work.tree
    learner.stack.save()
    lines = list(
        dict.fromkeys(f"{each.status}: {short(each.command, 300)}" for each in report.checks)
    )
    lines += [f"own tests: {report.own.verdict}"] if report.own else []
    verdict = "passed" if report.passed else "did not pass"
    learner.record(opened.slug, EntryKind.CHECKED, verdict, "\n".join(lines))
