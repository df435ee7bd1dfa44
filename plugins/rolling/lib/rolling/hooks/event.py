"""One call from Claude Code, with the state that the rules read."""

import os

from rolling.hooks.clone import Clone
from rolling.hooks.stored import Data, dumps, recall
from rolling.learner import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rolling.maps.shell import Command

EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
VISITING = ("status", "escalate")  # skills that can be typed without becoming the tutor


class Event:
    def __init__(self, payload: Data, clone: Clone, map_facts: Data) -> None:
        self.payload, self.clone, self.map = payload, clone, map_facts
        self.name: str = payload["hook_event_name"]
        self.session: str = os.path.basename(payload["session_id"])
        self.cwd: str = payload["cwd"]
        self.tool: str = payload.get("tool_name", "")
        self.input: Data = payload.get("tool_input", {})
        self.shell: str = self.input.get("command", "") if self.tool in ("Bash", "Monitor") else ""
        self.is_tutor = clone.tutor() == self.session
        self.faults: list[str] = [map_facts["fault"]] if map_facts.get("fault") else []
        self.sheet = self._sheet()
        self.task: Data = {} if self.sheet.get("paused") else self.sheet.get("task") or {}
        self.off_branch = bool(self.task) and not clone.is_on(self.task["branch"])
        if self.off_branch:
            self.task = {}
        self.watched = self.task.get("mode") == "direct" and not self.is_tutor
        agent = payload.get("agent_type")
        self.drafter = bool(self.task.get("drafting")) and agent == "rolling:drafter"
        self.notes: Data = recall(self.notes_file(self.session), {})
        self._commands: list[Command] | None = None

    def _sheet(self) -> Data:
        """What the toolkit last wrote down about the open lesson."""
        path = self.clone.folder + "/sheet.json"
        exists = os.path.exists(path)
        sheet: Data = recall(path, {})
        task = sheet.get("task") or {"branch": ""}
        if sheet.get("format") == 1 and isinstance(task, dict) and "branch" in task:
            return sheet
        if exists and os.path.exists(path):  # or else the lesson closed just now
            self.faults.append(f"{path} is damaged, or from another version")
        return {}

    def notes_file(self, session: str) -> str:
        return f"{self.clone.folder}/notes/{session}.json"

    def note(self, **changes: object) -> None:
        """Remember something about this session."""
        if any(self.notes.get(key) != value for key, value in changes.items()):
            self.notes.update(changes)
            files.write(self.notes_file(self.session), dumps(self.notes))

    def commands(self) -> "list[Command]":
        """The simple commands that this call would run."""
        if self._commands is None:
            from rolling.maps.shell import commands

            self._commands = commands(self.shell, self.cwd)
        return self._commands

    def file(self) -> str:
        """The path that a file tool was given."""
        given = self.input.get("file_path") or self.input.get("notebook_path") or ""
        return os.path.join(self.cwd, os.path.expanduser(given or self.input.get("path") or ""))

    def edited(self) -> "str | None":
        """That file as git names it, once links are followed. None if it is outside the tree."""
        return self.clone.relative(os.path.realpath(self.file()))

    def output(self, **fields: str) -> Data:
        return {"hookSpecificOutput": {"hookEventName": self.name, **fields}}

    def decide(self, decision: str, reason: str) -> Data:
        return self.output(permissionDecision=decision, permissionDecisionReason=reason)
