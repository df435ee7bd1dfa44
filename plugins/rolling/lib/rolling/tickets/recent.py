"""The recent commits of a ticket's base: which are like the ticket, and what changes together."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection

from rolling.exercises.candidates import mining
from rolling.git.history import Commit
from rolling.languages import Kind
from rolling.languages.codebase import Codebase, CodeHistory
from rolling.recording.questions import Question

# Conventions change, so an older commit says little about what a change should look like.
_MOST_COMMITS = 3000
_MOST_TO_SOME_FILES = 60
_COMMITS_TO_HALF_WEIGHT = 200
_MOST_COMPANIONS = 5
# A file is a companion if at least this fraction of the commits to some files changed it too.
_COMPANION = 0.3
_LEAST_LIKENESS = 0.2  # This is added to every likeness, so that an unlike commit still counts.


class RecentCommits:
    """The newest commits that are small enough to be about one thing, newest first."""

    def __init__(self, repo: Codebase, base: str, title: Question) -> None:
        self.history = CodeHistory(repo, base, _MOST_COMMITS)
        self.commits = list(filter(mining.is_focused, self.history.commits))
        # The title is scored among the subjects, to show what a perfect match is worth.
        scores = title.score_names([title.text, *(commit.subject for commit in self.commits)])
        highest = max(scores.values(), default=0)
        self._likeness = {subject: score / highest for subject, score in scores.items()}

    def likeness(self, commit: Commit) -> float:
        """Return how much of the ticket's title a commit's subject has, from 0 to 1."""
        return self._likeness.get(commit.subject, 0)

    def touching(self, paths: Collection[str]) -> list[Commit]:
        """Return the commits to these files, under any of their names."""
        names = {*paths, *self.history.earlier_names(paths)}
        return [commit for commit in self.commits if not names.isdisjoint(commit.paths)]

    def files_of_like_commits(self, kind: Kind) -> dict[str, float]:
        """Score files of a kind by the commits to them whose subjects are like the title."""
        scores: dict[str, float] = defaultdict(float)
        for age, commit in enumerate(self.commits):
            if self.likeness(commit):
                weight = self.likeness(commit) ** 3 / (1 + age / _COMMITS_TO_HALF_WEIGHT)
                files = self._files(commit, kind)
                for path in files:
                    scores[path] += weight / math.sqrt(len(files))
        return scores

    def tests_changed_with(self, paths: Collection[str]) -> dict[str, float]:
        """Score test files by the commits that they share with these files."""
        scores: dict[str, float] = defaultdict(float)
        for age, commit in enumerate(self.touching(paths)[:_MOST_TO_SOME_FILES]):
            for test in self._files(commit, Kind.TEST):
                scores[test] += weight(age, commit) * (_LEAST_LIKENESS + self.likeness(commit)) ** 2
        return scores

    def companions(self, paths: Collection[str]) -> list[str]:
        """Return the files, other than tests, that usually change together with these."""
        commits = self.touching(paths)[:_MOST_TO_SOME_FILES]
        total = sum(weight(age, commit) for age, commit in enumerate(commits))
        shares: dict[str, float] = defaultdict(float)
        times: Counter[str] = Counter()
        for age, commit in enumerate(commits):
            for path in self.history.surviving(commit):
                if path not in paths and self.history.kinds.of(path) is not Kind.TEST:
                    shares[path] += weight(age, commit) / total
                    times[path] += 1
        usual = [path for path in shares if shares[path] >= _COMPANION and times[path] > 1]
        return sorted(usual, key=lambda path: -shares[path])[:_MOST_COMPANIONS]

    def _files(self, commit: Commit, kind: Kind) -> list[str]:
        files = self.history.surviving(commit)
        return [path for path in files if self.history.kinds.of(path) is kind]


def weight(age: int, commit: Commit) -> float:
    """Return how much a commit counts, when `age` later commits have touched the same files."""
    by_age = math.exp(-age / 25)
    if mining.is_chore(commit):
        # A chore, such as a refactoring, is a poor example of a feature or a fix.
        return by_age / 4
    return by_age
