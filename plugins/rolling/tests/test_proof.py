"""Starts and verdicts: what reaches a learner, and what must not."""

import json
import sys
from pathlib import Path

import pytest
from tiny import BUGGY, FIXED, NEW_CASE, NEW_TEST, OLD_TEST, TEST, history, map_files, picture

from rolling.commands import author, tutor
from rolling.exercises import bench, starts
from rolling.repo.git import Repo

THREE = "tests.test_calc.CalcTest.test_three"
# A stand-in for a runner that names no tests.
CHECK = "! grep -q test_three tests/test_calc.py || grep -q '[*]' calc.py\n"
TRIPLE = "\n\ndef triple(n):\n    return n * 3\n"


def case(name, body):
    return f"\n    def test_{name}(self):\n        {body}\n"


def by_shell(clone, first="", before=(), **options):
    files = {"check.sh": f"{first}\n{CHECK}", **dict(before)}
    return history(clone, files, command="sh check.sh", **options)


def prove(clone, *flags):
    """The results, having checked that the clone is as it was."""
    before = picture(clone)
    data = json.loads(clone.run("rolling-map", "prove", "--json", *flags, code=None))
    assert picture(clone) == before
    return data


def result(clone, *flags):
    (found,) = prove(clone, *flags)["results"]
    return found


def outcome(clone):
    found = result(clone)
    return found["verdict"], found["start"]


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
    assert found["checks"] == ["python3 -m unittest tests.test_calc"]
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


def test_a_new_name_is_given_and_its_helpers_are_not(clone):
    source = FIXED + "\n\ndef triple(n):\n    return _times(n, 3)\n\n\n_times = int.__mul__\n"
    test = OLD_TEST + case("triple", "self.assertEqual(calc.triple(2), 6)")
    history(clone, fix={"calc.py": source, TEST: test})
    found = result(clone)
    assert (found["verdict"], found["start"]) == ("needs-names", "today")
    assert found["names"] == ["triple"]


def test_a_test_that_fails_only_on_an_import_is_not_proven(clone):
    test = OLD_TEST.replace("import calc", "import calc\nimport extra") + NEW_CASE
    history(clone, fix={"extra.py": "", TEST: test})
    found = result(clone)
    assert (found["verdict"], found["names"]) == ("needs-names", ["extra.py"])


def test_the_better_verdict_stands(clone):
    """Today's test has come to need a name, which the fix's own did not."""
    later = OLD_TEST + case("three", "self.assertEqual(calc.triple(3), 9)")
    history(clone, fix={"calc.py": FIXED + TRIPLE}, later={TEST: later})
    assert outcome(clone) == ("proven", "then")


def padded(code):
    return f"# A\n# very\n# few\n# lines\n# apart\n{code}# and\n# some\n# more\n"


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
def test_a_today_start_that_undoing_would_break_is_no_proof(clone, added, later):
    history(clone, {"calc.py": padded(BUGGY)}, {"calc.py": added + padded(FIXED)}, later)
    repo = Repo.find(clone.root)
    undone = starts.today(repo, starts.Fix.read(repo, clone.fix, "HEAD"), "HEAD", ())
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


@pytest.mark.parametrize(
    ("verdict", "options", "cause"),
    [
        ("passes-already", {"command": "true"}, "pass at the start"),
        ("reference-fails", {"command": "false"}, "exited 1"),
        ("could-not-run", {"command": "no-such-runner"}, "not found"),
        ("does-not-apply", {"fix": {TEST: OLD_TEST}}, "no test"),
        ("timed-out", {"command": "sleep 600; :"}, "did not finish in 1 s"),
    ],
)
def test_other_verdicts_leave_the_clone_as_it_was(clone, verdict, options, cause):
    history(clone, **options)
    before = picture(clone)
    limit = "1" if verdict == "timed-out" else "90"
    data = clone.data("begin", "--task", "three", "--timeout", limit, code=1)
    assert (data["verdict"], data["branch"], picture(clone)) == (verdict, None, before)
    assert cause in data["message"]


