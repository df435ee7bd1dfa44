"""Lessons from opening to closing, through the commands."""

from pathlib import Path

import pytest
from support import Clone
from tiny import FIXED, TEST, branch_of, contents, history, map_files, picture

from evals.sample import solve

SKILLS = ("start", "next", "lesson", "task", "done", "cancel", "status", "escalate")
DETOUR = "Look at `calc.py#double`.\n## Rubric\nIt is pure.\n"


def evidence(clone, lesson):
    return Path(clone.data("status")["state_dir"], "evidence", f"{lesson}.md").read_text()


def test_a_whole_lesson_under_a_locale_that_is_not_utf8(sample, monkeypatch):
    for name, value in (("LC_ALL", "POSIX"), ("PYTHONUTF8", "0"), ("PYTHONIOENCODING", "ascii")):
        monkeypatch.setenv(name, value)
    home = contents(sample)
    sample.rolling("profile", "--course", "Billing engineer", "--background", "Señor dev")
    sample.rolling("open", "invoice-tax", "--reason", "They asked for it.")
    walkthrough = sample.rolling("context", "lesson")
    assert "Señor dev" in walkthrough
    assert 'the lesson "' in walkthrough
    assert "[[" not in walkthrough
    assert "shop/billing/tax.py near `def line_tax`" in walkthrough
    branch = sample.data("begin", cwd="shop/billing")["branch"]
    told = sample.rolling("context", "lesson")
    assert "tests/test_tax.py" not in told.split("## The exercise")[1]
    assert "`python3 -m unittest <tests>`" in told
    assert "ROUND_HALF_UP" not in told
    assert not sample.data("verify", code=1)["passed"]
    solve(sample.root, "half-cent")
    sample.write({"résumé.txt": "é\n"})
    done = sample.rolling("context", "done")
    assert done.index("résumé.txt (new)") < done.index("The checks pass.") < done.index("## Rubric")
    noted = sample.rolling("note", stdin="See shop/billing/tax.py:3 and tax.py:900.\n## closed")
    assert "tax.py:900" in noted
    assert "tax.py:3 " not in noted
    assert f"kept on the branch {branch}" in sample.rolling("close")
    assert (branch_of(sample), contents(sample)) == ("main", home)
    assert sample.git("show", f"{branch}:résumé.txt") == "é"
    assert sample.data("status")["satisfied"] == ["invoice-tax"]
    events = [
        line[23:].split()[0]
        for line in evidence(sample, "invoice-tax").split("\n")
        if line[:3] == "## "
    ]
    assert events == ["opened", "began", "checks", "checks", "note;", "closed"]


def test_lessons_that_need_no_branch(sample):
    before = picture(sample)
    sample.rolling("open", "how-changes-ship")
    assert "offer no exercise" in sample.rolling("context", "lesson")
    assert "has no exercise" in sample.rolling("begin", code=1)
    sample.rolling("close")
    sample.rolling("open", "carts")
    assert "closes at the walkthrough" in sample.rolling("context", "done")
    sample.rolling("close")
    assert "closed with no exercise" in evidence(sample, "carts")
    assert "Did you mean `stock`?" in sample.rolling("skip", "stok", code=1)
    assert "Did you mean `invoice-tax`?" in sample.rolling("open", "tax", code=1)
    sample.rolling("skip", "stock")
    assert sample.data("status")["satisfied"] == ["how-changes-ship", "carts", "stock"]
    assert picture(sample) == before


def test_context_runs_no_command_until_it_has_been_agreed_to(clone, tmp_path):
    ran = tmp_path / "ran"
    history(clone, command=f"touch '{ran}'", lesson="check: test")
    assert "Run `rolling verify` first" in clone.rolling("context", "done")
    assert not ran.exists()
    assert clone.data("verify")["passed"]
    assert "The checks pass." in clone.rolling("context", "done")
    clone.write(map_files(clone.fix, command="false", lesson="check: test"))
    assert "have yet to be agreed to" in clone.rolling("context", "done")
    assert not clone.data("verify", code=1)["passed"]


