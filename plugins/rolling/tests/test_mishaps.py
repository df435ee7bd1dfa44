"""What a person does with plain git between two commands, or after one was cut short."""

import errno
import os
import shutil
import signal
from pathlib import Path

import pytest
from chaos import CHECK
from support import PLUGIN, Clone, need_git
from tiny import BUGGY, FIXED, NEW_TEST, OLD_TEST, TEST, branch_of, contents, history

from rolling.git import trees
from rolling.git.journal import Journal
from rolling.git.repo import Repo

LESSON = ".rolling/lessons/doubling.md"
MINE = FIXED + "# mine\n"


def tiny(clone, before=(), **options):
    """Its check is a shell script, which kills the toolkit if $KILL_IF is true."""
    script = f'if eval "${{KILL_IF:-false}}"; then kill -9 "$TOOLKIT"; fi\n{CHECK}'
    task = f"held: {TEST}\nheld-verify: test"
    before = {"check.sh": script, **dict(before)}
    return history(clone, before=before, command="sh check.sh", task=task, **options)


def cut_short(clone, verb, code=-9, **env):
    launcher = 'export TOOLKIT=$$; exec "$0" "$1"'
    return clone.run("/bin/sh", "-c", launcher, PLUGIN / "bin/rolling", verb, env=env, code=code)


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


def changed(clone):
    return clone.git("status", "--porcelain", "-uall").splitlines()


def test_going_home_by_hand_after_a_killed_close_loses_no_work(clone):
    tiny(clone).rolling("begin")
    clone.write({"calc.py": MINE, "idea.txt": "mine"})
    signalled_after(clone, "close", "--refresh")  # the files are swapped, and nothing is committed
    (clone.root / ".git/index.lock").unlink()
    clone.git("switch", "-qf", "main")
    assert clone.data("status")["satisfied"] == []
    assert changed(clone) == ["?? calc.py.rolling-kept", "?? idea.txt.rolling-kept"]
    assert clone.read("calc.py.rolling-kept") == MINE
    assert clone.read("idea.txt.rolling-kept") == "mine"


def test_recovery_leaves_alone_the_files_of_a_branch_switched_to_since(clone):
    tiny(clone).rolling("begin")
    clone.write({"calc.py": MINE, TEST: OLD_TEST + "# mine\n"})
    cut_short(clone, "verify", KILL_IF=f"grep -q three {TEST}")
    clone.git("commit", "-qam", "Work")
    clone.git("switch", "-q", "main")
    clone.rolling("status")
    assert (clone.read(TEST), changed(clone)) == (NEW_TEST, [f"?? {TEST}.rolling-kept"])
    assert clone.read(f"{TEST}.rolling-kept") == OLD_TEST + "# mine\n"


@pytest.mark.parametrize("switch", ["--force --detach HEAD~2", "--create other"])
def test_a_switch_after_a_killed_proof_ends_with_a_clean_tree(clone, switch):
    tiny(clone, fix={"helper.py": "x = 1\n"})
    cut_short(clone, "begin", KILL_IF="grep -q + calc.py")
    clone.git("switch", "-q", *switch.split())
    clone.rolling("status", code=None)
    assert changed(clone) == []


def test_a_commit_of_what_a_killed_proof_left_is_pointed_out(clone):
    tiny(clone)
    cut_short(clone, "begin", KILL_IF="grep -q + calc.py")
    assert clone.read("calc.py") == BUGGY
    clone.git("commit", "-qam", "My day's work")
    assert "a commit made since may hold them: calc.py" in clone.rolling("status")
    assert (clone.read("calc.py"), changed(clone)) == (FIXED, [" M calc.py"])


@pytest.mark.parametrize("step", ["--refresh", "update-ref -m rolling", "symbolic-ref -m"])
def test_an_interrupt_leaves_a_whole_tree_and_says_if_it_moved(clone, step):
    tiny(clone).rolling("begin")
    branch = branch_of(clone)
    clone.write({"calc.py": MINE})
    said, moved = signalled_after(clone, "cancel", step, signal.SIGTERM), "symbolic" in step
    assert "a commit made since" not in said
    assert ("You are on main all the same" in said) == moved
    assert (branch_of(clone), changed(clone)) == (
        ("main", []) if moved else (branch, [" M calc.py"])
    )
    assert not list(clone.root.glob(".git/*.lock"))


