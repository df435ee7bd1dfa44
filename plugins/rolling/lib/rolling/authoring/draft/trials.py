"""Picking among the guesses at a test command, by running each on a small test file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from rolling import languages
from rolling.authoring.draft.commands import destroys
from rolling.authoring.draft.tree import Tree
from rolling.errors import Refusal
from rolling.exercises import checks, related
from rolling.exercises.checker import Checker, Unfinished
from rolling.exercises.proof import Check
from rolling.git import kept, worktree
from rolling.languages import running
from rolling.languages.project import HEAVY, Guess
from rolling.languages.results import Command, Run
from rolling.maps.model import Map
from rolling.text import listing, short

_SECONDS = 20
_MOST_RIVALS, _MOST_FILES = 6, 3  # files, since one may be broken or empty by itself
_INSTALLS = re.compile(
    r"(?<![\w-])(install|sync|npm ci|tox|nox|hatch|uvx|pipx|dlx|bunx|npx(?! --no-install)|docker"
    r"|mvnw|gradlew|(mvn|gradle)(?!.* (-o|--offline)\b))(?![\w-])"
)
_OFFLINE = {"GOPROXY": "off", "CARGO_NET_OFFLINE": "true", "COREPACK_ENABLE_NETWORK": "0"}


class Trial(NamedTuple):
    shell: str
    ran: bool
    fault: str  # empty if a test passed


@dataclass
class Trials:
    tree: Tree
    old: Map
    checker: Checker | None  # without one, nothing is run
    made: list[Trial] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)  # kept only for being the likeliest

    def choose(self, rivals: list[Guess]) -> Guess:
        """What the map already has is the author's choice, and is never run here."""
        theirs = [guess for guess in rivals if guess.shell in self.old.commands.values()]
        if theirs or rivals[0].key in self.old.commands or not self.checker:
            return (theirs or rivals)[0]
        for guess in rivals[:_MOST_RIVALS]:
            self.made.append(self._try(self.checker, guess))
            if not self.made[-1].fault:
                return guess
            if not self.made[-1].ran:  # nothing speaks against it, and it is likelier than the rest
                break
        else:
            guess = rivals[0]
        self.unconfirmed.append(guess.shell)
        return guess

    def _try(self, checker: Checker, guess: Guess) -> Trial:
        if reason := self._forbidden(checker, guess):
            return Trial(guess.shell, False, reason)
        faults = []
        for check in islice(self._samples(guess), _MOST_FILES):
            try:
                run = _run(checker, check)
            except Unfinished:
                return Trial(guess.shell, False, "there was no time left")
            except Refusal as refusal:
                return Trial(guess.shell, True, refusal.cause)
            if run.passed:
                return Trial(guess.shell, True, "")
            if run.timed_out:  # slow is not wrong
                return Trial(guess.shell, False, f"it was stopped after {run.seconds:.0f} s")
            faults.append(_fault(run))
            if not run.named:
                break
        return Trial(guess.shell, True, [*faults, "there is no test file for it"][0])

    def _forbidden(self, checker: Checker, guess: Guess) -> str:
        steps = [guess.shell, *(step.text for step in self.tree.scripts.steps(guess.shell))]
        if checks.destroys(self.old, guess.shell) or any(destroys(self.tree, s) for s in steps):
            return "it may destroy data"
        if any(map(_INSTALLS.search, steps)):
            return "it may install or download something"
        if any(map(HEAVY.search, steps)):
            return "it may need a real service"
        if not running.detect(self.tree.root, _command(guess)):
            return "it is not known to name its tests"
        dirty = worktree.in_the_way(checker.repo)
        return f"there are uncommitted changes in {listing(dirty, 3)}" if dirty else ""

    def _samples(self, guess: Guess) -> Iterator[Check]:
        tree, command = self.tree, _command(guess)
        light = [p for p in tree.tests if not (HEAVY.search(p) or related.ON_SERVICES.search(p))]
        for path in sorted(light, key=lambda path: (tree.root / path).stat().st_size):
            text = tree.text(path)
            if re.search("assert|expect|should|must|testing", text, re.I) and not re.search(
                languages.of(path).browser, text
            ):
                for _, words in running.select(tree.root, {"test": command}, {path: text}):
                    yield Check.of(command, *words)


def _command(guess: Guess) -> Command:
    return Command(guess.shell, guess.runner or None, guess.root)


def _run(checker: Checker, check: Check) -> Run:
    """The checker puts back what was tracked. Reports and logs that git would list go here."""
    repo, head = checker.repo, checker.repo.head()
    before, environment = set(worktree.status(repo).untracked), dict(os.environ)
    os.environ.update(_OFFLINE)
    try:
        with checker.over(head, committed=True):
            return checker.run(head, check, within=min(_SECONDS, checker.clock.limit))
    finally:
        os.environ.clear()
        os.environ.update(environment)
        new = [p for p in worktree.status(repo).untracked if p not in before and p[-1] != "/"]
        if moved := new and kept.restore(repo, dict.fromkeys(new)):
            notice = f"What appeared meanwhile, {listing(moved)}, is in {kept.folder(repo)}."
            checker.journal.notices.append(notice)
            for path in moved:
                with suppress(OSError):
                    os.removedirs((repo.root / path).parent)


def _fault(run: Run) -> str:
    said = run.failures[0].message if run.failures else run.output if run.code else ""
    lines = [line.strip() for line in said.split("\n") if line.strip()]
    telling = [line for line in lines if re.search(r"(?i)error|not found|no module|cannot", line)]
    return short((telling or lines or ["no test passed"])[0], 300)
