"""Files that are swapped in for a run go back whole, and a save made meanwhile is kept."""

import errno
import os
import shutil
import time
from pathlib import Path

import pytest
from proofs import result
from support import PLUGIN
from tiny import (
    BUGGY,
    FIXED,
    NEW_TEST,
    OLD_TEST,
    TEST,
    begun,
    changed,
    history,
    picture,
)

from rolling.git import replay, trees
from rolling.git.journal import Journal
from rolling.git.repo import Repo

KILL_THE_TOOLKIT = 'kill -9 "$(cat "$PID_FILE")"'


def during_the_held_run(clone, tmp_path, action):
    """Begin, with a test command that does `action` once, while the held test is in place."""
    trigger = tmp_path / "trigger"
    script = (
        f"if grep -q test_three {TEST} && rm '{trigger}' 2>/dev/null; then {action}; fi\n"
        'exec python3 -m unittest "$@"\n'
    )
    options = {"command": "exec sh run.sh", "more": "runners:\n  test: unittest"}
    history(clone, before={"run.sh": script}, **options).rolling("begin")
    clone.write({TEST: OLD_TEST + "# mine\n", "calc.py": FIXED})
    trigger.touch()


def killed_verify(clone, tmp_path):
    launcher = 'echo $$ > "$PID_FILE"; exec "$0" verify'
    env = {"PID_FILE": str(tmp_path / "pid")}
    clone.run("/bin/sh", "-c", launcher, PLUGIN / "bin/rolling", env=env, code=-9)


@pytest.mark.lengthy(oldest=True)
def test_a_kill_with_the_held_test_in_place(clone, tmp_path):
    during_the_held_run(clone, tmp_path, f"{KILL_THE_TOOLKIT}; sleep 1; touch late.txt")
    before = picture(clone)
    killed_verify(clone, tmp_path)
    assert clone.read(TEST) == NEW_TEST
    assert "put right" in clone.rolling("status")
    time.sleep(1.3)  # a runner that had outlived the toolkit would have written by now
    assert picture(clone) == before


def test_a_save_during_the_run_keeps_both_versions(clone, tmp_path):
    during_the_held_run(clone, tmp_path, f"echo '# saved' > {TEST}")
    assert f"{TEST}.rolling-kept" in clone.rolling("verify", code=None)
    assert clone.read(TEST) == "# saved\n"
    assert clone.read(f"{TEST}.rolling-kept") == OLD_TEST + "# mine\n"


def test_a_save_during_the_proof_stays_and_the_fix_is_not_undone_at_home(clone, tmp_path):
    save = f"grep -q + calc.py && rm '{tmp_path}/trigger' && echo '# saved' >> calc.py"
    script = f'{save}\npython3 -m unittest "$@"\n'
    history(
        clone, before={"run.sh": script}, command="sh run.sh", more="runners:\n  test: unittest"
    )
    (tmp_path / "trigger").touch()
    assert "calc.py" in clone.data("begin", code=1)["error"]
    assert (clone.read("calc.py"), changed(clone)) == (FIXED + "# saved\n", [" M calc.py"])


@pytest.mark.parametrize("link", [TEST, "tests"])
def test_a_held_test_is_not_written_through_a_link(clone, tmp_path, link):
    begun(clone, history)
    outside = tmp_path / "outside"
    (clone.root / link).rename(outside)
    (clone.root / link).symlink_to(outside)
    clone.write({"calc.py": FIXED})
    before = picture(clone)
    assert "test_calc" in clone.rolling("verify", code=None)
    assert picture(clone) == before
    assert clone.read(TEST) == OLD_TEST


def test_a_held_script_keeps_its_run_bit_and_so_does_the_learners(clone):
    script = "tests/check.sh"
    clone.write({script: "#!/bin/sh\n"})
    (clone.root / script).chmod(0o755)
    fix = {script: "#!/bin/sh\ngrep -q 'n . 2' calc.py && ! grep -q + calc.py\n"}
    history(clone, fix=fix, command=script, task=f"held: {script}\nheld-verify: test")
    found = result(clone)
    assert (found["verdict"], found["tests"]) == ("proven", [])
    clone.rolling("begin")
    (clone.root / script).chmod(0o700)
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]
    assert (clone.root / script).stat().st_mode & 0o777 == 0o700


