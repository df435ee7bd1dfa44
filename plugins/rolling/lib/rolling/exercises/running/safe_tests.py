"""Which tests may be run without asking: none that needs a real service or destroys data."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Mapping

from rolling.exercises import inline
from rolling.exercises.proof import Check
from rolling.exercises.running import checks
from rolling.git.history import Contents
from rolling.languages import running
from rolling.languages.codebase import Codebase
from rolling.languages.project import ON_SERVICES
from rolling.languages.results import Command
from rolling.languages.services import is_never_run
from rolling.shell.commands import includes

# Options that exclude tests, as in `--ignore tests/e2e` or `-m "not integration"`.
_LEAVING_OUT = re.compile(r"(\bnot|--(ignore|exclude|skip|deselect)[\w-]*)[ =]\S+")
_PATH_OR_MODULE = re.compile(r"\w[./]\w")


def off_services(
    commands: Mapping[str, Command], chosen: Collection[str] = ()
) -> dict[str, Command]:
    """Return the commands that need no real service, plus any whose command line is in `chosen`."""
    kept = {}
    for key, command in commands.items():
        description = f"{key} {_LEAVING_OUT.sub('', command.shell)}"
        if command.shell in chosen or not ON_SERVICES.search(description):
            kept[key] = command
    return kept


class SafeTests:
    """The test files of one tree, and the checks that run those which are safe."""

    def __init__(
        self,
        repo: Codebase,
        commands: Mapping[str, Command],
        destructive: list[str],
        never_run: list[str] | None,
        tree: str,
    ) -> None:
        self.repo = repo
        self.commands = dict(commands)
        self._destructive = destructive
        self._contents = Contents(repo, tree)
        tests = inline.test_files(repo, tree)
        named = _paths_named_by(destructive)
        self.unsafe = set()
        for path in tests:
            is_named = any(word in path or word in path.replace("/", ".") for word in named)
            if is_named or is_never_run(path, never_run, self._contents.files):
                self.unsafe.add(path)
        self.paths = [path for path in tests if path not in self.unsafe]

    def checks(self, paths: Collection[str]) -> list[Check]:
        """Return checks that run these files, without any that would run an unsafe one as well."""
        present = [path for path in paths if path in self._contents.files]
        files = {path: self._contents.files[path] for path in present if path not in self.unsafe}
        found = []
        for check in checks.for_tests(self.repo, self.commands, dict(files)):
            if not check.words:
                found += [check] if self.whole_is_safe(check.command) else []
            elif running.detect(self.repo.root, check.command):
                found.append(check)
            else:
                # With exit codes alone, one file's result would hide another's.
                found += [Check.of(check.command, word) for word in check.words]
        return found

    def by_command(self, paths: Collection[str]) -> dict[str, list[str]]:
        """Return the safe files among `paths`, grouped by the key of the command that runs them."""
        present = [path for path in paths if path in self._contents.files]
        wanted = [path for path in present if path not in self.unsafe]
        texts = self._contents.texts(wanted)
        in_order = {path: texts[path] for path in wanted if path in texts}
        return running.assign(self.repo.root, self.commands, in_order)

    def whole_is_safe(self, command: Command) -> bool:
        """Say whether a command may be run with no file named, and so on all of its tests."""
        # An operation such as `pytest tests/db` is a part of what the command `pytest` runs.
        if any(includes(operation, command.shell) for operation in self._destructive):
            return False
        texts = dict.fromkeys(one_of_each_sort(self.unsafe), "class ")
        return not running.select(self.repo.root, {"test": command}, texts)


def one_of_each_sort(paths: Collection[str]) -> list[str]:
    """Return one file per folder and suffix: enough to find the commands that run all of them."""
    by_sort = {}
    for path in sorted(paths):
        by_sort[posixpath.dirname(path), posixpath.splitext(path)[1]] = path
    return list(by_sort.values())


def _paths_named_by(operations: list[str]) -> list[str]:
    """Return the arguments of these commands that look like a path or a module."""
    named = []
    for operation in operations:
        for word in operation.split()[1:]:
            if _PATH_OR_MODULE.search(word):
                named.append(word.strip("'\"").removeprefix("./"))
    return named
