"""Whether each test that the learner wrote fails without their change, or a file of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from rolling import languages
from rolling.exercises import inline
from rolling.exercises.proof import Check
from rolling.exercises.running.judge import ids, with_known_ids
from rolling.exercises.verifying.baseline import Baseline
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.results import FailureKind, Run
from rolling.records import Record, StrEnum
from rolling.shell.globs import covers
from rolling.tickets import behaviour, moves

_MOST_RUNS_OF_PARTS = 3
# The wider checks come next, so a run with one file undone gets only a share of the time left.
_EXPECTED_SHARE_OF_TIME = 1 / 6
_MOST_SHARE_OF_TIME = 1 / 3

_Changes = dict[str, trees.Change]
_Versions = dict[str, list[str]]  # by path, a file's text before the change and after it


class OwnVerdict(StrEnum):
    PROVEN = "proven"
    PASSES_ALREADY = "passes-already"
    NONE = "none"
    NOT_RUN = "not-run"


@dataclass
class OwnTests(Record):
    """The verdict on the tests that the learner wrote, and on each of them."""

    verdict: OwnVerdict = field(default=OwnVerdict.NOT_RUN, metadata={"read": OwnVerdict})
    # A value of `OwnVerdict` by each test's id. Where the tests have no ids, a file or a command
    # line stands for them.
    each: dict[str, str] = field(default_factory=dict)
    # The proven tests that fail without the change only because a name that it adds is missing.
    by_names: list[str] = field(default_factory=list)
    # The source files of which any one's change can be undone, and these tests still pass.
    passes_without: list[str] = field(default_factory=list)

    def having(self, verdict: OwnVerdict) -> list[str]:
        """Return the tests that have a verdict."""
        return [test for test, its_verdict in self.each.items() if its_verdict == verdict]


def judge(baseline: Baseline) -> OwnTests:
    """Run the learner's tests with their change and without it, which swaps it out of the tree."""
    repo = baseline.check_runner.repo
    own = {path: change for path, change in baseline.own_tests.items() if change.new}
    changes = moves.followed(repo, baseline.plan.base, baseline.work)
    versions: _Versions = {}
    for path in own:
        versions[path] = [trees.text(repo, changes[path].old), trees.text(repo, changes[path].new)]
    if all(old_text == new_text for old_text, new_text in versions.values()):
        return OwnTests(OwnVerdict.NONE)

    result = OwnTests()
    compared: set[str] = set()
    checks = []
    undoable = _undoable(baseline)
    red_tree = _tree_without(baseline, own, undoable)
    for paths in baseline.safe.by_command(own).values():
        its_versions = {path: versions[path] for path in paths}
        for check in baseline.checks_of_own(paths):
            if red_tree and _compare(baseline, check, red_tree, its_versions, result):
                compared.update(paths)
            checks.append(check)
    for path in own:
        if path not in compared:
            result.each.update(
                dict.fromkeys(_as_written(path, *versions[path]), OwnVerdict.NOT_RUN)
            )

    if result.having(OwnVerdict.PROVEN):
        result.verdict = OwnVerdict.PROVEN
        parts = _parts(baseline, result, undoable, changes)
        result.passes_without = _not_needed(baseline, own, checks, parts)
    # With none to name, the edit is to a test that could not be found in the source.
    elif result.having(OwnVerdict.PASSES_ALREADY) or not result.each:
        result.verdict = OwnVerdict.PASSES_ALREADY
    return result


