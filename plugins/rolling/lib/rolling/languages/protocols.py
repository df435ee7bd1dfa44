"""What a language and a test runner provide. Each subclasses its protocol, for the defaults.

A language gives at least `suffixes`, `paths`, `syntax`, `signs` and `without`, and each of its
runners gives `name` and `starts`. The rest depends on what the language should be able to do:

- A test decides an exercise only if one id fails on the red tree, which lacks the solution, and
  passes on the green tree, which has it. A crash counts only if it names something that is missing.
  So a runner wants `ask` and `read`, which get a result for each test by its id.
- To have functions rebuilt, a language needs `stub`, and a runner that names the test in which the
  stub raised. It also needs `functions`, whose default reads braces.
- To be traced, a runner needs `records` and `record`.
- Where tests share a file with their code, it needs `inline_marks`, `split` and `join`.

The types of `launch.py` that a runner's methods take can be imported from here too.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from rolling.languages import bodies, source
from rolling.languages.launch import INSIDE as INSIDE
from rolling.languages.launch import Launch as Launch
from rolling.languages.launch import Request as Request
from rolling.languages.launch import Route as Route
from rolling.languages.launch import Words as Words
from rolling.languages.project import Guess, Project
from rolling.languages.recorders import Detail, RecordingRequest
from rolling.languages.results import Run, Signs
from rolling.languages.source import Definition, Function
from rolling.paths import join_path
from rolling.records import StrEnum

_MATCHES_NOTHING = "(?!)"
# Where an operand stops being a plain path: `tests/*.py`, `a.py::test_b`, `./pkg/...`.
_END_OF_PLAIN_PATH = re.compile(r"[*?{[(]|::|\.\.\.")


class Kind(StrEnum):
    """What a file is for."""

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
    # Files that are source, even though they are in a folder named like a test folder.
    source: str = ""
    manifest: str = ""  # the name of a file that makes its folder a package


class Toolchain(NamedTuple):
    """The programs around a language. A command may start any, whatever its own runner."""

    version_files: Words = ()  # the files from which a version manager picks the toolchain
    launchers: str = ""  # a pattern for the programs that a test command may begin with
    installers: str = ""  # a pattern for the words of a command that may install or download
    unattended: Mapping[str, str] = {}  # variables for every run: no cached result, no install
    offline: Mapping[str, str] = {}  # variables for every run that turn downloads off


class Language(Protocol):
    """What the toolkit knows of one language's files and source."""

    suffixes: tuple[str, ...]
    paths: Paths
    syntax: source.Syntax
    signs: Signs
    runners: tuple[Runner, ...] = ()
    toolchain: Toolchain = Toolchain()
    compiled: tuple[str, ...] = ()  # suffixes of tests that a command cannot be given by path
    inline_marks: Words = ()  # a source file with inline tests contains one of these
    index: str = ""  # the stem of a file that stands for its folder, such as `__init__`
    call_method: str = ""  # the method by which an object is called as if it were a function
    constructor: str = ""  # the name of a constructor, unless that is the name of its class
    stub: str = ""  # a body that says "not implemented". With none, no function is rebuilt

    # A pattern for names that the language defines, which a learner need not be told.
    own_names: str = r"__\w+__"
    # A pattern for the error message about an undefined name.
    unbound: str = _MATCHES_NOTHING
    # A pattern for the text of a test that drives a browser.
    browser: str = r"\bselenium\b"
    # A pattern for the first lines of a private function.
    private: str = _MATCHES_NOTHING

    def definitions(self, text: str) -> Iterator[Definition]:
        """Yield each function, class, type and constant that a file defines."""
        return source.definitions(text, self.syntax)

    def functions(self, text: str) -> Iterator[Function]:
        """Yield each function that has a body. By default, a body is in braces."""
        return bodies.in_braces(text, self.syntax, self.definitions(text))

    def is_test(self, path: str, read: Callable[[str], str]) -> bool:
        """Say whether a file that is named like a test is one.

        `read` gives the text that a path has today, if it has any.
        """
        return True

    def is_private(self, text: str, function: Function) -> bool:
        """Say whether a function is private to its file."""
        line_start = text.rfind("\n", 0, function.definition.start) + 1
        body_start, _ = function.body
        return bool(re.search(self.private, text[line_start:body_start], re.M))

    def stubbed(self, text: str, function: Function) -> str:
        """Return the text with the stub in place of a function's body."""
        body_start, body_end = function.body
        return text[:body_start] + self.stub + text[body_end:]

    def without_imports(self, before: str, after: str) -> str:
        """Return `after`, without the imports that were used in `before` and are not now."""
        return bodies.without_imports(before, after, self.syntax)

    def module(self, path: str) -> str:
        """Return what an import calls this file, with slashes between the parts."""
        return os.path.splitext(path)[0]

    def imports(self, project: Project, path: str) -> Iterable[str]:
        """Return the modules that a file imports. A name may be only a suffix of the full one."""

    def without(self, path: str, text: str, test_ids: Iterable[str]) -> str:
        """Return the text of a test file, without these tests.

        Naming one case of a table-driven test removes the whole test. An id that is not found in
        the text is ignored.
        """
        return text

    def split(self, text: str) -> tuple[str, str]:
        """Return a source file's code, and its inline tests."""
        return text, ""

    def join(self, code: str, tests: str) -> str:
        """Return the first of two versions of a file, with the inline tests of the second."""
        return code

    def guesses(self, project: Project) -> Iterable[Guess]:
        """Return the commands that probably test, check and install the project."""

    def project_name(self, project: Project) -> str:
        """Return the name that the project's manifest gives it, or nothing."""
        return ""


