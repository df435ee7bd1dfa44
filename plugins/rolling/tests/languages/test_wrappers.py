"""Runners that the toolkit's variables do not simply reach."""

import os
import sys

import pytest
from conformance import outcome, run_tests
from projects import DOUBLES, PROJECTS, ZERO
from support import PROJECT, need

from rolling import languages
from rolling.languages.results import Command
from rolling.languages.running import run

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