def test_the_next_rung_is_served_when_a_lesson_is_opened_again(sample):
    sample.rolling("open", "money")
    assert sample.data("begin")["rung"] == "modify"
    assert "at the rung `debug`" in sample.rolling("close")
    assert "checks were not run" in evidence(sample, "money")
    sample.rolling("open", "money")
    assert sample.data("begin")["rung"] == "debug"


def test_a_review_is_given_in_the_conversation_and_reaches_done(sample):
    sample.rolling("open", "reviewing-changes")
    assert "Nobody need write code" in sample.rolling("begin", "--task", "review-free-shipping")
    assert "Start no watch" in sample.rolling("context", "lesson")
    sample.rolling("note", stdin="Their review: the threshold looks off by one.")
    done = sample.rolling("context", "done")
    assert "> Their review: the threshold looks off by one." in done
    assert "## The change under review\n```diff\ndiff --git" in done
    assert "## The coding turns" not in done


def test_evidence_says_when_the_pass_was_on_an_earlier_version(clone):
    history(clone).rolling("begin")
    clone.write({"calc.py": FIXED})
    clone.rolling("verify")
    clone.write({"calc.py": "broken"})
    clone.rolling("close")
    assert "checks passed on an earlier version" in evidence(clone, "doubling")


def test_the_authors_note_on_a_task_reaches_done_and_not_the_brief(clone):
    task = ".rolling/tasks/three.md"
    history(clone).write({task: clone.read(task) + "## Source\nThe test misses zero.\n"})
    assert "misses zero" not in clone.rolling("begin")
    assert "## For the tutor alone\nThe test misses zero." in clone.rolling("context", "done")


def test_cancel_marks_nothing_and_works_with_a_broken_map(clone):
    branch = history(clone).data("begin")["branch"]
    clone.write({"calc.py": "half done", ".rolling/map.md": "broken"})
    clone.rolling("cancel")
    assert (branch_of(clone), clone.git("show", f"{branch}:calc.py")) == ("main", "half done")
    clone.git("restore", ".rolling")
    assert (clone.data("status")["satisfied"], clone.data("status")["lesson"]) == ([], None)


def test_pause_then_a_days_work_then_resume_returns_to_the_new_branch(clone):
    branch = history(clone).data("begin")["branch"]
    clone.write({"calc.py": "half done", "idea.txt": "new"})
    clone.rolling("pause")
    assert "is paused" in clone.rolling("verify", code=1)
    clone.git("switch", "-qc", "day-job")
    clone.write({"README": "urgent", "todo.txt": "untracked"})
    assert "uncommitted changes in README" in clone.rolling("resume", code=1)
    clone.git("commit", "-qam", "Urgent")
    clone.rolling("resume")
    assert (branch_of(clone), clone.data("diff")["files"]) == (branch, ["calc.py", "idea.txt"])
    clone.rolling("close")
    assert (branch_of(clone), clone.git("status", "--porcelain")) == ("day-job", "?? todo.txt")


def test_restart_keeps_the_first_attempt(clone):
    first = history(clone).data("begin")["branch"]
    start = contents(clone)
    clone.write({"calc.py": "first attempt"})
    assert "under way already" in clone.rolling("begin", code=1)
    assert "Mode: direct" in clone.rolling("restart", "--mode", "direct")
    assert (contents(clone), clone.git("show", f"{first}:calc.py")) == (start, "first attempt")
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]
    clone.rolling("close")
    assert clone.git("for-each-ref", "refs/rolling") == ""


def test_off_the_branch_commands_say_how_to_get_back(clone):
    way_home = history(clone).rolling("begin").split("commit, then `git ")[1].split("`")[0]
    branch = branch_of(clone)
    clone.git(*way_home.split())
    for command in ("diff", "verify", "close"):
        assert f"git switch {branch}" in clone.rolling(command, code=1)
    clone.rolling("resume")
    assert branch_of(clone) == branch
    clone.rolling("cancel")
    clone.git("switch", "-q", branch)
    clone.rolling("open", "doubling")
    assert "another exercise's branch" in clone.rolling("begin", code=1)


