"""What a ticket's checks find besides a pass, and what is made of that afterwards."""

import pytest
from support import need
from tiny import picture, refused

from rolling.git import worktree
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.languages.results import Observation, Run
from rolling.recording.reach import Reach
from rolling.tickets import unrun
from rolling.views import ticket_findings
from shop import CART, TEST, TESTS, files

BRANCHES = """    if width < 0:
        raise ValueError("negative")
    return text.title() or "?"
"""
CHANGED = CART.replace("    return text.title()\n", BRANCHES)
RAISE_LINE = CHANGED.split("\n").index('        raise ValueError("negative")', 10) + 1
CASES = """
    def test_blank(self):
        self.assertEqual(cart.label(" ", 9), "?")

    def test_idle(self):
        self.assertIsNotNone(cart.label(" ", 9))

    @unittest.skip("later")
    def test_negative(self):
        self.assertRaises(ValueError, cart.label, "tea", -1)
"""
WEAK = "tests/test_till.py"  # It imports the cart, and names none of its functions.
ID = "tests.test_cart.CartTest."


def with_pages(clone):
    """Build a history in which a page is generated from its Markdown, and open a ticket."""
    clone.commit("Everything", {**files(), "pages/tax.md": "", "pages/tax.html": ""})
    for number in "12":
        clone.commit(f"Explain tax {number}", {"pages/tax.md": number, "pages/tax.html": number})
    clone.rolling("ticket", "--title", "Blank labels", "--path", "cart.py")


@pytest.mark.lengthy
def test_from_the_checks_to_the_pull_request_and_the_notebook(clone):
    with_pages(clone)
    example = clone.git("rev-parse", "HEAD")
    clone.write({"cart.py": CHANGED, TEST: TESTS + CASES, "pages/tax.md": "3"})
    assert "No check of the ticket has run" in refused(clone, "describe")
    context = clone.rolling("context", "done")
    assert "Stale: pages/tax.html, if it is generated from pages/tax.md." in context
    assert "Outside" not in context

    reply = clone.data("verify")
    assert reply["each_test"] == {
        ID + "test_blank": "proven",
        ID + "test_idle": "passes-already",
        ID + "test_negative": "not-run",
    }
    assert reply["unrun"] == [{"path": "cart.py", "lines": [RAISE_LINE]}]
    assert (reply["unrun_by"], reply["unrun_rests_on"]) == ("lines", [TEST])
    assert reply["stale"] == [
        {"path": "pages/tax.html", "source": "pages/tax.md", "commit": example}
    ]
    facts = [f"cart.py:{RAISE_LINE}", "test_idle", "pages/tax.html", example[:10]]
    for text in (reply["message"], clone.rolling("context", "done")):
        assert [fact for fact in facts if fact not in text] == []
    from_cache = clone.data("verify", "--suite")
    assert (from_cache["unrun"], from_cache["each_test"]) == (reply["unrun"], reply["each_test"])

    before = picture(clone)
    described = clone.data("describe")
    assert picture(clone) == before
    assert described["functions"] == ["cart.py#label"]
    assert [flow["entry"] for flow in described["flows"]] == ["cart.py#label"]
    assert "5 tests passed. 1 test skipped." in described["message"]
    clone.write({"cart.py": CHANGED + "# more\n"})
    assert "changed since its checks ran" in refused(clone, "describe")

    clone.write({"cart.py": CHANGED})
    clone.rolling("close")
    notebook = clone.rolling("notebook")
    assert [fact for fact in facts if fact not in notebook] == []


@pytest.mark.lengthy
def test_moving_a_file_changes_none_of_its_lines_functions_or_tests(clone):
    old = "def kept():\n    return 'as it has always been'\n\n\ndef edited():\n    return 1\n"
    clone.commit("Everything", {**files(), "old.py": old})
    clone.rolling("ticket", "--title", "Move things")
    clone.git("mv", "old.py", "new.py")
    clone.git("mv", TEST, "tests/test_basket.py")
    clone.write({"new.py": old.replace("1", "2")})
    reply = clone.data("verify")
    assert reply["unrun"] == [{"path": "new.py", "lines": [6]}]
    assert (reply["own_tests"], reply["each_test"]) == ("none", {})
    assert clone.data("describe")["functions"] == ["new.py#edited"]


