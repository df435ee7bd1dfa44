"""Chooses the past commits that are worked examples for a ticket.

A commit needs a reason to be one. Having changed the same file is not enough.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from rolling import languages
from rolling.exercises.candidates import mining
from rolling.git.history import Commit, Contents
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.recording.model import name_of, path_of, symbol_of
from rolling.recording.questions import stem
from rolling.text import words
from rolling.tickets import scores
from rolling.tickets.recent import RecentCommits, weight

_MOST_PRECEDENTS = 3
_LEAST_SHARE_OF_BEST = 0.4
# A term is a word in backticks, or one that is written as code is, such as `last_ping`.
_TERM = re.compile(r"(?<=`)\w{4,}(?=(?:\(\))?`)|\b[^\W_]+_\w+|\b[A-Za-z][a-z\d]+[A-Z]\w+")
_MOST_TERMS_LOOKED_FOR = 12
_MOST_TERMS_FOLLOWED = 3
_MOST_FILES_WITH_A_TERM = 12  # A term that is in more files says little about any commit.
_MOST_PER_SEARCH = 20
_MOST_SOURCES = 3  # A commit of more may have changed a function only in passing.

# How much of the title a subject must have, by where its commit changed the code.
_ALIKE_IN_A_FUNCTION = 0.2
_ALIKE_NEARBY = 0.3
_ALIKE_ELSEWHERE = 0.55

# What each reason is worth. A like subject is worth its likeness, which is at most 1.
_FOR_A_TERM = 0.6
_FOR_A_FUNCTION = 0.3
_FOR_A_NAME = 0.15
_NEARBY_FACTOR = 1.5
_TESTED_FACTOR = 1.5


@dataclass(frozen=True)
class PrecedentCommit:
    """A past commit, and why it is an example."""

    commit: Commit
    reasons: list[str]


@dataclass(frozen=True)
class _Lead:
    commit: Commit
    reason: str
    worth: float


def find(
    repo: Codebase,
    recent: RecentCommits,
    text: str,
    paths: Collection[str],
    functions: Sequence[str],
) -> list[PrecedentCommit]:
    """Return the best examples for a ticket's text, its files and its functions."""
    nearby = {commit.id for commit in recent.touching(paths)}
    leads: dict[str, list[_Lead]] = {}
    commits = {}
    for lead in chain(
        _by_terms(repo, recent, text),
        _by_function(repo, recent, text, functions[0]) if functions else [],
        _by_subject(recent, nearby),
    ):
        if mining.is_focused(lead.commit):
            commits[lead.commit.id] = lead.commit
            leads.setdefault(lead.commit.id, []).append(lead)

    totals = {}
    newest_first = sorted(commits.values(), key=lambda commit: -commit.time)
    for age, commit in enumerate(newest_first):
        totals[commit.id] = sum(lead.worth for lead in leads[commit.id]) * weight(age, commit)
        if commit.id in nearby:
            totals[commit.id] *= _NEARBY_FACTOR
        if Kind.TEST in map(repo.kinds.of, commit.paths):
            totals[commit.id] *= _TESTED_FACTOR
    chosen = []
    for commit_id in scores.best(totals, _MOST_PRECEDENTS, _LEAST_SHARE_OF_BEST):
        reasons = [lead.reason for lead in leads[commit_id]]
        chosen.append(PrecedentCommit(commits[commit_id], reasons))
    return chosen


def _by_subject(recent: RecentCommits, nearby: Collection[str]) -> Iterator[_Lead]:
    for commit in recent.commits:
        least = _ALIKE_NEARBY if commit.id in nearby else _ALIKE_ELSEWHERE
        if recent.likeness(commit) >= least:
            yield _Lead(commit, "its subject is alike", recent.likeness(commit))


def _by_terms(repo: Codebase, recent: RecentCommits, text: str) -> Iterator[_Lead]:
    """Yield the commits that added or removed one of the rarest of a ticket's own terms."""
    terms = list(dict.fromkeys(_TERM.findall(text)))[:_MOST_TERMS_LOOKED_FOR]
    hits = recent.history.search(terms, ())
    files_with = {}
    for term in terms:
        files = {path for path, line in hits if term in line and repo.kinds.is_product(path)}
        if 0 < len(files) <= _MOST_FILES_WITH_A_TERM:
            files_with[term] = files
    for term in sorted(files_with, key=lambda term: len(files_with[term]))[:_MOST_TERMS_FOLLOWED]:
        for commit in recent.history.changing_text(term, files_with[term], _MOST_PER_SEARCH):
            yield _Lead(commit, f"it added or removed `{term}`", _FOR_A_TERM)


def _by_function(
    repo: Codebase, recent: RecentCommits, text: str, function: str
) -> Iterator[_Lead]:
    """Yield the commits that changed a function, and were about it or about the ticket."""
    lines = _lines_of(recent.history, function)
    if not lines:
        return
    is_named = _names(text, function)
    for commit in recent.history.changing_lines(path_of(function), lines, _MOST_PER_SEARCH):
        is_alike = recent.likeness(commit) >= _ALIKE_IN_A_FUNCTION
        if is_alike or (is_named and _is_narrow(repo, commit)):
            yield _Lead(commit, f"it changed `{symbol_of(function)}`", _FOR_A_FUNCTION)
    if is_named:
        for commit in recent.touching([path_of(function)]):
            if _names(commit.subject, function):
                yield _Lead(commit, f"its subject names `{name_of(function)}`", _FOR_A_NAME)


def _names(text: str, function: str) -> bool:
    """Say whether a text has every word of a function's name, in any of their forms."""
    in_name = set(map(stem, words(name_of(function))))
    return bool(in_name) and in_name <= set(map(stem, words(text)))


def _is_narrow(repo: Codebase, commit: Commit) -> bool:
    sources = list(filter(repo.kinds.is_product, commit.paths))
    return len(sources) <= _MOST_SOURCES and not mining.is_chore(commit)


def _lines_of(base: Contents, function: str) -> range:
    """Return a function's line numbers at the base, which the working tree may have left behind."""
    path = path_of(function)
    text = base.texts([path]).get(path, "") if path in base.files else ""
    for each in languages.of(path).functions(text):
        if each.symbol == symbol_of(function):
            start, end = each.definition.span
            return range(text.count("\n", 0, start) + 1, text.count("\n", 0, end - 1) + 2)
    return range(0)
