"""What a reply shows of a run: a line that is safe to paste, and the output of its failure."""

import subprocess

import pytest

from rolling.languages.results import Command
from rolling.languages.running import quoted_line, run

RECIPE = "test:\n\tpython3 -m pytest\n"
FILES = {
    "tests/test_a.py": "def test_a():\n    pass\n",
    "tests/test_live.py": "open('live-ran', 'w')\n",
}


def line_and_its_paste(clone, makefile):
    clone.write({"Makefile": makefile, **FILES})
    line = run(clone.root, Command("make test"), ["tests/test_a.py"], 60).line
    pasted = subprocess.run(["sh", "-c", line], cwd=clone.root, capture_output=True, text=True)
    assert not (clone.root / "live-ran").exists()
    return line, pasted


def test_a_plain_make_target_is_shown_as_its_runner(clone):
    line, pasted = line_and_its_paste(clone, f".PHONY: test\n\n.DEFAULT_GOAL := test\n{RECIPE}")
    assert "1 passed" in pasted.stdout
    assert quoted_line(line, 100) == "`python3 -m pytest tests/test_a.py`"


def test_a_target_that_sets_variables_is_shown_in_words(clone):
    line, pasted = line_and_its_paste(clone, f"export DB = test\n{RECIPE}")
    assert pasted.returncode and not pasted.stdout
    assert quoted_line(line, 100) == 'part of "make test" (only tests/test_a.py)'


@pytest.mark.parametrize("runner", ["pytest -vvl", "pytest -vv -n 1", "unittest -v"])
def test_a_failing_run_does_not_list_the_tests_that_pass(clone, runner):
    tests = "import unittest\nclass T(unittest.TestCase):\n"
    tests += "    def test_fine(self):\n        pass\n"
    tests += "    def test_wrong(self):\n        self.fail('the reason')\n"
    clone.write({"test_a.py": tests})
    result = run(clone.root, Command(f"python3 -m {runner}"), [], 60)
    assert len(result.passed) == 1 and "test_fine" not in result.output
    assert "test_wrong" in result.output and "the reason" in result.output
