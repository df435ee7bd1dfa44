"""One reading of a run, for the proof and for `verify`: gates, skips and ids that change."""

import json
from pathlib import Path

import pytest
from proofs import THREE, case, result
from tiny import BUGGY, FIXED, NEW_TEST, OLD_TEST, TEST, history, map_files

from rolling.exercises.proof import Check
from rolling.exercises.running.judge import Status, judge, set_deciding
from rolling.languages.results import Failure, FailureKind, Run, without_case

GATED = 'python3 -m unittest "$@" && sh gate.sh'
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest -p no:cacheprovider"


def verify(clone, files=(), **options):
    clone.write(dict(files))
    return clone.data("verify", code=None, **options)


def ran(passed=(), failed=()):
    failures = {test: Failure(FailureKind.BEHAVIOUR, "no") for test in failed}
    return Run("test", int(bool(failed)), False, "", [*passed], failures, named=True)


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("t[2026-12-31]", "t[2027-01-01]"),
        ("t[kqzv]", "t[pwma]"),
        ("a > is due on Thu Dec 31 2026 11:59 PM", "a > is due on Fri Jan 1 2027 12:00 AM"),
        ("a > is shut on Monday in February", "a > is shut on Sunday in September"),
        ("T/at_2026-12-31T23:59:59Z", "T/at_2027-01-01T00:00:00Z"),
        ("user abcdefab-1d2c-4bfa-aaaa-0123456789ab", "user 9f0c1e2d-face-4000-8b1d-ffffffffffff"),
        ("rounds -0.25", "rounds 17.5"),
    ],
)
def test_a_deciding_test_is_known_by_its_shape(then, now):
    check = Check("test", deciding=[then])
    assert judge(check, ran([now])).status is Status.PASSED
    assert judge(check, ran(["other"], [now])).failed == [then]
    assert judge(check, ran([f"another {now}"])).not_run == [then]


@pytest.mark.parametrize(
    ("test", "bare"),
    [
        ("test_a.py::test_add[1-[2]]", "test_a.py::test_add"),
        ("app/[locale]/[[...rest]]/a.test.ts > adds", "app/[locale]/[[...rest]]/a.test.ts > adds"),
        ("app/[id]/a.test.ts > adds[2]", "app/[id]/a.test.ts > adds"),
    ],
)
def test_a_folder_in_brackets_is_no_parameter(test, bare):
    assert without_case(test) == bare


def test_a_test_in_another_bracketed_folder_does_not_stand_in():
    check = Check("test", deciding=["app/[user]/a.test.ts > loads"])
    assert judge(check, ran(["app/[team]/a.test.ts > loads"])).not_run == check.deciding


def test_no_other_case_stands_in_for_one_that_was_dropped():
    check = Check("test", left_out=["t[broken 1]"])
    set_deciding(check, ["t[leap 1]"], ran(["t[leap 1]", "t[plain 1]", "u"], ["t[broken 1]"]))
    assert judge(check, ran(["t[leap 2]", "t[plain 2]"], ["t[broken 2]"])).ok
    assert judge(check, ran(["t[plain 2]", "u"], ["t[broken 2]"])).not_run == ["t[leap 1]"]
    assert not judge(check, ran(["t[plain 2]"], ["t[broken 2]", "t[leap 2]"])).ok


def cases(values):
    return (
        f"import os, uuid, pytest, calc\n@pytest.mark.parametrize('value', {values})\n"
        "def test_three(value):\n    assert calc.double(3) == 6\n"
    )


@pytest.mark.lengthy
def test_ids_with_todays_date_or_a_random_value_do_not_expire(clone):
    history(clone, fix={TEST: cases("[os.environ['DAY'], str(uuid.uuid4())]")}, command=PYTEST)
    assert clone.data("begin", env={"DAY": "2026-12-31"})["verdict"] == "proven"
    assert len(verify(clone, env={"DAY": "2027-01-01"})["checks"][0]["failed"]) == 2
    assert verify(clone, {"calc.py": FIXED}, env={"DAY": "2027-01-01"})["passed"]


@pytest.mark.lengthy
def test_a_case_whose_id_is_steady_cannot_be_swapped_for_another(clone):
    sizes = "SIZES = [1, 2]\n"
    before, fix = {"calc.py": sizes + BUGGY}, {"calc.py": sizes + FIXED, TEST: cases("calc.SIZES")}
    history(clone, before, fix, command=PYTEST).rolling("begin")
    for sizes in ("[1]", "[1, 3]"):
        data = verify(clone, {"calc.py": f"SIZES = {sizes}\n{FIXED}"})
        assert (data["passed"], data["checks"][0]["not_run"]) == (False, [f"{TEST}::test_three[2]"])