@pytest.mark.parametrize(
    "body",
    ["raise ConnectionRefusedError(111, 'Connection refused')", "import psycopg_is_not_here"],
)
def test_a_failure_of_the_environment_proves_nothing(clone, body):
    buggy = f"def double(n):\n    {body}\n"
    history(clone, before={"calc.py": buggy})
    assert not result(clone)["usable"]


def every_other_time(counter):
    count = f"open({str(counter)!r}, 'a')"
    return case("wavers", f"self.assertTrue({count}.tell() % 2 + {count}.write('x') - 1)")


def test_flaky_and_hopeless_tests_are_left_out_and_reported(clone, tmp_path):
    others = every_other_time(tmp_path / "runs") + case("never", "self.fail()")
    history(clone, fix={TEST: NEW_TEST + others})
    found = result(clone)
    assert (found["verdict"], found["tests"]) == ("proven", [THREE])
    assert "test_never" in found["reason"] and "test_wavers" in found["reason"]


def test_a_flaky_test_alone_proves_nothing(clone, tmp_path):
    history(clone, fix={TEST: OLD_TEST + every_other_time(tmp_path / "runs")}, start="then")
    found = result(clone)
    assert found["verdict"] == "could-not-run" and "second run" in found["reason"]


def test_a_proof_by_exit_codes_says_so_and_a_shown_test_is_in_the_tree(clone):
    by_shell(clone, lesson="test: shown")
    assert "it rests on exit codes alone" in clone.rolling("begin")
    assert (clone.read("calc.py"), clone.read(TEST)) == (BUGGY, NEW_TEST)


def test_starter_files_are_written_only_where_missing(clone):
    starter = {".rolling/start/notes.py": "TODO = 1\n", ".rolling/start/calc.py": "other\n"}
    by_shell(clone, later=starter, task="starter: start")
    clone.rolling("begin")
    assert (clone.read("notes.py"), clone.read("calc.py")) == ("TODO = 1\n", BUGGY)


@pytest.mark.parametrize(
    ("task", "verdict"),
    [
        ("verify: test", "open-ended"),
        ("verify: test\nexpect-fail-on-base: verify test", "passes-already"),
        ("rung: architect\nscope: calc.py", "proven"),
        ("rung: architect\nscope: gone", "does-not-apply"),
    ],
)
def test_a_task_with_no_fix(clone, task, verdict):
    clone.commit("Begin", {"calc.py": FIXED, **map_files(command="true", task=task)})
    assert result(clone)["verdict"] == verdict


def test_authored_checks_are_the_ones_that_run(clone):
    task = f"verify: lint calc.py\nheld: {TEST}\nheld-verify: test a\nheld-verify: test b\n"
    by_shell(clone, more="  lint: test -s", task=task + "expect-fail-on-base: held-verify test a")
    found = result(clone)
    assert found["checks"] == ["test -s calc.py", "sh check.sh a", "sh check.sh b"]
    assert found["verdict"] == "proven"


@pytest.mark.parametrize(
    ("task", "verdict"),
    [
        ("held-verify: test\nverify: lint\nexpect-fail-on-base: verify lint", "passes-already"),
        ("verify: lint -qF + calc.py", "reference-fails"),
    ],
)
def test_an_authored_check_that_does_otherwise_spoils_the_proof(clone, task, verdict):
    lint = "grep" if "+" in task else "true"
    by_shell(clone, more=f"  lint: {lint}", task=task)
    assert result(clone)["verdict"] == verdict


def test_a_word_with_a_metacharacter_must_be_a_path(clone):
    odd = "app/[id]/(a)/$(touch ran).txt"
    by_shell(clone, before={odd: "x"}, more="  lint: test -s", task=f'verify: lint "{odd}"')
    assert result(clone)["verdict"] == "proven"
    clone.write(
        {".rolling/tasks/three.md": clone.read(".rolling/tasks/three.md").replace("id", "x")}
    )
    found = result(clone)
    assert not found["usable"] and "metacharacter" in found["reason"]


def test_setup_suits_each_side_and_is_mentioned_on_return(clone, tmp_path):
    log = tmp_path / "log"
    more = f"operations:\n  prepare: printf s >>{log}\n  finish: printf r >>{log}"
    by_shell(clone, more=more, task="setup: prepare\nreference-setup: finish")
    clone.rolling("begin")
    assert log.read_text() == "s" + "sr" + "s" + "s"  # red, green, red, and the learner's tree
    said = clone.rolling("cancel")
    assert "printf s" in said and "Put your dependencies and schemas back" in said


