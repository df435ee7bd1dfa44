"""Which files and commits are an exercise's, while the learner goes on using git."""

import time

import pytest
from tiny import (
    FIXED,
    advised,
    begun,
    branch_of,
    cloned,
    quick,
)


def tick():
    """File times move in steps of some milliseconds."""
    time.sleep(0.02)


def on_branch(clone, branch):
    return clone.git("ls-tree", "-r", "--name-only", branch).splitlines()


@pytest.mark.parametrize("seen", [False, True])
@pytest.mark.parametrize("stash", ["push", "--include-untracked"])
@pytest.mark.lengthy
def test_new_files_are_still_the_exercises_after_a_stash_and_a_resume(clone, stash, seen):
    branch = begun(clone)
    clone.write({"rates.py": "1", "calc.py": FIXED})
    if seen:
        clone.rolling("diff")
    clone.git("stash", stash)
    clone.git("switch", "-q", "main")
    tick()
    clone.write({"standup.md": "the day job"})
    clone.rolling("resume")
    clone.git("stash", "pop")
    assert clone.data("diff")["files"] == ["calc.py", "rates.py"]
    clone.rolling("close")
    assert clone.git("status", "--porcelain") == "?? standup.md"
    assert {"rates.py", "standup.md"} & {*on_branch(clone, branch)} == {"rates.py"}


def test_a_check_that_does_not_count_has_still_seen_whose_a_file_is(clone):
    begun(clone, first="[ ! -f rates.py ] || git switch -q -c idea\n")
    clone.write({"rates.py": "1"})
    assert not clone.data("verify", code=1)["ok"] and branch_of(clone) == "idea"
    tick()
    clone.write({"rates.py": "1"})  # as a swap that is undone now does to its change time
    clone.rolling("resume")
    assert clone.data("diff")["files"] == ["rates.py"]


def test_a_name_that_the_exercise_has_given_up_can_be_homes(clone):
    begun(clone)
    clone.write({"scratch.py": "the exercise's"})
    clone.rolling("diff")
    (clone.root / "scratch.py").unlink()
    clone.rolling("diff")
    clone.git("switch", "-q", "main")
    tick()
    clone.write({"scratch.py": "the day job"})
    tick()
    clone.rolling("resume")
    clone.rolling("pause")
    assert clone.read("scratch.py") == "the day job"


def test_a_file_that_was_parked_and_put_back_is_still_the_exercises(clone):
    begun(clone)
    clone.commit("Mine", {"idea.txt": "the exercise's"})
    clone.write({"rates.py": "1"})
    tick()
    clone.git("switch", "-q", "main")
    clone.write({"README": "edited", "idea.txt": "in the way"})
    tick()
    clone.rolling("resume", "--park", code=1)
    clone.git("restore", "README")
    (clone.root / "idea.txt").unlink()
    clone.rolling("resume")
    assert clone.data("diff")["files"] == ["idea.txt", "rates.py"]


def test_a_file_made_on_a_trip_home_stays_there_until_it_is_added(clone):
    begun(clone)
    clone.git("switch", "-q", "main")
    time.sleep(1.02 - time.time() % 1)  # the log of moves has whole seconds
    clone.write({"standup.md": "the day job"})
    tick()
    clone.git("switch", "-q", "-")
    reply = clone.data("diff")
    assert (reply["files"], "standup.md" in reply["message"]) == ([], True)
    clone.git("add", "standup.md")
    assert clone.data("diff")["files"] == ["standup.md"]


def test_a_file_made_during_a_pause_is_never_the_exercises(clone):
    begun(clone)
    clone.rolling("pause")
    clone.write({"standup.md": "the day job"})
    clone.rolling("resume")
    clone.commit("Everything", {"calc.py": FIXED})
    assert "standup.md" in clone.rolling("close")
    assert clone.git("status", "--porcelain") == "?? standup.md"


