"""Shallow, sparse and linked clones, submodules, filters, hooks and other settings of git."""

import shutil
import subprocess

import pytest
from support import Clone, git_version, need_git
from tiny import (
    BUGGY,
    FIXED,
    MINE,
    begun,
    branch_of,
    changed,
    cloned,
    contents,
    history,
    picture,
    quick,
    refused,
    solve_and_close,
)


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("--depth=2", "--unshallow"),
        ("--depth=1", "--unshallow"),
        ("--filter=blob:none", "--refetch"),
    ],
)
@pytest.mark.lengthy
def test_a_clone_that_lacks_history_says_how_to_get_it(clone, tmp_path, option, advice):
    quick(clone).git("config", "uploadpack.allowFilter", "true")
    thin = cloned(clone, tmp_path / "thin", option)
    thin.rolling("open", "doubling")
    command = "git " + refused(thin, "begin", "--task", "three").split("`git ")[-1].split("`")[0]
    instead = thin.data("begin")
    assert instead["start"] == "rebuild" and command in instead["message"]
    thin.rolling("cancel")
    thin.rolling("open", "doubling")
    assert advice in command or (advice == "--refetch" and git_version() < (2, 36))
    subprocess.run(command, shell=True, cwd=thin.root, check=True, capture_output=True)
    assert thin.data("begin")["start"] == "today"


def test_a_sparse_checkout(clone):
    quick(clone, before={"far/away.txt": "1"}, fix={"far/code.py": "x = 1\n"})
    clone.git("sparse-checkout", "init", "--cone")  # the default only since git 2.37
    clone.git("sparse-checkout", "set", "tests", ".rolling")
    said = refused(clone, "begin", "--task", "three")
    assert "far/code.py, which is outside the sparse checkout" in said


@pytest.mark.lengthy(oldest=True)
def test_work_outside_a_sparse_cone_does_not_follow_home(clone):
    quick(clone, before={"far/away.txt": "1"})
    clone.git("sparse-checkout", "init", "--cone")  # the default only since git 2.37
    clone.git("sparse-checkout", "set", "tests", ".rolling")
    before = picture(clone)
    clone.rolling("begin")
    clone.write({"far/new.txt": "mine"})
    branch, _ = solve_and_close(clone)
    assert clone.git("show", f"{branch}:far/new.txt") == "mine"
    assert (contents(clone), clone.git("ls-files", "-sv")) == (before[0], before[1][0])


@pytest.mark.lengthy(oldest=True)
def test_submodules_and_nested_repositories_are_left_alone_and_reported(clone, tmp_path):
    library = Clone.init(tmp_path / "library")
    library.commit("One", {"lib.txt": "1"})
    clone.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor")
    quick(clone).rolling("begin")
    Clone(clone.root / "vendor").commit("Mine", {"lib.txt": "mine"})
    Clone.init(clone.root / "scratch").write({"idea.txt": "mine too"})
    clone.git("add", "vendor")
    assert "vendor, scratch/" in clone.rolling("diff")
    branch, said = solve_and_close(clone)
    assert "vendor, scratch/" in said
    assert clone.git("diff", "--name-only", f"{branch}^", branch) == "calc.py"
    assert (clone.read("vendor/lib.txt"), clone.read("scratch/idea.txt")) == ("mine", "mine too")


@pytest.mark.lengthy(oldest=True)
def test_hooks_signing_and_a_missing_identity_stop_nothing(clone, tmp_path):
    quick(clone)
    for name in ("pre-commit", "post-checkout", "reference-transaction", "post-index-change"):
        hook = tmp_path / "hooks" / name
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\nexit 1\n")
        hook.chmod(0o755)
    clone.git("config", "core.hooksPath", tmp_path / "hooks")
    clone.git("config", "commit.gpgsign", "true")
    clone.git("config", "gpg.program", "false")
    (tmp_path / "home/.gitconfig").unlink()
    clone.rolling("begin")
    branch, said = solve_and_close(clone)
    assert "no name and email" in said
    assert clone.git("log", "-1", "--format=%an", branch) == "Rolling Start"
    assert not (tmp_path / "ran").exists()


