"""Running the open lesson's checks, and recording how they went."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rolling.errors import Refusal
from rolling.exercises import uncalled
from rolling.exercises.branches import ownership
from rolling.exercises.model import Exercise
from rolling.exercises.places import Place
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
from rolling.recording.reach import Reach
from rolling.text import short
from rolling.tickets import habits, own_tests, unrun, unrun_checks
from rolling.tickets.findings import CheckedTicket, TicketFindings
from rolling.tickets.model import Ticket
from rolling.tutor import finishing, tickets
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.stack import LessonStack

_LONGEST_RECORDED_COMMAND = 300


class Submission(NamedTuple):
    """The learner's work, and the plan for checking it."""

    plan: CheckPlan
    work: worktree.Snapshot


@dataclass
class Report:
    """How one run of a lesson's checks went."""

    outcomes: list[Outcome] = field(default_factory=list)
    finished: bool = True
    shown: bool = False  # the deciding test is in the tree
    unchanged: bool = False  # the learner has written nothing
    # After a pass, what the tests leave open, and the reference's calls that the work lacks.
    unchecked: list[str] = field(default_factory=list)
    uncalled: list[str] = field(default_factory=list)
    findings: TicketFindings | None = None  # for a ticket

    @property
    def passed(self) -> bool:
        """Whether the work passes.

        Any failure prevents a pass. An exercise also needs its task's checks to have run. A ticket
        has none, so it needs a change and some tests that passed.
        """
        if not self.finished or self.has_failure:
            return False
        is_ticket = self.findings is not None
        if is_ticket:
            tests_passed = any(outcome.status is Status.PASSED for outcome in self.tests)
            return tests_passed and not self.unchanged
        return any(outcome.role in (Role.TASK, Role.OWN) for outcome in self.ran)

    @property
    def has_failure(self) -> bool:
        """Whether a check has failed, even if others have yet to run."""
        return not all(outcome.ok for outcome in self.outcomes)

    @property
    def ran(self) -> list[Outcome]:
        return [each for each in self.outcomes if each.status is not Status.NOT_RUN]

    @property
    def tests(self) -> list[Outcome]:
        """The runs that were of tests, and not of a linter or the like."""
        return [each for each in self.ran if each.role is not Role.ALSO or each.tests_passed]

    @property
    def checks(self) -> list[Outcome]:
        """The required checks' outcomes, plus any other outcome that prevents a pass."""
        return [each for each in self.ran if not (each.role.is_wider and each.ok)]


def work_to_check(repo: Codebase, catalog: Catalog, stack: LessonStack) -> Submission | None:
    """Return the work on the open ticket or exercise, or None if the lesson has neither."""
    opened = stack.require_lesson()
    if opened.ticket:
        ticket_work = tickets.current_work(repo, catalog.map, stack, opened.ticket)
        return Submission(ticket_work.plan, ticket_work.snapshot)
    exercise = opened.exercise
    if not exercise:
        return None
    advice = "`rolling seal` runs its test both ways, and /rolling:cancel discards it."
    plan = CheckPlan.of(exercise, exercise.require_proof(advice))
    work = stack.snapshot(exercise)
    worktree.require_settled(repo)
    ownership.require_unsolved(repo, exercise)
    # Also skip tests that today's map forbids, if the map can be read.
    with suppress(Refusal):
        forbidden_now = catalog.map.never_run
        if forbidden_now is not None:
            forbidden_before = plan.never_run or []
            plan = replace(plan, never_run=[*forbidden_before, *forbidden_now])
    return Submission(plan, work)


def commands_to_agree(catalog: Catalog, stack: LessonStack) -> list[str]:
    """Return the commands that the user must have agreed to before `run`."""
    opened = stack.require_lesson()
    assignment = opened.assignment
    commands = []
    if assignment:
        commands += [command.shell for command in assignment.commands.values()]
        commands += assignment.operations.values()
    if not opened.exercise:
        commands += catalog.map.runnable()
    return commands


def run(
    catalog: Catalog,
    learner: Learner,
    check_runner: CheckRunner,
    submission: Submission | None,
    *,
    whole_suite: bool = False,
    from_skill: bool = False,
) -> Report:
    """Check a submission and record the result. With none, run the lesson's own `check`.

    To avoid repeats, `verify` reuses the runs of the passing check that a skill made as it started
    (`from_skill`). `verify --suite` also reuses those of an earlier `verify`.
    """
    ticket = learner.stack.require_lesson().ticket
    exercise = learner.stack.require_lesson().exercise
    check_runner.names_tests = not (exercise and exercise.hides_place)
    if submission and not from_skill:
        check_runner.load_passing_runs(only_from_skill=not whole_suite)
    if not submission:
        report = _check_lesson(catalog, learner.stack, check_runner)
    elif ticket:
        report = _check_ticket(check_runner, ticket, submission, whole_suite)
    else:
        report = _check_exercise(check_runner, submission, whole_suite)
    _hide_place(check_runner.repo, exercise, report)
    if submission:
        check_runner.save_passing_runs(passed=report.passed, from_skill=from_skill)
    # A failure overrules an earlier pass of the same work, even if time then ran out.
    if report.has_failure or (report.finished and (report.checks or report.passed)):
        work = _with_regenerated_files(check_runner, submission.work) if submission else None
        _record(learner, report, work)
        if ticket and submission and work and report.findings:
            checked = CheckedTicket(
                submission.plan.base, work.tree, report.passed, report.outcomes, report.findings
            )
            checked.save(learner.state, ticket)
    return report


