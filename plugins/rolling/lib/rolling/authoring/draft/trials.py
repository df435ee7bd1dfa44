"""Picking among the guesses at a test command, by running each on a small test file."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path

from rolling import languages
from rolling.authoring.draft.commands import destroys, installs
from rolling.authoring.draft.tree import Tree
from rolling.errors import Refusal
from rolling.exercises import checks
from rolling.exercises.checker import Checker, Unfinished
from rolling.exercises.proof import Check
from rolling.git import kept, worktree
from rolling.git.repo import Repo
from rolling.languages import TOOLCHAIN, running
from rolling.languages.project import ON_SERVICES, Guess
from rolling.languages.results import Run
from rolling.maps.model import Map
from rolling.maps.personal import Trial
from rolling.system import disk
from rolling.text import listing, telling_line

SECONDS = 20
_ASSERTS = re.compile("assert|expect|should|must|testing", re.I)
_MOST_RIVALS, _MOST_FILES = 6, 3  # files, since one may be broken or empty by itself


@dataclass
class Trials:
    tree: Tree
    old: Map
    run: Callable[[Check], Run] | None  # without one, nothing is run
    obstacle: str = ""  # why nothing can be
    made: list[Trial] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)  # kept only for being the likeliest

    def choose(self, rivals: list[Guess]) -> Guess:
        """What the map already has is the author's choice, and is never run here."""
        theirs = [guess for guess in rivals if guess.shell in self.old.commands.values()]
        if theirs or rivals[0].key in self.old.commands or not self.run:
            return (theirs or rivals)[0]
        return self.best(rivals)

    def best(self, rivals: list[Guess]) -> Guess:
        for guess in rivals[:_MOST_RIVALS]:
            self.made.append(self._try(guess))
            if not self.made[-1].fault:
                return guess
            if not self.made[-1].ran:  # nothing speaks against it, and it is likelier than the rest
                break
        else:
            guess = rivals[0]
        self.unconfirmed.append(guess.shell)
        return guess

    def _try(self, guess: Guess) -> Trial:
        assert self.run
        if reason := self._forbidden(guess):
            return Trial(guess.shell, False, reason)
        faults = []
        for check in islice(self._samples(guess), _MOST_FILES):
            try:
                run = self.run(check)
            except Unfinished:
                return Trial(guess.shell, False, "there was no time left")
            except Refusal as refusal:
                return Trial(guess.shell, True, refusal.cause)
            if run.timed_out and not run.passed:  # slow is not wrong
                return Trial(guess.shell, False, f"it was stopped after {run.seconds:.0f} s")
            if run.passed or (guess.told and not run.named and not run.code):
                return Trial(guess.shell, True, "")
            faults.append(_fault(run))
            if not run.named:
                break
        return Trial(guess.shell, True, [*faults, "there is no test file for it"][0])

    def destroys(self, shell: str) -> bool:
        steps = self._steps(shell)
        return checks.destroys(self.old, shell) or any(destroys(self.tree, s) for s in steps)

    def _steps(self, shell: str) -> list[str]:
        return [shell, *(step.text for step in self.tree.scripts.steps(shell))]

    def _forbidden(self, guess: Guess) -> str:
        steps = self._steps(guess.shell)
        if self.destroys(guess.shell):
            return "it may destroy data"
        if guess.told:
            return ""
        if installs(self.tree.scripts, guess.shell):
            return "it may install or download something"
        if any(map(ON_SERVICES.search, steps)):
            return "it may need a real service"
        if not running.detect(self.tree.root, guess.command):
            return "it is not known to name its tests"
        return self.obstacle

    def _samples(self, guess: Guess) -> Iterator[Check]:
        tree, command = self.tree, guess.command
        light = [p for p in tree.tests if not ON_SERVICES.search(p)]
        light.sort(key=lambda path: (tree.root / path).stat().st_size)
        # Small files that assert nothing are mostly helpers, so they come last.
        for asserts, path in product((True, False), light):
            text = tree.text(path)
            in_turn = text.strip() and asserts == bool(_ASSERTS.search(text))
            if in_turn and not re.search(languages.of(path).browser, text):
                for _, words in running.select(tree.root, {"test": command}, {path: text}):
                    yield Check.of(command, *words)


def on_head(checker: Checker, check: Check) -> Run:
    """For a clean tree. The checker puts back what was tracked."""
    repo, head = checker.repo, checker.repo.head()
    with (
        tidily(repo, kept.folder(repo), checker.journal.notices),
        checker.over(head, committed=True),
    ):
        return checker.run(head, check, within=min(SECONDS, checker.clock.limit))


@contextmanager
def tidily(repo: Repo, folder: Path, notices: list[str]) -> Iterator[None]:
    """With downloads off. New reports and logs are moved to the folder, and new builds stay."""
    before, environment = _loose(repo), dict(os.environ)
    os.environ.update(TOOLCHAIN.offline)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(environment)
        new = sorted(_loose(repo) - before)
        for file in (repo.root / path for path in new):
            disk.move(file, folder / kept.name(file))
            with suppress(OSError):
                os.removedirs(file.parent)
        if new:
            notices.append(f"What appeared meanwhile, {listing(new)}, is in {folder}.")


def _loose(repo: Repo) -> set[str]:
    """The files that git does not track. Ignored ones count only beside the project's own."""
    status = worktree.status(repo, "-uall", "--ignored=matching")
    folders = set(map(os.path.dirname, repo.files()))
    beside = (path for path in status.ignored if os.path.dirname(path) in folders)
    return {path for path in (*status.untracked, *beside) if path[-1] != "/"}


def _fault(run: Run) -> str:
    said = run.failures[0].message if run.failures else run.output if run.code else ""
    return telling_line(said) or "no test passed"
