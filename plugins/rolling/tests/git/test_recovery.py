"""A command was cut short, and the learner may have used git before the next one."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from support import PLUGIN
from tiny import (
    BUGGY,
    FIXED,
    MINE,
    NEW_TEST,
    OLD_TEST,
    TEST,
    begun,
    branch_of,
    changed,
    quick,
)


def cut_short(clone, verb, code=-9, **env):
    launcher = 'export TOOLKIT=$$; exec "$0" "$1"'
    return clone.run("/bin/sh", "-c", launcher, PLUGIN / "bin/rolling", verb, env=env, code=code)


def killable(clone, **options):
    """Its check kills the toolkit if $KILL_IF is true."""
    return quick(clone, 'if eval "${KILL_IF:-false}"; then kill -9 "$TOOLKIT"; fi', **options)


def signalled_after(clone, verb, words, number=signal.SIGKILL):
    """Signal the toolkit as soon as a git command with these words has run."""
    shim = clone.root.parent / "bin" / "git"
    shim.parent.mkdir()
    shim.write_text(
        f'#!/bin/sh\n"{shutil.which("git")}" "$@"; code=$?\n'
        f'case "$*" in *"{words}"*) kill -{int(number)} $PPID;; esac\nexit $code\n'
    )
    shim.chmod(0o755)
    code = -9 if number == signal.SIGKILL else 1
    return cut_short(clone, verb, code, PATH=f"{shim.parent}:{os.environ['PATH']}")


def unlock_by_hand(clone):
    """Do as git's own message advises."""
    (clone.root / ".git/index.lock").unlink()


@pytest.mark.lengthy(oldest=True)
def test_going_home_by_hand_after_a_killed_close_loses_no_work(clone):
    begun(clone, killable)
    clone.write({"calc.py": MINE, "idea.txt": "mine"})
    signalled_after(clone, "close", "--refresh")  # the files are swapped, and nothing is committed
    unlock_by_hand(clone)
    clone.git("switch", "-qf", "main")
    assert clone.data("status")["satisfied"] == []
    assert changed(clone) == ["?? calc.py.rolling-kept", "?? idea.txt.rolling-kept"]
    assert clone.read("calc.py.rolling-kept") == MINE
    assert clone.read("idea.txt.rolling-kept") == "mine"


def test_recovery_leaves_alone_the_files_of_a_branch_switched_to_since(clone):
    begun(clone, killable)
    clone.write({"calc.py": MINE, TEST: OLD_TEST + "# mine\n"})
    cut_short(clone, "verify", KILL_IF=f"grep -q three {TEST}")
    unlock_by_hand(clone)
    clone.git("commit", "-qam", "Work")
    clone.git("switch", "-q", "main")
    clone.rolling("status")
    assert (clone.read(TEST), changed(clone)) == (NEW_TEST, [f"?? {TEST}.rolling-kept"])
    assert clone.read(f"{TEST}.rolling-kept") == OLD_TEST + "# mine\n"


@pytest.mark.parametrize("switch", ["--force --detach HEAD~2", "--create other"])
def test_a_switch_after_a_killed_proof_ends_with_a_clean_tree(clone, switch):
    killable(clone, fix={"helper.py": "x = 1\n"})
    cut_short(clone, "begin", KILL_IF="grep -q + calc.py")
    unlock_by_hand(clone)
    clone.git("switch", "-q", *switch.split())
    clone.rolling("status", code=None)
    assert changed(clone) == []


def test_a_commit_of_what_a_killed_proof_left_is_barred_or_else_pointed_out(clone):
    killable(clone)
    cut_short(clone, "begin", KILL_IF="grep -q + calc.py")
    assert clone.read("calc.py") == BUGGY
    head = clone.git("rev-parse", "HEAD")
    clone.git("commit", "-qam", "My day's work", check=False)
    assert clone.git("rev-parse", "HEAD") == head
    unlock_by_hand(clone)
    clone.git("commit", "-qam", "My day's work")
    assert "may hold them: calc.py" in clone.rolling("status")
    assert (clone.read("calc.py"), changed(clone)) == (FIXED, [" M calc.py"])


@pytest.mark.parametrize("step", ["--refresh", "update-ref -m rolling", "symbolic-ref -m"])
def test_an_interrupt_leaves_a_whole_tree_and_says_if_it_moved(clone, step):
    branch = begun(clone, killable)
    clone.write({"calc.py": MINE})
    said, moved = signalled_after(clone, "cancel", step, signal.SIGTERM), "symbolic" in step
    assert "may hold" not in said
    assert ("are on main" in said) == moved
    assert (branch_of(clone), changed(clone)) == (
        ("main", []) if moved else (branch, [" M calc.py"])
    )
    assert not list(clone.root.glob(".git/*.lock"))


def test_a_state_folder_that_cannot_be_written_hides_no_move(clone):
    state = Path(killable(clone).data("status")["state_dir"])
    sheet = state / "worktrees/main/sheet.json"
    sheet.unlink()
    sheet.mkdir()  # a mode would not stop root
    said = clone.rolling("begin", code=1)
    assert branch_of(clone).startswith("rolling/doubling") and branch_of(clone) in said
    sheet.rmdir()
    assert clone.data("status")["branch"] == branch_of(clone)