@pytest.mark.lengthy(oldest=True)
def test_line_ends_and_filters_are_applied_as_in_a_checkout(clone):
    clone.git("config", "filter.shout.smudge", "tr a-z A-Z")
    clone.git("config", "filter.shout.clean", "tr A-Z a-z")
    before = {".gitattributes": "*.txt filter=shout\n", "word.txt": "OLD\r\n"}
    clone.git("config", "core.autocrlf", "true")
    history(clone, before=before, later={"word.txt": "NEW\r\n"}, start="then").rolling("begin")
    assert (clone.read("calc.py"), clone.read("word.txt")) == (
        BUGGY.replace("\n", "\r\n"),
        "OLD\r\n",
    )
    assert clone.git("status", "--porcelain") == ""
    solve_and_close(clone)
    assert (clone.read("word.txt"), clone.git("status", "--porcelain")) == ("NEW\r\n", "")


def test_what_a_clean_filter_would_drop_is_kept(clone):
    clone.git("config", "filter.strip.clean", "sed /output/d")
    quick(clone, before={".gitattributes": "*.nb filter=strip\n"}).rolling("begin")
    clone.write({"a.nb": "cell\noutput\n"})
    assert "a.nb.rolling-kept" in solve_and_close(clone)[1]
    assert clone.read("a.nb.rolling-kept") == "cell\noutput\n"


def test_a_failing_filter_leaves_no_half_switched_tree(clone):
    history(clone, before={".gitattributes": "calc.py filter=bad\n"})
    for key, value in (("smudge", "false"), ("clean", "cat"), ("required", "true")):
        clone.git("config", f"filter.bad.{key}", value)
    assert "smudge filter bad failed" in refused(clone, "begin")


def test_the_diff_is_plain_whatever_git_is_told(clone, tmp_path):
    begun(clone)
    settings = {"diff.external": "true", "diff.noprefix": "true", "color.ui": "always"}
    settings |= {"color.diff": "always", "status.showUntrackedFiles": "no", "status.branch": "true"}
    for key, value in settings.items():
        clone.git("config", key, value)
    clone.write({"calc.py": FIXED, "new.txt": "x"})
    env = {"GIT_DIR": str(tmp_path), "GIT_INDEX_FILE": "/dev/null", "GIT_EXTERNAL_DIFF": "true"}
    text = clone.rolling("diff", env=env)
    assert "--- a/calc.py\n+++ b/calc.py\n" in text
    assert "\n+    return n * 2\n" in text
    assert clone.data("diff", env=env)["files"] == ["calc.py", "new.txt"]


@pytest.mark.lengthy(oldest=True)
def test_a_branch_named_rolling_is_no_obstacle(clone):
    quick(clone).git("switch", "-qc", "rolling")
    assert clone.data("begin")["branch"].startswith("rolling-start/doubling-")
    solve_and_close(clone)
    assert branch_of(clone) == "rolling"


@pytest.mark.parametrize("kind", ["sha256", "split index", "sparse index"])
@pytest.mark.lengthy
def test_odd_staging_in_other_kinds_of_repository(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256" if kind == "sha256" else "sha1")
    clone = Clone.init(tmp_path / "clone")
    quick(clone, before={"far/a": "1", "lib/a": "1"}, later={"new/b": "2"}, start="then")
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


def test_a_rename_that_changes_only_case(clone):
    """It takes a file system that ignores case, as on macOS, to make this hard."""
    quick(clone, before={"Notes.md": "old"}, start="then")
    clone.git("mv", "Notes.md", "notes.md")
    clone.commit("Rename")
    before = contents(clone)
    clone.rolling("begin")
    assert {"Notes.md", "notes.md"} & contents(clone).keys() == {"Notes.md"}
    clone.rolling("cancel")
    assert (contents(clone), changed(clone)) == (before, [])


@pytest.mark.lengthy(oldest=True)
def test_two_worktrees_have_exercises_at_once(clone, tmp_path):
    quick(clone).git("worktree", "add", "-q", "-b", "side", tmp_path / "linked")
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
