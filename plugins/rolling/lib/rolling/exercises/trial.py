"""The proof of one start: named tests fail there and pass with the reference, twice each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rolling.exercises import runners
from rolling.exercises.bench import Bench
from rolling.exercises.kinds import kind
from rolling.exercises.model import Check, NoProof
from rolling.exercises.names import Names
from rolling.exercises.runners import Failure, Run
from rolling.exercises.starts import Start
from rolling.repo import trees
from rolling.text import listing, tail


@dataclass
class Trial:
    bench: Bench
    start: Start
    setup: Sequence[str] = ()
    reference_setup: Sequence[str] = ()

    def decide(self, checks: list[Check]) -> tuple[str, list[str]]:
        """Fill in each check's deciding tests. Returns the verdict and the names that they need."""
        names = Names(self.bench.repo, self.start)
        if self.start.kind == "today" and (stranded := names.stranded()):
            raise NoProof("does-not-apply", stranded)
        reds = [self.red(check) for check in checks]
        wanted = [run for check, run in zip(checks, reds) if check.must_fail]
        if any(map(_clean, wanted)) or all(map(_clean, reds)):
            raise NoProof("passes-already", "Its tests pass at the start.")
        greens = [self.green(check) for check in checks]
        needs = [_compare(*each, names) for each in zip(checks, reds, greens)]
        if not any(needs):
            raise self._why_not(reds, greens)
        # The order red, green, green, red also catches a test that fails every other time.
        for side in (self.green, self.red):
            for check, first, need in zip(checks, reds, needs):
                if need:
                    _confirm(check, need, first, side(check, again=True), side == self.green)
        wants = [wanted for need in needs for wanted in need.values()]
        if not wants:
            raise NoProof("could-not-run", "Its tests gave another result on a second run.")
        verdict = "needs-names" if all(wants) else "proven"
        return verdict, sorted(names.needed().union(*wants))

    def symptoms(self, checks: list[Check]) -> list[str]:
        failures = [(check, self.red(check).failed) for check in checks]
        return [
            f"{test}: {failed[test].message[:400]}"
            for check, failed in failures
            for test in check.deciding
            if test in failed
        ][:5]

    def hide(self, checks: list[Check]) -> str:
        """The start without its held cases, such that the tests that are left load and pass."""
        repo, start = self.bench.repo, self.start
        usual, *last_resorts = start.hidings
        if not last_resorts:
            return trees.edited(repo, start.red, usual)
        known = {trouble for check in checks for trouble in check.left_out}
        pending = [usual, *last_resorts]
        while pending:
            hiding = pending.pop(0)
            tree = trees.edited(repo, start.red, hiding)
            runs = [self._run(tree, check, self.setup) for check in self._left(checks, hiding)]
            if all(known.issuperset(run.troubles) and (run.named or not run.code) for run in runs):
                return tree
            failing = {test for run in runs for test in run.failed} - known
            if failing and any(hiding is uncut for uncut in start.hidings):
                pending.insert(0, self._cut(hiding, failing))
        raise NoProof("does-not-apply", "Its tests cannot be taken out of today's tree.")

    def baseline(self, checks: list[Check], tree: str) -> None:
        """Note what ordinary checks report before the learner has changed anything."""
        for check, red in [(check, self._run(tree, check, self.setup)) for check in checks]:
            _require_ran(red)
            green = red if self.start.red == self.start.green else self.green(check)
            if not _clean(green) and (_clean(red) or green.failed.keys() & set(red.passed)):
                raise NoProof("reference-fails", _quote(green))
            check.left_out = green.troubles
            check.hopeless = bool(green.code and not green.named)

    def red(self, check: Check, again: bool = False) -> Run:
        return _require_ran(self._run(self.start.red, check, self.setup, again))

    def green(self, check: Check, again: bool = False) -> Run:
        setup = [*self.setup, *self.reference_setup]
        return _require_ran(self._run(self.start.green, check, setup, again))

    def _run(self, tree: str, check: Check, setup: Sequence[str], again: bool = False) -> Run:
        run = self.bench.run(tree, check, setup, again)
        if run.timed_out:
            raise NoProof("timed-out", self.bench.too_slow(run))
        return run

    def _left(self, checks: list[Check], hiding: trees.Files) -> list[Check]:
        """The checks, without the words that name a test file which `hiding` removes."""
        gone = [path for path, entry in hiding.items() if not entry]
        left = []
        for check in checks:
            words = [word for word in check.words if not any(_names(word, path) for path in gone)]
            paths = [w for w in words if any(_names(w, path) for path in self.start.held)]
            if paths or words == check.words:
                left.append(Check(check.shell, words, check.runner, check.root))
        return left

    def _cut(self, hiding: trees.Files, tests: set[str]) -> trees.Files:
        repo, cut = self.bench.repo, {**self.start.held, **hiding}
        for path, entry in cut.items():
            if entry and kind(path) == "test":
                text = trees.read(repo, entry).decode(errors="surrogateescape")
                shorter = runners.without(path, text, tests).encode(errors="surrogateescape")
                cut[path] = trees.store(repo, shorter, entry.mode)
        return cut

    def _why_not(self, reds: list[Run], greens: list[Run]) -> NoProof:
        for green in (run for run in greens if not _clean(run)):
            kinds = {failure.kind for failure in _failures(green)}
            verdict = "could-not-run" if kinds == {"environment"} else "reference-fails"
            return NoProof(verdict, _quote(green))
        red = next(run for run in reds if not _clean(run))
        if not _failures(red) or any(failure.kind == "environment" for failure in _failures(red)):
            return NoProof("could-not-run", _quote(red))
        return NoProof("does-not-apply", f"No test fails for a reason of its own. {_quote(red)}")


def _compare(check: Check, red: Run, green: Run, names: Names) -> dict[str, set[str]]:
    """Each test that goes from red to green, with the new names that alone made it fail."""
    check.left_out = green.troubles
    check.hopeless = bool(green.code and not green.named)
    errors = [error for error in red.errors if error.message not in check.left_out]
    missing = set().union(*map(names.behind, errors))
    if not red.named and not green.named:
        return {"": missing} if red.code and not green.code and (missing or not errors) else {}
    needs = {}
    for test in green.passed:
        if failure := red.failed.get(test):
            wanted = names.behind(failure)
            own = failure.kind in ("behaviour", "name") and not names.broken_by_undoing(failure)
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
        check.left_out = sorted({*check.left_out, *run.troubles})
    check.deciding = [test for test in needs if test]


def _require_ran(run: Run) -> Run:
    if any(error.kind == "environment" for error in run.errors) and not run.passed:
        raise NoProof("could-not-run", _quote(run))
    if run.named and not run.passed and not _failures(run):
        raise NoProof("could-not-run", f"No test ran. {_quote(run)}")
    return run


def _names(word: str, path: str) -> bool:
    """Whether a runner's word means this file, as a path from any root or as a module."""
    bare = word.replace("\\", "").removeprefix("./").partition("::")[0]
    stem = path.rpartition(".")[0]
    return f"/{path}".endswith(f"/{bare}") or f"/{stem}".endswith(f"/{bare.replace('.', '/')}")


def _clean(run: Run) -> bool:
    return not run.code and not _failures(run)


def _failures(run: Run) -> list[Failure]:
    return [*run.errors, *run.failed.values()]


def _quote(run: Run) -> str:
    failing = f" Failing: {listing(run.failed, 3)}." if run.failed else ""
    return f"`{run.line}` exited {run.code}.{failing}\n{tail(run.output.strip(), 1200)}"
