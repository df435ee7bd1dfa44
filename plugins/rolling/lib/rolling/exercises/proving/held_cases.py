"""Removes the held test cases from a start, so that the remaining tests load and pass."""

from __future__ import annotations

import re
from collections.abc import Collection

from rolling import languages
from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.proving.start_runs import StartRuns, names_file
from rolling.exercises.running.checks import whole
from rolling.exercises.running.judge import Outcome, ids, judge
from rolling.exercises.running.recorder import SHORT_SECONDS
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.languages.results import Run
from rolling.languages.source import Definition
from rolling.recording.durations import Durations
from rolling.recording.reach import Reach

_MOST_ROUNDS = 3  # removing cases can let a file load, and so reveal more failing cases to remove
_MOST_SAMPLES_TRIED = 5


def tree_without_held_cases(
    start_runs: StartRuns, checks: list[Check], new_names: list[str]
) -> str:
    """Return the tree to give to the learner.

    Each set of edits in `start.edits_that_hide_tests` (a "removal") is tried in turn. If tests
    still fail after it, those cases are removed too.
    """
    repo = start_runs.check_runner.repo
    start = start_runs.start
    usual_removal = start.edits_that_hide_tests[0]
    if not start.cut_from_today:
        return trees.edited(repo, start.red, usual_removal)

    all_tests = []
    for check in checks:
        all_tests += ids(start_runs.green(check))
    for uncut_removal in start.edits_that_hide_tests:
        removal = {**start.held, **uncut_removal}
        # A test file can be deleted only if it is exactly as the fix added it. If it has changed
        # since, it contains tests from other commits.
        if _deleted_tests(repo, removal) - _deleted_tests(repo, usual_removal):
            continue
        for _ in range(_MOST_ROUNDS):
            tree = trees.edited(repo, start.red, removal)
            outcomes = _failed_outcomes(start_runs, tree, checks, removal)
            if not outcomes:
                return tree
            tests_to_cut: set[str] = set()
            for outcome in outcomes:
                tests_to_cut.update(outcome.failed)
            if not tests_to_cut:
                tests_to_cut = _tests_using(repo, removal, new_names, all_tests)
            cut_removal = _without_tests(repo, removal, tests_to_cut)
            if cut_removal == removal:
                break
            removal = cut_removal
    raise NoProof(Verdict.DOES_NOT_APPLY, "Its tests cannot be taken out of today's tree.")


def innermost_definitions(path: str, text: str) -> list[Definition]:
    """Return the definitions that contain no others, such as test methods and not their class."""
    definitions = list(languages.of(path).definitions(text))
    owners: set[str] = set()
    for definition in definitions:
        owners.update(definition.owners)
    return [definition for definition in definitions if definition.name not in owners]


def _failed_outcomes(
    start_runs: StartRuns, tree: str, checks: list[Check], removal: trees.Files
) -> list[Outcome]:
    """Run the checks on a tree that has had `removal` applied, and return those that fail."""
    excuses = Check("", ignores_exit_code=True)
    for check in checks:
        excuses.left_out += check.left_out

    failed = []
    for check in checks:
        remaining = _remaining(check, removal)
        if remaining is None:
            continue
        run = _run_quickly(start_runs, tree, check, remaining, removal)
        if run.named and not run.troubles:
            continue
        outcome = judge(excuses, run)
        if not outcome.ok:
            failed.append(outcome)
    return failed


def _deleted_tests(repo: Codebase, removal: trees.Files) -> set[str]:
    deleted = [path for path, entry in removal.items() if not entry]
    return {path for path in deleted if repo.kinds.of(path) is Kind.TEST}


def _remaining(check: Check, removal: trees.Files) -> Check | None:
    """Return a check of the whole files that are not deleted, or None if that leaves no file."""
    deleted = [path for path, entry in removal.items() if not entry]
    all_words = whole(check).words
    words = [word for word in all_words if not _names_any(word, deleted)]
    if words == all_words or any(_names_any(word, removal) for word in words):
        return Check.of(check.command, *words)
    return None


