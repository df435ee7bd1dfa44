"""Proofs and `verify` run only the tests that can matter, and none that is known not to fit."""

import json
from collections import Counter

import app
import pytest
from frozen import state_of

from rolling.exercises.verifying import changed_code
from rolling.git import trees
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase

pytestmark = pytest.mark.lengthy

TOTAL = "app/money.py#total"
SLEEP = "__import__('time').sleep({})"


def rebuilding(clone, function=TOTAL, more=(), **options):
    app.create(clone, **options).rolling("trace", "--all")
    clone.commit("Add tests", more)
    clone.rolling("open", "doubling")
    app.ran(clone)
    return clone.data("begin", "--rebuild", function)


def roles(data):
    return [each["role"] for each in data["checks"] + data["wider"]]


@pytest.mark.parametrize("command", ["python3 -m unittest", "python3 -m pytest"])
def test_a_rebuild_is_proven_in_four_runs_of_the_tests_that_reach_it_and_checked_in_one(
    clone, command
):
    assert rebuilding(clone, more=app.LONG, command=command)["verdict"] == "proven"
    assert Counter(app.ran(clone)) == {"total": 4, "nothing": 4, "buying": 4}
    clone.write({"app/money.py": app.SOURCE["app/money.py"]})
    data = clone.data("verify")
    assert data["passed"] and sorted(app.ran(clone)) == ["buying", "nothing", "total"]
    [left] = data["not_run"]
    assert left["role"] == "suite" and "--suite" in left["reason"]

    assert clone.data("verify", "--suite")["not_run"] == []
    assert Counter(app.ran(clone))["total"] == 1  # in the suite, and not again by itself


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_resumed_proof_looks_for_no_more_tests(clone, is_resumed):
    price = "app/money.py#price"  # The recorded tests reach it only through others.
    app.create(clone).rolling("trace", "--all")
    direct = {"tests/test_price.py": app.test_file(price="assert money.price('') == 0")}
    clone.commit("Add tests", app.LONG | direct)
    clone.rolling("open", "doubling")
    if is_resumed:
        unfinished_call = {"runs": {}, "last": [], "began": 0, "searched": [price]}
        (state_of(clone) / "worktrees/main/runs.json").write_text(json.dumps(unfinished_call))
    clone.data("begin", "--rebuild", price)
    assert ("price" in app.ran(clone)) != is_resumed


def test_a_change_to_another_function_is_caught_by_the_one_test_that_reaches_it(clone):
    rebuilding(clone, more=app.LONG)
    app.ran(clone)
    alerts = clone.read("app/alerts.py").replace("return 5", "return 50")
    clone.write({"app/money.py": app.SOURCE["app/money.py"], "app/alerts.py": alerts})
    data = clone.data("verify", code=1)
    assert [(each["role"], each["failed"]) for each in data["wider"]] == [
        ("related", ["tests.test_site.Case.test_lateness"])
    ]
    assert not {"balance", "zoo"}.intersection(app.ran(clone))


def test_a_change_outside_any_function_runs_all_that_reach_its_file(clone):
    rebuilding(clone, more=app.LONG)
    app.ran(clone)
    clone.write({"app/money.py": "RATE = 2\n" + app.SOURCE["app/money.py"]})
    assert clone.data("verify")["passed"]
    assert sorted(app.ran(clone)) == ["balance", "buying", "nothing", "total"]


def test_a_test_that_passes_only_beside_its_neighbours_is_run_with_its_file(clone):
    tests = app.test_file(a="Case.ready = True", b="assert self.ready and not money.discounted(10)")
    begun = rebuilding(clone, "app/money.py#discounted", {"tests/test_pair.py": tests})
    assert begun["verdict"] == "proven"
    clone.write({"app/money.py": app.SOURCE["app/money.py"]})
    assert clone.data("verify")["checks"][0]["tests_passed"] == 2


def test_a_related_test_that_needs_its_neighbours_still_catches_a_break(clone):
    tests = app.test_file(a="Case.ready = True", b="assert self.ready and not money.discounted(10)")
    app.create(clone, {**app.LONG, "tests/test_pair.py": tests})
    clone.rolling("trace", "--function", "app/money.py#discounted")
    clone.rolling("ticket", "--title", "Change the discount", "--path", "app/alerts.py")
    clone.write({"app/money.py": clone.read("app/money.py").replace("- 10", "- 20")})
    data = clone.data("verify", code=1)
    assert data["wider"][0]["failed"] == ["tests.test_pair.Case.test_b"]


