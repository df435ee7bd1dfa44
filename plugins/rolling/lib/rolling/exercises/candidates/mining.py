"""Mines git history for commits to redo, commits to review, and the most changed files."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from rolling import languages
from rolling.exercises import golden_files
from rolling.exercises.candidates import subjects
from rolling.exercises.candidates.followups import Followup, difference, replay
from rolling.exercises.candidates.scoring import Candidate, fit, score_by_lines
from rolling.git import log
from rolling.git.history import DAY, Commit, Edit
from rolling.languages import Kind
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.shell.globs import covers

_MOST_FILES = 15  # A commit of more files than this says little about any one of them.
_MOST_REPLAYED = 500  # how many commits are searched for follow-ups
_MOST_CHURNED = 10
_COMMITS_TO_HALF_SCORE = 300
_DAYS_TO_HALF_SCORE = 1500
_DAYS_TO_HALF_WEIGHT = 90  # a follow-up this many days later counts half
_LARGEST_REPAIR = 60  # lines
_LATEST_REPAIR = 365  # days after the change

_Edits = dict[str, dict[str, Edit]]  # by commit and path


class Churn(NamedTuple):
    """The files that change most, each with a count of commits."""

    changed: list[tuple[str, int]]  # source files under the paths, and their commits
    coupled: list[tuple[str, int]]  # source files outside, and the commits that they shared


def candidates(repo: Codebase, paths: Sequence[str] = (), limit: int = 20) -> list[Candidate]:
    """Return the best commits to redo from the history of HEAD."""
    return ranked(CodeHistory(repo), paths, limit)


def ranked(history: CodeHistory, paths: Sequence[str], limit: int) -> list[Candidate]:
    """Return the changes of source and tests that would make good exercises, best first."""
    mixed_files = _files_with_inline_tests(history)
    shortlist_size = 2 * limit + 40
    if mixed_files:
        # File names do not show whether inline tests changed, so more commits are read.
        shortlist_size *= 4
    shortlist = _best(_scored_by_names(history, paths, mixed_files), shortlist_size)

    edits = history.edits([candidate.fix for candidate in shortlist])
    inline_tests = _take_inline_tests(history, edits, mixed_files)
    for candidate in shortlist:
        if candidate.fix in edits:
            without_new_tests = mixed_files.difference(inline_tests[candidate.fix])
            candidate.tests = [path for path in candidate.tests if path not in without_new_tests]
    shortlist = [candidate for candidate in shortlist if candidate.tests]

    _rescore(history, shortlist, edits, inline_tests)
    return _best((candidate for candidate in shortlist if candidate.score), limit)


def followups(repo: Codebase, commit: str, head: str | None = None) -> list[Followup]:
    """Return the later commits that revert this one or rewrite its lines, soonest first.

    A merge commit is treated as all the commits that it merged.
    """
    history = CodeHistory(repo, head)
    own_ids = log.brought_by(repo, commit)
    oldest_first = reversed(history.commits)
    since = list(dropwhile(lambda each: each.id not in own_ids, oldest_first))
    files: set[str] = set()
    for each in since:
        if each.id in own_ids:
            files |= _source_files(history, each)
    touching = [each for each in since if files & _source_files(history, each)]

    by_commit = {}
    for commit_id, fate in replay(history, touching[:_MOST_REPLAYED]).items():
        if commit_id in own_ids:
            by_commit.update({followup.commit: followup for followup in fate.followups})
    later = [followup for followup in by_commit.values() if followup.commit not in own_ids]
    return sorted(later, key=lambda followup: followup.days)


def weight(followup: Followup, tested: bool) -> float:
    """Score how strongly a follow-up suggests a bug. One that changes tests scores higher."""
    is_bug_fix = subjects.is_bug_fix(followup.subject)
    if followup.reverts or (is_bug_fix and tested):
        strength = 3.0
    elif is_bug_fix:
        strength = 1.0
    elif tested:
        strength = 0.3
    else:
        strength = 0.1
    return strength / (1 + followup.days / _DAYS_TO_HALF_WEIGHT)


def review_candidates(repo: Codebase, paths: Sequence[str], limit: int) -> list[Candidate]:
    """Return the changes that were reverted, or soon repaired, best first."""
    history = CodeHistory(repo)
    focused = filter(is_focused, history.commits)
    commits = [commit for commit in focused if _within(paths, _source_files(history, commit))]
    commits = commits[:_MOST_REPLAYED]
    fates = replay(history, list(reversed(commits)))
    tested = {commit.id for commit in commits if Kind.TEST in map(repo.kinds.of, commit.paths)}
    found = []
    for age, commit in enumerate(commits):
        fate = fates[commit.id]
        fixes = [later for later in fate.followups if _is_repair(later, fates[later.commit].size)]
        if not fixes or subjects.is_revert(commit.subject):
            continue
        candidate = _candidate(history, commit)
        if not candidate.scope:
            candidate.scope = sorted(_source_files(history, commit))
        candidate.followups = fixes
        candidate.lines = fate.size
        plainest = max(weight(fix, fix.commit in tested) for fix in fixes)
        candidate.score = plainest * fit(fate.size, 10, 150) / (1 + age / _COMMITS_TO_HALF_SCORE)
        found.append(candidate)
    return _best(found, limit)


def churn(repo: Codebase, paths: Sequence[str], head: str | None = None) -> Churn:
    """Return the most changed files under `paths`, and those outside that change with them."""
    changed: Counter[str] = Counter()
    coupled: Counter[str] = Counter()
    for files in changed_together(CodeHistory(repo, head)):
        inside = _within(paths, files)
        if inside:
            changed.update(inside)
            coupled.update(path for path in files if path not in inside)
    return Churn(changed.most_common(_MOST_CHURNED), coupled.most_common(_MOST_CHURNED))


def changed_together(history: CodeHistory) -> list[list[str]]:
    """Return the source files of each focused commit, newest first."""
    groups = []
    for commit in filter(is_focused, history.commits):
        files = [path for path in history.surviving(commit) if history.kinds.is_product(path)]
        if files:
            groups.append(files)
    return groups


def is_focused(commit: Commit) -> bool:
    """Return whether a commit has few enough files to be about something in particular."""
    return len(commit.paths) <= _MOST_FILES


def is_chore(commit: Commit) -> bool:
    """Return whether a commit's subject names upkeep or a bulk change."""
    return subjects.is_chore(commit.subject) or subjects.is_bulk_change(commit.subject)


