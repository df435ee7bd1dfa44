"""What the released toolkit stored opens whole, and its commands and keys still work."""

import json
from pathlib import Path

import frozen
import pytest
from frozen import RELEASED
from support import Clone
from tiny import BUGGY, FIXED, OLD_TEST, TEST, branch_of, contents

STRAYS = {
    "notes.txt": "My notes\n",
    "ideas/a plan [1].txt": "A plan\n",
    ".env": "PORT=8000\n",
    "scratch.mine": "Scratch\n",
}
NEW_FILE = {"mine.py": "MINE = True\n"}
WORK = {
    **NEW_FILE,
    "calc.py": BUGGY + "# Mine, and still wrong.\n",
    TEST: OLD_TEST + "# My test goes here.\n",
}
PROFILE = {
    "course": "All",
    "destination": {"core": "deep"},
    "knows": ["python", "c#"],
    "satisfied": ["doubling"],
    "exercises": ["doubling modify three"],
    "gaps": {"unit-tests": "doubling"},
    "background": 'Ten years of Go.\n\n## Lately\nCafé tills: "fast".',
    "why": "I join the team in May.",
    "preferences": "No quizzes\nShort answers",
}


def recorded(name):
    return json.loads((RELEASED / f"{name}.json").read_bytes())


@pytest.fixture
def unpack(tmp_path):
    return lambda name: frozen.unpack(name, tmp_path / name / "a clóne")


def holds(clone, files):
    return {name: clone.read(name) for name in files} == files


def has_profile(clone):
    found = clone.data("profile")
    return {key: found[key] for key in PROFILE} == PROFILE


def is_home(clone):
    """On main with nothing changed, and with the learner's own files and rules as they were."""
    assert (branch_of(clone), clone.git("status", "--porcelain", "-uno")) == ("main", "")
    assert set(contents(clone)) == {*clone.git("ls-files").split("\n"), *STRAYS}
    assert holds(clone, STRAYS)
    assert clone.read(".git/info/exclude") == "*.mine\n"
    assert not list(clone.root.glob(".git/*.lock"))
    return True


def is_kept(clone, branch, work):
    assert not set(STRAYS) & set(clone.git("ls-tree", "-r", "--name-only", branch).split("\n"))
    return {name: clone.git("show", f"{branch}:{name}") + "\n" for name in work} == work


def finish(clone, work, answer, lesson="doubling"):
    """From an open exercise that holds `work`: red, green, and home with all of it kept."""
    status = clone.data("status")
    assert (status["lesson"], status["branch"]) == (lesson, branch_of(clone))
    assert holds(clone, {**work, **STRAYS})
    assert sorted(clone.data("diff")["files"]) == sorted(work)
    assert clone.data("verify", code=1)["passed"] is False
    clone.write(answer)
    assert clone.data("verify")["passed"] is True
    clone.rolling("close")
    assert is_home(clone)
    assert is_kept(clone, status["branch"], {**work, **answer})
    assert clone.data("status")["satisfied"] == [lesson]


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("name", ["today", "killed-verifying", "killed-leaving-before"])
def test_an_open_exercise_is_finished(unpack, name):
    finish(unpack(name), WORK, {"calc.py": FIXED})


@pytest.mark.lengthy(oldest=True)
def test_an_exercise_on_old_code_is_finished(unpack):
    finish(unpack("then"), NEW_FILE, {"half.py": "def half(n):\n    return n / 2\n"}, "halving")


@pytest.mark.lengthy(oldest=True)
def test_a_paused_exercise_is_resumed_and_finished(unpack):
    clone = unpack("paused")
    assert clone.data("status")["paused"] == ["doubling"]
    clone.rolling("resume")
    finish(clone, WORK, {"calc.py": FIXED})


def test_a_paused_draft_keeps_its_text(unpack):
    clone = unpack("paused-draft")
    assert clone.data("status")["paused"] == ["doubling"]
    clone.rolling("cancel")
    assert is_home(clone)
    kept = clone.git("for-each-ref", "--format=%(objectname)").split()
    assert clone.git("grep", "def triple", *kept)


@pytest.mark.lengthy(oldest=True)
def test_a_paused_draft_resumes_with_its_files_and_is_sealed(unpack):
    clone = unpack("paused-draft")
    clone.rolling("resume")
    assert branch_of(clone) == clone.data("status")["branch"] == "rolling/doubling-20261225-190739"
    answer = {"calc.py": FIXED + "\n\ndef triple(n):\n    return n * 3\n"}
    assert holds(clone, {**answer, **STRAYS})
    assert "calc.triple(2), 6" in clone.read("tests/test_triple.py")
    assert clone.data("seal", "--held", "tests/test_triple.py")["names"] == ["triple"]
    finish(clone, {}, answer)


@pytest.mark.parametrize("name", ["today", "then", "direct"])
def test_an_old_block_leaves_info_exclude_while_its_exercise_is_open(unpack, name):
    clone = unpack(name)
    assert "/notes.txt\n" in clone.read(".git/info/exclude")
    assert clone.data("status")["branch"] == branch_of(clone) != "main"
    assert clone.read(".git/info/exclude") == "*.mine\n"
    assert not set(STRAYS) & set(clone.data("diff")["files"])
    clone.git("clean", "-fdX")
    assert holds(clone, {path: STRAYS[path] for path in ("notes.txt", "ideas/a plan [1].txt")})


