"""Untracked and ignored files are neither overwritten, committed nor hidden by an exercise."""

import pytest
from support import Clone
from tiny import (
    FIXED,
    NEW_TEST,
    OLD_TEST,
    TEST,
    begun,
    changed,
    cloned,
    history,
    picture,
    quick,
    refused,
    solve_and_close,
)


def test_files_that_the_start_does_not_ignore_stay_out_of_commits(clone):
    rules = {".gitignore": ".env\nnode_modules/\n"}
    quick(clone, before={".gitignore": "!.env\n"}, later=rules, start="then")
    clone.write({".env": "KEY=1", "node_modules/a/b.js": "b", "notes [1].txt": "mine"})
    (clone.root / ".git/info/exclude").write_text("# mine, with no line end")
    before = picture(clone)
    assert clone.data("begin")["start"] == "then"
    clone.git("add", "-A")
    assert clone.git("diff", "--cached", "--name-only") == "notes [1].txt"  # as it would at home
    clone.git("clean", "-fd")
    assert clone.data("diff")["files"] == []
    branch, _ = solve_and_close(clone)
    assert clone.git("diff", "--name-only", f"{branch}^", branch) == "calc.py"
    assert picture(clone)[::2] == before[::2]
    assert clone.git("status", "--porcelain") == '?? "notes [1].txt"'


@pytest.mark.parametrize("mine", ["local.cfg", "local.cfg/inner"])
def test_an_ignored_path_that_the_start_tracks_is_named(clone, mine):
    later = {"local.cfg": None, ".gitignore": "local.cfg\n"}
    quick(clone, before={"local.cfg": "theirs"}, later=later, start="then")
    clone.write({mine: "mine"})
    assert "local.cfg is not tracked" in refused(clone, "begin", "--task", "three")


@pytest.mark.lengthy(oldest=True)
def test_an_ignored_file_that_home_tracks_is_named(clone):
    later = {".gitignore": "", "out.txt": "tracked today"}
    quick(clone, before={".gitignore": "out.txt\n"}, later=later, start="then")
    clone.rolling("begin")
    clone.write({".git/info/exclude": "out.txt\n", "out.txt": "mine", "calc.py": FIXED})
    said = refused(clone, "close")
    assert "out.txt is not tracked" in said
    assert "`git switch main --no-overwrite-ignore`" in said
    (clone.root / "out.txt").unlink()
    solve_and_close(clone)


@pytest.mark.lengthy(oldest=True)
def test_an_untracked_file_at_a_held_path_survives(clone):
    later = {"tests/test_more.py": None}
    history(clone, fix={TEST: OLD_TEST, "tests/test_more.py": NEW_TEST}, later=later, start="then")
    clone.write({"tests/test_more.py": "# mine\n"})
    clone.rolling("begin")
    solve_and_close(clone)
    assert clone.read("tests/test_more.py") == "# mine\n"


@pytest.mark.parametrize("start", ["today", "then"])
def test_git_ignores_on_an_exercise_just_what_it_ignores_at_home(clone, start):
    before = {".gitignore": "wip/\n", "web/.gitignore": "*.txt\n"}
    later = {".gitignore": ".env\n", "web/.gitignore": "*.log\n"}
    quick(clone, before=before, later=later, start=start)
    clone.write({"wip/feature.py": "1", "web/notes.txt": "2", "web/a.log": "3", ".env": "4"})
    at_home = clone.git("status", "--porcelain", "--ignored", "-uall")
    assert clone.data("begin")["start"] == start
    assert clone.git("status", "--porcelain", "--ignored", "-uall") == at_home
    clone.git("clean", "-fdX")
    clone.rolling("close")
    assert (clone.read("wip/feature.py"), clone.read("web/notes.txt")) == ("1", "2")


def test_a_pull_does_not_overwrite_an_untracked_file(clone, tmp_path):
    upstream = cloned(quick(clone), tmp_path / "upstream")
    upstream.commit("Theirs", {"plan.txt": "theirs"})
    clone.write({"plan.txt": "mine"})
    clone.rolling("begin")
    clone.git("switch", "-q", "main")
    clone.git("pull", "--ff-only", upstream.root, "main", check=False)
    assert clone.read("plan.txt") == "mine"


def on_branch(clone, branch):
    return clone.git("ls-tree", "-r", "--name-only", branch).splitlines()


def test_a_secret_made_on_an_old_start_is_not_committed(clone):
    quick(clone, later={".gitignore": ".env\n"}, start="then")
    branch = clone.data("begin")["branch"]
    clone.commit("Mine", {".env": "KEY=1", "calc.py": FIXED})
    clone.rolling("close")
    assert (clone.read(".env"), ".env" in on_branch(clone, branch)) == ("KEY=1", False)


def test_nor_is_one_that_home_has_come_to_ignore_since(clone):
    branch = begun(clone)
    clone.rolling("pause")
    clone.commit("Ignore secrets", {"web/.gitignore": "secrets/\n"})
    clone.rolling("resume")
    clone.write({"web/secrets/key": "1", "web/page.txt": "2"})
    assert clone.data("diff")["files"] == ["web/page.txt"]
    clone.rolling("close")
    assert clone.read("web/secrets/key") == "1"
    assert [path for path in on_branch(clone, branch) if "web" in path] == ["web/page.txt"]


def test_untracked_files_are_not_hidden_from_someone_who_went_home_by_hand(clone):
    quick(clone).write({"feature.py": "mine"})
    clone.rolling("begin")
    clone.git("switch", "-q", "main")
    clone.rolling("status")
    assert changed(clone) == ["?? feature.py"]
    clone.git("switch", "-q", "-")
    assert clone.data("diff")["files"] == []


def test_a_moved_clone_does_not_hide_untracked_files_for_ever(clone):
    quick(clone).write({"feature.py": "mine"})
    clone.rolling("begin")
    moved = Clone(clone.root.rename(clone.root.with_name("moved")))
    moved.git("switch", "-q", "main")
    moved.rolling("status")
    assert changed(moved) == ["?? feature.py"]
