"""Writing one of today's functions again, in a repository with no history."""

import json

import pytest
from proofs import result
from tiny import begun, branch_of, contents, refused

from shop import CART, HELPERS, TASK, TEST, TESTS, shop

MINE = CART.replace("math.ceil(amount)", "round(amount)").replace("import math\n", "")


@pytest.mark.lengthy(oldest=True)
def test_from_begin_to_close(clone):
    home = contents(shop(clone))
    assert "cart.py:6-16" in clone.rolling("context", "lesson")
    reply = clone.data("begin")
    assert (reply["verdict"], reply["start"]) == ("proven", "rebuild")
    assert (reply["function"], reply["size"]) == ("cart.py#total", "medium")
    assert "In cents, with tax." in reply["message"] and "`receipt` (cart.py)" in reply["message"]
    assert "math" not in clone.git("log", "-p") + reply["message"]
    assert clone.read(TEST) == TESTS

    assert "math.ceil" not in clone.rolling("context", "done")
    clone.write({"cart.py": MINE})
    told = clone.rolling("context", "done")
    assert "The checks pass." in told
    assert told.index("+    return round(amount)") < told.index("+    return math.ceil(amount)")
    clone.rolling("close")
    assert (branch_of(clone), contents(clone)) == ("main", home)

    clone.rolling("open", "doubling")
    assert clone.data("begin")["function"] == "cart.py#label"


WEAKENED = {
    "deleted": {TEST: None},
    "emptied": {TEST: TESTS.replace("self.assertEqual(cart.total([(100, 2)], RATE), 220)", "pass")},
    "skipped": {
        TEST: TESTS.replace("    def test_tax", "    @unittest.skip('')\n    def test_tax")
    },
    "patched by a helper": {HELPERS: "import cart\nRATE = 0\ncart.total = lambda *_: 220\n"},
    "patched on import": {"tests/__init__.py": "import cart\ncart.total = lambda *_: 220\n"},
}


@pytest.mark.parametrize("how", WEAKENED)
def test_weaker_tests_give_no_pass(clone, how):
    begun(clone, shop)
    clone.write(WEAKENED[how])
    before = contents(clone)
    reply = clone.data("verify", code=1)
    assert not reply["passed"] and "test_tax_is_added" in reply["message"]
    assert contents(clone) == before


@pytest.mark.parametrize(
    ("pointer", "cause"),
    [
        ("cart.py#totl", "Did you mean `total`?"),
        ("cart.py", "Give it as PATH#NAME"),
        ("basket.py#total", "No committed file"),
        (f"{TEST}#test_a_label_fits", "is not source code"),
        ("cart.py#receipt", "No test reaches"),
    ],
)
def test_what_cannot_be_rebuilt_says_why(clone, pointer, cause):
    assert cause in refused(shop(clone), "begin", "--rebuild", pointer)


@pytest.mark.lengthy(oldest=True)
def test_an_author_ranks_proves_and_checks_functions(clone):
    shop(clone, task="rebuild: cart.py#label")
    found = json.loads(clone.run("rolling-map", "mine", "--functions", "--json"))["candidates"]
    assert [one["function"] for one in found[:2]] == ["cart.py#total", "cart.py#label"]
    assert (found[1]["lines"], found[1]["tests"]) == (8, [TEST])
    assert result(clone)["tests"] == ["tests.test_cart.CartTest.test_a_label_fits"]
    assert result(clone, "--rebuild", "cart.py#total")["start"] == "rebuild"
    clone.run("rolling-map", "check")

    clone.git("mv", "cart.py", "basket.py")
    clone.commit("Move it")
    clone.run("rolling-map", "check", "--fix")
    assert "rebuild: basket.py#label" in clone.read(TASK)
    clone.commit("Rename it", {"basket.py": CART.replace("def label", "def labels")})
    assert "has no function `label`" in clone.run("rolling-map", "check", code=1)


def test_the_brief_is_of_the_namesake_that_was_taken_out(clone):
    earlier = "def label(name):\n    name = name.strip()\n    return name\n\n\n"
    shop(clone).commit("Overload", {"cart.py": earlier + CART})
    assert "def label(name, width):" in clone.rolling("begin", "--rebuild", "cart.py#label")


def test_the_brief_lists_no_caller_of_another_function_with_the_same_name(clone):
    files = {
        "till.py": "import cart\n\n\ndef ring_up(lines):\n    return cart.total(lines, 0)\n",
        "votes.py": "def total(n):\n    return n\n\n\ndef tally(n):\n    return total(n)\n",
        "cart.py": CART + "\n\ndef summed(counter):\n    return counter.total()\n",
        TEST: TESTS.replace("import cart", "import cart\nimport till")
        + "\n    def test_the_till(self):\n        self.assertEqual(till.ring_up([(1, 1)]), 1)\n",
    }
    shop(clone).commit("Add a till and votes", files)
    told = clone.rolling("begin", "--rebuild", "cart.py#total")
    assert "Its callers include `receipt` (cart.py), `ring_up` (till.py)." in told
