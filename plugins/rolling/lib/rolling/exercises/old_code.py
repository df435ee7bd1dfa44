"""Stops tests of old commits from touching the developer's real data.

Tests avoid a developer's database only because of settings, fixtures and wrapper scripts, and an
old tree may predate those. So an old tree gets today's test setup files, and is not run at all if
it locates its data differently from today's code.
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
_SETTINGS_SUFFIXES = (".yml", ".yaml", ".toml", ".ini", ".properties", ".cfg")
_ASSIGNMENT = re.compile(r"\w+=")  # as in `RAILS_ENV=test`
_SAMPLE_FOLDER = re.compile(r"(^|/)(testdata|__snapshots__)/")


class TestSetup:
    """The files that decide how the map's commands run the tests."""

    def __init__(self, repo: Codebase, shells: Iterable[str]) -> None:
        self._repo = repo
        self._shells = list(shells)
        self._scripts: set[str] = set()
        for shell in self._shells:
            self._scripts |= _scripts_loaded_by(repo, shell)

    def among(self, changes: Mapping[str, trees.Change]) -> set[str]:
        """Return the changed files that are part of the test setup."""
        return {path for path, change in changes.items() if self._includes(path, change)}

    def make_safe(self, start: Start, today: str, held_by_author: Collection[str]) -> None:
        """Give every tree of the start today's setup, or raise `NoProof` if that is not enough."""
        green_edits = self._todays_files(start.green, today)
        start.green = trees.edited(self._repo, start.green, green_edits)
        red_edits = self._todays_files(start.red, today)
        start.red = trees.edited(self._repo, start.red, red_edits)
        for path in start.held:
            if path in red_edits:
                start.held[path] = red_edits[path]
        if red_edits and start.red == start.green and not held_by_author:
            reason = "It changes only how the tests are set up, which stays as it is today."
            raise NoProof(Verdict.DOES_NOT_APPLY, reason)
        self.require_same_data(start.red, today)
        self.require_same_data(start.green, today)
        start.edits_that_hide_tests = self._safe_removals(start, today, held_by_author)

    def _safe_removals(
        self, start: Start, today: str, held_by_author: Collection[str]
    ) -> list[trees.Files]:
        """Apply today's setup to each set of test-hiding edits, and drop any that stay unsafe."""
        safe_removals: list[trees.Files] = []
        for old_removal in start.edits_that_hide_tests:
            old_tree = trees.edited(self._repo, start.red, old_removal)
            removal = dict(old_removal)
            for path, entry in self._todays_files(old_tree, today).items():
                if path in removal and path not in held_by_author:
                    removal[path] = entry
            try:
                self.require_same_data(trees.edited(self._repo, start.red, removal), today)
            except NoProof:
                # The first set of edits must be safe. The rest are fallbacks, with even older
                # tests.
                if not safe_removals:
                    raise
            else:
                safe_removals.append(removal)
        return safe_removals

    def _todays_files(self, tree: str, today: str) -> trees.Files:
        """Return the edits that give an old tree today's setup."""
        changes = trees.changes(self._repo, tree, today)
        paths = self.among(changes)
        if not paths:
            return {}
        folders = {posixpath.dirname(path) for path in self._repo.files(tree)}
        edits: trees.Files = {}
        for path in paths:
            old, new = changes[path]
            # A helper that was added or deleted since is imported only by tests that were added or
            # deleted with it.
            is_optional = _is_helper(self._repo.kinds, path) and not self._is_always_loaded(path)
            if (old and new) or (not is_optional and posixpath.dirname(path) in folders):
                edits[path] = new
        return edits

    def require_same_data(self, tree: str, today: str) -> None:
        """Raise `NoProof` if the old tree may reach data that today's tests leave alone."""
        kinds = self._repo.kinds
        changes = trees.changes(self._repo, tree, today)
        paths = [path for path, change in changes.items() if _may_run(kinds, path, change)]
        paths = [path for path in paths if not path.startswith(self._repo.maps)]
        old_texts = self._texts(tree, [path for path in paths if changes[path].old])
        new_texts = self._texts(today, [path for path in paths if changes[path].new])

        for path, old_text in old_texts.items():
            _require_file_has_same_data(kinds, path, old_text, new_texts.get(path, ""))

        new_variables = _variables_read(kinds, new_texts) - _variables_read(kinds, old_texts)
        if not new_variables:
            return
        ignored = sorted(new_variables & self._words(today))
        if ignored:
            raise _unsafe(f"it does not read {ignored[0]}, which today's test setup names")

    def _includes(self, path: str, change: trees.Change) -> bool:
        """Say whether a changed file is part of the test setup."""
        belongs_to_git = posixpath.basename(path).startswith(".git")
        if change.submodule or belongs_to_git or path.startswith(self._repo.maps):
            return False
        if self._is_settings(path):
            return True
        if _is_helper(self._repo.kinds, path):
            # A helper that only makes sample objects may as well be old.
            old_text = trees.text(self._repo, change.old)
            new_text = trees.text(self._repo, change.new)
            edit = difference(old_text, new_text)
            return isolation.may_set_tests_up([*edit.added, *edit.removed])
        if self._repo.kinds.of(path) is Kind.SOURCE and ("settings" in path or "config" in path):
            texts = (trees.text(self._repo, entry) for entry in change)
            return any(isolation.is_test_settings(path, text) for text in texts)
        return False

    def _is_settings(self, path: str) -> bool:
        if self._is_always_loaded(path):
            return True
        return self._repo.kinds.of(path) in (Kind.CONFIG, Kind.DEPENDENCIES)

    def _is_always_loaded(self, path: str) -> bool:
        """Say whether the command or its runner loads a file, though no test imports it."""
        is_script = path in self._scripts and self._repo.kinds.of(path) is not Kind.TEST
        return is_script or bool(isolation.BOOTSTRAP.search(path))

    def _words(self, today: str) -> set[str]:
        """Return the words of the commands and of the files that set the tests up."""
        paths = []
        for path in self._repo.files(today):
            if path.startswith((".github/", *self._repo.maps)):
                continue
            if self._is_settings(path) or _is_helper(self._repo.kinds, path):
                paths.append(path)
        texts = [*self._shells, *self._texts(today, paths).values()]
        return set(re.findall(r"\w+", "\n".join(texts)))

    def _texts(self, tree: str, paths: list[str]) -> dict[str, str]:
        if len(paths) > _MOST_READ_SINGLY:
            return Contents(self._repo, tree).texts(paths)
        entries = trees.entries(self._repo, tree, paths)
        return {path: trees.text(self._repo, entry) for path, entry in entries.items()}