def test_setup_that_fails_is_the_environments_fault(clone):
    by_shell(clone, more="operations:\n  prepare: echo no database; exit 3", task="setup: prepare")
    found = result(clone)
    assert found["verdict"] == "could-not-run" and "no database" in found["reason"]


def test_a_destructive_operation_is_left_to_the_learner(clone):
    more = "operations:\n  wipe: rm data.db\ndestructive: [wipe]"
    by_shell(clone, more=more, task="setup: wipe")
    clone.write({"data.db": "rows"})
    said = clone.rolling("begin", code=1)
    assert "`rm data.db`" in said and "--setup-done" in said
    assert result(clone)["verdict"] == "could-not-run"
    assert clone.data("begin", "--setup-done")["verdict"] == "proven"
    assert clone.read("data.db") == "rows"


def test_the_next_candidate_is_tried_and_the_failure_logged(clone):
    by_shell(clone)
    stale = "---\nlesson: doubling\nfix: HEAD\n---\n## Brief\nIt has no test.\n"
    clone.commit("Add a task", {".rolling/tasks/a-stale.md": stale})
    assert clone.data("begin")["task"] == "three"
    entry = json.loads(Path(clone.data("status")["state_dir"], "failed-proofs.jsonl").read_text())
    assert (entry["task"], entry["verdict"]) == ("a-stale", "does-not-apply")


def test_a_proof_is_used_again_until_the_tree_moves_on(clone, tmp_path):
    log = tmp_path / "log"
    by_shell(clone, f"printf x >>{log}")

    def runs(*flags):
        log.write_text("")
        assert result(clone, *flags)["usable"]
        return len(log.read_text())

    assert (runs(), runs(), runs("--again")) == (5, 0, 5)
    clone.commit("Move on", {"later.py": ""})
    assert runs() == 5


@pytest.mark.parametrize(("program", "verb"), [(tutor, "begin"), (author, "prove")])
def test_a_long_proof_returns_unfinished_and_goes_on(
    clone, tmp_path, monkeypatch, capfd, program, verb
):
    log = tmp_path / "log"
    by_shell(clone, f"printf x >>{log}")
    monkeypatch.chdir(clone.root)
    monkeypatch.setattr(sys, "argv", ["rolling", verb, "--json"])
    monkeypatch.setattr(sys, "getfilesystemencoding", lambda: "utf-8")
    monkeypatch.setattr("signal.signal", lambda *_: None)
    # Each call has time for two runs.
    monkeypatch.setattr(bench.Bench, "_left", lambda _: 90 * (log.stat().st_size < allowed))
    log.write_text("")
    before = picture(clone)
    for allowed in (2, 4):
        assert program.main() == 1
        assert json.loads(capfd.readouterr().out)["unfinished"]
        assert (len(log.read_text()), picture(clone)) == (allowed, before)
    allowed = 6
    assert (program.main(), len(log.read_text())) == (0, 5)


def test_shards_part_the_tasks_and_bare_lessons_are_listed(clone):
    by_shell(clone, lesson="fixes: [HEAD]")
    lesson = clone.read(".rolling/lessons/doubling.md")
    clone.commit(
        "Add lessons",
        {
            ".rolling/lessons/bare.md": lesson.replace("fixes: [HEAD]", ""),
            ".rolling/lessons/talk.md": lesson.replace("fixes: [HEAD]", "exercise: none"),
        },
    )
    first, second = (prove(clone, "--shard", shard) for shard in ("1/2", "2/2"))
    assert [[r["verdict"] for r in shard["results"]] for shard in (first, second)] == [
        ["proven"],
        ["does-not-apply"],
    ]
    assert second["ok"] and second["no_exercise"] == ["bare"]  # `fixes` are only candidates
    assert "it has no task or fix" in second["message"]
    assert not prove(clone, "--fix", "HEAD")["ok"]
    clone.run("rolling-map", "prove", "--shard", "3/2", code=2)
