"""The proof of one start: named tests fail there and pass with the reference, twice each."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rolling import languages
from rolling.exercises.checker import Checker
from rolling.exercises.judge import aligned, excuse, ids, is_clean, judge, require
from rolling.exercises.names import Names
from rolling.exercises.proof import Check, NoProof, Proof, Verdict
from rolling.exercises.starts.protocol import Start
from rolling.git import trees
from rolling.languages import Kind, kind
from rolling.languages.results import Failure, FailureKind, Run
from rolling.maps.model import Task
from rolling.shell.globs import covers
from rolling.text import as_code, counted, listing, tail


@dataclass
class RedGreenProof:
    checker: Checker
    start: Start
    setup: Sequence[str] = ()
    reference_setup: Sequence[str] = ()

    def decide(self, proof: Proof) -> None:
        """Fill in the verdict, each held check's deciding tests, and the tree to hand out."""
        checks = [check for check in proof.checks if check.held]
        if not checks and (tests := [p for p in self.start.held if kind(p) is Kind.TEST]):
            raise NoProof(Verdict.COULD_NOT_RUN, f"No command of the map runs {listing(tests)}.")
        if not checks:
            raise NoProof(Verdict.DOES_NOT_APPLY, "It has no test that is still there to run.")
        names = Names(self.checker.repo, self.start)
        if self.start.undone and (stranded := names.stranded()):
            raise NoProof(Verdict.DOES_NOT_APPLY, stranded)
        wants = self._find_deciding(checks, names)
        proof.verdict = Verdict.NEEDS_NAMES if all(wants) else Verdict.PROVEN
        proof.names = sorted(names.needed().union(*wants))
        proof.tree = self.start.red if proof.shown else self._without_tests(checks)
        proof.reason, proof.symptoms = _basis(checks), self._symptoms(checks)

    def _find_deciding(self, checks: list[Check], names: Names) -> list[set[str]]:
        """Returns, for each deciding test, the new names that alone made it fail."""
        reds = [self.red(check) for check in checks]
        wanted = [run for check, run in zip(checks, reds) if check.must_fail]
        if any(map(is_clean, wanted)) or all(map(is_clean, reds)):
            raise NoProof(Verdict.PASSES_ALREADY, "Its tests pass at the start.")
        greens = [self.green(check) for check in checks]
        reds = [aligned(red, ids(green)) for red, green in zip(reds, greens)]
        needs = [_compare(*each, names) for each in zip(checks, reds, greens)]
        if not any(needs):
            raise self._why_not(reds, greens)
        # The order red, green, green, red also catches a test that fails every other time.
        for side in (self.green, self.red):
            for check, red, green, need in zip(checks, reds, greens, needs):
                if need:
                    again = aligned(side(check, again=True), ids(green))
                    _confirm(check, need, red, again, side == self.green)
                    require(check, [test for test in need if test], green)
        wants = [wanted for need in needs for wanted in need.values()]
        if not wants:
            raise NoProof(Verdict.COULD_NOT_RUN, "Its tests gave another result on a second run.")
        for check, green in zip(checks, greens):
            if not judge(check, green).ok:
                raise self._blame(green)
        return wants

    def _symptoms(self, checks: list[Check]) -> list[str]:
        failures = [(c, aligned(self.red(c), [*c.deciding, *c.siblings]).failed) for c in checks]
        return [
            f"{test}: {failed[test].message[:400]}"
            for check, failed in failures
            for test in check.deciding
            if test in failed
        ][:5]

    def expect(self, proof: Proof, task: Task) -> None:
        """With no reference, whatever fails twice at the start must come to pass."""
        repo, theirs = self.checker.repo, [*task.scope, *task.scaffold]
        for check in (check for check in proof.checks if check.held):
            red = self.red(check)
            if check.must_fail and not red.code:
                raise NoProof(
                    Verdict.PASSES_ALREADY, "A check that should fail at the start passes."
                )
            again = aligned(self.red(check, again=True), ids(red)) if red.failed else red
            check.left_out = sorted(red.failed.keys() ^ again.failed.keys())
            require(check, [test for test in red.failed if test in again.failed], red)
            # Tests that are not the learner's to change are run as they stood.
            if proof.shown and (task.scope or not check.deciding):
                tests = (path for path in repo.files(proof.tree) if kind(path) is Kind.TEST)
                named = (p for p in tests if any(_names(word, p) for word in check.words))
                fixed = [path for path in named if not covers(theirs, path)]
                proof.held.update(trees.entries(repo, proof.tree, fixed))

    def _without_tests(self, checks: list[Check]) -> str:
        """The start without its held cases, such that the tests that are left load and pass."""
        repo, start = self.checker.repo, self.start
        usual, *last_resorts = start.test_removals
        if not last_resorts:
            return trees.edited(repo, start.red, usual)
        known = [trouble for check in checks for trouble in check.left_out]
        pending = [usual, *last_resorts]
        while pending:
            removal = pending.pop(0)
            tree = trees.edited(repo, start.red, removal)
            runs = [self._run(tree, check, self.setup) for check in self._left(checks, removal)]
            outcomes = [judge(Check("", left_out=known, gated=True), run) for run in runs]
            if all(
                each.ok or (run.named and not run.troubles) for each, run in zip(outcomes, runs)
            ):
                return tree
            failing = {test for each in outcomes for test in each.failed}
            if failing and any(removal is uncut for uncut in start.test_removals):
                pending.insert(0, self._cut(removal, failing))
        raise NoProof(Verdict.DOES_NOT_APPLY, "Its tests cannot be taken out of today's tree.")

    def baseline(self, proof: Proof) -> None:
        """Note what ordinary checks report before the learner has changed anything."""
        checks, tree = [check for check in proof.checks if not check.held], proof.tree
        changes = trees.changes(self.checker.repo, tree, self.start.green) if checks else {}
        for check, red in [(check, self._run(tree, check, self.setup)) for check in checks]:
            _require_ran(red)
            green = red if self.start.red == self.start.green else self.green(check)
            if not is_clean(green) and (is_clean(red) or green.failed.keys() & set(red.passed)):
                raise self._blame(green)
            excuse(check, green)
            # A learner's tree keeps the old tests that the held ones replace.
            if old := {p: e.old for p, e in changes.items() if p in self.start.held}:
                solved = trees.edited(self.checker.repo, self.start.green, old)
                excuse(check, self._run(solved, check, [*self.setup, *self.reference_setup]))
            require(check, [], green)
            if not judge(check, green).ok:
                raise self._blame(green)

    def red(self, check: Check, again: bool = False) -> Run:
        return _require_ran(self._run(self.start.red, check, self.setup, again))

    def green(self, check: Check, again: bool = False) -> Run:
        setup = [*self.setup, *self.reference_setup]
        return _require_ran(self._run(self.start.green, check, setup, again))

    def _run(self, tree: str, check: Check, setup: Sequence[str], again: bool = False) -> Run:
        run = self.checker.run(tree, check, setup, again)
        if run.timed_out:
            raise NoProof(Verdict.TIMED_OUT, self.checker.too_slow(run))
        return run

    def _left(self, checks: list[Check], removal: trees.Files) -> list[Check]:
        """The checks, without the words that name a test file which `removal` removes."""
        gone = [path for path, entry in removal.items() if not entry]
        left = []
        for check in checks:
            words = [word for word in check.words if not any(_names(word, path) for path in gone)]
            paths = [w for w in words if any(_names(w, path) for path in self.start.held)]
            if paths or words == check.words:
                left.append(Check.of(check.command, *words))
        return left

    def _cut(self, removal: trees.Files, tests: set[str]) -> trees.Files:
        repo, cut = self.checker.repo, {**self.start.held, **removal}
        for path, entry in cut.items():
            if entry and kind(path) is Kind.TEST:
                text = trees.read(repo, entry).decode(errors="surrogateescape")
                shorter = (
                    languages.of(path).without(path, text, tests).encode(errors="surrogateescape")
                )
                cut[path] = trees.store(repo, shorter, entry.mode)
        return cut

    def _why_not(self, reds: list[Run], greens: list[Run]) -> NoProof:
        for green in (run for run in greens if not is_clean(run)):
            return self._blame(green)
        red = next(run for run in reds if not is_clean(run))
        if not _failures(red) or any(
            failure.kind is FailureKind.ENVIRONMENT for failure in _failures(red)
        ):
            return NoProof(Verdict.COULD_NOT_RUN, _quote(red))
        return NoProof(
            Verdict.DOES_NOT_APPLY, f"No test fails for a reason of its own. {_quote(red)}"
        )

    def _blame(self, green: Run) -> NoProof:
        """Why the reference fails: the environment, if that is what the failures point to."""
        failures = _failures(green)
        missing = {
            name for each in failures if each.kind is FailureKind.IMPORT for name in each.names
        }
        paths = self.checker.repo.files(self.start.green) if missing else []
        own = {part for path in paths for part in re.split(r"[/.]", path)}
        if packages := sorted(name for name in missing if _is_package(name, own)):
            lack = as_code(packages)
            return NoProof(Verdict.COULD_NOT_RUN, f"Not installed here: {lack}. {_quote(green)}")
        ours = {failure.kind for failure in failures} != {FailureKind.ENVIRONMENT}
        return NoProof(Verdict.REFERENCE_FAILS if ours else Verdict.COULD_NOT_RUN, _quote(green))


