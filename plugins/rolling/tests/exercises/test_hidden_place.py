"""A direct exercise holds its tests, and nothing tells where its work is until it is solved."""

import json

import pytest
import tiny
from frozen import state_of

TELLING = ("calc.py", "test_calc", "test_three", "double(")


def told(text):
    return [word for word in TELLING if word in text]


@pytest.mark.lengthy
def test_a_direct_exercise_tells_no_place_until_its_checks_pass(clone):
    tiny.history(clone, lesson="test: shown")
    begun = clone.rolling("begin", "--mode", "direct")
    assert "test_three" not in (clone.root / tiny.TEST).read_text()
    assert "is held back" in begun

    context = clone.rolling("context", "lesson")
    assert "direct mode" in context.split("\n\n")[0]
    hooks = json.loads((state_of(clone) / "worktrees/main/sheet.json").read_text())
    failing = clone.data("verify", code=1)
    after_the_account = context.partition("## Rubric")[2]
    for text in (begun, after_the_account, hooks["card"], json.dumps(failing)):
        assert told(text) == []
    assert told(tiny.evidence(clone, "doubling")) == []
    (held,) = [check for check in failing["checks"] if check["status"] == "failed"]
    assert (held["failed"], held["output"]) == ([], "AssertionError: 5 != 6")

    for brief in ("See calc.py:2.", "double(3) is 5.", "`double` is off.", "test_three fails."):
        assert "finding the place" in clone.rolling("brief", brief, code=1)
    clone.rolling("brief", "I asked it to double 3, and got 5.")

    clone.write({"calc.py": tiny.FIXED})
    assert "test_calc" in clone.rolling("verify")


def test_a_brief_from_write_mode_that_tells_the_place_is_not_a_situation(clone):
    tiny.begun(clone)
    clone.rolling("brief", "The sum in calc.py is wrong.")
    restarted = clone.rolling("restart", "--mode", "direct")
    assert told(restarted) == [] and "None is stored yet" in restarted


def test_a_restart_in_direct_mode_says_that_the_tests_are_in_view(clone):
    tiny.begun(clone, lesson="test: shown")
    assert "little to direct" not in clone.rolling("brief", "--show")
    assert "little to direct" in clone.rolling("restart", "--mode", "direct")
