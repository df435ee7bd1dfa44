"""No secret reaches git, the state, a reply or an export. These are made up as the tests run."""

import json

import pytest
from frozen import state_of
from hooked import Window
from tiny import FIXED, begun, branch_of, changed, quick, refused, stored_lesson

TOKEN = "ghp_" + "x" * 36
PASSWORD = "madeUp" + "Passw0rd"
# Nothing about this line says that it is secret but the file that it is in.
SETTING = "GREETING=" + "for-my-eyes\n"


def in_git(clone, text):
    """Whether any object holds it, even one that no ref leads to."""
    return text.strip() in clone.git("cat-file", "--batch-all-objects", "--batch")


def stored(clone):
    return "".join(file.read_text() for file in state_of(clone).rglob("*") if file.is_file())


def leaked(*texts):
    return [secret for secret in (TOKEN, PASSWORD, SETTING.strip()) if secret in "".join(texts)]


def test_what_is_typed_or_written_is_masked_wherever_it_goes(clone, tmp_path):
    quick(clone).rolling("begin", "--mode", "direct")
    coder = Window(clone, "coder")
    coder.send("UserPromptSubmit", prompt="a " * 990 + TOKEN + " b" * 2000)
    command = f"DATABASE_URL=postgres://app:{PASSWORD}@localhost/app sh check.sh"
    coder.send("PostToolUse", tool_name="Bash", tool_input={"command": command})
    coder.send("Stop", last_assistant_message=f"The password is {PASSWORD}.")
    clone.write({"calc.py": f'{FIXED}TOKEN = "{TOKEN}"\n'})
    clone.rolling("note", f"They pasted {TOKEN}")
    clone.rolling("profile", "--course", "All", "--why", f"My password is {PASSWORD}")
    clone.rolling("escalate", f"Is {TOKEN} right?")
    replies = [clone.rolling("diff"), clone.rolling("diff", "--json"), clone.rolling("turns")]
    assert 'TOKEN = "[masked]"' in replies[0] and "app:[masked]@localhost" in replies[2]
    assert leaked(*replies, stored(clone)) == []
    assert "ghp_" not in coder.log()[0]["text"]
    assert TOKEN in clone.read("calc.py")


def test_what_an_earlier_release_stored_is_masked_as_it_is_read(clone, tmp_path):
    quick(clone).rolling("begin", "--mode", "direct")
    stamp = {"t": 1, "task": stored_lesson(clone)["exercise"]["id"]}
    log = [
        {**stamp, "kind": "prompt", "text": TOKEN},
        {**stamp, "kind": "command", "command": "pytest | tail", "ok": True, "check": True},
    ]
    profile = f"---\nformat: 1\ndestination:\n  core: deep\n---\n## Why\n> {TOKEN}\n"
    files = {
        "sessions/old.log": "".join(json.dumps(line) + "\n" for line in log),
        "evidence/doubling.md": f"\n## 2026-01-01 10:00:00 note\n> {TOKEN}\n",
        "escalations/old.md": f"---\nlesson: doubling\n---\n{TOKEN}\n",
        "failed-proofs.jsonl": json.dumps({"reason": f'said:\npassword="{PASSWORD}"'}) + "\n",
        "profile.md": profile,
    }
    type(clone)(state_of(clone)).write(files)
    (turn,) = clone.data("turns")["turns"]
    assert (turn["prompt"], turn["checks_ran"], turn["last_check"]) == ("[masked]", True, None)
    clone.rolling("export", tmp_path / "all.out")
    clone.rolling("export", "--for-author", tmp_path / "author.out")
    clone.rolling("status", "--html", tmp_path / "page.out")
    assert leaked(*(file.read_text() for file in tmp_path.glob("*.out"))) == []
    exported = json.loads((tmp_path / "author.out").read_text())["files"]
    assert json.loads(exported["failed-proofs.jsonl"]) == {"reason": 'said:\npassword="[masked]"'}
    clone.rolling("import", tmp_path / "all.out")
    for name in ("evidence/doubling.md", "failed-proofs.jsonl"):
        assert (state_of(clone) / name).read_text() == files[name]


