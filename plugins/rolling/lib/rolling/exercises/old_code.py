"""Keeping old code away from today's data.

Tests spare a developer's database only because of settings, fixtures and wrappers, and an old tree
may be from before those. So it gets today's, and is not run if it finds its data another way.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping

from rolling.exercises.candidates.followups import difference
from rolling.exercises.proof import NoProof, Verdict
from rolling.exercises.starts.protocol import Start
from rolling.git import trees
from rolling.git.history import Contents
from rolling.languages import Kind, is_code, isolation
from rolling.languages.codebase import Codebase
from rolling.languages.kinds import FileKinds
from rolling.paths import join_path
from rolling.shell.scripts import Scripts

_MOST_READ_SINGLY = 4  # files; for more, it is quicker to list the whole tree


class TestSetup:
    """The files that decide how the map's commands run the tests."""

    def __init__(self, repo: Codebase, shells: Iterable[str]) -> None:
        self._repo = repo
        self._shells = list(shells)
        self._scripts = set()
        for shell in self._shells:
            for step in Scripts(repo.root, deep=True).steps(shell):
                words = [word for word in step.words if not re.match(r"\w+=", word)]
                words = [part for word in words for part in word.split("=", 1)]
                for before, word in zip(["exec", *words], words):
                    if isolation.LOADS_NEXT_WORD.fullmatch(before):
                        self._scripts.add(join_path(step.folder, word))

    def among(self, changes: Mapping[str, trees.Change]) -> set[str]:
        """Return the changed files that are part of it."""
        return {path for path, change in changes.items() if self._has(path, change)}

    def make_safe(self, start: Start, today: str, held_by_author: Collection[str]) -> None:
        """Give every tree of the start today's setup, or raise `NoProof` if that is not enough."""
        repo = self._repo
        start.green = trees.edited(repo, start.green, self._todays_files(start.green, today))
        carried = self._todays_files(start.red, today)
        start.red = trees.edited(repo, start.red, carried)
        start.held.update({path: carried[path] for path in start.held if path in carried})
        if carried and start.red == start.green and not held_by_author:
            reason = "It changes only how the tests are set up, which stays as it is today."
            raise NoProof(Verdict.DOES_NOT_APPLY, reason)
        self.require_same_data(start.red, today)
        self.require_same_data(start.green, today)

        safe_removals = []
        for removal in start.test_removals:
            carried = self._todays_files(trees.edited(repo, start.red, removal), today)
            for path in carried.keys() & removal.keys() - set(held_by_author):
                removal = {**removal, path: carried[path]}
            try:
                self.require_same_data(trees.edited(repo, start.red, removal), today)
                safe_removals.append(removal)
            except NoProof:
                if not safe_removals:  # the others are last resorts, with older tests still
                    raise
        start.test_removals = safe_removals

    def _todays_files(self, tree: str, today: str) -> trees.Files:
        """Return the edits that give an old tree today's setup."""
        changes = trees.changes(self._repo, tree, today)
        carried: trees.Files = {}
        paths = self.among(changes)
        folders = set(map(posixpath.dirname, self._repo.files(tree))) if paths else set()
        for path in paths:
            old, new = changes[path]
            # A helper that came or went is loaded only by tests that came or went with it.
            is_optional = _is_helper(self._repo.kinds, path) and not self._is_loaded_unasked(path)
            if (old and new) or (not is_optional and posixpath.dirname(path) in folders):
                carried[path] = new
        return carried

    def require_same_data(self, tree: str, today: str) -> None:
        """Raise `NoProof` if the old tree may reach data that today's tests leave alone."""
        changes = trees.changes(self._repo, tree, today)
        paths = [
            path for path, change in changes.items() if _may_run(self._repo.kinds, path, change)
        ]
        paths = [path for path in paths if not path.startswith(self._repo.maps)]
        old_texts = self._texts(tree, [path for path in paths if changes[path].old])
        new_texts = self._texts(today, [path for path in paths if changes[path].new])

        for path, old in old_texts.items():
            edit = difference(old, new_texts.get(path, ""))
            then, now = "\n".join(edit.removed), "\n".join(edit.added)
            if isolation.lines_locating_data(then) != isolation.lines_locating_data(now):
                raise _unsafe(f"{path} says otherwise where data is kept")
            is_test = self._repo.kinds.of(path) in (Kind.TEST, Kind.SUPPORT)
            if is_test and isolation.lines_emptying_data(then) - isolation.lines_emptying_data(now):
                raise _unsafe(f"{path} deletes data in a way that it no longer does")

        unread = _variables_read(self._repo.kinds, new_texts) - _variables_read(
            self._repo.kinds, old_texts
        )
        if unread and (ignored := sorted(unread & self._words(today))):
            raise _unsafe(f"it does not read {ignored[0]}, which today's test setup names")

    def _has(self, path: str, change: trees.Change) -> bool:
        is_gits = posixpath.basename(path).startswith(".git")
        if change.submodule or is_gits or path.startswith(self._repo.maps):
            return False
        if self._is_settings(path):
            return True
        if _is_helper(
            self._repo.kinds, path
        ):  # one that only makes sample objects may as well be old
            edit = difference(*(trees.text(self._repo, entry) for entry in change))
            return isolation.may_set_tests_up([*edit.added, *edit.removed])
        if self._repo.kinds.of(path) is Kind.SOURCE and ("settings" in path or "config" in path):
            texts = (trees.text(self._repo, entry) for entry in change)
            return any(isolation.is_test_settings(path, text) for text in texts)
        return False

    def _is_settings(self, path: str) -> bool:
        return self._is_loaded_unasked(path) or self._repo.kinds.of(path) in (
            Kind.CONFIG,
            Kind.DEPENDENCIES,
        )

    def _is_loaded_unasked(self, path: str) -> bool:
        is_script = path in self._scripts and self._repo.kinds.of(path) is not Kind.TEST
        return is_script or bool(isolation.BOOTSTRAP.search(path))

    def _words(self, today: str) -> set[str]:
        """Return the words of the commands and of the files that set the tests up."""
        paths = [
            path
            for path in self._repo.files(today)
            if self._is_settings(path) or _is_helper(self._repo.kinds, path)
            if not path.startswith((".github/", *self._repo.maps))
        ]
        text = "\n".join([*self._shells, *self._texts(today, paths).values()])
        return set(re.findall(r"\w+", text))

    def _texts(self, tree: str, paths: list[str]) -> dict[str, str]:
        if len(paths) > _MOST_READ_SINGLY:
            return Contents(self._repo, tree).texts(paths)
        entries = trees.entries(self._repo, tree, paths)
        return {path: trees.text(self._repo, entry) for path, entry in entries.items()}


def _is_helper(kinds: FileKinds, path: str) -> bool:
    return kinds.of(path) is Kind.SUPPORT and is_code(path) and not _is_sample(path)


def _is_sample(path: str) -> bool:
    """Say whether it is code that tests only read, as a parser's or a linter's do."""
    return bool(re.search(r"(^|/)(testdata|__snapshots__)/", path))


def _may_run(kinds: FileKinds, path: str, change: trees.Change) -> bool:
    if change.submodule or kinds.of(path) in (Kind.DOC, Kind.DEPENDENCIES) or _is_sample(path):
        return False
    is_settings = path.endswith((".yml", ".yaml", ".toml", ".ini", ".properties", ".cfg"))
    return is_code(path) or is_settings or kinds.of(path) is Kind.CONFIG or "." not in path


def _variables_read(kinds: FileKinds, texts: Mapping[str, str]) -> set[str]:
    found: set[str] = set()
    for path, text in texts.items():
        if kinds.of(path) is Kind.SOURCE:
            found |= isolation.variables_read(text)
    return found


def _unsafe(difference: str) -> NoProof:
    reason = f"The older code was not run, since it might reach your real data: {difference}."
    return NoProof(Verdict.DOES_NOT_APPLY, reason)
