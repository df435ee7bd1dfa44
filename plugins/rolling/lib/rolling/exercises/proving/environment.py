"""Recognises failures that no commit is to blame for: a broken command, or trees too old for it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from rolling import languages
from rolling.exercises import inline
from rolling.exercises.proof import Check, CommandFails, NoProof, Verdict
from rolling.exercises.proving.start_runs import StartRuns
from rolling.exercises.running import checks
from rolling.exercises.running.check_runner import CheckRunner
from rolling.exercises.running.judge import is_clean
from rolling.exercises.starts.protocol import Start
from rolling.git import search, trees
from rolling.languages import Kind, is_code
from rolling.languages.results import Run
from rolling.languages.services import is_never_run
from rolling.maps.model import Map
from rolling.paths import file_stem
from rolling.text import listing, short

_MOST_TRIED = 3  # test files, since one may be broken by itself
_MOST_CONSIDERED = 20  # test files, since the command may not run all of them
_MOST_FILES_LISTED = 3
_LONGEST_CAUSE = 200  # characters


def _no_test_passes(check: Check, run: Run) -> CommandFails:
    reason = (
        f"No test passes under `{check.shell}` in today's code, so no commit is to blame. "
        f"{run.quoted}\nGet it to pass by hand: install what it lacks, start the service "
        "that it needs, or correct the command in map.md. Then try again."
    )
    return CommandFails(Verdict.COULD_NOT_RUN, reason, run.ending)


def _runs_another_copy(check: Check, paths: list[str]) -> CommandFails:
    listed = listing(paths, _MOST_FILES_LISTED)
    reason = (
        f"`{check.line}` passes even with {listed} taken away, so it tests another copy "
        "of the code and no commit is to blame. That is usually an installed copy or an old build. "
        "Install the project as editable or linked, or have the command build first, and try again."
    )
    return CommandFails(Verdict.COULD_NOT_RUN, reason)


class _Cause(NamedTuple):
    """Why a command failed on an old tree."""

    shell: str
    message: str
    missing_names: tuple[str, ...]


class _OldFailure(NamedTuple):
    """An old tree on which a command failed even with the reference."""

    commit: str
    words: tuple[str, ...]
    verdict: Verdict


@dataclass
class Environment:
    """What failed proofs in this process have shown about the map's commands on this machine."""

    check_runner: CheckRunner
    map: Map
    _working_shells: set[str] = field(default_factory=set)
    # Commands known to test the working tree, and not an installed copy.
    _shells_testing_the_tree: set[str] = field(default_factory=set)
    _failing_shells: dict[str, CommandFails] = field(default_factory=dict)
    _old_failures: dict[_Cause, list[_OldFailure]] = field(default_factory=dict)

    def reject_known_failures(self, start: Start, wanted: list[Check]) -> None:
        """Raise `NoProof`, with no run, if earlier proofs show that one of the checks will fail."""
        for check in wanted:
            if check.shell in self._failing_shells:
                raise self._failing_shells[check.shell]
            if not self._is_old(start):
                continue
            for cause, failures in self._old_failures.items():
                if cause.shell == check.shell and self._would_fail_too(start, check, cause):
                    reason = (
                        f"Not run, since {len(failures)} old trees have failed in a way that this "
                        f"one would too: {cause.message}"
                    )
                    raise NoProof(failures[0].verdict, reason)

    def examine(self, start_runs: StartRuns, verdict: Verdict) -> None:
        """Raise `CommandFails` if a command, and not the start, is why a proof has failed.

        Call this inside `check_runner.swapping_trees`.
        """
        if verdict is Verdict.PASSES_ALREADY and start_runs.greens:
            first_check, _ = start_runs.greens[0]
            self._require_tree_is_tested(first_check, start_runs)
        for check, run in start_runs.greens:
            if _has_a_pass(run):
                self._working_shells.add(check.shell)
                continue
            if check.held and check.shell not in self._working_shells and not run.timed_out:
                self._require_works_today(check, start_runs)
            if self._is_old(start_runs.start):
                self._note_old_failure(start_runs.start, check, run, verdict)

    def _note_old_failure(self, start: Start, check: Check, run: Run, verdict: Verdict) -> None:
        cause = _cause(check, run)
        if cause:
            failure = _OldFailure(start.parent, tuple(check.words), verdict)
            self._old_failures.setdefault(cause, []).append(failure)

    def _require_tree_is_tested(self, check: Check, start_runs: StartRuns) -> None:
        """Check that the tests use the working tree, by deleting the code that they import.

        If they still pass, they import an installed copy.
        """
        if check.shell in self._shells_testing_the_tree:
            return
        repo = self.check_runner.repo
        start = start_runs.start
        tests = {path: trees.text(repo, entry) for path, entry in start.held.items()}
        changed = trees.changes(repo, start.red, start.green)
        imported = [path for path in changed if is_code(path) and _is_imported(path, tests)]
        if not imported:
            return

        folders = {posixpath.dirname(path) for path in imported}
        deletions: trees.Files = {}
        for path in repo.files(start.red):
            is_source = is_code(path) and repo.kinds.of(path) is Kind.SOURCE
            if is_source and posixpath.dirname(path) in folders and path not in start.held:
                deletions[path] = None
        try:
            run = start_runs.run(trees.edited(repo, start.red, deletions), check)
        except NoProof:
            return
        if run.passed and is_clean(run) and any(path in deletions for path in imported):
            self._failing_shells[check.shell] = _runs_another_copy(check, imported)
            raise self._failing_shells[check.shell]
        self._shells_testing_the_tree.add(check.shell)

    def _require_works_today(self, failed_check: Check, start_runs: StartRuns) -> None:
        """Raise `CommandFails` if the command passes no test in today's code either."""
        today = self.check_runner.repo.tree_of("HEAD")
        setup = [*start_runs.setup, *start_runs.reference_setup]
        samples = self._sample_checks(failed_check, list(start_runs.start.held))
        runs = []
        for check in islice(samples, _MOST_TRIED):
            with suppress(NoProof):  # its setup failed, which has been reported
                runs.append(self.check_runner.run(today, check, setup))
            if not runs or _has_a_pass(runs[-1]) or runs[-1].timed_out:
                self._working_shells.add(failed_check.shell)
                return
        if runs:
            self._failing_shells[failed_check.shell] = _no_test_passes(failed_check, runs[0])
            raise self._failing_shells[failed_check.shell]

    def _sample_checks(self, failed_check: Check, held: Sequence[str]) -> Iterator[Check]:
        """Yield checks that run today's tests: the commit's test files first, then nearby ones."""
        repo = self.check_runner.repo
        commands = {"test": failed_check.command}
        tests = inline.test_files(repo, "HEAD")
        tests = [path for path in tests if not is_never_run(path, self.map.never_run)]
        if held:
            tests.sort(key=lambda path: len(posixpath.commonprefix([path, held[0]])), reverse=True)
        for path in tests[:_MOST_CONSIDERED]:
            entry = trees.entries(repo, "HEAD", [path])[path]
            for check in checks.for_tests(repo, commands, {path: entry}):
                if not checks.destroys(self.map, check.line):
                    yield check

    def _is_old(self, start: Start) -> bool:
        return not start.cut_from_today and start.parent != self.check_runner.repo.head()

    def _would_fail_too(self, start: Start, check: Check, cause: _Cause) -> bool:
        """Say whether a cause that has made two later trees fail applies to this start as well."""
        repo = self.check_runner.repo
        failures = self._old_failures[cause]
        commits = {failure.commit for failure in failures}
        if len(commits) == 1:
            return False
        # If the trees all failed on the same tests, those tests may be the cause.
        calls = {failure.words for failure in failures}
        if len(calls) == 1 and tuple(check.words) not in calls:
            return False
        if not any(repo.is_ancestor(start.parent, failure.commit) for failure in failures):
            return False
        return all(search.has_word(repo, start.green, name) for name in cause.missing_names)


