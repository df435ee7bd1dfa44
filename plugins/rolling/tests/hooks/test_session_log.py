"""What is logged of a coding session."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hooked import Window, mapped, open_task
from support import Clone


@pytest.fixture
def coder(clone):
    _, other = mapped(clone)
    open_task(clone, mode="direct")
    return other


def run(window, command):
    """Run a command for real, and report it as Claude Code would."""
    started = time.time()
    done = subprocess.run(["sh", "-c", command], cwd=window.clone.root, capture_output=True)
    window.send(
        "PostToolUseFailure" if done.returncode else "PostToolUse",
        tool_name="Bash",
        tool_input={"command": command},
        tool_response={"stdout": done.stdout.decode()},
        duration_ms=(time.time() - started) * 1000,
    )


def told(window):
    return [tuple(entry.values())[2:] for entry in window.log()]


def test_a_turn_is_logged_without_contents_or_output(coder):
    coder.send("UserPromptSubmit", prompt="Fix the tax\nplease")
    edit = {"file_path": str(coder.clone.root / "shop/cart.py"), "new_string": "SECRET"}
    coder.send("PostToolUse", cwd="docs", tool_name="Edit", tool_input=edit)
    coder.send("PostToolUse", tool_name="Write", tool_input={"file_path": "/elsewhere/a"})
    run(coder, "cat > shop/new.py <<'EOF'\nSECRET\nEOF")
    run(coder, "echo 'SECRET' >> docs/notes.md")
    run(coder, "grep 'SEC' docs/notes.md")
    run(coder, "cd shop && python -m pytest --no-such-option")
    coder.send("Stop", last_assistant_message="Done.")
    assert told(coder) == [
        ("prompt", "Fix the tax\nplease"),
        ("edit", "shop/cart.py", "tool"),
        ("edit", "shop/new.py", "shell"),
        ("command", "cat > shop/new.py <<'EOF'\nEOF", True, False),
        ("edit", "docs/notes.md", "shell"),
        ("command", "echo '…' >> docs/notes.md", True, False),
        ("command", "grep 'SEC' docs/notes.md", True, False),
        ("command", "cd shop && python -m pytest --no-such-option", False, True),
        ("reply", "Done."),
    ]
    assert {entry["task"] for entry in coder.log()} == {"t1"}


def test_only_files_that_changed_count_as_shell_edits(coder):
    time.sleep(1.1)  # the clone's own files must be older than the commands
    run(coder, "false && touch docs/notes.md")
    run(coder, "find shop -name 'tax.py' -exec touch {} +")
    run(coder, "rm docs/notes.md; touch a.cache; rm a.cache")
    assert [entry[1] for entry in told(coder) if entry[0] == "edit"] == [
        "shop/billing/tax.py",
        "docs/notes.md",
    ]


def test_a_check_counts_whatever_its_options(coder):
    open_task(coder.clone, mode="direct", checks=["pnpm -F web unit --silent", "make -s lint"])
    checks = ["pnpm unit a.ts", "cd web && npx vitest run", "pnpm check", "make lint", "go test ."]
    others = ["pnpm install", "make seed", "test -f a", "grep pytest a", "echo test"]
    for command in checks + others:
        coder.send("PostToolUse", tool_name="Bash", tool_input={"command": command})
    assert [entry["command"] for entry in coder.log() if entry["check"]] == checks


def test_what_is_not_logged(coder, clone, tmp_path):
    clone.git("worktree", "add", "-q", tmp_path / "second")
    tutor, away = Window(clone, "tutor"), Window(Clone(tmp_path / "second"), "away")
    for window in (tutor, away):
        window.send("UserPromptSubmit", prompt="Hello")
    for prompt in ("/rolling:status", "<task-notification>\nA turn\n</task-notification>"):
        coder.send("UserPromptSubmit", prompt=prompt)
        coder.send("Stop", last_assistant_message="About the lesson")
    for change in ({"mode": "write"}, {"mode": "direct", "paused": True}):
        open_task(clone, **change)
        coder.send("UserPromptSubmit", prompt="Hello")
        assert coder.bash("git log --all") is None
    assert tutor.log() == away.log() == coder.log() == []


def test_lines_are_bounded_and_never_torn(coder):
    def reply(number):
        return coder.send("Stop", last_assistant_message=f"{number} " + "é" * 100_000)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(reply, range(32))) == [{}] * 32
    assert sorted(int(entry["text"].split()[0]) for entry in coder.log()) == list(range(32))
    assert {len(entry["text"]) for entry in coder.log()} == {4000}