class Runner(Protocol):
    """How to ask one test runner for certain tests, and how to read its results."""

    name: str  # what a map's `runners` calls it
    # Names that earlier releases accepted. A map that names an unknown runner fails to load.
    aliases: tuple[str, ...] = ()
    # A pattern for the command that starts it. Without one, only a map can select this runner.
    starts: str = _MATCHES_NOTHING
    out_of_source: bool = False  # it runs in a build folder, which has none of the test files
    leaves_junit: bool = False  # it writes JUnit files under its folder, which are then read
    hook: str = ""  # the environment variable that loads our hook, if the hook accepts arguments
    interpreter: str = ""  # the program that reads that variable, if it is always found on PATH
    program: str = ""  # a program that always gets a shim, which narrows the command's own tests

    # Some options pick tests, rewrite results or keep a test database, and must not take effect.
    hook_undoes: str = _MATCHES_NOTHING  # a pattern for those that the hook switches off
    shim_drops: str = _MATCHES_NOTHING  # a pattern for those that only a shim can take out
    settings: Words = ()  # the files that may give it such options as well

    rewrites: Words = ()  # patterns of the lockfiles that any run of it may bring up to date
    records: Detail = Detail.GUESS  # what its recorder gives, if it has one
    vets: bool = False  # it also looks for mistakes in the code, but not in a recorded run

    def route(self, launch: Launch) -> Route:
        """Choose how arguments reach the runner. `launch.route` is the best route available."""
        return launch.route

    def leaves_out(self, launch: Launch, path: str) -> bool:
        """Say whether the command's words show that it does not run this test file."""
        if not launch.test_folders or any("$" in word for word in launch.operands):
            return False
        calls = self.select(launch, {path: ""})
        if not any(path in words for words in calls):
            # This runner does not take test paths, so its operands mean something else.
            return False
        for operand in launch.operands:
            plain_part = _END_OF_PLAIN_PATH.split(join_path(operand))[0]
            if plain_part in path:
                return False
        return True

    def takes(self, text: str) -> bool:
        """Say whether it can run a test file of its language that has this text."""
        return True

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        """Return the arguments of each call needed to run `tests`, which maps paths to texts."""
        return [tuple(tests)]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        """Return the words of a call, changed to run the tests with these ids and few others."""
        return words

    def is_asked_for(self, words: Sequence[str], test: str) -> bool:
        """Say whether a test is among those that `only` chose, if it made these words."""
        return True

    def test_id(self, definition: Definition) -> str:
        """Return as much of a test's id as `only` needs, or nothing if this defines no test."""
        return ""

    def workers(self, launch: Launch, count: int) -> Words:
        """Return the words that make it use `count` processes, if it would not anyway."""
        return ()

    def prepare(self, request: Request) -> None:
        """Disable options that select tests, cache results or rewrite expected output.

        This is called for every runner that a command may start, not only the one whose results are
        read.
        """
        return

    def ask(self, request: Request) -> None:
        """Change the request so that the runner skips no test, and reports per-test results."""
        return

    def record(self, request: Request, recording: RecordingRequest) -> None:
        """Change the request so that the recorder is loaded. recorders.py says what it must do."""
        return

    def can_overlay(self, launch: Launch) -> bool:
        """Say whether its recorder, once loaded, honours the `overlay` of a request."""
        return self.records is not Detail.GUESS

    def convert(self, request: Request, recording: RecordingRequest, run: Run) -> None:
        """Convert the recorder's own output format to events, after the run has been read."""
        return

    def read(self, run: Run, report: str, output: str) -> None:
        """Record in `run` the result of each test, from the runner's report or from its output.

        Whatever kept tests from running is recorded as an error.
        """
        return