def test_a_real_change_is_proven_by_the_tests_that_it_brought(clone):
    app.create(clone)
    tests = clone.read("tests/test_money.py") + "\n    def test_gift(self):\n"
    tests += '        self.assertEqual(money.price("gift"), 0)\n'
    money = clone.read("app/money.py").replace("len(item)", '0 if item == "gift" else len(item)')
    fix = clone.commit("Make gifts free", {"app/money.py": money, "tests/test_money.py": tests})
    clone.rolling("open", "doubling")
    assert clone.data("begin", "--fix", fix)["verdict"] == "proven"
    assert Counter(app.ran(clone)) == {"gift": 4}


def test_old_code_is_proven_by_the_new_test_alone_though_its_file_was_renamed_since(clone):
    app.create(clone)
    tests = clone.read("tests/test_money.py") + "\n    def test_gift(self):\n"
    tests += '        self.assertEqual(money.price("gift"), 0)\n'
    money = clone.read("app/money.py").replace("len(item)", '0 if item == "gift" else len(item)')
    fix = clone.commit("Make gifts free", {"app/money.py": money, "tests/test_money.py": tests})
    clone.git("mv", "tests/test_money.py", "tests/test_prices.py")
    rewritten = money.replace('0 if item == "gift" else len(item)', "FREE.get(item, len(item))")
    clone.commit("Rewrite", {"app/money.py": rewritten + '\n\nFREE = {"gift": 0}\n'})
    clone.rolling("open", "doubling")
    assert clone.data("begin", "--fix", fix)["start"] == "then"
    assert set(app.ran(clone)) == {"gift"}


def test_in_a_slow_file_only_the_learners_new_test_is_run_without_their_change(clone):
    padded = app.TESTS["tests/test_money.py"].replace("import os\n", "import os\n" + "#\n" * 20_000)
    app.create(clone, {"tests/test_money.py": padded})
    clone.rolling("ticket", "--title", "Free gifts", "--path", "app/money.py")
    new_test = '\n    def test_gift(self):\n        self.assertEqual(money.price("gift"), 0)\n'
    money = clone.read("app/money.py").replace("len(item)", '0 if item == "gift" else len(item)')
    clone.write({"app/money.py": money, "tests/test_money.py": padded + new_test})
    assert clone.data("verify")["own_tests"] == "proven"
    runs = Counter(app.ran(clone))
    assert runs["gift"] - runs["total"] == 3  # once with their change, and twice without


def test_the_skills_own_review_is_not_repeated_by_the_tutor_but_a_new_review_is(clone):
    rebuilding(clone)
    clone.write({"app/money.py": app.SOURCE["app/money.py"]})
    app.ran(clone)
    clone.rolling("context", "done")
    first = app.ran(clone)
    assert "total" in first and clone.data("verify")["passed"] and app.ran(clone) == []
    clone.rolling("verify")
    assert app.ran(clone) == first


def test_few_tests_run_in_one_process_and_many_as_the_project_runs_them(clone):
    rebuilding(clone, more=app.LONG, command="python3 -m pytest -n 2")
    clone.write({"app/money.py": app.SOURCE["app/money.py"]})
    data = clone.data("verify", "--suite")
    assert "-n0" in data["checks"][0]["command"]
    [large] = [each["command"] for each in data["wider"] if "test_zoo" in each["command"]]
    assert "-n0" not in large


def test_a_personal_map_keeps_a_raised_limit_and_its_workers(clone):
    clone.commit("An application", {".gitignore": "__pycache__\n", **app.SOURCE, **app.TESTS})
    clone.rolling("draft")
    clone.rolling("trace", "--all", "--timeout", "20")
    clone.rolling("trace", "--all", "--timeout", "200", "--workers", "3")
    clone.rolling("trace", "--all", "--timeout", "300")
    [map_file] = (clone.root.parent / "home").rglob("map/map.md")
    kept = [
        line for line in map_file.read_text().split("\n") if line.startswith(("timeout", "workers"))
    ]
    assert sorted(kept) == ["timeout: 300", "workers: 3"]
    assert "notices" not in clone.data("trace", "--all")


