"""The commands that a JavaScript project's manifests give."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator

from rolling.languages.project import Guess, Project, Purpose
from rolling.paths import join_path
from rolling.shell.scripts import Script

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
_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_NO_UNIT_TESTS = re.compile(r"echo [^&]*(&& exit \d)?|(npx )?(playwright test|cypress run)[^&;]*")
_WATCHES = re.compile(r"--watch(All)?(?![\w=-])|\b(vitest (watch|dev)|nodemon|ptw|pytest-watch)\b")
_STOPS_WATCHING = re.compile(r"--watch(All)?=false|--no-watch|--run\b")
_IN_EVERY_PACKAGE = re.compile(
    r"(turbo|lerna|pnpm (-r|--recursive))( run)? ([\w:-]+)|p?npm (run )?([\w:-]+) (-r|--workspaces)"
)


def guesses(project: Project, suffixes: tuple[str, ...]) -> Iterator[Guess]:
    """A package's test script is the project's own command, so only Node's runner is a guess."""
    tests = [test for test in project.tests if test.endswith(suffixes)]
    if any("node:test" in project.text(test) for test in tests):
        yield Guess(Purpose.TEST, "test", "node --test", "the tests' imports", "node:test")
    yield from _installs(project)


def tested_packages(project: Project) -> list[str]:
    """Return the folders whose test script is the nearest above some test."""
    scripted = [folder for folder in project.scripts.packages if _test_script(project, folder)]
    return [folder for folder in project.homes(scripted, _SUFFIXES) if folder in scripted]


def test_commands(project: Project, folder: str) -> Iterator[str]:
    """Yield the call of a package's test script, with what it needs to run once on today's code."""
    script = _test_script(project, folder)
    if script is None or not any(test.endswith(_SUFFIXES) for test in project.tests):
        return
    packages = [package for package in tested_packages(project) if package != folder]
    if not folder and packages and _only_calls_packages(project, script):
        return  # each package's script is then the project's own
    if not folder and len(packages) > 1 and re.fullmatch(r"[^&;|]*\bturbo [^&;|]*", script.body):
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
    """At the root, and wherever else there is a lockfile."""
    for path in project.named("package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"):
        folder, scripts = posixpath.dirname(path), project.scripts
        if not folder or not path.endswith("package.json"):
            locked = scripts.manager(folder) == "npm" and project.named("package-lock.json")
            shell = f"{scripts.manager_in(folder)} {'ci' if locked else 'install'}"
            yield Guess(Purpose.OPERATION, "install", shell, path)


def _scripts(project: Project, folder: str) -> dict[str, Script]:
    tool = project.scripts.manager(folder)
    return {script.name: script for script in project.scripts.at(folder) if script.tool == tool}


def _test_script(project: Project, folder: str) -> Script | None:
    """Return the plainest. One that watches gives way to a twin that has all of its other steps."""
    scripts = _scripts(project, folder)
    found = [scripts[name] for name in _TEST_SCRIPTS if name in scripts]
    found = [script for script in found if not _NO_UNIT_TESTS.fullmatch(script.body)]
    if not found:
        return None
    first = found[0]
    if watches(project, first.call):
        wanted = set(_WATCHES.sub("", " ".join(first.parts)).split())
        for other in found[1:]:
            if wanted <= set(" ".join(other.parts).split()) and not watches(project, other.call):
                return other
    return first


def _run_once(script: Script) -> str:
    """Add the flag by which a runner that the script tells to watch is told not to."""
    last = script.body.rpartition("&&")[2]
    if re.search(r"\b(react-scripts|craco) test\b", last) and not _STOPS_WATCHING.search(last):
        return _with_flag(script, "--watchAll=false")
    flag = re.search(r"\b(?:jest|vitest|mocha)\b.* (--watch(All)?)(?![\w=-])", last)
    if flag:
        return _with_flag(script, "--run" if "vitest" in last else f"{flag[1]}=false")
    return script.call


def _with_flag(script: Script, flag: str) -> str:
    return f"{script.call} -- {flag}" if script.tool == "npm" else f"{script.call} {flag}"


def _only_calls_packages(project: Project, script: Script) -> bool:
    """Say whether the root's script adds no step, variable or build to those of the packages."""
    if len(script.parts) > 1 or not _IN_EVERY_PACKAGE.fullmatch(
        re.sub(r" --(if-present|parallel|stream)", "", script.body)
    ):
        return False
    pipeline = project.text("turbo.json") + project.text("nx.json")
    task = re.search(
        rf'"{re.escape(script.name)}"\s*:\s*\{{[^}}]*"dependsOn"\s*:\s*\[\s*"', pipeline
    )
    return task is None


def _needs_build(project: Project, script: Script) -> bool:
    """Say whether tests import a build's output, which their script does not bring up to date."""
    steps = project.scripts.steps(script.call)
    if any(re.search(r"build|compile|\btsc\b|\bturbo\b", " ".join(step.through)) for step in steps):
        return False
    tracked = {posixpath.dirname(path) for path in project.files}
    for test in project.tests:
        if test.startswith(script.folder) and test.endswith(_SUFFIXES):
            for path in re.findall(
                r"""["']((?:\.\./)+(?:dist|build|lib|out))[/"']""", project.text(test)
            ):
                output = join_path(posixpath.dirname(test), path)
                if not any(f"{folder}/".startswith(f"{output}/") for folder in tracked):
                    return True
    return False
