"""The project's checks, from a draft to a review, with the real ruff and mypy."""

import json

import pytest
from frozen import state_of
from tiny import FIXED, NEW_TEST, TEST, begun, map_files

from rolling.exercises.verifying.also import QUICK_SECONDS

MIGRATIONS = "python3 manage.py makemigrations --check"
CI = f"""on: [pull_request]
jobs:
  all:
    steps:
      - run: ruff check --select F .
      - run: {MIGRATIONS}
      - run: ./deploy
"""
FILES = {"calc.py": FIXED, "tests/__init__.py": "", TEST: NEW_TEST}


def not_run(reply):
    return {each["command"]: each["reason"] for each in reply["not_run"]}


@pytest.mark.lengthy
def test_a_personal_map_gains_the_checks_and_only_a_new_complaint_fails_a_ticket(clone):
    # The old complaints are more than a run keeps of its output, and the new one falls among them.
    old = "".join(f"import unused{number}\n" for number in range(100))
    clone.commit("Begin", {**FILES, "a.py": old, "z.py": old})
    assert clone.data("draft")["also_verify"] == []
    clone.commit("Add CI", {".github/workflows/ci.yml": CI})
    drafted = clone.data("draft")
    assert drafted["also_verify"] == ["ruff check --select F ."]
    assert [each["command"] for each in drafted["checks_not_run"]] == [MIGRATIONS]
    assert [each["command"] for each in drafted["tried"]] == ["python3 -m unittest"]

    clone.rolling("ticket", "--title", "Change it", "--path", "calc.py")
    clone.write({"calc.py": FIXED + "# Tidy.\n", "a.py": "\n\n" + old, ".eslintcache": "[]"})
    reply = clone.data("verify")
    assert "already-failing" in [each["status"] for each in reply["checks"]]
    assert not_run(reply)[MIGRATIONS].startswith("CI also runs it")
    assert "cache" not in clone.rolling("diff")
    clone.write({"calc.py": "import os\n" + FIXED})
    checks = clone.data("verify", code=1)["checks"]
    [failed] = [each for each in checks if each["status"] == "failed"]
    assert failed["output"].startswith("calc.py:1: F401") and "unused0" not in failed["output"]


def test_a_ticket_with_no_map_names_cis_checks_and_runs_none(clone):
    clone.commit("Begin", {**FILES, ".github/workflows/ci.yml": CI})
    clone.rolling("ticket", "--title", "Change it", "--path", "calc.py")
    clone.write({"calc.py": "import os\n" + FIXED})
    assert list(not_run(clone.data("verify"))) == ["ruff check --select F .", MIGRATIONS]


@pytest.mark.lengthy
def test_a_drafted_check_is_not_run_once_it_may_write(clone):
    clone.commit("Begin", {**FILES, "Makefile": "lint:\n\truff check\n"})
    assert "`make lint`" in clone.rolling("context", "start") + clone.rolling("draft")
    clone.commit("Fix", {"ruff.toml": "fix = true\n"})
    clone.rolling("ticket", "--title", "Change it", "--path", "calc.py")
    clone.write({"calc.py": "import os\n" + FIXED})
    assert "fix = true" in not_run(clone.data("verify"))["make lint"]
    assert "import os" in clone.read("calc.py")
    reply = clone.data("draft")
    assert (reply["also_verify"], list(reply["commands"])) == ([], ["test"])


@pytest.mark.lengthy
def test_an_exercise_leaves_a_slow_check_for_the_whole_suite(clone):
    begun(clone, more="  types: 'true'\nalso-verify: [types]")
    clone.write({"calc.py": FIXED})
    assert "true" not in not_run(clone.data("verify"))
    [file] = state_of(clone).rglob("check-times.json")
    file.write_text(json.dumps({"true": QUICK_SECONDS}))
    assert "--suite" in not_run(clone.data("verify"))["true"]
    assert "true" not in not_run(clone.data("verify", "--suite"))


@pytest.mark.lengthy
def test_a_type_check_that_cannot_start_is_not_said_to_have_run(clone):
    more = "  types: mypy calc.py\nalso-verify: [types]"
    clone.commit("Begin", {**FILES, "mypy.ini": "[mypy]\nplugins = gone\n", **map_files(more=more)})
    clone.rolling("ticket", "--title", "Change it", "--path", "calc.py")
    clone.write({"calc.py": FIXED + "# Tidy.\n"})
    assert "gone" in not_run(clone.data("verify"))["mypy calc.py"]


def test_a_missing_tool_is_named_and_a_later_draft_finds_it_in_the_project(clone):
    hooks = "repos:\n- hooks:\n  - id: flake8\n"
    clone.commit("Begin", {**FILES, ".pre-commit-config.yaml": hooks, ".gitignore": ".venv\n"})
    assert clone.data("draft")["also_verify"] == ["flake8 ."]
    clone.rolling("ticket", "--title", "Change it", "--path", "calc.py")
    clone.write({"calc.py": FIXED + "# Tidy.\n"})
    reason = not_run(clone.data("verify"))["flake8 ."]
    assert "flake8" in reason and "not found" in reason and "\n" not in reason

    clone.write({".venv/bin/flake8": "#!/bin/sh\n"})
    (clone.root / ".venv/bin/flake8").chmod(0o755)
    assert clone.data("draft")["also_verify"] == [".venv/bin/flake8 ."]
    assert ".venv/bin/flake8 ." not in not_run(clone.data("verify"))
