"""An exercise is still there after garbage collection, a move, a removed worktree or a pause."""

import shutil

import pytest
from proofs import by_shell
from support import Clone
from tiny import FIXED, NEW_TEST, TEST, branch_of, picture

TASK = f"held: {TEST}\nheld-verify: test"


def tiny(clone, **options):
    return by_shell(clone, task=TASK, **options)


def collect_garbage(clone):
    clone.git("reflog", "expire", "--expire=now", "--all")
    clone.git("gc", "-q", "--prune=now")


def passes(clone):
    clone.write({"calc.py": FIXED})
    return clone.data("verify")["passed"]


def test_an_amended_start_outlives_garbage_collection(clone):
    tiny(clone).rolling("begin")
    clone.write({"calc.py": FIXED})
    clone.git("commit", "-qa", "--amend", "--no-edit")
    collect_garbage(clone)
    assert clone.data("verify")["passed"]
    clone.rolling("cancel")
    assert (branch_of(clone), clone.git("for-each-ref", "refs/rolling")) == ("main", "")


def test_a_paused_exercise_outlives_the_history_that_it_came_from(clone):
    tiny(clone).rolling("begin")
    clone.rolling("pause")
    clone.git("checkout", "-q", "--orphan", "new")
    clone.commit("Squashed", {TEST: "", "calc.py": ""})
    clone.git("branch", "-M", "main")
    collect_garbage(clone)
    clone.rolling("resume")
    assert "Multiply" in clone.rolling("brief", "--material")
    assert "n * 2" in clone.rolling("reveal")
    assert passes(clone)


def test_a_paused_draft_resumes_and_its_answer_stays_out_of_the_log(clone):
    by_shell(clone, first=f"! grep -q triple {TEST} || grep -q triple calc.py || exit 1")
    clone.rolling("begin", "--seam")
    clone.write({"calc.py": FIXED + "# triple\n", "new.txt": "drafted"})
    for _ in range(2):
        clone.rolling("pause")
        collect_garbage(clone)
        assert "triple" not in clone.read("calc.py")
        clone.rolling("resume")
    assert clone.read("new.txt") == "drafted"
    clone.write({TEST: NEW_TEST + "# triple\n"})
    assert clone.data("seal", "--held", TEST)["verdict"] == "proven"
    assert "# triple" not in clone.git("log", "--all", "-p")
    collect_garbage(clone)
    assert "# triple" in clone.rolling("reveal")
    assert "# triple" in clone.rolling("reveal", "test")


def holders(clone, commit):
    return clone.git("for-each-ref", "--contains", commit, "refs/heads")


def test_resume_gives_a_detached_commit_a_branch(clone):
    tiny(clone).rolling("begin")
    clone.git("switch", "-q", "--detach", "main~1")
    hotfix = clone.commit("Hotfix", {"hotfix.py": "urgent"})
    assert hotfix[:10] in clone.rolling("resume")
    clone.rolling("close")
    assert (branch_of(clone), bool(holders(clone, hotfix))) == ("main", True)


@pytest.mark.parametrize("verb", ["resume", "cancel", "close"])
def test_a_detached_home_that_is_given_up_gets_a_branch(clone, verb):
    tiny(clone).git("switch", "-q", "--detach")
    home = clone.commit("On no branch", {"loose.txt": "only here"})
    clone.rolling("begin")
    clone.git("switch", "-q", "main")
    said = clone.rolling(verb, code=None)
    if verb == "close" and "rolling resume" in said:
        said = clone.rolling("cancel")
    assert (home[:10] in said, bool(holders(clone, home))) == (True, True)


def test_the_way_home_that_cancel_gives_works_when_home_is_gone(clone):
    home = tiny(clone).git("rev-parse", "HEAD")
    clone.rolling("begin")
    clone.git("switch", "-q", "-c", "attempt")
    clone.git("branch", "-D", "main")
    clone.git(*clone.rolling("cancel").split("`git ")[1].split("`")[0].split())
    assert clone.git("rev-parse", "HEAD") == home


@pytest.mark.parametrize("recorded", [True, False])
def test_a_moved_clone_keeps_its_progress_and_its_exercise(clone, recorded):
    tiny(clone).rolling("profile", "--course", "All", "--knows", "sql")
    branch = clone.data("begin")["branch"]
    if not recorded:  # as before the clone's path was written down
        (clone.root / ".git/rolling/path").unlink()
    moved = Clone(clone.root.rename(clone.root.with_name("moved")))
    assert (moved.data("status")["branch"], moved.data("profile")["knows"]) == (branch, ["sql"])
    assert passes(moved)
    moved.rolling("close")
    again = Clone(moved.root.rename(clone.root.with_name("moved again")))
    assert again.data("status")["satisfied"] == ["doubling"]


def test_a_copy_takes_nothing_from_the_clone_that_it_was_made_of(clone):
    tiny(clone)
    copy = Clone(shutil.copytree(clone.root, clone.root.with_name("copy")))
    assert (copy.data("status")["lesson"], clone.data("status")["lesson"]) == (None, "doubling")


def test_a_move_onto_a_path_with_progress_overwrites_neither(clone, tmp_path):
    old = tiny(clone).data("status")["state_dir"]
    other = tiny(Clone.init(tmp_path / "other"))
    other.rolling("close")
    shutil.rmtree(other.root)
    clone.root.rename(other.root)
    status = other.data("status")
    assert (status["satisfied"], old in status["message"]) == (["doubling"], True)


def test_the_exercise_of_a_removed_worktree_is_paused_in_another(clone, tmp_path):
    tiny(clone).rolling("cancel")
    clone.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    side = Clone(tmp_path / "side")
    side.write({"plan.txt": "draft"})
    side.rolling("open", "doubling")
    branch = side.data("begin")["branch"]
    side.write({"calc.py": FIXED})
    side.git("commit", "-qam", "Mine")
    clone.git("worktree", "remove", "--force", side.root)
    clone.write({"plan.txt": "real work"})
    assert clone.git("status", "--porcelain") == "?? plan.txt"
    assert clone.data("status")["paused"] == ["doubling"]
    clone.rolling("resume")
    assert (branch_of(clone), clone.data("verify")["passed"]) == (branch, True)
    clone.rolling("close")
    assert (branch_of(clone), clone.read("plan.txt")) == ("main", "real work")


@pytest.mark.parametrize("rung", ["review", "architect"])
def test_an_opinion_cannot_be_begun_as_a_change_to_write(clone, rung):
    before = picture(by_shell(clone, task=f"rung: {rung}\nscope: calc.py\nverify: test"))
    clone.rolling("begin", "--task", "three", "--mode", "write", code=1)
    assert picture(clone) == before
    assert clone.data("begin", "--mode", "write", code=None).get("task") != "three"
    clone.rolling("cancel")
    clone.rolling("open", "doubling")
    assert clone.data("begin", "--task", "three")["rung"] == rung
    clone.rolling("restart", "--mode", "write", code=1)
