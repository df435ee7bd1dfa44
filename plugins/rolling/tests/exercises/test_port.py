"""Putting an old bug back into today's code, where its commit no longer gives a start."""

import pytest
from tiny import NEW_TEST, OLD_TEST, TEST, changed, history, refused

TODAY = (
    "def double(number):\n    return sum([number, number])\n\n\ndef half(n):\n    return n / 2\n"
)
HALF = "\n    def test_half(self):\n        self.assertEqual(calc.half(2), 1)\n"


@pytest.fixture
def drafting(clone):
    old = {"calc.py": "import gone\n\n\ndef double(n):\n    return n + 2\n"}
    fix = {"calc.py": old["calc.py"].replace("+", "*")}
    history(clone, old, fix, {"calc.py": TODAY, TEST: NEW_TEST + HALF})
    assert f"begin --port {clone.fix[:10]}" in refused(clone, "begin", "--fix", clone.fix)
    assert clone.data("begin", "--port", clone.fix)["start"] == "port"
    return clone


def test_a_port_is_proven_by_the_fixs_own_case(drafting):
    clone = drafting
    assert "+    return n * 2" in clone.rolling("brief", "--material")
    clone.write({"calc.py": TODAY.replace("number, number", "number, 2")})
    reply = clone.data("seal")
    assert (reply["verdict"], reply["start"]) == ("proven", "port")
    assert (clone.read(TEST), changed(clone)) == (OLD_TEST + HALF, [])
    assert "number, number" not in clone.git("log", "-p") + reply["message"]
    material = clone.rolling("brief", "--material")
    assert "calc.double(3), 6" in material and "test_half" not in material
    assert not clone.data("verify", code=1)["passed"]
    clone.write({"calc.py": TODAY})
    assert clone.data("verify")["passed"]


@pytest.mark.parametrize(
    ("draft", "cause"),
    [
        ({}, "passes-already"),
        ({"calc.py": TODAY.replace("n / 2", "n")}, "the fix's own"),
        ({TEST: NEW_TEST.replace("6", "7")}, "changes tests"),
    ],
)
def test_another_breakage_is_no_port(drafting, draft, cause):
    drafting.write(draft)
    assert cause in refused(drafting, "seal")


def test_a_fix_that_changed_only_a_golden_file_can_be_ported(clone):
    golden = "tests/golden/six.txt"
    test = OLD_TEST.replace("calc.double(2), 4", f"calc.double(3), int(open('{golden}').read())")
    history(clone, {TEST: test, golden: "5"}, {TEST: test, golden: "6"}, {"calc.py": TODAY})
    assert clone.data("begin", "--port", clone.fix)["start"] == "port"
    clone.write({"calc.py": TODAY.replace("number, number", "number, 2")})
    assert clone.data("seal")["verdict"] == "proven"
