"""From a task, or from only a commit, to a verdict and a start."""

from __future__ import annotations

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from rolling.errors import Refusal
from rolling.exercises import checks, starts
from rolling.exercises.check_runner import CheckRunner, TreeChanged
from rolling.exercises.model import VERDICTS, Check, NoProof, Proof
from rolling.exercises.red_green import RedGreenProof
from rolling.exercises.starts import Fix, Start
from rolling.git import trees
from rolling.git.repo import Repo
from rolling.languages import kind
from rolling.maps.model import Map, Task
from rolling.shell.globs import covers
from rolling.system import files
from rolling.text import counted, listing


class DestructiveSetupRequired(Refusal):
    """A destructive operation stands in the way, and only the person may run it."""


@dataclass
class Prover:
    bench: CheckRunner
    map: Map
    kept: Path  # proofs that can be used again
    reuse: bool = True
    setup_done: bool = False  # the person has run the destructive operations

    def prove(self, task: Task) -> Proof:
        """Needs a clean tree, and leaves it as it was."""
        repo = self.bench.repo
        head = repo.head()
        self.operations(task.setup + task.reference_setup)
        starter = _starter(self.bench, task.starter)
        lesson = self.map.lessons.get(task.lesson)
        # A task that expects an ordinary check to fail at the start has its test in the open.
        shown = bool(lesson and lesson.shown) or bool(
            task.expect_fail and not task.held and not task.held_verify
        )
        recipe = replace(task, slug="", lesson="", file=None, mode=None, brief="", source="")
        file = self.kept / f"{_digest(recipe, shown)}.json"
        map_ = self.map
        settings = (map_.operations, map_.destructive, map_.also_verify)
        world = _digest(head, starter, checks.commands_of(map_), settings)
        with suppress(OSError, ValueError, KeyError, TypeError):
            kept = json.loads(file.read_text())
            proof = Proof.load(kept["proof"])
            if self.reuse and kept["world"] == world and _is_whole(repo, proof, head):
                return proof
        proof = self._fresh(task, head, starter, shown)
        if proof.usable:
            files.write(file, json.dumps({"world": world, "proof": asdict(proof)}))
        else:
            files.remove(file)
        return proof

    def operations(self, keys: list[str]) -> list[str]:
        shells = [self.map.operations[key] for key in keys]
        destructive = [shell for shell in shells if checks.destroys(self.map, shell)]
        if destructive and not self.setup_done:
            raise DestructiveSetupRequired(
                f"This exercise first needs {listing(f'`{shell}`' for shell in destructive)}, "
                "which destroys data, so Rolling Start will not run it.",
                "If the learner chooses to, they run it. Then repeat this with `--setup-done`.",
            )
        return [shell for shell in shells if shell not in destructive]

    def _fresh(self, task: Task, head: str, starter: trees.Files, shown: bool) -> Proof:
        repo = self.bench.repo
        found: list[Proof] = []
        for way in ("today", "then") if task.fix and task.rung != "review" else ("today",):
            fix = None
            try:
                fix = Fix.read(repo, task.fix, head) if task.fix else None
                with self.bench.over(head, committed=True):
                    proof = self._attempt(task, way, fix, head, starter, shown)
            except NoProof as failure:
                proof = Proof(failure.verdict, way, failure.reason)
            except TreeChanged:
                raise
            except Refusal as refusal:
                proof = Proof("could-not-run", way, str(refusal))
            found.append(replace(proof, fix=fix.commit if fix else task.fix))
            if proof.verdict in ("proven", "timed-out"):
                break
        if found[0].verdict == "could-not-run":  # then older code cannot be blamed either
            found = [proof for proof in found if proof.verdict != "reference-fails"]
        best = min(found, key=lambda proof: VERDICTS.index(proof.verdict))
        if not best.usable:
            reasons = dict.fromkeys(
                proof.reason for proof in found if proof.verdict == best.verdict
            )
            best.reason = "\n".join(reasons) + _partial_clone(repo, best.fix)
        return best

    def _attempt(
        self, task: Task, way: str, fix: Fix | None, head: str, starter: trees.Files, shown: bool
    ) -> Proof:
        repo = self.bench.repo
        if fix and task.rung == "review":
            return self._review(task, fix, head)
        if fix and task.rung != "architect":
            start = (starts.today if way == "today" else starts.then)(repo, fix, head, task.held)
        else:
            tree = trees.edited(repo, head, {})
            start = Start("today", head, tree, tree, {}, [{}])

        def with_starter(tree: str) -> str:
            there = trees.entries(repo, tree, starter).keys() | start.held.keys()
            missing = {path: entry for path, entry in starter.items() if path not in there}
            return trees.edited(repo, tree, missing) if missing else tree

        start.red, start.green = with_starter(start.red), with_starter(start.green)
        return self.try_start(task, start, shown)

    def try_start(self, task: Task, start: Start, shown: bool) -> Proof:
        """Needs `bench.over`."""
        repo = self.bench.repo
        trial = RedGreenProof(
            self.bench, start, *map(self.operations, (task.setup, task.reference_setup))
        )
        every = self._checks(task, start)
        held = [check for check in every if check.held]
        proof = Proof("proven", start.kind, parent=start.parent, tree=start.red, shown=shown)
        if (not task.fix and start.kind != "seam") or task.rung == "architect":
            self._open_ended(task, trial, held, proof)
        elif not held:
            tests = [path for path in start.held if kind(path) == "test"]
            if tests:
                raise NoProof("could-not-run", f"No command of the map runs {listing(tests)}.")
            raise NoProof("does-not-apply", "It has no test that is still there to run.")
        else:
            proof.verdict, proof.names = trial.decide(held)
            proof.tree = start.red if shown else trial.hide(held)
            proof.reason, proof.symptoms = _basis(held), trial.symptoms(held)
        trial.baseline([check for check in every if not check.held], proof.tree)
        changes = trees.changes(repo, proof.tree, start.green)
        proof.checks, proof.held = every, {**proof.held, **start.held}
        proof.destructive = [self.map.operations[key] for key in self.map.destructive]
        proof.also_verify = self.map.also_verify if task.rung != "architect" else []
        proof.reference = {path: change.new for path, change in changes.items()}
        proof.scaffold = [start.moved.get(path, path) for path in task.scaffold]
        proof.scope = [start.moved.get(path, path) for path in task.scope] or sorted(
            path for path in {*changes, *start.held} if kind(path) != "doc"
        )
        return proof

    def _checks(self, task: Task, start: Start) -> list[Check]:
        repo, found = self.bench.repo, []
        calls = [(call, call in task.expect_fail) for call in task.verify]
        calls += [(call, True) for call in task.held_verify]
        for call, held in dict.fromkeys(calls):
            check = checks.from_call(repo, self.map, call, (start.red, start.green), start.moved)
            found.append(replace(check, held=held, must_fail=held and call in task.expect_fail))
        if not any(check.held for check in found):
            derived = checks.for_tests(repo, checks.commands_of(self.map), start.held)
            found += [replace(check, held=True) for check in derived]
        return found

    def _open_ended(
        self, task: Task, trial: RedGreenProof, held: list[Check], proof: Proof
    ) -> None:
        for check in held:
            trial.expect(check)
            # Tests that are not the learner's to change are run as they stood.
            if proof.shown and (task.scope or not check.deciding):
                theirs = [*task.scope, *task.scaffold]
                tests = [path for path in trial.named_by(check) if not covers(theirs, path)]
                proof.held.update(trees.entries(self.bench.repo, proof.tree, tests))
        if task.rung == "architect":
            _require_paths(self.bench, task, proof.tree)
            proof.reason = "its paths exist; this rung has no failing test"
        else:
            proof.verdict = "open-ended"
            proof.reason = "it has no reference solution, so only its start was checked"

    def _review(self, task: Task, fix: Fix, head: str) -> Proof:
        repo = self.bench.repo
        tree = starts.with_carried(repo, fix.commit, head)
        _require_paths(self.bench, task, tree, head)
        reason = "its commit and paths exist; this rung has no failing test"
        scope = task.scope or sorted(fix.changes)
        return Proof("proven", "then", reason, parent=fix.parent, tree=tree, scope=scope)


