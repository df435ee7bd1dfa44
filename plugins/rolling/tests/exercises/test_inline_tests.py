"""Tests that share a file with their code: mined, held and verified."""

import json

import pytest
from proofs import result
from support import need
from tiny import map_files, picture

LIB, TAX = "src/lib.rs", "src/tax.rs"
WRONG = "pub fn tax(n: i32) -> i32 {\n    n / 2\n}\n"
RIGHT = WRONG.replace("/", "*")
ZERO, HALF, DOUBLES = ("zero", "tax(0), 0"), ("tax_of_two", "tax(2), 1"), ("doubles", "tax(4), 8")


def with_cases(code, *cases):
    each = "\n    #[test]\n    fn {}() {{\n        assert_eq!({});\n    }}\n"
    tests = "".join(each.format(*case) for case in cases)
    return f"{code}\n#[cfg(test)]\nmod tests {{\n    use super::*;\n{tests}}}\n"


@pytest.fixture(autouse=True)
def builds_elsewhere(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path_factory.mktemp("target")))


def crate(clone, before, after, later=None):
    clone.write({"Cargo.lock": 'version = 3\n\n[[package]]\nname = "shop"\nversion = "0.1.0"\n'})
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    files = {"Cargo.toml": manifest, LIB: "pub mod tax;\n"}
    clone.commit("Begin", {**files, TAX: before})
    fix = clone.commit("Double", {TAX: after})
    clone.commit("Add the map", {TAX: later or after, **map_files(fix, "cargo test")})
    clone.rolling("open", "doubling")
    return fix


def verify(clone, text):
    """Whether it passes, and the tests that failed in the learner's runs and in the held one."""
    clone.write({TAX: text})
    before = picture(clone)
    data = clone.data("verify", code=None)
    assert picture(clone) == before and clone.read(TAX) == text
    return data["passed"], [
        (check["role"], test.rpartition("::")[2])
        for check in data["checks"]
        for test in check["failed"]
    ]


def test_only_a_change_to_both_code_and_tests_is_mined(clone):
    fix = crate(clone, with_cases(WRONG, ZERO), with_cases(RIGHT, ZERO, DOUBLES))
    clone.commit("Only tests", {TAX: with_cases(RIGHT, ZERO, DOUBLES, ("more", "tax(1), 2"))})
    clone.commit("Only code", {TAX: clone.read(TAX).replace("n * 2", "n + n")})
    (found,) = json.loads(clone.run("rolling-map", "mine", "--json"))["candidates"]
    assert (found["fix"], found["tests"], found["scope"]) == (fix, [TAX], [TAX])


@pytest.mark.toolchain
def test_the_cases_are_held_and_the_file_is_the_learners(clone):
    need("cargo")
    four = ("tax_of_two", "tax(2), 4")
    fixed = [ZERO, four, DOUBLES]
    today = with_cases(RIGHT, ("three", "tax(3), 6"), *fixed)
    crate(clone, with_cases(WRONG, ZERO, HALF), with_cases(RIGHT, *fixed), today)
    assert f"Where the work is: {TAX}." in clone.rolling("begin")
    assert clone.read(TAX) == with_cases(WRONG, ZERO, HALF)
    clone.rolling("brief", stdin=f"The tax in {TAX} is too low.")

    assert verify(clone, WRONG) == (
        False,
        [("task", n) for n in ("doubles", "tax_of_two", "three")],
    )
    assert verify(clone, with_cases(RIGHT, ZERO, HALF)) == (False, [("related", "tax_of_two")])
    assert verify(clone, with_cases(RIGHT, ("doubles", "tax(4), 9"))) == (
        False,
        [("own", "doubles")],
    )
    assert verify(clone, with_cases(RIGHT, ZERO, four).replace("\n", "\r\n")) == (True, [])


@pytest.mark.toolchain
@pytest.mark.parametrize("start", ["today", "then"])
def test_a_new_name_is_given_and_neither_a_tests_name_nor_a_doctest_is_asked_for(clone, start):
    need("cargo")
    new = "\n/// ```\n/// shop::tax::levy();\n/// ```\npub fn levy() -> i32 {\n    7\n}\n"
    after = with_cases(WRONG + new, ZERO, ("is_seven", "levy(), 7"))
    later = after.replace("    7\n", "    3 + 4\n") if start == "then" else None
    crate(clone, with_cases(WRONG, ZERO), after, later)
    found = result(clone)
    assert (found["verdict"], found["start"], found["names"]) == ("needs-names", start, ["levy"])
    assert sorted(found["tests"]) == ["shop::tax::tests::is_seven", "shop::tax::tests::zero"]


@pytest.mark.toolchain
def test_a_draft_in_one_file_is_sealed(clone):
    need("cargo")
    crate(clone, with_cases(WRONG), with_cases(WRONG, ZERO))
    clone.rolling("begin", "--seam")
    clone.write({TAX: with_cases(RIGHT, ZERO, DOUBLES)})
    assert clone.data("seal", "--held", TAX)["verdict"] == "proven"
    assert clone.read(TAX) == with_cases(WRONG, ZERO)
