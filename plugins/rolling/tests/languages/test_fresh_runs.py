"""A result belongs to the code that was tested: nothing picks, caches, retries or rewrites it."""

import json
import os
import subprocess
import sys
import time

import pytest
from conformance import outcome, run_tests
from projects import DOUBLES, PROJECTS, ZERO, package
from support import need

from rolling.languages.results import Command
from rolling.languages.running import run
from rolling.system import process

RESULTS = {"zero": "pass", "doubles": "behaviour"}
toolchain = pytest.mark.toolchain


def by_hand(clone, shell):
    return subprocess.run(shell, shell=True, cwd=clone.root, capture_output=True).returncode


@pytest.mark.lengthy
@pytest.mark.parametrize("option", ["--testmon", "--sw"])
def test_pytest_runs_what_it_remembers_as_passed(clone, option):
    project = PROJECTS["pytest"].create(clone)
    clone.write({"pytest.ini": f"[pytest]\naddopts = {option}\n", **project.tests(ZERO, DOUBLES)})
    assert by_hand(clone, project.shell) in (1, 2)
    assert outcome(run_tests(clone, project.shell, project.test), project) == RESULTS


@toolchain
@pytest.mark.parametrize(
    ("runner", "script"),
    [("jest", "jest --onlyChanged"), ("vitest", "vitest watch --changed HEAD")],
)
def test_tests_run_though_git_shows_no_change(clone, runner, script):
    project = PROJECTS[runner].create(clone)
    clone.commit("Start", {"package.json": package(script), **project.tests(ZERO, DOUBLES)})
    assert outcome(run(clone.root, Command("npm test"), [], 120), project) == RESULTS


SNAPSHOTS = """
test("old", () => { expect(1).toMatchInlineSnapshot(`2`); });
test("new", () => { expect(1).toMatchSnapshot(); });
let tries = 0;
globalThis.vi || jest.retryTimes(1);
test("retried", () => { expect(++tries).toBe(2); });
"""


@toolchain
@pytest.mark.parametrize(
    ("runner", "script"), [("jest", "jest -u"), ("vitest", "vitest -u --globals --retry 1")]
)
def test_no_snapshot_is_written_and_no_failure_retried(clone, monkeypatch, runner, script):
    monkeypatch.delenv("CI", raising=False)
    project = PROJECTS[runner].create(clone)
    clone.commit("Start", {"package.json": package(script), project.test: SNAPSHOTS})
    result = run_tests(clone, "npm test", project.test)
    assert outcome(result, project) == dict.fromkeys(["old", "new", "retried"], "behaviour")
    assert clone.git("status", "--porcelain") == ""


@toolchain
def test_go_rewrites_no_golden_file(clone):
    project = PROJECTS["go"].create(clone)
    test = (
        'package tax\nimport ("flag"; "testing")\nvar update = flag.Bool("update", false, "")\n'
        "func Test_golden(t *testing.T) { if !*update { t.Fail() } }\n"
    )
    clone.write({project.test: test})
    result = run_tests(clone, "go test -C tax ./... -update", project.test)
    assert outcome(result, project) == {"golden": "behaviour"}, result.output


@toolchain
def test_turborepo_passes_on_our_variables_and_no_others(clone, monkeypatch):
    need("turbo")
    monkeypatch.setenv("DATABASE_URL", "development")
    project = PROJECTS["vitest"].create(clone)
    os.remove(clone.root / "pnpm-workspace.yaml")
    root = {"name": "shop", "packageManager": "npm@10.0.0", "workspaces": ["apps/*"]}
    script = 'test -z "$DATABASE_URL" && vitest'
    files = {
        "package.json": json.dumps(root),
        "package-lock.json": '{"name": "shop", "lockfileVersion": 3, "packages": {}}',
        "turbo.json": '{"tasks": {"test": {}}}',
        "apps/web/package.json": package(script, name="web", type="module"),
        "apps/web/b.test.js": "throw new Error();",
    }
    clone.commit("Start", {**files, **project.fix})
    result = run_tests(clone, "turbo run test --filter=web", project.test)
    assert (outcome(result, project), result.code) == ({"zero": "pass", "doubles": "pass"}, 0)
    assert not list(clone.root.glob(".turbo/cache/*"))