def test_a_fix_of_the_same_size_is_not_hidden_by_stale_bytecode(clone):
    assert len(BUGGY) == len(FIXED)
    history(clone, command="PYTHONDONTWRITEBYTECODE= python3 -m unittest")
    assert clone.data("begin")["verdict"] == "proven"
    seconds = int(os.stat(clone.root / "calc.py").st_mtime)
    clone.rolling("cancel")
    assert int(os.stat(clone.root / "calc.py").st_mtime) > seconds


def trial(clone, files):
    """Return a journal, and the changes that would write these files over a commit of two."""
    clone.commit("Begin", {"a.txt": "old a", "locked/b.txt": "old b"})
    repo = Repo.find(clone.root)
    tree = trees.edited(repo, "HEAD", {p: trees.store(repo, text) for p, text in files.items()})
    return Journal(repo, print), trees.changes(repo, "HEAD", tree)


def failing_renames(monkeypatch, error, when):
    rename = os.rename

    def failing(source, target):
        if when(str(source), str(target)):
            raise OSError(error, os.strerror(error))
        rename(source, target)

    monkeypatch.setattr(os, "rename", failing)


def test_an_undo_takes_out_our_files_and_folders_and_leaves_a_save(clone):
    files = {"a.txt": b"new a", "more/c.txt": b"new c", "d.txt": b"new d"}
    journal, changes = trial(clone, files)
    journal.push(changes, over=True, in_history=True)
    clone.write({"d.txt": "saved meanwhile"})
    journal.unwind()
    assert (clone.read("a.txt"), clone.read("d.txt")) == ("old a", "saved meanwhile")
    assert not (clone.root / "more").exists()


def test_a_read_only_folder_stops_a_swap_whole(clone, monkeypatch):
    journal, changes = trial(clone, {"a.txt": b"new", "locked/b.txt": b"new"})
    locked, unlink = str(clone.root / "locked"), os.unlink
    failing_renames(monkeypatch, errno.EACCES, lambda *ends: any(locked in end for end in ends))

    def guarded(path, **options):
        if locked in str(path):
            raise PermissionError
        unlink(path, **options)

    monkeypatch.setattr(os, "unlink", guarded)  # a mode would not stop root
    with pytest.raises(PermissionError):
        journal.push(changes, over=True, in_history=True)
    journal.unwind()
    assert changed(clone) == []


@pytest.mark.parametrize("copies", [0, 1])
def test_half_a_copy_to_another_file_system_is_never_taken_for_the_file(clone, monkeypatch, copies):
    journal, changes = trial(clone, {"a.txt": b"new a"})
    failing_renames(monkeypatch, errno.EXDEV, lambda a, b: ("/.git/" in a) != ("/.git/" in b))
    copy, calls = shutil.copyfile, []

    def interrupted(source, target, **options):
        calls.append(source)
        if len(calls) == copies + 1:
            Path(target).write_text("ha")
            raise KeyboardInterrupt
        return copy(source, target, **options)

    monkeypatch.setattr(shutil, "copyfile", interrupted)
    with pytest.raises(KeyboardInterrupt):
        journal.push(changes, over=True, in_history=True)
    journal.unwind()
    assert changed(clone) == []


@pytest.mark.parametrize(
    ("saved", "ours", "theirs", "is_ours"),
    [
        (b"tax 21 # tidy", b"tax 21", b"tax 20", True),
        (b"tax 21 # mine # more", b"tax 21", b"tax 21 # mine", False),
        (b"tax('a') # more", b'tax("a")', b"tax('a')", False),  # nothing of ours to give away
        (b"tax 21 # tidy", b"tax 21", b"tax 21 # tidy # one # two # three", True),
        (b"tax 21\n# new\n", b"tax 21\n", b"tax 21\n# mine\n", True),  # by phrases it is a tie
        (b"something else", b"a", b"a much longer file", False),
    ],
)
def test_whose_version_was_saved(saved, ours, theirs, is_ours):
    assert replay.is_edit_of(saved, ours, theirs) is is_ours


@pytest.mark.parametrize(
    ("saved", "replayed"),
    [
        ("a ours b new", "a mine more b new"),
        ("new a ours b", "new a mine more b"),
        ("a ours new b", "a mine more new b"),
        ("A ours B", "A mine more B"),
        ("a ours", "a mine more"),
        ("a OURS b", None),
        ("a b", None),
    ],
)
def test_an_edit_of_the_stand_in_is_made_to_the_original(saved, replayed):
    def lines(words):
        return words and "".join(f"{word}\n" for word in words.split()).encode()

    assert replay.replay(lines(saved), lines("a ours b"), lines("a mine more b")) == lines(replayed)
