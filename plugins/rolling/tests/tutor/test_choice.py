"""Which exercise comes first, and exchanging it for another."""

import pytest
from tiny import begun, branch_of

from shop import CART, TEST, TESTS, files, shop


def test_a_stated_gap_comes_before_size(clone):
    shop(clone).rolling("note", "--gap", "labels", "Unsure of them.")
    assert clone.data("begin")["function"] == "cart.py#label"


@pytest.mark.lengthy
def test_an_exact_wording_comes_after_every_function(clone):
    old = CART.replace('"negative"', '"negatve"')
    clone.commit("Everything", {**files(), "cart.py": old})
    case = "\n    def test_words(self):\n        with self.assertRaisesRegex(ValueError, 'ive'):\n"
    case += "            cart.total([(1, -1)], 0)\n"
    typo = clone.commit("Fix typo in a message", {"cart.py": CART, TEST: TESTS + case})
    clone.rolling("open", "doubling")
    served = [clone.data("begin")["task"]]
    served += [clone.data("begin", "--another")["task"] for _ in range(3)]
    assert served == ["cart.py#total", "cart.py#label", "cart.py#discounted", typo[:10]]


@pytest.mark.lengthy
def test_easier_and_harder_keep_the_work_so_far(clone):
    first = begun(clone, shop)
    clone.write({"cart.py": clone.read("cart.py") + "# mine\n"})
    easier = clone.data("begin", "--easier")
    assert easier["function"] == "cart.py#label" and first in easier["message"]
    assert clone.git("show", f"{first}:cart.py").endswith("# mine")
    assert clone.data("begin", "--harder")["function"] == "cart.py#total"
    clone.rolling("cancel")
    assert branch_of(clone) == "main"


def test_with_none_harder_the_exercise_goes_on(clone):
    branch = begun(clone, shop)
    clone.write({"cart.py": CART})
    assert "no harder exercise" in clone.rolling("begin", "--harder", code=1)
    assert (branch_of(clone), clone.read("cart.py")) == (branch, CART)
    assert clone.data("verify")["passed"]


def test_the_offer_and_the_page_give_the_size(clone, tmp_path):
    shop(clone).rolling("profile", "--course", "All")
    assert "medium, about 12 lines" in clone.rolling("context", "lesson")
    clone.rolling("status", "--html", tmp_path / "page.html")
    assert "Medium exercise" in (tmp_path / "page.html").read_text()
    assert clone.data("begin", "--easier")["function"] == "cart.py#label"


def test_one_can_be_exchanged_for_a_named_one(clone):
    begun(clone, shop)
    assert "--another" in clone.rolling("begin", "--rebuild", "cart.py#label", code=1)
    assert clone.data("begin", "--harder", "--rebuild", "cart.py#label")["lines"] == 8


def test_a_change_that_needs_names_comes_before_a_rebuild_but_waits_in_direct_mode(clone):
    clone.commit("Everything", files())
    steps = "".join(f"    cents += total([], {n}) + discounted({n}, 0)\n" for n in range(15))
    case = "\n    def test_fee(self):\n        self.assertEqual(cart.fee(1), 1)\n"
    grown = {"cart.py": f"{CART}\n\ndef fee(cents):\n{steps}    return cents\n", TEST: TESTS + case}
    fee = clone.commit("Add a fee", grown)[:10]
    clone.rolling("open", "doubling")
    assert clone.data("begin", "--mode", "direct")["verdict"] == "proven"
    clone.rolling("cancel")
    clone.rolling("open", "doubling")
    reply = clone.data("begin")
    assert (reply["task"], reply["verdict"]) == (fee, "needs-names")
