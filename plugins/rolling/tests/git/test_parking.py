"""Uncommitted work is set aside for an exercise, and is back exactly by every way home."""

import os
import subprocess

import pytest
from tiny import BUGGY, FIXED, TEST, advised, branch_of, contents, picture, quick, refused

LINES = "".join(f"line {n}\n" for n in range(20))
BEFORE = {
    "both.txt": LINES,
    "dos.txt": "one\n",
    "gone.txt": "x\n",
    "untracked now.txt": "x\n",
    "run.sh": "true\n",
    "was a file": "x\n",
    "filtered.cfg": "key=\n",
    ".gitattributes": "dos.txt text\nfiltered.cfg filter=strip\n",
}


def everything(clone):
    """Return the files, their permissions and the index, but no refs: a branch may remain."""
    modes = {path: (clone.root / path).lstat().st_mode for path in contents(clone)}
    return contents(clone), modes, clone.git("ls-files", "-s"), clone.git("status", "-sb", "-uall")


@pytest.fixture
def busy(clone):
    clone.git("config", "filter.strip.clean", "sed s/hunter2//")
    quick(clone, before=BEFORE)
    clone.write({"both.txt": "staged\n" + LINES, "added.py": "A = 1\n", "later.txt": "soon\n"})
    clone.git("add", "both.txt", "added.py")
    clone.git("add", "-N", "later.txt")
    clone.git("rm", "-q", "--cached", "untracked now.txt")
    clone.write({"gone.txt": None, "was a file": None, "was a file/inside.txt": "x\n"})
    clone.write({"both.txt": "edited\n" + LINES, "dos.txt": "one\r\ntwo\r\n", "notes.txt": "n\n"})
    clone.write(
        {"filtered.cfg": "key=hunter2\n#\n", "mine.py": b"\xff\0", "calc.py": FIXED + "#\n"}
    )
    (clone.root / "run.sh").chmod(0o700)
    os.symlink("nowhere", clone.root / "link.py")
    return clone


def by_hand(clone):
    clone.git("switch", "main")
    return clone.rolling("status")


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("way", ["close", "cancel", "pause", by_hand])
def test_every_way_home_puts_it_back(busy, way):
    before = everything(busy)
    assert "--park" in refused(busy, "begin")
    said = busy.rolling("begin", "--park")
    assert (busy.read("calc.py"), busy.git("status", "-s")) == (BUGGY, "?? notes.txt")
    (ref,) = busy.data("status")["parked"]
    assert f"git stash apply --index {ref}" in said and ref in busy.rolling("status")
    assert "parked work is back" in (way(busy) if callable(way) else busy.rolling(way))
    assert everything(busy) == before
    assert "parked" not in busy.git("for-each-ref")


@pytest.mark.lengthy
def test_resume_parks_too_and_a_failed_begin_leaves_nothing(busy):
    before = picture(busy)
    assert "No committed file" in busy.rolling("begin", "--park", "--rebuild", "a.py#b", code=1)
    assert picture(busy) == before
    before = everything(busy)
    busy.rolling("begin", "--park")
    busy.write({"calc.py": FIXED})
    busy.rolling("pause")
    assert "--park" in refused(busy, "resume")
    busy.rolling("resume", "--park")
    busy.git("gc", "-q", "--prune=now")
    assert busy.data("diff")["files"] == ["calc.py"] and busy.data("verify")["passed"]
    busy.rolling("close")
    assert everything(busy) == before


def edited(clone):
    quick(clone, before=BEFORE).write({"both.txt": "staged\n" + LINES})
    clone.git("add", "both.txt")
    clone.write({"both.txt": "edited\n" + LINES, "mine.py": "M = 1\n"})
    return everything(clone)


def test_the_printed_command_recovers_it_without_the_toolkit(clone):
    before = edited(clone)
    command = clone.rolling("begin", "--park").split("run `git ")[1].split("`")[0].split()
    clone.git("switch", "main")
    clone.git(*command)
    assert everything(clone) == before
    assert clone.data("status")["parked"] == []
    assert everything(clone) == before


def move_home(clone, tmp_path, text):
    clone.git("worktree", "add", "-q", tmp_path / "other", "main")
    (tmp_path / "other/both.txt").write_text(text)
    subprocess.run(["git", "commit", "-qam", "Move"], cwd=tmp_path / "other", check=True)
    clone.git("worktree", "remove", tmp_path / "other")


@pytest.mark.lengthy(oldest=True)
def test_it_is_merged_where_home_has_moved_and_it_still_applies(clone, tmp_path):
    edited(clone)
    clone.rolling("begin", "--park")
    move_home(clone, tmp_path, LINES + "theirs\n")
    assert "merged" in clone.rolling("cancel")
    assert clone.read("both.txt") == f"edited\n{LINES}theirs\n"
    assert clone.git("show", ":both.txt") == f"staged\n{LINES}theirs"


@pytest.mark.lengthy(oldest=True)
def test_where_it_no_longer_applies_nothing_is_touched_and_status_says_where(clone, tmp_path):
    before = edited(clone)
    clone.rolling("begin", "--park")
    move_home(clone, tmp_path, "theirs\n" + LINES)
    said = clone.rolling("cancel")
    assert (branch_of(clone), clone.git("status", "-s")) == ("main", "")
    (ref,) = clone.data("status")["parked"]
    assert advised(said)[-1] == ref and all(ref in clone.rolling("status") for _ in range(2))
    clone.git("reset", "-q", "--hard", "HEAD^")
    assert "parked work is back" in clone.rolling("status")
    assert everything(clone) == before


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("path", ["both.txt", "mine.py"])
def test_newer_work_at_home_is_never_overwritten(clone, path):
    edited(clone)
    clone.rolling("begin", "--park")
    clone.git("switch", "main")
    clone.write({path: "newer\n"})
    before = picture(clone)
    assert f"{path} has been changed" in clone.rolling("status")
    assert picture(clone) == before


def test_an_exercises_own_work_is_never_parked(clone):
    quick(clone).rolling("begin", "--park")
    clone.write({TEST: "# mine\n"})
    assert "under way already" in refused(clone, "begin", "--park")
