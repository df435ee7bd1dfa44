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
_MOST, _MOST_PRECEDENTS = 5, 3
_RECENT = 60  # commits to the paths; a habit from before those may be dead
_COMPANION, _TESTED = 0.3, 0.15  # the least share of them that change the other file too


class Briefing:
    def __init__(self, history: CodeHistory, paths: Sequence[str], text: str = "") -> None:
        self._history, self._said = history, stems(text)
        self.files = {file for file in history.files if covers(paths, file)}
        self.new = [p for p in paths if not any(covers([p], file) for file in self.files)]
        # A file that is yet to be written is likely to go as those beside it did.
        folders = {posixpath.dirname(path) for path in self.new}
        beside = (f for f in history.files if folders and posixpath.dirname(f) in folders)
        self._near = self.files.union(filter(self._history.kinds.is_product, beside))

    @property
    def has_history(self) -> bool:
        return bool(self._commits)

    def precedents(self) -> list[Commit]:
        """Small, recent, tested, about these files and in the ticket's words."""
        if not self._near:
            focused = (one for one in self._history.commits[:2000] if mining.is_focused(one))
            alike = sorted(focused, key=lambda one: -len(self._shared(one)))[:_MOST_PRECEDENTS]
            return [one for one in alike if len(self._shared(one)) > 1]

        def worth(age: int, commit: Commit, files: list[str]) -> float:
            sources = [path for path in files if self._history.kinds.of(path) is Kind.SOURCE]
            inside = len(self._near.intersection(files)) / max(1, len(sources))
            tested = 2 if Kind.TEST in map(self._history.kinds.of, files) else 1
            said = (1 + len(self._shared(commit))) ** 3
            return math.sqrt(min(1, inside) * _weight(age, commit) * said) * tested

        scored = ((worth(age, *pair), pair[0]) for age, pair in enumerate(self._commits))
        return [
            commit for _, commit in sorted(scored, key=lambda pair: -pair[0])[:_MOST_PRECEDENTS]
        ]

    def companions(self) -> list[str]:
        others = (p for p, share in self._shares.items() if share >= _COMPANION)
        return [path for path in others if self._history.kinds.of(path) is not Kind.TEST][:_MOST]

    def tests(self) -> list[str]:
        """Named for the files or for the ticket, changed with them, or else mentioning them."""
        every = [path for path in self._history.files if self._history.kinds.of(path) is Kind.TEST]
        folders = {posixpath.dirname(path) for path in self._near}
        beside = [path for path in every if posixpath.dirname(path) in folders]
        scores = Counter[str]()
        for path in every if self._near else ():
            subject, share = subject_of(path), self._shares.get(path, 0)
            scores[path] += round(100 * share) * (share >= _TESTED)
            scores[path] += 100 * (path in self.files or path in self._namesakes)
            named = bool(subject) and stems(" ".join(subject)) <= self._said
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
        """A name that many files share, such as `utils`, counts only after its folder's."""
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

    def _shared(self, commit: Commit) -> set[str]:
        return {word for word in stems(commit.subject) & self._said if len(word) > 3}

    @cached_property
    def _commits(self) -> list[tuple[Commit, list[str]]]:
        history, near = self._history, self._near
        names = near | history.earlier_names(near)
        touching = (
            c for c in history.commits if mining.is_focused(c) and not names.isdisjoint(c.paths)
        )
        return [(commit, history.surviving(commit)) for commit in touching][: 5 * _RECENT]

    @cached_property
    def _together(self) -> Counter[str]:
        return Counter(path for _, files in self._commits for path in files)

    @cached_property
    def _shares(self) -> dict[str, float]:
        """For each file that changed with them more than once, in what share of their changes."""
        recent, weights = self._commits[:_RECENT], dict[str, float]()
        total = sum(_weight(age, commit) for age, (commit, _) in enumerate(recent))
        for age, (commit, files) in enumerate(recent):
            for path in files:
                weights[path] = weights.get(path, 0) + _weight(age, commit) / total
        found = (p for p in weights if p not in self._near and self._together[p] > 1)
        return {path: weights[path] for path in sorted(found, key=lambda p: -weights[p])}


def _weight(age: int, commit: Commit) -> float:
    """A chore says little of what a change of behaviour needs."""
    return (0.25 if mining.is_chore(commit) else 1) * math.exp(-age / 25)
