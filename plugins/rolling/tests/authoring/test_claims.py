"""A lesson's claims: found by `check`, run by `prove`, and tried beforehand by `probe`."""

import json

import pytest
from proofs import prove
from tiny import LESSON, picture

import shop
from rolling.authoring.claims import fault_of
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.languages.results import Run
from rolling.maps.claims import Claim, claims
from rolling.views import map_proofs

MORE = """
    def test_wrong(self):
        self.assertEqual(cart.discounted(1, 1), 5)

    @unittest.skip("not today")
    def test_idle(self):
        self.fail()

    def helper(self):
        return 1
"""


def claiming(clone, *tests):
    files = shop.files()
    said = "".join(f"It does (tested by `{test}`).\n" for test in tests)
    files[LESSON] = files[LESSON].replace("## Rubric", said + "## Rubric")
    clone.commit("Everything", {**files, shop.TEST: shop.TESTS + MORE})
    return clone


def test_claims_are_read_as_people_wrap_and_join_them():
    text = """One (Tested
by `./t/a.py::A::test_b[1]`, `t/b.py#test_c` and
`web/x.test.ts::cart > adds a 1.5
  fee`). Not `t/a.py::test_d`, nor (tested by `t/a.py`).
```
(tested by `t/a.py::test_e`)
```
Two (tested by: `t/a_test.go::TestF/sub`)."""
    assert [(one.path, one.parts, one.line) for one in claims(text)] == [
        ("t/a.py", ["A", "test_b[1]"], 1),
        ("t/b.py", ["test_c"], 1),
        ("web/x.test.ts", ["cart", "adds a 1.5 fee"], 1),
        ("t/a_test.go", ["TestF", "sub"], 8),
    ]


@pytest.mark.parametrize(
    ("name", "test", "same"),
    [
        ("test_a", "tests/test_x.py::test_a[1-2]", True),
        ("A.test_a", "tests/test_x.py::A::test_a", True),
        ("A", "tests.test_x.A.test_a", True),
        ("test_a", "tests.test_x.A.test_ab", False),
        ("B::test_a", "tests.test_x.A.test_a", False),
        ("test_x", "tests/test_x.py::test_a", False),
        ("cart > adds a fee", "x.test.ts > cart > adds a fee", True),
        ("adds a fee", "x.test.ts > cart > adds a fee twice", False),
    ],
)
def test_which_results_a_claim_is_about(name, test, same):
    assert Claim("tests/test_x.py", name, 1).is_about(test) == same


def test_a_claims_test_is_looked_for_by_reading(clone):
    repo = Codebase(Repo.find(claiming(clone).root))
    for name in ("CartTest::test_a_label_fits", "test_wrong[1]", "helper/sub"):
        assert fault_of(repo, Claim(shop.TEST, name, 1)) == ""
    for name in ("test_a_label", "Other::test_wrong"):
        assert fault_of(repo, Claim(shop.TEST, name, 1))
    assert fault_of(repo, Claim("cart.py", "total", 1))
    assert fault_of(repo, Claim("tests/gone.py", "test_wrong", 1))
    assert fault_of(repo, Claim(f"../{clone.root.name}/{shop.TEST}", "test_wrong", 1))


def test_check_finds_the_test_and_prove_runs_it(clone):
    names = ["CartTest::test_a_label_fits", "test_wrong", "test_idle", "helper", "test_a_label"]
    others = ["cart.py::total", "tests/gone.py::adds a fee", "../x.py::test_a"]
    claiming(clone, *(f"{shop.TEST}::{name}" for name in names), *others)
    found = json.loads(clone.run("rolling-map", "check", "--json", code=1))["problems"]
    first = clone.read(LESSON).split("It does")[0].count("\n") + 1
    assert [one["line"] - first for one in found if one["level"] == "error"] == [4, 5, 6, 7]
    reply = prove(clone)
    assert [claim["holds"] for claim in reply["claims"]] == [True] + [False] * 7
    for claim, cause in zip(reply["claims"][1:], ["1 != 5", "skipped", "No test of that name"]):
        assert cause in claim["reason"]
    assert not reply["ok"] and reply["message"].endswith("1 of 8 claims confirmed.")


def test_a_probe_says_how_many_failures_it_leaves_out():
    run = Run("pytest", code=1, timed_out=False, output="")
    for number in range(50):
        run.fail(f"test_{number}", "assert False")
    text, _, _ = map_proofs.probed([run])
    assert text.count("FAILED") == 39 and "and 11 more" in text


def test_a_probe_is_run_and_leaves_nothing(clone):
    assert prove(claiming(clone, f"{shop.TEST}#test_a_label_fits"))["ok"]
    before = picture(clone)

    def probe(*words, text=shop.TESTS, code=1):
        return clone.run("rolling-map", "probe", *words, stdin=text, code=code)

    assert "3 passed, 0 failed" in probe("tests/test_probe.py", code=0)
    said = probe("tests/test_probe.py", text=shop.TESTS + MORE)
    assert "FAILED tests.test_probe.CartTest.test_wrong: AssertionError: 1 != 5" in said
    assert "SKIPPED tests.test_probe.CartTest.test_idle" in said
    assert "0 passed" in probe("tests/test_probe.py", text=shop.TESTS.replace("def test_", "def "))
    assert "DID NOT LOAD" in probe(
        "tests/test_probe.py", text="import no_such_module\n" + shop.TESTS
    )
    assert "exists" in probe(shop.TEST) and "climbs out" in probe("../test_a.py")
    assert "No command" in probe("notes.txt") and "nothing to run" in probe()
    assert "3 passed, 1 failed" in probe("--command", "test")
    assert "Did you mean `test`" in probe("--command", "tests")
    assert picture(clone) == before


def test_claims_that_fail_for_one_cause_say_it_once(clone):
    tests = [f"{shop.TEST}::{name}" for name in ("test_a_label_fits", "test_wrong")]
    mapped = claiming(clone, *tests).read(".rolling/map.md")
    clone.write({".rolling/map.md": mapped.replace("python3", "no-python")})
    said = clone.run("rolling-map", "prove", code=1)
    assert said.count("a claim rests on") == 1 and "(test_wrong)" in said


def test_a_lessons_check_is_tried_and_a_command_that_installs_is_not(clone):
    mapped = claiming(clone).read(".rolling/map.md")
    make = "lint: tools\n\tlinter\ntools:\n\trm -rf .env-dir; pip install linter\n"
    clone.commit("Lint", {"Makefile": make, ".gitignore": ".env-dir\n__pycache__\n"})
    setup = clone.read(LESSON).replace("---\n", "---\ncheck: test\ncheck: lint\n", 1)
    mapped = mapped.replace("commands:\n", "commands:\n  lint: make lint\n")
    clone.write({".rolling/map.md": mapped, ".rolling/lessons/setup.md": setup, ".env-dir/a": ""})
    failing, installing = (one["reason"] for one in prove(clone)["failed_checks"])
    assert "1 != 5" in failing and "may install" in installing
    assert "may install" in clone.run("rolling-map", "probe", "--command", "lint", code=1)
    assert (clone.root / ".env-dir/a").exists()
