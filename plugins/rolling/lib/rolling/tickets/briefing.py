"""Briefs the learner on a ticket: its paths, flow, tests, precedents and companions.

It only reads the clone, its history and the recording, and runs none of the project's commands.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.recording.flows import Passage
from rolling.recording.questions import Question
from rolling.recording.reach import Reach
from rolling.shell.globs import covers
from rolling.tickets import likely_tests, precedents, whereabouts
from rolling.tickets.model import Ticket, without_files
from rolling.tickets.precedents import PrecedentCommit
from rolling.tickets.recent import RecentCommits

_MOST_PLACES = 20
_MOST_TESTS = 5


@dataclass(frozen=True)
class Briefing:
    """What a learner should know before starting on a ticket."""

    paths: list[str]  # those that were given, or else those that its words point to, best first
    files: list[str]  # the existing files that the rest of the briefing is about
    new: list[str]  # the given paths that do not exist yet
    functions: list[str]
    passage: Passage | None  # a recorded test's way through that code
    tests: list[str]
    guessed_tests: list[str]  # those of `tests` that were not seen to reach that code
    precedents: list[PrecedentCommit]
    companions: list[str]
    has_history: bool


def prepare(reach: Reach, ticket: Ticket) -> Briefing:
    """Return the briefing for a ticket's paths or, if it has none, for its text alone."""
    repo = reach.repo
    base = ticket.base_in(repo) or repo.head()
    question = Question(reach, ticket.about)
    recent = RecentCommits(repo, base, Question(reach, ticket.title))
    if ticket.paths:
        paths = ticket.paths
        files = [file for file in recent.history.files if covers(paths, file)]
        new = without_files(paths, files)
    else:
        paths = whereabouts.likely_paths(reach, question, recent)
        files = paths[:1]  # The later ones are too often wrong to build on.
        new = []

    # A new file has no history and no tests, so the files in its folder stand in for it.
    near = list(dict.fromkeys(files + _beside(repo, recent.history.files, new)))
    given_tests = [path for path in near if repo.kinds.of(path) is Kind.TEST]
    places = [path for path in near if path not in given_tests][:_MOST_PLACES]
    existing = [path for path in places if path in files]
    functions = whereabouts.likely_functions(question, existing)
    tests = likely_tests.ranked(reach, question, recent, places, functions) if places else []
    tests = list(dict.fromkeys(given_tests + tests))[:_MOST_TESTS]
    seen = {file.path for file in reach.recorded_files(existing)}
    return Briefing(
        paths=paths,
        files=files,
        new=new,
        functions=functions,
        passage=whereabouts.passage_through(reach, question, [*functions, *existing]),
        tests=tests,
        guessed_tests=[path for path in tests if path not in seen],
        precedents=precedents.find(repo, recent, ticket.about, near, functions),
        companions=recent.companions(set(near)),
        has_history=bool(recent.touching(near)),
    )


def _beside(repo: Codebase, files: Collection[str], new: Sequence[str]) -> list[str]:
    """Return the source files in the folders of some new ones."""
    folders = {posixpath.dirname(path) for path in new}
    beside = [file for file in files if posixpath.dirname(file) in folders]
    return list(filter(repo.kinds.is_product, beside))
