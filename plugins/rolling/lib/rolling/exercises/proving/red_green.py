"""Proves one start: named tests fail there (red) and pass with the reference (green), twice."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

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
from rolling.languages import Kind, is_code, running
from rolling.languages.codebase import Codebase
from rolling.languages.results import Command, FailureKind, Run
from rolling.languages.source import Definition
from rolling.maps.model import Task
from rolling.shell.globs import covers
from rolling.text import counted, listing

# These kinds of failure can be caused by the missing solution.
_UNSOLVED_KINDS = (FailureKind.BEHAVIOUR, FailureKind.NAME)
# This replaces a test id when a command reports no per-test results, only an exit code.
_WHOLE_RUN = ""
_MOST_TESTS_LISTED = 3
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
class _Comparison:
    """A check's first run on the red tree, and its first on the green."""

    check: Check
    red: Run
    green: Run
    # Maps each test that goes from red to green to the missing new names that made it fail.
    turned_green: dict[str, set[str]]

    def leave_out(self, flaky_tests: list[str]) -> None:
        """Stop counting tests that gave another result on a second run."""
        for test in flaky_tests:
            del self.turned_green[test]
            self.check.left_out.append(test)


def decide(start_runs: StartRuns, checks: list[Check], *, shown: bool) -> Findings:
    """Prove a start that has a reference, and note in each held check which tests decide it."""
    start = start_runs.start
    if not checks:
        raise _nothing_to_run(start_runs)
    names = Names(start_runs.check_runner.repo, start)
    if start.cut_from_today:
        later_use = names.later_use()
        if later_use:
            raise NoProof(Verdict.DOES_NOT_APPLY, later_use)

    comparisons = _first_runs(start_runs, checks, names)
    _second_runs(start_runs, comparisons)
    missing_names_per_test: list[set[str]] = []
    for comparison in comparisons:
        missing_names_per_test += comparison.turned_green.values()
    if not missing_names_per_test:
        raise NoProof(Verdict.COULD_NOT_RUN, "Its tests gave another result on a second run.")
    for comparison in comparisons:
        if not judge(comparison.check, comparison.green).ok:
            raise start_runs.reference_failure(comparison.green)
        comparison.check.at_start = failure_kinds(comparison.red)

    needed_names = sorted(names.needed().union(*missing_names_per_test))
    texts = names.texts()
    tree = start.red
    if not shown:
        tree = held_cases.tree_without_held_cases(start_runs, checks, needed_names)
    return Findings(
        verdict=Verdict.NEEDS_NAMES if all(missing_names_per_test) else Verdict.PROVEN,
        reason=_describe_evidence(checks),
        tree=tree,
        held=dict(start.held),
        names=needed_names,
        texts=texts,
        symptoms=_symptoms(comparisons),
    )


def _nothing_to_run(start_runs: StartRuns) -> NoProof:
    """Return the failure of a start that has no held check."""
    repo = start_runs.check_runner.repo
    held = start_runs.start.held
    tests = [path for path in held if repo.kinds.of(path) is Kind.TEST]
    tests += inline.among(repo, held)
    if tests:
        return NoProof(Verdict.COULD_NOT_RUN, f"No command of the map runs {listing(tests)}.")
    return NoProof(Verdict.DOES_NOT_APPLY, "It has no test that is still there to run.")


def _symptoms(comparisons: list[_Comparison]) -> list[str]:
    """Say how the first few deciding tests fail at the start."""
    symptoms = []
    for comparison in comparisons:
        for test in comparison.check.deciding:
            failure = comparison.red.failed.get(test)
            if failure:
                symptoms.append(f"{test}: {failure.message[:_LONGEST_SYMPTOM]}")
    return symptoms[:_MOST_SYMPTOMS]


