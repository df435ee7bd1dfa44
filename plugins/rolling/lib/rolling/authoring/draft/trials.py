"""Tries a drafted test command, to tell the person whether it works. That run is recorded too."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from rolling.authoring.draft.sampling import InPlaceRunner, Sampler
from rolling.authoring.draft.tree import Tree
from rolling.git import worktree
from rolling.languages import running
from rolling.languages.codebase import Codebase
from rolling.languages.project import Guess
from rolling.languages.protocols import Words
from rolling.languages.results import Command, Run
from rolling.languages.services import is_never_run
from rolling.languages.suites import choice
from rolling.maps.model import Map
from rolling.maps.personal import Trial
from rolling.shell.globs import covers
from rolling.text import error_line, listing

SECONDS = 20
_ASSERTS = re.compile("assert|expect|should|must|testing", re.I)
_MOST_FILES = 3  # since one may be broken or empty by itself


@dataclass
class Trials:
    runner: InPlaceRunner
    announce: Callable[[Map, list[str]], None]  # shows the person commands before they run
    notices: list[str] = field(default_factory=list)
    unrecorded: int = 0  # the test files that are left for a later draft

    def run(
        self, tree: Tree, map_: Map, commands: dict[str, Command], goal: str = ""
    ) -> list[Trial]:
        """Try each command. Whatever is written meanwhile is named, and stays where it is.

        A command is judged by the run that records its tests. One that has no recorder, or nothing
        left to record, is tried on a small test file.
        """
        if not commands:
            return []
        shells = [command.shell for command in commands.values()]
        self.announce(map_, list(dict.fromkeys(shells + map_.also_verify_shells)))
        before = _changes(self.runner.repo)
        try:
            sampler = Sampler(self.runner, map_, commands)
            sampler.record(goal)
            self.unrecorded = sampler.unrecorded()
            trials = []
            for command in commands.values():
                runs = sampler.runs.get(command.shell)
                trials.append(_judged(command, runs) if runs else self._try(tree, map_, command))
            return trials
        finally:
            self._name_changes(tree, map_, before)

    def _try(self, tree: Tree, map_: Map, command: Command) -> Trial:
        faults = []
        for words in islice(samples(tree, map_.never_run, command), _MOST_FILES):
            left = self.runner.clock.left()
            if left < SECONDS / 2:
                return Trial(command.shell, False, "there was no time left")
            seconds = min(SECONDS, self.runner.clock.limit, left)
            run = running.run(tree.root, command, words, seconds)
            if run.timed_out and not run.passed:
                return _stopped(command, seconds)
            # An unknown runner names no tests, so its exit code is all that there is to go by.
            if run.passed or (not running.detect(tree.root, command) and not run.code):
                return Trial(command.shell, True, "")
            faults.append(_fault(run))
            if not run.named:
                break
        if faults:
            return Trial(command.shell, True, faults[0])
        return Trial(command.shell, False, "it has no test that may be run by itself")

    def _name_changes(self, tree: Tree, map_: Map, before: dict[str, object]) -> None:
        after = _changes(self.runner.repo)
        changed = sorted(path for path in after if after[path] != before.get(path))
        untracked = [path for path in changed if path not in tree.files]
        tracked = [
            path for path in changed if path in tree.files and not covers(map_.generated, path)
        ]
        if untracked:
            self.notices.append(f"Written meanwhile, and left in place: {listing(untracked)}.")
        if tracked:
            self.notices.append(
                f"Rewritten meanwhile, and left so: {listing(tracked)}. If the test command does "
                f"that, list it under `generated` in {map_.folder / 'map.md'}."
            )


def as_trials(guesses: list[Guess]) -> list[Trial]:
    """Return what is reported of the project's commands that are left out of the map."""
    return [Trial(guess.shell, False, guess.withheld) for guess in guesses]


def samples(tree: Tree, never_run: list[str] | None, command: Command) -> Iterator[Words]:
    """Yield the words that run one test file, the smallest first, and none of `never-run`."""

    def select(path: str) -> list[Words]:
        calls = running.select(tree.root, {"test": command}, {path: tree.text(path)})
        return [words for _, words in calls]

    def order(path: str) -> tuple[bool, int]:
        # Small files that assert nothing are mostly helpers, so they come last.
        return not _ASSERTS.search(tree.text(path)), len(tree.text(path))

    left_out = [path for path in tree.tests if is_never_run(path, never_run, tree.files)]
    allowed = [path for path in tree.tests if path not in left_out and tree.text(path).strip()]
    if left_out and not choice.runs_one_known_suite(tree, command):
        return
    runs_left_out = any(select(path) for path in left_out)
    for path in sorted(allowed, key=order):
        folder = posixpath.dirname(path)
        beside = [other for other in left_out if posixpath.dirname(other) == folder]
        for words in select(path):
            if not words:  # This runs the whole suite, which is the same for every file.
                if not runs_left_out:
                    yield words
                return
            # The same words may run a file's neighbours too, as in one Go package.
            if not any(words in select(other) for other in beside):
                yield words


def _judged(command: Command, runs: list[Run]) -> Trial:
    if any(run.passed for run in runs):
        return Trial(command.shell, True, "")
    if runs[0].timed_out:
        return _stopped(command, runs[0].seconds)
    return Trial(command.shell, True, _fault(runs[0]))


def _stopped(command: Command, seconds: float) -> Trial:
    """Leave a slow command unjudged. A first build that is stopped each time is never cached."""
    fault = (
        f"it was stopped after {seconds:.0f} s, before any test had passed. "
        "Run it once by hand, so that whatever it builds is cached, and then draft again."
    )
    return Trial(command.shell, False, fault)


def _changes(repo: Codebase) -> dict[str, object]:
    """Return a stamp of each file that differs from HEAD. Wholly ignored folders are left out."""
    status = worktree.status(repo, "-uall", "--ignored=matching")
    stamps: dict[str, object] = {}
    for path in (*status.uncommitted, *status.untracked, *status.ignored):
        if path.endswith("/"):
            continue
        try:
            found = os.lstat(repo.root / path)
            stamps[path] = (found.st_mtime_ns, found.st_size)
        except OSError:
            stamps[path] = "deleted"
    return stamps


def _fault(run: Run) -> str:
    output = ""
    if run.failures:
        output = run.failures[0].message
    elif run.code:
        output = run.output
    return error_line(output) or "no test passed"
