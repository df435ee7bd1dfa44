"""What commands write down for hooks, which have no time to run git or read the map.

Hooks import this, so it imports nothing: `dataclasses` would cost more than a whole hook.
Stored data of another shape raises a LookupError or a TypeError.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# These three files are in the worktree's state folder.
FILE = "sheet.json"  # holds a `HookState`
SHOWN = "shown.json"  # the commands in the last prompt for `rolling draft`
TUTOR_EDITS = "tutor-edits"  # a line for each file that the tutor edited, after the task's id

FORMAT = 1


class HookState:
    """What hooks know of the current lesson, which is the last of the open ones."""

    def __init__(self, stored: "dict[str, Any]") -> None:
        if stored["format"] != FORMAT:
            raise LookupError("format")
        self.title: str = stored["title"]
        self.paused: bool = stored["paused"]
        self.root: str = stored.get("root", "")  # of its worktree
        self.reminder: str = stored["card"]
        self.exercise = ExerciseState(stored["task"]) if stored["task"] else None


class ExerciseState:
    """What hooks know of that lesson's exercise or ticket."""

    def __init__(self, stored: "dict[str, Any]") -> None:
        self.id: str = stored["id"]
        self.mode: str = stored["mode"]
        self.drafting: bool = stored["drafting"]
        self.branch: str = stored["branch"]
        self.scope: list[str] = stored["scope"]
        self.scaffold: list[str] = stored["scaffold"]
        self.held: list[str] = stored["held"]
        self.home_branch: str | None = stored["return_ref"]
        self.home_commit: str = stored["return_commit"]
        self.fix: str | None = stored["fix"]
        self.checks: list[str] = stored["checks"]
        # The command lines agreed to at the start.
        self.commands: dict[str, str] = stored["commands"]
        self.is_ticket: bool = stored.get("ticket", False)  # real work, with no answer to hide
        # The tutor is allowed to write the change.
        self.assisted: bool = stored.get("assisted", False)
        self.base: str = stored.get("base", "")