def _is_imported(path: str, tests: dict[str, str]) -> bool:
    """Say whether a test in the same language imports this file or its package by name."""
    name = posixpath.basename(posixpath.dirname(path))
    if name in ("", "src", "lib"):
        name = file_stem(path)
    # This matches a line that has both an importing word and the name, in either order.
    import_line = re.compile(rf"(?m)^(?=.*\b(import|require|use)\b).*\b{re.escape(name)}\b")
    texts = [text for test, text in tests.items() if languages.of(test) is languages.of(path)]
    return any(import_line.search(text) for text in texts)


def _has_a_pass(run: Run) -> bool:
    """Say whether a test passed, or a command that names no tests succeeded."""
    if run.passed:
        return True
    return not (run.named or run.code or run.errors or run.timed_out)


def _cause(check: Check, run: Run) -> _Cause | None:
    """Return why a run hung or crashed, normalised so that it can be compared across trees."""
    if run.timed_out:
        return _Cause(check.shell, "their tests hang.", ())
    if not run.errors:
        return None
    missing: set[str] = set()
    for error in run.errors:
        missing.update(error.names)
    if missing:
        names = tuple(sorted(missing))
        return _Cause(check.shell, f"missing {', '.join(names)}.", names)
    last_line = run.errors[0].message.strip().rpartition("\n")[2]
    without_numbers = re.sub(r"\d+", "N", last_line)
    return _Cause(check.shell, short(without_numbers, _LONGEST_CAUSE), ())
