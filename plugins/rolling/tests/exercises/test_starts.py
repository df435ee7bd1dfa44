"""What a learner is given: the fix undone, and no trace of it."""

import pytest
from proofs import THREE, TRIPLE, case, outcome, padded, result
from tiny import BUGGY, FIXED, NEW_TEST, OLD_TEST, TEST, by_shell, history

from rolling.exercises.starts.today import Today
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.maps.model import Task


def test_a_today_start_holds_no_trace_of_the_answer(clone):
    log = "# Changes\n\n{}- Began.\n"
    entry = "- Double multiplies.\n"
    history(
        clone,
        before={"CHANGES.md": log.format("")},
        fix={"CHANGES.md": log.format(entry), "docs/double.md": "It multiplies.\n"},
        later={"CHANGES.md": log.format("- Later.\n" + entry), "later.py": "LATER = 1\n"},
    )
    found = result(clone)
    assert (found["verdict"], found["start"], found["tests"]) == ("proven", "today", [THREE])
    assert (found["held"], found["scope"]) == ([TEST], ["calc.py", TEST])
    assert found["checks"] == ["python3 -m unittest tests.test_calc '-k*CalcTest.test_three'"]
    clone.rolling("begin")
    assert (clone.read("calc.py"), clone.read(TEST)) == (BUGGY, OLD_TEST)
    assert (clone.read("CHANGES.md"), clone.read("later.py")) == (
        log.format("- Later.\n"),
        "LATER = 1\n",
    )
    assert not (clone.root / "docs").exists()
    assert clone.git("log", "--format=%an: %s").split("\n") == [
        "Rolling Start: Start an exercise: Doubling",
        "Learner: Begin",
    ]
    patches = clone.git("log", "-p", "--", ".", ":!.rolling")
    assert not any(answer in patches for answer in ("n * 2", "test_three", "ultipl"))


def test_a_changelog_entry_is_found_in_another_format(clone):
    entry = "-   ``double`` now multiplies its argument by two,\n    as promised. :issue:`7`\n"
    kept = "- Triple is coming in a later release.\n"
    today = (
        kept + "- `double` now multiplies its argument\n  by two, as promised. {issue}`7` (#9)\n"
    )
    later = {"CHANGES.rst": None, "CHANGES.md": today}
    by_shell(clone, before={"CHANGES.rst": ""}, fix={"CHANGES.rst": entry}, later=later)
    clone.rolling("begin")
    assert clone.read("CHANGES.md") == kept


def test_a_fix_is_undone_in_code_that_has_moved(clone):
    other = "".join(f"N{n} = {n}\n" for n in range(30))
    before, fix = ({"calc.py": padded(code) + other} for code in (BUGGY, FIXED))
    by_shell(clone, before=before, fix=fix, later={"calc.py": other + padded(FIXED)})
    assert clone.data("begin")["start"] == "today"
    assert clone.read("calc.py") == other + padded(BUGGY)


def test_a_then_start_carries_todays_map_and_settings(clone):
    old = {".claude/old.json": "{}", "CLAUDE.md": "Old\n"}
    new = {".claude/old.json": None, "CLAUDE.md": "New\n", ".mcp.json": "{}", "later.py": ""}
    by_shell(clone, before=old, later=new, start="then")
    assert clone.data("begin")["start"] == "then"
    assert clone.git("rev-parse", "HEAD^") == clone.git("rev-parse", clone.fix + "^")
    changed = clone.git("diff", "--name-status", "--no-renames", "HEAD^", "--", ":!.rolling")
    assert changed.split() == ["D", ".claude/old.json", "A", ".mcp.json", "M", "CLAUDE.md"]
    assert clone.git("diff", "main", "--", ".rolling") == ""


def test_renamed_files_are_followed(clone):
    moved = {"calc.py": None, "calc/__init__.py": FIXED, TEST: None, "tests/test_sums.py": NEW_TEST}
    history(clone, later=moved)
    assert clone.data("begin")["start"] == "today"
    assert (clone.read("calc/__init__.py"), clone.read("tests/test_sums.py")) == (BUGGY, OLD_TEST)