def _basis(held: list[Check]) -> str:
    count = sum(len(check.deciding) for check in held)
    basis = counted(count, "named test") if count else "exit codes alone"
    left_out = [test for check in held for test in check.left_out if test]
    rest = f"; left out as flaky or failing either way: {listing(left_out, 3)}" * bool(left_out)
    if any(check.gated for check in held):
        rest += "; the command's exit code is not counted, as it fails even when every test passes"
    return f"it rests on {basis}, twice red at the start and twice green with the reference{rest}"


def _is_package(name: str, own: set[str]) -> bool:
    """Whether an import is of something to install, and not of a file inside the project."""
    first, *inner = re.split(r"[/.]", name)
    return bool(re.match(r"@?\w", first)) and not (inner and first in own)


def _compare(check: Check, red: Run, green: Run, names: Names) -> dict[str, set[str]]:
    """Each test that goes from red to green, with the new names that alone made it fail."""
    excuse(check, green)
    errors = [error for error in red.errors if error.message not in check.left_out]
    missing = set().union(*map(names.behind, errors))
    if not red.named and not green.named:
        return {"": missing} if red.code and not green.code and (missing or not errors) else {}
    needs = {}
    for test in green.passed:
        if failure := red.failed.get(test):
            wanted = names.behind(failure)
            own = failure.kind in (
                FailureKind.BEHAVIOUR,
                FailureKind.NAME,
            ) and not names.broken_by_undoing(failure)
            if wanted or own:
                needs[test] = wanted
        elif missing and test not in red.passed:
            needs[test] = missing
    return needs


