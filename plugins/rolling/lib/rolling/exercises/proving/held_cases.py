"""Taking the held cases out of a start, so that the tests that are left load and pass."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from rolling import languages
from rolling.exercises.proof import Check, NoProof, Verdict
from rolling.exercises.proving.start_runs import StartRuns, names_file
from rolling.exercises.running.judge import ids, judge
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.languages.results import Run


def tree_without_held_cases(
    start_runs: StartRuns, checks: list[Check], new_names: list[str]
) -> str:
    """The learner's tree. Each of the start's removals is tried whole, and then cut further."""
    repo, start = start_runs.check_runner.repo, start_runs.start
    if not start.cut_from_today:
        return trees.edited(repo, start.red, start.test_removals[0])
    excused = Check(
        "", left_out=[each for check in checks for each in check.left_out], ignores_exit_code=True
    )
    every = [test for check in checks for test in ids(start_runs.green(check))]
    for uncut in start.test_removals:
        removal = {**start.held, **uncut}
        # A file that is just as the fix added it can go. One that has changed has others' tests.
        if _deletes(repo, removal) - _deletes(repo, start.test_removals[0]):
            continue
        for _ in range(3):  # a file that loads once it is cut can then show failures
            tree = trees.edited(repo, start.red, removal)
            runs = [_run(start_runs, tree, check, removal) for check in _left(checks, removal)]
            failing = [run for run in runs if run.troubles or not run.named]
            outcomes = [outcome for run in failing if not (outcome := judge(excused, run)).ok]
            if not outcomes:
                return tree
            tests = {test for outcome in outcomes for test in outcome.failed}
            cut = _cut(repo, removal, tests or {*_users(repo, removal, new_names, every)})
            if cut == removal:
                break
            removal = cut
    raise NoProof(Verdict.DOES_NOT_APPLY, "Its tests cannot be taken out of today's tree.")


def _deletes(repo: Codebase, removal: trees.Files) -> set[str]:
    return {
        path for path, entry in removal.items() if not entry and repo.kinds.of(path) is Kind.TEST
    }


def _left(checks: list[Check], removal: trees.Files) -> Iterator[Check]:
    """The checks, without the words that name a test file which `removal` removes."""
    gone = [path for path, entry in removal.items() if not entry]
    for check in checks:
        words = [word for word in check.words if not any(names_file(word, p) for p in gone)]
        if words == check.words or any(names_file(w, path) for w in words for path in removal):
            yield Check.of(check.command, *words)


def _run(start_runs: StartRuns, tree: str, check: Check, removal: trees.Files) -> Run:
    """Most tests have passed on this code already. One of them shows that the file still loads."""
    repo, red = (
        start_runs.check_runner.repo,
        start_runs.check_runner.known(start_runs.start.red, check, start_runs.setup),
    )
    before, now = _texts(repo, start_runs.start.held), _texts(repo, removal)
    if red and len(now) == 1 and not red.errors and _only_takes_out(before, now, red.failed):
        sample = [test for test in red.passed[:5] if _has(now, test)][:1]
        narrow = start_runs.narrowed_to(
            check, [*sample, *(test for test in red.failed if _has(now, test))]
        )
        if sample and narrow and sample[0] in (run := start_runs.run(tree, narrow)).passed:
            return run
    return start_runs.run(tree, check)


def _only_takes_out(before: dict[str, str], now: dict[str, str], failed: Collection[str]) -> bool:
    """Whether nothing is brought back but old versions of the tests that fail, which are found."""
    rest = "".join(languages.of(path).without(path, text, failed) for path, text in now.items())
    known = "\n".join(before.values()).splitlines()
    return set(rest.splitlines()) <= set(known) and all(_has(before, test) for test in failed)


def _texts(repo: Codebase, files: trees.Files) -> dict[str, str]:
    tests = {
        p: e
        for p, e in files.items()
        if e and (repo.kinds.of(p) is Kind.TEST or repo.kinds.may_have_tests(p))
    }
    return {path: trees.exact_text(repo, entry) for path, entry in tests.items()}


def _has(texts: dict[str, str], test: str) -> bool:
    return any(languages.of(p).without(p, text, [test]) != text for p, text in texts.items())


def _users(repo: Codebase, files: trees.Files, names: list[str], tests: list[str]) -> Iterator[str]:
    """The tests that use a new name, which in a compiled language stop all the others."""
    for path, text in _texts(repo, files).items():
        found = list(languages.of(path).definitions(text))
        owners = {owner for each in found for owner in each.owners}
        for each in (each for each in found if each.name not in owners):
            if set(languages.of(path).syntax.names(text[each.start : each.end])).intersection(
                names
            ):
                yield from (test for test in tests if each.name in re.findall(r"\w+", test))


def _cut(repo: Codebase, files: trees.Files, tests: Collection[str]) -> trees.Files:
    cut = dict(files)
    for path, text in _texts(repo, files).items():
        shorter = languages.of(path).without(path, text, tests)
        cut[path] = (entry := files[path]) and trees.store_text(repo, shorter, entry)
    return cut
