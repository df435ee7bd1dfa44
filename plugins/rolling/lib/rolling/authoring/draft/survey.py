"""Everything that a draft knows of a repository, read once."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from functools import cache

from rolling.authoring.draft import commands, layout, operations
from rolling.authoring.draft.naming import topic
from rolling.authoring.draft.source import Definition
from rolling.authoring.draft.tree import Tree
from rolling.errors import Refusal
from rolling.exercises import mining, runners
from rolling.exercises.history import Edit, History
from rolling.exercises.kinds import kind
from rolling.exercises.mining import Candidate
from rolling.repo.git import Repo


class Survey:
    def __init__(self, repo: Repo) -> None:
        self.history = History(repo)
        self.tree = Tree(repo.root, self.history.files)
        if not self.tree.code:
            raise Refusal(
                "No source code is committed here, in any language that a draft can read.",
                "Commit the project's code first, or write .rolling/map.md yourself.",
            )
        self.commands = commands.commands(self.tree)
        self.operations = operations.operations(self.tree, self.commands)
        self.commits = mining.changed_together(self.history)
        self.changes = Counter(path for files in self.commits for path in files)
        self.regions = layout.regions(self.tree, self.commits)
        self.region_of = {path: region.name for region in self.regions for path in region.files}
        self.importers = Counter(path for found in self.tree.imports.values() for path in found)
        self.fixes = self._runnable(mining.ranked(self.history, limit=150))
        wanted = {fix.fix for fix in self.fixes}
        self._edits = self.history.edits([c for c in self.history.changes if c.commit in wanted])
        self._recent = [
            self.history.surviving(change)
            for change in self.history.changes[:600]
            if len(change.paths) <= 30
        ]

    def heart(self, fix: Candidate) -> str | None:
        """The file, of those in some region, that a fix changed most."""
        placed = [path for path in fix.scope if path in self.region_of]
        return max(placed, key=lambda path: self._size(fix, path), default=None)

    def main_test(self, fix: Candidate) -> str:
        return max(fix.tests, key=lambda path: self._size(fix, path))

    def reach(self, path: str) -> float:
        """A file's worth to a newcomer: what it holds, who uses it, how often it changes."""
        held = min(len(self.tree.definitions(path)), 12)
        return held * math.sqrt((1 + self.importers[path]) * (1 + self.changes[path]))

    def landmarks(self, path: str, fixes: list[Candidate], most: int) -> list[Definition]:
        """The definitions that the fixes worked on, then the file's largest public ones."""
        everything = self.tree.definitions(path)
        uses = Counter(one.name for one in everything)
        largest = sorted(everything, key=lambda d: (d.name[0] == "_", not d.top, d.line - d.end))
        # A name that the file defines twice, such as `__init__`, points at neither.
        chosen = [one for one in self._worked_on(path, fixes) if uses[one.name] == 1][:most]
        room = max(0, min(2, most) - len(chosen)) if chosen else most
        return chosen + [one for one in largest if one not in chosen and uses[one.name] == 1][:room]

    def tests_of(self, files: list[str], fixes: list[Candidate]) -> list[str]:
        """Those that the fixes changed, then namesakes, then those that change with the files."""
        names = {topic(path) for path in files} - {""}
        found = [test for test, _ in Counter(t for fix in fixes for t in fix.tests).most_common()]
        found += [test for test in self.tree.tests if topic(test) in names]
        found += [test for test, _ in self.companions(files, "test")]
        return [test for test in dict.fromkeys(found) if test in self.tree.files][:3]

    def companions(self, paths: Iterable[str], *kinds: str) -> list[tuple[str, int]]:
        """Other files of these kinds that recent commits changed along with `paths`.

        Each comes with the percentage of those commits.
        """
        ours = set(paths)
        commits = [files for files in self._recent if ours.intersection(files)][:60]
        others = Counter(
            path
            for files in commits
            for path in files
            if path not in ours and kind(path) in kinds and path in self.tree.files
        )
        shares = [(path, 100 * n // len(commits)) for path, n in others.most_common(3) if n > 2]
        return [(path, share) for path, share in shares if share >= 20]

    def uses(self, region: layout.Region) -> list[str]:
        """The other regions that this one imports, the most imported first."""
        imported = (other for path in region.files for other in self.tree.imports[path])
        names = Counter(filter(None, map(self.region_of.get, imported)))
        return [name for name, _ in names.most_common() if name != region.name]

    def _edits_to(self, fix: Candidate, path: str) -> list[Edit]:
        """What a fix did to a file, under whichever names the file had then."""
        edits = self._edits.get(fix.fix, {})
        return [edit for name, edit in edits.items() if self.history.today(name) == path]

    def _size(self, fix: Candidate, path: str) -> int:
        return sum(len(edit.added) + len(edit.removed) for edit in self._edits_to(fix, path))

    def _worked_on(self, path: str, fixes: Iterable[Candidate]) -> list[Definition]:
        """The definitions in a file that hold what these fixes wrote, the most worked on first."""
        lines = [line.strip() for line in self.tree.text(path).split("\n")]
        counts, found = Counter(lines), self.tree.definitions(path)
        hits: Counter[int] = Counter()
        for fix in fixes:
            added = {line for edit in self._edits_to(fix, path) for line in edit.added}
            at = [n for n, line in enumerate(lines) if counts[line] == 1 and line in added]
            # A definition that the fix introduced is absent while the exercise is open.
            hits.update(
                index
                for index, one in enumerate(found)
                if lines[one.line] not in added and any(one.line < n < one.end for n in at)
            )
        return [found[index] for index, _ in hits.most_common()]

    def _runnable(self, fixes: list[Candidate]) -> list[Candidate]:
        """With only the tests that a drafted command can run, and only where some are left."""
        drafted = {
            entry.key: runners.Command(entry.shell, entry.runner or None, entry.root)
            for entry in self.commands
            if entry.tests
        }

        @cache
        def runs(test: str) -> bool:
            return bool(runners.select(self.tree.root, drafted, {test: self.tree.text(test)}))

        for fix in fixes:
            fix.tests = list(filter(runs, fix.tests))
        return [fix for fix in fixes if fix.tests]