def repairs(history: CodeHistory, paths: Collection[str]) -> Iterator[Commit]:
    """Yield the commits to these files whose subject says that they fix or revert something."""
    for commit in filter(is_focused, history.commits):
        subject = commit.subject
        is_fix = subjects.is_bug_fix(subject) and not subjects.is_bulk_change(subject)
        is_repair = is_fix or subjects.is_revert(subject)
        if is_repair and _source_files(history, commit).intersection(paths):
            yield commit


def has_tests(path: str, text: str) -> bool:
    """Return whether a source file has tests inline."""
    return any(mark in text for mark in languages.of(path).inline_marks)


def _within(paths: Sequence[str], files: Iterable[str]) -> list[str]:
    """Return the files under these paths. No paths means the whole repository."""
    return [file for file in files if not paths or covers(paths, file)]


def _best(found: Iterable[Candidate], most: int) -> list[Candidate]:
    return sorted(found, key=lambda candidate: -candidate.score)[:most]


def _candidate(history: CodeHistory, commit: Commit) -> Candidate:
    kinds = history.kinds
    files = history.surviving(commit)
    tests = [path for path in files if kinds.of(path) is Kind.TEST]
    scope = [path for path in files if kinds.of(path) is Kind.SOURCE]
    if scope and not tests:
        golden = [path for path in files if golden_files.is_golden(kinds, path)]
        if golden:
            tests = golden_files.readers(kinds, golden, history.files)
    return Candidate(commit.id, commit.subject, tests, scope)


def _files_with_inline_tests(history: CodeHistory) -> set[str]:
    kinds = history.kinds
    paths = [
        path for path in history.files if kinds.may_have_tests(path) and kinds.is_product(path)
    ]
    return {path for path, text in history.texts(paths).items() if has_tests(path, text)}