def test_test_hunks_that_do_not_reverse_are_cut_out_by_name(clone):
    later = case("zero_is_a_number", "self.assertIsInstance(calc.double(0), int)")
    history(clone, later={TEST: NEW_TEST.replace("(3), 6", "(30), 60") + later})
    assert clone.data("begin")["start"] == "today"
    assert clone.read(TEST) == OLD_TEST + later


def test_an_old_test_that_no_longer_passes_is_not_brought_back(clone):
    stale = case("stale", "self.assertFalse(hasattr(calc, 'LATER'))")
    later = {"calc.py": padded(FIXED) + "LATER = 1\n"}
    history(
        clone, {"calc.py": padded(BUGGY), TEST: OLD_TEST + stale}, {"calc.py": padded(FIXED)}, later
    )
    assert clone.data("begin")["start"] == "today"
    assert clone.read(TEST) == OLD_TEST


def test_the_better_verdict_stands(clone):
    """Today's test has come to need a name, which the fix's own did not."""
    later = OLD_TEST + case("three", "self.assertEqual(calc.triple(3), 9)")
    history(clone, fix={"calc.py": FIXED + TRIPLE}, later={TEST: later})
    assert outcome(clone) == ("proven", "then")


@pytest.mark.parametrize(
    ("added", "later"),
    [
        pytest.param(
            "if True:\n    pass\n",
            {"calc.py": "if True:\n    pass\n" + padded(FIXED).replace("# few", "    pass", 1)},
            id="it does not parse",
        ),
        pytest.param(
            TRIPLE, {"report.py": "from calc import triple\n"}, id="another file needs the fix"
        ),
        pytest.param(
            "import math\n",
            {
                "calc.py": f"import math\n{padded(FIXED)}def pi():\n    return math.pi\n",
                TEST: OLD_TEST + case("pi", "self.assertGreater(calc.pi(), 3)"),
            },
            id="later code needs its import",
        ),
    ],
)
@pytest.mark.lengthy
def test_a_today_start_that_undoing_would_break_is_no_proof(clone, added, later):
    history(clone, {"calc.py": padded(BUGGY)}, {"calc.py": added + padded(FIXED)}, later)
    repo = Codebase(Repo.find(clone.root))
    undone = Today().build(repo, Task("", "", fix=clone.fix), "HEAD")
    assert BUGGY in clone.git("show", f"{undone.red}:calc.py")
    assert outcome(clone) == ("proven", "then")


def test_a_common_word_or_a_comment_does_not_count_as_needing_the_fix(clone):
    fixed = FIXED + TRIPLE + "\n\ndef round(n):\n    return n\n"
    later = {"report.py": "round(2.5)  \n# triple\n"}
    by_shell(clone, before={"report.py": "round(1.5)\n"}, fix={"calc.py": fixed}, later=later)
    assert outcome(clone) == ("proven", "today")


@pytest.mark.parametrize(
    ("schema", "start"), [({"db/schema.prisma": "model Sum {}\n"}, "today"), ({}, "then")]
)
def test_a_schema_stays_with_its_migrations(clone, schema, start):
    by_shell(clone, fix={"db/migrations/1.sql": "alter table sums;\n", **schema})
    assert clone.data("begin")["start"] == start
    assert clone.git("ls-files", "db") == clone.git("diff", "--name-only", "HEAD^", "--", "db")
    assert len(clone.git("ls-files", "db").split()) == (2 if schema else 0)


def test_starter_files_are_written_only_where_missing(clone):
    starter = {".rolling/start/notes.py": "TODO = 1\n", ".rolling/start/calc.py": "other\n"}
    by_shell(clone, later=starter, task="starter: start")
    clone.rolling("begin")
    assert (clone.read("notes.py"), clone.read("calc.py")) == ("TODO = 1\n", BUGGY)
