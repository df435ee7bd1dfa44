"""Exercises that an agent drafts in the tree: starting a draft, and sealing it with a proof."""

from __future__ import annotations

from dataclasses import replace

from rolling.errors import Refusal
from rolling.exercises.model import Exercise
from rolling.exercises.proof import Draft, FailedProof, NoProof, Proof, ProofResult, Verdict
from rolling.exercises.proving.prover import Prover, task_of
from rolling.exercises.running import builds
from rolling.exercises.running.check_runner import CheckRunner
from rolling.exercises.starts import port
from rolling.exercises.starts.protocol import StartSource
from rolling.exercises.starts.seam import Seam
from rolling.exercises.verifying import verify
from rolling.exercises.verifying.plan import CheckPlan
from rolling.git.journal import Journal
from rolling.git.worktree import Snapshot
from rolling.maps.model import Lesson, Rung, Task
from rolling.text import listing
from rolling.tutor import route, serving
from rolling.tutor.begin_request import BeginRequest, BeginResult, Pick
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner


def start(
    journal: Journal, learner: Learner, prover: Prover, lesson: Lesson, request: BeginRequest
) -> BeginResult:
    """Serve today's tree, for an agent to write a test and a solution in, or to put a bug back."""
    repo = prover.repo
    draft = Draft(Seam.name, parent=repo.head(), tree=repo.tree_of("HEAD"))
    task = Task(Seam.name, "", rung=Rung.CREATE)
    if request.pick is Pick.PORT:
        task = replace(task_of(repo, lesson.slug, request.name), rung=Rung.DEBUG)
        draft = replace(draft, start=port.Port.name, fix=task.fix)
        try:
            port.tests_of(repo, task, repo.head())
        except NoProof as failure:
            return BeginResult(failures=[(task, FailedProof.of(failure, draft.start))])
    rung = route.rung_of(task, request.mode or lesson.mode)
    return BeginResult(serving.serve(journal, learner, prover, task, draft, rung))


def seal(
    journal: Journal, catalog: Catalog, learner: Learner, prover: Prover, held: list[str]
) -> ProofResult:
    """Prove a draft. If that succeeds, remove its test and its solution from the working tree."""
    opened, drafted = learner.stack.require_exercise()
    if not drafted.drafting:
        raise Refusal("This exercise is not a draft.", "`rolling begin --seam` starts one.")
    work = learner.stack.snapshot(drafted)
    source: StartSource
    if drafted.basis.fix:
        source = port.Port(drafted.base, work)
    else:
        source = Seam(drafted.base, work)
        _require_changed_tests(work, held)
    task = Task(drafted.name, opened.slug, fix=drafted.basis.fix, held=held)
    shown = catalog.lesson(opened.slug).shown and not drafted.activity.watched
    check_runner = prover.check_runner
    try:
        with check_runner.resumable():
            with check_runner.swapping_trees(work.tree, committed=False):
                proof = prover.attempt(task, source, drafted.basis.parent, {}, shown)
            if isinstance(proof, Proof) and isinstance(source, Seam):
                proof = _check_other_tests(check_runner, drafted, work, proof)
            if isinstance(proof, FailedProof):
                return proof
            with check_runner.swapping_trees(work.tree, committed=False):
                builds.rebuild_from_start(check_runner, proof, ())
    finally:
        check_runner.undo_generated(work.tree, check_runner.regenerated)
    proven = replace(drafted, basis=proof)
    serving.replace_exercise(prover.repo, journal, learner, proven, sealed=work.tree)
    return proof


def _require_changed_tests(work: Snapshot, held: list[str]) -> None:
    advice = f"Name its tests after `--held`. It changes: {listing(work.changes) or 'nothing'}."
    if not held:
        raise Refusal("No test was named.", advice)
    unchanged = [path for path in held if path not in work.changes]
    if unchanged:
        raise Refusal(f"The draft does not add or change {listing(unchanged)}.", advice)


def _check_other_tests(
    check_runner: CheckRunner, drafted: Exercise, work: Snapshot, proof: Proof
) -> ProofResult:
    """Return the proof, or a failure if the draft breaks other tests.

    The draft is checked as a learner's work will be, since nobody else has run its solution.
    """
    plan = CheckPlan(
        drafted.base, drafted.commands, destructive=proof.destructive, never_run=proof.never_run
    )
    # Exhaust the generator first, so that an early return leaves no tree swapped in.
    outcomes = list(verify.outcomes(check_runner, plan, work))
    for outcome in outcomes:
        if not outcome.ok:
            broken = listing([*outcome.failed, *outcome.not_run], 3) or "its tests"
            reason = f"The draft breaks {broken}, under `{outcome.command}`."
            return FailedProof(Verdict.REFERENCE_FAILS, proof.start, reason)
    return proof
