"""Everything that a draft knows of a repository, read once."""

from __future__ import annotations

from collections import Counter
from functools import cache

from rolling.authoring.draft import commands, layout
from rolling.authoring.draft.naming import topic
from rolling.authoring.draft.tree import Tree
from rolling.errors import Refusal
from rolling.exercises import mining
from rolling.exercises.mining import Candidate
from rolling.git.history import History
from rolling.git.repo import Repo
from rolling.languages import running
from rolling.languages.project import Purpose
from rolling.languages.results import Command


class Survey:
    def __init__(self, repo: Repo) -> None:
        self.history = History(repo)
        self.tree = Tree(repo.root, self.history.files)
        if not self.tree.code:
            raise Refusal(
                "No source code is committed here, in any language that a draft can read.",
                "Commit the project's code first, or write .rolling/map.md yourself.",
            )
        self.commands, self.operations = commands.guesses(self.tree)
        self.test_commands = [guess for guess in self.commands if guess.purpose is Purpose.TEST]
        self.regions = layout.regions(self.tree, mining.changed_together(self.history))
        self.region_of = {path: region.name for region in self.regions for path in region.files}
        self.fixes = self._runnable(mining.ranked(self.history, limit=150))
        wanted = {fix.fix for fix in self.fixes}
        self._edits = self.history.edits([c for c in self.history.changes if c.commit in wanted])

    def main_file(self, fix: Candidate) -> str | None:
        """The file, of those in some region, that a fix changed most."""
        placed = [path for path in fix.scope if path in self.region_of]
        return max(placed, key=lambda path: self._size(fix, path), default=None)

    def main_test(self, fix: Candidate) -> str:
        return max(fix.tests, key=lambda path: self._size(fix, path))

    def tests_of(self, files: list[str], fixes: list[Candidate]) -> list[str]:
        """Those that the fixes changed, then namesakes."""
        names = {topic(path) for path in files} - {""}
        found = [test for test, _ in Counter(t for fix in fixes for t in fix.tests).most_common()]
        found += [test for test in self.tree.tests if topic(test) in names]
        return [test for test in dict.fromkeys(found) if test in self.tree.files][:3]

    def _size(self, fix: Candidate, path: str) -> int:
        edit = self.history.renamed(self._edits.get(fix.fix, {})).get(path)
        return len(edit.added) + len(edit.removed) if edit else 0

    def _runnable(self, fixes: list[Candidate]) -> list[Candidate]:
        """With only the tests that a drafted command can run, and only where some are left."""
        drafted = {g.key: Command(g.shell, g.runner or None, g.root) for g in self.test_commands}

        @cache
        def runs(test: str) -> bool:
            return bool(running.select(self.tree.root, drafted, {test: self.tree.text(test)}))

        for fix in fixes:
            fix.tests = list(filter(runs, fix.tests))
        return [fix for fix in fixes if fix.tests]
