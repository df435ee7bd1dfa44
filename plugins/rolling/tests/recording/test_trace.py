"""`rolling trace`, and the stored recording behind it."""

import time
from dataclasses import replace

import app
import pytest
from tiny import picture, refused

from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.languages.recorders import Detail
from rolling.recording.model import RecordedFile
from rolling.recording.reach import Reach
from rolling.recording.store import is_fresh
from rolling.recording.working_files import WorkingFiles

TOTAL = "app/money.py#total"


def steps(data):
    return [(call["depth"], call["function"].partition("#")[2]) for call in data["calls"]]


def reach_of(clone):
    return Reach(Codebase(Repo.find(clone.root)), None)


def test_a_function_has_its_tests_most_direct_first_and_the_calls_of_the_first(clone):
    before = picture(app.create(clone))
    data = clone.data("trace", "--function", "app/money.py#price")
    assert data["tests"] == ["tests.test_money.Case.test_total", "tests.test_site.Case.test_buying"]
    assert data["recorded"] == "calls"
    assert data["calls"] == [
        {"function": TOTAL, "depth": 0, "args": {"items": "['tea', 'rice']"}, "returns": "7"},
        {
            "function": "app/money.py#price",
            "depth": 1,
            "args": {"item": "'tea'"},
            "returns": "3",
            "times": 2,
        },
    ]
    assert picture(clone) == before
    text = clone.rolling("trace", "--function", "app/money.py#price")
    assert (
        "-> 3  x2 (later -> 4)  app/money.py:10" in text
        and "`discounted` (app/money.py:14)" in text
    )


def test_a_function_that_no_test_reaches_is_said_to_be_so_only_once_all_are_recorded(clone):
    app.create(clone, app.LONG)
    said = clone.rolling("trace", "--function", "app/money.py#discounted")
    assert "No test was seen to reach" in said and "--all" in said
    assert "zoo" not in app.ran(clone)
    data = clone.data("trace", "--all")
    assert (data["tests"], data["functions"], data["unfinished"]) == (6, 10, False)
    assert "No test reaches" in clone.rolling("trace", "--function", "app/money.py#discounted")
    assert clone.data("trace", "--function", "app/money.py#discounted")["tests"] == []


@pytest.mark.parametrize(
    "command, name",
    [
        ("python3 -m unittest", "tests.test_site.Case.test_lateness"),
        ("python3 -m unittest", "tests/test_site.py::test_lateness"),
        ("python3 -m pytest", "tests/test_site.py::Case::test_lateness"),
        ("python3 -m pytest", "test_lateness"),
    ],
)
def test_one_test_is_run_alone_however_it_is_named(clone, command, name):
    data = app.create(clone, command=command).data("trace", "--test", name)
    assert steps(data) == [
        (0, "Middleware.__call__"),
        (1, "audit"),
        (1, "deadline_view"),
        (2, "handle_missed_deadline"),
        (3, "grace"),
        (3, "page"),
    ]
    assert app.ran(clone) == ["lateness"]


def test_a_question_gets_the_flow_behind_the_middleware_and_leaves_the_long_suite_unrun(clone):
    data = app.create(clone, app.LONG).data("trace", "--about", "What if a deadline is missed?")
    assert data["flows"] == [
        {
            "entry": "app/views.py#deadline_view",
            "functions": [
                "app/views.py#deadline_view",
                "app/alerts.py#handle_missed_deadline",
                "app/alerts.py#grace",
                "app/alerts.py#page",
            ],
            "test": "tests.test_site.Case.test_lateness",
        }
    ]
    assert "zoo" not in app.ran(clone)
    assert clone.data("trace", "--about", "what is it")["flows"] == []


def test_the_best_fit_for_a_question_comes_first_even_if_no_test_reaches_it(clone):
    untested = "def waive_missed_deadline_penalty(order):\n    order.penalty = 0\n"
    app.create(clone, {"app/penalties.py": untested})
    reply = clone.rolling("trace", "--about", "Who can waive the penalty for a missed deadline?")
    assert reply.index("waive_missed_deadline_penalty") < reply.index("deadline_view")


def test_the_file_with_the_most_tests_of_a_function_comes_first(clone):
    heading = "import unittest\nfrom app import fees\n\nclass Case(unittest.TestCase):\n"
    case = "    def test_{}(self):\n        assert fees.late_fee(2)\n"
    files = {
        "app/fees.py": "def late_fee(days):\n    return days * 5\n",
        "tests/test_a_login.py": heading + case.format("in_passing"),
        "tests/test_lateness.py": heading + case.format("one") + case.format("two"),
    }
    app.create(clone, files).rolling("trace", "--all")
    tests = clone.data("trace", "--function", "app/fees.py#late_fee")["tests"]
    assert tests[-1] == "tests.test_a_login.Case.test_in_passing" and len(tests) == 3


def test_a_record_is_fresh_until_a_file_changes_or_its_problem_is_old(clone):
    clone.write({"a.py": "A = 1\n", "b.py": "B = 1\n"})
    digests = {path: WorkingFiles(clone.root).digest(path) for path in ("a.py", "b.py")}
    record = RecordedFile(
        path="a.py",
        detail=Detail.CALLS,
        test_count=1,
        seconds=1,
        start_seconds=1,
        functions={},
        fixtures=[],
        startup=[],
        digests=digests,
        problem="",
        made_at=0,
        stopped_after=0,
        size=1,
    )
    failed = replace(record, problem="It failed.")
    assert is_fresh(record, WorkingFiles(clone.root))
    assert is_fresh(replace(failed, made_at=time.time()), WorkingFiles(clone.root))
    assert not is_fresh(failed, WorkingFiles(clone.root))
    clone.write({"b.py": "B = 2\n"})
    assert not is_fresh(record, WorkingFiles(clone.root))
    assert is_fresh(record, WorkingFiles(clone.root), apart_from=["b.py"])


