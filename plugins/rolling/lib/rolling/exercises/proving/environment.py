"""Failures that are no one commit's doing: a command that cannot run, and trees too old for it."""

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


def _no_test_passes(check: Check, run: Run) -> CommandFails:
    reason = (
        f"No test passes under `{check.shell}` in today's code, so no commit is to blame. "
        f"{run.quoted}\nGet it to pass by hand: install what it lacks, start the service "
        "that it needs, or correct the command in map.md. Then try again."
    )
    return CommandFails(Verdict.COULD_NOT_RUN, reason, run.ending)


def _runs_another_copy(check: Check, paths: list[str]) -> CommandFails:
    reason = (
        f"`{check.line}` passes even with {listing(paths, 3)} taken away, so it tests another copy "
        "of the code and no commit is to blame. That is usually an installed copy or an old build. "
        "Install the project as editable or linked, or have the command build first, and try again."
    )
    return CommandFails(Verdict.COULD_NOT_RUN, reason)


class _Cause(NamedTuple):
    shell: str
    message: str
    names: tuple[str, ...]  # what it says is missing


@dataclass
class Environment:
    check_runner: CheckRunner
    map: Map
    _working: set[str] = field(default_factory=set)
    _reading_the_tree: set[str] = field(default_factory=set)
    _failing: dict[str, CommandFails] = field(default_factory=dict)
    _old_trees: dict[_Cause, list[tuple[str, list[str], Verdict]]] = field(default_factory=dict)

    def reject_known_failures(self, start: Start, wanted: list[Check]) -> None:
        """Spare a start the runs whose end is known."""
        for check in wanted:
            if check.shell in self._failing:
                raise self._failing[check.shell]
            for cause, failed in self._old_trees.items() if self._is_old(start) else ():
                if cause.shell == check.shell and self._shares(start, check, cause):
                    reason = (
                        f"Not run, since {len(failed)} old trees have failed in a way that this "
                        f"one would too: {cause.message}"
                    )
                    raise NoProof(failed[0][2], reason)

    def examine(self, start_runs: StartRuns, verdict: Verdict) -> None:
        """The preflight, before a start is blamed. Its own runs often show that the command works.

        Needs `check_runner.swapping_trees`.
        """
        if verdict is Verdict.PASSES_ALREADY and start_runs.greens:
            self._require_tree_is_tested(start_runs.greens[0][0], start_runs)
        for check, run in start_runs.greens:
            if _passes(run):
                self._working.add(check.shell)
            elif check.held and check.shell not in self._working and not run.timed_out:
                self._preflight(check, start_runs)
            if (
                not _passes(run)
                and self._is_old(start_runs.start)
                and (cause := _cause(check, run))
            ):
                failure = (start_runs.start.parent, check.words, verdict)
                self._old_trees.setdefault(cause, []).append(failure)

    def _require_tree_is_tested(self, check: Check, start_runs: StartRuns) -> None:
        """Take away the code that the tests import. If they still pass, they use another copy."""
        repo, start = self.check_runner.repo, start_runs.start
        if check.shell in self._reading_the_tree:
            return
        tests = {path: trees.text(repo, entry) for path, entry in start.held.items()}
        changed = trees.changes(repo, start.red, start.green)
        imported = [path for path in changed if is_code(path) and _is_imported(path, tests)]
        if not imported:
            return

        folders = set(map(posixpath.dirname, imported))
        gone: trees.Files = {}
        for path in repo.files(start.red):
            is_source = is_code(path) and repo.kinds.of(path) is Kind.SOURCE
            if is_source and posixpath.dirname(path) in folders and path not in start.held:
                gone[path] = None
        try:
            run = start_runs.run(trees.edited(repo, start.red, gone), check)
        except NoProof:
            return
        if run.passed and is_clean(run) and gone.keys() & set(imported):
            self._failing[check.shell] = _runs_another_copy(check, imported)
            raise self._failing[check.shell]
        self._reading_the_tree.add(check.shell)

    def _preflight(self, failed: Check, start_runs: StartRuns) -> None:
        today, runs = self.check_runner.repo.tree_of("HEAD"), []
        setup = [*start_runs.setup, *start_runs.reference_setup]
        for check in islice(self._samples(failed, [*start_runs.start.held]), _MOST_TRIED):
            with suppress(NoProof):  # its setup failed, which has been said
                runs.append(self.check_runner.run(today, check, setup))
            if not runs or _passes(runs[-1]) or runs[-1].timed_out:
                self._working.add(failed.shell)
                return
        if runs:
            self._failing[failed.shell] = _no_test_passes(failed, runs[0])
            raise self._failing[failed.shell]

    def _samples(self, failed: Check, held: Sequence[str]) -> Iterator[Check]:
        """Today's version of the commit's own tests, then those that lie nearest."""
        repo, commands = self.check_runner.repo, {"test": failed.command}
        tests = inline.test_files(repo, "HEAD")
        tests = [path for path in tests if not is_never_run(path, self.map.never_run)]
        tests.sort(key=lambda p: [-len(posixpath.commonprefix([p, each])) for each in held[:1]])
        for path, entry in ((p, trees.entries(repo, "HEAD", [p])[p]) for p in tests[:20]):
            for check in checks.for_tests(repo, commands, {path: entry}):
                if not checks.destroys(self.map, check.line):
                    yield check

    def _is_old(self, start: Start) -> bool:
        return not start.cut_from_today and start.parent != self.check_runner.repo.head()

    def _shares(self, start: Start, check: Check, cause: _Cause) -> bool:
        """Two trees make a cause. If both failed on the same tests, it may be those tests' own."""
        repo, failed = self.check_runner.repo, self._old_trees[cause]
        calls = {tuple(words) for _, words, _ in failed}
        return (
            len({commit for commit, _, _ in failed}) > 1
            and (len(calls) > 1 or tuple(check.words) in calls)
            and any(repo.is_ancestor(start.parent, commit) for commit, _, _ in failed)
            and all(search.has_word(repo, start.green, name) for name in cause.names)
        )


def _is_imported(path: str, tests: dict[str, str]) -> bool:
    """Say whether a test in the same language imports this file or its package by name."""
    name = posixpath.basename(posixpath.dirname(path))
    if name in ("", "src", "lib"):
        name = file_stem(path)
    naming = re.compile(rf"(?m)^(?=.*\b(import|require|use)\b).*\b{re.escape(name)}\b")
    alike = (text for test, text in tests.items() if languages.of(test) is languages.of(path))
    return any(map(naming.search, alike))


def _passes(run: Run) -> bool:
    return bool(run.passed) or not (run.named or run.code or run.errors or run.timed_out)


def _cause(check: Check, run: Run) -> _Cause | None:
    if run.timed_out:
        return _Cause(check.shell, "their tests hang.", ())
    if not run.errors:
        return None
    names = tuple(sorted({name for error in run.errors for name in error.names}))
    last = re.sub(r"\d+", "N", run.errors[0].message.strip().rpartition("\n")[2])
    return _Cause(check.shell, f"missing {', '.join(names)}." if names else short(last, 200), names)
