"""Checking a learner's work: what is a pass, and whose failure it is."""

import pytest
from tiny import FIXED, NEW_TEST, OLD_TEST, TEST, history, picture

THREE = "tests.test_calc.CalcTest.test_three"
NEVER = "\n    def test_never(self):\n        self.fail()\n"


def begun(clone, **options):
    history(clone, **options).rolling("begin")


def verify(clone, files=(), *flags):
    """Return the result with these edits, having checked that verifying changed nothing."""
    clone.write(dict(files))
    before = picture(clone)
    data = clone.data("verify", *flags, code=None)
    assert picture(clone) == before
    return data


def statuses(data):
    return data["passed"], [check["status"] for check in data["checks"]]


@pytest.mark.lengthy
def test_a_deciding_test_that_does_not_run_is_no_pass(clone):
    begun(clone, lesson="test: shown")
    skipping = "import unittest\n\ndef double(n):\n    if n == 3:\n"
    data = verify(clone, {"calc.py": skipping + "        raise unittest.SkipTest\n    return 4\n"})
    assert (statuses(data), data["checks"][0]["not_run"]) == ((False, ["failed"]), [THREE])

    clone.git("restore", "calc.py")
    skipped = NEW_TEST.replace("    def test_three", "    @unittest.skip('')\n    def test_three")
    for text in (skipped, OLD_TEST, None):
        data = verify(clone, {TEST: text})
        assert (data["passed"], data["checks"][-1]["failed"]) == (False, [THREE])

    data = verify(clone, {TEST: NEW_TEST + "# A note.\n"})
    assert [check["already_failing"] for check in data["checks"]] == [[], []]


@pytest.mark.lengthy
def test_what_failed_already_is_kept_apart_from_the_learners_failure(clone):
    old = OLD_TEST.replace("CalcTest", "OldTest") + NEVER
    more = "  lint: false"
    task = "verify: test tests.test_old\nverify: lint"
    begun(clone, before={"tests/test_old.py": old}, more=more, task=task)
    data = verify(clone, {"calc.py": FIXED})
    assert statuses(data) == (True, ["passed", "already-failing", "passed"])
    assert data["checks"][0]["already_failing"] == ["tests.test_old.OldTest.test_never"]

    data = verify(clone, {"calc.py": "def double(n):\n    return 6\n"})
    assert statuses(data) == (False, ["failed", "already-failing", "passed"])
    assert data["checks"][0]["failed"] == ["tests.test_old.OldTest.test_two"]


@pytest.mark.lengthy
def test_the_environment_is_kept_apart_from_the_learners_failure(clone, monkeypatch):
    monkeypatch.setenv("CALC_SERVICE", "up")
    needs = "\n    def setUp(self):\n        __import__('os').environ['CALC_SERVICE']\n"
    begun(clone, fix={TEST: NEW_TEST + needs})
    for broken in ("def double(n:\n", "import not_installed\n", "raise ConnectionRefusedError\n"):
        assert statuses(verify(clone, {"calc.py": broken})) == (False, ["failed"])

    monkeypatch.delenv("CALC_SERVICE")
    data = verify(clone, {"calc.py": FIXED})
    assert statuses(data) == (False, ["could-not-run"])
    assert "the environment" in data["message"]


@pytest.mark.lengthy
def test_the_learners_own_tests_are_run(clone):
    begun(clone, before={"tests/test_old.py": "import not_installed\nclass Old: pass\n"})
    mine = "tests/test_mine.py"
    data = verify(clone, {"calc.py": FIXED, mine: OLD_TEST + NEVER})
    assert statuses(data) == (False, ["failed", "passed"])
    assert data["checks"][0]["failed"] == ["tests.test_mine.CalcTest.test_never"]
    assert statuses(verify(clone, {mine: "class Empty: pass\n"})) == (False, ["failed", "passed"])

    edited = clone.read("tests/test_old.py") + "# A note.\n"
    data = verify(clone, {mine: OLD_TEST, "tests/test_old.py": edited})
    assert statuses(data) == (True, ["passed", "already-failing", "passed"])


@pytest.fixture
def scripted(clone):
    """Begin an exercise whose check runs the learner's `work.sh`, and names no tests."""
    test = "tests/work_test.sh"
    before = {"work.sh": "false\n", test: ":\n"}
    begun(clone, before=before, fix={"work.sh": "true\n", test: ". ./work.sh\n", TEST: OLD_TEST},
          command="sh")  # fmt: skip
    return clone


def test_commands_are_fixed_when_the_task_begins(scripted):
    edited = scripted.read(".rolling/map.md").replace("test: sh", "test: true")
    data = verify(scripted, {".rolling/map.md": edited, "tests/mine_test.sh": "false\n"})
    assert [(check["command"], check["status"]) for check in data["checks"]] == [
        ("sh tests/mine_test.sh", "failed"),
        ("sh tests/work_test.sh", "failed"),
    ]


@pytest.mark.lengthy(oldest=True)
def test_a_hang_is_stopped_and_endless_output_is_cut(scripted):
    data = verify(scripted, {"work.sh": "yes | head -c 99999; yes\n"}, "--timeout", "1")
    assert statuses(data) == (False, ["timed-out"])
    assert "[cut: " in data["message"] and len(data["message"]) < 10_000


def test_huge_and_binary_diffs_are_cut_with_a_notice(scripted):
    scripted.write({"a.png": b"\0\xff" * 1000, "data.txt": "a line\n" * 200_000, "z.txt": "z"})
    text = scripted.rolling("diff")
    assert "Binary files" in text and "[cut: " in text and len(text) < 25_000
    assert "z.txt (new)" in text