def test_only_what_a_change_makes_stale_is_recorded_again(clone):
    app.create(clone).rolling("trace", "--all")
    app.ran(clone)
    clone.write({"README.md": "Hello\n"})
    clone.rolling("trace", "--all")
    assert app.ran(clone) == []
    clone.write({"app/alerts.py": clone.read("app/alerts.py").replace("grace()", "leeway()")})
    assert clone.data("trace", "--function", "app/alerts.py#leeway")["tests"]
    assert app.ran(clone) == ["buying", "lateness", "lateness"]


def test_a_damaged_record_is_made_again_and_the_oldest_go_when_space_runs_out(clone):
    app.create(clone).rolling("trace", "--all")
    first, second = sorted((clone.root.parent / "home").rglob("recording/*.jsonl"))
    first.write_text(first.read_text()[:40])
    assert clone.data("trace", "--all")["tests"] == 5
    recording = reach_of(clone).recording
    recording.trim(most_bytes=first.stat().st_size)
    assert (first.exists(), second.exists(), len(recording.files)) == (True, False, 1)


def test_tests_that_are_never_run_are_never_recorded(clone):
    app.create(clone, settings="never-run: [tests/test_site.py]\n")
    assert clone.data("trace", "--all")["tests"] == 3
    assert "never run" in refused(clone, "trace", "--test", "tests/test_site.py::test_buying")
    assert sorted(app.ran(clone)) == ["balance", "nothing", "total"]


def test_a_command_that_shuts_the_recorder_out_gives_a_guess_and_runs_nothing(clone):
    app.create(clone, command="python3 -I -m unittest")
    data = clone.data("trace", "--function", TOTAL)
    assert (data["recorded"], data["tests"][0], data["calls"]) == (
        "guess",
        "tests/test_money.py",
        [],
    )
    assert "a guess" in clone.rolling("trace", "--function", TOTAL)
    assert clone.data("trace", "--about", "missed deadline")["recorded"] == "guess"
    assert app.ran(clone) == []


def test_a_file_that_does_not_load_is_named_and_keeps_no_test_from_being_claimed_absent(clone):
    broken = {"tests/test_broken.py": "import absent\n" + app.test_file(it="money.discounted(1)")}
    said = app.create(clone, broken).rolling("trace", "--function", "app/money.py#discounted")
    assert "No test reaches" not in said and "tests/test_broken.py" in said and "absent" in said


def test_during_an_exercise_nothing_of_the_reference_is_shown(clone):
    app.create(clone).rolling("trace", "--all")
    clone.rolling("open", "doubling")
    clone.rolling("begin", "--rebuild", "app/alerts.py#handle_missed_deadline")
    about = clone.data("trace", "--about", "missed deadline")
    called = clone.data("trace", "--function", "app/alerts.py#handle_missed_deadline")
    assert about["flows"][0]["functions"][-1] == "app/alerts.py#handle_missed_deadline"
    assert steps(called)[-1] == (2, "handle_missed_deadline") and called["calls"][-1]["raises"]


@pytest.mark.lengthy
def test_a_slice_that_does_not_fit_is_halved_and_a_file_that_never_will_is_named(clone):
    hanging = {"tests/test_slow.py": app.test_file(slow="__import__('time').sleep(60)")}
    said = app.create(clone, hanging).rolling("trace", "--all", "--timeout", "3")
    assert "5 tests" in said and "tests/test_slow.py, it was stopped" in said
    app.ran(clone)
    clone.rolling("trace", "--all", "--timeout", "3")
    assert app.ran(clone) == []


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ((), "nothing to trace"),
        (("--function", "total"), "PATH#NAME"),
        (("--function", "app/mony.py#total"), "app/money.py"),
        (("--function", "app/money.py#totl"), "`total`"),
        (("--function", "tests/test_money.py#Case.setUp"), "--test"),
        (("--test", "test_absent"), "No test file has"),
        (("--test", "tests/test_money.py::test_totl"), "test_total"),
        (("--about", "x" * 3000), "longer than"),
        (("--all", "--workers", "many"), "number of workers"),
    ],
)
def test_bad_input_is_refused_with_its_cause(clone, arguments, cause):
    assert cause in refused(app.create(clone), "trace", *arguments)


def test_a_function_is_cited_by_the_line_of_its_name(clone):
    source = '"""One.\n\nTwo.\n"""\n\n\n@route(\n    "pay",\n)\n@pay.setter\ndef pay():\n    pass\n'
    clone.write({"shop.py": source})
    assert WorkingFiles(clone.root).line("shop.py#pay") == 11


def test_of_a_slow_file_only_the_tests_that_fit_the_question_are_run(clone):
    others = [f"\n    def test_other{number}(self):\n        pass\n" for number in range(2500)]
    slow = app.TESTS["tests/test_money.py"] + "".join(others)
    app.create(clone, {"tests/test_money.py": slow, "tests/test_site.py": ""})
    data = clone.data("trace", "--function", "app/money.py#opening_balance")
    assert (data["tests"], data["unrecorded"]) == (["tests.test_money.Case.test_balance"], 1)
    assert app.ran(clone) == ["balance", "balance"]

    for expected in (["nothing", "total"], []):
        [flow] = clone.data("trace", "--about", "the total")["flows"]
        assert (flow["entry"], app.ran(clone)) == (TOTAL, expected)
    assert clone.data("trace", "--test", "tests/test_money.py::Wrong::test_total")["calls"]
    clone.rolling("trace", "--function", "app/money.py#opening_balance")
    assert app.ran(clone) == ["total", "balance"]