def test_what_was_too_slow_is_not_started_again_until_there_is_more_time(clone):
    slow = {
        "tests/test_money.py": app.test_file(total=SLEEP.format(3) + "; assert money.total(['a'])")
    }
    app.create(clone, slow | {"tests/test_site.py": ""}, settings="timeout: 2\n")
    clone.rolling("open", "doubling")
    assert clone.data("begin", "--rebuild", TOTAL, code=1)["verdict"] == "timed-out"
    assert app.ran(clone) == ["total"]
    assert "--timeout" in clone.rolling("begin", "--rebuild", "app/money.py#price", code=1)
    assert app.ran(clone) == []
    assert clone.data("begin", "--rebuild", TOTAL, "--timeout", "30")["verdict"] == "proven"


def test_a_review_is_repeated_once_a_file_outside_its_tree_has_changed(clone):
    rebuilding(clone, more={".gitignore": "__pycache__\n.env\n"})
    clone.write({"app/money.py": app.SOURCE["app/money.py"], ".env": "DOOR=open\n"})
    app.ran(clone)
    clone.rolling("context", "done")
    first = app.ran(clone)
    clone.write({".env": "DOOR=ajar\n"})
    assert clone.data("verify")["passed"] and app.ran(clone) == first


# Only the three most direct files decide a rebuild, so the one that goes through the site does not.
DIRECT = {
    f"tests/test_direct_{name}.py": app.test_file(direct="assert money.total(['a']) == 1")
    for name in "abc"
}


def test_a_rebuild_that_still_fails_as_its_stub_did_in_a_further_test_does_not_pass(clone):
    large = app.test_file(large="assert web.Middleware()('checkout', ['x' * 200]) == 190")
    app.create(clone, {**DIRECT, "tests/test_large.py": large}).rolling("open", "doubling")
    clone.rolling("begin", "--rebuild", TOTAL)
    [stub] = [line.strip() for line in clone.read("app/money.py").split("\n") if "raise" in line]
    clone.rolling("trace", "--all")
    partial = app.SOURCE["app/money.py"].replace("return discounted(amount)", stub)
    clone.write({"app/money.py": partial})
    data = clone.data("verify", code=1)
    assert data["wider"][-1]["failed"] == ["tests.test_large.Case.test_large"]


def test_a_test_that_fails_today_is_not_held_against_a_right_rebuild(clone):
    broken = app.test_file(broken="assert money.total(['tea']) == 4")
    app.create(clone, {"tests/test_broken.py": broken}).rolling("open", "doubling")
    clone.rolling("begin", "--rebuild", TOTAL)
    clone.write({"app/money.py": app.SOURCE["app/money.py"]})
    assert clone.data("verify")["passed"]


@pytest.mark.parametrize("first", [["trace", "--all"], ["status"]])
def test_a_change_that_hangs_a_related_test_is_not_taken_for_a_slow_test(clone, first):
    app.create(clone, settings="timeout: 6\n").rolling("trace", "--all")
    clone.rolling("ticket", "--title", "Be patient", "--path", "app/alerts.py")
    alerts = clone.read("app/alerts.py").replace("return 5", SLEEP.format(600))
    clone.write({"app/alerts.py": alerts})
    clone.rolling(*first)
    data = clone.data("verify", code=1)
    assert [each["status"] for each in data["wider"]] == ["timed-out"]


@pytest.mark.parametrize(
    ("new_import", "functions"),
    [("from a import x, y", ["f"]), ("from b import x", ["f", "g"])],
)
def test_a_changed_import_counts_for_the_functions_that_use_it(clone, new_import, functions):
    text = "{}\n\ndef f():\n    return {}\n\ndef g():\n    return x\n\ndef h():\n    pass\n"
    clone.commit("Before", {"m.py": text.format("from a import x", 1)})
    clone.commit("After", {"m.py": text.format(new_import, 2)})
    repo = Codebase(Repo.find(clone.root))
    places = changed_code.places(repo, trees.changes(repo, "HEAD~", "HEAD"))
    assert places == [f"m.py#{name}" for name in functions]


def test_workers_are_not_asked_of_a_pytest_that_has_none(clone):
    app.create(clone, app.LONG, command="python3 -m pytest -p no:xdist")
    assert clone.data("trace", "--all", "--workers", "2")["tests"] == 6
