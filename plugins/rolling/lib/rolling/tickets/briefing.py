"""Briefs the learner on some paths: similar past commits, related files, and tests."""

from __future__ import annotations

import math
import posixpath
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from rolling.exercises.candidates import mining
from rolling.git.history import Commit
from rolling.languages import Kind
from rolling.languages.codebase import CodeHistory
from rolling.recording.reach import Reach, Way
from rolling.shell.globs import covers
from rolling.text import stems

_MOST_PLACES = 20
_MOST = 5  # files in a list
_MOST_PRECEDENTS = 3
_MOST_SUBJECTS_SEARCHED = 2000
_SHORTEST_TELLING_WORD = 4
_RECENT = 60  # Only this many commits to the paths count, since conventions change.
# A file is a companion if at least this fraction of those commits changed it too.
_COMPANION = 0.3


class Briefing:
    """What a learner should know before changing some paths. `text` describes the change."""

    def __init__(self, history: CodeHistory, paths: Sequence[str], text: str = "") -> None:
        self._history = history
        self._ticket_words = stems(text)
        self.files = {file for file in history.files if covers(paths, file)}
        self.new = [path for path in paths if not self._names_a_file(path)]
        # A new file has no history, so use the history of the files in its folder.
        self._near = set(self.files)
        new_folders = {posixpath.dirname(path) for path in self.new}
        if new_folders:
            beside = [file for file in history.files if posixpath.dirname(file) in new_folders]
            self._near.update(filter(history.kinds.is_product, beside))

    @property
    def has_history(self) -> bool:
        return bool(self._commits)

    def precedents(self) -> list[Commit]:
        """Return example commits: small, recent, tested, and close in files or wording."""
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

    def tests(self, reach: Reach) -> list[str]:
        """Return the test files that reach these paths, or those beside a new one."""
        named = [path for path in sorted(self.files) if self._history.kinds.of(path) is Kind.TEST]
        places = sorted(self._near.difference(named))[:_MOST_PLACES]
        files = reach.files(places) if places else []
        likely = [file.path for file in files if file.way is not Way.WEAK_GUESS]
        return list(dict.fromkeys(named + likely))[:_MOST]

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
        """Map each file that changed with these more than once to its fraction of their commits."""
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
        # A chore, such as a refactoring, is a poor example of a feature or a fix.
        return weight / 4
    return weight
