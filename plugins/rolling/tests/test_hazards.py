"""States of a clone in which the obvious git commands would lose someone's work."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PLUGIN, Clone
from tiny import (
    BUGGY,
    FIXED,
    NEW_TEST,
    OLD_TEST,
    TEST,
    branch_of,
    cloned,
    contents,
    history,
    picture,
)  # fmt: skip


def refused(clone, *command):
    """The refusal's text, having checked that the command changed nothing."""
    before = picture(clone)
    text = clone.rolling(*command, code=1)
    assert picture(clone) == before
    return text


def solve_and_close(clone):
    branch = branch_of(clone)
    clone.write({"calc.py": FIXED})
    assert clone.data("verify")["passed"]
    said = clone.rolling("close")
    assert clone.git("show", f"{branch}:calc.py") == FIXED.strip()
    return branch, said


def test_files_that_the_start_does_not_ignore_stay_out_of_commits(clone):
    rules = {".gitignore": ".env\nnode_modules/\n"}
    history(clone, before={".gitignore": "!.env\n"}, later=rules, start="then")
    clone.write({".env": "KEY=1", "node_modules/a/b.js": "b", "notes [1].txt": "mine"})
    (clone.root / ".git/info/exclude").write_text("# mine, with no line end")
    before = picture(clone)
    assert clone.data("begin")["start"] == "then"
    clone.git("add", "-A")
    assert clone.git("diff", "--cached", "--name-only") == "notes [1].txt"  # as it would at home
    clone.git("clean", "-fd")
    assert clone.data("diff")["files"] == []
    branch, _ = solve_and_close(clone)
    assert clone.git("diff", "--name-only", f"{branch}^", branch) == "calc.py"
    assert picture(clone)[::2] == before[::2]
    assert clone.git("status", "--porcelain") == '?? "notes [1].txt"'


@pytest.mark.parametrize("mine", ["local.cfg", "local.cfg/inner"])
def test_an_ignored_path_that_the_start_tracks_is_named(clone, mine):
    later = {"local.cfg": None, ".gitignore": "local.cfg\n"}
    history(clone, before={"local.cfg": "theirs"}, later=later, start="then")
    clone.write({mine: "mine"})
    assert "local.cfg is not tracked here" in refused(clone, "begin")


def test_an_ignored_file_that_home_tracks_is_named(clone):
    later = {".gitignore": "", "out.txt": "tracked today"}
    history(clone, before={".gitignore": "out.txt\n"}, later=later, start="then")
    clone.rolling("begin")
    clone.write({".git/info/exclude": "out.txt\n", "out.txt": "mine", "calc.py": FIXED})
    said = refused(clone, "close")
    assert "out.txt is not tracked here" in said
    assert "`git switch main --no-overwrite-ignore`" in said
    (clone.root / "out.txt").unlink()
    solve_and_close(clone)


def test_an_untracked_file_at_a_held_path_survives(clone):
    later = {"tests/test_more.py": None}
    history(clone, fix={TEST: OLD_TEST, "tests/test_more.py": NEW_TEST}, later=later, start="then")
    clone.write({"tests/test_more.py": "# mine\n"})
    clone.rolling("begin")
    solve_and_close(clone)
    assert clone.read("tests/test_more.py") == "# mine\n"


@pytest.mark.parametrize("staged_only", [False, True])
def test_uncommitted_changes_are_refused(clone, staged_only):
    history(clone).write({"README": "edited"})
    if staged_only:
        clone.git("add", "README")
        clone.write({"README": "Tiny\n"})
    assert "uncommitted changes in README" in refused(clone, "begin")
    assert clone.git("stash", "list") == ""


def test_a_version_that_only_the_index_holds_is_kept(clone):
    history(clone).rolling("begin")
    clone.write({"calc.py": "first idea"})
    clone.git("add", "calc.py")
    branch, _ = solve_and_close(clone)
    assert clone.git("show", f"{branch}^:calc.py") == "first idea"


