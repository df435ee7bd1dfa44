"""The map, its edits and the toolchain's pins follow the learner onto an exercise and home."""

import os

import pytest
from tiny import (
    LESSON,
    MINE,
    begun,
    branch_of,
    changed,
    contents,
    picture,
    quick,
    solve_and_close,
)


def test_edits_to_the_map_follow_from_branch_to_branch(clone):
    quick(clone, start="then")
    lesson = ".rolling/lessons/doubling.md"
    clone.write({lesson: clone.read(lesson) + "Staged.\n"})
    clone.git("add", lesson)
    clone.write({lesson: clone.read(lesson) + "Not staged.\n"})
    before = picture(clone)
    clone.rolling("begin")
    assert clone.data("diff")["files"] == []
    solve_and_close(clone)
    assert (contents(clone), clone.git("ls-files", "-sv")) == (before[0], before[1][0])


@pytest.mark.parametrize("mode", ["--hard", "--mixed", "--soft"])
def test_resetting_the_start_away_does_not_take_the_map_from_home(clone, mode):
    before = contents(quick(clone))
    clone.rolling("begin")
    clone.git("reset", "-q", mode, "HEAD~1")
    clone.rolling("cancel")
    assert (contents(clone), changed(clone)) == (before, [])


def test_merging_a_newer_map_into_the_exercise_does_not_bar_the_way_home(clone):
    begun(clone)
    clone.rolling("pause")
    clone.commit("Pulled", {LESSON: clone.read(LESSON) + "More.\n", ".rolling/notes.txt": "new"})
    clone.rolling("resume")
    clone.git("merge", "-q", "-X", "theirs", "-m", "Catch up", "main")
    clone.rolling("close")
    assert (branch_of(clone), changed(clone)) == ("main", [])


def test_edits_to_the_map_that_an_amend_swept_up_still_follow_home(clone):
    text = quick(clone).read(LESSON) + "Mine.\n"
    clone.write({LESSON: text})
    clone.rolling("begin")
    branch = branch_of(clone)
    clone.write({"calc.py": MINE})
    clone.git("commit", "-qa", "--amend", "-m", "Work")
    clone.rolling("close")
    assert (clone.read(LESSON), changed(clone)) == (text, [f" M {LESSON}"])
    assert clone.git("show", f"{branch}:calc.py") == MINE.strip()


@pytest.mark.parametrize("homes", ["Theirs.\n", None])
def test_a_committed_edit_to_a_map_file_that_home_has_changed_stays_in_its_commit(clone, homes):
    notes = ".rolling/notes.txt"
    quick(clone).commit("Notes", {notes: "First.\n"})
    clone.rolling("begin")
    clone.rolling("pause")
    clone.commit("Pulled", {notes: homes})
    before = contents(clone)
    clone.rolling("resume")
    clone.commit("Work", {notes: "Mine.\n"})
    mine = clone.git("rev-parse", "--short=12", "HEAD")
    assert mine in clone.rolling("pause")
    assert (contents(clone), changed(clone)) == (before, [])
    assert clone.git("branch", "--contains", mine)


@pytest.mark.lengthy(oldest=True)
def test_a_map_that_is_not_committed_yet_stays_out_of_the_work(clone):
    quick(clone).git("rm", "-rq", "--cached", ".rolling")
    clone.git("commit", "-qm", "Untrack the map")
    before = contents(clone), changed(clone)
    branch = clone.data("begin")["branch"]
    clone.commit("Work", {"calc.py": MINE})
    clone.git("clean", "-fdqX")
    assert clone.data("verify")["passed"]
    clone.rolling("pause")
    assert (contents(clone), changed(clone)) == before
    assert ".rolling" not in clone.git("ls-tree", "--name-only", branch)
    clone.commit("Add the map")
    assert "before the map" in clone.rolling("resume")
    clone.rolling("close")
    assert (contents(clone), changed(clone)) == (before[0], [])


@pytest.mark.parametrize("by_link", [False, True])
def test_a_map_in_another_tracked_folder_is_there_on_an_old_start(clone, monkeypatch, by_link):
    quick(clone, start="then").git("mv", ".rolling", "onboarding")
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
    quick(clone, before=dict.fromkeys(pins, "old"), later=dict.fromkeys(pins, "new"), start="then")
    clone.rolling("begin")
    assert {clone.read(pin) for pin in pins} == {"new"}