def test_a_state_folder_that_cannot_be_written_hides_no_move(clone):
    state = Path(tiny(clone).data("status")["state_dir"])
    sheet = state / "worktrees/main/sheet.json"
    sheet.unlink()
    sheet.mkdir()  # a mode would not stop root
    assert "You are on rolling/doubling" in clone.rolling("begin", code=1)
    sheet.rmdir()
    assert clone.data("status")["branch"] == branch_of(clone)


@pytest.mark.parametrize("mode", ["--hard", "--mixed", "--soft"])
def test_resetting_the_start_away_does_not_take_the_map_from_home(clone, mode):
    before = contents(tiny(clone))
    clone.rolling("begin")
    clone.git("reset", "-q", mode, "HEAD~1")
    clone.rolling("cancel")
    assert (contents(clone), changed(clone)) == (before, [])


def test_merging_a_newer_map_into_the_exercise_does_not_bar_the_way_home(clone):
    tiny(clone).rolling("begin")
    clone.rolling("pause")
    clone.commit("Pulled", {LESSON: clone.read(LESSON) + "More.\n", ".rolling/notes.txt": "new"})
    clone.rolling("resume")
    clone.git("merge", "-q", "-X", "theirs", "-m", "Catch up", "main")
    clone.rolling("close")
    assert (branch_of(clone), changed(clone)) == ("main", [])


def test_edits_to_the_map_that_an_amend_swept_up_still_follow_home(clone):
    text = tiny(clone).read(LESSON) + "Mine.\n"
    clone.write({LESSON: text})
    clone.rolling("begin")
    branch = branch_of(clone)
    clone.write({"calc.py": MINE})
    clone.git("commit", "-qa", "--amend", "-m", "Work")
    clone.rolling("close")
    assert (clone.read(LESSON), changed(clone)) == (text, [f" M {LESSON}"])
    assert clone.git("show", f"{branch}:calc.py") == MINE.strip()


@pytest.mark.parametrize("switch", ["--detach HEAD~1", "--create attempt"])
def test_a_look_around_does_not_become_home(clone, switch):
    tiny(clone).write({"notes.txt": "mine"})
    clone.rolling("begin")
    clone.git("switch", "-q", *switch.split())
    clone.rolling("resume")
    assert clone.data("diff")["files"] == []
    clone.rolling("close")
    assert (branch_of(clone), changed(clone)) == ("main", ["?? notes.txt"])


def test_whoever_renamed_the_branch_is_told_the_way_back_and_the_way_home(clone):
    tiny(clone).rolling("begin")
    branch = branch_of(clone)
    clone.git("branch", "-m", "mine")
    assert f"`git branch -m {branch}`" in clone.rolling("resume", code=1)
    assert "`git switch main --no-overwrite-ignore`" in clone.rolling("cancel")


def test_untracked_files_are_not_hidden_from_someone_who_went_home_by_hand(clone):
    tiny(clone).write({"feature.py": "mine"})
    clone.rolling("begin")
    clone.git("switch", "-q", "main")
    clone.rolling("status")
    assert changed(clone) == ["?? feature.py"]
    clone.git("switch", "-q", "-")
    assert clone.data("diff")["files"] == []


def test_a_moved_clone_does_not_hide_untracked_files_for_ever(clone):
    tiny(clone).write({"feature.py": "mine"})
    clone.rolling("begin")
    moved = Clone(clone.root.rename(clone.root.with_name("moved")))
    moved.git("switch", "-q", "main")
    moved.rolling("status")
    assert changed(moved) == ["?? feature.py"]


def test_new_files_that_leave_the_tree_with_the_work_are_named(clone):
    tiny(clone).rolling("begin")
    clone.write({"standup.md": "nothing to do with the exercise"})
    assert "New files went with it: standup.md." in clone.rolling("pause")