def test_a_skipped_test_is_not_said_to_pass_already(clone):
    clone.commit("Everything", files())
    clone.rolling("ticket", "--title", "Blank labels")
    clone.write({"cart.py": CHANGED, TEST: TESTS + CASES.split("\n\n")[-1]})
    assert clone.data("verify")["own_tests"] == "not-run"


@pytest.mark.lengthy
def test_a_row_added_to_a_table_of_cases_is_their_test(clone):
    loop = "\n    def test_rows(self):\n        for text, label in ROWS:\n"
    loop += "            self.assertEqual(cart.label(text, 9), label)\n\n\nROWS = []\n"
    clone.commit("Everything", {**files(), TEST: TESTS + loop})
    clone.rolling("ticket", "--title", "Blank labels")
    clone.write({"cart.py": CHANGED, TEST: TESTS + loop.replace("[]", "[(' ', '?')]")})
    assert clone.data("verify")["each_test"] == {ID + "test_rows": "proven"}


def test_with_no_recorder_nothing_is_claimed_of_any_line(clone):
    clone.commit("Everything", {**files(command="sh check.sh"), "check.sh": "grep -q '?' cart.py"})
    clone.rolling("ticket", "--title", "Blank labels")
    clone.write({"cart.py": CHANGED, "tests/e2e/test_till.py": "def test_till():\n    pass\n"})
    reply = clone.data("verify", code=None)
    assert (reply["unrun"], reply["unrun_by"]) == ([], None)
    assert reply["each_test"] == {"tests/e2e/test_till.py::test_till": "not-run"}
    assert "No run showed what the tests execute of cart.py" in reply["message"]


@pytest.mark.lengthy
def test_a_test_that_fails_only_under_the_recorder_is_not_their_fault(clone):
    clone.commit("Everything", files())
    clone.rolling("ticket", "--title", "Blank labels")
    case = "\n    def test_hurried(self):\n        assert 'ROLLING_RECORDING' not in os.environ\n"
    clone.write({"cart.py": CHANGED, TEST: "import os\n" + TESTS + case})
    reply = clone.data("verify")
    assert reply["checks"][0]["already_failing"] == [ID + "test_hurried"]


@pytest.fixture
def find_unrun(clone):
    """Return a function that judges a change of two functions by a run with no line recorder."""
    clone.commit("Everything", {**files(), WEAK: "import cart\n\n\ndef test_it():\n    pass\n"})
    clone.write({"cart.py": CHANGED.replace("(count > 9)", "(count >= 10)")})
    repo = Codebase(Repo.find(clone.root))
    work = worktree.snapshot(repo, "HEAD", [], worktree.status(repo))

    def find(*test_files):
        lines = unrun.changed_lines(repo, "HEAD", work)
        seen = Observation(list(test_files), ["cart.py#discounted"], [], lines)
        run = Run("test", 0, False, "", passed=["test_it"], seen=seen)
        return unrun.find(Reach(repo, []), work, lines, [run])

    return find


def test_without_lines_it_goes_by_functions_and_says_so(find_unrun):
    found = find_unrun(TEST, WEAK)
    assert found.lines == {"cart.py": [RAISE_LINE - 1, RAISE_LINE, RAISE_LINE + 1]}
    text = ticket_findings.unrun_lines(found)
    assert f"cart.py:{RAISE_LINE - 1}-{RAISE_LINE + 1}." in text and "goes by functions" in text


@pytest.mark.parametrize(("run", "other"), [(WEAK, TEST), (TEST, WEAK)])
def test_a_line_is_not_unrun_while_a_test_that_may_reach_it_was_not_run(find_unrun, run, other):
    found = find_unrun(run)
    assert (found.lines, list(found.in_doubt), found.waiting_for) == ({}, ["cart.py"], [other])


def test_go_still_vets_a_change_whose_tests_are_watched(clone):
    need("go")
    code = 'package till\n\nimport "fmt"\n\nfunc Label(n int) string {\n\treturn BODY\n}\n'
    test = 'package till\n\nimport "testing"\n\nfunc TestLabel(t *testing.T) { Label(1) }\n'
    project = {"go.mod": "module till\n\ngo 1.18\n", "till_test.go": test}
    clone.commit("Everything", {**project, "till.go": code.replace("BODY", "fmt.Sprint(n)")})
    clone.rolling("ticket", "--title", "Longer labels")
    clone.write({"till.go": code.replace("BODY", 'fmt.Sprintf("item %s", n)')})
    reply = clone.data("verify", code=1)
    assert "wrong type int" in reply["message"] and reply["unrun"] == []
