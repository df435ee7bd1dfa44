"""Verdicts: what reaches a learner, and what must not."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from proofs import THREE, case, prove, result
from tiny import (
    BUGGY,
    FIXED,
    NEW_CASE,
    NEW_TEST,
    OLD_TEST,
    TEST,
    by_shell,
    cloned,
    history,
    map_files,
    picture,
)

from rolling.cli import author, tutor
from rolling.exercises.running import check_runner, checks
from rolling.maps.model import Map


@pytest.mark.parametrize("lookup", ["", "def __getattr__(name):\n    raise AttributeError(name)\n"])
def test_new_names_are_given_and_their_helpers_are_not(clone, lookup):
    new = "def triple(n, plus):\n    return _times(n, 3) + plus\n\n\n_times = int.__mul__\n"
    test = OLD_TEST + case("triple", "self.assertEqual(calc.triple(n=2, plus=1), 7)")
    history(clone, {"calc.py": lookup + BUGGY}, {"calc.py": lookup + BUGGY + new, TEST: test})
    found = result(clone)
    assert (found["verdict"], found["start"]) == ("needs-names", "today")
    assert found["names"] == ["plus", "triple"]


def test_a_test_that_fails_only_on_an_import_is_not_proven(clone):
    test = OLD_TEST.replace("import calc", "import calc\nimport extra") + NEW_CASE
    history(clone, fix={"extra.py": "", TEST: test})
    found = result(clone)
    assert (found["verdict"], found["names"]) == ("needs-names", ["extra.py"])


@pytest.mark.parametrize(
    ("verdict", "options", "cause"),
    [
        ("passes-already", {"command": "true"}, "pass at the start"),
        ("reference-fails", {"fix": {TEST: NEW_TEST.replace(", 6)", ", 7)")}}, "exited 1"),
        ("could-not-run", {"command": "false"}, "exited 1"),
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
    (tmp_path / "runs").write_text("x")  # it passes with the reference, then fails at the start
    history(clone, fix={TEST: OLD_TEST + every_other_time(tmp_path / "runs")}, start="then")
    found = result(clone)
    assert found["verdict"] == "could-not-run" and "second run" in found["reason"]


def test_a_proof_by_exit_codes_says_so_and_a_shown_test_is_in_the_tree(clone):
    by_shell(clone, lesson="test: shown")
    assert "exit codes alone" in clone.rolling("begin")
    assert (clone.read("calc.py"), clone.read(TEST)) == (BUGGY, NEW_TEST)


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
    assert log.read_text() == "sr" + "s" + "sr" + "s"  # green, red, green, and the learner's tree
    said = clone.rolling("cancel")
    assert "printf s" in said and "Run that again" in said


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


@pytest.mark.parametrize(
    ("operation", "command", "destroys"),
    [
        ("pnpm db:reset", "pnpm run db:reset && pnpm test", True),
        ("docker compose down -v", "docker compose down --volumes; pytest", True),
        ("make db-reset", "CI=1 make -s db-reset test", True),
        ("echo > data.db", "echo > data.db", True),
        ("dropdb shop && make migrate", "make migrate", False),
        ("make db-reset", "make test", False),
    ],
)
def test_a_destructive_operation_is_known_in_other_spellings(operation, command, destroys):
    map_ = Map(Path(), "", operations={"it": operation}, destructive=["it"])
    assert checks.destroys(map_, command) == destroys


def test_a_checks_words_cannot_spell_a_destructive_operation(clone):
    more = "operations:\n  wipe: rm data.db\ndestructive: [wipe]"
    history(clone, command="rm", more=more, lesson="check: test data.db").write({"data.db": "rows"})
    assert "`rm data.db` is destructive" in clone.rolling("verify", code=1)
    assert clone.read("data.db") == "rows"


def test_the_next_candidate_is_tried_and_the_failure_logged(clone):
    by_shell(clone)
    stale = "---\nlesson: doubling\nfix: HEAD\n---\n## Brief\nIt has no test.\n"
    clone.commit("Add a task", {".rolling/tasks/a-stale.md": stale})
    assert clone.data("begin")["task"] == "three"
    entry = json.loads(Path(clone.data("status")["state_dir"], "failed-proofs.jsonl").read_text())
    assert (entry["task"], entry["verdict"]) == ("a-stale", "does-not-apply")


@pytest.mark.lengthy(oldest=True)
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
    monkeypatch.setattr(check_runner.Clock, "left", lambda _: 90 * (log.stat().st_size < allowed))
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
    assert "no task or fix" in second["message"]
    assert not prove(clone, "--fix", "HEAD")["ok"]
    clone.run("rolling-map", "prove", "--shard", "3/2", code=2)


def test_the_advice_to_a_partial_clone_works_on_this_git(clone, tmp_path):
    history(clone, start="then").git("config", "uploadpack.allowFilter", "true")
    clone.git("config", "uploadpack.allowAnySHA1InWant", "true")
    thin = cloned(clone, tmp_path / "thin", "--filter=blob:none")
    advice = re.search(r"`(git [^`]*--no-filter[^`]*)`", prove(thin)["message"])[1]
    subprocess.run(advice, shell=True, cwd=thin.root, check=True, capture_output=True)
    assert result(thin)["verdict"] == "proven"
