"""A right answer that breaks something else: related tests, the suite, and `also-verify`."""

import pytest
from tiny import BUGGY, FIXED, OLD_TEST, TEST, history, picture

HALF = "\n\n\n\ndef half(n):\n    return n // 2\n"
RIGHT, BROKEN = FIXED + HALF, FIXED + HALF.replace("//", "-")


def file_that(check, first=""):
    return (
        f"import os, time, unittest\n{first}\n"
        f"class T(unittest.TestCase):\n    def test_it(self):\n        assert {check}\n"
    )


NEAR = file_that("calc.half(6) == 3", "import calc")
FAR = file_that("shop.half(6) == 3", "import shop")
UNNAMED = file_that("getattr(__import__('sh' 'op'), 'ha' 'lf')(6) == 3")


def begun(clone, files=(), fix=(), **options):
    before = {"calc.py": BUGGY + HALF, "shop.py": "from calc import *\n", **dict(files)}
    history(clone, before, {"calc.py": RIGHT, **dict(fix)}, **options).rolling("begin")


def verify(clone, source, *flags):
    clone.write({"calc.py": source})
    before = picture(clone)
    data = clone.data("verify", *flags, code=None)
    assert picture(clone) == before
    return data


def blamed(data):
    bad = [each for each in data["checks"] if each["status"] not in ("passed", "already-failing")]
    assert data["passed"] == (not bad)
    return [(each["role"], *each["failed"]) for each in bad]


def skipped(data):
    return [(each["role"], each["command"]) for each in data["not_run"]]


@pytest.mark.parametrize(("text", "role"), [(NEAR, "related"), (UNNAMED, "suite")])
@pytest.mark.lengthy
def test_breaking_another_test_is_no_pass(clone, text, role):
    begun(clone, {"tests/test_other.py": text, "tests/test_red.py": file_that("False")})
    assert blamed(verify(clone, BROKEN)) == [(role, "tests.test_other.T.test_it")]
    data = verify(clone, RIGHT)
    assert (blamed(data), skipped(data)) == ([], [])
    assert data["wider"][-1]["already_failing"] == ["tests.test_red.T.test_it"]


@pytest.mark.lengthy
def test_other_trees_run_only_for_a_failure_and_only_once(clone, tmp_path):
    log = tmp_path / "log"
    noting = file_that("not os.getenv('DOWN')", f"open({str(log)!r}, 'a').write('x')")
    begun(clone, {"tests/test_other.py": noting})

    def runs(source, **env):
        log.write_text("")
        clone.write({"calc.py": source})
        return clone.data("verify", code=None, env=env)["passed"], len(log.read_text())

    assert runs(BUGGY + HALF + "# Not yet.\n") == (False, 0)
    assert runs(RIGHT) == (True, 1)
    assert runs(RIGHT, DOWN="1") == (True, 3)  # twice here, and once at the start
    assert runs(RIGHT + "# Again.\n", DOWN="1") == (True, 1)


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("role", ["own", "related"])
def test_a_test_that_was_red_lends_no_excuse_to_one_with_another_number(clone, role):
    red, second = "tests/test_v1.py", {"tests/test_v2.py": NEAR}
    files = {red: file_that("False"), **(second if role == "related" else {})}
    begun(clone, files, task=f"held: {TEST}\nheld-verify: test {TEST} {red}")
    clone.write(second)
    assert blamed(verify(clone, BROKEN)) == [(role, "tests.test_v2.T.test_it")]


@pytest.mark.lengthy(oldest=True)
def test_a_flaky_test_is_not_blamed(clone, tmp_path):
    count = f"open({str(tmp_path / 'runs')!r}, 'a')"
    begun(clone, {"tests/test_other.py": file_that(f"{count}.tell() % 2 + {count}.write('x') - 1")})
    data = verify(clone, RIGHT)
    assert data["passed"] and data["wider"][-1]["already_failing"] == ["tests.test_other.T.test_it"]


@pytest.mark.lengthy
def test_a_slow_suite_is_not_run_and_not_tried_again(clone, tmp_path):
    log = tmp_path / "log"
    slow = file_that(f"open({str(log)!r}, 'a').write('x') and time.sleep(600)")
    begun(clone, {"tests/test_slow.py": slow})
    for _ in range(2):
        data = verify(clone, RIGHT, "--timeout", "4")
        assert (data["passed"], skipped(data)) == (True, [("suite", "python3 -m unittest")])
    assert log.read_text() == "x"


@pytest.mark.lengthy(oldest=True)
def test_a_file_that_was_red_hides_no_other_from_a_runner_without_names(clone):
    scripts = {
        "all.sh": '[ $# = 0 ] && set -- tests/*_test.sh\nfor t; do sh "$t" || exit; done\n',
        "tests/a_test.sh": "grep -q nothing calc.py\n",
        "tests/b_test.sh": "grep -q // calc.py\n",
        TEST: "",
    }
    begun(clone, scripts, {TEST: "", "tests/c_test.sh": "grep -q '[*]' calc.py\n"},
          command="sh all.sh")  # fmt: skip
    data = verify(clone, RIGHT)
    assert data["passed"] and "c_test" not in str(data["wider"] + data["not_run"])
    data = verify(clone, BROKEN)
    assert blamed(data) == [("related",)]
    assert data["checks"][-1]["command"] == "sh all.sh tests/b_test.sh"


@pytest.mark.lengthy(oldest=True)
def test_integration_and_destructive_tests_are_never_picked(clone, tmp_path):
    mark = tmp_path / "ran"
    harmful = f"open({str(mark)!r}, 'w')\n{OLD_TEST}"
    more = (
        f"  test-e2e: touch {mark}; python3 -m unittest\n"
        "operations:\n  wipe: python3 -m unittest tests.test_live\ndestructive: [wipe]"
    )
    files = {"tests/test_integration.py": harmful, "tests/test_live.py": harmful}
    begun(clone, {**files, "tests/test_other.py": FAR}, more=more)
    assert blamed(verify(clone, BROKEN)) == [("related", "tests.test_other.T.test_it")]
    data = verify(clone, RIGHT)
    assert (data["passed"], skipped(data), mark.exists()) == (True, [("suite", "")], False)


@pytest.mark.lengthy
def test_also_verify_is_fixed_at_the_start_and_compared_with_it(clone):
    more = "  lint: grep -q // calc.py\n  red: 'false'\n  gone: no-such-tool\n"
    begun(clone, more=more + "also-verify: [lint, red, gone]")
    clone.write({".rolling/map.md": clone.read(".rolling/map.md").replace("[lint, ", "[")})
    assert blamed(verify(clone, BROKEN)) == [("also-verify",)]
    data = verify(clone, RIGHT)
    assert [each["status"] for each in data["checks"]] == ["passed", "passed", "already-failing"]
    assert (data["passed"], skipped(data)) == (True, [("also-verify", "no-such-tool")])


@pytest.mark.parametrize(
    "more",
    [
        "also-verify: lint",
        "  lint: rm data.db\noperations:\n  wipe: rm data.db\ndestructive: wipe\nalso-verify: lint",
    ],
)
def test_check_refuses_an_unknown_or_destructive_also_verify(clone, more):
    said = history(clone).run("rolling-map", "check")
    text = clone.read(".rolling/map.md").replace("unittest\n", f"unittest\n{more}\n")
    clone.write({".rolling/map.md": text})
    assert "`lint`" not in said and "`lint`" in clone.run("rolling-map", "check", code=1)
