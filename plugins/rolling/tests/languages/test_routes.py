"""Chosen files reach the runner inside the project's own command, and all the rest of it runs."""

import posixpath

import pytest
from conformance import outcome, run_tests
from projects import DOUBLES, PROJECTS, ZERO, package

from rolling.languages.results import Command
from rolling.languages.running import run

RESULTS = {"zero": "pass", "doubles": "behaviour"}
toolchain = pytest.mark.toolchain


def behind_make(clone, runner, recipe):
    """Create a project whose `make test` runs the recipe between two other steps.

    It has a second test file beside its own, and a third in `live/`.
    """
    project = PROJECTS[runner].create(clone)
    other = project.tests(("other", 2, 9))[project.test]
    folder, name = posixpath.split(project.test)
    sibling = f"{folder}/{name.replace('tax', 'b')}"
    files = {sibling: other, f"live/{name}": other, **project.tests(ZERO, DOUBLES)}
    makefile = f".PHONY: test\ntest:\n\t@touch before\n\t-{recipe}\n\t@touch after\n"
    clone.write({"Makefile": makefile, **files})
    return project, sibling


def javascript(runner, script):
    return pytest.param(runner, "npm test", package(f"true && {script} && true"), marks=toolchain)


@pytest.mark.parametrize(
    ("runner", "recipe", "manifest"),
    [
        ("pytest", "PYTHONPATH=. PYTEST_ADDOPTS=-q pytest --junitxml=own.xml tests", None),
        pytest.param("pytest", 'sh -c "python3 -m pytest tests"', None, marks=pytest.mark.lengthy),
        pytest.param("pytest", "python3 -m pytest -n 1 tests", None, marks=pytest.mark.lengthy),
        ("unittest", "python3 -m unittest discover -s tests", None),
        javascript("jest", "jest src/"),
        javascript("jest", "NODE_OPTIONS=--no-warnings jest --testPathIgnorePatterns live/"),
        javascript("vitest", "vitest --coverage=false apps/"),
        javascript("mocha", "mocha --no-warnings test/"),
        javascript("node:test", "node --test src/*/*.test.mjs"),
        pytest.param("go", "GOFLAGS= go test -cover ./tax/...", None, marks=toolchain),
        pytest.param("go", "go test $$(go list ./... | grep -v live)", None, marks=toolchain),
    ],
)
def test_the_choice_narrows_the_command_and_never_widens_it(clone, runner, recipe, manifest):
    project, _ = behind_make(clone, runner, recipe)
    if manifest:
        clone.write({"package.json": manifest})
    result = run_tests(clone, "make test", project.test)
    assert outcome(result, project) == RESULTS, result.output
    assert (clone.root / "before").exists() and (clone.root / "after").exists()

    one = run_tests(clone, "make test", project.test, tests=[project.id("doubles")])
    if runner != "node:test":  # which takes a title only as its own argument
        assert outcome(one, project) == {"doubles": "behaviour"}, one.output

    live = "./live" if runner == "go" else f"live/{posixpath.basename(project.test)}"
    left_out = run(clone.root, Command("make test"), [live], 120)
    assert (left_out.named, left_out.passed, left_out.troubles) == (True, [], []), left_out.output


@toolchain
def test_a_runner_with_no_hook_gets_its_words_from_a_shim(clone):
    project, _ = behind_make(clone, "cargo", "cargo test --workspace")
    result = run_tests(clone, "make test", project.test)
    assert outcome(result, project) == RESULTS, result.output


def test_a_target_that_make_finds_up_to_date_is_no_pass(clone):
    PROJECTS["pytest"].create(clone)
    clone.write({"Makefile": "tests:\n\tpython3 -m pytest\n"})
    result = run(clone.root, Command("make tests"), [], 60)
    assert [error.kind for error in result.errors] == ["environment"], result.output


def test_the_settings_of_pytest_still_leave_tests_out(clone):
    project, _ = behind_make(clone, "pytest", "true")
    clone.write({"pytest.ini": "[pytest]\ntestpaths = tests\n"})
    result = run_tests(clone, project.shell, project.test, "live/test_tax.py")
    assert outcome(result, project) == RESULTS, result.output


def test_a_task_may_name_one_test_of_a_file(clone):
    project, _ = behind_make(clone, "pytest", "python3 -m pytest tests")
    result = run(clone.root, Command("make test"), [project.id("zero")], 60)
    assert outcome(result, project) == {"zero": "pass"}, result.output


def test_a_call_that_has_none_of_the_files_does_not_end_the_chain(clone):
    project, _ = behind_make(clone, "pytest", "python3 -m pytest live && python3 -m pytest tests")
    result = run_tests(clone, "make test", project.test)
    assert outcome(result, project) == RESULTS, result.output


@pytest.mark.parametrize("shell", ["python3 -m unittest", "make test"])
def test_unittest_runs_several_files_in_one_process(clone, shell):
    project, sibling = behind_make(clone, "unittest", "python3 -m unittest discover tests")
    clone.write({"tests/test_broken.py": "raise ValueError"})
    result = run_tests(clone, shell, project.test, sibling)
    assert (result.passed, result.errors) == ([project.id("zero")], []), result.output
    assert sorted(result.failed) == ["test_b.Tax.test_other", project.id("doubles")]


def test_a_runner_that_a_test_starts_is_left_alone(clone):
    project = PROJECTS["pytest"].create(clone)
    inner = "[sys.executable, '-m', 'pytest', 'inner/check.py']"
    test = f"import subprocess, sys\ndef test_outer():\n    assert subprocess.call({inner}) == 1\n"
    clone.write({project.test: test, "inner/check.py": "def test_inner(): assert False"})
    result = run_tests(clone, project.shell, project.test)
    assert outcome(result, project) == {"outer": "pass"}, result.output


@toolchain
def test_mocha_keeps_the_files_that_set_its_tests_up(clone):
    project, _ = behind_make(clone, "mocha", "node_modules/.bin/mocha")
    clone.write({"test/setup.js": 'before(() => require("fs").writeFileSync("set-up", ""));'})
    result = run_tests(clone, "make test", project.test)
    assert outcome(result, project) == RESULTS, result.output
    assert (clone.root / "set-up").exists()
