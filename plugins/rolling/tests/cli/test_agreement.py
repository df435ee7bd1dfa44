"""What the person is shown of a command before it runs, and when they are asked again."""

import subprocess

import pytest
from hooked import Window, open_task
from support import PLUGIN

from rolling.cli import agreement
from rolling.git.repo import Repo
from rolling.shell.recipes import recipes
from rolling.tutor.workspace import Workspace

FILES = {
    "calc.py": "def double(n):\n    return n * 2\n",
    "tests/test_calc.py": "import unittest\nclass A(unittest.TestCase): pass\n",
    "tests/e2e/test_page.py": "",
    "test.sh": "DB=test python3 -m unittest\n",
}


def test_a_terminal_shows_the_steps_before_the_first_run(clone):
    clone.commit("Begin", {**FILES, "test.sh": 'DB=test python3 -m unittest "$@"\n'})
    argv = [PLUGIN / "bin/rolling", "draft"]
    shown = subprocess.run(argv, cwd=clone.root, capture_output=True, text=True).stderr
    assert "sh test.sh" in shown and "DB=test" in shown and "tests/e2e" in shown


def test_an_agreement_lapses_when_the_steps_change_but_not_in_an_exercise(clone, monkeypatch):
    clone.commit("Begin", FILES)
    clone.rolling("context", "start", env={"CLAUDE_CODE_SESSION_ID": "tutor"})
    tutor = Window(clone, "tutor")
    assert tutor.bash("rolling begin") == "ask"
    assert "DB=test python3 -m unittest" in tutor.reason and "tests/e2e" in tutor.reason
    monkeypatch.chdir(clone.root)
    workspace = Workspace(Repo.find())
    agreement.agree(workspace, ["sh test.sh"])
    assert tutor.bash("rolling begin") == "allow"

    clone.write({"test.sh": "python3 -m unittest\n"})
    assert tutor.bash("rolling begin") == "ask"
    assert agreement.not_agreed(workspace, ["sh test.sh"]) == ["sh test.sh"]

    clone.git("switch", "-c", "rolling/calc-20260101-000000")
    open_task(clone, commands={"test": "sh test.sh"})
    assert tutor.bash("rolling verify") == "allow"
    assert agreement.not_agreed(Workspace(Repo.find()), ["sh test.sh"]) == []


@pytest.mark.parametrize(
    "call", ["filter-out $@,", "wordlist 2, 100, ", "wordlist 2,$(words $(MAKECMDGOALS)),"]
)
def test_the_arguments_that_a_recipe_takes_from_other_targets_are_no_command(call):
    makefile = f"test:\n\tpytest $({call}$(MAKECMDGOALS)) .\n"
    assert recipes(makefile, "make") == [("test", ["pytest  ."])]


def test_a_prerequisite_that_make_works_out_is_shown_as_its_command():
    makefile = "FILES := $(shell find app | grep py)\ntest: $(FILES) $(wildcard *.c) db\n\tpytest\n"
    assert recipes(makefile, "make") == [("test", ["find app | grep py", "make db", "pytest"])]
