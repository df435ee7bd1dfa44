"""A project as a language sees it when guessing its commands."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from rolling.languages.results import Command
from rolling.shell.scripts import Script, Scripts, in_folder, read_project_file

# Words in the name of a command that may need, or change, a real service. Do not search paths.
ON_SERVICES = re.compile(r"integration|e2e|end.to.end|acceptance|playwright|cypress", re.I)
_LARGEST_FILE = 1_000_000  # bytes; nobody wrote a larger file by hand
_TOML_NAME = re.compile(r'(?m)^name *= *"(.*)"')
_PLAIN_SCRIPT_NAME = re.compile(r"\w[\w:./-]*")  # `test:unit`, but not `.PHONY` or `%.o`


class Purpose(Enum):
    """What a guessed command is for."""

    TEST = auto()  # a command that takes test files
    CHECK = auto()  # a linter or a type checker
    OPERATION = auto()  # something else that a developer runs, such as an install
    DESTRUCTIVE = auto()  # an operation that may destroy data


@dataclass
class Guess:
    """A line for a map's `commands` or `operations`."""

    purpose: Purpose
    key: str
    shell: str
    origin: str  # what it was guessed from
    runner: str = ""
    root: str = ""
    everything: str = ""  # the argument that makes it run every test, if it needs one
    withheld: str = ""  # why this test command must be neither run nor put in a map
    also_verify: bool = False  # it is one of the project's checks, and only reads

    @property
    def command(self) -> Command:
        return Command(self.shell, self.runner or None, self.root)


class Project:
    """A repository's files, with ways to search and read them."""

    def __init__(self, root: Path, files: set[str], own: list[str], tests: list[str]) -> None:
        """`files` has every tracked path. `own` leaves out what is vendored, and the examples."""
        self.root = root
        self.files = files
        self.own = own
        self.tests = tests
        self.scripts = Scripts(root, self.folders_with("package.json"))
        self._texts: dict[str, str] = {}

    def text(self, path: str) -> str:
        """Return a file's text, or nothing if it is untracked or huge."""
        if path not in self._texts:
            is_readable = path in self.files and (self.root / path).stat().st_size < _LARGEST_FILE
            self._texts[path] = read_project_file(self.root, path) if is_readable else ""
        return self._texts[path]

    def named(self, *names: str) -> list[str]:
        """Return the project's own files with one of these names, shallowest first."""
        paths = [path for path in self.own if posixpath.basename(path) in names]
        return sorted(paths, key=lambda path: path.count("/"))

    def folders_with(self, *names: str) -> list[str]:
        """Return the folder of each of the project's own files with one of these names."""
        return [posixpath.dirname(path) for path in self.named(*names)]

    def matching(self, pattern: str) -> list[str]:
        """Return the tracked paths that the pattern matches whole, in either case."""
        compiled = re.compile(pattern, re.I)
        return sorted(path for path in self.files if compiled.fullmatch(path))

    def table(self, path: str, name: str) -> str:
        """Return the text of the tables in a TOML file whose names match the pattern `name`."""
        heading = rf"^\[(?:{name})\]\s*$"
        up_to_next_heading = r"(.*?)(?=^\[|\Z)"
        return "".join(re.findall(heading + up_to_next_heading, self.text(path), re.M | re.S))

    def name_in(self, path: str, table: str) -> str:
        """Return the value of `name` in a table of a TOML file, or nothing."""
        match = _TOML_NAME.search(self.table(path, table))
        return match[1] if match else ""

    def all_scripts(self) -> list[Script]:
        """Return the scripts and targets of every package, those at the root first."""
        scripts: list[Script] = []
        for folder in dict.fromkeys(["", *self.scripts.packages]):
            scripts += self.scripts.at(folder)
        return [script for script in scripts if _PLAIN_SCRIPT_NAME.fullmatch(script.name)]

    def homes(self, packages: list[str], suffixes: tuple[str, ...]) -> list[str]:
        """Return each package folder, or the root, that is the closest one above some test."""
        homes = set()
        for test in self.tests:
            if test.endswith(suffixes):
                above = [package for package in packages if test.startswith(f"{package}/")]
                homes.add(max(above, key=len, default=""))
        return sorted(homes)

    def usual(self, manifest: str, test: str, install: str, runner: str = "") -> Iterator[Guess]:
        """Yield the guesses for a toolchain that tests and installs every project the same way."""
        for folder in self.folders_with(manifest):
            yield Guess(Purpose.TEST, "test", in_folder(folder, test), manifest, runner, folder)
        if manifest in self.files:
            yield Guess(Purpose.OPERATION, "install", install, manifest)
