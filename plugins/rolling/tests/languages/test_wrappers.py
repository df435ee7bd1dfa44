"""Runners that the toolkit's variables do not simply reach."""

import os
import signal
import sys

import pytest
from conformance import outcome, run_tests
from projects import DOUBLES, PROJECTS, ZERO
from support import PROJECT, need

from rolling import languages
from rolling.languages import routes
from rolling.languages.results import Command
from rolling.languages.running import launch_of, run

# Stands in for a container: it has the tree at another path, and no variable or other folder.
DOCKER = """#!/bin/sh
shift 4
tree=$PWD box=$(mktemp -d "$HOME/box.XXXXXX")
mv "$tree" "$box/app" && cd "$box/app" || exit 125
env -i PATH="$PATH" HOME="$box" TMPDIR="$box" GOCACHE="$GOCACHE" "$@"
code=$?
mv "$box/app" "$tree"
exit $code
"""
EXEC = "docker compose exec -T web"
RESULTS = {"zero": "pass", "doubles": "behaviour"}


@pytest.fixture
def docker(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/docker").write_text(DOCKER)
    (tmp_path / "bin/docker").chmod(0o755)
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(":", f":{tmp_path}/bin:", 1))


@pytest.mark.parametrize(
    "runner", ["pytest", "unittest", "vitest", "jest", "mocha", "node:test", "go"]
)
def test_a_runner_in_a_container_names_its_results(clone, docker, runner):
    project = PROJECTS[runner].create(clone)
    shell = f"{EXEC} {project.shell}"
    clone.commit("Start", {"test.sh": f'set -e\n{shell} "$@"\n', **project.tests(DOUBLES, ZERO)})
    result = run_tests(clone, "sh test.sh" if runner == "pytest" else shell, project.test)
    assert outcome(result, project) == RESULTS, result.output
    assert clone.git("status", "--porcelain") == "" and not list(clone.root.rglob(".rolling-*"))


def test_chosen_files_get_into_a_container_behind_make(clone, docker):
    project = PROJECTS["pytest"].create(clone)
    files = {"Makefile": f"test:\n\t{EXEC} {project.shell}\n", **project.tests(DOUBLES, ZERO)}
    clone.write({**files, "tests/test_b.py": "def test_other(): pass"})
    assert outcome(run_tests(clone, "make test", project.test), project) == RESULTS


@pytest.mark.parametrize(
    ("shell", "option"),
    [("pytest", "--reuse-db"), ("./manage.py test --keepdb", "--keepdb"), ("jest -u", "-u")],
)
def test_what_cannot_be_switched_off_in_a_container_is_refused(clone, docker, shell, option):
    clone.write({"pytest.ini": "[pytest]\n# addopts = --lf\naddopts = --reuse-db\n"})
    [error] = run(clone.root, Command(f"{EXEC} {shell}"), [], 60).errors
    assert error.kind == "environment" and f"`{option}`" in error.message


def test_the_options_of_a_wrapper_are_not_taken_for_the_runners(tmp_path):
    launch = launch_of(tmp_path, Command("docker compose -f ci.yml exec -u node web jest"))
    assert launch.apart and not routes.obstacle(launch)


# Like the real client, it ends at Ctrl-C and leaves what it started to the container.
DETACHED = """#!/usr/bin/env python3
import subprocess, sys
sys.exit(subprocess.Popen(sys.argv[5:], start_new_session=True).wait())
"""
HANGS = """import os, pathlib, signal, time
def test_hangs():
    try:
        os.kill({toolkit}, signal.SIGINT)
        time.sleep(100)
    finally:
        pathlib.Path("interrupted").touch()
"""


@pytest.fixture
def ctrl_c():
    """Let Ctrl-C interrupt, since tests that were started in the background ignore it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


if sys.platform == "linux":  # as a container is

    @pytest.mark.lengthy
    def test_a_stopped_run_ends_in_its_container(clone, docker, tmp_path, ctrl_c):
        (tmp_path / "bin/docker").write_text(DETACHED)
        clone.write({"test_a.py": HANGS.format(toolkit=os.getpid())})
        with pytest.raises(KeyboardInterrupt):
            run(clone.root, Command(f"{EXEC} python3 -m pytest"), [], 60)
        assert (clone.root / "interrupted").exists()


def test_a_report_that_make_leaves_in_the_tree_names_tests_that_can_be_cut(clone, docker):
    project = PROJECTS["pytest"].create(clone)
    recipe = f"test:\n\t{EXEC} {project.shell} --junitxml=out.xml\n"
    clone.write({"Makefile": recipe, **project.tests(ZERO, DOUBLES)})
    failed = run(clone.root, Command("make test", "junit"), [], 60).failed
    cut = languages.of(project.test).without(project.test, clone.read(project.test), failed)
    assert {project.test: cut} == project.tests(ZERO)


def test_a_scripts_default_arguments_still_hold(clone):
    project = PROJECTS["pytest"].create(clone)
    script = f'{project.shell} "${{@:-tests}}"'
    clone.write({"test.sh": script, "live/test_live.py": "def test_live(): pass"})
    assert run(clone.root, Command("sh test.sh"), [], 60).passed == [project.id("zero")]


TOX = """[testenv]
deps = ./absent.whl
allowlist_externals = *
commands = PYTHON -m RUNNER {posargs}
"""
NOX = """import nox
@nox.session(venv_backend="venv")
def tests(session):
    session.install("./absent.whl")
    session.run("PYTHON", "-m", "RUNNER", *session.posargs, external=True)
"""


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
@pytest.mark.parametrize(("tool", "file"), [("tox", "tox.ini"), ("nox", "noxfile.py")])
def test_a_session_names_its_results_and_installs_nothing(clone, monkeypatch, tool, file, runner):
    tools = PROJECT / ".tools/venv/bin"  # they need a newer Python than the oldest under test
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tools}")
    need(tool)
    project = PROJECTS[runner].create(clone)
    text = {"tox": TOX, "nox": NOX}[tool].replace("PYTHON", sys.executable)
    clone.write(
        {
            file: text.replace("RUNNER", runner),
            "tests/__init__.py": "",
            **project.tests(DOUBLES, ZERO),
        }
    )
    clone.write({"pyproject.toml": ""})
    if tool == "nox":  # it installs into an environment that it has just made
        venv = f"{tools}/python -m venv --without-pip .nox/tests"
        assert run(clone.root, Command(venv), [], 60).code == 0
    result = run_tests(clone, tool, project.test)
    names = [test.rpartition("test_")[2] for test in (*result.passed, *result.failed)]
    assert names == ["zero", "doubles"] and result.failed, result.output
