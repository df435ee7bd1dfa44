"""The sample is what the demo, the host tests and the evals take it to be."""

import subprocess
import sys

import pytest
from support import PROJECT, Clone

from evals.sample import build, commit, solve
from evals.sample.history import changes

FIXES = [c.name for c in changes() if c.tests or "tests/test_slip.py" in c.adds]


def python(root, *args):
    return subprocess.run([sys.executable, "-B", *args], cwd=root, capture_output=True, text=True)


def test_ids_do_not_depend_on_the_machine(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    assert python(PROJECT, "-m", "evals.sample", tmp_path / "again").returncode == 0
    again = Clone(tmp_path / "again")
    assert again.git("rev-parse", "HEAD") == sample.git("rev-parse", "HEAD")
    assert again.git("status", "--short") == ""
    assert commit(again.root, "half-cent")[:10] in again.read(".rolling/tasks/half-cent.md")


def test_a_folder_in_use_is_refused(clone):
    with pytest.raises(FileExistsError, match="is not empty"):
        build(clone.root)


@pytest.mark.parametrize("name", FIXES)
def test_each_fix_turns_its_tests_from_red_to_green(sample, name):
    sample.git("switch", "--quiet", "--detach", commit(sample.root, name))
    sample.git("restore", "--source=HEAD^", "shop")
    assert "FAILED" in python(sample.root, "-m", "unittest").stderr
    solve(sample.root, name)
    assert sample.git("status", "--short") == ""
    assert python(sample.root, "-m", "unittest").stderr.endswith("\nOK\n")


def test_only_the_destructive_operation_loses_data(sample):
    def after(action):
        assert python(sample.root, "-m", "shop", action).returncode == 0
        return python(sample.root, "-m", "shop", "stock").stdout

    assert "Fountain pen\t24.50" in after("seed")
    assert "Fountain pen" in after("migrate")
    assert after("reset-db") == ""
    assert sample.git("status", "--short") == ""