def _names_any(word: str, paths: Collection[str]) -> bool:
    return any(names_file(word, path) for path in paths)


def _run_quickly(
    start_runs: StartRuns, tree: str, check: Check, remaining: Check, removal: trees.Files
) -> Run:
    """Run what remains of a check, or only a few of its tests where that is enough.

    Most tests have passed on this code already. A few of them show that the file still loads.
    """
    repo = start_runs.check_runner.repo
    red = start_runs.check_runner.earlier_run(start_runs.start.red, check, start_runs.setup)
    before = _test_texts(repo, start_runs.start.held)
    after = _test_texts(repo, removal)
    has_all_files = remaining.words == whole(check).words
    # In slow files, the rest can wait for `verify`, which excuses what fails at the start.
    if has_all_files and check.whole_words is not None and _are_slow(repo, after):
        return start_runs.run(tree, check)
    if not (red and has_all_files and _only_takes_out(before, after, red.failed)):
        return start_runs.run(tree, remaining)
    if check.whole_words is not None:
        return start_runs.run(tree, check)
    if red.errors or len(after) != 1:
        return start_runs.run(tree, remaining)

    samples = [test for test in red.passed[:_MOST_SAMPLES_TRIED] if _has_test(after, test)]
    failed_before = [test for test in red.failed if _has_test(after, test)]
    narrow_check = start_runs.narrowed_to(check, samples[:1] + failed_before)
    if samples and narrow_check:
        run = start_runs.run(tree, narrow_check)
        if samples[0] in run.passed:
            return run
    return start_runs.run(tree, remaining)


def _are_slow(repo: Codebase, test_files: Collection[str]) -> bool:
    return Durations(Reach(repo, never_run=None)).of(test_files) > SHORT_SECONDS


def _only_takes_out(before: dict[str, str], after: dict[str, str], failed: Collection[str]) -> bool:
    """Say whether `after` adds no untested lines, apart from old versions of the failed tests."""
    rest = "".join(languages.of(path).without(path, text, failed) for path, text in after.items())
    lines_before = "\n".join(before.values()).splitlines()
    if not set(rest.splitlines()).issubset(lines_before):
        return False
    return all(_has_test(before, test) for test in failed)


def _test_texts(repo: Codebase, files: trees.Files) -> dict[str, str]:
    """Return the text of each file that may have tests, by its path."""
    texts = {}
    for path, entry in files.items():
        if entry and (repo.kinds.of(path) is Kind.TEST or repo.kinds.may_have_tests(path)):
            texts[path] = trees.exact_text(repo, entry)
    return texts


def _has_test(texts: dict[str, str], test: str) -> bool:
    for path, text in texts.items():
        text_without_test = languages.of(path).without(path, text, [test])
        if text_without_test != text:
            return True
    return False


def _tests_using(
    repo: Codebase, files: trees.Files, names: list[str], tests: list[str]
) -> set[str]:
    """Return the tests that use any of `names`. In a compiled language they break the build."""
    users: set[str] = set()
    for path, text in _test_texts(repo, files).items():
        syntax = languages.of(path).syntax
        for definition in innermost_definitions(path, text):
            body = text[definition.start : definition.end]
            if set(syntax.names(body)).intersection(names):
                users.update(test for test in tests if definition.name in re.findall(r"\w+", test))
    return users


def _without_tests(repo: Codebase, files: trees.Files, tests: Collection[str]) -> trees.Files:
    """Return the files with these tests cut out of them."""
    cut = dict(files)
    for path, text in _test_texts(repo, files).items():
        entry = files[path]
        if entry:
            shorter_text = languages.of(path).without(path, text, tests)
            cut[path] = trees.store_text(repo, shorter_text, entry)
    return cut
