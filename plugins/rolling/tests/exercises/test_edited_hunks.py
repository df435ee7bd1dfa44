"""Undoing a change in a file that has been touched up since."""

import textwrap

import pytest
from tiny import BUGGY, FIXED, NEW_CASE, OLD_TEST, TEST, history

from rolling.exercises.proof import NoProof
from rolling.exercises.starts.edited_hunks import undo_edited_hunks
from rolling.exercises.starts.today import Today
from rolling.git.repo import Repo
from rolling.git.trees import Conflict
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task

BEFORE = "def total(lines):\n    amount = sum(lines)\n    return amount\n"
GUARD = "    if amount < 0:\n        raise ValueError('a total is never negative')\n"
AFTER = BEFORE.replace("    return", f"{GUARD}    return")


def undone(today):
    return undo_edited_hunks(today.encode(), AFTER.encode(), BEFORE.encode()).decode()


def test_later_edits_beside_the_hunk_are_kept():
    def edited(text):
        return text.replace("sum(lines)", "sum(lines, 0)").replace("n amount", "n round(amount)")

    assert undone(edited(AFTER)) == edited(BEFORE)


def test_a_hunk_that_was_reformatted_is_taken_out():
    wrapped = AFTER.replace("('a", '(\n            "a').replace("')", '"\n        )')
    assert undone(wrapped) == BEFORE


@pytest.mark.parametrize(
    "later",
    [
        "    if amount < 0:\n        amount = carry_over(amount, account)\n",
        GUARD.replace(
            "        raise", "        log.warn(amount, lines, user, when)\n        raise"
        ),
        textwrap.indent(GUARD, "    "),
    ],
    ids=["rewritten", "grown", "indented"],
)
def test_a_hunk_that_now_does_something_else_is_a_conflict(later):
    with pytest.raises(Conflict):
        undone(AFTER.replace(GUARD, later))


def red_files(clone, *paths):
    repo = Codebase(Repo.find(clone.root))
    start = Today().build(repo, Task("t", "doubling", fix=clone.fix), repo.head())
    return [clone.git("show", f"{start.red}:{path}") + "\n" for path in paths]


@pytest.mark.lengthy(oldest=True)
def test_a_file_that_the_tests_do_not_run_may_stay_as_it_is(clone):
    later = {"look.css": "main { margin: 0 }\n"}
    history(clone, {"look.css": "a { top: 1 }\n"}, {"look.css": "b { left: 2 }\n"}, later)
    assert red_files(clone, "calc.py", "look.css") == [BUGGY, later["look.css"]]


def test_all_code_in_the_tests_language_must_be_undone(clone):
    history(clone, {"b.py": "A = 1\n"}, {"b.py": "B = 2\n"}, {"b.py": "C = 3\n"})
    with pytest.raises(NoProof, match=r"b\.py has changed too much"):
        red_files(clone)


def test_an_import_that_was_rewritten_goes_with_the_code_that_used_it(clone):
    body = "\n\ndef run(n):\n    start(n)\n{}    return stop(n)\n"
    before = "from steps import start, stop\n" + body.format("")
    after = "from audit import note\nfrom steps import start, stop\n" + body.format("    note(n)\n")
    today = "from core.all.steps import note, start, stop\n" + body.format("    note(n)\n")
    history(clone, {"b.py": before}, {"b.py": after}, {"b.py": today, "calc.py": FIXED})
    assert red_files(clone, "b.py") == [before.replace("from steps", "from core.all.steps")]


@pytest.mark.lengthy
@pytest.mark.parametrize(("parameters", "start"), [("a, b", "today"), ("a, b, c", "then")])
def test_old_lines_that_no_longer_fit_give_no_start_in_todays_code(clone, parameters, start):
    source = "import sums\n\n\ndef double(n):\n    return {}\n"
    helper = "def add({}):\n    return a + b\n"
    case = "\n    def test_{}(self):\n        assert calc.double(2) == 4\n"
    tests = OLD_TEST + "".join(map(case.format, "abc"))
    before = {"calc.py": source.format("sums.add(n, 2)"), "sums.py": helper.format("a, b")}
    fix = {"calc.py": source.format("n * 2"), TEST: tests + NEW_CASE}
    edited_tests = fix[TEST].replace("(self):", "(self) -> None:")
    later = {"sums.py": helper.format(parameters), TEST: edited_tests}
    history(clone, {**before, TEST: tests}, fix, later)
    assert clone.data("begin")["start"] == start