def note_expected_failures(
    start_runs: StartRuns, checks: list[Check], task: Task, *, shown: bool
) -> trees.Files:
    """Record in each held check the tests that fail twice at the start. Return the files to hold.

    This is for a task with no reference solution. The learner must make those tests pass.
    """
    repo = start_runs.check_runner.repo
    held = dict(start_runs.start.held)
    for check in checks:
        first = start_runs.red(check)
        if check.must_fail and not first.code:
            raise NoProof(Verdict.PASSES_ALREADY, "A check that should fail at the start passes.")
        second = first
        if first.failed:
            second = with_known_ids(start_runs.red(check, again=1), ids(first))
        failed_once = set(first.failed).symmetric_difference(second.failed)
        failed_twice = [test for test in first.failed if test in second.failed]
        check.left_out = sorted(failed_once)
        set_deciding(check, failed_twice, first)
        # Tests that the learner should not edit are held, so their original versions run.
        if shown and (task.scope or not check.deciding):
            held.update(_tests_outside_scope(repo, start_runs.start.red, check, task))
    return held


def _tests_outside_scope(repo: Codebase, tree: str, check: Check, task: Task) -> trees.Files:
    """Return the test files that a check names, except those that the learner is to edit."""
    editable = [*task.scope, *task.scaffold]
    paths = []
    for path in repo.files(tree):
        if repo.kinds.of(path) is not Kind.TEST:
            continue
        if any(names_file(word, path) for word in check.words) and not covers(editable, path):
            paths.append(path)
    return dict(trees.entries(repo, tree, paths))


def run_ordinary_checks(
    start_runs: StartRuns, checks: list[Check], tree: str, held_files: list[str]
) -> None:
    """Note what ordinary checks report before the learner has changed anything."""
    if not checks:
        return
    repo = start_runs.check_runner.repo
    start = start_runs.start
    changes = trees.changes(repo, tree, start.green)
    old_tests = {path: change.old for path, change in changes.items() if path in held_files}
    reds = [require_ran(start_runs.run(tree, check)) for check in checks]

    for check, red in zip(checks, reds):
        green = red if start.red == start.green else start_runs.green(check)
        if _is_regression(red, green):
            raise start_runs.reference_failure(green)
        excuse(check, green)
        # A learner's tree keeps the old tests that the held ones replace.
        if old_tests:
            solved_tree = trees.edited(repo, start.green, old_tests)
            excuse(check, start_runs.run(solved_tree, check, solved=True))
        set_deciding(check, [], green)
        check.at_start = failure_kinds(red)
        if not judge(check, green).ok:
            raise start_runs.reference_failure(green)


def _is_regression(red: Run, green: Run) -> bool:
    """Say whether the reference breaks something that works at the start."""
    if is_clean(green):
        return False
    return is_clean(red) or not set(red.passed).isdisjoint(green.failed)


def outdated_tests(
    start_runs: StartRuns,
    learners_tree: str,
    held_files: list[str],
    commands: Mapping[str, Command],
) -> list[str]:
    """Return the tests left in the learner's tree that a right answer makes fail.

    `verify` could not find that out without putting the reference in their tree.
    """
    repo = start_runs.check_runner.repo
    green = start_runs.start.green
    changes = trees.changes(repo, learners_tree, green)
    replaced = {path: changes[path] for path in held_files if path in changes}
    if all(_only_adds_cases(repo, path, change) for path, change in replaced.items()):
        return []

    old_tests = {path: change.old for path, change in replaced.items()}
    tree = trees.edited(repo, green, old_tests)
    tests: trees.Files = dict(trees.entries(repo, tree, held_files))
    outdated = []
    edited = _edited_tests(repo, replaced)
    for check in for_tests(repo, commands, tests):
        runner = running.launch_of(repo.root, check.command).runner
        narrow = start_runs.narrowed_to(check, [runner.test_id(each) for each in edited])
        outdated += start_runs.run(tree, narrow or check, solved=True).troubles
    return outdated


def _edited_tests(repo: Codebase, changes: Mapping[str, trees.Change]) -> list[Definition]:
    """Return the old definitions that these changes edit or remove, helpers included."""
    edited = []
    for path, change in changes.items():
        old = trees.text(repo, change.old)
        new = trees.text(repo, change.new)
        definitions = held_cases.innermost_definitions(path, old)
        edited += [each for each in definitions if old[each.start : each.end] not in new]
    return edited


