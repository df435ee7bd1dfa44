"""The proof of one start: named tests fail there and pass with the reference, twice each."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rolling import languages
from rolling.exercises import inline
from rolling.exercises.candidates.followups import difference
from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.proving import held_cases
from rolling.exercises.proving.names import Names
from rolling.exercises.proving.start_runs import StartRuns, names_file, require_ran
from rolling.exercises.running.checks import for_tests
from rolling.exercises.running.judge import (
    excuse,
    failure_kinds,
    ids,
    is_clean,
    judge,
    set_deciding,
    with_known_ids,
)
from rolling.git import trees
from rolling.languages import Kind, is_code
from rolling.languages.codebase import Codebase
from rolling.languages.results import Command, FailureKind, Run
from rolling.maps.model import Task
from rolling.shell.globs import covers
from rolling.text import counted, listing

_OWN_REASONS = (FailureKind.BEHAVIOUR, FailureKind.NAME)
_MOST_SYMPTOMS = 5
_LONGEST_SYMPTOM = 400  # characters


@dataclass(frozen=True)
class Findings:
    """What was learnt by running a start's held checks."""

    verdict: Verdict
    reason: str
    tree: str  # what the learner is to be given
    held: trees.Files
    names: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    symptoms: list[str] = field(default_factory=list)


@dataclass
class _Pair:
    """A check's first run on each side."""

    check: Check
    red: Run
    green: Run
    needs: dict[str, set[str]]  # each test that turns green, with the new names that it failed on


def decide(start_runs: StartRuns, checks: list[Check], *, shown: bool) -> Findings:
    """Prove a start that has a reference, and note in each held check which tests decide it."""
    start = start_runs.start
    if not checks:
        raise _nothing_to_run(start_runs)
    names = Names(start_runs.check_runner.repo, start)
    if start.cut_from_today and (later_use := names.later_use()):
        raise NoProof(Verdict.DOES_NOT_APPLY, later_use)
    pairs = _first_runs(start_runs, checks, names)
    # The order green, red, red, green also catches a test that fails every other time.
    for confirm in (_confirm_red, _confirm_green):
        for pair in (pair for pair in pairs if pair.needs):
            confirm(start_runs, pair)
            set_deciding(pair.check, [test for test in pair.needs if test], pair.green)
    if not (wants := [wanted for pair in pairs for wanted in pair.needs.values()]):
        raise NoProof(Verdict.COULD_NOT_RUN, "Its tests gave another result on a second run.")
    for pair in pairs:
        if not judge(pair.check, pair.green).ok:
            raise start_runs.reference_failure(pair.green)
        pair.check.at_start = failure_kinds(pair.red)
    verdict = Verdict.NEEDS_NAMES if all(wants) else Verdict.PROVEN
    needed_names = sorted(names.needed().union(*wants))
    texts = names.texts()
    tree = (
        start.red if shown else held_cases.tree_without_held_cases(start_runs, checks, needed_names)
    )
    return Findings(
        verdict, _basis(checks), tree, dict(start.held), needed_names, texts, _symptoms(pairs)
    )


def _nothing_to_run(start_runs: StartRuns) -> NoProof:
    """Return the failure of a start that has no held check."""
    repo, held = start_runs.check_runner.repo, start_runs.start.held
    tests = [path for path in held if repo.kinds.of(path) is Kind.TEST]
    tests += inline.among(repo, held)
    if tests:
        return NoProof(Verdict.COULD_NOT_RUN, f"No command of the map runs {listing(tests)}.")
    return NoProof(Verdict.DOES_NOT_APPLY, "It has no test that is still there to run.")


def _symptoms(pairs: list[_Pair]) -> list[str]:
    """Say how the first few deciding tests fail at the start."""
    symptoms = []
    for pair in pairs:
        for test in pair.check.deciding:
            if test in pair.red.failed:
                symptoms.append(f"{test}: {pair.red.failed[test].message[:_LONGEST_SYMPTOM]}")
    return symptoms[:_MOST_SYMPTOMS]