def test_new_secret_files_stay_in_the_tree_and_out_of_git(clone):
    branch = begun(clone)
    secrets = {".env": SETTING, "web/.npmrc": f"//host/:_authToken={PASSWORD}\n"}
    clone.write({**secrets, ".env.example": "GREETING=\n", "calc.py": FIXED})
    diff = clone.data("diff")
    assert diff["files"] == [".env.example", "calc.py"]
    clone.rolling("escalate", "Why?")
    assert clone.data("verify")["passed"]
    (notice,) = clone.data("close")["notices"]
    for name, content in secrets.items():
        assert name in notice and name in diff["message"]
        assert clone.read(name) == content and not in_git(clone, content)
    assert clone.git("show", f"{branch}:.env.example") == "GREETING="
    assert leaked(diff["message"], stored(clone)) == []


@pytest.mark.parametrize("at_home", ["PORT=1\n", "PORT=2\n", None])
@pytest.mark.lengthy
def test_an_edit_to_a_tracked_secret_file_follows_its_owner(clone, at_home):
    name = "secrets.txt"  # Old code is given today's `.env`, so that would be alike on both sides.
    quick(clone, before={name: "PORT=1\n"}, later={name: at_home}, start="then")
    branch = clone.data("begin")["branch"]
    assert clone.read(name) == "PORT=1\n"
    clone.write({name: SETTING, "calc.py": FIXED})
    assert clone.data("verify")["passed"]
    for verb, place in (("pause", "main"), ("resume", branch), ("close", "main")):
        assert name in clone.data(verb)["notices"][0]
        assert (branch_of(clone), clone.read(name)) == (place, SETTING)
    assert changed(clone) == [f" M {name}" if at_home else f"?? {name}"]
    assert not in_git(clone, SETTING)


@pytest.mark.lengthy
def test_an_edit_from_home_outlasts_a_proof_on_a_tree_with_another_version(clone):
    quick(clone, before={".env": "PORT=1\n"}, later={".env": "PORT=2\n"}, start="then")
    clone.write({".env": SETTING})
    for verb in ("begin", "restart", "cancel"):
        clone.rolling(verb)
        assert (clone.read(".env"), changed(clone)) == (SETTING, [" M .env"])
    assert not in_git(clone, SETTING)


@pytest.mark.lengthy
def test_neither_a_draft_nor_a_ticket_takes_in_a_secret_file(clone):
    quick(clone).rolling("begin", "--seam")
    clone.write({"deploy.env": SETTING, "calc.py": "drafted"})
    assert "deploy.env" in clone.data("cancel")["notices"][0]
    clone.rolling("ticket", "--title", "Triple", "Make it triple.")
    clone.write({".env.local": SETTING, "calc.py": "mine"})
    diff = clone.data("diff")
    assert diff["files"] == ["calc.py"] and ".env.local" in diff["message"]
    assert clone.read("deploy.env") == SETTING and not in_git(clone, SETTING)


def test_parking_leaves_a_secret_file_where_it_is(clone):
    quick(clone, before={".env": "PORT=1\n"})
    clone.write({".env": "PORT=2\n"})
    clone.git("add", ".env")
    clone.write({".env": SETTING, "README": "Mine\n"})
    assert ".env" in refused(clone, "begin", "--park")
    clone.git("restore", "--staged", ".env")
    clone.rolling("begin", "--park")
    assert changed(clone) == [" M .env"]
    clone.rolling("cancel")
    assert (clone.read(".env"), clone.read("README")) == (SETTING, "Mine\n")
    assert not in_git(clone, SETTING)


def test_a_secret_file_that_they_staged_is_committed_and_never_quoted(clone):
    branch = begun(clone)
    clone.write({".env": SETTING})
    clone.git("add", ".env")
    clone.write({".env": f"{SETTING}LATER=unstaged\n"})
    diff = clone.data("diff")
    assert diff["files"] == [".env"] and leaked(diff["message"]) == []
    clone.rolling("close")
    assert clone.git("show", f"{branch}:.env") == SETTING.strip()
    assert "LATER" in clone.read(".env") and not in_git(clone, "LATER=unstaged")


def test_a_fix_that_changed_a_secret_file_is_revealed_without_it(clone):
    quick(clone, before={".env": "PORT=1\n"}, fix={".env": SETTING}, start="then").rolling("begin")
    revealed = clone.rolling("reveal")
    assert "n * 2" in revealed and leaked(revealed) == []
