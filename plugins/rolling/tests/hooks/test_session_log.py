"""What is logged of a coding session."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hooked import Window, lines, mapped, open_task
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
        ("command", "cd shop && python -m pytest --no-such-option", False, True, "failed"),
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


def result_of(window, command, event="PostToolUse", given=(), **response):
    call = {"tool_input": {"command": command, **dict(given)}, "tool_response": response}
    window.send(event, in_process=True, tool_name="Bash", **call)
    entry = window.log()[-1]
    assert entry["ok"] is {"passed": True, "failed": False, "unknown": None}[entry["result"]]
    return entry["result"]


def test_checks_pass_only_by_their_own_exit_status(coder):
    own = lines("""
        pytest -q 2>&1
        cd shop && CI=1 timeout 60 pytest > /dev/null && echo fine
        git status | head; pytest;
        cd shop || exit 1⏎pytest &&⏎ echo fine⏎
        (cd shop && pytest)
        set -o pipefail; pytest | tail -3
        bash -c 'cd shop && pytest'
    """)
    hidden = lines("""
        pytest 2>&1 | tail -3
        pytest |& tee out.txt
        pytest; echo done
        pytest⏎echo $?
        pytest || true
        true || pytest
        pytest &
        nohup pytest > out.txt 2>&1 & wait
        (pytest) | cat
        (pytest; true) && echo fine
        ! pytest
        if pytest; then echo fine; fi
        for n in 1 2; do pytest; done
        echo "$(pytest)"
        sh -c 'pytest | tail'
        pytest a.py; pytest b.py
        set -o pipefail; set +o pipefail; pytest | tail
        pytest --collect-only
    """)
    assert [line for line in own if result_of(coder, line) != "passed"] == []
    assert [line for line in hidden if result_of(coder, line) != "unknown"] == []
    assert result_of(coder, "pytest | grep FAILED", "PostToolUseFailure") == "unknown"


def test_a_result_takes_in_what_else_the_hook_was_told(coder):
    for output in ("FAILED (failures=1)", "== 1 failed, 2 passed in 1s ==", "--- FAIL: TestTax"):
        assert result_of(coder, "pytest | tail", stdout=f"...\n{output}") == "failed"
    assert result_of(coder, "pytest | tail", stdout="3 passed, 0 failed") == "unknown"
    assert result_of(coder, "make test", stderr="FAILED (failures=1)") == "unknown"
    assert result_of(coder, "make test", stderr="Ran 0 tests in 0.000s") == "unknown"
    assert result_of(coder, "pytest", given={"run_in_background": True}) == "unknown"
    assert result_of(coder, "pytest", backgroundTaskId="b1") == "unknown"
    assert result_of(coder, "pytest", interrupted=True) == "unknown"
    assert result_of(coder, "pytest && grep a b", returnCodeInterpretation="None") == "unknown"
    open_task(coder.clone, mode="direct", checks=["./prepare && mvn -q test"])
    results = [result_of(coder, line) for line in ("./prepare", "mvn compile", "mvn test")]
    assert results == ["unknown", "unknown", "passed"]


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