def expect(start_runs: StartRuns, checks: list[Check], task: Task, *, shown: bool) -> trees.Files:
    """Note in each held check what fails twice at the start, and return the files to hold.

    With no reference to go by, those are the tests that must come to pass.
    """
    repo, theirs = start_runs.check_runner.repo, [*task.scope, *task.scaffold]
    tree = start_runs.start.red
    held = dict(start_runs.start.held)
    for check in checks:
        red = start_runs.red(check)
        if check.must_fail and not red.code:
            raise NoProof(Verdict.PASSES_ALREADY, "A check that should fail at the start passes.")
        again = with_known_ids(start_runs.red(check, 1), ids(red)) if red.failed else red
        check.left_out = sorted(red.failed.keys() ^ again.failed.keys())
        set_deciding(check, [test for test in red.failed if test in again.failed], red)
        # Tests that are not the learner's to change are run as they stood.
        if shown and (task.scope or not check.deciding):
            tests = (path for path in repo.files(tree) if repo.kinds.of(path) is Kind.TEST)
            named = (path for path in tests if any(names_file(w, path) for w in check.words))
            fixed = [path for path in named if not covers(theirs, path)]
            held.update(trees.entries(repo, tree, fixed))
    return held


def run_ordinary_checks(
    start_runs: StartRuns, checks: list[Check], tree: str, held_files: list[str]
) -> None:
    """Note what ordinary checks report before the learner has changed anything."""
    repo, start = start_runs.check_runner.repo, start_runs.start
    changes = trees.changes(repo, tree, start.green) if checks else {}
    for check, red in [(check, require_ran(start_runs.run(tree, check))) for check in checks]:
        green = red if start.red == start.green else start_runs.green(check)
        if not is_clean(green) and (is_clean(red) or green.failed.keys() & set(red.passed)):
            raise start_runs.reference_failure(green)
        excuse(check, green)
        # A learner's tree keeps the old tests that the held ones replace.
        if old := {path: change.old for path, change in changes.items() if path in held_files}:
            excuse(check, start_runs.run(trees.edited(repo, start.green, old), check, solved=True))
        set_deciding(check, [], green)
        check.at_start = failure_kinds(red)
        if not judge(check, green).ok:
            raise start_runs.reference_failure(green)


def outdated_tests(
    start_runs: StartRuns,
    learners_tree: str,
    held_files: list[str],
    commands: Mapping[str, Command],
) -> list[str]:
    """Return the tests left in the learner's tree that a right answer makes fail.

    `verify` could not find that out without putting the reference in their tree.
    """
    repo, green = start_runs.check_runner.repo, start_runs.start.green
    changes = trees.changes(repo, learners_tree, green)
    replaced = {path: changes[path] for path in held_files if path in changes}
    if all(_only_adds_cases(repo, path, change) for path, change in replaced.items()):
        return []

    tree = trees.edited(repo, green, {path: change.old for path, change in replaced.items()})
    tests: trees.Files = dict(trees.entries(repo, tree, held_files))
    outdated = []
    for check in for_tests(repo, commands, tests):
        outdated += start_runs.run(tree, check, solved=True).troubles
    return outdated


def _only_adds_cases(repo: Codebase, path: str, change: trees.Change) -> bool:
    """Say whether every old definition is still there, and so has passed with the reference."""
    old, new = (trees.text(repo, entry) for entry in change)
    if not old:
        return True
    if difference(old, new).removed or not is_code(path):
        return False
    definitions = list(languages.of(path).definitions(old))
    owners = {owner for each in definitions for owner in each.owners}
    return all(old[each.start : each.end] in new for each in definitions if each.name not in owners)


