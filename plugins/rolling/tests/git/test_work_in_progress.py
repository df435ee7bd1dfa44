"""Uncommitted work, a merge under way or a lock: each is kept, or the command is refused."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from tiny import FIXED, OLD_TEST, TEST, begun, history, picture, quick, refused, solve_and_close


@pytest.mark.parametrize("staged_only", [False, True])
def test_uncommitted_changes_are_refused(clone, staged_only):
    quick(clone).write({"README": "edited"})
    if staged_only:
        clone.git("add", "README")
        clone.write({"README": "Tiny\n"})
    assert "uncommitted changes in README" in refused(clone, "begin")
    assert clone.git("stash", "list") == ""


def test_a_version_that_only_the_index_holds_is_kept(clone):
    begun(clone)
    clone.write({"calc.py": "first idea"})
    clone.git("add", "calc.py")
    branch, _ = solve_and_close(clone)
    assert clone.git("show", f"{branch}^:calc.py") == "first idea"


@pytest.mark.parametrize("flag", ["assume-unchanged", "skip-worktree"])
@pytest.mark.lengthy
def test_edits_that_git_cannot_see(clone, flag):
    quick(clone).git("update-index", f"--{flag}", "calc.py", "README")
    clone.write({"calc.py": FIXED + "# mine\n", "README": "mine"})
    assert f"calc.py, which is marked {flag}" in refused(clone, "begin")
    clone.git("update-index", f"--no-{flag}", "calc.py")
    clone.write({"calc.py": FIXED})
    marks = clone.git("ls-files", "-v")
    clone.rolling("begin")
    solve_and_close(clone)
    assert (clone.read("README"), clone.git("ls-files", "-v")) == ("mine", marks)


def test_new_deleted_and_oddly_named_files_are_seen_and_kept(clone):
    quick(clone, before={"app/i/t": "plain", "app/[id]/t": "old"}).rolling("begin")
    odd = {"tést.txt": "1", "a b.txt": "2", "app/[id]/t": "3", "-n": "4", 'new\nline"': "5"}
    clone.write({**odd, "README": None, "README/now a folder": "6"})
    index = clone.git("ls-files", "-s")
    assert set(clone.data("diff", cwd="app")["files"]) == {*odd, "README", "README/now a folder"}
    assert clone.git("ls-files", "-s") == index
    branch, _ = solve_and_close(clone)
    assert {path: clone.git("show", f"{branch}:{path}") for path in odd} == odd
    assert (clone.read("app/i/t"), clone.git("status", "--porcelain")) == ("plain", "")


@pytest.mark.parametrize("verb", ["merge", "rebase", "cherry-pick", "bisect"])
@pytest.mark.parametrize("command", ["begin", "close"])
@pytest.mark.lengthy
def test_an_operation_under_way_is_refused(clone, verb, command):
    quick(clone).git("switch", "-qc", "other")
    clone.commit("Theirs", {"README": "theirs"})
    clone.git("switch", "-q", "main")
    if command == "close":
        clone.rolling("begin")
    clone.commit("Ours", {"README": "ours"})
    clone.git(verb, "start" if verb == "bisect" else "other", check=False)
    assert f"`git {verb}` is under way" in refused(clone, command)


def test_cancel_waits_for_a_rebase_that_has_detached_head(clone):
    quick(clone).git("switch", "-qc", "other")
    clone.commit("Theirs", {"README": "theirs"})
    clone.git("switch", "-q", "main")
    clone.rolling("begin")
    clone.commit("Ours", {"README": "ours"})
    clone.git("rebase", "other", check=False)
    assert "`git rebase` is under way" in refused(clone, "cancel")


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock"])
def test_someone_elses_lock_is_left_where_it_is(clone, lock):
    quick(clone)
    (clone.root / ".git" / lock).touch()
    assert lock in refused(clone, "begin")
    (clone.root / ".git" / lock).unlink()
    assert clone.data("begin")["verdict"] == "proven"


@pytest.mark.lengthy
def test_commands_at_once_take_turns(clone):
    history(clone)
    with ThreadPoolExecutor() as pool:
        begun = list(pool.map(lambda _: clone.data("begin", code=None), range(3)))
        assert sorted(reply["ok"] for reply in begun) == [False, False, True]
        clone.write({"calc.py": FIXED, TEST: OLD_TEST + "# mine\n"})
        before = picture(clone)
        assert all(pool.map(lambda _: clone.data("verify")["passed"], range(3)))
    assert picture(clone) == before
