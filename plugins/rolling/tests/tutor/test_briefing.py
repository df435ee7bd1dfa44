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
    raised, guessed = told.split("## What the briefing raised")[1].split("## The toolkit's guesses")
    assert "> 1. Tabs are ## blank too\n> 2. Keep " in raised and token not in told
    assert "cart.py" not in raised
    assert "> - The work is expected in cart.py. Changed.\n" in guessed
    assert "> - NEWS.md often changes with this code. Not changed: NEWS.md.\n" in guessed


def test_a_guess_comes_back_only_if_the_change_alters_what_it_is_about(clone):
    with_mail(clone).rolling("trace", "--all")
    text = "Retry as `retry_limit` does."
    title = "The tax on a total is too low"
    kept = clone.rolling("ticket", "--title", title, "--path", "cart.py", text)
    guesses = [
        "is expected in",
        "flow of `total`",
        "nearest tests",
        "best precedent",
        "NEWS.md often",
    ]
    assert [guess for guess in guesses if guess not in kept] == []
    cart = clone.read("cart.py")

    def after(edits):
        clone.write({"cart.py": cart, "mail.py": MAIL, **edits})
        told = clone.rolling("context", "done")
        assert "What the briefing raised" not in told
        return [guess for guess in guesses if guess in told]

    assert after({"mail.py": MAIL.replace("3", "4")}) == ["is expected in", "best precedent"]
    of_the_file = ["is expected in", "nearest tests", "NEWS.md often"]
    assert after({"cart.py": cart.replace("title()", "upper()")}) == of_the_file
    assert "flow of `total`" in after({"cart.py": cart.replace(">= 10", ">= 12")})


def test_a_flow_that_only_passes_through_other_code_of_the_file_is_not_the_tickets(clone):
    page = "import mail\n\n\ndef post():\n    return mail.send('a', 'b')\n"
    tests = MAIL_TESTS.replace("import mail", "import page").replace(
        'mail.send("a", "b")', "page.post()"
    )
    clone.commit("Everything", {**files(), "mail.py": MAIL, "page.py": page, MAIL_TEST: tests})
    clone.rolling("trace", "--all")
    reply = clone.data("ticket", "--title", "Unsubscribe is broken", "--path", "mail.py")
    assert (reply["functions"], reply["flow"]) == (["mail.py#unsubscribe"], None)
    reply = clone.data("ticket", "--title", "Send is broken", "--path", "mail.py")
    assert reply["flow"]["entry"] == "page.py#post"
