"""Off the exercise's branch, the hooks deny, block and log nothing."""

import os
import shutil

import pytest
from hooked import Window, mapped, open_task
from support import PROJECT, Clone, lacking

TAX = "shop/billing/tax.py"
BAD_CITATION = {"last_assistant_message": "See gone.py:3."}


@pytest.fixture(params=["files", "reftable"])
def tree(request, tmp_path, monkeypatch):
    """Return an empty repository, with either way of storing refs."""
    if request.param == "reftable":
        monkeypatch.setenv("PATH", str(PROJECT / ".tools/git-newest/bin"), prepend=os.pathsep)
        monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    clone = Clone.init(tmp_path / "shop")
    if request.param == "reftable" and not (clone.root / ".git/reftable").exists():
        lacking("git 2.45 or later")
    return clone


def in_force(tutor, coder):
    """Whether each rule that can get in someone's way does so."""
    open_task(tutor.clone, branch="exercise")
    said = tutor.send("UserPromptSubmit", prompt="Hi")["hookSpecificOutput"]["additionalContext"]
    rules = [said == "The reminder", tutor.write(TAX) == "deny", tutor.send("Stop", **BAD_CITATION)]
    open_task(tutor.clone, branch="exercise", mode="direct")
    logged = len(coder.log())
    coder.send("UserPromptSubmit", prompt="The day job")
    rules += [len(coder.log()) > logged, coder.bash("git pull origin main") == "deny"]
    rules += [coder.type("status"), coder.call("CronCreate", prompt="/rolling:next") == "deny"]
    rules.append("logged" in coder.send("SessionStart", source="startup")["systemMessage"])
    assert coder.bash("make db-reset") == "ask"
    return set(map(bool, rules))


def test_the_rules_follow_head(tree):
    windows = mapped(tree)
    tree.git("switch", "-qc", "exercise")
    tree.commit("Work", {TAX: "mine\n"})
    assert in_force(*windows) == {True}
    tree.git("switch", "-q", "main")
    tree.commit("The day job", {TAX: "theirs\n"})
    assert in_force(*windows) == {False}
    for words, denied in [
        ("switch exercise", True),
        ("switch --detach", False),
        ("switch -c exercise-2", False),
        ("switch exercise", True),
        ("rebase main", False),  # which stops at a conflict
        ("rebase --abort", True),
    ]:
        tree.git(*words.split(), check=words != "rebase main")
        assert (windows[1].bash("git log --all") == "deny") == denied, words


def test_a_linked_worktree_goes_by_its_own_head(tree, tmp_path):
    mapped(tree)
    tree.git("worktree", "add", "-qb", "exercise", tmp_path / "linked")
    linked = Clone(tmp_path / "linked")
    open_task(linked, mode="direct")
    coder = Window(linked, "coder")
    assert coder.bash("git log --all") == "deny"
    shutil.rmtree(tree.root / ".rolling")
    assert coder.bash("git log --all", cwd=tree.root) is None
    linked.git("switch", "-qc", "hotfix")
    tree.git("switch", "-q", "exercise")
    assert coder.bash("git log --all") is None


def test_the_usual_calls_need_no_git(tree, tmp_path):
    tutor, _ = mapped(tree)
    open_task(tree)
    assert tutor.write(TAX) == "deny"
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(shutil.which("python3"))
    assert Window(tree, "tutor", PATH=str(tmp_path / "bin")).write(TAX) == "deny"
