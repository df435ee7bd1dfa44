"""Lessons from opening to closing, through the commands."""

import re
from pathlib import Path

import pytest
from tiny import (
    FIXED,
    TEST,
    begun,
    branch_of,
    by_shell,
    contents,
    evidence,
    history,
    picture,
    stored_lesson,
)

from evals.sample import solve

DETOUR = "Look at `calc.py#double`.\n## Rubric\nIt is pure.\n"
HALVE = "\n\ndef halve(n):\n    return n // 2\n"
HALVE_TEST = "\n    def test_halve(self):\n        self.assertEqual(calc.halve(4), 2)\n"


@pytest.mark.lengthy
def test_a_whole_lesson_under_a_locale_that_is_not_utf8(sample, monkeypatch):
    for name, value in (("LC_ALL", "POSIX"), ("PYTHONUTF8", "0"), ("PYTHONIOENCODING", "ascii")):
        monkeypatch.setenv(name, value)
    home = contents(sample)
    sample.rolling("profile", "--course", "Billing engineer", "--background", "Señor dev")
    sample.rolling("open", "invoice-tax", "--reason", "They asked for it.")
    walkthrough = sample.rolling("context", "lesson")
    assert "Señor dev" in walkthrough
    assert '" (a lesson)' in walkthrough
    assert "[[" not in walkthrough
    first, last = re.search(
        r"take out: .*?shop/billing/tax.py:(\d\d)(?:-(\d+))?", walkthrough
    ).groups()
    lines = sample.read("shop/billing/tax.py").split("\n")[int(first) - 1 : int(last or first)]
    assert len(lines) < 4 and "ROUND_HALF_UP" in "".join(lines)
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
    assert branch in sample.rolling("close")
    assert (branch_of(sample), contents(sample)) == ("main", home)
    assert sample.git("show", f"{branch}:résumé.txt") == "é"
    assert sample.data("status")["satisfied"] == ["invoice-tax"]
    events = [
        line[23:].split()[0]
        for line in evidence(sample, "invoice-tax").split("\n")
        if line[:3] == "## "
    ]
    assert events == ["opened", "began", "checks", "checks", "note;", "closed"]


@pytest.mark.lengthy(oldest=True)
def test_lessons_that_need_no_branch(sample):
    before = picture(sample)
    sample.rolling("open", "how-changes-ship")
    assert "Offer no exercise" in sample.rolling("context", "lesson")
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


@pytest.mark.lengthy(oldest=True)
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
    begun(clone)
    clone.write({"calc.py": FIXED})
    clone.rolling("verify")
    clone.write({"calc.py": "broken"})
    clone.rolling("close")
    assert "checks passed on an earlier version" in evidence(clone, "doubling")


def test_cancel_marks_nothing_and_works_with_a_broken_map(clone):
    branch = begun(clone)
    clone.write({"calc.py": "half done", ".rolling/map.md": "broken"})
    clone.rolling("cancel")
    assert (branch_of(clone), clone.git("show", f"{branch}:calc.py")) == ("main", "half done")
    clone.git("restore", ".rolling")
    assert (clone.data("status")["satisfied"], clone.data("status")["lesson"]) == ([], None)


def test_restart_keeps_the_first_attempt(clone):
    first = begun(clone)
    start = contents(clone)
    clone.write({"calc.py": "first attempt"})
    assert "under way already" in clone.rolling("begin", code=1)
    clone.rolling("restart", "--mode", "direct")
    assert stored_lesson(clone)["exercise"]["rung"] == "articulate"
    assert (contents(clone), clone.git("show", f"{first}:calc.py")) == (start, "first attempt")
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]
    clone.rolling("close")
    assert clone.git("for-each-ref", "refs/rolling") == ""


@pytest.mark.lengthy(oldest=True)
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
    branch = begun(clone)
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


@pytest.mark.lengthy(oldest=True)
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
    begun(clone)
    clone.write({"calc.py": "my attempt\n"})
    clone.rolling("note", stdin="Said that it needs a test.")
    notes = [clone.data("escalate", "--topic", "feedback", stdin="I disagree.") for _ in range(2)]
    assert notes[0]["file"] != notes[1]["file"]
    text = Path(notes[0]["file"]).read_text()
    for part in ("topic: feedback", "I disagree.", "+my attempt", "Said that it needs a test."):
        assert part in text
    assert "n * 2" not in text


@pytest.mark.lengthy(oldest=True)
def test_the_author_is_told_the_names_and_the_learner_can_read_the_brief_again(sample):
    proved = sample.run("rolling-map", "prove", "--lesson", "refunds")
    assert "needs these names in its brief: refundable." in proved
    sample.rolling("open", "refunds")
    begun = sample.rolling("begin")
    assert (
        sample.rolling("brief", "--show")
        == begun[begun.index("## The exercise") : begun.index("\n## Rubric")]
    )


@pytest.mark.parametrize("rung", ["review", "architect"])
@pytest.mark.lengthy
def test_an_opinion_cannot_be_begun_as_a_change_to_write(clone, rung):
    before = picture(by_shell(clone, task=f"rung: {rung}\nscope: calc.py\nverify: test"))
    clone.rolling("begin", "--task", "three", "--mode", "write", code=1)
    assert picture(clone) == before
    assert clone.data("begin", "--mode", "write", code=None).get("task") != "three"
    clone.rolling("cancel")
    clone.rolling("open", "doubling")
    assert clone.data("begin", "--task", "three")["rung"] == rung
    clone.rolling("restart", "--mode", "write", code=1)
