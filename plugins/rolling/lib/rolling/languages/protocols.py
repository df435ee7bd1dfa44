"""What a language and a test runner provide. Each subclasses its protocol, for the defaults."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple, Protocol

from rolling.languages import bodies, source
from rolling.languages.project import Guess, Project
from rolling.languages.results import Run, Signs
from rolling.languages.source import Definition, Function
from rolling.paths import join_path
from rolling.records import StrEnum

INSIDE = Path(__file__).with_name("inside")  # code that is loaded into the runners
Words = tuple[str, ...]
CONTAINER = re.compile(r"\b(docker|podman)(-compose)? (.* )?(exec|run) ")
# The options of the common runners whose value may look like a path, and yet names no test to run.
TAKES_A_VALUE = re.compile(
    r"(-[ckmoprtgn]|--?(ignore.*|exclude.*|deselect|cov|cover(pkg|profile)|root\w*|conf\w*|require"
    r"|import|loader|file|project|dir|grep|tags?|run|skip|settings|ds|basetemp|bootstrap|reporter"
    r"|test-reporter.*|pattern|pythonpath|\w+(Files?|Patterns|Env)|testNamePattern))$"
)
_TEST_FOLDER = re.compile(r"([\w-]+/)*tests(/[\w-]+)*|(test|spec)/[\w/-]+")


class Kind(StrEnum):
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
    offline: Mapping[str, str] = {}  # and those that turn downloads off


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


class Route(Enum):
    """The way by which words get to the runner inside a command."""

    NONE = auto()  # there is no way, so the whole command runs
    ARGUMENTS = auto()  # the command passes its own arguments on
    HOOK = auto()  # our code inside the runner reads them from the request
    SHIM = auto()  # a stand-in at the front of PATH adds them as the runner starts


@dataclass
class Launch:
    """How a command comes to start its runner."""

    runner: Runner
    words: list[str]  # of the simple command that starts it
    root: Path
    folder: str  # where that runs
    passes_arguments: bool  # those given to the whole command arrive there
    dashes: Words  # a `--` for each wrapper that would keep them for itself
    seen: bool  # false when the runner is only the author's word
    through: Words = ()  # the words of every command on the way there
    direct: bool = False  # the map's command spells out the runner, which no script hides
    stems: bool = False  # the command takes its files as $ROLLING_STEMS
    operands: list[str] = field(default_factory=list)  # the runner's words that may name tests
    calls: int = 0  # how many of the command's steps start the runner
    others: list[Runner] = field(default_factory=list)  # that the command may start as well
    route: Route = Route.NONE
    hooked: bool = False  # our code gets into the runner
    shim: str = ""  # the program that gets a stand-in, if one does

    @property
    def reached(self) -> bool:
        """Whether words get to the runner, by any route."""
        return self.route is not Route.NONE

    @property
    def bare(self) -> bool:
        """Whether the map gives just the runner, and leaves it to each call to name the tests."""
        return self.direct and self.passes_arguments and not self.operands

    @property
    def test_folders(self) -> list[str]:
        """The folders of tests that the command itself passes to the runner."""
        return [path for path in map(join_path, self.operands) if _TEST_FOLDER.fullmatch(path)]

    @property
    def apart(self) -> bool:
        """Whether it is in a container, which shares the tree but no variable or other folder."""
        return self.seen and bool(CONTAINER.search(" ".join(self.through)))


@dataclass
class Request:
    """One run, which its runner may change before it starts."""

    launch: Launch
    shell: str
    words: list[str]  # for the runner, by the launch's route
    report: Path  # a pipe, which $ROLLING_REPORT names too; or if apart, a file by a relative path
    scratch: Path  # a folder outside the tree that lasts as long as the run
    env: dict[str, str] = field(default_factory=dict)
    chosen: list[str] = field(default_factory=list)  # absolute paths, to which a hook narrows it
    flags: list[str] = field(default_factory=list)  # ours, which a hook adds whatever the route
    arguments: list[str] = field(default_factory=list)  # for the command, whatever the route
    extended: dict[str, list[str]] = field(default_factory=dict)  # our parts of those variables

    @property
    def given(self) -> list[str]:
        return [*self.launch.words, *self.words]

    def extend(self, variable: str, value: str, separator: str = " ", first: bool = False) -> None:
        """Better than a flag wherever it will do, since it passes through any wrapper."""
        if value in self.extended.get(variable, []):
            return
        self.extended.setdefault(variable, []).append(value)
        before = self.env.get(variable, os.environ.get(variable, ""))
        parts = [value, before] if first else [before, value]
        self.env[variable] = separator.join(filter(None, parts))

    def add(self, *flags: str, first: bool = False) -> None:
        """Flags are added only where they are sure to arrive at the runner."""
        if self.launch.reached and self.launch.seen:
            self.words = [*flags, *self.words] if first else [*self.words, *flags]

    def choose(self, suffixes: Words) -> None:
        """Take the paths out of the words, so that the hook narrows the command's tests to them.

        As arguments they would add to those tests, and might add one that it leaves out.
        """
        if self.launch.route is not Route.HOOK:
            return
        here, rest = self.launch.root / self.launch.folder, []
        for before, word in zip(["", *self.words], self.words):
            path = word.partition("::")[0]
            is_path = os.path.exists(here / path) or ("/" in path and path.endswith(suffixes))
            if path and is_path and not word.startswith("-") and not TAKES_A_VALUE.match(before):
                self.chosen.append(os.path.realpath(here / path) + word.removeprefix(path))
            else:
                rest.append(word)
        self.words = rest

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
    hook: str = ""  # the variable that loads our code into it, if that code takes words
    interpreter: str = ""  # the program that reads that variable, if it is always found on PATH
    program: str = ""  # that always gets a shim, which narrows the command's own tests
    # Patterns for the options that pick tests, rewrite results or keep a test database.
    hook_undoes: str = "(?!)"  # those that the hook switches off
    shim_drops: str = "(?!)"  # and those that only a shim can take out
    settings: Words = ()  # the files that may give it such options as well

    def route(self, launch: Launch) -> Route:
        """Return the way by which its words go. The launch has the best that is open."""
        return launch.route

    def leaves_out(self, launch: Launch, path: str) -> bool:
        """Return whether the command's words show that it does not run this test file."""
        if not launch.test_folders or any("$" in word for word in launch.operands):
            return False
        if not any(path in words for words in self.select(launch, {path: ""})):
            return False  # it is not given tests by their paths, so its operands are other things
        fixed = [re.split(r"[*?{[(]|::|\.\.\.", join_path(word))[0] for word in launch.operands]
        return not any(start in path for start in fixed)

    def takes(self, text: str) -> bool:
        """Whether it can run this test file, which is in its language."""
        return True

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        """The words of each call that it takes to run these files, given with their texts."""
        return [tuple(tests)]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        """In place of `words`, what runs these of its tests, by their ids, and few others."""
        return words

    def prepare(self, request: Request) -> None:
        """Switch off what would pick, cache or rewrite its results.

        This is called for every runner that a command may start, and not only the one that is read.
        """
        return

    def ask(self, request: Request) -> None:
        """Have it run every test afresh, and name each result."""
        return

    def read(self, run: Run, report: str, output: str) -> None:
        """Record those results. A test decides only if one id fails on red and passes on green.

        What kept tests from running is an error, which counts only if it names something missing.
        """
        return
