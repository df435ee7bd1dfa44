"""Faults of the state and of the session are named."""

from pathlib import Path

import pytest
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
        assert all(check["ok"] is not False for check in checks[:-1])
        return checks[-1]["ok"]

    folder = Path(history(clone).data("status")["state_dir"])
    (folder / "worktrees/main/hooks-seen").write_text("one")
    assert (hooks("one"), hooks("two"), hooks("")) == (True, False, None)
    warning = "hooks are not running"
    assert warning in clone.rolling("context", "next", env={"CLAUDE_CODE_SESSION_ID": "two"})
    assert warning not in clone.rolling("context", "next", env={"CLAUDE_CODE_SESSION_ID": "one"})


@pytest.mark.parametrize(
    ("says", "ok"),
    [("2.1.99 (Claude Code)", False), ("2.10.0 (Claude Code)", True), ("v22.1.0", None)],
)
def test_doctor_checks_the_claude_code_that_runs_it(clone, tmp_path, says, ok):
    (program := tmp_path / "host").write_text(f"#!/bin/sh\necho '{says}'\n")
    program.chmod(0o755)
    checks = clone.data("doctor", env={"CLAUDE_CODE_EXECPATH": str(program)}, code=None)["checks"]
    assert [check["ok"] for check in checks if check["name"] == "claude code"] == [ok]