def test_a_brief_is_stored_unless_it_gives_the_answer_away(sample):
    sample.rolling("open", "invoice-tax")
    sample.rolling("begin")
    assert "test_half_a_cent_rounds_up" in sample.rolling("brief", "--material")
    reference = sample.rolling("reveal")
    line = next(x[1:].strip() for x in reference.split("\n") if x[:2] == "+ " and "HALF_UP" in x)
    for leak in (line, "tests/test_tax.py"):
        assert "gives away" in sample.rolling("brief", stdin=f"Try {leak}", code=1)
    sample.rolling("brief", stdin="Tax is $(a cent) `short`.")
    assert "## Brief\nTax is $(a cent) `short`." in sample.rolling("context", "lesson")
    assert "+    def test_half_a_cent_rounds_up" in sample.rolling("reveal", "test")
    record = evidence(sample, "invoice-tax")
    assert "revealed the reference" in record
    assert "revealed the held test" in record


def test_detours_stop_at_two_and_return_to_the_lesson_that_they_left(clone):
    branch = history(clone).data("begin")["branch"]
    clone.write({"calc.py": "def double(n): 'half done'"})
    flags = ("detour", "--title", 'Pure "functions": a #1 guide', "--topic", "purity")
    for text, cause in (
        ("No code.\n## Rubric\nx", "no file"),
        (DETOUR.replace("#d", "#tr"), "trouble"),
    ):
        assert cause in clone.rolling(*flags, stdin=text, code=1)
    clone.rolling(*flags, stdin=DETOUR)
    first = clone.data("status")["lesson"]
    assert (first, branch_of(clone)) == ("detour-pure-functions-a-1-guide", "main")
    clone.rolling(*flags, stdin=DETOUR)
    assert "teammate" in clone.rolling(*flags, stdin=DETOUR, code=1)
    clone.rolling("cancel")
    assert clone.data("status")["lesson"] == first
    assert clone.data("begin")["start"] == "seam"
    assert "still a draft" in clone.rolling("close", code=1)
    clone.rolling("cancel")
    assert (branch_of(clone), clone.read("calc.py")) == (branch, "def double(n): 'half done'")


HALVE = "\n\ndef halve(n):\n    return n // 2\n"
HALVE_TEST = "\n    def test_halve(self):\n        self.assertEqual(calc.halve(4), 2)\n"


def test_a_seam_is_proven_and_lifted_out_of_the_tree(clone):
    today = contents(history(clone))
    clone.rolling("begin", "--seam")
    clone.write({TEST: clone.read(TEST) + HALVE_TEST})
    assert clone.data("seal", "--held", TEST, code=1)["verdict"] == "reference-fails"
    clone.write({"calc.py": FIXED + HALVE})
    assert "does not add or change README" in clone.rolling("seal", "--held", "README", code=1)
    sealed = clone.data("seal", "--held", "test_calc.py", cwd="tests")
    assert (sealed["verdict"], sealed["names"], contents(clone)) == (
        "needs-names",
        ["halve"],
        today,
    )
    assert "halve" not in clone.git("log", "--all", "-p")
    assert clone.git("branch", "--list", "rolling/*") == f"* {sealed['branch']}"
    clone.git("gc", "-q", "--prune=now")
    assert not clone.data("verify", code=1)["passed"]
    clone.write({"calc.py": FIXED + HALVE.replace("// 2", ">> 1")})
    assert clone.data("verify")["passed"]


def test_cancelling_a_seam_discards_the_draft_but_loses_nothing(clone):
    today = contents(history(clone))
    clone.rolling("begin", "--seam")
    clone.write({"calc.py": FIXED + HALVE, "typed meanwhile.txt": "mine"})
    ref = clone.rolling("cancel").split("set aside as ")[1].split()[0].rstrip(".")
    assert (contents(clone), clone.git("branch")) == (today, "* main")
    assert clone.git("show", f"{ref}:typed meanwhile.txt") == "mine"


def test_an_escalation_has_the_trace_and_not_the_answer(clone):
    history(clone).rolling("begin")
    clone.write({"calc.py": "my attempt\n"})
    clone.rolling("note", stdin="Said that it needs a test.")
    notes = [clone.data("escalate", "--topic", "feedback", stdin="I disagree.") for _ in range(2)]
    assert notes[0]["file"] != notes[1]["file"]
    text = Path(notes[0]["file"]).read_text()
    for part in ("topic: feedback", "I disagree.", "+my attempt", "Said that it needs a test."):
        assert part in text
    assert "n * 2" not in text