def _take_inline_tests(history: CodeHistory, edits: _Edits, mixed_files: set[str]) -> _Edits:
    """Take the lines of inline tests out of `edits`, and return the edits that add to tests."""
    versions = []
    for commit in history.commits:
        if mixed_files and commit.id in edits:
            paths = [path for path in commit.paths if history.today(path) in mixed_files]
            versions += [(commit.id, path) for path in paths]

    taken: _Edits = {commit_id: {} for commit_id in edits}
    for (commit_id, path_then), texts in history.versions(versions).items():
        path = history.today(path_then)
        if len(texts) != 2 or path not in edits[commit_id]:
            continue
        old_text, new_text = texts
        old_code, old_tests = history.kinds.split(path, old_text)
        new_code, new_tests = history.kinds.split(path, new_text)
        edits[commit_id][path] = difference(old_code, new_code)
        test_edit = difference(old_tests, new_tests)
        if test_edit.added:
            taken[commit_id][path] = test_edit
    return taken


def _scored_by_names(
    history: CodeHistory, paths: Sequence[str], mixed_files: set[str]
) -> Iterator[Candidate]:
    """Yield candidates scored by metadata alone, without reading their diffs.

    Recent commits with few files and nothing to install or migrate score highest.
    """
    is_product = history.kinds.is_product
    for age, commit in enumerate(history.commits):
        if not is_focused(commit):
            continue
        kinds = [history.kinds.of(path) for path in commit.paths]
        if not (mixed_files or Kind.TEST in kinds or Kind.SUPPORT in kinds):
            continue
        candidate = _candidate(history, commit)
        candidate.tests += [path for path in candidate.scope if path in mixed_files]
        inside = len(_within(paths, filter(is_product, candidate.scope)))
        if not inside or not candidate.tests or subjects.is_bulk_change(commit.subject):
            continue

        source_count = max(inside, sum(is_product(path) for path in commit.paths))
        test_count = max(1, kinds.count(Kind.TEST))
        score = fit(source_count, 1, 2) * fit(test_count, 1, 2)
        score /= 1 + age / _COMMITS_TO_HALF_SCORE
        candidate.needs_setup = Kind.DEPENDENCIES in kinds or Kind.SCHEMA in kinds
        if candidate.needs_setup:
            score /= 5
        if subjects.is_chore(commit.subject):
            score /= 3
        # Time counts too, since in a quiet project a recent commit can need an old toolchain.
        seconds_old = max(0, history.commits[0].time - commit.time)
        staleness = 1 + seconds_old / (_DAYS_TO_HALF_SCORE * DAY)
        candidate.score = inside / source_count * score / staleness
        yield candidate


def _rescore(
    history: CodeHistory, shortlist: list[Candidate], edits: _Edits, inline_tests: _Edits
) -> None:
    """Adjust each candidate's score, using its diff and today's version of its files."""
    paths: set[str] = set()
    for candidate in shortlist:
        paths.update(candidate.scope, candidate.tests)
    todays_lines = {}
    browser_tests = set()
    for path, text in history.texts(paths).items():
        todays_lines[path] = {line.strip() for line in text.split("\n")}
        if re.search(languages.of(path).browser, text):
            browser_tests.add(path)

    for candidate in shortlist:
        if browser_tests.issuperset(candidate.tests):
            candidate.score /= 10  # Such tests are slow, and need services.
        fix = candidate.fix
        if fix in edits:
            score_by_lines(history.kinds, candidate, edits[fix], inline_tests[fix], todays_lines)
        else:
            candidate.score /= 100  # A partial clone lacks its contents.


def _source_files(history: CodeHistory, commit: Commit) -> set[str]:
    """Return a commit's source files. Deleted ones count, since a revert may have deleted them."""
    return {history.today(path) for path in commit.paths if history.kinds.of(path) is Kind.SOURCE}


def _is_repair(followup: Followup, lines: int) -> bool:
    if followup.reverts:
        return True
    small_and_soon = lines <= _LARGEST_REPAIR and followup.days <= _LATEST_REPAIR
    return small_and_soon and subjects.is_bug_fix(followup.subject)
