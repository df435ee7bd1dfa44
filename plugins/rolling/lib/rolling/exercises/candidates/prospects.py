"""Tells which commits are worth a proof, without running anything.

A failed proof of an application's commit costs the learner many seconds. Building its start takes a
fraction of one, and shows most of the ways in which it would fail.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rolling.errors import Refusal
from rolling.exercises import size
from rolling.exercises.candidates import subjects
from rolling.exercises.candidates.scoring import Candidate
from rolling.exercises.old_code import TestSetup
from rolling.exercises.proof import NoProof
from rolling.exercises.proving.names import Names
from rolling.exercises.proving.prover import task_of
from rolling.exercises.running import checks
from rolling.exercises.starts.protocol import Start, StartSource
from rolling.exercises.starts.then import Then
from rolling.exercises.starts.today import Today
from rolling.git import trees
from rolling.languages.codebase import Codebase
from rolling.languages.services import is_never_run
from rolling.maps.model import Map

WORTH_AN_HOUR = range(6, 121)  # lines of code
_MOST_SOURCE_FILES = 8  # A change of more is a sweep.
_TODAY = Today()
_THEN = Then()
# How many commits are examined for each start. An old tree takes longer to check.
_MOST_EXAMINED = {_TODAY: 16, _THEN: 3}


class Prospect(NamedTuple):
    """A commit that has a start, with tests that can be held and run."""

    change: Candidate
    lines: int  # of code that the start lacks


class _Examined(NamedTuple):
    lines: int
    needs_names: bool  # Its tests use a name that the learner would have to be given.


def is_substantial(change: Candidate) -> bool:
    """Say whether a commit changes behaviour, by enough to learn from."""
    if change.cosmetic or change.drops_dependency or subjects.is_chore(change.subject):
        return False
    is_sweep = len(change.scope) > _MOST_SOURCE_FILES
    return change.adds_tests and change.lines in WORTH_AN_HOUR and not is_sweep


class Prospects:
    """Examines commits for the lessons of one map, each commit once."""

    def __init__(self, repo: Codebase, map_: Map) -> None:
        self._repo = repo
        self._map = map_
        self._known: dict[tuple[str, str], _Examined | None] = {}  # by start and commit

    def among(self, changes: list[Candidate]) -> Iterator[Prospect]:
        """Yield the substantial changes that are likely to prove, as far as the caller reads.

        Those that can be undone in today's code come first, since what is installed matches it.
        Those that need names come last. Otherwise they keep their order.
        """
        remaining = [change for change in changes if is_substantial(change)]
        needing_names = []
        for source, most in _MOST_EXAMINED.items():
            # Old code may not run with today's packages and database.
            suitable = [each for each in remaining if not (source.is_old_code and each.needs_setup)]
            for change in suitable[:most]:
                examined = self._examined(source, change.fix)
                if not examined:
                    continue
                remaining.remove(change)
                if examined.lines not in WORTH_AN_HOUR:
                    continue
                if examined.needs_names:
                    needing_names.append(Prospect(change, examined.lines))
                else:
                    yield Prospect(change, examined.lines)
        yield from needing_names

    def _examined(self, source: StartSource, commit: str) -> _Examined | None:
        if (source.name, commit) not in self._known:
            self._known[source.name, commit] = self._examine(source, commit)
        return self._known[source.name, commit]

    def _examine(self, source: StartSource, commit: str) -> _Examined | None:
        """Build one start of a commit, and return None if a proof would reject it unrun."""
        repo = self._repo
        try:
            start = source.build(repo, task_of(repo, "", commit), self._head)
            if not self._has_tests_to_hold(start):
                return None
            self._test_setup.make_safe(start, self._head, held_by_author=())
            names = Names(repo, start)
            if start.cut_from_today and names.later_use():
                return None
            lines = size.of_changes(repo, trees.changes(repo, start.red, start.green))
            return _Examined(lines, bool(names.needed()))
        except (NoProof, Refusal):  # A partial clone may lack the commit's files.
            return None

    def _has_tests_to_hold(self, start: Start) -> bool:
        """Say whether a command of the map may run any of a start's held tests."""
        never_run = self._map.never_run
        held = {
            path: each for path, each in start.held.items() if not is_never_run(path, never_run)
        }
        return bool(checks.for_tests(self._repo, checks.commands_of(self._map), held))

    @cached_property
    def _head(self) -> str:
        return self._repo.head()

    @cached_property
    def _test_setup(self) -> TestSetup:
        return TestSetup(self._repo, self._map.commands.values())
