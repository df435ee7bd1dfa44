"""Choosing an exercise for the open lesson, and putting the learner on it."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from rolling.errors import Refusal
from rolling.exercises import activities
from rolling.exercises.branches import branch
from rolling.exercises.candidates.ranking import ANY_LENGTH
from rolling.exercises.model import Exercise
from rolling.exercises.proof import Draft, FailedProof, NoProof, Proof, ProofResult, Verdict
from rolling.exercises.proving.prover import Prover, task_of, task_to_rebuild, task_to_review
from rolling.exercises.running import builds, checks
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.exercises.running.tree_watch import TreeChanged
from rolling.exercises.starts import port
from rolling.exercises.starts.protocol import StartSource
from rolling.exercises.starts.seam import Seam
from rolling.exercises.verifying import verify
from rolling.exercises.verifying.plan import CheckPlan
from rolling.git.journal import Journal
from rolling.git.worktree import Snapshot
from rolling.languages.codebase import Codebase
from rolling.learner.evidence import EntryKind
from rolling.learner.state import State
from rolling.maps.lessons import is_guessed
from rolling.maps.model import Lesson, Map, Mode, Rung, Source, Task
from rolling.maps.personal import Preflight
from rolling.records import StrEnum
from rolling.system import files
from rolling.text import listing, nearest, short
from rolling.tutor import lessons, route
from rolling.tutor.catalog import Catalog
from rolling.tutor.choice import Choices, has_exercise
from rolling.tutor.learner import Learner

_MOST_WAITING = 5


class Exchange(StrEnum):
    """From the exercise under way, or from the one on offer."""

    HARDER = "harder"
    EASIER = "easier"
    ANOTHER = "another"

    def lengths(self, lines: int) -> range:
        if self is Exchange.ANOTHER:
            return ANY_LENGTH
        return range(lines + 1, ANY_LENGTH.stop) if self is Exchange.HARDER else range(1, lines)


class Pick(StrEnum):
    """Where an exercise is to come from. Each but the first is a flag of `begin`."""

    BEST = "best"
    TASK = "task"
    FIX = "fix"
    REBUILD = "rebuild"
    REVIEW = "review"
    PORT = "port"
    SEAM = "seam"


@dataclass
class BeginRequest:
    pick: Pick
    name: str  # of the task, commit or function; empty for the best of its sort
    mode: Mode | None
    exchange: Exchange | None
    park: bool


@dataclass
class BeginResult:
    arrival: branch.Arrival | None = None  # None if no exercise was begun
    failures: list[tuple[Task, FailedProof]] = field(default_factory=list)
    finished: bool = True
    portable: list[str] = field(default_factory=list)  # of the commits that failed
    left: lessons.LessonEvent | None = None  # the exercise that this one was exchanged for


def begin(
    journal: Journal, catalog: Catalog, learner: Learner, prover: Prover, wanted: BeginRequest
) -> BeginResult:
    """Start the first candidate that can be proven."""
    opened = learner.stack.require_lesson()
    if opened.ticket:
        advice = "Open one of its lessons for an exercise. The ticket is resumed afterwards."
        raise Refusal(f"`{opened.slug}` is a ticket, so the work is the exercise.", advice)
    drafts = wanted.pick in (Pick.SEAM, Pick.PORT)
    if opened.exercise and wanted.exchange and not (opened.exercise.drafting or drafts):
        return _exchange(journal, catalog, learner, prover, wanted, opened.exercise)
    if opened.exercise:
        raise Refusal(
            f"An exercise is under way already, on {opened.exercise.branch}.",
            "Add `--another` to exchange it. `rolling restart` starts it again, and "
            "`rolling cancel` ends the lesson. All keep the work.",
        )
    lesson = catalog.lesson(opened.slug)
    branch.require_home(journal, park=wanted.park)
    unasked = wanted.pick is Pick.BEST and not wanted.exchange
    if drafts or (lesson.slug in catalog.detours and unasked):
        return _draft(journal, learner, prover, lesson, wanted)
    choices, lengths = Choices(prover.repo, catalog.map, learner, lesson), ANY_LENGTH
    if wanted.exchange and not wanted.name and (offered := next(choices.every(), None)):
        opened.passed_over.append(offered.task.slug)
        lengths = wanted.exchange.lengths(choices.lines(offered))
    return _first_proven(journal, catalog, learner, prover, wanted, lengths)


def _first_proven(
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    prover: Prover,
    wanted: BeginRequest,
    lengths: range,
) -> BeginResult:
    lesson, result = (
        catalog.lesson(learner.stack.require_lesson().slug),
        BeginResult(finished=False),
    )
    with (
        suppress(Unfinished),
        prover.check_runner.resumable(),
        builds.refreshed(prover.check_runner),
    ):
        for task, proof, rung_for_task in _proofs(
            catalog, learner, prover, lesson, wanted, lengths
        ):
            if isinstance(proof, Proof):
                if lengths != ANY_LENGTH and proof.lines not in lengths:
                    continue
                try:
                    _prepare(prover, task, proof)
                    result.arrival = _serve(journal, learner, prover, task, proof, rung_for_task)
                    break
                except NoProof as error:  # its setup failed
                    proof = FailedProof.of(error, proof.start, proof.fix)
            if proof.command_fails:
                return BeginResult(failures=[(task, proof)])
            result.failures.append((task, proof))
        result.finished = True
        for task, proof in result.failures:
            _log_failure(learner.state, task, proof)
            if not result.arrival and proof.verdict is not Verdict.PASSES_ALREADY:
                result.portable += [task.slug] * port.is_possible(prover.repo, task)
    return result


def _proofs(
    catalog: Catalog,
    learner: Learner,
    prover: Prover,
    lesson: Lesson,
    wanted: BeginRequest,
    lengths: range,
) -> Iterator[tuple[Task, ProofResult, Rung]]:
    """Names give a design away, so one that needs them waits, unless a person chose it."""
    guessed = catalog.map.source is Source.PERSONAL or is_guessed(lesson)
    waiting, listed = [], () if guessed else tuple(lesson.fixes)
    for task in _candidates(prover.repo, catalog.map, learner, lesson, wanted, lengths):
        if not (rung := _rung(task, lesson, wanted)):
            continue
        prover.check_runner.report(f"proving {task.slug}")
        proof, chosen = prover.prove(task), task.file or (task.fix or "").startswith(listed)
        if proof.verdict is Verdict.NEEDS_NAMES and not chosen:
            waiting.append((task, proof, rung))
        else:
            yield task, proof, rung
        if len(waiting) > _MOST_WAITING:
            yield waiting.pop(0)
    yield from waiting


def _exchange(
    journal: Journal,
    catalog: Catalog,
    learner: Learner,
    prover: Prover,
    wanted: BeginRequest,
    old: Exercise,
) -> BeginResult:
    """The lesson is stored as paused on its old exercise until a new one has begun."""
    assert wanted.exchange
    opened, [left] = learner.stack.require_lesson(), lessons.pause(journal, learner)
    left.lesson, passed = replace(opened), opened.passed
    opened.paused, opened.work = False, None
    opened.passed_over.append(old.name)
    result, lengths = BeginResult(), wanted.exchange.lengths(old.require_proof().lines)
    lengths = ANY_LENGTH if wanted.name else lengths
    try:
        branch.require_home(journal, park=wanted.park)
        result = _first_proven(
            journal,
            catalog,
            learner,
            prover,
            replace(wanted, mode=wanted.mode or old.mode),
            lengths,
        )
    finally:
        if not result.arrival:
            opened.paused, opened.work, opened.passed = True, old, passed
            opened.passed_over.pop()
    if result.arrival:
        branch.leave_off_branch(journal, old, learner.stack.pending, for_good=True)
        return replace(result, left=left)
    lessons.resume(journal, catalog, learner, opened.slug)
    if prover.check_runner.last_runs:  # they built today's code, which has this exercise's answer
        tree = learner.stack.snapshot(old).tree
        with suppress(TreeChanged), prover.check_runner.swapping_trees(tree, committed=False):
            builds.refresh(prover.check_runner, tree)
    return result


def _draft(
    journal: Journal, learner: Learner, prover: Prover, lesson: Lesson, wanted: BeginRequest
) -> BeginResult:
    """Today's tree, for an agent to write a test and a solution in, or to put a bug back."""
    repo = prover.repo
    draft = Draft(Seam.name, parent=repo.head(), tree=repo.tree_of("HEAD"))
    task = Task(Seam.name, "", rung=Rung.CREATE)
    if wanted.pick is Pick.PORT:
        task = replace(task_of(repo, lesson.slug, wanted.name), rung=Rung.DEBUG)
        draft = replace(draft, start=port.Port.name, fix=task.fix)
        try:
            port.tests_of(repo, task, repo.head())
        except NoProof as failure:
            return BeginResult(failures=[(task, FailedProof.of(failure, draft.start))])
    rung = route.rung_of(task, wanted.mode or lesson.mode)
    return BeginResult(_serve(journal, learner, prover, task, draft, rung))


