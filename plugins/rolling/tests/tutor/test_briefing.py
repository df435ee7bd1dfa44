"""A ticket's briefing from its text, and the points that it keeps for the review."""

import pytest
from tiny import picture, refused

from shop import CART, TEST, files

MAIL = """def send(address, body):
    retry_limit = 3
    return [address, body] * retry_limit


def unsubscribe(address):
    return address.lower()
"""
MAIL_TEST = "tests/test_outbox.py"
MAIL_TESTS = """import unittest

import mail


class MailTest(unittest.TestCase):
    def test_it_goes_out(self):
        self.assertEqual(len(mail.send("a", "b")), 6)
"""
LABEL = ("ticket", "--title", "A label of only spaces is blank")


def with_mail(clone):
    """Build a history in which each commit changes one function, and no subject says which."""
    code = {"mail.py": MAIL.replace("retry_limit", "times"), MAIL_TEST: MAIL_TESTS}
    others = {"views/footer.html": "<p>Copyright</p>\n", "vendor/label.js": "label(blank)\n"}
    clone.commit("Everything", {**files(), **code, **others, "NEWS.md": ""})
    clone.commit("Monday", {"mail.py": MAIL})
    cart = CART.replace("<= width", "< width + 1")
    clone.commit("Tuesday", {"cart.py": cart, "NEWS.md": "1"})
    clone.commit("Wednesday", {"cart.py": cart.replace("> 9", ">= 10"), "NEWS.md": "2"})
    return clone


def subjects(reply):
    return [precedent["subject"] for precedent in reply["precedents"]]


def test_the_text_alone_gives_a_guessed_briefing_and_runs_nothing(clone, tmp_path):
    ran = tmp_path / "ran"
    with_mail(clone).write({"tests/__init__.py": f"open({str(ran)!r}, 'w')\n"})
    # The function's lines are no longer those that the history knows.
    clone.write({"cart.py": "\n" * 9 + clone.read("cart.py")})
    before = picture(clone)
    reply = clone.data(*LABEL)
    assert (picture(clone), ran.exists()) == (before, False)
    assert (reply["paths"], reply["functions"]) == (["cart.py"], ["cart.py#label"])
    assert (reply["tests"], reply["guessed_tests"], reply["flow"]) == ([TEST], [TEST], None)
    assert (subjects(reply), reply["companions"]) == (["Tuesday"], ["NEWS.md"])
    for fact in ("best first: cart.py", f"{TEST} (a guess)", "(it changed `label`)", "NEWS.md"):
        assert fact in reply["message"]


@pytest.mark.parametrize(
    ("words", "paths", "precedents"),
    [
        (["The footer lacks a year"], ["views/footer.html"], []),
        (["Totals are wrong", "--path", "cart.py"], ["cart.py"], []),
        (["Slow", "--path", "cart.py", "Do as `retry_limit` does."], ["cart.py"], ["Monday"]),
        (["Quarterly forecasts"], [], []),
    ],
)
def test_a_precedent_needs_a_reason(clone, words, paths, precedents):
    reply = with_mail(clone).data("ticket", "--title", *words)
    assert (reply["paths"], subjects(reply)) == (paths, precedents)


def test_the_recording_gives_the_flow_and_rules_out_a_test_that_only_has_the_words(clone):
    with_mail(clone).commit("Thursday", {MAIL_TEST: "# The tax on a total\n" + MAIL_TESTS})
    ticket = ("ticket", "--title", "The tax on a total is too low")
    assert MAIL_TEST in clone.data(*ticket)["guessed_tests"]
    clone.rolling("trace", "--all")
    reply = clone.data(*ticket)
    assert (reply["tests"], reply["guessed_tests"]) == ([TEST], [])
    assert reply["flow"] == {
        "entry": "cart.py#total",
        "functions": ["cart.py#total", "cart.py#discounted"],
        "test": "tests.test_cart.CartTest.test_tax_is_added",
    }
    assert "total  cart.py:4\n  discounted  cart.py:" in reply["message"]


def test_the_review_lists_the_points_of_the_toolkit_and_of_the_tutor(clone):
    with_mail(clone).rolling(*LABEL, "--path", "mail.py")
    token = "ghp_" + "a1B2" * 9
    own = ["--point", "Tabs are\n## blank too", "--point", f"Keep {token} out"]
    clone.rolling("ticket", *own)
    assert "characters" in refused(clone, "ticket", "--point", "Lost", "--point", " ")
    points = clone.data("ticket", "--path", "cart.py", *own)["points"]
    assert [point["number"] for point in points] == [1, 2, 3, 4, 5, 6]
    assert [point["by_tutor"] for point in points] == [False] * 4 + [True] * 2

    clone.write({"cart.py": clone.read("cart.py").replace("label", "caption")})
    assert clone.data("ticket")["points"] == points
    told = clone.rolling("context", "done")
    assert "> 1. The work is expected in cart.py. Changed.\n" in told
    assert "> 4. NEWS.md often changes with this code. Not changed: NEWS.md.\n" in told
    assert "> 5. Tabs are ## blank too\n> 6. Keep " in told and token not in told