@pytest.mark.lengthy
def test_a_gate_that_fails_with_the_reference_is_excused(clone):
    history(clone, {"gate.sh": "exit 1\n"}, command=GATED)
    assert clone.data("begin")["verdict"] == "proven"
    assert verify(clone)["checks"][0]["failed"] == [THREE]
    data = verify(clone, {"calc.py": FIXED, "tests/test_mine.py": OLD_TEST})
    assert data["passed"] and all(check["gate_excused"] for check in data["checks"])


def test_a_gate_that_only_the_learner_broke_fails(clone):
    history(clone, {"gate.sh": "! grep -q unused calc.py\n"}, command=GATED).rolling("begin")
    data = verify(clone, {"calc.py": FIXED + "unused = 1\n"})
    assert (data["passed"], data["checks"][0]["status"]) == (False, "failed")


def open_ended(clone, test, scope=""):
    call = "test tests.test_calc"
    task = f"verify: {call}\nexpect-fail-on-base: verify {call}\n{scope}"
    files = {"calc.py": BUGGY, "tests/__init__.py": "", TEST: test}
    clone.commit("Begin", {**files, **map_files(task=task)})
    clone.rolling("open", "doubling")
    assert clone.data("begin")["verdict"] == "open-ended"


def test_an_open_ended_tasks_failing_test_must_come_to_pass(clone):
    open_ended(clone, NEW_TEST + case("2", "self.assertEqual(calc.double(5), 10)"))
    given = clone.read(TEST)
    skipped = given.replace("    def test_three", "    @unittest.skip('')\n    def test_three")
    for text in (skipped, OLD_TEST, given.replace("test_2", "test_3")):
        data = verify(clone, {"calc.py": FIXED, TEST: text})
        assert not data["passed"] and data["checks"][-1]["not_run"]
    assert verify(clone, {TEST: given})["passed"]


@pytest.mark.parametrize(
    ("test", "scope"), [(NEW_TEST, "scope: calc.py"), ("from calc import triple\n" + NEW_TEST, "")]
)
def test_an_open_ended_tasks_tests_are_run_as_they_stood(clone, test, scope):
    open_ended(clone, test, scope)
    assert not verify(clone, {TEST: NEW_TEST.replace(", 6)", ", 5)")})["passed"]
    assert verify(clone, {TEST: test, "calc.py": FIXED + "triple = None\n"})["passed"]


@pytest.mark.lengthy
def test_a_new_test_file_does_not_make_an_old_failure_the_learners(clone):
    red = "def test_broken():\n    assert False\n"
    history(clone, {"tests/test_other.py": red}, command=PYTEST).rolling("begin")
    more = "def test_more():\n    assert True\n"
    files = {"calc.py": FIXED, "tests/test_other.py": red + more, "tests/test_mine.py": more}
    assert verify(clone, files)["passed"]
    data = verify(clone, {"tests/test_mine.py": red})
    assert data["checks"][0]["failed"] == ["tests/test_mine.py::test_broken"]


@pytest.mark.parametrize("task", ["", "verify: test tests.test_calc"])
@pytest.mark.lengthy
def test_an_old_test_that_the_held_one_replaces_never_counts(clone, task):
    history(clone, {TEST: NEW_TEST.replace(", 6)", ", 5)")}, task=task).rolling("begin")
    data = verify(clone, {"calc.py": FIXED})
    assert data["passed"]
    assert [THREE] in [each["already_failing"] for each in data["checks"] + data["wider"]]


@pytest.mark.parametrize(
    ("name", "verdict"), [("not_installed", "could-not-run"), ("tests.gone", "reference-fails")]
)
def test_a_missing_package_is_named_and_the_commit_is_not_blamed(clone, name, verdict):
    history(clone, {"tests/test_other.py": OLD_TEST}, {TEST: f"import {name}\n{NEW_TEST}"})
    found = result(clone)
    assert found["verdict"] == verdict and name in found["reason"]


def test_a_kept_proof_is_not_used_once_git_has_dropped_part_of_it(clone):
    history(clone, later={"calc.py": FIXED + "\n\n\n\n# Later.\n"})
    assert result(clone)["start"] == "today"
    (file,) = Path(clone.data("status")["state_dir"], "tasks").glob("*.json")
    blob = clone.git("rev-parse", json.loads(file.read_text())["proof"]["tree"] + ":calc.py")
    (clone.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert clone.data("begin")["verdict"] == "proven"
    assert clone.read("calc.py").startswith(BUGGY)