def _scripts_loaded_by(repo: Codebase, shell: str) -> set[str]:
    """Return the paths that a command runs or loads, such as `setup.js` in `--require=setup.js`."""
    scripts = set()
    for step in Scripts(repo.root, deep=True).steps(shell):
        if step.words[0] in ("test", "["):
            continue  # `test -f FILE` only looks at a file.
        words = []
        for word in step.words:
            if not _ASSIGNMENT.match(word):
                words += word.split("=", 1)
        previous_word = "exec"  # the first word is run, as a word after `exec` is
        for word in words:
            if isolation.LOADS_NEXT_WORD.fullmatch(previous_word):
                scripts.add(join_path(step.folder, word))
            previous_word = word
    return scripts


def _require_file_has_same_data(kinds: FileKinds, path: str, old_text: str, new_text: str) -> None:
    """Raise `NoProof` if a file's old version locates or deletes data differently from today's."""
    edit = difference(old_text, new_text)
    old_lines = "\n".join(edit.removed)
    new_lines = "\n".join(edit.added)
    if isolation.lines_locating_data(old_lines) != isolation.lines_locating_data(new_lines):
        raise _unsafe(f"a line about where data is kept has since changed in {path}")
    if kinds.of(path) not in (Kind.TEST, Kind.SUPPORT):
        return
    if isolation.lines_emptying_data(old_lines) - isolation.lines_emptying_data(new_lines):
        raise _unsafe(f"{path} deletes data in a way that it no longer does")


def _is_helper(kinds: FileKinds, path: str) -> bool:
    return kinds.of(path) is Kind.SUPPORT and is_code(path) and not _is_sample(path)


def _is_sample(path: str) -> bool:
    """Say whether a file is sample input that tests read but never run, as for a parser."""
    return bool(_SAMPLE_FOLDER.search(path))


def _may_run(kinds: FileKinds, path: str, change: trees.Change) -> bool:
    """Say whether a file is code, settings or a script, any of which a test run may use."""
    if change.submodule or kinds.of(path) in (Kind.DOC, Kind.DEPENDENCIES) or _is_sample(path):
        return False
    is_settings = path.endswith(_SETTINGS_SUFFIXES) or kinds.of(path) is Kind.CONFIG
    may_be_script = "." not in path
    return is_code(path) or is_settings or may_be_script


def _variables_read(kinds: FileKinds, texts: Mapping[str, str]) -> set[str]:
    """Return the environment variables that the source files among `texts` read."""
    found: set[str] = set()
    for path, text in texts.items():
        if kinds.of(path) is Kind.SOURCE:
            found |= isolation.variables_read(text)
    return found


def _unsafe(cause: str) -> NoProof:
    reason = f"The older code was not run, since it might reach your real data: {cause}."
    return NoProof(Verdict.DOES_NOT_APPLY, reason)
