"""A failure is not lost by running a test alone, or by a later call that runs fewer tests."""

import json
import sys

import app
import pytest
from frozen import state_of
from tiny import stored_lesson

from rolling.cli import tutor
from rolling.exercises.running.check_runner import CheckRunner, Unfinished
from rolling.exercises.verifying.also import QUICK_SECONDS
from rolling.languages.results import Command
from rolling.languages.running import with_workers

pytestmark = pytest.mark.lengthy

MONEY = "tests/test_money.py"
PADDING = "# padding\n" * 300_000  # By its size, a file with this is slow.
BARE = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        pass\n"
# `test_b` passes by itself, and fails after `test_a` unless the opening balance is 0.
PAIR = {
    "a": "Case.left = getattr(money, 'opening_' + 'balance')()",
    "b": "assert not getattr(Case, 'left', 0)",
}


def failed(data):
    return [test.rpartition("test_")[2] for check in data["checks"] for test in check["failed"]]


def ticket(clone):
    clone.rolling("ticket", "--title", "Change it", "--path", "app/money.py")


def rebuild(clone):
    clone.rolling("open", "doubling")
    clone.rolling("begin", "--rebuild", "app/money.py#total")
    clone.write({"app/money.py": app.SOURCE["app/money.py"]})


@pytest.mark.parametrize(
    ("begin", "command", "padding"),
    [(ticket, "python3 -m pytest -n 2", 20_000), (rebuild, "python3 -m unittest", 2_000_000)],
)
def test_an_edited_test_file_is_run_whole_and_in_order(clone, begin, command, padding):
    tests = app.test_file(red="assert False", untouched="Case.used = True")
    tests = "#" * padding + "\n" + tests.replace("from app import money, web", "")
    app.create(clone, {"tests/test_big.py": tests, **app.LONG}, command=command)
    begin(clone)
    new_test = "\n    def test_very_new(self):\n        assert not hasattr(Case, 'used')\n"
    clone.write({"tests/test_big.py": tests + new_test})
    data = clone.data("verify", code=1)
    [own] = [check for check in data["checks"] if check["role"] == "own"]
    assert failed(data) == ["very_new"] and "-k" not in own["command"]
    assert own["already_failing"][0].endswith("test_red")
    assert ("-n0" in own["command"]) == ("-n 2" in command)


def test_a_failure_in_a_stopped_run_is_not_cleared_by_passing_alone(clone):
    pair = app.test_file(**PAIR).replace("from app import money, web", "")
    pair = pair.replace("getattr(money,", "getattr(__import__('sys').modules['ap' 'p.mon' 'ey'],")
    files = {
        "tests/__init__.py": "__import__('ap' 'p.mon' 'ey')\n",
        MONEY: "",
        "tests/test_pair.py": pair,
        "tests/test_slow.py": BARE.replace("pass", "__import__('time').sleep(600)"),
    }
    ticket(app.create(clone, files))
    clone.write({"app/money.py": app.SOURCE["app/money.py"].replace("return 0", "return 1")})
    data = clone.data("verify", "--timeout", "4", code=1)
    assert failed(data) == ["b"] and data["checks"][0]["role"] == "suite"


def test_a_failure_among_workers_is_not_taken_for_flaky_before_its_file_has_run_in_order(clone):
    # This fails in one process, and the first time that a worker runs it.
    body = (
        "seen = os.path.exists(mark := os.environ['HOME'] + '/seen'); open(mark, 'w').close(); "
        "assert seen and os.getenv('PYTEST_XDIST_WORKER')"
    )
    ticket(app.create(clone, command="python3 -m pytest -n 2"))
    clone.write({"tests/test_big.py": app.test_file(placed=body) + "#" * 200_000})
    [own] = clone.data("verify", code=1)["checks"]
    assert own["failed"] == ["tests/test_big.py::Case::test_placed"] and "-n0" in own["command"]


@pytest.mark.parametrize("between", ['", "', '",\n    "', "=", " "])
def test_workers_are_seen_however_the_settings_spell_them(tmp_path, between):
    settings = f'[tool.pytest]\naddopts = [\n    "--numprocesses{between}auto",\n]\n'
    (tmp_path / "pyproject.toml").write_text(settings)
    assert with_workers(tmp_path, Command("pytest"), ["a.py"], 1) == ("a.py", "-n0")


def break_what_only_the_suite_sees(clone):
    """Begin a ticket whose change fails a long suite, unless the variable MENDED is set."""
    zoo = app.test_file(zoo="assert os.getenv('MENDED') or not os.path.exists('ga' 'te.csv')")
    app.create(
        clone, {"tests/test_zoo.py": zoo.replace("from app import money, web", "") + PADDING}
    )
    ticket(clone)
    clone.write({"gate.csv": "open\n", MONEY: app.TESTS[MONEY] + "# Checked.\n"})
    assert clone.data("verify")["passed"]


def test_what_the_suite_saw_fail_is_run_again_until_it_passes(clone):
    break_what_only_the_suite_sees(clone)
    assert failed(clone.data("verify", "--suite", code=1)) == ["zoo"]
    assert failed(clone.data("verify", code=1)) == ["zoo"]
    assert clone.data("verify", env={"MENDED": "1"})["passed"]
    app.ran(clone)
    assert clone.data("verify")["passed"] and "zoo" not in app.ran(clone)


def test_a_failed_check_is_not_run_again_once_its_tests_are_forbidden(clone):
    break_what_only_the_suite_sees(clone)
    clone.rolling("verify", "--suite", code=1)
    forbidding = "---\nnever-run: [tests/test_zoo.py]\n"
    clone.write({".rolling/map.md": clone.read(".rolling/map.md").replace("---\n", forbidding, 1)})
    app.ran(clone)
    clone.rolling("verify")
    assert "zoo" not in app.ran(clone)


def test_an_unfinished_suite_keeps_its_failure_and_its_flags(clone, monkeypatch, capfd):
    clone.commit("Add a slow file", {"tests/test_zoo_too.py": BARE + PADDING})
    break_what_only_the_suite_sees(clone)
    run = CheckRunner.run

    def run_until_the_last_file(self, tree, check, *args, **options):
        if "test_zoo_too" in check.line:
            raise Unfinished
        return run(self, tree, check, *args, **options)

    monkeypatch.setattr(CheckRunner, "run", run_until_the_last_file)
    monkeypatch.chdir(clone.root)
    monkeypatch.setattr(sys, "argv", ["rolling", "verify", "--suite", "--workers", "2"])
    monkeypatch.setattr(sys, "getfilesystemencoding", lambda: "utf-8")
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert tutor.main() == 1
    reply = capfd.readouterr().out
    assert "do NOT pass" in reply and "`rolling verify --suite --workers 2` to go on" in reply
    assert stored_lesson(clone)["passed"] is False


def test_a_slow_linter_that_has_failed_is_not_left_for_later(clone):
    app.create(clone)
    linter = "commands:\n  lint: '! grep -Hn TODO app/money.py'\n"
    map_text = clone.read(".rolling/map.md").replace(
        "commands:\n", f"also-verify: [lint]\n{linter}"
    )
    clone.commit("Add a linter", {".rolling/map.md": map_text})
    rebuild(clone)
    clone.write({"app/money.py": app.SOURCE["app/money.py"] + "# TODO\n"})
    clone.rolling("verify", "--suite", code=1)
    [file] = state_of(clone).rglob("check-times.json")
    file.write_text(json.dumps(dict.fromkeys(json.loads(file.read_text()), QUICK_SECONDS)))
    assert clone.data("verify", code=1)["checks"][-1]["role"] == "also-verify"