def _require_paths(bench: CheckRunner, task: Task, *sides: str) -> None:
    paths = [path for tree in sides for path in bench.repo.files(tree)]
    for pattern in task.scope:
        if not any(covers([pattern], path) for path in paths):
            raise NoProof("does-not-apply", f"Nothing matches its scope `{pattern}`.")


def _basis(held: list[Check]) -> str:
    count = sum(len(check.deciding) for check in held)
    basis = counted(count, "named test") if count else "exit codes alone"
    left_out = [test for check in held for test in check.left_out if test]
    rest = f"; left out as flaky or failing either way: {listing(left_out, 3)}" * bool(left_out)
    if any(check.gated for check in held):
        rest += "; the command's exit code is not counted, as it fails even when every test passes"
    return f"it rests on {basis}, twice red at the start and twice green with the reference{rest}"


def _starter(bench: CheckRunner, folder: Path | None) -> trees.Files:
    """The starter's files, but for those that the person has an untracked copy of."""
    repo, found = bench.repo, {}
    for file in sorted(folder.rglob("*")) if folder else ():
        path = file.relative_to(folder or "").as_posix()
        theirs = os.path.lexists(repo.root / path) and not trees.entries(repo, "HEAD", [path])
        if file.is_file() and not theirs:
            mode = "100755" if file.stat().st_mode & 0o100 else "100644"
            found[path] = trees.store(repo, file.read_bytes(), mode)
    return dict(found)


def _is_whole(repo: Repo, proof: Proof, head: str) -> bool:
    """Whether git still has all that the proof refers to. Nothing keeps it from `git gc`."""
    entries = [*proof.held.values(), *proof.reference.values()]
    blobs = {entry.oid for entry in entries if entry and entry.mode != trees.SUBMODULE}
    walk = ("rev-list", "--objects", "--quiet", proof.tree, *blobs, f"^{head}^{{tree}}")
    return bool(repo.commit_of(proof.parent)) and repo.ask(*walk) is not None


def _partial_clone(repo: Repo, fix: str | None) -> str:
    if not fix or not repo.ask("config", "--get-regexp", r"^remote\..*\.promisor$"):
        return ""
    command = "git fetch --refetch --no-filter"
    if [*map(int, re.findall(r"\d+", repo.git("version")))] < [2, 36]:  # which brought that flag
        command = f"git show --shortstat {fix} && git diff --shortstat {fix} HEAD"
    return f"\nThis is a partial clone: `{command}` brings its old files."


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
