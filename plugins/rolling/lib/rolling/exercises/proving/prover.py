"""Proves a task by trying each of its starts, and caches the proof."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path

from rolling.errors import Refusal
from rolling.exercises import activities, inline, size, uncalled
from rolling.exercises.old_code import TestSetup
from rolling.exercises.proof import (
    Check,
    CommandFails,
    FailedProof,
    NoProof,
    Proof,
    ProofResult,
    Verdict,
)
from rolling.exercises.proving import hunting, red_green, strength
from rolling.exercises.proving.environment import Environment
from rolling.exercises.proving.start_runs import StartRuns
from rolling.exercises.proving.task_checks import attempts
from rolling.exercises.proving.wrong_runs import WrongRuns
from rolling.exercises.running import checks
from rolling.exercises.running.check_runner import LIBRARY, CheckRunner
from rolling.exercises.running.recorder import SHORT_SECONDS
from rolling.exercises.running.tree_watch import TreeChanged
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.exercises.starts.starter import add_starter, read_starter
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.languages.results import Command
from rolling.maps.model import Map, Mode, Rung, Task
from rolling.recording.durations import Durations
from rolling.recording.reach import Reach
from rolling.system import files
from rolling.text import as_code

_ROOT_COMMIT_MESSAGE = "The project's files, without their history\n"
_SLUG_LENGTH = 10  # characters of a commit's id


class DestructiveSetupRequired(Refusal):
    """The task needs a destructive operation, which only the user may run."""


def task_of(repo: Codebase, lesson: str, revision: str) -> Task:
    """Return the task of redoing a commit."""
    commit = repo.commit_of(revision)
    if not commit:
        return Task(revision, lesson, fix=revision)
    return Task(commit[:_SLUG_LENGTH], lesson, fix=commit)


def task_to_review(repo: Codebase, lesson: str, revision: str) -> Task:
    task = task_of(repo, lesson, revision)
    return replace(task, slug=f"review-{task.slug}", rung=Rung.REVIEW)


def task_to_rebuild(lesson: str, function: str) -> Task:
    return Task(function, lesson, rebuild=function, rung=Rung.CREATE)


def task_to_hunt(lesson: str, function: str) -> Task:
    """Return the task of finding a bug made in a function. Its slug does not say which."""
    return Task(f"hunt-{_digest(function)[:_SLUG_LENGTH]}", lesson, hunt=function, rung=Rung.DEBUG)


@dataclass(frozen=True)
class Prover:
    """Proves tasks in one clone, with one map."""

    repo: Codebase
    check_runner: CheckRunner
    map: Map
    cache_folder: Path  # where proofs are cached
    reuse: bool = True
    setup_done: bool = False  # the user has run the destructive operations
    most_wrong_runs: int = strength.MOST_RUNS  # for one proof. With none, strength is not measured
    reused: list[Task] = field(default_factory=list)  # the tasks whose proof came from the cache

    @cached_property
    def _environment(self) -> Environment:
        return Environment(self.check_runner, self.map)

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.repo, self.map.never_run)

    @cached_property
    def _test_setup(self) -> TestSetup:
        return TestSetup(self.repo, self.map.commands.values())

    def prove(self, task: Task) -> ProofResult:
        """Return a task's cached proof, or try to make one.

        The tree must be clean, and stays so.
        """
        head = self.repo.head()
        self.operations(task.setup + task.reference_setup)  # refuses if one is destructive
        starter = read_starter(self.repo, task.starter)
        shown = self._shows_its_tests(task)
        file = self._proof_file(task, shown)
        inputs = self._inputs_digest(head, starter)

        cached_proof = self._read_cached_proof(file, inputs)
        if cached_proof:
            self.reused.append(task)
            return _unless_weak(task, cached_proof)
        result = self._try_starts(task, head, starter, shown)
        if isinstance(result, FailedProof):
            files.remove(file)
            return result
        files.write(file, json.dumps({"world": inputs, "proof": result.dump()}))
        return _unless_weak(task, result)

    def _shows_its_tests(self, task: Task) -> bool:
        if task.hunt or task.rebuild:
            return not task.hunt
        lesson = self.map.lessons.get(task.lesson)
        # An agent that can read the failing tests needs no directing.
        if lesson and lesson.shown and (task.mode or lesson.mode) is not Mode.DIRECT:
            return True
        # If a task expects a check that is not held to fail at the start, its tests are visible.
        return bool(task.expect_fail) and not task.held and not task.held_verify

    def _proof_file(self, task: Task, shown: bool) -> Path:
        """Return the cache file for a task's proof.

        The file name is a digest of only the fields that affect the proof. So adding a brief or a
        rung to a proven commit needs no new proof.
        """
        fix = self.repo.commit_of(task.fix) if task.fix else task.fix
        recipe = replace(
            task,
            slug="",
            lesson="",
            file=None,
            mode=None,
            rung=None,
            mentions=[],
            brief="",
            source="",
            fix=fix,
        )
        activity_type = type(activities.of(task.rung))
        return self.cache_folder / f"{_digest(recipe, activity_type, shown)}.json"

    def _inputs_digest(self, head: str, starter: trees.Files) -> str:
        """Return a digest of everything besides the task that can make a cached proof stale."""
        settings = (
            self.map.operations,
            self.map.destructive,
            self.map.also_verify,
            self.map.never_run,
            self.most_wrong_runs,
            *self.map.tests,
        )
        return _digest(head, starter, checks.commands_of(self.map), settings, _toolkit_digest())

    def _read_cached_proof(self, file: Path, inputs: str) -> Proof | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(file.read_text())
            proof = Proof.load(stored["proof"])
            if self.reuse and stored["world"] == inputs and _has_all_objects(self.repo, proof):
                return proof
        return None

    def operations(self, keys: list[str]) -> list[str]:
        """Return the command line of each operation, or refuse if the user must run one first."""
        shells = [self.map.operations[key] for key in keys]
        destructive = [shell for shell in shells if checks.destroys(self.map, shell)]
        if destructive and not self.setup_done:
            raise DestructiveSetupRequired(
                f"This exercise first needs {as_code(destructive)}, "
                "which destroys data, so Rolling Start will not run it.",
                "If the learner chooses to, they run it. Then repeat this with `--setup-done`.",
            )
        return [shell for shell in shells if shell not in destructive]

    def _try_starts(self, task: Task, head: str, starter: trees.Files, shown: bool) -> ProofResult:
        """Try the task's starts in order, and return the result with the best verdict."""
        proofs: list[Proof] = []
        failures: list[FailedProof] = []
        for source in activities.of(task.rung).sources(task):
            result = self._attempt_on_head(task, source, head, starter, shown)
            if isinstance(result, Proof):
                proofs.append(result)
            else:
                failures.append(result)
            if _is_final(result):
                break

        fix = task.fix
        if fix:
            fix = self.repo.commit_of(fix) or fix
        if proofs:
            best = min(proofs, key=lambda proof: proof.verdict.rank)
            return replace(best, fix=fix)
        return replace(_main_failure(failures), fix=fix)

    def _attempt_on_head(
        self, task: Task, source: StartSource, head: str, starter: trees.Files, shown: bool
    ) -> ProofResult:
        """Try one start in a clean tree. A refusal counts as a failure of that start."""
        try:
            with self.check_runner.swapping_trees(head, committed=True):
                return self.attempt(task, source, head, starter, shown)
        except TreeChanged:
            raise
        except Refusal as refusal:
            return FailedProof(Verdict.COULD_NOT_RUN, source.name, str(refusal))

    def attempt(
        self, task: Task, source: StartSource, head: str, starter: trees.Files, shown: bool
    ) -> ProofResult:
        """Try to prove one start. Call this inside `check_runner.swapping_trees`."""
        try:
            return self._build_and_prove(task, source, head, starter, shown)
        except NoProof as failure:
            return FailedProof.of(failure, source.name)

    def _build_and_prove(
        self, task: Task, source: StartSource, head: str, starter: trees.Files, shown: bool
    ) -> Proof:
        start = source.build(self.repo, task, head)
        if not activities.of(task.rung).has_checks:
            return self._prove_with(task, source, self._runs_of(task, start), [], shown)
        if task.fix and start.has_reference:
            self._test_setup.make_safe(start, head, held_by_author=task.held)
        add_starter(self.repo, start, starter)

        *quicker, last = attempts(self.check_runner, self.map, self._reach, task, start)
        for chosen, task_checks in quicker:
            start_runs = self._runs_of(task, chosen)
            try:
                return self._prove_with(task, source, start_runs, task_checks, shown)
            except NoProof as failure:
                if not self._more_tests_may_help(failure, start_runs, task_checks):
                    raise
        chosen, task_checks = last
        return self._prove_with(task, source, self._runs_of(task, chosen), task_checks, shown)

    def _runs_of(self, task: Task, start: Start) -> StartRuns:
        setup = self.operations(task.setup)
        return StartRuns(self.check_runner, start, setup, self.operations(task.reference_setup))

    def _more_tests_may_help(
        self, failure: NoProof, start_runs: StartRuns, tried: list[Check]
    ) -> bool:
        """Say whether whole files, or more of them, might prove what these checks did not."""
        if isinstance(failure, CommandFails) or failure.verdict is Verdict.TIMED_OUT:
            return False
        if all(check.whole_words is None for check in tried):
            return True
        if failure.verdict is Verdict.PASSES_ALREADY:
            return Durations(self._reach).of(start_runs.start.held) < SHORT_SECONDS
        # A single test may depend on others in its file, or the runner may not accept its id.
        first_green_run_of_each_check = start_runs.greens[: len(tried)]
        for _, run in first_green_run_of_each_check:
            ran_no_test = not run.passed and not run.errors
            if run.failed or ran_no_test:
                return True
        return False

    def _prove_with(
        self,
        task: Task,
        source: StartSource,
        start_runs: StartRuns,
        task_checks: list[Check],
        shown: bool,
    ) -> Proof:
        start = start_runs.start
        self._environment.reject_known_failures(start, task_checks)
        try:
            proof = self._prove_and_measure(task, source, start_runs, task_checks, shown)
        except NoProof as failure:
            # Only `seal` proves from a tree that is not committed.
            is_draft = self.check_runner.original_tree != self.repo.head()
            if start.has_reference and not is_draft:
                self._environment.examine(start_runs, failure.verdict)
            raise
        source.confirm(self.repo, task, proof)
        return proof

    def _prove_and_measure(
        self,
        task: Task,
        source: StartSource,
        start_runs: StartRuns,
        task_checks: list[Check],
        shown: bool,
    ) -> Proof:
        """Prove a start by these checks, and find out how strict they are."""
        prove = partial(self._prove_start, task, source, start_runs, task_checks, shown)
        held_checks = [check for check in task_checks if check.held]
        wants_wrong_runs = self.most_wrong_runs or task.hunt
        if not (wants_wrong_runs and held_checks and start_runs.start.has_reference):
            return prove()
        wrong_runs = WrongRuns(start_runs, held_checks)
        if not task.hunt and wrong_runs.fails_under_recorder():
            return prove()

        with wrong_runs.observing_reference():
            if task.hunt:
                start_runs.start, measured = hunting.with_bug(wrong_runs)
                proof = prove()
            else:
                proof = prove()
                measured = strength.measure(wrong_runs, self.most_wrong_runs)
            calls = uncalled.of_reference(self.repo, proof, wrong_runs.observations())
        return replace(proof, strength=measured, calls=calls)

    def _prove_start(
        self,
        task: Task,
        source: StartSource,
        start_runs: StartRuns,
        task_checks: list[Check],
        shown: bool,
    ) -> Proof:
        """Run the checks on a start, and return its proof or raise `NoProof`."""
        start = start_runs.start
        held_checks = [check for check in task_checks if check.held]
        ordinary_checks = [check for check in task_checks if not check.held]
        inline_files = inline.among(self.repo, start.held)

        findings = self._run_held_checks(task, start_runs, held_checks, shown)
        held_files = [path for path in findings.held if path not in inline_files]
        outdated = list(start.failing_today)
        if start.has_reference:
            commands = self._commands_of(held_checks)
            outdated += red_green.outdated_tests(start_runs, findings.tree, held_files, commands)
        red_green.run_ordinary_checks(start_runs, ordinary_checks, findings.tree, held_files)

        changes = trees.changes(self.repo, findings.tree, start.green)
        parent = start.parent
        if start.without_history:
            parent = trees.commit(self.repo, findings.tree, None, _ROOT_COMMIT_MESSAGE, ours=True)
        return Proof(
            verdict=findings.verdict,
            start=source.name,
            reason=findings.reason,
            fix=task.fix,
            parent=parent,
            tree=findings.tree,
            held=findings.held,
            inline=inline_files,
            reference={path: change.new for path, change in changes.items()},
            checks=task_checks,
            names=findings.names,
            texts=findings.texts,
            scope=self._scope(task, start, changes),
            scaffold=[start.moved.get(path, path) for path in task.scaffold],
            shown=shown,
            symptoms=findings.symptoms,
            also_verify=self.map.also_verify if activities.of(task.rung).changes_code else [],
            destructive=self.map.destructive_shells,
            never_run=self.map.never_run,
            outdated=outdated,
            function=start.function,
            bug=start.bug,
            without_history=start.without_history,
            lines=size.of_changes(self.repo, changes),
        )

    def _run_held_checks(
        self, task: Task, start_runs: StartRuns, held_checks: list[Check], shown: bool
    ) -> red_green.Findings:
        if start_runs.start.has_reference:
            return red_green.decide(start_runs, held_checks, shown=shown)
        # There is no reference solution, so the activity gives the verdict.
        tree = start_runs.start.red
        held = red_green.note_expected_failures(start_runs, held_checks, task, shown=shown)
        verdict, reason = activities.of(task.rung).without_reference(self.repo, task, tree)
        return red_green.Findings(verdict, reason, tree, held)

    def _commands_of(self, task_checks: list[Check]) -> dict[str, Command]:
        """Return the map's commands that these checks run."""
        shells = {check.shell for check in task_checks}
        commands = checks.commands_of(self.map)
        return {key: command for key, command in commands.items() if command.shell in shells}

    def _scope(self, task: Task, start: Start, changed: Collection[str]) -> list[str]:
        """Return the task's scope, or the start's, or else the files that the reference changes."""
        if task.scope:
            return [start.moved.get(path, path) for path in task.scope]
        if start.scope:
            return start.scope
        touched = {*changed, *start.held}
        return sorted(path for path in touched if self.repo.kinds.of(path) is not Kind.DOC)