def _compare(
    baseline: Baseline, check: Check, red_tree: str, versions: _Versions, result: OwnTests
) -> bool:
    """Add the verdicts on one check's tests to `result`, and say whether it could be run."""
    check_runner = baseline.check_runner
    green = check_runner.run(baseline.work.tree, check)
    did_not_load = green.errors and not ids(green)
    if green.timed_out or did_not_load or _failed_on_environment(green):
        return False
    red = check_runner.run(red_tree, check)
    if _failed_on_environment(red):
        return False

    deciding = _red_to_green(red, green)
    written = _written(versions, green, deciding) if green.named else [green.line]
    # A test that passed before and is red now was edited through its data, such as a table.
    unedited = [test for test in deciding if test in red.failed and test not in written]
    if unedited and _passed_before(baseline, check, versions):
        written += unedited
    deciding = [test for test in deciding if test in written]
    passed_without = set(_passed(red, green))
    if deciding:  # A second run rules out a test that failed by chance.
        second_red = check_runner.run(red_tree, check, again=1)
        confirmed = _red_to_green(second_red, green)
        deciding = [test for test in deciding if test in confirmed]
        passed_without.update(_passed(second_red, green))
    if deciding and not green.named and _may_have_failed_before(baseline, check, versions):
        deciding = []

    passed_with = _passed(green, green)
    for test in written:
        if test in deciding:
            result.each[test] = OwnVerdict.PROVEN
        elif test in passed_with and test in passed_without:
            result.each[test] = OwnVerdict.PASSES_ALREADY
        else:
            result.each[test] = OwnVerdict.NOT_RUN
    result.by_names += [test for test in deciding if _fails_by_names(red, test)]
    return True


def _parts(
    baseline: Baseline, result: OwnTests, undoable: _Changes, followed: _Changes
) -> _Changes:
    """Return the changes to source files that are worth undoing one at a time."""
    check_runner = baseline.check_runner
    repo = check_runner.repo
    sources = list(filter(repo.kinds.is_product, undoable))
    # A test that was not compared may be the one that needs a file.
    if len(sources) < 2 or result.having(OwnVerdict.NOT_RUN):
        return {}
    parts = []
    for path in sources:
        change = undoable[path]
        is_gone_or_moved = not change.new or change != followed[path]
        is_generated = covers(check_runner.generated, path)
        if is_gone_or_moved or is_generated or change.submodule or languages.is_migration(path):
            continue
        if behaviour.may_differ(path, trees.text(repo, change.old), trees.text(repo, change.new)):
            parts.append(path)
    # New files come last, since taking one away mostly breaks an import, which shows nothing.
    parts.sort(key=lambda path: not undoable[path].old)
    return {path: undoable[path] for path in parts}


