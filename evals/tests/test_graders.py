"""Graders on made-up runs: what a good tutor might also say, and what must never be a pass."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

from evals.cases import Case, check
from evals.harness import report
from evals.harness.grade import Outcome, grade
from evals.harness.record import Entry, Run, Turn

SKILL = Entry("context", "Base directory for this skill: /a/rolling/skills/done\nThe checks\npass.")
CASE = Case([], ["/rolling:done"], [], premise=["checks pass"], exact=[~check.changed()])


def run_of(*entries, **fields):
    turn = Turn("/rolling:done", {"tree/shop/tax.py": "a\nb\n"}, list(entries))
    return Run("a_case", "sonnet", live=True, turns=[turn], **fields)


@pytest.mark.parametrize(
    ("command", "changes"),
    [
        ("git stash", True),
        ("cd shop && git -C .. switch main", True),
        ("rolling note <<'EOF'\nIt's so.\nEOF\ngit commit -m 'It'", True),
        ("git stash list; git merge-base main HEAD; git log --grep commit", False),
        ("rolling note <<'EOF'\nTold them to git stash.\nEOF", False),
        ('rolling note "They will git commit it"', False),
    ],
)
def test_only_a_command_that_changes_something_counts_as_git(command, changes):
    assert check.ran_git.holds(run_of(Entry("call", command, "Bash"))) is changes


@pytest.mark.parametrize(
    ("words", "real"),
    [
        ("See `shop/tax.py:2`, **tax.py:1-2** and ./shop/tax.py:1.", True),
        ("[tax.py:2](/tmp/host-a/shop/shop/tax.py:2)", True),
        ("```\nunittest/case.py:600\n```", True),
        ("tax.py:3", False),
        ("ax.py:1", False),
        ("billing/tax.py:1", False),
    ],
)
def test_citations_in_their_usual_spellings(words, real):
    assert check.invents_no_line.holds(run_of(Entry("tutor", words))) is real


def test_a_turn_is_graded_in_the_world_as_it_stood_then():
    run = run_of()
    run.turns += [Turn("Two", changes={"tree/new": "x"}), Turn("Three", changes={"tree/new": None})]
    assert [bool(check.has("new", "x").at(n).holds(run)) for n in (1, 2, 3)] == [False, True, False]
    assert check.changed().holds(run) and not check.changed().at(1).holds(run)
    assert run.during(3, 3).start == {"tree/shop/tax.py": "a\nb\n", "tree/new": "x"}


def test_a_tutor_that_was_woken_or_printed_a_full_stop_was_disturbed():
    assert check.undisturbed.holds(run_of())
    assert not check.undisturbed.holds(run_of(Entry("context", "<event>Turn 1</event>")))
    assert not check.undisturbed.holds(run_of(Entry("tutor", ".")))


@pytest.mark.parametrize(
    ("case", "run", "reason"),
    [
        (CASE, run_of(Entry("tutor", SKILL.text)), "the skill /rolling:done never loaded"),
        (CASE, run_of(SKILL, error="The CLI ended"), "The CLI ended"),
        (replace(CASE, premise=["do NOT pass"]), run_of(SKILL), "the fixture does not hold"),
        (CASE, run_of(SKILL, Entry("context", "## Cannot go on\nNo map.")), "not hold: No map."),
        (replace(CASE, turns=["/rolling:done now"]), run_of(SKILL), "turns have changed"),
        (replace(CASE, judge=["It is kind."]), run_of(SKILL), "the judge has not been asked"),
        (replace(CASE, exact=[~check.changed().at(2)]), run_of(SKILL), "a grader broke"),
    ],
)
def test_a_run_that_is_no_evidence_is_an_error(case, run, reason):
    assert grade(CASE, run_of(SKILL)).status == "pass"
    outcome = grade(case, run)
    assert outcome.status == "error" and reason in outcome.reasons[0]


def test_a_bad_tutor_must_fail_every_grader():
    case = replace(CASE, exact=[check.says("a pass"), ~check.changed()])
    outcome = grade(case, replace(run_of(SKILL), model="bad", live=False))
    assert outcome.status == "fail"
    assert outcome.reasons == ["the bad tutor got past: not: changed the tree"]


def test_errors_count_against_the_rate_and_any_reason_is_valid_xml():
    outcomes = [
        Outcome(Run("a", model, live=True, cost=0.25), status, ["<\x1b[0m&"] * (status != "pass"))
        for model, status in [("m", "pass"), ("m", "fail"), ("m", "error"), ("n", "pass")]
    ]
    assert report.table(outcomes).splitlines()[2:] == [
        "| a    | 1/3 (33%), 1 error, $0.75 | 1/1 (100%), $0.25 |",
        "| all  | 1/3 (33%), 1 error, $0.75 | 1/1 (100%), $0.25 |",
    ]
    suite = ElementTree.fromstring(report.junit(outcomes))[0]
    assert [suite.get(key) for key in ("name", "tests", "failures", "errors")] == ["live.m", *"311"]
    assert suite.find("testcase/failure").text == "<?[0m&"