def _only_adds_cases(repo: Codebase, path: str, change: trees.Change) -> bool:
    """Say whether every old definition is still there, and so has passed with the reference."""
    old = trees.text(repo, change.old)
    new = trees.text(repo, change.new)
    if not old:
        return True
    if difference(old, new).removed or not is_code(path):
        return False
    definitions = held_cases.innermost_definitions(path, old)
    return all(old[definition.start : definition.end] in new for definition in definitions)


def _first_runs(start_runs: StartRuns, checks: list[Check], names: Names) -> list[_Comparison]:
    """Run each check on both trees, and raise `NoProof` unless some test turns green."""
    greens = [start_runs.green(check) for check in checks]
    if not any(green.passed or not green.code for green in greens):
        # Nothing can turn green, so the red tree need not be tried.
        raise start_runs.reference_failure(greens[0])
    for check, green in zip(checks, greens):
        if check.whole_words is not None and green.failed:
            # A test may depend on others in its file. Failing here makes the prover try the whole
            # file.
            raise start_runs.reference_failure(green)
        if _repeats_green_first(start_runs, check):
            start_runs.green(check, again=1)
    reds = []
    for check, green in zip(checks, greens):
        reds.append(with_known_ids(start_runs.red(check), ids(green)))
    _require_failure_at_start(checks, reds)

    comparisons = []
    for check, red, green in zip(checks, reds, greens):
        excuse(check, green)
        turned_green = _tests_turned_green(check, red, green, names)
        comparisons.append(_Comparison(check, red, green, turned_green))
    if not any(comparison.turned_green for comparison in comparisons):
        raise _nothing_turned_green(start_runs, reds, greens)
    return comparisons


def _repeats_green_first(start_runs: StartRuns, check: Check) -> bool:
    """Say whether to run green twice before red, because the tests are known to reach the function.

    The order green, green, red, red leaves the start's build output in place, as the learner needs.
    """
    return bool(start_runs.start.function) and check.whole_words is not None


def _require_failure_at_start(checks: list[Check], reds: list[Run]) -> None:
    """Raise `NoProof` if every check passes at the start, or any that the task says must fail."""
    all_pass = all(is_clean(red) for red in reds)
    any_passes_wrongly = any(check.must_fail and is_clean(red) for check, red in zip(checks, reds))
    if not all_pass and not any_passes_wrongly:
        return
    reason = "Its tests pass at the start."
    skipped: list[str] = []
    for red in reds:
        skipped += red.skipped
    if skipped:
        listed = listing(skipped, _MOST_TESTS_LISTED)
        reason += f" These are skipped here, and may be what would fail: {listed}."
    raise NoProof(Verdict.PASSES_ALREADY, reason)


def _nothing_turned_green(start_runs: StartRuns, reds: list[Run], greens: list[Run]) -> NoProof:
    """Return the failure of a start where something fails, but no test goes from red to green."""
    for green in greens:
        if not is_clean(green):
            return start_runs.reference_failure(green)
    failing_reds = [red for red in reds if not is_clean(red)]
    red = failing_reds[0]
    kinds = {failure.kind for failure in red.failures}
    if not kinds or FailureKind.ENVIRONMENT in kinds:
        return NoProof.of(Verdict.COULD_NOT_RUN, red)
    return NoProof.of(Verdict.DOES_NOT_APPLY, red, "No test fails for a reason of its own.")


def _tests_turned_green(check: Check, red: Run, green: Run, names: Names) -> dict[str, set[str]]:
    """Return each test that goes from red to green, with the new names that it failed on."""
    errors = [error for error in red.errors if error.message not in check.left_out]
    missing_at_load: set[str] = set()
    for error in errors:
        missing_at_load |= names.missing_in(error)

    if not red.named and not green.named:
        # A crash counts only if it names something that is missing.
        if red.code and not green.code and (missing_at_load or not errors):
            return {_WHOLE_RUN: missing_at_load}
        return {}

    turned_green = {}
    for test in green.passed:
        failure = red.failed.get(test)
        if failure:
            missing = names.missing_in(failure)
            is_unsolved = failure.kind in _UNSOLVED_KINDS and not names.broken_by_undoing(failure)
            if missing or is_unsolved:
                turned_green[test] = missing
        elif missing_at_load and test not in red.passed:
            turned_green[test] = missing_at_load
    return turned_green


