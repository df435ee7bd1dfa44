"""From a task, or from only a commit, to a verdict and a start."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from rolling.errors import Refusal
from rolling.exercises import activities, inline, size
from rolling.exercises.old_code import TestSetup
from rolling.exercises.proof import Check, FailedProof, NoProof, Proof, ProofResult, Verdict
from rolling.exercises.proving import red_green
from rolling.exercises.proving.environment import Environment
from rolling.exercises.proving.start_runs import StartRuns
from rolling.exercises.running import checks, related
from rolling.exercises.running.check_runner import LIBRARY, CheckRunner
from rolling.exercises.running.tree_watch import TreeChanged
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.exercises.starts.starter import add_starter, read_starter
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.languages.results import Command
from rolling.maps.model import Map, Rung, Task
from rolling.system import files
from rolling.text import as_code, listing

_ROOT_COMMIT_MESSAGE = "The project's files, without their history\n"


class DestructiveSetupRequired(Refusal):
    """A destructive operation stands in the way, and only the person may run it."""


def task_of(repo: Codebase, lesson: str, revision: str) -> Task:
    commit = repo.commit_of(revision)
    return Task(commit[:10] if commit else revision, lesson, fix=commit or revision)


def task_to_review(repo: Codebase, lesson: str, revision: str) -> Task:
    task = task_of(repo, lesson, revision)
    return replace(task, slug=f"review-{task.slug}", rung=Rung.REVIEW)


def task_to_rebuild(lesson: str, function: str) -> Task:
    return Task(function, lesson, rebuild=function, rung=Rung.CREATE)


@dataclass(frozen=True)
class Prover:
    repo: Codebase
    check_runner: CheckRunner
    map: Map
    kept: Path  # proofs that can be used again
    reuse: bool = True
    setup_done: bool = False  # the person has run the destructive operations
    reused: list[Task] = field(default_factory=list)  # whose kept proofs it has given back

    @cached_property
    def _environment(self) -> Environment:
        return Environment(self.check_runner, self.map)

    @cached_property
    def _setup(self) -> TestSetup:
        return TestSetup(self.repo, self.map.commands.values())

    def prove(self, task: Task) -> ProofResult:
        """Needs a clean tree, and leaves it as it was."""
        map_, head = self.map, self.repo.head()
        self.operations(task.setup + task.reference_setup)
        starter = read_starter(self.repo, task.starter)
        lesson = map_.lessons.get(task.lesson)
        # A task that expects an ordinary check to fail at the start has its test in the open.
        shown = bool(lesson and lesson.shown) or bool(
            task.expect_fail and not task.held and not task.held_verify
        )
        # Writing a proven commit up as a task, with a brief and a rung, needs no new proof.
        recipe = replace(task, slug="", lesson="", file=None, mode=None, rung=None, mentions=[])
        recipe = replace(
            recipe, brief="", source="", fix=task.fix and self.repo.commit_of(task.fix)
        )
        file = self.kept / f"{_digest(recipe, type(activities.of(task.rung)), shown)}.json"
        settings = (
            map_.operations,
            map_.destructive,
            map_.also_verify,
            map_.never_run,
            *map_.tests,
        )
        world = _digest(head, starter, checks.commands_of(map_), settings, _own_code())
        with suppress(OSError, ValueError, KeyError, TypeError):
            kept = json.loads(file.read_text())
            proof = Proof.load(kept["proof"])
            if self.reuse and kept["world"] == world and _is_whole(self.repo, proof):
                self.reused.append(task)
                return proof
        result = self._best(task, head, starter, shown)
        if isinstance(result, Proof):
            files.write(file, json.dumps({"world": world, "proof": result.dump()}))
        else:
            files.remove(file)
        return result

    def operations(self, keys: list[str]) -> list[str]:
        """The shell of those that the toolkit is to run."""
        shells = [self.map.operations[key] for key in keys]
        destructive = [shell for shell in shells if checks.destroys(self.map, shell)]
        if destructive and not self.setup_done:
            raise DestructiveSetupRequired(
                f"This exercise first needs {as_code(destructive)}, "
                "which destroys data, so Rolling Start will not run it.",
                "If the learner chooses to, they run it. Then repeat this with `--setup-done`.",
            )
        return [shell for shell in shells if shell not in destructive]

    def _best(self, task: Task, head: str, starter: trees.Files, shown: bool) -> ProofResult:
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

        fix = task.fix and (self.repo.commit_of(task.fix) or task.fix)
        if proofs:
            return replace(min(proofs, key=lambda proof: proof.verdict.rank), fix=fix)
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
            start = source.build(self.repo, task, head)
            task_checks: list[Check] = []
            if activities.of(task.rung).has_checks:
                if task.fix and start.test_removals:
                    self._setup.make_safe(start, head, held_by_author=task.held)
                add_starter(self.repo, start, starter)
                task_checks = self._checks(task, start)
            self._environment.reject_known_failures(start, task_checks)

            setup = self.operations(task.setup)
            reference_setup = self.operations(task.reference_setup)
            start_runs = StartRuns(self.check_runner, start, setup, reference_setup)
            shown = shown or bool(start.function)
            try:
                proof = self._prove_start(task, source, start_runs, task_checks, shown)
            except NoProof as failure:
                if (
                    start.test_removals and self.check_runner.original_tree == head
                ):  # and so no draft
                    self._environment.examine(start_runs, failure.verdict)
                raise
            source.confirm(self.repo, task, proof)
            return proof
        except NoProof as failure:
            return FailedProof.of(failure, source.name)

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
        outdated = []
        if start.test_removals:
            commands = self._commands_of(held_checks)
            outdated = red_green.outdated_tests(start_runs, findings.tree, held_files, commands)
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
            without_history=start.without_history,
            lines=size.of_changes(self.repo, changes),
        )

    def _run_held_checks(
        self, task: Task, start_runs: StartRuns, held_checks: list[Check], shown: bool
    ) -> red_green.Findings:
        if start_runs.start.test_removals:
            return red_green.decide(start_runs, held_checks, shown=shown)
        # There is no reference solution, so the activity gives the verdict.
        tree = start_runs.start.red
        held = red_green.expect(start_runs, held_checks, task, shown=shown)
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

    def _checks(self, task: Task, start: Start) -> list[Check]:
        repo, found = self.repo, []
        calls = [(call, call in task.expect_fail) for call in task.verify]
        calls += [(call, True) for call in task.held_verify]
        for call, held in dict.fromkeys(calls):
            check = checks.from_call(repo, self.map, call, (start.red, start.green), start.moved)
            found.append(replace(check, held=held, must_fail=held and call in task.expect_fail))
        if not any(check.held for check in found):
            found += [replace(check, held=True) for check in self._derived_checks(task, start)]
        return found

    def _derived_checks(self, task: Task, start: Start) -> list[Check]:
        """Return the checks that run the start's held tests, for a task that names none."""
        map_, commands = self.map, checks.commands_of(self.map)
        if start.function and not task.held:
            commands = related.off_services(commands)
        elif task.held and map_.never_run is None:  # the author's word counts for more than a guess
            return checks.for_tests(self.repo, commands, start.held)
        tests = related.SafeTests(
            self.repo, commands, map_.destructive_shells, map_.never_run, start.red
        )
        held = [path for path, entry in start.held.items() if entry]
        found = tests.checks(held)
        if not found and tests.unsafe and checks.for_tests(self.repo, commands, start.held):
            unsafe = sorted(tests.unsafe.intersection(held) or tests.unsafe)
            reason = (
                f"Running its tests would run {listing(unsafe, 3)}, which may need a real service "
                "or destroy data. The map's `never-run` says which tests those are."
            )
            raise NoProof(Verdict.DOES_NOT_APPLY, reason)
        return found


