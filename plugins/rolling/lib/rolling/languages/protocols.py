"""What a language and a test runner provide. Each subclasses its protocol, for the defaults."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from rolling.languages import bodies, source
from rolling.languages.project import Guess, Project
from rolling.languages.results import Run, Signs
from rolling.languages.source import Definition, Function
from rolling.records import Word

INSIDE = Path(__file__).with_name("inside")  # code that is loaded into the runners
Words = tuple[str, ...]
_CONTAINER = re.compile(r"\b(docker|podman)(-compose)? (.* )?(exec|run) ")


class Kind(Word):
    SOURCE = "source"
    TEST = "test"  # a file that a runner runs
    SUPPORT = "support"  # what only tests use
    DOC = "doc"
    DEPENDENCIES = "dependencies"
    SCHEMA = "schema"
    CONFIG = "config"


class Paths(NamedTuple):
    """Patterns that a path is searched for. Each must match only its own language's files."""

    test: str
    dependencies: str
    support: str = ""
    config: str = ""
    source: str = ""  # though its folder has the name of a test folder
    manifest: str = ""  # the name of a file that makes its folder a package


class Toolchain(NamedTuple):
    """The programs around a language. A command may start any, whatever its own runner."""

    version_files: Words = ()  # from which a version manager picks the toolchain
    launchers: str = ""  # a pattern for the programs that a test command may begin with
    installers: str = ""  # and for the words of a command that may install or download
    unattended: Mapping[str, str] = {}  # variables for every run: no cached result, no install
    offline: Mapping[str, str] = {}  # and those that turn downloads off, to try a guess


class Language(Protocol):
    suffixes: tuple[str, ...]
    paths: Paths
    syntax: source.Syntax
    signs: Signs
    runners: tuple[Runner, ...] = ()
    toolchain: Toolchain = Toolchain()
    compiled: tuple[str, ...] = ()  # suffixes of tests that a command cannot be given by path
    inline_marks: Words = ()  # one of them is in any source file that has tests of its own
    own_names: str = r"__\w+__"  # that the language gives, so that no one has to guess them
    index: str = ""  # the stem of a file that stands for its folder
    constructor: str = ""  # its name, unless that is its class's
    unbound: str = "(?!)"  # in the message of code that uses a name which nothing has defined
    browser: str = r"\bselenium\b"  # in the text of a test that drives one
    stub: str = ""  # a body that says "not implemented". With none, no function is rebuilt
    private: str = "(?!)"  # in the first lines of a function that is not for other files

    def definitions(self, text: str) -> Iterator[Definition]:
        return source.definitions(text, self.syntax)

    def functions(self, text: str) -> Iterator[Function]:
        return bodies.in_braces(text, self.syntax, self.definitions(text))

    def is_test(self, path: str, read: Callable[[str], str]) -> bool:
        """For a file that is named like one. `read` gives its text today, if it has any."""
        return True

    def is_private(self, text: str, function: Function) -> bool:
        line = text.rfind("\n", 0, function.definition.start) + 1
        return bool(re.search(self.private, text[line : function.body[0]], re.M))

    def stubbed(self, text: str, function: Function) -> str:
        return text[: function.body[0]] + self.stub + text[function.body[1] :]

    def without_imports(self, before: str, after: str) -> str:
        """`after`, less the imports that were used `before` and are not now."""
        return bodies.without_imports(before, after, self.syntax)

    def module(self, path: str) -> str:
        """What an import calls this file, with slashes."""
        return os.path.splitext(path)[0]

    def imports(self, project: Project, path: str) -> Iterable[str]:
        """The modules that a file imports, or the ends of their names."""

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        """A test file less these tests. A case takes its whole table; one not found is left."""
        return text

    def split(self, text: str) -> tuple[str, str]:
        """A source file's code, and its inline tests."""
        return text, ""

    def join(self, code: str, tests: str) -> str:
        """Of two versions of a source file, the first with the inline tests of the second."""
        return code

    def guesses(self, project: Project) -> Iterable[Guess]:
        """The commands that probably test, check and install the project."""

    def project_name(self, project: Project) -> str:
        return ""


@dataclass
class Launch:
    """How a command comes to start its runner."""

    runner: Runner
    words: list[str]  # of the simple command that starts it
    root: Path
    folder: str  # where that runs
    reached: bool  # arguments given to the whole command arrive there
    dashes: Words  # a `--` for each wrapper that would keep them for itself
    seen: bool  # false when the runner is only the author's word
    test_folders: list[str]  # that the command itself passes to it
    through: Words = ()  # the words of every command on the way there
    stems: bool = False  # the command takes its files as $ROLLING_STEMS

    @property
    def apart(self) -> bool:
        """Whether it is in a container, which shares the tree but no variable or other folder."""
        return self.seen and bool(_CONTAINER.search(" ".join(self.through)))


@dataclass
class Request:
    """One run, which its runner may change before it starts."""

    launch: Launch
    shell: str
    words: list[str]
    report: Path  # a pipe, which $ROLLING_REPORT names too; or if apart, a file by a relative path
    env: dict[str, str] = field(default_factory=dict)

    @property
    def given(self) -> list[str]:
        return [*self.launch.words, *self.words]

    def extend(self, variable: str, value: str, separator: str = " ") -> None:
        """Better than a flag wherever it will do, since it passes through any wrapper."""
        self.env[variable] = separator.join(filter(None, [os.environ.get(variable), value]))

    def add(self, *flags: str, first: bool = False) -> None:
        """Flags are added only where they are sure to arrive at the runner."""
        if self.launch.reached and self.launch.seen:
            self.words = [*flags, *self.words] if first else [*self.words, *flags]

    def inside(self, name: str) -> str:
        """The path by which the runner can load a file of `inside/`."""
        if not self.launch.apart:
            return str(INSIDE / name)
        copy = self.report.with_name(name)
        (self.launch.root / self.launch.folder / copy).write_bytes((INSIDE / name).read_bytes())
        return f"./{copy}"

    def is_file(self, word: str) -> bool:
        return os.path.isfile(self.launch.root / self.launch.folder / word)


class Runner(Protocol):
    name: str  # in a map's `runners`
    aliases: tuple[str, ...] = ()  # that a map may also call it by
    starts: str = "(?!)"  # a pattern for the words that start it, unless only a map can say so
    out_of_source: bool = False  # in a build folder, which has none of the test files
    leaves_junit: bool = False  # in files under its folder, which are then read

    def takes(self, text: str) -> bool:
        """Whether it can run this test file, which is in its language."""
        return True

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        """The words of each call that it takes to run these files, given with their texts."""
        return [tuple(tests)]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        """In place of `words`, what runs these of its tests, by their ids, and few others."""
        return words

    def ask(self, request: Request) -> None:
        """Have it run every test afresh, and name each result."""
        return

    def read(self, run: Run, report: str, output: str) -> None:
        """Record those results. A test decides only if one id fails on red and passes on green.

        What kept tests from running is an error, which counts only if it names something missing.
        """
        return