def seal(
    journal: Journal, catalog: Catalog, learner: Learner, prover: Prover, held: list[str]
) -> ProofResult:
    """Prove a draft. If it holds, lift its test and its solution out of the tree."""
    opened, drafted = learner.stack.require_exercise()
    if not drafted.drafting:
        raise Refusal("This exercise is not a draft.", "`rolling begin --seam` starts one.")
    work = learner.stack.snapshot(drafted)
    source: StartSource = (port.Port if drafted.basis.fix else Seam)(drafted.base, work)
    unchanged = [path for path in held if path not in work.changes]
    if isinstance(source, Seam) and (unchanged or not held):
        raise Refusal(
            f"The draft does not add or change {listing(unchanged)}."
            if held
            else "No test was named.",
            f"Name its tests after `--held`. It changes: {listing(work.changes) or 'nothing'}.",
        )
    task = Task(drafted.name, opened.slug, fix=drafted.basis.fix, held=held)
    shown = catalog.lesson(opened.slug).shown
    check_runner = prover.check_runner
    try:
        with check_runner.resumable():
            with check_runner.swapping_trees(work.tree, committed=False):
                proof = prover.attempt(task, source, drafted.basis.parent, {}, shown)
            if isinstance(proof, Proof) and isinstance(source, Seam):
                proof = _unless_it_breaks_others(check_runner, drafted, work, proof)
            if isinstance(proof, FailedProof):
                return proof
            with check_runner.swapping_trees(work.tree, committed=False):
                builds.rebuild_from_start(check_runner, proof, ())
    finally:
        check_runner.undo_generated(work.tree, check_runner.regenerated)
    _move_on(prover.repo, journal, learner, replace(drafted, basis=proof), sealed=work.tree)
    return proof