def _is_final(result: ProofResult) -> bool:
    """Say whether there is no use in trying another start."""
    if isinstance(result, Proof):
        return result.verdict is Verdict.PROVEN
    return result.verdict is Verdict.TIMED_OUT or result.command_fails


def _main_failure(failures: list[FailedProof]) -> FailedProof:
    """Return the failure with the best verdict, with the reasons of all that share it."""
    if failures[-1].command_fails:
        return failures[-1]
    if failures[0].verdict is Verdict.COULD_NOT_RUN:  # then older code cannot be blamed either
        failures = [
            failure for failure in failures if failure.verdict is not Verdict.REFERENCE_FAILS
        ]
    best = min(failures, key=lambda failure: failure.verdict.rank)
    reasons = [failure.reason for failure in failures if failure.verdict is best.verdict]
    return replace(best, reason="\n".join(dict.fromkeys(reasons)))


def _is_whole(repo: Codebase, proof: Proof) -> bool:
    """Whether git still has all that the proof refers to. Nothing keeps it from `git gc`."""
    entries = [*proof.held.values(), *proof.reference.values()]
    return bool(repo.commit_of(proof.parent)) and trees.are_whole(repo, proof.tree, entries)


@cache
def _own_code() -> str:
    """A proof that another version of the toolkit made may rest on a fault since mended."""
    found = (file for part in ("exercises", "languages") for file in (LIBRARY / part).rglob("*.py"))
    return _digest(*(file.read_bytes() for file in sorted(found)))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
