"""An exercise is still there after garbage collection, a move, a removed worktree or a pause."""

import shutil

import pytest
from support import Clone
from tiny import FIXED, NEW_TEST, TEST, begun, branch_of, by_shell, cloned, evidence, quick, refused


def test_pause_then_a_days_work_then_resume_returns_to_the_new_branch(clone):
    branch = begun(clone)
    clone.write({"calc.py": "half done", "idea.txt": "new"})
    clone.rolling("pause")
    assert "paused" in clone.data("verify", code=1)["error"]
    clone.git("switch", "-qc", "day-job")
    clone.write({"README": "urgent", "todo.txt": "untracked"})
    assert "uncommitted changes in README" in clone.rolling("resume", code=1)
    clone.git("commit", "-qam", "Urgent")
    clone.rolling("resume")
    assert (branch_of(clone), clone.data("diff")["files"]) == (branch, ["calc.py", "idea.txt"])
    clone.rolling("close")
    assert (branch_of(clone), clone.git("status", "--porcelain")) == ("day-job", "?? todo.txt")


def left_for_another_lesson(clone):
    """Return the branch of the paused exercise, on which new.py is committed."""
    other = "---\ntitle: Other\nregion: core\ndepth: working\n---\n`calc.py`\n## Rubric\nIt is.\n"
    branch = begun(clone, later={".rolling/lessons/other.md": other})
    clone.write({"new.py": "the exercise's"})
    clone.rolling("open", "other")
    return branch


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("in_the_way", ["README", "new.py"])
def test_a_file_in_the_way_of_a_resume_leaves_a_ticket_open(clone, in_the_way):
    left_for_another_lesson(clone)
    ticket = clone.data("ticket", "--title", "Mine")["lesson"]
    clone.write({in_the_way: "the ticket's"})
    assert in_the_way in refused(clone, "resume", "doubling")
    assert clone.data("status")["lesson"] == ticket and "paused" not in evidence(clone, ticket)


@pytest.mark.lengthy(oldest=True)
def test_a_refused_resume_says_that_it_has_paused_an_exercise(clone):
    left_for_another_lesson(clone)
    clone.write({"new.py": "home's"})
    branch = clone.data("begin", "--seam")["branch"]
    reply = clone.data("resume", "doubling", code=1)
    assert "new.py" in reply["error"] and branch in reply["notices"][0]
    clone.rolling("resume", "other")
    assert branch_of(clone) == branch


def test_a_resume_that_is_refused_pauses_nothing(clone, tmp_path):
    branch = left_for_another_lesson(clone)
    clone.git("worktree", "add", "-q", tmp_path / "linked", branch)
    assert "another worktree" in clone.rolling("resume", "doubling", code=1)
    assert clone.data("status")["lesson"] == "other"


def collect_garbage(clone):
    clone.git("reflog", "expire", "--expire=now", "--all")
    clone.git("gc", "-q", "--prune=now")


@pytest.mark.lengthy(oldest=True)
def test_an_amended_start_outlives_garbage_collection(clone):
    begun(clone)
    clone.write({"calc.py": FIXED})
    clone.git("commit", "-qa", "--amend", "--no-edit")
    collect_garbage(clone)
    assert clone.data("verify")["passed"]
    clone.rolling("cancel")
    assert (branch_of(clone), clone.git("for-each-ref", "refs/rolling")) == ("main", "")


def passes(clone):
    clone.write({"calc.py": FIXED})
    return clone.data("verify")["passed"]


def test_a_paused_exercise_outlives_the_history_that_it_came_from(clone):
    begun(clone)
    clone.rolling("pause")
    clone.git("checkout", "-q", "--orphan", "new")
    clone.commit("Squashed", {TEST: "", "calc.py": ""})
    clone.git("branch", "-M", "main")
    collect_garbage(clone)
    clone.rolling("resume")
    assert "Multiply" in clone.rolling("brief", "--material")
    assert "n * 2" in clone.rolling("reveal")
    assert passes(clone)


@pytest.mark.lengthy(oldest=True)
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


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.lengthy
def test_a_moved_clone_keeps_its_progress_and_its_exercise(clone, recorded):
    quick(clone).rolling("profile", "--course", "All", "--knows", "sql")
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
    quick(clone)
    copy = Clone(shutil.copytree(clone.root, clone.root.with_name("copy")))
    assert (copy.data("status")["lesson"], clone.data("status")["lesson"]) == (None, "doubling")


def test_a_move_onto_a_path_with_progress_overwrites_neither(clone, tmp_path):
    old = quick(clone).data("status")["state_dir"]
    other = quick(Clone.init(tmp_path / "other"))
    other.rolling("close")
    shutil.rmtree(other.root)
    clone.root.rename(other.root)
    status = other.data("status")
    assert (status["satisfied"], old in status["message"]) == (["doubling"], True)


@pytest.mark.lengthy(oldest=True)
def test_the_exercise_of_a_removed_worktree_is_paused_in_another(clone, tmp_path):
    quick(clone).rolling("cancel")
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


def test_a_branch_that_only_pulled_the_same_commits_is_a_home(clone, tmp_path):
    mine = cloned(quick(clone), tmp_path / "mine")
    mine.git("branch", "side")
    mine.rolling("open", "doubling")
    mine.rolling("begin")
    clone.commit("News", {"news.txt": "x"})
    mine.git("pull", "--no-rebase", "origin", "main")
    mine.git("switch", "side")
    mine.git("pull", "--no-rebase", "origin", "main")
    mine.rolling("resume")
    assert "You are back on side." in mine.rolling("pause")


def test_a_branch_that_the_exercise_was_rebased_onto_is_a_home(clone):
    quick(clone).git("branch", "side")
    branch = clone.data("begin")["branch"]
    clone.git("switch", "side")
    clone.commit("Mine", {"side.txt": "x"})
    clone.git("rebase", "side", branch)
    clone.git("switch", "side")
    clone.rolling("resume")
    assert "You are back on side." in clone.rolling("pause")


def test_a_draft_that_they_amended_keeps_its_branch(clone):
    branch = quick(clone).data("begin", "--seam")["branch"]
    clone.write({"calc.py": "# drafted\n"})
    clone.rolling("pause")
    clone.rolling("resume")
    clone.git("commit", "--amend", "-m", "Why I did it")
    clone.rolling("cancel")
    assert clone.git("log", "-1", "--format=%s", branch) == "Why I did it"
