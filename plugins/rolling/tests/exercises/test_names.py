"""What a learner must be told because the tests demand it, and what stays in their tree."""

import pytest
from proofs import THREE, TRIPLE, case, outcome, padded, result
from tiny import BUGGY, FIXED, NEW_TEST, OLD_TEST, TEST, history

CHECKED = "def double(n):\n    if n < 0:\n        raise ValueError({})\n    return n + 2\n"


@pytest.mark.parametrize(
    ("raised", "sought", "texts"),
    [
        ('"must not be negative"', '"must not be negative"', ["must not be negative"]),
        ('f"{n} is below zero, sadly"', r'r"^-1 is below zero, sadly$"', ["is below zero, sadly"]),
        ('"%d is below zero (see docs)" % n', r'r"zero \(see docs\)"', ["zero (see docs)"]),
        ('"E_NEGATIVE"', '"E_NEGATIVE"', ["E_NEGATIVE"]),
        ('"must not be negative"', '""', []),
    ],
)
@pytest.mark.lengthy
def test_a_text_that_the_tests_expect_is_given(clone, raised, sought, texts):
    test = case("low", f"self.assertRaisesRegex(ValueError, {sought}, calc.double, -1)")
    history(clone, fix={"calc.py": CHECKED.format(raised), TEST: OLD_TEST + test})
    data = clone.data("begin")
    assert (data["verdict"], data["texts"]) == ("proven", texts)
    assert all(text in data["message"] for text in texts)


def test_the_path_of_a_module_that_the_project_has_is_no_text_to_give(clone):
    test = case("low", 'self.assertRaisesRegex(ValueError, "@/lib/auth", calc.double, -1)')
    fix = {"calc.py": CHECKED.format('"@/lib/auth"'), TEST: OLD_TEST + test}
    history(clone, {"login.js": 'import "@/lib/auth";\n'}, fix)
    assert clone.data("begin")["texts"] == []


def test_a_languages_own_name_is_not_new(clone):
    box = "\n\nclass Box:\n    size = 2\n"
    sized = box + "\n    def __len__(self):\n        return 2\n"
    test = OLD_TEST + case("len", "self.assertEqual(calc.Box().__len__(), 2)")
    history(clone, {"calc.py": BUGGY + box}, {"calc.py": BUGGY + sized, TEST: test})
    found = result(clone)
    assert (found["verdict"], found["names"]) == ("proven", [])


def test_a_file_that_has_gained_other_tests_is_never_deleted_to_hide_one(clone):
    imported = OLD_TEST.replace("import calc", "import calc\nfrom calc import triple")
    new = imported + case("triple", "self.assertEqual(triple(1), 3)")
    fix = {"calc.py": padded(BUGGY) + TRIPLE, TEST: OLD_TEST, "tests/test_new.py": new}
    later = {"tests/test_new.py": new + case("later", "self.assertEqual(calc.double(0), 2)")}
    history(clone, {"calc.py": padded(BUGGY)}, fix, later)
    assert outcome(clone) == ("needs-names", "then")  # a tree from before the file was there


def test_a_proof_runs_no_test_that_the_fix_left_as_it_was(clone, tmp_path):
    log = tmp_path / "log"
    slow = case("zzz_slow", f"open({str(log)!r}, 'a').write('x')")
    history(clone, {TEST: OLD_TEST + slow}, {"calc.py": FIXED, TEST: NEW_TEST + slow})
    assert (result(clone)["tests"], log.exists()) == ([THREE], False)


def test_a_deciding_test_that_needs_its_neighbour_still_decides(clone):
    first = case("a_first", "calc.READY = True")
    needy = case("three", "self.assertTrue(vars(calc).get('READY') and calc.double(3) == 6)")
    history(clone, {TEST: OLD_TEST + first}, {TEST: OLD_TEST + first + needy})
    assert result(clone)["tests"] == [THREE]
