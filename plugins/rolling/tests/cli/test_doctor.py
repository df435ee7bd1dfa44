"""Faults of the state and of the session are named."""

from pathlib import Path

from tiny import (
    history,
)


def test_a_damaged_list_of_lessons_is_explained(clone):
    folder = Path(history(clone).data("status")["state_dir"])
    (folder / "worktrees/main/lessons.json").write_text("{")
    assert "Delete that file" in clone.rolling("status", code=1)
    checks = clone.data("doctor", code=1)["checks"]
    assert [check["name"] for check in checks if check["ok"] is False] == ["state"]


def test_doctor_knows_whether_hooks_ran_in_this_session(clone):
    def hooks(session):
        checks = clone.data("doctor", env={"CLAUDE_CODE_SESSION_ID": session}, code=None)["checks"]
        assert all(check["ok"] for check in checks[:-1])
        return checks[-1]["ok"]

    folder = Path(history(clone).data("status")["state_dir"])
    (folder / "worktrees/main/hooks-seen").write_text("one")
    assert (hooks("one"), hooks("two"), hooks("")) == (True, False, None)
    warning = "hooks are not running"
    assert warning in clone.rolling("context", "next", env={"CLAUDE_CODE_SESSION_ID": "two"})
    assert warning not in clone.rolling("context", "next", env={"CLAUDE_CODE_SESSION_ID": "one"})