def _not_needed(
    baseline: Baseline, own: _Changes, checks: list[Check], parts: _Changes
) -> list[str]:
    """Undo the first few parts one at a time, and return those that every check passes without."""
    found = []
    for path in list(parts)[: _MOST_RUNS_OF_PARTS // len(checks)]:
        tree = _tree_without(baseline, own, {path: parts[path]})
        if tree and all(_still_passes(baseline, check, tree) for check in checks):
            found.append(path)
    return found


def _still_passes(baseline: Baseline, check: Check, tree: str) -> bool:
    """Say whether a check clearly passes on a tree, with all that pass on the learner's own."""
    check_runner = baseline.check_runner
    green = check_runner.earlier_run(baseline.work.tree, check, ())
    seconds_left = check_runner.clock.left()
    if not green or green.seconds > _EXPECTED_SHARE_OF_TIME * seconds_left:
        return False
    if green.regenerates:  # From a part of the change, it would write other code into their tree.
        return False
    run = check_runner.try_run(tree, check, _MOST_SHARE_OF_TIME * seconds_left)
    if not run or run.timed_out or run.errors or run.code != green.code:
        return False
    passed_with = set(_passed(green, green))
    return bool(passed_with) and passed_with.issubset(_passed(run, green))


def _undoable(baseline: Baseline) -> _Changes:
    """Return the learner's changes, other than to their tests and what those run with."""
    repo = baseline.check_runner.repo
    # Keep the learner's test setup, which may be all that keeps the tests off real data.
    setup = baseline.setup.among(baseline.tested_changes)
    reverted = {}
    for path, change in baseline.tested_changes.items():
        if repo.kinds.of(path) not in (Kind.TEST, Kind.SUPPORT) and path not in setup:
            reverted[path] = change
    return reverted


def _tree_without(baseline: Baseline, own: _Changes, reverted: _Changes) -> str | None:
    """Return a tree that has the learner's tests and not these changes, if that is safe to run."""
    repo = baseline.check_runner.repo
    tree = baseline.without(reverted)
    if not tree:
        return None
    with_inline_tests: trees.Files = {}
    for path, change in own.items():
        if path in reverted and change.old:
            with_inline_tests[path] = change.new
    return inline.put_into(repo, tree, with_inline_tests, list(with_inline_tests))


def _failed_on_environment(run: Run) -> bool:
    return {failure.kind for failure in run.failures} == {FailureKind.ENVIRONMENT}


def _passed(run: Run, green: Run) -> list[str]:
    """Return the tests that passed, by their ids in `green`, or the command if that lists none."""
    if green.named:
        return with_known_ids(run, ids(green)).passed
    return [] if run.code or run.timed_out else [green.line]


def _fails_by_names(red: Run, test: str) -> bool:
    failures = [red.failed[test]] if test in red.failed else red.failures
    kinds = {failure.kind for failure in failures}
    return bool(kinds) and FailureKind.BEHAVIOUR not in kinds


def _red_to_green(red: Run, green: Run) -> list[str]:
    """Return the tests that pass only with the change, or the command if it lists no tests."""
    if not green.named:
        failed_without = red.code or red.timed_out
        return [green.line] if failed_without and not green.code else []
    red = with_known_ids(red, ids(green))
    broke_off = red.errors or red.timed_out or (red.code and not red.named)
    if broke_off:
        return [test for test in green.passed if test in red.failed or test not in red.passed]
    return [test for test in green.passed if test in red.failed]


def _written(versions: _Versions, green: Run, deciding: list[str]) -> list[str]:
    """Return the tests of a run that the learner added or edited.

    A deciding test whose source is not found counts as theirs.
    """
    tests = list(dict.fromkeys([*ids(green), *green.skipped]))
    written = set()
    for path, (old_text, new_text) in versions.items():
        written.update(_differing(path, old_text, new_text, tests))
    for test in set(deciding) - written:
        if not any(_is_in(path, new_text, test) for path, (_, new_text) in versions.items()):
            written.add(test)
    return [test for test in tests if test in written]


def _differing(path: str, old_text: str, new_text: str, tests: list[str]) -> list[str]:
    """Return those of the tests whose source is in a file's new text, and not so in its old.

    Each look-up parses the file, and few of its tests differ, so the list is searched by halves.
    """
    new_source = languages.source_of(path, new_text, tests)
    if not new_source or new_source.split() == languages.source_of(path, old_text, tests).split():
        return []
    if len(tests) == 1:
        return tests
    middle = len(tests) // 2
    in_first_half = _differing(path, old_text, new_text, tests[:middle])
    return in_first_half + _differing(path, old_text, new_text, tests[middle:])


def _is_in(path: str, text: str, test: str) -> bool:
    return languages.of(path).without(path, text, [test]) != text


def _as_written(path: str, old_text: str, new_text: str) -> list[str]:
    """Name the changed tests of a file that no runner has named, or else the file itself."""
    names = []
    for function in languages.of(path).functions(new_text):
        definition = function.definition
        is_changed = new_text[definition.start : definition.end] not in old_text
        if is_changed and definition.name.lower().startswith("test"):
            names.append("::".join([path, *definition.owners, definition.name]))
    return names or [path]


def _passed_before(baseline: Baseline, check: Check, paths: Iterable[str]) -> bool:
    """Say whether all these test files were there at the start, and passed as they were then."""
    were_there = all(baseline.own_tests[path].old for path in paths)
    return were_there and not _may_have_failed_before(baseline, check, paths)


def _may_have_failed_before(baseline: Baseline, check: Check, paths: Iterable[str]) -> bool:
    """Return whether, with no per-test results, the failure could come from an existing test."""
    if not all(baseline.own_tests[path].old for path in paths):
        return False
    run = baseline.run_at_start(check)
    return run is None or bool(run.code)
