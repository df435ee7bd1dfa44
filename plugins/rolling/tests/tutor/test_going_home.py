"""The way back to where the learner began, though that branch has moved, gone or never was."""

import re

import pytest
from support import Clone
from tiny import FIXED, advised, begun, branch_of, changed, quick, solve_and_close


@pytest.mark.lengthy(oldest=True)
def test_a_detached_commit_outlives_garbage_collection(clone):
    quick(clone).git("switch", "-q", "--detach")
    commit = clone.commit("On no branch", {"loose.txt": "only here"})
    assert f"git switch --detach {commit[:12]}" in clone.rolling("begin")
    clone.git("reflog", "expire", "--expire=now", "--all")
    clone.git("gc", "-q", "--prune=now")
    solve_and_close(clone)
    assert (clone.git("rev-parse", "HEAD"), branch_of(clone)) == (commit, "")


@pytest.mark.lengthy(oldest=True)
def test_a_linked_worktree_whose_branch_is_taken_returns_to_the_commit(clone, tmp_path):
    quick(clone).git("worktree", "add", "-q", "-b", "side", tmp_path / "linked")
    linked = Clone(tmp_path / "linked")
    assert linked.data("status")["lesson"] is None  # each worktree has its own lessons
    linked.rolling("open", "doubling")
    linked.rolling("begin")
    clone.git("switch", "-q", "side")
    _, said = solve_and_close(linked)
    assert "side is checked out in another worktree" in said
    assert linked.git("rev-parse", "HEAD") == clone.git("rev-parse", "side")
    assert clone.data("status")["satisfied"] == ["doubling"]


@pytest.mark.lengthy(oldest=True)
def test_the_return_follows_a_branch_that_has_moved_and_survives_one_that_is_gone(clone):
    home = quick(clone).git("rev-parse", "HEAD")
    clone.rolling("begin")
    newer = clone.git("commit-tree", "-p", home, "-m", "Pulled", f"{home}^{{tree}}")
    clone.git("branch", "-f", "main", newer)
    clone.rolling("pause")
    assert (branch_of(clone), clone.git("rev-parse", "HEAD")) == ("main", newer)
    clone.rolling("resume")
    clone.git("branch", "-D", "main")
    assert "main is gone" in solve_and_close(clone)[1]
    assert clone.git("rev-parse", "HEAD") == newer


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("switch", ["--detach HEAD~1", "--create attempt"])
def test_a_look_around_does_not_become_home(clone, switch):
    quick(clone).write({"notes.txt": "mine"})
    clone.rolling("begin")
    clone.git("switch", "-q", *switch.split())
    clone.rolling("resume")
    assert clone.data("diff")["files"] == []
    clone.rolling("close")
    assert (branch_of(clone), changed(clone)) == ("main", ["?? notes.txt"])


def test_whoever_renamed_the_branch_is_told_the_way_back_and_the_way_home(clone):
    branch = begun(clone)
    clone.git("branch", "-m", "mine")
    assert advised(clone.data("resume", code=1)["advice"]) == ["branch", "-m", branch]
    assert advised(clone.rolling("cancel")) == ["switch", "main", "--no-overwrite-ignore"]


def holders(clone, commit):
    return clone.git("for-each-ref", "--contains", commit, "refs/heads")


def test_resume_gives_a_detached_commit_a_branch(clone):
    begun(clone)
    clone.git("switch", "-q", "--detach", "main~1")
    hotfix = clone.commit("Hotfix", {"hotfix.py": "urgent"})
    assert hotfix[:10] in clone.rolling("resume")
    clone.rolling("close")
    assert (branch_of(clone), bool(holders(clone, hotfix))) == ("main", True)


@pytest.mark.parametrize("verb", ["resume", "cancel", "close"])
@pytest.mark.lengthy
def test_a_detached_home_that_is_given_up_gets_a_branch(clone, verb):
    quick(clone).git("switch", "-q", "--detach")
    home = clone.commit("On no branch", {"loose.txt": "only here"})
    clone.rolling("begin")
    clone.git("switch", "-q", "main")
    said = clone.rolling(verb, code=None)
    if verb == "close" and "rolling resume" in said:
        said = clone.rolling("cancel")
    assert (home[:10] in said, bool(holders(clone, home))) == (True, True)


def test_the_way_home_that_cancel_gives_works_when_home_is_gone(clone):
    home = quick(clone).git("rev-parse", "HEAD")
    clone.rolling("begin")
    clone.git("switch", "-q", "-c", "attempt")
    clone.git("branch", "-D", "main")
    clone.git(*advised(clone.rolling("cancel")))
    assert clone.git("rev-parse", "HEAD") == home


@pytest.mark.lengthy(oldest=True)
def test_off_the_branch_commands_say_how_to_get_back(clone):
    way_home = quick(clone).rolling("begin").split("commit, then `git ")[1].split("`")[0]
    branch = branch_of(clone)
    clone.git(*way_home.split())
    for command in ("diff", "verify", "close"):
        assert f"git switch {branch}" in clone.rolling(command, code=1)
    clone.rolling("resume")
    assert branch_of(clone) == branch
    clone.write({"calc.py": FIXED})
    clone.rolling("cancel")
    clone.git("switch", "-q", branch)
    clone.rolling("open", "doubling")
    assert "another exercise's branch" in clone.rolling("begin", code=1)


def test_the_way_home_from_an_offshoot_begins_with_its_merge(clone):
    begun(clone)
    clone.git("switch", "-qc", "idea")
    clone.commit("Mine", {"calc.py": "mine"})
    clone.git("merge", "main", check=False)
    for command in re.findall("`git ([^`]+)`", clone.rolling("cancel")):
        clone.git(*command.split())
    assert branch_of(clone) == "main"


def test_a_detached_home_gets_a_branch_though_a_bare_draft_sat_on_it(clone):
    quick(clone).git("switch", "-q", "--detach")
    home = clone.commit("Mine", {"README": "mine"})
    clone.rolling("begin", "--seam")
    clone.git("switch", "-q", "main")
    clone.rolling("cancel")
    assert clone.git("branch", "--contains", home).split() == [f"rolling-kept-{home[:10]}"]
