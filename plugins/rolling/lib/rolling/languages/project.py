"""A project as a language sees it when guessing its commands."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from rolling.languages.results import Command
from rolling.shell.scripts import Script, Scripts, in_folder, text_in

# In the name of a command that may need, or change, a real service. It is not for paths.
ON_SERVICES = re.compile(r"integration|e2e|end.to.end|acceptance|playwright|cypress", re.I)
_LARGEST = 1_000_000  # bytes; nobody wrote a larger file by hand


class Purpose(Enum):
    TEST = auto()  # a command that takes test files
    CHECK = auto()
    OPERATION = auto()
    DESTRUCTIVE = auto()


@dataclass
class Guess:
    """A line for a map's `commands` or `operations`."""

    purpose: Purpose
    key: str
    shell: str
    origin: str  # what it was guessed from
    runner: str = ""
    root: str = ""
    everything: str = ""  # the word that makes it run every test, if it needs one
    withheld: str = ""  # why this test command must be neither run nor put in a map

    @property
    def command(self) -> Command:
        return Command(self.shell, self.runner or None, self.root)


class Project:
    def __init__(self, root: Path, files: set[str], own: list[str], tests: list[str]) -> None:
        """`own` leaves out what is vendored, and the examples."""
        self.root, self.files, self.own, self.tests = root, files, own, tests
        self.scripts = Scripts(root, self.folders_with("package.json"))
        self._texts: dict[str, str] = {}

    def text(self, path: str) -> str:
        """Empty for a file that is untracked or huge."""
        if path not in self._texts:
            fit = path in self.files and (self.root / path).stat().st_size < _LARGEST
            self._texts[path] = text_in(self.root, path) if fit else ""
        return self._texts[path]

    def named(self, *names: str) -> list[str]:
        """The project's own files with one of these names, shallowest first."""
        found = (path for path in self.own if posixpath.basename(path) in names)
        return sorted(found, key=lambda path: path.count("/"))

    def folders_with(self, *names: str) -> list[str]:
        return [posixpath.dirname(path) for path in self.named(*names)]

    def matching(self, pattern: str) -> list[str]:
        return sorted(filter(re.compile(pattern, re.I).fullmatch, self.files))

    def table(self, path: str, name: str) -> str:
        """The text of the TOML tables whose names match."""
        return "".join(re.findall(rf"(?ms)^\[(?:{name})\]\s*$(.*?)(?=^\[|\Z)", self.text(path)))

    def name_in(self, path: str, table: str) -> str:
        return "".join(re.findall(r'(?m)^name *= *"(.*)"', self.table(path, table))[:1])

    def all_scripts(self) -> list[Script]:
        """Those at the root first."""
        folders = dict.fromkeys(["", *self.scripts.packages])
        found = (script for folder in folders for script in self.scripts.at(folder))
        return [script for script in found if re.fullmatch(r"\w[\w:./-]*", script.name)]

    def homes(self, packages: list[str], suffixes: tuple[str, ...]) -> list[str]:
        """Of the root and these folders, those that are the nearest above some test."""
        folders = sorted({"", *packages}, key=len, reverse=True)
        tests = [test for test in self.tests if test.endswith(suffixes)]
        return sorted({next(f for f in folders if not f or t.startswith(f + "/")) for t in tests})

    def usual(self, manifest: str, test: str, install: str, runner: str = "") -> Iterator[Guess]:
        """For a toolchain in which every project is tested and installed the same way."""
        for folder in self.folders_with(manifest):
            yield Guess(Purpose.TEST, "test", in_folder(folder, test), manifest, runner, folder)
        if manifest in self.files:
            yield Guess(Purpose.OPERATION, "install", install, manifest)