def _first_runs(start_runs: StartRuns, checks: list[Check], names: Names) -> list[_Pair]:
    greens = [start_runs.green(check) for check in checks]
    if not any(green.passed or not green.code for green in greens):
        raise start_runs.reference_failure(
            greens[0]
        )  # nothing can turn green, so the start need not be tried
    reds = [
        with_known_ids(start_runs.red(check), ids(green)) for check, green in zip(checks, greens)
    ]
    wanted = [run for check, run in zip(checks, reds) if check.must_fail]
    if any(map(is_clean, wanted)) or all(map(is_clean, reds)):
        skipped = listing((test for run in reds for test in run.skipped), 3)
        aside = f" These are skipped here, and may be what would fail: {skipped}." * bool(skipped)
        raise NoProof(Verdict.PASSES_ALREADY, f"Its tests pass at the start.{aside}")
    pairs = [_Pair(*each, _compare(*each, names)) for each in zip(checks, reds, greens)]
    if any(pair.needs for pair in pairs):
        return pairs
    for green in (run for run in greens if not is_clean(run)):
        raise start_runs.reference_failure(green)
    red = next(run for run in reds if not is_clean(run))
    if not red.failures or any(each.kind is FailureKind.ENVIRONMENT for each in red.failures):
        raise NoProof.of(Verdict.COULD_NOT_RUN, red)
    raise NoProof.of(Verdict.DOES_NOT_APPLY, red, "No test fails for a reason of its own.")


def _compare(check: Check, red: Run, green: Run, names: Names) -> dict[str, set[str]]:
    excuse(check, green)
    errors = [error for error in red.errors if error.message not in check.left_out]
    missing = set().union(*map(names.behind, errors))
    if not red.named and not green.named:
        return {"": missing} if red.code and not green.code and (missing or not errors) else {}
    needs = {}
    for test in green.passed:
        if failure := red.failed.get(test):
            wanted = names.behind(failure)
            if wanted or (failure.kind in _OWN_REASONS and not names.broken_by_undoing(failure)):
                needs[test] = wanted
        elif missing and test not in red.passed:
            needs[test] = missing
    return needs


def _confirm_red(start_runs: StartRuns, pair: _Pair) -> None:
    narrow = start_runs.narrowed_to(pair.check, [*pair.needs])
    run = narrow and start_runs.run(start_runs.start.red, narrow, 1)
    # It must show each test again, or else that the tests do not load, as they did not before.
    expected = pair.needs.keys() & pair.red.failed.keys()
    if not run or not (expected <= set(ids(run)) and (expected or run.errors)):
        run = start_runs.red(pair.check, 1)
    again = with_known_ids(run, ids(pair.green))

    def fails(test: str) -> bool:
        return test in again.failed if test in pair.red.failed else test not in again.passed

    _keep(pair, lambda test: fails(test) if test else bool(again.code))


def _confirm_green(start_runs: StartRuns, pair: _Pair) -> None:
    def lacking(run: Run) -> set[str]:
        return pair.needs.keys() - set(run.passed)

    narrow, green = start_runs.narrowed_to(pair.check, [*pair.needs]), start_runs.start.green
    run = narrow and start_runs.run(green, narrow, 1, solved=True)
    # A test that never passes alone needs its neighbours. One that does at times is flaky.
    if narrow and run and lacking(run) and lacking(start_runs.run(green, narrow, 2, solved=True)):
        run = None
    if not run:
        run = with_known_ids(start_runs.green(pair.check, 1), ids(pair.green))
        excuse(pair.check, run, but=pair.needs)
    _keep(pair, lambda test: test in run.passed if test else not run.code)


def _keep(pair: _Pair, steady: Callable[[str], bool]) -> None:
    for test in [test for test in pair.needs if not steady(test)]:
        del pair.needs[test]
        pair.check.left_out.append(test)


def _basis(held: list[Check]) -> str:
    count = sum(len(check.deciding) for check in held)
    basis = counted(count, "named test") if count else "exit codes alone"
    left_out = [test for check in held for test in check.left_out if test]
    rest = f"; left out as flaky or failing either way: {listing(left_out, 3)}" * bool(left_out)
    if any(check.ignores_exit_code for check in held):
        rest += "; the command's exit code is not counted, as it fails even when every test passes"
    return f"it rests on {basis}, twice red at the start and twice green with the reference{rest}"
