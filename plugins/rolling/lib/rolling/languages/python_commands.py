"""The commands that probably test, check and install a Python project."""

from __future__ import annotations

import posixpath
import re
import shlex
import shutil
from collections.abc import Iterator

from rolling.languages.project import Guess, Project, Purpose
from rolling.paths import join_path
from rolling.shell.scripts import in_folder

_SETTINGS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt")
_SAMPLE_SIZE = 200  # this many test files are enough to tell which runner they are for


def guesses(project: Project) -> Iterator[Guess]:
    """Yield the project's test commands, then its checks, then its install."""
    yield from _test_commands(project)
    yield from _checks(project)
    manager = package_manager(project, "")
    if manager:
        shell = "uv sync" if manager == "uv" else f"{manager} install"
        yield Guess(Purpose.OPERATION, "install", shell, f"{manager}.lock")
    elif project.files & {"pyproject.toml", "setup.py", "requirements.txt"}:
        yield Guess(Purpose.OPERATION, "install", _pip_install(project), "the Python packaging")


def package_manager(project: Project, folder: str) -> str | None:
    """Return a lockfile's tool, if it is installed. The fallback is the active environment."""
    for tool in ("uv", "poetry", "pdm"):
        lockfile = f"{tool}.lock"
        if lockfile in project.files or join_path(folder, lockfile) in project.files:
            return tool if shutil.which(tool) else None
    return None


def _python_command(project: Project, folder: str, arguments: str) -> str:
    """Return the command that runs the project's Python in a folder, with these arguments."""
    manager = package_manager(project, folder)
    if manager is None:
        python = "python3"
    elif manager == "uv":
        python = "uv run --frozen python"
    else:
        python = f"{manager} run python"
    return in_folder(folder, f"{python} {arguments}")


def _test_commands(project: Project) -> Iterator[Guess]:
    runner = _likely_runner(project)
    for package in project.homes(project.folders_with(*_SETTINGS), (".py",)):
        folder = package
        origin = "the Python tests"
        script = _django_script(project, package)
        if script:
            folder = posixpath.dirname(script)
            origin = script
            runner = "unittest"
            arguments = "runtests.py"
        elif runner == "unittest" and join_path(folder, "manage.py") in project.files:
            arguments = "manage.py test"
        else:
            arguments = f"-m {runner}"
        if project.matching(r"(uv|poetry|pdm)\.lock") and not package_manager(project, folder):
            origin += "; activate the project's environment first"
        shell = _python_command(project, folder, arguments)
        yield Guess(Purpose.TEST, "test", shell, origin, runner, folder)


def _likely_runner(project: Project) -> str:
    """Return unittest if the tests have a `TestCase` and nothing mentions pytest, else pytest."""
    paths = [test for test in project.tests if test.endswith(".py")]
    stride = len(paths) // _SAMPLE_SIZE + 1
    tests = [project.text(path) for path in paths[::stride]]
    other_files = project.matching(r"requirements.*\.txt|Makefile|\.github/.*ml")
    settings = [project.text(path) for path in project.named(*_SETTINGS) + other_files]
    if any("pytest" in text for text in tests + settings):
        return "pytest"
    return "unittest" if any("TestCase" in text for text in tests) else "pytest"


def _django_script(project: Project, folder: str) -> str | None:
    """Return the path of a script that gives Django its settings before it runs the tests."""
    for name in ("runtests.py", "tests/runtests.py"):
        path = join_path(folder, name)
        text = project.text(path)
        if "django" in text and "pytest" not in text:
            return path
    return None


def _checks(project: Project) -> Iterator[Guess]:
    ruff_settings = project.table("pyproject.toml", r"tool\.ruff(?:\.\w+)?")
    if ruff_settings or project.files & {"ruff.toml", ".ruff.toml"}:
        # Ruff can be configured to fix files, and a check must not change the learner's files.
        shell = _python_command(project, "", "-m ruff check --no-fix .")
        yield Guess(Purpose.CHECK, "lint", shell, "the settings for ruff")

    # mypy reads the first of these that it finds.
    mypy_settings = (
        project.text("mypy.ini")
        or project.text(".mypy.ini")
        or project.table("pyproject.toml", r"tool\.mypy(?:\.\w+)?")
    )
    if mypy_settings:
        names_its_files = re.search(r"(?m)^(files|packages)", mypy_settings)
        shell = _python_command(project, "", "-m mypy" if names_its_files else "-m mypy .")
        yield Guess(Purpose.CHECK, "types", shell, "the settings for mypy")


def _pip_install(project: Project) -> str:
    """Return the pip command that installs the project with what its tests need."""
    words = []
    if project.files & {"pyproject.toml", "setup.py"}:
        extras = project.table("pyproject.toml", r"project\.optional-dependencies")
        extra = re.search(r"(?m)^(tests?|testing|dev) *=", extras)
        words += ["-e", f".[{extra[1]}]" if extra else "."]
    for path in project.matching(r"requirements(.(dev|tests?))?\.txt"):
        words += ["-r", path]
    groups = project.table("pyproject.toml", "dependency-groups")
    for group in re.findall(r"(?m)^(tests?|dev) *=", groups):
        words += ["--group", group]
    return f"python3 -m pip install {shlex.join(words)}"