def _confirm(check: Check, needs: dict[str, set[str]], red: Run, run: Run, green: bool) -> None:
    """Drop the tests that did otherwise on this second run."""
    for test in list(needs):
        if not test:
            steady = bool(run.code) != green
        elif green:
            steady = test in run.passed
        else:
            steady = test in run.failed if test in red.failed else test not in run.passed
        if not steady:
            del needs[test]
            check.left_out.append(test)
    if green:
        excuse(check, run)


def _require_ran(run: Run) -> Run:
    if any(error.kind is FailureKind.ENVIRONMENT for error in run.errors) and not run.passed:
        raise NoProof(Verdict.COULD_NOT_RUN, _quote(run))
    if run.named and not run.passed and not _failures(run):
        raise NoProof(Verdict.COULD_NOT_RUN, f"No test ran. {_quote(run)}")
    return run


def _names(word: str, path: str) -> bool:
    """Whether a runner's word means this file, as a path from any root or as a module."""
    bare = word.replace("\\", "").removeprefix("./").partition("::")[0]
    stem = path.rpartition(".")[0]
    return f"/{path}".endswith(f"/{bare}") or f"/{stem}".endswith(f"/{bare.replace('.', '/')}")


def _failures(run: Run) -> list[Failure]:
    return [*run.errors, *run.failed.values()]


def _quote(run: Run) -> str:
    failing = f" Failing: {listing(run.failed, 3)}." if run.failed else ""
    return f"`{run.line}` exited {run.code}.{failing}\n{tail(run.output.strip(), 1200)}"