def _unless_it_breaks_others(
    check_runner: CheckRunner, drafted: Exercise, work: Snapshot, proof: Proof
) -> ProofResult:
    """Check the draft as a learner's work will be, since nobody else has run its solution."""
    plan = CheckPlan(
        drafted.base, drafted.commands, destructive=proof.destructive, never_run=proof.never_run
    )
    for outcome in list(verify.outcomes(check_runner, plan, work)):
        if not outcome.ok and outcome.role.is_wider:
            broken = listing([*outcome.failed, *outcome.not_run], 3) or "its tests"
            reason = f"The draft breaks {broken}, under `{outcome.command}`."
            return FailedProof(Verdict.REFERENCE_FAILS, proof.start, reason)
    return proof


def restart(
    repo: Codebase, journal: Journal, learner: Learner, mode: Mode | None
) -> branch.Departure:
    _, exercise = learner.stack.require_exercise()
    again = replace(exercise)
    if mode and mode != exercise.mode:
        has_checks = exercise.proof and exercise.proof.checks
        if not has_checks or not exercise.activity.changes_code:
            raise Refusal("This exercise has no change to write.", "Restart it in its own mode.")
        again.rung = route.rung_of(Task("", ""), mode)
    return _move_on(repo, journal, learner, again)


def _candidates(
    repo: Codebase,
    map_: Map,
    learner: Learner,
    lesson: Lesson,
    wanted: BeginRequest,
    lengths: range,
) -> Iterable[Task]:
    own = {task.slug: task for task in map_.tasks_of(lesson.slug)}
    choices, passed_over = (
        Choices(repo, map_, learner, lesson),
        learner.stack.require_lesson().passed_over,
    )
    pick, name = wanted.pick, wanted.name
    if pick is Pick.TASK and name not in own:
        raise Refusal(
            f"The lesson `{lesson.slug}` has no task `{name}`.{nearest(name, own)}",
            f"Its tasks: {listing(own) or 'none'}.",
        )
    if pick is Pick.TASK:
        return [own[name]]
    if name and pick is Pick.REBUILD:
        return [task_to_rebuild(lesson.slug, name)]
    if name:
        return [(task_of if pick is Pick.FIX else task_to_review)(repo, lesson.slug, name)]
    if pick in (Pick.REBUILD, Pick.REVIEW):
        found = choices.functions(lengths) if pick is Pick.REBUILD else choices.reviews()
        return [x.task for x in found if not wanted.exchange or x.task.slug not in passed_over]
    if not has_exercise(map_, lesson):
        then = "`rolling verify` runs its checks, and " if lesson.check else ""
        raise Refusal(f"`{lesson.slug}` has no exercise.", f"{then}`rolling close` ends it.")
    # One that was too easy or too hard beside another may be the right one now.
    every = choices.every(lengths)
    if lengths == ANY_LENGTH:
        return (one.task for one in every if one.task.slug not in passed_over)
    return (one.task for one in every if choices.lines(one) in lengths)