@pytest.mark.lengthy(oldest=True)
def test_a_direct_exercise_keeps_its_log_and_its_sheet(unpack):
    clone = unpack("direct")

    def hook(session, event, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(clone.root)}
        env = {"CLAUDE_PROJECT_DIR": str(clone.root)}
        return clone.run("rolling-hook", stdin=json.dumps({**payload, **fields}), env=env)

    # Hooks come first, since after an update they run before any command can rewrite the sheet.
    hook("coder", "UserPromptSubmit", prompt="Multiply.")
    hook("coder", "Stop", last_assistant_message="I will.")
    peek = {"file_path": str(clone.state / "worktrees/main/lessons.json")}
    answer = json.loads(hook("coder", "PreToolUse", tool_name="Read", tool_input=peek))
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert [(t["prompt"], t["edits"], t["reply"]) for t in clone.data("turns")["turns"]] == [
        ("Make three double.", ["mine.py"], "I added a file."),
        ("Look at calc.py.", [], "It adds."),
        ("Multiply.", [], "I will."),
    ]
    unseen = clone.rolling("watch", "--seconds", "0")
    assert "Look at calc.py." in unseen
    assert "Make three double." not in unseen
    finish(clone, NEW_FILE, {"calc.py": FIXED})


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("name", ["killed-proving", "killed-entering-before"])
def test_a_begin_that_was_killed_early_is_undone(unpack, name):
    clone = unpack(name)
    status = clone.data("status")
    assert (status["lesson"], status["branch"]) == ("doubling", None)
    assert is_home(clone)
    assert clone.git("branch", "--format=%(refname:short)") == "main"
    assert clone.data("begin")["verdict"] == "proven"


@pytest.mark.lengthy(oldest=True)
def test_a_begin_that_was_killed_late_stands(unpack):
    finish(unpack("killed-entering-after"), {}, {"calc.py": FIXED})


def test_a_close_that_was_killed_late_stands(unpack):
    clone = unpack("killed-leaving-after")
    status = clone.data("status")
    assert (status["lesson"], status["satisfied"]) == (None, ["doubling"])
    assert is_home(clone)
    assert is_kept(clone, clone.git("branch", "--list", "rolling/*").strip(), WORK)


def test_progress_and_a_detour_carry_on(unpack):
    clone = unpack("progress")
    assert has_profile(clone)
    status = clone.data("status")
    assert (status["lesson"], status["paused"]) == ("detour-pure-functions", ["halving"])
    assert "It is pure." in clone.rolling("context", "lesson")
    clone.rolling("close")
    assert clone.data("status")["lesson"] == "halving"
    clone.rolling("open", "doubling")
    assert "Wrote no test." in clone.rolling("context", "lesson")
    clone.rolling("export", "../now.json")
    now = json.loads(clone.read("../now.json"))["files"]
    for name, text in recorded("export")["files"].items():
        assert name == "profile.md" or now[name].startswith(text)


@pytest.mark.parametrize("name", ["export", "export-for-author"])
def test_an_export_is_imported_and_gives_proposals(unpack, name):
    clone, file = unpack("paused"), RELEASED / f"{name}.json"
    clone.state.rename(clone.root.with_name("set aside"))
    clone.rolling("import", file)
    assert name != "export" or has_profile(clone)
    clone.rolling("export", "../now.json")
    now = json.loads(clone.read("../now.json"))["files"]
    for path, text in recorded(name)["files"].items():
        assert path == "profile.md" or now[path] == text
    clone.rolling("open", "detour-pure-functions")
    groups = json.loads(clone.run("rolling-map", "proposals", file, "--json"))["groups"]
    kinds = {need["kind"] for group in groups for need in group["needs"]}
    assert kinds == {"detour", "escalation", "failed proof"}


def test_state_is_found_under_its_released_name(unpack):
    for git_dir, name in recorded("state-folders").items():
        assert frozen.folder_name(Path(git_dir)) == name
    clone = unpack("progress")
    linked = Clone(clone.root.with_name("second"))
    clone.git("worktree", "add", "-q", "--detach", linked.root)
    (clone.state / "worktrees/main").rename(clone.state / "worktrees/linked-second")
    status = linked.data("status")
    assert (status["state_dir"], status["paused"]) == (str(clone.state), ["halving"])


def test_every_verb_keeps_its_flags(clone):
    for command, flags in recorded("flags").items():
        assert set(flags) <= frozen.flags(clone, *command.split()), command


@pytest.mark.lengthy(oldest=True)
@pytest.mark.parametrize("name", recorded("replies"))
def test_every_reply_keeps_its_keys(unpack, name):
    rows = recorded("replies")[name]
    replies = frozen.replay(unpack(name), [row["do"] for row in rows])
    for row in (row for row in rows if "keys" in row):
        reply = next(replies)
        assert reply["ok"] == row["ok"], (row["do"], reply)
        assert set(row["keys"].split()) <= frozen.keys(reply), row["do"]