def test_a_file_made_on_a_visit_to_a_paused_exercise_is_the_exercises(clone):
    branch = begun(clone)
    clone.rolling("pause")
    clone.git("switch", "-q", branch)
    tick()
    clone.write({"rates.py": "1"})
    tick()
    clone.git("switch", "-q", "main")
    clone.rolling("resume")
    assert clone.data("diff")["files"] == ["rates.py"]


def test_files_that_add_all_took_away_with_the_branch_are_named(clone):
    quick(clone).write({"notes.txt": "mine"})
    branch = clone.data("begin")["branch"]
    clone.commit("Everything")
    clone.git("switch", "-q", "main")
    said = clone.rolling("cancel")
    assert "notes.txt" in said and branch in said
    clone.git(*advised(said.replace("PATH", "notes.txt")))
    assert clone.read("notes.txt") == "mine"


@pytest.mark.parametrize("start", ["today", "then"])
@pytest.mark.parametrize(
    "way", ["merge -X theirs main", "rebase -X ours main", "reset --hard main"]
)
@pytest.mark.lengthy
def test_catching_up_with_home_is_not_a_pass(clone, way, start):
    begun(clone, start=start)
    clone.git(*way.split())
    assert clone.data("verify", code=1).get("passed") is not True
    assert clone.data("diff")["files"] == []
    clone.rolling("restart")
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]


def test_amending_and_pushing_the_work_brings_nothing_in(clone, tmp_path):
    clone.git("remote", "add", "origin", cloned(quick(clone), tmp_path / "remote", "--bare").root)
    clone.rolling("begin")
    clone.write({"calc.py": FIXED})
    clone.git("commit", "-qa", "--amend", "-m", "Mine")
    clone.git("push", "-q", "origin", "HEAD")
    clone.git("branch", "backup")
    assert (clone.data("verify")["passed"], clone.data("diff")["files"]) == (True, ["calc.py"])


def test_new_files_that_leave_the_tree_with_the_work_are_named(clone):
    begun(clone)
    clone.write({"standup.md": "nothing to do with the exercise"})
    branch = branch_of(clone)
    assert "standup.md" in clone.rolling("pause")
    assert "standup.md" in on_branch(clone, branch) and not (clone.root / "standup.md").exists()


def test_a_version_of_their_own_file_that_only_the_index_holds_is_kept(clone):
    quick(clone).write({"notes.txt": "only copy\n"})
    branch = clone.data("begin")["branch"]
    clone.git("add", "-A")
    clone.write({"notes.txt": None, "calc.py": FIXED})
    clone.rolling("cancel")
    assert [file.read_text() for file in clone.root.glob(".git/rolling/kept/*")] == ["only copy\n"]
    assert "notes.txt" not in on_branch(clone, branch)


def test_an_offshoot_of_an_amended_start_is_no_home(clone):
    begun(clone)
    clone.write({"calc.py": FIXED})
    clone.git("commit", "-a", "--amend", "-m", "Mine")
    clone.git("switch", "-c", "idea")
    clone.rolling("resume")
    assert clone.data("verify")["passed"]
    clone.rolling("close")
    assert branch_of(clone) == "main"


def test_a_draft_that_is_paused_twice_keeps_both_versions(clone):
    quick(clone).rolling("begin", "--seam")
    for text in ("first\n", "second\n"):
        clone.write({"calc.py": text})
        clone.rolling("pause")
        clone.rolling("resume")
    drafts = clone.git("for-each-ref", "--format=%(refname)", "refs/rolling/drafts").split()
    assert sorted(clone.git("show", f"{ref}:calc.py") for ref in drafts) == ["first", "second"]


def test_a_rebase_is_no_time_away(clone):
    quick(clone).rolling("begin")
    clone.commit("Mine", {"calc.py": "# mine\n"})
    clone.write({"new.py": "NEW = 1\n"})
    clone.git("rebase", "--force-rebase", "HEAD^")
    assert clone.data("diff")["files"] == ["calc.py", "new.py"]
