"""What history and the tests say of some paths: changes to copy, and files that go with them."""

from __future__ import annotations

import math
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from rolling.exercises.candidates import mining
from rolling.exercises.candidates.functions import needs_services, subject_of
from rolling.git.history import Commit
from rolling.languages import Kind
from rolling.languages.codebase import CodeHistory
from rolling.paths import file_stem
from rolling.shell.globs import covers
from rolling.text import stems

_IMPORT = re.compile(r"^\s*(import|from|use|#include|\} from)\b|\brequire")
_TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "unit"}
_MOST = 5  # files in a list
_MOST_PRECEDENTS = 3
_MOST_SUBJECTS_SEARCHED = 2000
_SHORTEST_TELLING_WORD = 4
_RECENT = 60  # Only this many commits to the paths count, since an older habit may be dead.
# The least share of those commits that must change another file, for it to go with the paths.
_COMPANION = 0.3
_TESTED = 0.15


class Briefing:
    """What a learner should know before changing some paths. `text` describes the change."""

    def __init__(self, history: CodeHistory, paths: Sequence[str], text: str = "") -> None:
        self._history = history
        self._ticket_words = stems(text)
        self.files = {file for file in history.files if covers(paths, file)}
        self.new = [path for path in paths if not self._names_a_file(path)]
        # A file that is yet to be written is likely to change as those beside it did.
        self._near = set(self.files)
        new_folders = {posixpath.dirname(path) for path in self.new}
        if new_folders:
            beside = [file for file in history.files if posixpath.dirname(file) in new_folders]
            self._near.update(filter(history.kinds.is_product, beside))

    @property
    def has_history(self) -> bool:
        return bool(self._commits)

    def precedents(self) -> list[Commit]:
        """Return commits to copy: small, recent, tested, in these files and the ticket's words."""
        if not self._near:
            return self._precedents_by_subject()
        scored = []
        for age, (commit, files) in enumerate(self._commits):
            scored.append((self._precedent_score(age, commit, files), commit))
        scored.sort(key=lambda pair: -pair[0])
        return [commit for _, commit in scored[:_MOST_PRECEDENTS]]

    def companions(self) -> list[str]:
        """Return the files, other than tests, that usually change together with these."""
        usual = [path for path, share in self._shares.items() if share >= _COMPANION]
        return [path for path in usual if self._history.kinds.of(path) is not Kind.TEST][:_MOST]

    def tests(self) -> list[str]:
        """Return the tests that are named for the files, change with them, or mention them."""
        every = [path for path in self._history.files if self._history.kinds.of(path) is Kind.TEST]
        folders = {posixpath.dirname(path) for path in self._near}
        beside = [path for path in every if posixpath.dirname(path) in folders]
        scores = Counter[str]()
        for path in every if self._near else ():
            subject, share = subject_of(path), self._shares.get(path, 0)
            scores[path] += round(100 * share) * (share >= _TESTED)
            scores[path] += 100 * (path in self.files or path in self._namesakes)
            named = bool(subject) and stems(" ".join(subject)) <= self._ticket_words
            scores[path] += 40 * len(subject) * (named and path in self._together)
        found = [path for path, score in scores.most_common(_MOST) if score]
        texts = self._history.texts(found)
        found = [
            path
            for path in found
            if not needs_services(self._history.kinds, path, texts.get(path, ""))
        ] or found
        inline = [path for path in sorted(self.files) if self._history.kinds.may_have_tests(path)][
            :_MOST
        ]
        found = found or list(dict.fromkeys(self._mentioning(every) + beside))[:_MOST]
        return found + [
            path
            for path, text in self._history.texts(inline).items()
            if mining.has_tests(path, text)
        ]

    @cached_property
    def _namesakes(self) -> set[str]:
        """For each file, the tests of its name that are nearest to it."""
        by_subject: dict[frozenset[str], list[str]] = {}
        for path in (
            path for path in self._history.files if self._history.kinds.of(path) is Kind.TEST
        ):
            by_subject.setdefault(subject_of(path), []).append(path)
        found = set[str]()
        for file in (*self.files, *self.new):
            folders = set(file.split("/")[:-1])
            apart = {
                test: len(set(test.split("/")[:-1]) - folders - _TEST_FOLDERS)
                for test in by_subject.get(subject_of(file), ())
            }
            found.update(test for test, steps in apart.items() if not steps or len(apart) == 1)
        return found

    def _mentioning(self, tests: Collection[str]) -> list[str]:
        """Return the tests that import the files. A common name counts only with its folder's."""
        uses = Counter(map(file_stem, self._history.files))
        marks = {
            file_stem(p): p.split("/")[-2] if uses[file_stem(p)] > 1 and "/" in p else ""
            for p in self.files
        }
        folders = {posixpath.dirname(path) or path for path in tests}
        if not tests or len(marks) > 20 or len(folders) > 500:
            return []
        hits = Counter(
            path
            for path, line in self._history.search(marks.keys() - {""}, folders)
            if self._history.kinds.of(path) is Kind.TEST and _IMPORT.search(line)
            if any(name in line and folder in line for name, folder in marks.items())
        )
        return [path for path, _ in hits.most_common(3)]

    def _names_a_file(self, path: str) -> bool:
        return any(covers([path], file) for file in self.files)

    def _precedents_by_subject(self) -> list[Commit]:
        """Return the commits whose subjects share most words with the ticket, and at least two."""
        recent = self._history.commits[:_MOST_SUBJECTS_SEARCHED]
        focused = [commit for commit in recent if mining.is_focused(commit)]
        focused.sort(key=lambda commit: -self._words_shared(commit))
        return [commit for commit in focused[:_MOST_PRECEDENTS] if self._words_shared(commit) > 1]

    def _precedent_score(self, age: int, commit: Commit, files: list[str]) -> float:
        kinds = [self._history.kinds.of(path) for path in files]
        share_inside = len(self._near.intersection(files)) / max(1, kinds.count(Kind.SOURCE))
        likeness = (1 + self._words_shared(commit)) ** 3
        score = math.sqrt(min(1, share_inside) * _weight(age, commit) * likeness)
        return 2 * score if Kind.TEST in kinds else score

    def _words_shared(self, commit: Commit) -> int:
        shared = stems(commit.subject) & self._ticket_words
        return len([word for word in shared if len(word) >= _SHORTEST_TELLING_WORD])

    @cached_property
    def _commits(self) -> list[tuple[Commit, list[str]]]:
        """The latest focused commits to these files, each with today's names of its files."""
        history = self._history
        names = self._near | history.earlier_names(self._near)
        touching = []
        for commit in history.commits:
            if mining.is_focused(commit) and names.intersection(commit.paths):
                touching.append((commit, history.surviving(commit)))
        return touching[: 5 * _RECENT]

    @cached_property
    def _together(self) -> Counter[str]:
        """How many of those commits changed each file."""
        counts: Counter[str] = Counter()
        for _, files in self._commits:
            counts.update(files)
        return counts

    @cached_property
    def _shares(self) -> dict[str, float]:
        """For each file that changed with these more than once, the share of changes it was in."""
        recent = self._commits[:_RECENT]
        total = sum(_weight(age, commit) for age, (commit, _) in enumerate(recent))
        shares: dict[str, float] = {}
        for age, (commit, files) in enumerate(recent):
            for path in files:
                shares[path] = shares.get(path, 0) + _weight(age, commit) / total
        others = [path for path in shares if path not in self._near and self._together[path] > 1]
        others.sort(key=lambda path: -shares[path])
        return {path: shares[path] for path in others}


def _weight(age: int, commit: Commit) -> float:
    """Return how much a commit counts, when `age` later commits have touched the same files."""
    weight = math.exp(-age / 25)
    if mining.is_chore(commit):
        return weight / 4  # A chore says little of what a change of behaviour needs.
    return weight