def test_edits_to_the_map_follow_from_branch_to_branch(clone):
    history(clone, start="then")
    lesson = ".rolling/lessons/doubling.md"
    clone.write({lesson: clone.read(lesson) + "Staged.\n"})
    clone.git("add", lesson)
    clone.write({lesson: clone.read(lesson) + "Not staged.\n"})
    before = picture(clone)
    clone.rolling("begin")
    assert clone.data("diff")["files"] == []
    solve_and_close(clone)
    assert (contents(clone), clone.git("ls-files", "-sv")) == (before[0], before[1][0])


@pytest.mark.parametrize("flag", ["assume-unchanged", "skip-worktree"])
def test_edits_that_git_cannot_see(clone, flag):
    history(clone).git("update-index", f"--{flag}", "calc.py", "README")
    clone.write({"calc.py": FIXED + "# mine\n", "README": "mine"})
    assert f"calc.py, which is marked {flag}" in refused(clone, "begin")
    clone.git("update-index", f"--no-{flag}", "calc.py")
    clone.write({"calc.py": FIXED})
    marks = clone.git("ls-files", "-v")
    clone.rolling("begin")
    solve_and_close(clone)
    assert (clone.read("README"), clone.git("ls-files", "-v")) == ("mine", marks)


def test_new_deleted_and_oddly_named_files_are_seen_and_kept(clone):
    history(clone, before={"app/i/t": "plain", "app/[id]/t": "old"}).rolling("begin")
    odd = {"tést.txt": "1", "a b.txt": "2", "app/[id]/t": "3", "-n": "4", 'new\nline"': "5"}
    clone.write({**odd, "README": None, "README/now a folder": "6"})
    index = clone.git("ls-files", "-s")
    assert set(clone.data("diff", cwd="app")["files"]) == {*odd, "README", "README/now a folder"}
    assert clone.git("ls-files", "-s") == index
    branch, _ = solve_and_close(clone)
    assert {path: clone.git("show", f"{branch}:{path}") for path in odd} == odd
    assert (clone.read("app/i/t"), clone.git("status", "--porcelain")) == ("plain", "")


@pytest.mark.parametrize("verb", ["merge", "rebase", "cherry-pick", "bisect"])
@pytest.mark.parametrize("command", ["begin", "close"])
def test_an_operation_under_way_is_refused(clone, verb, command):
    history(clone).git("switch", "-qc", "other")
    clone.commit("Theirs", {"README": "theirs"})
    clone.git("switch", "-q", "main")
    if command == "close":
        clone.rolling("begin")
    clone.commit("Ours", {"README": "ours"})
    clone.git(verb, "start" if verb == "bisect" else "other", check=False)
    assert f"`git {verb}` is under way" in refused(clone, command)


def test_cancel_waits_for_a_rebase_that_has_detached_head(clone):
    history(clone).git("switch", "-qc", "other")
    clone.commit("Theirs", {"README": "theirs"})
    clone.git("switch", "-q", "main")
    clone.rolling("begin")
    clone.commit("Ours", {"README": "ours"})
    clone.git("rebase", "other", check=False)
    assert "`git rebase` is under way" in refused(clone, "cancel")


def test_a_detached_commit_outlives_garbage_collection(clone):
    history(clone).git("switch", "-q", "--detach")
    commit = clone.commit("On no branch", {"loose.txt": "only here"})
    assert f"git switch --detach {commit[:12]}" in clone.rolling("begin")
    clone.git("reflog", "expire", "--expire=now", "--all")
    clone.git("gc", "-q", "--prune=now")
    solve_and_close(clone)
    assert (clone.git("rev-parse", "HEAD"), branch_of(clone)) == (commit, "")


def test_a_linked_worktree_whose_branch_is_taken_returns_to_the_commit(clone, tmp_path):
    history(clone).git("worktree", "add", "-q", "-b", "side", tmp_path / "linked")
    linked = Clone(tmp_path / "linked")
    assert linked.data("status")["lesson"] is None  # each worktree has its own lessons
    linked.rolling("open", "doubling")
    linked.rolling("begin")
    clone.git("switch", "-q", "side")
    _, said = solve_and_close(linked)
    assert "side is checked out in another worktree" in said
    assert linked.git("rev-parse", "HEAD") == clone.git("rev-parse", "side")
    assert clone.data("status")["satisfied"] == ["doubling"]


