"""What a hunt tells of its symptom, and what it keeps back of its place."""

import json

import pytest
from tiny import map_files, refused

from rolling.exercises.places import Place
from rolling.exercises.proof import Check, Proof, Verdict
from rolling.exercises.running.judge import Outcome, Status
from rolling.git import trees
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.views import hunts

CART = """\
def total(prices, is_member):
    amount = sum(prices)
    if is_member:
        amount -= 1
    return amount


def receipt(prices):
    return {"total": f"Total: {total(prices, True)}"}
"""
TESTS = """\
from shop import cart


def test_total_is_less_for_a_member():
    assert cart.total([2, 3], True) == 4


def test_total_of_nothing():
    assert isinstance(cart.total([], False), int)


def test_total_fails_either_way():
    assert cart.receipt([1]) is None
"""
# This prints the line of a complaint, as a linter might for a variable that the bug leaves unused.
LINTER = "grep -Hn 'def total' shop/cart.py; exit 1\n"


def shop(clone, cart=CART, tests=TESTS, more=""):
    files = {
        ".gitignore": "__pycache__\n.pytest_cache\n",
        "lint.sh": LINTER,
        "shop/__init__.py": "",
        "shop/cart.py": cart,
        "tests/test_shop.py": tests,
    }
    clone.commit("A shop", files | map_files(command="python3 -m pytest", more=more))
    clone.rolling("open", "doubling")


@pytest.mark.lengthy
def test_no_reply_names_the_function_through_a_test_a_repr_or_a_linter(clone):
    shop(clone, more="  lint: sh lint.sh\nalso-verify: lint")
    begun = clone.rolling("begin", "--hunt", "shop/cart.py#total")
    assert "def test_…_is_less_for_a_member():" in begun
    assert "assert cart.…([2, 3], True) == 4" in begun and "`…` stands for" in begun
    for text in (begun, json.dumps(clone.data("verify", code=1))):
        assert "total" not in text and "cart.py" not in text


def test_a_hunt_in_which_no_bug_was_tried_does_not_blame_the_tests(clone):
    cart = "def total(prices):\n    return 0\n    if prices:\n        prices.clear()\n"
    shop(clone, cart, "from shop import cart\n\n\ndef test_it():\n    assert not cart.total([])\n")
    reply = refused(clone, "begin", "--hunt", "shop/cart.py#total")
    assert "not seen to run" in reply and "caught none" not in reply


def hunt_in(clone, function, tests, deciding, failure="", words=()):
    """Return a repository, and the proof of a hunt in which one of these held tests fails."""
    path, _, name = function.partition("#")
    clone.commit("Everything", {path: f"def {name}():\n  1\nend\n", **tests})
    repo = Codebase(Repo.find(clone.root))
    proof = Proof(
        Verdict.PROVEN,
        "hunt",
        tree=repo.tree_of("HEAD"),
        held=dict(trees.entries(repo, "HEAD", tests)),
        reference=dict(trees.entries(repo, "HEAD", [path])),
        checks=[Check("run", list(words), held=True, deciding=[deciding])],
        symptoms=[f"{deciding}: {failure}"],
        function=function,
        bug="a condition is turned",
    )
    return repo, proof


def test_a_brief_keeps_an_everyday_word_that_is_not_the_function(clone):
    test = (
        "def test_a_receipt():\n"
        "    total = cart.receipt([2, 3])\n"
        '    assert total["total"] == "Total: 4"\n'
    )
    failure = "AssertionError: assert 'Total: 5' == 'Total: 4'"
    tests = {"tests/test_shop.py": test}
    told = hunts.brief(
        *hunt_in(clone, "shop/cart.py#total", tests, "tests/test_shop.py::test_a_receipt", failure)
    )
    assert test in told and failure in told and "…" not in told


GO_TEST = "package {0}\n\nfunc TestAddTagTwice(t *testing.T) {{\n\t{0}.AddTag(1)\n}}\n"


def test_a_brief_hides_the_name_in_a_title_and_keeps_the_rest(clone):
    tests = {"tag/tag_test.go": GO_TEST.format("tag")}
    told = hunts.brief(*hunt_in(clone, "tag/add.go#AddTag", tests, "m/tag::TestAddTagTwice"))
    assert "func Test…Twice(t *testing.T) {\n\ttag.…(1)" in told


def test_a_brief_does_not_show_a_test_of_the_same_name_from_another_file(clone):
    tests = {f"{name}/x_test.go": GO_TEST.format(name) for name in ("other", "tag")}
    told = hunts.brief(*hunt_in(clone, "tag/add.go#AddTag", tests, "m/tag::TestAddTagTwice"))
    assert "other." not in told


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("is_late?", "expected `order.is_late?` to be truthy"),
        ("late?", "expect(Order.new(1).late?).to be true"),
        ("total", "cart.rb:3:in `total': nil"),
        ("total", 'File "lib/cart.py", line 3, in total'),
        ("total", "    at total (lib/cart.js:3:1)"),
    ],
)
def test_a_name_is_hidden_wherever_it_is_code(clone, name, text):
    place = Place(*hunt_in(clone, f"lib/cart.rb#{name}", {}, "spec/a_spec.rb > works"))
    assert name not in place.without_names(text)


def test_a_check_that_hangs_names_none_of_its_tests(clone):
    words = ["-t", "total adds up"]
    place = Place(*hunt_in(clone, "lib/cart.js#total", {}, "a.test.js > adds", words=words))
    line = "run -t 'total adds up'"
    note = f"`{line}` did not finish in 5 s and was stopped."
    outcome = Outcome(line, held=True, status=Status.TIMED_OUT, output="✓ total of 0", note=note)
    hidden = place.hidden_in(outcome)
    assert "total" not in json.dumps(hidden.dump())
    assert hidden.command == "run …" and "did not finish" in hidden.note
