import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import PROJECT, Clone


def demo(folder):
    argv = [sys.executable, "-S", "-m", "evals.demo", folder]  # -S: no installed package
    return subprocess.run(argv, cwd=PROJECT, capture_output=True, encoding="utf-8")


@pytest.mark.lengthy
def test_a_whole_lesson_runs_and_the_persons_state_is_untouched(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLLING_HOME", str(tmp_path / "mine"))
    done = demo(tmp_path / "a démo")
    assert done.returncode == 0, done.stdout + done.stderr
    red, green = done.stdout.split("# They edit")
    assert "test_half_a_cent_rounds_up" in red and "-    return round(exact)" in green
    assert "do not resolve" not in green
    shop = Clone(tmp_path / "a démo/shop")
    assert shop.git("status", "--short", "--branch") == "## main"
    kept = shop.git("branch", "--list", "rolling/*").strip()
    assert "ROUND_HALF_UP" in shop.git("show", f"{kept}:shop/billing/tax.py")
    assert not (tmp_path / "mine").exists()
    assert os.listdir(Path.home()) == [".gitconfig"]


def test_a_folder_in_use_is_refused(tmp_path):
    (tmp_path / "gitconfig").write_text("mine")
    done = demo(tmp_path)
    assert done.returncode == 1 and "is not empty" in done.stderr
    assert (tmp_path / "gitconfig").read_text() == "mine"