def test_the_return_follows_a_branch_that_has_moved_and_survives_one_that_is_gone(clone):
    home = history(clone).git("rev-parse", "HEAD")
    clone.rolling("begin")
    newer = clone.git("commit-tree", "-p", home, "-m", "Pulled", f"{home}^{{tree}}")
    clone.git("branch", "-f", "main", newer)
    clone.rolling("pause")
    assert (branch_of(clone), clone.git("rev-parse", "HEAD")) == ("main", newer)
    clone.rolling("resume")
    clone.git("branch", "-D", "main")
    assert "main is gone" in solve_and_close(clone)[1]
    assert clone.git("rev-parse", "HEAD") == newer


def test_a_branch_named_rolling_is_no_obstacle(clone):
    history(clone).git("switch", "-qc", "rolling")
    assert clone.data("begin")["branch"].startswith("rolling-start/doubling-")
    solve_and_close(clone)
    assert branch_of(clone) == "rolling"


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("--depth=2", "--unshallow"),
        ("--depth=1", "--unshallow"),
        ("--filter=blob:none", "--refetch"),
    ],
)
def test_a_clone_that_lacks_history_says_how_to_get_it(clone, tmp_path, option, advice):
    history(clone).git("config", "uploadpack.allowFilter", "true")
    thin = cloned(clone, tmp_path / "thin", option)
    thin.rolling("open", "doubling")
    command = refused(thin, "begin").split("`git fetch ")[1].split("`")[0]
    assert advice in command
    thin.git("fetch", *command.split())
    assert thin.data("begin")["verdict"] == "proven"


def test_a_sparse_checkout(clone):
    history(clone, before={"far/away.txt": "1"}, fix={"far/code.py": "x = 1\n"})
    clone.git("sparse-checkout", "init", "--cone")  # the default only since git 2.37
    clone.git("sparse-checkout", "set", "tests", ".rolling")
    assert "far/code.py, which is outside the sparse checkout" in refused(clone, "begin")


def test_work_outside_a_sparse_cone_does_not_follow_home(clone):
    history(clone, before={"far/away.txt": "1"})
    clone.git("sparse-checkout", "init", "--cone")  # the default only since git 2.37
    clone.git("sparse-checkout", "set", "tests", ".rolling")
    before = picture(clone)
    clone.rolling("begin")
    clone.write({"far/new.txt": "mine"})
    branch, _ = solve_and_close(clone)
    assert clone.git("show", f"{branch}:far/new.txt") == "mine"
    assert (contents(clone), clone.git("ls-files", "-sv")) == (before[0], before[1][0])


def test_submodules_and_nested_repositories_are_left_alone_and_reported(clone, tmp_path):
    library = Clone.init(tmp_path / "library")
    library.commit("One", {"lib.txt": "1"})
    clone.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor")
    history(clone).rolling("begin")
    Clone(clone.root / "vendor").commit("Mine", {"lib.txt": "mine"})
    Clone.init(clone.root / "scratch").write({"idea.txt": "mine too"})
    clone.git("add", "vendor")
    assert "vendor, scratch/" in clone.rolling("diff")
    branch, said = solve_and_close(clone)
    assert "vendor, scratch/" in said
    assert clone.git("diff", "--name-only", f"{branch}^", branch) == "calc.py"
    assert (clone.read("vendor/lib.txt"), clone.read("scratch/idea.txt")) == ("mine", "mine too")


def test_hooks_signing_and_a_missing_identity_stop_nothing(clone, tmp_path):
    history(clone)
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
    history(clone, before={".gitattributes": "*.nb filter=strip\n"}).rolling("begin")
    clone.write({"a.nb": "cell\noutput\n"})
    assert "kept as a.nb.rolling-kept" in solve_and_close(clone)[1]
    assert clone.read("a.nb.rolling-kept") == "cell\noutput\n"