def _second_runs(start_runs: StartRuns, comparisons: list[_Comparison]) -> None:
    """Run each tree again, and let the tests that give the same result decide the exercise."""
    # The order green, red, red, green also catches a test that fails every other time.
    for confirm in (_confirm_red, _confirm_green):
        for comparison in comparisons:
            if comparison.turned_green:
                confirm(start_runs, comparison)
                deciding = [test for test in comparison.turned_green if test != _WHOLE_RUN]
                set_deciding(comparison.check, deciding, comparison.green)


def _confirm_red(start_runs: StartRuns, comparison: _Comparison) -> None:
    """Leave out the tests that do not fail a second time on the red tree."""
    run = _narrowed_red_run(start_runs, comparison)
    if run is None:
        run = start_runs.red(comparison.check, again=1)
    run = with_known_ids(run, ids(comparison.green))

    flaky = []
    for test in comparison.turned_green:
        if test == _WHOLE_RUN:
            fails_again = bool(run.code)
        elif test in comparison.red.failed:
            fails_again = test in run.failed
        else:  # it did not load the first time
            fails_again = test not in run.passed
        if not fails_again:
            flaky.append(test)
    comparison.leave_out(flaky)


def _narrowed_red_run(start_runs: StartRuns, comparison: _Comparison) -> Run | None:
    """Rerun on the red tree only the tests that turned green. Return None if inconclusive."""
    narrow_check = start_runs.narrowed_to(comparison.check, list(comparison.turned_green))
    if narrow_check is None:
        return None
    run = start_runs.run(start_runs.start.red, narrow_check, again=1)
    failed_before = set(comparison.turned_green).intersection(comparison.red.failed)
    if failed_before:
        return run if failed_before.issubset(ids(run)) else None
    # The tests did not load before, so this run must show an error too.
    return run if run.errors else None


def _confirm_green(start_runs: StartRuns, comparison: _Comparison) -> None:
    """Leave out the tests that do not pass a second time on the green tree."""
    run = _narrowed_green_run(start_runs, comparison)
    if run is None:
        run = start_runs.green(comparison.check, again=1)
        run = with_known_ids(run, ids(comparison.green))
        excuse(comparison.check, run, but=comparison.turned_green)

    flaky = []
    for test in comparison.turned_green:
        passes_again = not run.code if test == _WHOLE_RUN else test in run.passed
        if not passes_again:
            flaky.append(test)
    comparison.leave_out(flaky)


def _narrowed_green_run(start_runs: StartRuns, comparison: _Comparison) -> Run | None:
    """Run on the green tree only the tests that turned green. Return None if they need others."""
    tests = list(comparison.turned_green)
    narrow_check = start_runs.narrowed_to(comparison.check, tests)
    if narrow_check is None or _repeats_green_first(start_runs, comparison.check):
        return None
    green_tree = start_runs.start.green
    run = start_runs.run(green_tree, narrow_check, again=1, solved=True)
    if set(tests).issubset(run.passed):
        return run
    # A test that never passes alone depends on other tests. One that sometimes does is flaky.
    retry = start_runs.run(green_tree, narrow_check, again=2, solved=True)
    return run if set(tests).issubset(retry.passed) else None


def _describe_evidence(checks: list[Check]) -> str:
    """Describe the evidence for the proof, for its `reason`."""
    count = sum(len(check.deciding) for check in checks)
    basis = counted(count, "named test") if count else "exit codes alone"
    clauses = [f"it rests on {basis}, twice red at the start and twice green with the reference"]

    left_out: list[str] = []
    for check in checks:
        left_out += [test for test in check.left_out if test != _WHOLE_RUN]
    if left_out:
        listed = listing(left_out, _MOST_TESTS_LISTED)
        clauses.append(f"left out as flaky or failing either way: {listed}")
    if any(check.ignores_exit_code for check in checks):
        clauses.append(
            "the command's exit code is not counted, as it fails even when every test passes"
        )
    return "; ".join(clauses)
