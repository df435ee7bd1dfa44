"""Guesses a JavaScript project's commands from its package.json files."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator

from rolling.languages.javascript_source import SUFFIXES
from rolling.languages.project import Guess, Project, Purpose
from rolling.paths import join_path
from rolling.shell.scripts import Script

# The names of scripts that run the unit tests, in order of preference.
_TEST_SCRIPTS = (
    "test",
    "tests",
    "test:unit",
    "test-unit",
    "unit",
    "test:run",
    "test:once",
    "test:ci",
)
# A script that is npm's placeholder, `echo "no test specified" && exit 1`, or a browser's suite.
_NO_UNIT_TESTS = re.compile(r"echo [^&]*(&& exit \d)?|(npx )?(playwright test|cypress run)[^&;]*")
_WATCHES = re.compile(r"--watch(All)?(?![\w=-])|\b(vitest (watch|dev)|nodemon|ptw|pytest-watch)\b")
_STOPS_WATCHING = re.compile(r"--watch(All)?=false|--no-watch|--run\b")
_WATCHES_BY_DEFAULT = re.compile(r"\b(react-scripts|craco) test\b")
# `jest --watchAll`, where the first group is the flag.
_RUNNER_TOLD_TO_WATCH = re.compile(r"\b(?:jest|vitest|mocha)\b.* (--watch(All)?)(?![\w=-])")
_IN_EVERY_PACKAGE = re.compile(
    r"(turbo|lerna|pnpm (-r|--recursive))( run)? ([\w:-]+)"  # turbo run test
    r"|p?npm (run )?([\w:-]+) (-r|--workspaces)"  # npm test --workspaces
)
_SCHEDULING_FLAGS = re.compile(r" --(if-present|parallel|stream)")
_ONE_TURBO_CALL = re.compile(r"[^&;|]*\bturbo [^&;|]*")
_BUILDS = re.compile(r"build|compile|\btsc\b|\bturbo\b")
# `"../dist/index.js"`, where the group is `../dist`.
_PATH_INTO_BUILD = re.compile(r"""["']((?:\.\./)+(?:dist|build|lib|out))[/"']""")


def guesses(project: Project) -> Iterator[Guess]:
    """Yield the installs, and Node's own runner if the tests import it.

    Test scripts are not included here. They come from `test_commands`.
    """
    tests = [test for test in project.tests if test.endswith(SUFFIXES)]
    if any("node:test" in project.text(test) for test in tests):
        yield Guess(Purpose.TEST, "test", "node --test", "the tests' imports", "node:test")
    yield from _installs(project)


def tested_packages(project: Project) -> list[str]:
    """Return each folder that has a test script and is the closest such folder to a test."""
    scripted = [folder for folder in project.scripts.packages if _test_script(project, folder)]
    return [folder for folder in project.homes(scripted, SUFFIXES) if folder in scripted]


def test_commands(project: Project, folder: str) -> Iterator[str]:
    """Yield the call of a package's test script, with what it needs to run once on today's code."""
    script = _test_script(project, folder)
    if script is None or not any(test.endswith(SUFFIXES) for test in project.tests):
        return
    packages = [package for package in tested_packages(project) if package != folder]
    if not folder and packages and _only_calls_packages(project, script):
        return  # use each package's script instead
    if not folder and len(packages) > 1 and _ONE_TURBO_CALL.fullmatch(script.body):
        for package in packages:
            name = project.scripts.package(package).get("name") or f"./{package}"
            yield _with_flag(script, f"--filter={shlex.quote(str(name))}")
        return
    call = _run_once(script)
    build = _scripts(project, folder).get("build")
    if build and _needs_build(project, script):
        call = f"{build.call} && {call}"
    yield call


def watches(project: Project, shell: str) -> bool:
    """Say whether a command would wait for edits after it has run the tests."""
    steps = [step.text for step in project.scripts.steps(shell)]
    return any(_WATCHES.search(step) and not _STOPS_WATCHING.search(step) for step in steps)


def _installs(project: Project) -> Iterator[Guess]:
    """Yield an install for the root, and for wherever else there is a lockfile."""
    scripts = project.scripts
    for path in project.named("package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"):
        folder = posixpath.dirname(path)
        if folder and path.endswith("package.json"):
            continue
        has_npm_lock = scripts.manager(folder) == "npm" and project.named("package-lock.json")
        verb = "ci" if has_npm_lock else "install"
        yield Guess(Purpose.OPERATION, "install", f"{scripts.manager_in(folder)} {verb}", path)


def _scripts(project: Project, folder: str) -> dict[str, Script]:
    """Return the scripts of a folder's package.json, by name."""
    tool = project.scripts.manager(folder)
    return {script.name: script for script in project.scripts.at(folder) if script.tool == tool}


def _test_script(project: Project, folder: str) -> Script | None:
    """Return a package's preferred test script.

    A script in watch mode is replaced by one that has the same arguments without watching.
    """
    scripts = _scripts(project, folder)
    named = [scripts[name] for name in _TEST_SCRIPTS if name in scripts]
    candidates = [script for script in named if not _NO_UNIT_TESTS.fullmatch(script.body)]
    if not candidates:
        return None
    plainest, *others = candidates
    if watches(project, plainest.call):
        needed_words = set(_WATCHES.sub("", " ".join(plainest.parts)).split())
        for other in others:
            its_words = set(" ".join(other.parts).split())
            if needed_words <= its_words and not watches(project, other.call):
                return other
    return plainest


def _run_once(script: Script) -> str:
    """Return the script's call, with a flag that stops its runner from watching if it would."""
    _, _, last_step = script.body.rpartition("&&")
    if _WATCHES_BY_DEFAULT.search(last_step) and not _STOPS_WATCHING.search(last_step):
        return _with_flag(script, "--watchAll=false")
    watch_flag = _RUNNER_TOLD_TO_WATCH.search(last_step)
    if not watch_flag:
        return script.call
    if "vitest" in last_step:
        return _with_flag(script, "--run")
    return _with_flag(script, f"{watch_flag[1]}=false")


def _with_flag(script: Script, flag: str) -> str:
    return f"{script.call} -- {flag}" if script.tool == "npm" else f"{script.call} {flag}"


def _only_calls_packages(project: Project, script: Script) -> bool:
    """Say whether the root's script adds no step, variable or build to those of the packages."""
    if len(script.parts) > 1:
        return False
    if not _IN_EVERY_PACKAGE.fullmatch(_SCHEDULING_FLAGS.sub("", script.body)):
        return False
    pipeline = project.text("turbo.json") + project.text("nx.json")
    # As in `"test": { "dependsOn": ["build"] }`.
    task_with_dependency = rf'"{re.escape(script.name)}"\s*:\s*\{{[^}}]*"dependsOn"\s*:\s*\[\s*"'
    return not re.search(task_with_dependency, pipeline)


def _needs_build(project: Project, script: Script) -> bool:
    """Say whether tests import a build's output, which their script does not bring up to date."""
    steps = project.scripts.steps(script.call)
    if any(_BUILDS.search(" ".join(step.call_chain)) for step in steps):
        return False
    tracked_folders = {posixpath.dirname(path) for path in project.files}
    for test in project.tests:
        if not (test.startswith(script.folder) and test.endswith(SUFFIXES)):
            continue
        for path in _PATH_INTO_BUILD.findall(project.text(test)):
            output = join_path(posixpath.dirname(test), path)
            if not any(f"{folder}/".startswith(f"{output}/") for folder in tracked_folders):
                return True
    return False
