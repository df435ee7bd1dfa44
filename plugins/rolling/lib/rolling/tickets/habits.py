"""Finds what a change lacks, of the things that the project's history has with such changes.

Earlier commits can be like a change in several ways: they edit the same file, the lines that they
edit have the same word, or they are tested fixes too. If the commits that are alike in one way
nearly all changed some other file, or added one to some folder, then the project has a habit. This
one rule finds generated files, migrations and changelogs, and knows none of them by name.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rolling import languages
from rolling.exercises.candidates import mining, subjects
from rolling.exercises.candidates.followups import difference
from rolling.git import log, trees
from rolling.git.history import Commit, Edit
from rolling.languages import Kind
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.languages.source import IDENTIFIER
from rolling.paths import file_stem
from rolling.records import Record, StrEnum
from rolling.tickets.model import Ticket

_MOST_FILES = 20  # of a change, whose history is read
_RECENT = 300  # commits that are read, whatever files they change
_MOST_TO_A_FILE = 60  # commits to each of the change's files that are read
_MOST_ALIKE = 30  # Only this many like commits count, since habits change.
_FEWEST_TIMES = 3
_ALWAYS = 0.9  # This share of a file's commits counts as all of them.
# In the shares below, two more commits without the companion are assumed, so that five of five
# count for less than thirty of thirty.
_DOUBT = 2
_LEAST_SHARE = 0.7
# A changelog has only some of a project's changes, and a reminder of it costs little.
_LEAST_SHARE_FOR_A_DOCUMENT = 0.6
_LEAST_SHARE_FOR_A_DOCUMENT_AFTER_A_FIX = 0.5
# Some word will always fit a few commits by chance. So a word must also have been in this share of
# the commits that had the companion.
_LEAST_EXPLAINED = 0.6
_SAYS_GENERATED = re.compile(r"(?i)generated|do not edit")
_HEADING_CHARACTERS = 300


class Likeness(StrEnum):
    """How earlier commits are like the change."""

    FILE = "file"  # they changed the same file
    NEIGHBOUR = "neighbour"  # they changed a file of the same type in the same folder
    WORD = "word"  # the lines that they changed have the same word
    FIX = "fix"  # they are bug fixes with tests
    TESTED = "tested"  # they changed both source and tests


@dataclass(frozen=True)
class Omission(Record):
    """Something that like commits had, and that the change has not."""

    path: str  # a file to change, or a folder with a slash at its end, for a new file in it
    stale: bool  # it is generated from `beside`
    likeness: Likeness = field(metadata={"read": Likeness})
    beside: str  # the changed file that calls for it, unless the whole change does
    word: str  # the word in that file's changed lines, if the commits are alike by one
    times: int  # how many of the like commits had it
    out_of: int
    commit: str  # the newest that did
    subject: str


class _Precedent(NamedTuple):
    commit: Commit
    companions: set[str]  # the files that it changed, and the folders to which it added one


@dataclass(frozen=True)
class _Alike:
    """Commits that are like the change in one way, newest first."""

    likeness: Likeness
    precedents: list[_Precedent]
    beside: str = ""
    word: str = ""


def omissions(
    repo: Codebase, ticket: Ticket, changes: Mapping[str, trees.Change]
) -> list[Omission]:
    """Return what a ticket's change lacks, by the history before its base."""
    if not changes:
        return []
    edits = {}
    for path, change in changes.items():
        edits[path] = Edit([], [])
        if languages.is_code(path):
            edits[path] = difference(trees.text(repo, change.old), trees.text(repo, change.new))
    history = CodeHistory(repo, ticket.base_in(repo))
    return Habits(repo, history, edits, ticket.title).omissions()


