"""Wrong versions of a reference: an exercise's strength, what a pass leaves open, and hunts."""

import json
import subprocess
import sys

import pytest
from tiny import LESSON, branch_of, contents, map_files, refused

STOCK = """\
import os

from depot import audit


def overdue(orders, today):
    late = []
    for order in orders:
        if order.get("paid"):
            continue
        if today - order["due"] > 30:
            late.append(order["name"])
    audit.note(late)
    return late


def is_over(left):
    return left <= 0


def countdown(left):
    while not is_over(left):
        left -= 1
    return left


def fresh(orders):
    found = []
    for order in orders:
        if order.get("new"):
            found.append(order)
    return found


def tidy(path, dry_run):
    if dry_run:
        return "kept"
    return audit.finish(path)


def reminder(orders):
    return "Late: " + ", ".join(overdue(orders, 100))
"""
AUDIT = """\
import os

NOTES = []


def note(late):
    NOTES.append(late)


def finish(path):
    os.remove(path)
"""
# Each run logs the file that is in the working tree, as a server that reloads would read it.
TESTS = """\
import os
import unittest

from depot import stock

with open(os.environ["HOME"] + "/seen", "a") as log:
    print(repr(open("depot/stock.py").read()), file=log)


class Depot(unittest.TestCase):
    def test_a_late_order_is_named(self):
        orders = [{"name": "tea", "due": 1}, {"name": "rice", "due": 99}]
        self.assertEqual(stock.reminder(orders), "Late: tea")

    def test_a_paid_order_is_not(self):
        self.assertEqual(stock.reminder([{"name": "tea", "due": 1, "paid": 1}]), "Late: ")

    def test_the_last_step(self):
        self.assertEqual(stock.countdown(2), 0)

    def test_no_orders(self):
        self.assertEqual(stock.fresh([{"old": 1}]), [])

    def test_a_dry_run(self):
        self.assertEqual(stock.tidy("depot/audit.py", True), "kept")
"""
STOCK_FILE = "depot/stock.py"
TEST_FILE = "tests/test_depot.py"
TASK = ".rolling/tasks/three.md"


@pytest.fixture
def depot(clone, monkeypatch):
    monkeypatch.delenv("ROLLING_WRONG_RUNS")
    files = {
        ".gitignore": "__pycache__\n",
        "depot/__init__.py": "",
        STOCK_FILE: STOCK,
        "depot/audit.py": AUDIT,
        "tests/__init__.py": "",
        TEST_FILE: TESTS,
    }
    clone.commit("A depot", files | map_files(command="python3 -m unittest"))
    clone.rolling("open", "doubling")
    return clone


def versions_seen(clone):
    """Return each version of the file that was in the working tree during a run."""
    return set(map(eval, (clone.root.parent / "home/seen").read_text().splitlines()))


@pytest.mark.lengthy(oldest=True)
def test_a_pass_says_what_the_tests_leave_open_and_what_was_not_called(depot):
    reply = depot.data("begin", "--rebuild", f"{STOCK_FILE}#overdue")
    assert 0 < reply["strength"]["caught"] < reply["strength"]["tried"]
    assert "audit.note" not in reply["message"]
    assert versions_seen(depot) == {STOCK, depot.read(STOCK_FILE)}

    unsolved = depot.data("verify", code=1)
    assert (unsolved["unchecked"], unsolved["uncalled"]) == ([], [])
    depot.write({STOCK_FILE: STOCK.replace("    audit.note(late)\n", "")})
    careless = depot.data("verify")
    assert careless["uncalled"] == ["depot/audit.py#note"]
    assert "in `overdue`, `audit.note(late)` is left out" in careless["unchecked"]
    assert "`audit.note(late)` is left out" in depot.rolling("context", "done")
    depot.write({STOCK_FILE: STOCK})
    assert depot.data("verify")["uncalled"] == []


@pytest.mark.lengthy(oldest=True)
def test_a_rebuild_that_a_lazy_answer_passes_is_served_only_for_an_author(depot):
    reply = depot.data("begin", "--rebuild", f"{STOCK_FILE}#fresh", code=1)
    assert (reply["verdict"], branch_of(depot)) == ("weak", "main")

    task = f"---\nlesson: doubling\nrebuild: {STOCK_FILE}#fresh\n---\n"
    depot.commit("Choose it", {".rolling/tasks/fresh.md": task})
    report = json.loads(depot.run("rolling-map", "prove", "--task", "fresh", "--json"))
    assert report["results"][0]["unchecked"] and "fresh is weak" in report["message"]
    assert "They are weak" in depot.rolling("begin", "--task", "fresh")


@pytest.mark.lengthy
def test_a_version_that_loops_for_ever_is_cut_short_and_caught(depot):
    reply = depot.data("begin", "--rebuild", f"{STOCK_FILE}#is_over")
    assert "too few to say what a pass is worth" in reply["message"]
    strength = reply["strength"]
    assert strength["caught"] == strength["tried"] >= 3  # The first is `return False`.


IN_A_CHILD = """
    def test_in_a_child(self):
        code = "from depot import stock; assert stock.fresh([{'new': 1}])"
        __import__("subprocess").run([os.sys.executable, "-c", code], env={}, check=True)
"""
UNOBSERVED = """
    def test_unobserved(self):
        assert stock.fresh([{"new": 1}]) and "ROLLING_RECORDING" not in os.environ
"""


