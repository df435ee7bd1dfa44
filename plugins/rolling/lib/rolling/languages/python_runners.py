"""Python's test runners: pytest, and unittest with Django's runner that is built on it."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from rolling.languages import reports, unittest_output
from rolling.languages.launch import CONTAINER, INSIDE, Launch, Request, Route, Words
from rolling.languages.protocols import Runner
from rolling.languages.recorders import Detail
from rolling.languages.results import Run, without_case
from rolling.languages.source import Definition
from rolling.paths import join_path
from rolling.shell.globs import within
from rolling.shell.scripts import ARGUMENTS, SESSION_RUNNERS, read_project_file

SUFFIXES = (".py", ".pyi")

_DOTTED_NAME = re.compile(r"[\w.]+")
# `PYTHONPATH=`, unless our folder is first already, or a `~` has to stay first to be expanded.
_SETS_PYTHONPATH = re.compile(r'\bPYTHONPATH=(?!~|"\$ROLLING_INSIDE)')
_IGNORED_PATH = re.compile(r" --ignore[= ](\S+)")
# The word `nox` as a program, and not as part of a path or the first word of `--with nox nox`.
_NOX = re.compile(r"(?<![\w./=-])nox(?= |$)(?! nox)")
# Where tox looks for `pass_env`, in tox.ini, tox.toml and pyproject.toml.
_TOX_TABLES = ("testenv", "env_run_base", "tool.tox.env_run_base")
_ADDED_OPTIONS = re.compile(r"(?m)^addopts\b.*(?:\n[ \t]+.*)*")
_XDIST_OPTION = re.compile(
    r"""(?<![^\s"'=])(-n ?=?|--numprocesses=?)["',\s]*(\d|auto|logical|\$)"""
)
_UNITTEST_OPTIONS_WITH_VALUES = ("-k", "-p", "-s", "-t")


class _PythonRunner(Runner):
    """A runner into which Python loads our hook, from `inside/python/sitecustomize.py`."""

    hook = "PYTHONPATH"
    records = Detail.CALLS  # The hook starts the recorder when it sees the variable.

    def prepare(self, request: Request) -> None:
        hook_folder = str(INSIDE / "python")
        request.env["ROLLING_INSIDE"] = hook_folder
        # Ours has to be the first `sitecustomize` on the path. It then loads the one that it
        # shadows.
        request.extend("PYTHONPATH", hook_folder, os.pathsep, first=True)
        # A command that sets the path itself would leave the toolkit's code out.
        if not CONTAINER.search(" ".join(request.launch.call_chain)):
            request.shell = _SETS_PYTHONPATH.sub('PYTHONPATH="$ROLLING_INSIDE":', request.shell)


class Pytest(_PythonRunner):
    """pytest, which reports in JUnit XML. An id is `path::Class::test[case]`."""

    name = "pytest"
    starts = r"py\.?test(-3)?"
    hook_undoes = (
        "--(testmon(-[a-z]+)?|picked|lf|last-failed|sw|stepwise"  # these pick tests
        "|reuse-db|reruns"
        "|snapshot-update|force-regen|regen-all)"  # these rewrite what is expected
    )
    settings = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg")

    def leaves_out(self, launch: Launch, path: str) -> bool:
        ignored = _IGNORED_PATH.findall(" ".join(launch.words))
        if any(within(path, join_path(folder)) for folder in ignored):
            return True
        return super().leaves_out(launch, path)

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        if launch.route is not Route.HOOK and launch.test_folders and "-k" not in launch.words:
            # Extra paths would add to the command's folder instead of narrowing it.
            file_names = [posixpath.basename(path) for path in tests]
            return [(*tests, "-k", " or ".join(file_names))]
        return [tuple(tests)]

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        """Narrow by keyword, since an id's path is from pytest's root, which may be elsewhere."""
        if _has_keyword_filter(launch):
            return words
        names_by_class: dict[str, list[str]] = {}
        for test in tests:
            _path, *names = without_case(test).split("::")
            if not _DOTTED_NAME.fullmatch("".join(names)):
                return words
            names_by_class.setdefault(" and ".join(names[:-1]), []).append(names[-1])
        expressions = []
        for classes, names in names_by_class.items():
            any_name = " or ".join(dict.fromkeys(names))
            expressions.append(f"{classes} and ({any_name})" if classes else any_name)
        wanted = " or ".join(expressions)

        if len(words) >= 2 and words[-2] == "-k":
            *earlier_words, by_file = words  # `select` has added an expression already
            return (*earlier_words, f"({by_file}) and ({wanted})")
        return (*words, "-k", wanted)

    def test_id(self, definition: Definition) -> str:
        if not definition.name.startswith("test"):
            return ""
        return "::".join(["", *definition.owners, definition.name])

    def workers(self, launch: Launch, count: int) -> Words:
        texts = [read_project_file(launch.directory, name) for name in (*self.settings, "tox.ini")]
        options = [" ".join(launch.words), *_ADDED_OPTIONS.findall("\n".join(texts))]
        has_xdist = any(map(_XDIST_OPTION.search, options))
        if count == 1:
            return ("-n0",) if has_xdist else ()
        # The hook takes the option out again if xdist turns out not to be installed.
        return (f"--numprocesses={count}",) if has_xdist or launch.route is Route.HOOK else ()

    def ask(self, request: Request) -> None:
        essential_flags = [f"--junitxml={request.report}", "--maxfail=0"]
        further_flags = ["--continue-on-collection-errors", "-o", "junit_family=xunit1"]
        request.flags = [*essential_flags, *further_flags]
        request.extend("PYTEST_ADDOPTS", shlex.join(request.flags))  # in case the hook is lost
        # This moves the cache that --lf reads. `-o cache_dir` fails if the cache plugin is
        # disabled.
        request.env["TOX_ENV_DIR"] = str(request.report.parent)
        request.choose(SUFFIXES)
        _pass_through_tox_and_nox(request)
        if request.launch.route is Route.HOOK or "--" in request.given:
            return
        request.add(*essential_flags)  # in case the command has its own
        if request.launch.apart:
            request.add(*further_flags)  # a container does not get PYTEST_ADDOPTS
        request.add("--maxfail=0", first=True)  # or a last `--cov` would swallow a path

    def read(self, run: Run, report: str, output: str) -> None:
        reports.record_junit(run, report)


class Unittest(_PythonRunner):
    """`python -m unittest` and `manage.py test`. An id is `module.Class.test`."""

    name = "unittest"
    starts = r"-m ?unittest|(manage\.py|django-admin|-m django) test"
    hook_undoes = "--keepdb"

    def takes(self, text: str) -> bool:
        return bool(re.search(r"(?m)^class |doctest", text))

    def route(self, launch: Launch) -> Route:
        if _is_bare_unittest(launch):
            return Route.ARGUMENTS  # arguments can name a folder that discovery would skip
        return launch.route

    def leaves_out(self, launch: Launch, path: str) -> bool:
        folder = (launch.directory / path).parent
        # Discovery does not enter a subfolder of a package unless it is a package too.
        if _is_bare_unittest(launch) and _is_package(folder.parent) and not _is_package(folder):
            return True
        starts = [join_path(word) for word in launch.operands if word != "discover"]
        if not starts or not all((launch.directory / start).is_dir() for start in starts):
            return False  # a dotted name may stand for any folder, which only the hook can tell
        return not any(start == "" or within(path, start) for start in starts)

    def select(self, launch: Launch, tests: Mapping[str, str]) -> list[Words]:
        """Name each file as a module, or have `discover` find one that is in no package."""
        paths = [PurePosixPath(path) for path in tests]
        if "discover" in launch.words:
            if launch.route is Route.HOOK:
                return [tuple(tests)]
            return [("-p", path.name) for path in paths]

        can_discover = _can_add_discover(launch)
        modules = []
        names_by_folder: dict[str, list[str]] = {}
        for path in paths:
            if can_discover and not _is_package(launch.directory / path.parent):
                names_by_folder.setdefault(str(path.parent), []).append(path.name)
            else:
                modules.append(".".join(path.with_suffix("").parts))
        calls: list[Words] = [tuple(modules)] if modules else []
        for folder, names in names_by_folder.items():
            calls += _discover_calls(launch, folder, names)
        return calls

    def only(self, launch: Launch, words: Words, tests: Sequence[str]) -> Words:
        if not all(_DOTTED_NAME.fullmatch(test) for test in tests):
            return words  # the class overrides its test ids, and -k does not match those
        if _has_keyword_filter(launch):
            return words  # our -k would widen the command's own selection
        # The words name the modules already, so a class and a method are enough.
        endings = dict.fromkeys(".".join(test.split(".")[-2:]) for test in tests)
        return (*words, *(f"-k*{ending}" for ending in endings))

    def test_id(self, definition: Definition) -> str:
        if not definition.name.startswith("test"):
            return ""
        return ".".join([*definition.owners, definition.name])

    def workers(self, launch: Launch, count: int) -> Words:
        """Only Django's runner has workers."""
        is_parallel = any(word.startswith("--parallel") for word in launch.words)
        if "unittest" in launch.words or (count == 1 and not is_parallel):
            return ()
        return (f"--parallel={count}",)

    def ask(self, request: Request) -> None:
        launch = request.launch
        adds_discover = bool(request.words) and request.words[0] == "discover"
        if launch.route is Route.HOOK or (launch.hooked and adds_discover):
            _choose_modules(request)
        _pass_through_tox_and_nox(request)
        if "unittest" in request.given:
            request.add("-v")
        elif not launch.hooked:
            request.add("--verbosity=2", "--noinput")  # Django's flags

    def read(self, run: Run, report: str, output: str) -> None:
        if report:
            reports.record_json_lines(run, report)
        else:
            unittest_output.read(run, output)


def _has_keyword_filter(launch: Launch) -> bool:
    return any(word.startswith("-k") for word in launch.words)


def _is_bare_unittest(launch: Launch) -> bool:
    """Say whether the command is `python -m unittest` itself, and names no tests."""
    return launch.bare and "unittest" in launch.words


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").exists()


def _can_add_discover(launch: Launch) -> bool:
    """Say whether our words come straight after `unittest`, which is where `discover` must be."""
    words = [word for word in launch.words if not ARGUMENTS.fullmatch(word)]
    return bool(words) and words[-1] == "unittest" and launch.route is not Route.HOOK


def _discover_calls(launch: Launch, folder: str, names: Sequence[str]) -> list[Words]:
    """Return a call for each of a folder's files, or one for all if the hook can narrow it."""
    if launch.hooked and len(names) > 1:
        files = [join_path(folder, name) for name in names]
        return [("discover", "-s", folder, "-p", "*.py", *files)]
    return [("discover", "-s", folder, "-p", name) for name in names]


def _choose_modules(request: Request) -> None:
    """Have the hook narrow the run, if each name among the words is a whole file or folder."""
    chosen = []
    other_words = []
    for previous, word in zip(["", *request.words], request.words):
        if word.startswith("-") or word == "discover" or previous in _UNITTEST_OPTIONS_WITH_VALUES:
            other_words.append(word)
            continue
        path = _path_named(request.launch.directory, word)
        if path is None:
            return  # it names a class or a test, so it must stay an argument
        chosen.append(os.path.realpath(path))
    request.chosen = chosen
    request.words = other_words


def _path_named(directory: Path, name: str) -> Path | None:
    """Return the file or folder that a path or a dotted name stands for, if any."""
    module = name.replace(".", "/")
    for path in (name, f"{module}.py", module):
        if os.path.exists(directory / path):
            return directory / path
    return directory / name if name.endswith(".py") else None


def _pass_through_tox_and_nox(request: Request) -> None:
    """Get our variables through tox and nox, and keep those from installing anything."""
    if not SESSION_RUNNERS.intersection(request.launch.call_chain):
        return
    # Their installed copy of the project was built from a different tree.
    directory = request.launch.directory
    source_folders = os.pathsep.join([str(directory / "src"), str(directory)])
    request.extend("PYTHONPATH", source_folders, os.pathsep)

    overrides = []
    for table in _TOX_TABLES:
        for variable in ("ROLLING_*", *request.env):
            overrides.append(f"{table}.pass_env+={variable}")
    request.extend("TOX_OVERRIDE", ";".join(overrides), ";")
    request.env.update(TOX_SKIP_ENV_INSTALL="true", TOX_SKIP_PKG_INSTALL="true")
    request.shell = _NOX.sub("nox -R", request.shell)