@toolchain
@pytest.mark.parametrize(("runner", "flags"), [("jest", "-i"), ("vitest", "--globals")])
def test_results_from_before_the_time_limit_are_kept(clone, monkeypatch, runner, flags):
    project = PROJECTS[runner].create(clone)
    hangs = 'test("hangs", async () => { await new Promise((end) => setTimeout(end, 5e5)); }, 6e5);'
    clone.write({"package.json": package(f"{runner} {flags}"), **project.tests(ZERO, DOUBLES)})
    clone.write({"z.test.js": hangs})  # the smaller file runs last

    def wait_for_results(child, streams, deadline, wait=process._wait):
        """Stand in for a time limit that ends once two results have come."""
        *_, report = streams.values()
        while report.kept.count(b"\n") < 2 and time.monotonic() < deadline:
            wait(child, streams, time.monotonic() + 0.1)
        return child.poll() is not None

    monkeypatch.setattr(process, "_wait", wait_for_results)
    result = run(clone.root, Command("npm test"), [], 60)
    assert result.timed_out and outcome(result, project) == RESULTS, result.output


MANAGE = """import os, sys
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
execute_from_command_line(sys.argv)
"""
SETTINGS = """SECRET_KEY = "x"
DATABASES = {"default": {
    "ENGINE": "django.db.backends.sqlite3", "NAME": "dev.db", "TEST": {"NAME": "TEST_NAME"}}}
"""
DATABASE_TESTS = """import os, signal, time
from django.db import connection
from django.test import TestCase
class Data(TestCase):
    def test_fresh(self):
        assert "stale" not in connection.introspection.table_names()
    def test_hangs(self):
        if os.path.exists("hang"):
            os.killpg(0, signal.SIGINT)
            time.sleep(100)
"""
KEEPERS = ["python3 manage.py test --keepdb", "python3 -m pytest --ds settings --reuse-db"]


def django_project(clone, database):
    """Create a project whose test database is there already, with a table that no test expects."""
    need("django-admin")
    settings = SETTINGS.replace("TEST_NAME", database)
    clone.write({"manage.py": MANAGE, "settings.py": settings, "test_data.py": DATABASE_TESTS})
    stale = f"import sqlite3; sqlite3.connect({database!r}).execute('create table stale (a)')"
    subprocess.run([sys.executable, "-c", stale], cwd=clone.root, check=True)


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("shell", [*KEEPERS, "python3 manage.py test"])
def test_a_test_database_is_made_afresh_and_dropped(clone, shell):
    django_project(clone, "test.db")
    result = run_tests(clone, shell, "test_data.py")
    assert (len(result.passed), result.code) == (2, 0), result.output
    assert not (clone.root / "test.db").exists()


@pytest.mark.lengthy
@pytest.mark.parametrize("shell", KEEPERS)
def test_a_kept_database_that_is_the_real_one_is_never_dropped(clone, shell):
    django_project(clone, "dev.db")
    result = run_tests(clone, shell, "test_data.py")
    assert len(result.failed) == 1 and b"stale" in (clone.root / "dev.db").read_bytes()


@pytest.mark.lengthy
@pytest.mark.parametrize("shell", KEEPERS)
def test_an_interrupted_run_drops_its_database_and_keeps_its_results(clone, shell):
    django_project(clone, "test.db")
    clone.write({"hang": ""})
    result = run_tests(clone, f"trap : INT; {shell}", "test_data.py")
    assert [test[-5:] for test in (*result.passed, *result.failed)] == ["fresh"], result.output
    assert not (clone.root / "test.db").exists()


@toolchain
@pytest.mark.parametrize(
    ("shell", "files"),
    [
        ("npx --yes left-pad", {}),
        ("uv run --no-project --with cowsay python -c ''", {}),
        (
            "go mod download",
            {"go.mod": "module shop\ngo 1.20\nrequire golang.org/x/text v0.3.0\n"},
        ),
    ],
)
def test_a_download_is_refused_and_named_as_the_cause(clone, monkeypatch, tmp_path, shell, files):
    need(shell.split()[0])
    monkeypatch.setenv("GOMODCACHE", str(tmp_path / "modules"))
    clone.write(files)
    result = run(clone.root, Command(shell), [], 60)
    [error] = result.errors
    assert error.kind == "environment" and "downloads are off" in error.message, result.output