def outside_git(clone):
    (clone.root.parent / "plain").mkdir()
    return Clone(clone.root.parent / "plain")


def with_files(files, commit=True):
    def prepare(clone):
        clone.commit("Begin", files) if commit else clone.write(files)
        return clone

    return prepare


@pytest.mark.parametrize(
    ("prepare", "cause", "step"),
    [
        (outside_git, "not in a git repository", "Change to a clone"),
        (with_files(map_files(), commit=False), "no commits yet", "Switch to a branch"),
        (with_files({"a": ""}), "no map", "rolling-author"),
        (with_files(map_files(lesson="mode: wrte")), "doubling.md:5: error", "`write`"),
    ],
)
def test_what_is_missing_is_explained_and_no_skill_aborts(clone, prepare, cause, step):
    place = prepare(clone)
    for text in (
        place.rolling("context", "start"),
        place.data("open", "doubling", code=1)["message"],
    ):
        assert cause in text
        assert step in text
    for skill in (*SKILLS, "nonsense"):
        assert place.rolling("context", skill).strip()


def test_no_profile_no_lesson_and_a_dirty_tree_are_explained(sample):
    assert "no profile yet" in sample.rolling("context", "next")
    assert "/rolling:start" in sample.data("route", code=1)["advice"]
    assert "No lesson is open" in sample.rolling("context", "task")
    assert "No lesson is open" in sample.rolling("begin", "--task", "half-cent", code=1)
    sample.rolling("open", "carts")
    sample.write({"README.md": "mine"})
    for skill in ("lesson", "task"):
        assert "uncommitted changes in README.md" in sample.rolling("context", skill)
    sample.rolling("begin", "--task", "x", "--seam", code=2)


def test_a_check_that_hangs_is_stopped_and_the_skill_goes_on(clone):
    history(clone).rolling("begin")
    clone.write({"calc.py": "while True: pass\n"})
    before = picture(clone)
    text = clone.rolling("context", "done", env={"ROLLING_TIMEOUT": "1"})
    assert "TIMED OUT" in text
    assert "Run it by hand" in text
    assert picture(clone) == before


def test_context_stays_within_its_limit_and_says_what_it_cut(clone):
    history(clone).rolling("begin")
    words = "word " * 9000
    lesson = ".rolling/lessons/doubling.md"
    long = clone.read(lesson).replace("See", words) + f"{words}\n## Talk through\n{words}\n"
    clone.write(
        {lesson: long, "calc.py": "print('noise ' * 99999)\n" * 3, "big.txt": "line\n" * 99999}
    )
    clone.rolling("profile", "--course", "All", "--background", words)
    for skill in ("start", "next", "lesson", "task", "done"):
        text = clone.rolling("context", skill)
        assert len(text) < 25_000
        assert "[cut: " in text
        assert "\n## Now\n" in text
    assert "The checks do NOT pass." in text


def test_a_damaged_list_of_lessons_is_explained(clone):
    folder = Path(history(clone).data("status")["state_dir"])
    (folder / "worktrees/main/lessons.json").write_text("{")
    assert "Delete that file" in clone.rolling("status", code=1)
    assert "FAULT   state" in clone.rolling("doctor", code=1)


def test_doctor_knows_whether_hooks_ran_in_this_session(clone):
    def hooks(session):
        checks = clone.data("doctor", env={"CLAUDE_CODE_SESSION_ID": session}, code=None)["checks"]
        assert all(check["ok"] for check in checks[:-1])
        return checks[-1]["ok"]

    folder = Path(history(clone).data("status")["state_dir"])
    (folder / "worktrees/main/hooks-seen").write_text("one")
    assert (hooks("one"), hooks("two"), hooks("")) == (True, False, None)
    warning = "hooks are not running"
    assert warning in clone.rolling("context", "next", env={"CLAUDE_CODE_SESSION_ID": "two"})
    assert warning not in clone.rolling("context", "next", env={"CLAUDE_CODE_SESSION_ID": "one"})


def test_a_missing_python_is_a_message(clone, tmp_path):
    assert "needs Python 3.9" in clone.rolling("context", "start", env={"PATH": str(tmp_path)})
    assert "needs Python 3.9" in clone.rolling("status", env={"PATH": str(tmp_path)}, code=1)
