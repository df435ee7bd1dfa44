"""How a command starts its test runner (`Launch`), and our settings for one run (`Request`)."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from rolling.paths import join_path

if TYPE_CHECKING:
    from rolling.languages.protocols import Runner

Words = tuple[str, ...]  # the words of a command line, as a shell would split it

INSIDE = Path(__file__).with_name("inside")  # the folder of code that is loaded into the runners
# A command that runs another in a container, such as `docker compose exec web pytest`.
CONTAINER = re.compile(r"\b(docker|podman)(-compose)? (.* )?(exec|run) ")
# The options of the common runners whose value may look like a path, and yet names no test to run.
TAKES_A_VALUE = re.compile(
    r"(-[ckmoprtgn]"  # -c pytest.ini
    r"|--?(ignore.*|exclude.*|deselect"  # --ignore tests/slow
    r"|cov|cover(pkg|profile)"  # --cov src
    r"|root\w*|conf\w*|require|import|loader|file|project|dir"  # --config jest.config.js
    r"|grep|tags?|run|skip"  # -run TestParse/empty
    r"|settings|ds|basetemp|bootstrap|reporter|test-reporter.*|pattern|pythonpath"
    r"|\w+(Files?|Patterns|Env)|testNamePattern))$"  # --setupFiles setup.js
)
# A folder such as `app/tests`, `tests/unit` or `spec/models`.
_TEST_FOLDER = re.compile(r"([\w-]+/)*tests(/[\w-]+)*|(test|spec)/[\w/-]+")


class Route(Enum):
    """How the toolkit's extra arguments, such as test paths, reach the runner inside a command."""

    NONE = auto()  # there is no way, so the whole command runs
    ARGUMENTS = auto()  # the command passes its own arguments on
    HOOK = auto()  # our code inside the runner reads them from the request
    SHIM = auto()  # a stand-in at the front of PATH adds them as the runner starts


@dataclass
class Launch:
    """How a command starts its runner.

    The examples are for `npm test`, where package.json has `"test": "jest --ci src"`.
    """

    runner: Runner
    words: list[str]  # the simple command that starts the runner: jest --ci src
    root: Path  # the repository's root
    folder: str  # where the runner runs, as a path from the root
    passes_arguments: bool  # arguments given to the whole command arrive at the runner
    dashes: Words  # one `--` for each wrapper that would consume those arguments, as npm does
    seen: bool  # the runner was found in the command, and not only named by the map
    call_chain: Words = ()  # the words of every command on the way: npm test jest --ci src
    direct: bool = False  # the runner appears in the map's command itself, and not in a script
    stems: bool = False  # the command takes its files as $ROLLING_STEMS
    operands: list[str] = field(default_factory=list)  # the runner's words that may name tests: src
    calls: int = 0  # how many of the command's steps start the runner
    others: list[Runner] = field(default_factory=list)  # other runners that the command may start
    route: Route = Route.NONE
    hooked: bool = False  # our hook is loaded into the runner
    shim: str = ""  # the program that a shim replaces, if any

    @property
    def directory(self) -> Path:
        """The full path of the folder where the runner runs."""
        return self.root / self.folder

    @property
    def reached(self) -> bool:
        """Whether our arguments reach the runner, by any route."""
        return self.route is not Route.NONE

    @property
    def bare(self) -> bool:
        """Whether the map's command is just the runner, with no test paths."""
        return self.direct and self.passes_arguments and not self.operands

    @property
    def test_folders(self) -> list[str]:
        """The folders of tests that the command itself passes to the runner."""
        paths = [join_path(operand) for operand in self.operands]
        return [path for path in paths if _TEST_FOLDER.fullmatch(path)]

    @property
    def apart(self) -> bool:
        """Whether the runner is in a container, which shares only the working tree with us."""
        return self.seen and bool(CONTAINER.search(" ".join(self.call_chain)))


@dataclass
class Request:
    """The settings for one run, which its runner may change before it starts."""

    launch: Launch
    shell: str  # the command line to run
    words: list[str]  # arguments for the runner, delivered by the launch's route
    # Where the runner writes its results. This is a pipe, which $ROLLING_REPORT names too.
    # For a runner in a container it is a file, by a relative path.
    report: Path
    scratch: Path  # a folder outside the tree that lasts as long as the run
    env: dict[str, str] = field(default_factory=dict)
    chosen: list[str] = field(default_factory=list)  # absolute paths of the only tests to run
    flags: list[str] = field(default_factory=list)  # flags that a hook adds, whatever the route
    # Arguments for the command itself, when a hook or a shim is used.
    arguments: list[str] = field(default_factory=list)
    extended: dict[str, list[str]] = field(default_factory=dict)  # what we added to each variable

    @property
    def given(self) -> list[str]:
        """All the words that the runner will get: the command's own, and then ours."""
        return [*self.launch.words, *self.words]

    def extend(self, variable: str, value: str, separator: str = " ", first: bool = False) -> None:
        """Append or prepend a value to an environment variable, keeping its current value.

        Prefer this to a flag where possible, since a variable passes through any wrapper.
        """
        if value in self.extended.get(variable, []):
            return
        self.extended.setdefault(variable, []).append(value)
        before = self.env.get(variable, os.environ.get(variable, ""))
        parts = [value, before] if first else [before, value]
        self.env[variable] = separator.join(part for part in parts if part)

    def add(self, *flags: str, first: bool = False) -> None:
        """Add flags to the words, but only if they are sure to arrive at the runner."""
        if not (self.launch.reached and self.launch.seen):
            return
        if first:
            self.words = [*flags, *self.words]
        else:
            self.words = [*self.words, *flags]

    def choose(self, suffixes: Words) -> None:
        """Move the paths from `words` to `chosen`, so that the hook filters the run to them.

        As arguments they would add to the command's tests, perhaps adding one that it excludes.
        """
        if self.launch.route is not Route.HOOK:
            return
        other_words = []
        for previous, word in zip(["", *self.words], self.words):
            path, separator, test = word.partition("::")
            belongs_to_option = word.startswith("-") or TAKES_A_VALUE.match(previous)
            if not belongs_to_option and self._is_path(path, suffixes):
                real_path = os.path.realpath(self.launch.directory / path)
                self.chosen.append(real_path + separator + test)
            else:
                other_words.append(word)
        self.words = other_words

    def inside(self, name: str) -> str:
        """Return the path by which the runner can load a file of `inside/`.

        A container cannot see that folder, so it gets a copy beside the report.
        """
        if not self.launch.apart:
            return str(INSIDE / name)
        copy = self.report.with_name(name)
        (self.launch.directory / copy).write_bytes((INSIDE / name).read_bytes())
        return f"./{copy}"

    def is_file(self, word: str) -> bool:
        """Say whether a word names a file, from the folder where the runner runs."""
        return os.path.isfile(self.launch.directory / word)

    def _is_path(self, word: str, suffixes: Words) -> bool:
        """Say whether a word names something that exists, or looks like the path of source."""
        if not word:
            return False
        if os.path.exists(self.launch.directory / word):
            return True
        return "/" in word and word.endswith(suffixes)