def test_a_resume_that_is_refused_pauses_nothing(clone, tmp_path):
    other = "---\ntitle: Other\nregion: core\ndepth: working\n---\n`calc.py`\n## Rubric\nIt is.\n"
    tiny(clone, later={".rolling/lessons/other.md": other}).rolling("begin")
    branch = branch_of(clone)
    clone.rolling("open", "other")
    clone.git("worktree", "add", "-q", tmp_path / "linked", branch)
    assert "another worktree" in clone.rolling("resume", "doubling", code=1)
    assert clone.data("status")["lesson"] == "other"


@pytest.mark.parametrize("kind", ["sha256", "split index", "sparse index"])
def test_odd_staging_in_other_kinds_of_repository(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256" if kind == "sha256" else "sha1")
    clone = Clone.init(tmp_path / "clone")
    tiny(clone, {"far/a": "1", "lib/a": "1"}, later={"new/b": "2"}, start="then")
    if kind == "split index":
        clone.git("config", "core.splitIndex", "true")
        clone.git("update-index", "--split-index")
    if kind == "sparse index":
        need_git(2, 37)
        clone.git("sparse-checkout", "set", "--sparse-index", "tests", ".rolling", "lib", "new")
    before = contents(clone), clone.git("ls-files", "-sv")
    branch = clone.data("begin", cwd="new")["branch"]  # a folder that the start lacks
    shutil.rmtree(clone.root / "lib")
    work = {"calc.py": MINE, "intended.py": "1", "lib": "now a file", "README": "untracked"}
    clone.write(work)
    clone.git("add", "-N", "intended.py")
    clone.git("rm", "-qf", "--cached", "README")
    assert clone.data("verify", cwd="new")["passed"]
    clone.rolling("close", cwd="new")
    assert (contents(clone), clone.git("ls-files", "-sv")) == before
    assert [clone.git("show", f"{branch}:{p}") for p in work] == [t.strip() for t in work.values()]


def test_a_folder_that_was_removed_underfoot_is_named_as_the_cause(clone):
    script = 'mkdir gone; cd gone; rmdir ../gone; exec "$0" status'
    said = clone.run("/bin/sh", "-c", script, PLUGIN / "bin/rolling", code=1)
    assert "folder that you are in no longer exists" in said


def trial(clone, files):
    """A journal, and the changes that would write these files over a commit of two."""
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
    journal.unwind(originals_win=True)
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
    journal.unwind(originals_win=True)
    assert changed(clone) == []


def test_a_rename_that_changes_only_case(clone):
    """It takes a file system that ignores case, as on macOS, to make this hard."""
    tiny(clone, {"Notes.md": "old"}, start="then")
    clone.git("mv", "Notes.md", "notes.md")
    clone.commit("Rename")
    before = contents(clone)
    clone.rolling("begin")
    assert {"Notes.md", "notes.md"} & contents(clone).keys() == {"Notes.md"}
    clone.rolling("cancel")
    assert (contents(clone), changed(clone)) == (before, [])


def test_a_map_that_is_not_committed_yet_stays_out_of_the_work(clone):
    tiny(clone).git("rm", "-rq", "--cached", ".rolling")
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
    assert "began before the map was committed" in clone.rolling("resume")
    clone.rolling("close")
    assert (contents(clone), changed(clone)) == (before[0], [])


def test_two_worktrees_have_exercises_at_once(clone, tmp_path):
    tiny(clone).git("worktree", "add", "-q", "-b", "side", tmp_path / "linked")
    both = {"main": clone, "side": Clone(tmp_path / "linked")}
    for name, each in both.items():
        each.write({f"{name}.txt": "notes"})
        each.rolling("open", "doubling")
        each.rolling("begin")
        each.write({"calc.py": name})
    for name, each in both.items():
        branch = branch_of(each)
        assert each.data("diff")["files"] == ["calc.py"]
        each.rolling("close")
        assert (branch_of(each), changed(each)) == (name, [f"?? {name}.txt"])
        assert each.git("show", f"{branch}:calc.py") == name
