"""Running tests with CMake's ctest."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from rolling.languages import ctest_output
from rolling.languages.c_source import GOOGLE_TEST
from rolling.languages.launch import Launch, Request, Words
from rolling.languages.protocols import Runner
from rolling.languages.results import Run
from rolling.paths import join_path
from rolling.shell.scripts import read_project_file

# These flags and variables leave tests out, or pass one that has failed.
_UNWANTED_FLAG = re.compile(r" (--rerun-failed|--stop-on-failure|--repeat[ =]until-pass:\d+)(?!\S)")
_UNWANTED_VARIABLES = ("GTEST_FILTER", "GTEST_FAIL_FAST", "GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX")
_CTEST_WORD = re.compile(r"(?<![^\s;&(])ctest\b")
_CTEST_COMMAND = re.compile(r"\bctest\b[^;&|\n]*")  # with its arguments
_BUILD_STEP = re.compile(r"--build |\b(make|ninja)\b")
# `add_test(NAME cart COMMAND test_cart)`. The groups are the name, and the other arguments.
_ADD_TEST = re.compile(r'add_test\s*\(\s*(?:NAME\s+)?"?([^\s")]+)([^)]*)')
_SPECIAL_CHARACTER = re.compile(r"([][^$.*+?|()\\])")  # in CMake's regular expressions


class CTest(Runner):
    """ctest, which picks tests by a pattern. An id is a ctest test's name, or `name::case`."""

    name = "ctest"
    aliases = ("cmake",)
    starts = "ctest"
    out_of_source = True

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        patterns = []
        for path, text in tests.items():
            file_patterns = _name_patterns(launch, path, text)
            if not file_patterns:
                return [()]  # only the whole suite is sure to run this file
            patterns += file_patterns
        return [_with_filter(launch, (), patterns)]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        patterns = []
        for test in tests:
            program, _, _ = test.partition("::")
            patterns.append(_SPECIAL_CHARACTER.sub(r"\\\1", program))
        return _with_filter(launch, words, patterns)

    def prepare(self, request: Request) -> None:
        request.shell = _CTEST_COMMAND.sub(_without_unwanted_flags, request.shell)
        for name in _UNWANTED_VARIABLES:
            if name in os.environ:
                request.shell = f"unset {name}; {request.shell}"

    def ask(self, request: Request) -> None:
        launch = request.launch
        request.add("--verbose")  # this shows each line that a test prints, after the test's number
        if not launch.seen or launch.words[0] != "ctest":
            return
        options = _option_values(launch.words)
        if not _BUILD_STEP.search(request.shell):
            request.shell = _with_build_step(request.shell, options)
        build_folder = join_path(launch.folder, options.get("--test-dir", ""))
        makes_folder = rf"(?:cmake\b[^;&|]* -B ?|mkdir -p ){re.escape(build_folder)}(?!\S)"
        if re.search(makes_folder, request.shell):
            _make_ignored_folder(launch.root / build_folder)

    def read(self, run: Run, report: str, output: str) -> None:
        ctest_output.read(run, output)


def _without_unwanted_flags(command: re.Match[str]) -> str:
    return _UNWANTED_FLAG.sub("", command[0])


def _option_values(words: Sequence[str]) -> dict[str, str]:
    """Return what follows each word, whether it is given as `--preset ci` or as `--preset=ci`."""
    parts = []
    for word in words:
        parts += word.split("=", 1)
    return dict(zip(parts, parts[1:]))


def _with_build_step(shell: str, options: dict[str, str]) -> str:
    """Return the command with a build before ctest, which by itself would run old programs."""
    if options.get("--preset"):
        arguments = ["--preset", options["--preset"]]
    else:
        arguments = [options.get("--test-dir", ".")]
    ctest = _CTEST_WORD.search(shell)
    if not ctest:
        return shell
    build = f"cmake --build {shlex.join(arguments)} && "
    return shell[: ctest.start()] + build + shell[ctest.start() :]


def _name_patterns(launch: Launch, path: str, text: str) -> list[str]:
    """Return patterns for the names of a file's ctest tests, if the CMake files show them."""
    file = PurePosixPath(join_path(launch.folder, path))
    cmake_files = [f"{folder}/CMakeLists.txt" for folder in file.parents]
    cmake_text = "\n".join(read_project_file(launch.root, name) for name in cmake_files)

    if re.search(r"gtest_(discover|add)_tests", cmake_text):
        if "add_test(" in cmake_text:
            return []  # we cannot tell which way the file is registered
        suites = dict.fromkeys(suite for suite, _ in GOOGLE_TEST.findall(text))
        return [f".*{suite}[./].*" for suite in suites]

    program = re.compile(rf"(?<![\w-]){re.escape(file.stem)}(?![\w.-])")
    calls = _ADD_TEST.findall(cmake_text)
    names = [name for name, arguments in calls if program.search(arguments) and "$" not in name]
    if names:
        return names
    # A loop or a function may register each program under a name that is made from its own.
    has_computed_name = any("${" in name for name, _ in calls)
    if has_computed_name and program.search(cmake_text):
        return [f".*{file.stem}.*"]
    return []


def _with_filter(launch: Launch, words: Words, patterns: Sequence[str]) -> Words:
    """Return the arguments with a `-R` for these patterns first, replacing any that we added."""
    other_words = words[2:] if words[:1] == ("-R",) else words
    if "-R" in launch.words or "--tests-regex" in launch.words or "-R" in other_words:
        return words  # a second filter would override the author's
    alternatives = "|".join(dict.fromkeys(patterns))
    return ("-R", f"^({alternatives})$", *other_words)


def _make_ignored_folder(folder: Path) -> None:
    """Make the build folder before the command does, with a file that hides it from git.

    A folder that is there already is the user's, and is left as it is.
    """
    with suppress(OSError):
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n")