def _hide_place(repo: Codebase, exercise: Exercise | None, report: Report) -> None:
    """Take out of a report whatever tells where the work is, while that has yet to be found."""
    if exercise and exercise.hides_place and not report.passed:
        place = Place(repo, exercise.require_proof())
        report.outcomes = [place.hidden_in(outcome) for outcome in report.outcomes]


def _with_regenerated_files(
    check_runner: CheckRunner, work: worktree.Snapshot
) -> worktree.Snapshot:
    """Return the work with the generated files as the commands rewrote them."""
    repo = check_runner.repo
    paths = list(trees.entries(repo, work.tree, check_runner.regenerated))
    rewritten = trees.as_added(repo, paths)
    if not rewritten:
        return work
    return replace(work, tree=trees.edited(repo, work.tree, rewritten))


def _check_lesson(catalog: Catalog, stack: LessonStack, check_runner: CheckRunner) -> Report:
    calls = catalog.lesson(stack.require_lesson().slug).check
    if not calls:
        stack.require_exercise()  # This refuses, and says how to begin an exercise.
    repo = check_runner.repo
    lesson_checks = [checks.from_call(repo, catalog.map, call, ["HEAD"], {}) for call in calls]
    report = Report()
    outcomes = verify.in_place(check_runner, lesson_checks)
    _collect(report, check_runner, outcomes, "They could not be run")
    return report


def _check_exercise(check_runner: CheckRunner, submission: Submission, whole_suite: bool) -> Report:
    plan, work = submission
    report = Report(shown=plan.shown, unchanged=not work.changes)

    def find_uncalled(baseline: Baseline) -> None:
        report.uncalled = uncalled.missing(plan.calls, [run.seen for run in baseline.held_runs])

    outcomes = verify.outcomes(
        check_runner, plan, work, before_wider_checks=find_uncalled, whole_suite=whole_suite
    )
    _collect(report, check_runner, outcomes, "The held test could not be put in place")
    # Until the checks pass, both would give away a part of the answer.
    if report.passed:
        report.unchecked = plan.unchecked
    else:
        report.uncalled = []
    return report


def _check_ticket(
    check_runner: CheckRunner, ticket: Ticket, submission: Submission, whole_suite: bool
) -> Report:
    plan, work = submission
    repo = check_runner.repo
    findings = TicketFindings(habits.omissions(repo, ticket, work.changes))
    report = Report(unchanged=not work.changes, findings=findings)

    def judge_own_tests(baseline: Baseline) -> None:
        findings.own_tests = own_tests.judge(baseline)

    outcomes = verify.outcomes(
        check_runner, plan, work, before_wider_checks=judge_own_tests, whole_suite=whole_suite
    )
    lines = unrun.changed_lines(repo, plan.base, work)
    with check_runner.observing(work.tree, lines):
        _collect(report, check_runner, outcomes, "The change could not be taken out")
    if report.finished:
        reach = Reach(repo, plan.never_run, changed=work.changes)
        findings.unrun = unrun.find(
            reach, work, lines, check_runner.observed_runs(work.tree, lines)
        )
    up_to_date = check_runner.regenerated  # The commands have just written these.
    findings.omissions = [each for each in findings.omissions if each.path not in up_to_date]
    report.outcomes += unrun_checks.outcomes(check_runner.repo, plan, report.outcomes)
    return report


def _collect(
    report: Report, check_runner: CheckRunner, outcomes: Iterator[Outcome], error_heading: str
) -> None:
    """Add as many outcomes to the report as there is time for."""
    try:
        with check_runner.resumable():
            report.outcomes.extend(outcomes)
    except Unfinished:
        report.finished = False
    except NoProof as failure:
        raise Refusal(f"{error_heading}. {failure.reason}") from None


def _record(learner: Learner, report: Report, work: worktree.Snapshot | None) -> None:
    opened = learner.stack.require_lesson()
    opened.verified = work.tree if work else ""
    opened.passed = report.passed
    if work and report.passed and not finishing.was_helped(learner.state, opened, work.changes):
        opened.unaided = work.tree
    learner.stack.save()

    lines = []
    for outcome in report.checks:
        line = f"{outcome.status}: {short(outcome.command, _LONGEST_RECORDED_COMMAND)}"
        if line not in lines:
            lines.append(line)
    if report.findings:
        lines.append(f"own tests: {report.findings.own_tests.verdict}")
    verdict = "passed" if report.passed else "did not pass"
    learner.record(opened.slug, EntryKind.CHECKED, verdict, "\n".join(lines))