def _unless_weak(task: Task, proof: Proof) -> ProofResult:
    """Turn down a rebuild that a lazy answer passes, unless an author has written its task."""
    if not proof.strength.is_weak or task.file:
        return proof
    reason = f"Its tests would reject little. They pass even when, {proof.strength.unchecked[0]}."
    return FailedProof(Verdict.WEAK, proof.start, reason)


def _is_final(result: ProofResult) -> bool:
    """Say whether there is no use in trying another start."""
    if isinstance(result, Proof):
        return result.verdict is Verdict.PROVEN
    return result.verdict is Verdict.TIMED_OUT or result.command_fails


def _main_failure(failures: list[FailedProof]) -> FailedProof:
    """Return the failure with the best verdict, joining the reasons of any that tie with it."""
    if failures[-1].command_fails:
        return failures[-1]
    if failures[0].verdict is Verdict.COULD_NOT_RUN:
        # The machine may be at fault, so a later start's `reference-fails` is not reported.
        failures = [
            failure for failure in failures if failure.verdict is not Verdict.REFERENCE_FAILS
        ]
    best = min(failures, key=lambda failure: failure.verdict.rank)
    reasons = [failure.reason for failure in failures if failure.verdict is best.verdict]
    distinct_reasons = dict.fromkeys(reasons)
    return replace(best, reason="\n".join(distinct_reasons))


def _has_all_objects(repo: Codebase, proof: Proof) -> bool:
    """Say whether git still has every object in the proof. `git gc` may have deleted some."""
    entries = [*proof.held.values(), *proof.reference.values()]
    return bool(repo.commit_of(proof.parent)) and trees.are_whole(repo, proof.tree, entries)


@cache
def _toolkit_digest() -> str:
    """Return a digest of the code that makes proofs, since another version's may be wrong."""
    sources: list[Path] = []
    for package in ("exercises", "languages"):
        sources += (LIBRARY / package).rglob("*.py")
    contents = [file.read_bytes() for file in sorted(sources)]
    return _digest(*contents)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
