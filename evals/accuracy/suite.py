"""Running exactly the tests of some files, with no recorder."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from rolling.languages import running
from rolling.languages.launch import Words
from rolling.languages.results import Command, Run
from rolling.recording.working_files import WorkingFiles

_GO_TEST = re.compile(r"(?m)^func (?!TestMain\()((?:Test|Example|Fuzz)\w*)\(")
# The groups are the suite's type and the method: `func (s *CartSuite) TestAdd(`.
_TESTIFY_METHOD = re.compile(r"(?m)^func \((?:\w+ )?\*?(\w+)\) (Test\w*)\(")
_STARTS_A_SUITE = "suite.Run("


class Suite:
    """A clone's test files, and the commands that run them."""

    def __init__(self, root: Path, commands: Mapping[str, Command], paths: Collection[str]) -> None:
        self.root = root
        self.paths = sorted(paths)
        self._commands = commands
        self._working = WorkingFiles(root)

    def run(self, paths: Collection[str], seconds: float) -> list[Run]:
        """Run these files in as few calls as their runners allow, each within so many seconds."""
        texts = {path: self._working.text(path) for path in paths}
        runs = []
        for key, its_paths in running.assign(self.root, self._commands, texts).items():
            command = self._commands[key]
            if running.detect(self.root, command) == "go":
                calls = self._go_calls(its_paths)
            else:
                its_texts = {path: texts[path] for path in its_paths}
                calls = [words for _, words in running.select(self.root, {key: command}, its_texts)]
            runs += [running.run(self.root, command, words, seconds) for words in calls]
        return runs

    def _go_calls(self, paths: list[str]) -> list[Words]:
        """Return a call for each package, since only some of them know testify's flag."""
        by_package = defaultdict(list)
        for path in paths:
            by_package[posixpath.dirname(path)].append(path)

        calls = []
        for package, its_paths in by_package.items():
            text = "\n".join(map(self._working.text, its_paths))
            methods = _TESTIFY_METHOD.findall(text)
            starters = self._starters(package, {suite for suite, _ in methods})
            words: Words = (f"./{package}", "-run", _any_of([*_GO_TEST.findall(text), *starters]))
            if methods or _STARTS_A_SUITE in text:
                words += (f"-testify.m={_any_of([name for _, name in methods])}",)
            calls.append(words)
        return calls

    def _starters(self, package: str, suites: set[str]) -> list[str]:
        """Return the functions that start these testify suites, from any file of the package."""
        starters = []
        for path in self.paths:
            if posixpath.dirname(path) != package:
                continue
            for name in _GO_TEST.findall(self._working.text(path)):
                body = self._working.body(f"{path}#{name}")
                if _STARTS_A_SUITE in body and suites.intersection(re.findall(r"\w+", body)):
                    starters.append(name)
        return starters


def _any_of(names: list[str]) -> str:
    return f"^({'|'.join(dict.fromkeys(names))})$"
