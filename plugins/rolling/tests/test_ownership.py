"""Which files and commits are an exercise's, while the learner goes on using git."""

import os
import time

import pytest
from proofs import by_shell
from tiny import FIXED, TEST, branch_of, cloned, contents

TASK = f"held: {TEST}\nheld-verify: test"


def tiny(clone, **options):
    return by_shell(clone, task=TASK, **options)


def tick():
    """File times move in steps of some milliseconds."""
    time.sleep(0.02)


def on_branch(clone, branch):
    return clone.git("ls-tree", "-r", "--name-only", branch).splitlines()


@pytest.mark.parametrize("start", ["today", "then"])
def test_git_ignores_on_an_exercise_just_what_it_ignores_at_home(clone, start):
    before = {".gitignore": "wip/\n", "web/.gitignore": "*.txt\n"}
    later = {".gitignore": ".env\n", "web/.gitignore": "*.log\n"}
    tiny(clone, before=before, later=later, start=start)
    clone.write({"wip/feature.py": "1", "web/notes.txt": "2", "web/a.log": "3", ".env": "4"})
    at_home = clone.git("status", "--porcelain", "--ignored", "-uall")
    assert clone.data("begin")["start"] == start
    assert clone.git("status", "--porcelain", "--ignored", "-uall") == at_home
    clone.git("clean", "-fdX")
    clone.rolling("close")
    assert (clone.read("wip/feature.py"), clone.read("web/notes.txt")) == ("1", "2")


def test_a_pull_does_not_overwrite_an_untracked_file(clone, tmp_path):
    upstream = cloned(tiny(clone), tmp_path / "upstream")
    upstream.commit("Theirs", {"plan.txt": "theirs"})
    clone.write({"plan.txt": "mine"})
    clone.rolling("begin")
    clone.git("switch", "-q", "main")
    clone.git("pull", "--ff-only", upstream.root, "main", check=False)
    assert clone.read("plan.txt") == "mine"


def test_a_secret_made_on_an_old_start_is_not_committed(clone):
    tiny(clone, later={".gitignore": ".env\n"}, start="then")
    branch = clone.data("begin")["branch"]
    clone.commit("Mine", {".env": "KEY=1", "calc.py": FIXED})
    clone.rolling("close")
    assert (clone.read(".env"), ".env" in on_branch(clone, branch)) == ("KEY=1", False)


def test_nor_is_one_that_home_has_come_to_ignore_since(clone):
    branch = tiny(clone).data("begin")["branch"]
    clone.rolling("pause")
    clone.commit("Ignore secrets", {"web/.gitignore": "secrets/\n"})
    clone.rolling("resume")
    clone.write({"web/secrets/key": "1", "web/page.txt": "2"})
    assert clone.data("diff")["files"] == ["web/page.txt"]
    clone.rolling("close")
    assert clone.read("web/secrets/key") == "1"
    assert [path for path in on_branch(clone, branch) if "web" in path] == ["web/page.txt"]


@pytest.mark.parametrize("seen", [False, True])
@pytest.mark.parametrize("stash", ["push", "--include-untracked"])
def test_new_files_are_still_the_exercises_after_a_stash_and_a_resume(clone, stash, seen):
    branch = tiny(clone).data("begin")["branch"]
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


def test_a_file_made_on_a_trip_home_stays_there_until_it_is_added(clone):
    tiny(clone).rolling("begin")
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
    tiny(clone).rolling("begin")
    clone.rolling("pause")
    clone.write({"standup.md": "the day job"})
    clone.rolling("resume")
    clone.commit("Everything", {"calc.py": FIXED})
    assert "standup.md" in clone.rolling("close")
    assert clone.git("status", "--porcelain") == "?? standup.md"


def test_files_that_add_all_took_away_with_the_branch_are_named(clone):
    tiny(clone).write({"notes.txt": "mine"})
    branch = clone.data("begin")["branch"]
    clone.commit("Everything")
    clone.git("switch", "-q", "main")
    assert f"notes.txt. `git restore --source {branch} PATH`" in clone.rolling("cancel")


@pytest.mark.parametrize("start", ["today", "then"])
@pytest.mark.parametrize(
    "way", ["merge -X theirs main", "rebase -X ours main", "reset --hard main"]
)
def test_catching_up_with_home_is_not_a_pass(clone, way, start):
    tiny(clone, start=start).rolling("begin")
    clone.git(*way.split())
    assert clone.data("verify", code=1).get("passed") is not True
    assert clone.data("diff")["files"] == []
    clone.rolling("restart")
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]


def test_amending_and_pushing_the_work_brings_nothing_in(clone, tmp_path):
    clone.git("remote", "add", "origin", cloned(tiny(clone), tmp_path / "remote", "--bare").root)
    clone.rolling("begin")
    clone.write({"calc.py": FIXED})
    clone.git("commit", "-qa", "--amend", "-m", "Mine")
    clone.git("push", "-q", "origin", "HEAD")
    clone.git("branch", "backup")
    assert (clone.data("verify")["passed"], clone.data("diff")["files"]) == (True, ["calc.py"])


@pytest.mark.parametrize("by_link", [False, True])
def test_a_map_in_another_tracked_folder_is_there_on_an_old_start(clone, monkeypatch, by_link):
    tiny(clone, start="then").git("mv", ".rolling", "onboarding")
    if by_link:
        os.symlink("onboarding", clone.root / ".rolling")
    else:
        monkeypatch.setenv("ROLLING_MAP", "onboarding")
    clone.commit("Move the map")
    lesson = "onboarding/lessons/doubling.md"
    clone.write({lesson: clone.read(lesson) + "An edit.\n"})
    before = contents(clone)
    assert clone.data("begin")["start"] == "then"
    assert "An edit." in clone.rolling("context", "lesson")
    assert clone.data("diff")["files"] == []
    clone.rolling("cancel")
    assert (branch_of(clone), contents(clone)) == ("main", before)


def test_an_old_start_keeps_todays_toolchain_pins(clone):
    pins = (".nvmrc", ".tool-versions", "rust-toolchain.toml")
    tiny(clone, before=dict.fromkeys(pins, "old"), later=dict.fromkeys(pins, "new"), start="then")
    clone.rolling("begin")
    assert {clone.read(pin) for pin in pins} == {"new"}
