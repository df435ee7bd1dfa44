"""Which other tests a change may have broken, and which of them are safe to run unasked."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Mapping

from rolling.exercises import inline
from rolling.exercises.proof import Check
from rolling.exercises.running import checks
from rolling.exercises.verifying.plan import CheckPlan
from rolling.git import search, trees
from rolling.git.history import Contents
from rolling.git.worktree import Snapshot
from rolling.languages import INDEXES, Kind, running
from rolling.languages.codebase import Codebase
from rolling.languages.project import ON_SERVICES
from rolling.languages.results import Command
from rolling.languages.services import is_never_run
from rolling.paths import file_stem
from rolling.shell.commands import includes
from rolling.text import words

MOST_RELATED = 30
_MOST_NAMED = 200  # paths on one command line
_LEFT_OUT = re.compile(r"(\bnot|--(ignore|exclude|skip|deselect)[\w-]*)[ =]\S+")


def on_services(key: str, command: Command) -> bool:
    return bool(ON_SERVICES.search(f"{key} {_LEFT_OUT.sub('', command.shell)}"))


def off_services(
    commands: Mapping[str, Command], chosen: Collection[str] = ()
) -> dict[str, Command]:
    """Return the commands that need no real service, and those whose shell a task has `chosen`."""
    return {k: c for k, c in commands.items() if c.shell in chosen or not on_services(k, c)}


def runs_of(repo: Codebase, commands: Mapping[str, Command], files: trees.Files) -> list[Check]:
    """Checks for these tests. With exit codes alone, one file's result would hide another's."""
    found = []
    for check in checks.for_tests(repo, commands, files):
        named = running.detect(repo.root, check.command)
        groups = [check.words] if named or not check.words else [[word] for word in check.words]
        found += [Check.of(check.command, *group) for group in groups]
    return found


def own_tests(repo: Codebase, work: Snapshot) -> dict[str, trees.Change]:
    """The files in which the learner has changed tests."""
    return {
        path: change
        for path, change in work.changes.items()
        if repo.kinds.of(path) is Kind.TEST or inline.are_changed(repo, path, change)
    }


class SafeTests:
    """What may be run unasked in a tree."""

    def __init__(
        self,
        repo: Codebase,
        commands: Mapping[str, Command],
        destructive: list[str],
        never_run: list[str] | None,
        tree: str,
    ) -> None:
        self._repo, self._tree = repo, tree
        self._commands = dict(commands)
        # An operation such as `pytest tests/db` is a part of what the command `pytest` runs.
        self._marked = {
            command.shell: operation
            for command in self._commands.values()
            for operation in destructive
            if includes(operation, command.shell)
        }
        given = [word for each in destructive for word in each.split()[1:]]
        marked = [w.strip("'\"").removeprefix("./") for w in given if re.search(r"\w[./]\w", w)]
        self._tests = inline.test_files(repo, tree)
        self.unsafe = {
            path
            for path in self._tests
            if is_never_run(path, never_run)
            or any(word in path or word in path.replace("/", ".") for word in marked)
        }

    def checks(self, paths: Collection[str]) -> list[Check]:
        """Without those that take no file, where they would run an unsafe one as well."""
        if not paths:
            return []
        entries = trees.entries(self._repo, self._tree, paths)
        files: trees.Files = {path: entries[path] for path in paths if path not in self.unsafe}
        found = runs_of(self._repo, self._commands, files)
        return [check for check in found if check.words or self._whole_is_safe(check)]

    def _whole_is_safe(self, check: Check) -> bool:
        if check.shell in self._marked:
            return False
        command = {"test": check.command}
        texts = dict.fromkeys(self._one_of_each_sort(self.unsafe), "class ")
        return not running.select(self._repo.root, command, texts)

    def _one_of_each_sort(self, paths: Collection[str]) -> list[str]:
        """One file of each suffix in each folder will do, to see which commands would run them."""
        sorts = {(posixpath.dirname(p), posixpath.splitext(p)[1]): p for p in sorted(paths)}
        return list(sorts.values())


class RelatedTests(SafeTests):
    """The test files in the learner's tree, but for those that they changed."""

    def __init__(self, repo: Codebase, plan: CheckPlan, work: Snapshot) -> None:
        commands = off_services(plan.commands, [check.shell for check in plan.checks])
        super().__init__(repo, commands, plan.destructive, plan.never_run, work.tree)
        self._plan = plan
        self._work = work
        skipped = {*self.unsafe, *own_tests(repo, work)}
        self._safe = [path for path in self._tests if path not in skipped]

    def related(self) -> list[str]:
        """Nearest first: named after the change, then mentioning its files, then beside them."""
        changed = [
            path
            for path in self._work.changes
            if self._repo.kinds.of(path) not in (Kind.TEST, Kind.DOC)
        ]
        if not changed or not self._safe:
            return []
        stems = {_stem(path) for path in changed} - {""}
        folders = set(map(posixpath.dirname, changed))
        patch, _ = trees.patch(self._repo, self._plan.base, self._work.tree, 50_000, context=0)
        touched, mentions = set(words(patch)), self._mentions(stems)

        def nearness(path: str) -> tuple[bool, int, bool]:
            subject = set(words(_stem(path))) - {"test", "tests", "spec"}
            named = bool(subject) and subject <= touched
            return named, mentions.get(path, 0), posixpath.dirname(path) in folders

        ranks = {path: rank for path in self._safe if any(rank := nearness(path))}
        plan = self._plan
        expected = [p for p in self._safe if p in plan.scope and not plan.checks]  # of a ticket
        return list(dict.fromkeys(expected + sorted(ranks, key=ranks.__getitem__, reverse=True)))

    def suites(self, related: Collection[str]) -> dict[str, list[Check]]:
        """Return what runs the rest of each test command's suite, which may be nothing.

        Those that the change lies nearest to come first, but any of them may reach it.
        """
        near = [*self._plan.held, *self._work.changes, *related]
        tests = set(self._tests)
        paths = [path for path in near if path in tests] + self._one_of_each_sort(self._safe)
        safe = [path for path in dict.fromkeys(paths) if path not in self.unsafe]
        texts = Contents(self._repo, self._work.tree).texts(safe)
        shells = [check.shell for check in self._plan.checks if check.deciding]
        for key, _ in running.select(self._repo.root, self._commands, texts):
            shells.append(self._commands[key].shell)
        by_shell = {command.shell: command for command in self._commands.values()}
        rest = [path for path in self._safe if path not in related]
        found = {}
        for command in (by_shell[shell] for shell in dict.fromkeys(shells) if shell in by_shell):
            whole = Check.of(command)
            if self._whole_is_safe(whole):
                found[whole.shell] = [whole]
            elif rest:
                by_file = self.checks(rest) if len(rest) <= _MOST_NAMED else []
                found[whole.shell] = [check for check in by_file if check.shell == whole.shell]
        return found

    def _mentions(self, stems: Collection[str]) -> dict[str, int]:
        """How many lines of each test name one of these. Only folders with tests are searched."""
        folders = {posixpath.dirname(path) or path for path in self._safe}
        while len(folders) > _MOST_NAMED and any("/" in folder for folder in folders):
            folders = {posixpath.dirname(folder) or folder for folder in folders}
        found = search.lines(self._repo, self._work.tree, sorted(stems)[:_MOST_NAMED], folders)
        return Counter(path for path, _ in found)


def _stem(path: str) -> str:
    """What code calls a file by."""
    by_folder = file_stem(path) in (*INDEXES, "main", "lib")
    return posixpath.basename(posixpath.dirname(path)) if by_folder else file_stem(path)