@pytest.mark.lengthy
@pytest.mark.parametrize("case", [IN_A_CHILD, UNOBSERVED], ids=["child", "unobserved"])
def test_tests_that_a_recorder_cannot_follow_still_prove_and_are_not_called_weak(depot, case):
    tests = TESTS.replace('stock.fresh([{"old": 1}])', "[]") + case
    task = f"---\nlesson: doubling\nrebuild: {STOCK_FILE}#fresh\nheld: {TEST_FILE}\n---\n"
    depot.commit("Choose it", {TASK: task, TEST_FILE: tests})
    reply = depot.data("begin")
    assert (reply["verdict"], reply["strength"]["tried"]) == ("proven", 0)


@pytest.mark.lengthy(oldest=True)
def test_no_guard_is_turned_on_the_way_to_a_deletion(depot):
    before = contents(depot)
    assert "may delete" in refused(depot, "begin", "--hunt", f"{STOCK_FILE}#tidy")
    assert contents(depot) == before

    task = f"---\nlesson: doubling\nrebuild: {STOCK_FILE}#tidy\n---\n"
    source = STOCK.replace('return "kept"', 'return "".join(["ke", "pt"])')
    source = source.replace("    return audit.finish", "    print(path)\n    return audit.finish")
    depot.commit("Choose it", {TASK: task, STOCK_FILE: source})
    [result] = json.loads(depot.run("rolling-map", "prove", "--json"))["results"]
    [point] = result["unchecked"]
    assert (
        "`tidy`, `return audit.finish(path)` after" in point
        and "none of those tests gets there" in point
    )
    assert depot.read("depot/audit.py") == AUDIT


@pytest.mark.lengthy(oldest=True)
def test_a_hunt_gives_the_symptom_and_never_the_place(depot):
    home = contents(depot)
    reply = depot.data("begin", "--hunt", f"{STOCK_FILE}#overdue")
    assert (reply["start"], reply["rung"], reply["function"]) == ("hunt", "debug", None)
    assert "Late: " in reply["message"] and "AssertionError" in reply["message"]
    assert "toolkit made this bug" in reply["message"]
    assert versions_seen(depot) == {STOCK} and depot.read(STOCK_FILE) != STOCK
    subprocess.run([sys.executable, "-m", "unittest"], cwd=depot.root, check=True)

    told = [
        json.dumps(reply),
        json.dumps(depot.data("verify", code=1)),
        json.dumps(depot.data("status")),
        depot.rolling("brief", "--show"),
        depot.rolling("diff"),
        depot.rolling("context", "lesson"),
        depot.rolling("context", "done"),
        depot.git("log", "--format=%D %B"),
    ]
    for text in told:
        assert "overdue" not in text and "stock.py" not in text
    depot.write({"depot/audit.py": AUDIT + "# Is it here?\n"})
    assert "scope" not in depot.rolling("diff")

    depot.write({STOCK_FILE: STOCK, "depot/audit.py": AUDIT})
    assert depot.data("verify")["passed"]
    depot.rolling("close")
    assert (branch_of(depot), contents(depot)) == ("main", home)


@pytest.mark.lengthy
def test_the_last_build_is_of_the_start_when_a_wrong_version_is_the_old_bug(clone, monkeypatch):
    monkeypatch.delenv("ROLLING_WRONG_RUNS")
    source = "def double(n):\n    if n {} 3:\n        return 1\n    return 0\n"
    tests = "import unittest, calc\n\nclass T(unittest.TestCase):\n"
    case = "    def test_{0}(self):\n        assert calc.double({0}) == {1}\n"
    tests += case.format(0, 0)
    files = {"calc.py": source.format(">"), "tests/__init__.py": "", "tests/test_calc.py": tests}
    clone.commit("Begin", {".gitignore": "__pycache__\nbuilt.txt\n"} | files)
    fixed = {"calc.py": source.format(">="), "tests/test_calc.py": tests + case.format(3, 1)}
    fix = clone.commit("Fix the bound", fixed)
    clone.commit("Map", map_files(fix=fix, command="cp calc.py built.txt && python3 -m unittest"))
    clone.rolling("open", "doubling")
    assert clone.data("begin")["strength"]["tried"]
    assert clone.read("built.txt") == clone.read("calc.py") == source.format(">")


CHARGE = """

def {name}(days, is_member, is_holiday):
    amount = 0
    if days > 3:
        amount += days - 3
    if is_member:
        amount -= 1
    if is_holiday:
        amount *= 2
    return amount
"""
NO_CHARGE = "\n\ndef {name}(days, is_member, is_holiday):\n    return 0\n"
CHARGE_TESTS = {
    "fee": "assert [stock.fee(9, 0, 0), stock.fee(9, 1, 1), stock.fee(1, 0, 0)] == [6, 10, 0]",
    "fine": "assert stock.fine(9, 0, 0) != 0",
}


@pytest.mark.lengthy
def test_of_two_real_changes_the_one_with_stronger_tests_comes_first(depot):
    stubs = "".join(NO_CHARGE.format(name=name) for name in CHARGE_TESTS)
    lesson = depot.read(LESSON).replace("calc.py#double", STOCK_FILE)
    depot.commit("Begin charges", {STOCK_FILE: STOCK + stubs, LESSON: lesson, TASK: None})
    commits = {}
    for name, case in CHARGE_TESTS.items():
        old, new = NO_CHARGE.format(name=name), CHARGE.format(name=name)
        files = {
            STOCK_FILE: depot.read(STOCK_FILE).replace(old, new),
            TEST_FILE: depot.read(TEST_FILE) + f"\n    def test_{name}(self):\n        {case}\n",
        }
        commits[name] = depot.commit(f"Fix the late {name}", files)
    mined = json.loads(depot.run("rolling-map", "mine", STOCK_FILE, "--json"))["candidates"]
    assert commits["fine"][:7] in json.dumps(mined[0])
    assert commits["fee"].startswith(depot.data("begin")["task"])
