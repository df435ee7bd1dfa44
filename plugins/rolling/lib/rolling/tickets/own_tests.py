"""Whether a test that the learner wrote fails without their change."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import islice

from rolling import languages
from rolling.exercises import inline
from rolling.exercises.proof import Check
from rolling.exercises.running.judge import ids, with_known_ids
from rolling.exercises.verifying.baseline import Baseline
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.results import FailureKind, Run
from rolling.records import StrEnum

_MOST_DECIDING = 3

_Versions = dict[str, list[str]]  # by path, a file's text before the change and after it


class OwnVerdict(StrEnum):
    PROVEN = "proven"
    PASSES_ALREADY = "passes-already"
    NONE = "none"
    NOT_RUN = "not-run"


@dataclass
class OwnTests:
    """The verdict on the tests that the learner wrote, with some examples."""

    verdict: OwnVerdict
    deciding: list[str] = field(default_factory=list)
    by_names: bool = False  # They fail only because a name that the change adds is missing.


def judge(baseline: Baseline) -> OwnTests:
    """Run the learner's tests with their change and without it, which swaps it out of the tree."""
    check_runner = baseline.check_runner
    repo = check_runner.repo
    work = baseline.work
    own = {path: change for path, change in baseline.own_tests.items() if change.new}
    if not own:
        return OwnTests(OwnVerdict.NONE)
    red_tree = _tree_without_change(baseline, own)
    if not red_tree:
        return OwnTests(OwnVerdict.NOT_RUN)
    versions: _Versions = {}
    for path, change in own.items():
        versions[path] = [trees.text(repo, change.old), trees.text(repo, change.new)]

    verdict = OwnVerdict.NOT_RUN
    for check in baseline.checks_of_own(list(own)):
        green = check_runner.run(work.tree, check)
        if green.timed_out or _failed_on_environment(green):
            continue
        red = green if red_tree == work.tree else check_runner.run(red_tree, check)
        if _failed_on_environment(red):
            continue
        deciding = _deciding_tests(versions, red, green)
        if deciding:  # A second run rules out a test that failed by chance.
            confirmed = _red_to_green(check_runner.run(red_tree, check, again=1), green)
            deciding = [test for test in deciding if test in confirmed]
        if deciding and (green.named or not _may_have_failed_before(baseline, check, own)):
            failure_kinds = {failure.kind for failure in red.failures}
            by_names = bool(failure_kinds) and FailureKind.BEHAVIOUR not in failure_kinds
            return OwnTests(OwnVerdict.PROVEN, deciding, by_names)
        verdict = OwnVerdict.PASSES_ALREADY
    return OwnTests(verdict)


def _tree_without_change(baseline: Baseline, own: dict[str, trees.Change]) -> str | None:
    """Return a tree that has the learner's tests, and not the rest of their change."""
    repo = baseline.check_runner.repo
    # Keep the learner's test setup, which may be all that keeps the tests off real data.
    setup = baseline.setup.among(baseline.tested_changes)
    reverted = {}
    for path, change in baseline.tested_changes.items():
        if repo.kinds.of(path) not in (Kind.TEST, Kind.SUPPORT) and path not in setup:
            reverted[path] = change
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


def _deciding_tests(versions: _Versions, red: Run, green: Run) -> list[str]:
    """Return the last few tests that the learner wrote and that pass only with their change."""
    last_first = reversed(_red_to_green(red, green))
    written = (test for test in last_first if _is_new_or_edited(versions, test))
    return list(islice(written, _MOST_DECIDING))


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


def _is_new_or_edited(versions: _Versions, test: str) -> bool:
    """Return whether the learner wrote a test. One whose source is not found counts as theirs."""
    for path, (old_text, new_text) in versions.items():
        old_source = languages.source_of(path, old_text, [test])
        new_source = languages.source_of(path, new_text, [test])
        if new_source:
            return old_source.split() != new_source.split()
    return True


def _may_have_failed_before(baseline: Baseline, check: Check, own: dict[str, trees.Change]) -> bool:
    """Return whether, with no per-test results, the failure could come from an existing test."""
    if not all(change.old for change in own.values()):
        return False
    run = baseline.run_at_start(check)
    return run is None or bool(run.code)