class Habits:
    """Compares a change with the commits before it. `edits` has the change's lines, by file."""

    def __init__(
        self, repo: Codebase, history: CodeHistory, edits: Mapping[str, Edit], title: str
    ) -> None:
        self._repo = repo
        self._history = history
        self._edits = edits
        self._title = title
        self._focused = list(filter(mining.is_focused, history.commits))
        self._paths = [path for path in edits if not self._is_for_tests(path)][:_MOST_FILES]

    def omissions(self) -> list[Omission]:
        """Return what the change lacks, each with its strongest evidence, the surest first."""
        found: list[Omission] = []
        for alike in self._ways_of_being_alike():
            found += self._omissions_from(alike)
        found.sort(key=lambda each: (not each.stale, -each.times / (each.out_of + 1)))
        strongest: dict[str, Omission] = {}
        for omission in found:
            strongest.setdefault(omission.path, omission)
        return list(strongest.values())

    def _omissions_from(self, alike: _Alike) -> Iterator[Omission]:
        precedents = alike.precedents[:_MOST_ALIKE]
        for path, times in sorted(_counts(precedents).items()):
            if self._has(path) or self._is_for_tests(path):
                continue
            is_stale = self._is_regenerated(alike, path, times, len(precedents))
            if is_stale or self._is_habit(alike, path, times, len(precedents)):
                newest = next(each.commit for each in precedents if path in each.companions)
                yield Omission(
                    path=path,
                    stale=is_stale,
                    likeness=alike.likeness,
                    beside=alike.beside,
                    word=alike.word,
                    times=times,
                    out_of=len(precedents),
                    commit=newest.id,
                    subject=newest.subject,
                )

    def _is_habit(self, alike: _Alike, path: str, times: int, out_of: int) -> bool:
        """Say whether enough of the like commits had a companion."""
        if times < _FEWEST_TIMES:
            return False
        kinds = self._history.kinds
        is_by_file = alike.likeness is Likeness.FILE
        # A document or a looser likeness would only point at whichever code changes most.
        if languages.is_code(path) and (not is_by_file or kinds.of(alike.beside) is Kind.DOC):
            return False
        if is_by_file and times == out_of:
            return True
        share = times / (out_of + _DOUBT)
        if alike.likeness is Likeness.WORD or kinds.of(path) is not Kind.DOC:
            return share >= _LEAST_SHARE
        if alike.likeness is Likeness.FIX:
            return share >= _LEAST_SHARE_FOR_A_DOCUMENT_AFTER_A_FIX
        return share >= _LEAST_SHARE_FOR_A_DOCUMENT

    def _is_regenerated(self, alike: _Alike, path: str, times: int, out_of: int) -> bool:
        """Say whether a companion always changed too, and is generated by its name or text."""
        is_by_file = alike.likeness in (Likeness.FILE, Likeness.NEIGHBOUR)
        if not is_by_file or times < 2 or times < _ALWAYS * out_of:
            return False
        if _is_namesake(path, alike.beside):
            return True
        if path not in self._history.files:
            return False
        text = self._history.texts([path]).get(path, "")
        return bool(_SAYS_GENERATED.search(text[:_HEADING_CHARACTERS]))

    def _has(self, path: str) -> bool:
        """Say whether the change has changed a file, or has added one to a folder."""
        if not path.endswith("/"):
            return path in self._edits
        new = [each for each in self._edits if each not in self._history.files]
        return any(each.startswith(path) for each in new)

    def _ways_of_being_alike(self) -> Iterator[_Alike]:
        for path in self._paths:
            yield _Alike(Likeness.FILE, self._precedents(self._commits_to[path]), path)
            of_neighbours = list(islice(self._of_neighbours(path), _MOST_ALIKE))
            yield _Alike(Likeness.NEIGHBOUR, of_neighbours, path)
            if self._history.kinds.is_product(path) and languages.is_code(path):
                yield from self._by_words(path)
        if any(map(self._history.kinds.is_product, self._edits)):
            tested = list(filter(self._is_tested, self._focused[:_RECENT]))
            yield _Alike(Likeness.TESTED, self._precedents(tested))
            if subjects.is_bug_fix(self._title):
                fixes = [commit for commit in tested if subjects.is_bug_fix(commit.subject)]
                yield _Alike(Likeness.FIX, self._precedents(fixes))

    def _of_neighbours(self, path: str) -> Iterator[_Precedent]:
        """Yield the commits to files like this one, with the namesakes that each changed too.

        A namesake is given this file's name, so that `a.html` beside `a.md` speaks for `b.html`.
        """
        for commit in self._focused:
            neighbours = [each for each in commit.paths if _is_neighbour(each, path)]
            if neighbours:
                namesakes = [each for each in commit.paths if _is_namesake(each, neighbours[0])]
                yield _Precedent(commit, {_renamed(each, file_stem(path)) for each in namesakes})

    def _by_words(self, path: str) -> Iterator[_Alike]:
        """Yield the commits that changed each word in this file, and in any file of its type."""
        in_file = {each.id: self._words_in(each, [path]) for each in self._commits_to[path]}
        in_type = {}
        for commit in self._focused[:_RECENT]:
            of_type = [each for each in commit.paths if _suffix(each) == _suffix(path)]
            in_type[commit.id] = self._words_in(commit, map(self._history.today, of_type))
        yield from self._sharing_words(path, in_file)
        yield from self._sharing_words(path, in_type)

    def _sharing_words(self, path: str, words: Mapping[str, set[str]]) -> Iterator[_Alike]:
        """Yield the commits that have each of a file's changed words. `words` has each commit's.

        They keep only the companions that the word explains.
        """
        precedents = [self._read[commit] for commit in words if words[commit]]
        totals = _counts(precedents)
        for word in sorted(_words(self._edits[path])):
            with_word = [each for each in precedents if word in words[each.commit.id]]
            explained = set()
            for companion, times in _counts(with_word).items():
                if times >= _LEAST_EXPLAINED * totals[companion]:
                    explained.add(companion)
            kept = [_Precedent(each.commit, each.companions & explained) for each in with_word]
            yield _Alike(Likeness.WORD, kept, path, word)

    def _words_in(self, commit: Commit, paths: Iterable[str]) -> set[str]:
        """Return the words that a commit changed in those of these files that are source."""
        edits = self._past_edits.get(commit.id, {})
        words: set[str] = set()
        for path in paths:
            if path in edits and self._history.kinds.is_product(path):
                words |= _words(edits[path])
        return words

    def _precedents(self, commits: list[Commit]) -> list[_Precedent]:
        return [self._read[commit.id] for commit in commits]

    @cached_property
    def _commits_to(self) -> dict[str, list[Commit]]:
        """The latest commits to each of the change's files."""
        commits: dict[str, list[Commit]] = {path: [] for path in self._paths}
        for commit in self._focused:
            for path in commits.keys() & map(self._history.today, commit.paths):
                commits[path].append(commit)
        return {path: its_commits[:_MOST_TO_A_FILE] for path, its_commits in commits.items()}

    @cached_property
    def _read(self) -> dict[str, _Precedent]:
        """The recent commits, and those to the change's files, by their ids."""
        commits = {commit.id: commit for commit in self._focused[:_RECENT]}
        for its_commits in self._commits_to.values():
            commits.update({commit.id: commit for commit in its_commits})
        added = log.added_files(self._repo, list(commits))
        precedents = {}
        for commit in commits.values():
            new = [path for path in added.get(commit.id, ()) if not self._is_for_tests(path)]
            folders = filter(None, map(self._home_of, new))
            precedents[commit.id] = _Precedent(commit, {*self._history.surviving(commit), *folders})
        return precedents

    @cached_property
    def _past_edits(self) -> dict[str, dict[str, Edit]]:
        return self._history.edits(list(self._read))

    def _home_of(self, added: str) -> str:
        """Return the folder that a file was added to, passing over one that was made for it."""
        path = self._history.today(added)
        folder = posixpath.dirname(path)
        if self._files_in[folder] == 1:
            folder = posixpath.dirname(folder)
        return folder + "/" if self._files_in[posixpath.dirname(path)] and folder else ""

    @cached_property
    def _files_in(self) -> Counter[str]:
        return Counter(map(posixpath.dirname, self._history.files))

    def _is_tested(self, commit: Commit) -> bool:
        kinds = self._history.kinds
        has_test = Kind.TEST in map(kinds.of, commit.paths)
        return has_test and any(map(kinds.is_product, commit.paths))

    def _is_for_tests(self, path: str) -> bool:
        return self._history.kinds.of(path) in (Kind.TEST, Kind.SUPPORT)


def _counts(precedents: Iterable[_Precedent]) -> Counter[str]:
    """Count the commits that had each companion."""
    counts: Counter[str] = Counter()
    for precedent in precedents:
        counts.update(precedent.companions)
    return counts


def _words(edit: Edit) -> set[str]:
    """Return the words of the lines that an edit adds or removes, and does not merely move."""
    lines = set(edit.added).symmetric_difference(edit.removed)
    return set(IDENTIFIER.findall("\n".join(lines)))


def _is_neighbour(path: str, other: str) -> bool:
    """Say whether two files are of one type and in one folder."""
    return posixpath.dirname(path) == posixpath.dirname(other) and _suffix(path) == _suffix(other)


def _is_namesake(path: str, other: str) -> bool:
    """Say whether two files have one name and different types."""
    if not other or path.endswith("/"):
        return False
    return file_stem(path) == file_stem(other) and _suffix(path) != _suffix(other)


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


def _renamed(path: str, stem: str) -> str:
    return posixpath.join(posixpath.dirname(path), stem + _suffix(path))