def test_a_failing_filter_leaves_no_half_switched_tree(clone):
    history(clone, before={".gitattributes": "calc.py filter=bad\n"})
    for key, value in (("smudge", "false"), ("clean", "cat"), ("required", "true")):
        clone.git("config", f"filter.bad.{key}", value)
    assert "smudge filter bad failed" in refused(clone, "begin")


def test_the_diff_is_plain_whatever_git_is_told(clone, tmp_path):
    history(clone).rolling("begin")
    settings = {"diff.external": "true", "diff.noprefix": "true", "color.ui": "always"}
    settings |= {"color.diff": "always", "status.showUntrackedFiles": "no", "status.branch": "true"}
    for key, value in settings.items():
        clone.git("config", key, value)
    clone.write({"calc.py": FIXED, "new.txt": "x"})
    env = {"GIT_DIR": str(tmp_path), "GIT_INDEX_FILE": "/dev/null", "GIT_EXTERNAL_DIFF": "true"}
    text = clone.rolling("diff", env=env)
    assert "--- a/calc.py\n+++ b/calc.py\n" in text
    assert "\n+    return n * 2\n" in text
    assert "new.txt (new)" in text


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


KILL_THE_TOOLKIT = 'kill -9 "$(cat "$PID_FILE")"'


def killed_verify(clone, tmp_path):
    launcher = 'echo $$ > "$PID_FILE"; exec "$0" verify'
    env = {"PID_FILE": str(tmp_path / "pid")}
    clone.run("/bin/sh", "-c", launcher, PLUGIN / "bin/rolling", env=env, code=-9)


def test_a_kill_with_the_held_test_in_place(clone, tmp_path):
    during_the_held_run(clone, tmp_path, f"{KILL_THE_TOOLKIT}; sleep 1; touch late.txt")
    before = picture(clone)
    killed_verify(clone, tmp_path)
    assert clone.read(TEST) == NEW_TEST
    assert "interrupted command was put right" in clone.rolling("status")
    time.sleep(1.3)  # a runner that had outlived the toolkit would have written by now
    assert picture(clone) == before


def test_a_save_during_the_run_keeps_both_versions(clone, tmp_path):
    during_the_held_run(clone, tmp_path, f"echo '# saved' > {TEST}")
    assert f"kept as {TEST}.rolling-kept" in clone.rolling("verify", code=None)
    assert clone.read(TEST) == "# saved\n"
    assert clone.read(f"{TEST}.rolling-kept") == OLD_TEST + "# mine\n"


def test_a_save_during_the_proof_is_kept_and_the_fix_is_not_undone_at_home(clone, tmp_path):
    script = f"rm '{tmp_path}/trigger' && echo '# saved' >> calc.py\npython3 -m unittest \"$@\"\n"
    history(
        clone, before={"run.sh": script}, command="sh run.sh", more="runners:\n  test: unittest"
    )
    (tmp_path / "trigger").touch()
    assert "kept as calc.py.rolling-kept" in clone.rolling("begin")
    clone.rolling("cancel")
    assert (clone.read("calc.py"), clone.read("calc.py.rolling-kept")) == (
        FIXED,
        BUGGY + "# saved\n",
    )


@pytest.mark.parametrize("link", [TEST, "tests"])
def test_a_held_test_is_not_written_through_a_link(clone, tmp_path, link):
    history(clone).rolling("begin")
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
    assert "exit codes alone" in clone.rolling("begin")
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


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock"])
def test_someone_elses_lock_is_left_where_it_is(clone, lock):
    history(clone)
    (clone.root / ".git" / lock).touch()
    assert lock in refused(clone, "begin")
    (clone.root / ".git" / lock).unlink()
    assert clone.data("begin")["verdict"] == "proven"


def test_commands_at_once_take_turns(clone):
    history(clone)
    with ThreadPoolExecutor() as pool:
        begun = list(pool.map(lambda _: clone.data("begin", code=None), range(3)))
        assert sorted(reply["ok"] for reply in begun) == [False, False, True]
        clone.write({"calc.py": FIXED, TEST: OLD_TEST + "# mine\n"})
        before = picture(clone)
        assert all(pool.map(lambda _: clone.data("verify")["passed"], range(3)))
    assert picture(clone) == before
