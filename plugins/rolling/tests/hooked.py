"""A small mapped clone, and sessions that send Claude Code's payloads to the real hook."""

import json
import os
from pathlib import Path

from rolling.hooks.main import respond
from rolling.system import files, places

MAP = """---
name: Shop
commands:
  test: python3 -m pytest
operations:
  reset: make db-reset
destructive: [reset]
---
## Regions
- **billing**: tax.
## Suggested courses
### Generalist
1. billing, working
"""
LESSON = "---\ntitle: Tax\nregion: billing\ndepth: working\n---\nTax.\n## Rubric\nRound once.\n"
TAX = "def tax(amount):\n    return amount\n"
FILES = {
    ".rolling/map.md": MAP,
    ".rolling/lessons/tax.md": LESSON,
    ".rolling/tasks/round.md": "---\nlesson: tax\nfix: abc1234\nsetup: reset\n---\n",
    ".gitignore": "*.cache\n__pycache__/\n",
    "shop/billing/tax.py": TAX,
    "shop/cart.py": "ITEMS = []\n",
    "docs/notes.md": "Notes\n",
}
FIX = "3f9c2ab" + "0" * 33


def folder_of(clone):
    """Return the folder in which the state of this worktree is kept."""
    printed = clone.git("rev-parse", "--git-dir", "--git-common-dir")
    git_dir, common_dir = [os.path.realpath(clone.root / line) for line in printed.split("\n")]
    return Path(places.worktree_dir(git_dir, common_dir))


def open_task(clone, paused=False, **changes):
    """Write the sheet from which the hooks learn that a task is open."""
    task = {
        "id": "t1",
        "mode": "write",
        "drafting": False,
        "branch": clone.git("branch", "--show-current"),
        "scope": ["shop/billing"],
        "scaffold": [],
        "held": ["tests/test_held.py"],
        "return_ref": "main",
        "return_commit": "77aa11b" + "0" * 33,
        "fix": FIX,
        "checks": ["python3 -m pytest"],
        "commands": {"test": "python3 -m pytest", "reset": "make db-reset"},
        **changes,
    }
    lesson = {"lesson": "tax", "title": "Tax", "paused": paused, "card": "The reminder"}
    files.write(folder_of(clone) / "sheet.json", json.dumps({"format": 1, **lesson, "task": task}))


class Window:
    """One session of Claude Code, which sends events to the hook."""

    def __init__(self, clone, session, **env):
        self.clone = clone
        self.session = session
        self.env = env

    def send(self, event, cwd="", in_process=False, **fields):
        where = str(self.clone.root / cwd)
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": where, **fields}
        if in_process:
            return respond(payload)
        env = {"CLAUDE_PROJECT_DIR": str(self.clone.root), "CLAUDE_CODE_SESSION_ID": self.session}
        out = self.clone.run("rolling-hook", stdin=json.dumps(payload), env={**env, **self.env})
        return json.loads(out or "{}")

    def type(self, skill):
        self.send("UserPromptSubmit", prompt=f"/rolling:{skill}")
        return self.send("UserPromptExpansion", command_name=f"rolling:{skill}")

    def call(self, tool, extra=(), **given):
        """Return the decision on a tool call, or None, and keep its reason in `reason`."""
        answer = self.send("PreToolUse", tool_name=tool, tool_input=given, **dict(extra))
        assert "systemMessage" not in answer, answer
        decided = answer.get("hookSpecificOutput", {})
        self.reason = decided.get("permissionDecisionReason")
        return decided.get("permissionDecision")

    def bash(self, command, **extra):
        return self.call("Bash", extra, command=command)

    def write(self, path, content="x", **extra):
        return self.call("Write", extra, file_path=str(self.clone.root / path), content=content)

    def misjudged(self, commands, decision):
        """Return the commands that do not get this decision."""
        wrong = []
        for row, command in enumerate(commands):
            # Only the first goes through the executable, since each process costs time.
            if self.bash(command, in_process=row > 0) != decision:
                wrong.append(command)
        return wrong

    def log(self):
        path = folder_of(self.clone).parents[1] / "sessions" / f"{self.session}.log"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def mapped(clone):
    """Give the clone a map, and return its tutor's session and another."""
    clone.commit("Open the shop", FILES)
    tutor = Window(clone, "tutor")
    assert tutor.type("next") == {}
    return tutor, Window(clone, "other")


def lines(table):
    """Return a table's commands. It has one a line, and ⏎ stands for a line break."""
    return [line.strip().replace("⏎", "\n") for line in table.strip().split("\n")]
