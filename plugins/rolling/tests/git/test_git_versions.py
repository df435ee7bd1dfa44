"""What newer gits do otherwise: refs in a table, hooks in the configuration, distrusted folders."""

import os
import subprocess

import pytest
from support import Clone, need_git
from tiny import FIXED, branch_of, picture, quick


@pytest.fixture(autouse=True)
def newest_git(sealed):
    need_git(2, 54)


@pytest.fixture
def reftable(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    clone = quick(Clone.init(tmp_path / "clone"))
    assert (clone.root / ".git/reftable").is_dir()
    return clone


@pytest.mark.lengthy(oldest=True)
def test_a_whole_exercise_with_refs_in_a_table(reftable):
    branch = reftable.data("begin")["branch"]
    reftable.write({"calc.py": FIXED, "new.txt": "mine"})
    reftable.rolling("pause")
    reftable.write({"standup.md": "the day job"})
    reftable.rolling("resume")
    assert reftable.data("verify")["passed"]
    reftable.rolling("close")
    assert (branch_of(reftable), reftable.git("status", "--porcelain")) == ("main", "?? standup.md")
    assert reftable.git("show", f"{branch}:new.txt") == "mine"


@pytest.mark.parametrize("command", ["revert -n HEAD", "cherry-pick HEAD"])
def test_an_operation_that_only_the_table_knows_of_is_refused(reftable, command):
    reftable.rolling("begin")
    reftable.commit("Mine", {"README": "mine"})
    reftable.git(*command.split(), check=False)
    before = picture(reftable)
    assert f"git {command.split()[0]} --abort" in reftable.rolling("close", code=1)
    assert picture(reftable) == before


def test_hooks_from_the_configuration_do_not_run(clone, tmp_path):
    quick(clone).git("config", "hook.my.lint.command", f"touch '{tmp_path}/ran' #")
    for event in ("reference-transaction", "post-index-change", "post-checkout"):
        clone.git("config", "--add", "hook.my.lint.event", event)
    clone.rolling("begin")
    clone.write({"calc.py": FIXED})
    clone.rolling("verify")
    clone.rolling("close")
    assert not (tmp_path / "ran").exists()
    clone.git("branch", "control")
    assert (tmp_path / "ran").exists()


@pytest.mark.lengthy(oldest=True)
def test_a_safe_directory_from_the_environment_reaches_git_and_the_tests(clone, tmp_path):
    quick(clone, "git status > /dev/null || exit 127")
    stranger = tmp_path / "bin" / "git"
    stranger.parent.mkdir()
    real = subprocess.check_output("command -v git", shell=True, text=True).strip()
    stranger.write_text(f'#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec "{real}" "$@"\n')
    stranger.chmod(0o755)
    env = {"PATH": f"{stranger.parent}:{os.environ['PATH']}"}
    assert "safe.directory" in clone.rolling("begin", env=env, code=1)
    env |= {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "safe.directory",
        "GIT_CONFIG_VALUE_0": "*",
    }
    assert clone.data("begin", env=env)["verdict"] == "proven"