def _rung(task: Task, lesson: Lesson, wanted: BeginRequest) -> Rung | None:
    """None where the task cannot be done in the mode asked for."""
    if activities.of(task.rung).changes_code:
        return route.rung_of(task, wanted.mode or task.mode or lesson.mode)
    if wanted.mode == Mode.WRITE and wanted.pick in (Pick.TASK, Pick.REVIEW):
        raise Refusal(
            f"`{task.slug}` is at the rung `{task.rung}`, with no change to write.",
            "Leave out `--mode`, or choose another task.",
        )
    return None if wanted.mode == Mode.WRITE else task.rung


def _prepare(prover: Prover, task: Task, proof: Proof) -> None:
    """Leave the builds and the setup as the exercise's start needs them."""
    check_runner, setup = prover.check_runner, prover.operations(task.setup)
    if setup or proof.reference:
        with check_runner.swapping_trees(prover.repo.head(), committed=True):
            if proof.reference:
                builds.rebuild_from_start(check_runner, proof, setup)
            if setup:
                check_runner.prepare(proof.tree, setup)


def _serve(
    journal: Journal, learner: Learner, prover: Prover, task: Task, basis: Proof | Draft, rung: Rung
) -> branch.Arrival:
    """Make an exercise of a proof or a draft, and switch to its branch."""
    opened, map_ = learner.stack.require_lesson(), prover.map
    commands, operations = checks.commands_of(map_), {k: map_.operations[k] for k in task.setup}
    exercise = Exercise(task.slug, rung, basis, commands, operations, task.brief, task.source)
    branch.create(prover.repo, exercise, opened.slug, opened.title)
    opened.work, opened.passed, opened.assisted = exercise, None, False
    arrival = branch.enter(journal, exercise, exercise.base, learner.stack.pending)
    prover.check_runner.last_runs.clear()  # the tree that they were swapped into is gone
    what = f"{exercise.name} ({exercise.mode}, {rung}, {basis.verdict}, {basis.start})"
    if map_.source is Source.PERSONAL and exercise.proof and exercise.proof.held:
        Preflight.read(map_.folder).clear_failures(map_.folder)
    learner.record(opened.slug, EntryKind.BEGAN, f"{what} on {exercise.branch}")
    return arrival


def _move_on(
    repo: Codebase, journal: Journal, learner: Learner, new: Exercise, sealed: str | None = None
) -> branch.Departure:
    opened, old = learner.stack.require_exercise()
    branch.create(repo, new, opened.slug, opened.title)
    opened.work, opened.passed, opened.assisted = new, None, False
    departure = branch.move_on(journal, old, new, learner.stack.pending, sealed)
    deed = EntryKind.SEALED if old.drafting else EntryKind.RESTARTED
    learner.record(opened.slug, deed, f"on {new.branch}")
    return departure


def _log_failure(state: State, task: Task, proof: FailedProof) -> None:
    entry = {"time": int(time.time()), "lesson": task.lesson, "task": task.slug, "fix": proof.fix}
    entry |= {"start": proof.start, "verdict": proof.verdict, "reason": short(proof.reason, 500)}
    files.append(state.failed_proofs, json.dumps(entry) + "\n")
