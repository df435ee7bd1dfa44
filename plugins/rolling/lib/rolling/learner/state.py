"""One clone's state folder."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rolling import json_objects
from rolling.errors import Refusal
from rolling.learner import agreed, hook_state
from rolling.system import files, places

FORMAT = 1


class State:
    """Where a clone's state is kept, and which commands the user has agreed to."""

    def __init__(self, git_dir: Path, common_dir: Path) -> None:
        self.folder = Path(places.state_dir(str(common_dir)))
        self.worktree = Path(places.worktree_dir(str(git_dir), str(common_dir)))
        self.profile = self.folder / "profile.md"
        self.detours = self.folder / "detours"
        self.escalations = self.folder / "escalations"
        self.evidence_folder = self.folder / "evidence"
        self.sessions = self.folder / "sessions"
        self.failed_proofs = self.folder / "failed-proofs.jsonl"
        self.stack = self.worktree / "lessons.json"  # the open lessons
        self.tickets = self.folder / "tickets"
        self.checked_tickets = self.worktree / "checked-tickets"  # what `verify` last found
        self.notebook = self.folder / "notebook.md"
        # Hand-typed notebook entries, as first seen.
        self.typed_notes = self.folder / "notebook-typed.md"
        # Entries withheld until their exercises end.
        self.waiting_notes = self.folder / "notebook-waiting.md"
        self._agreed = self.folder / agreed.FILE

    def evidence(self, lesson: str) -> Path:
        return self.evidence_folder / f"{lesson}.md"

    def agree(self, entries: Iterable[str]) -> None:
        """Record that the user has seen these commands of the map, and lets them run."""
        known = self.agreed()
        new = set(entries) - known
        if new:
            files.write(self._agreed, json.dumps(sorted(known | new)))

    def take_shown(self) -> list[str]:
        """Return the commands that a hook's prompt has just shown. Each prompt counts once."""
        file = self.worktree / hook_state.SHOWN
        shown = list(json_objects.read(file).get("commands", ()))
        files.remove(file)
        return shown

    def agreed(self) -> set[str]:
        """Return the entries that `agree` has recorded."""
        try:
            return set(json.loads(self._agreed.read_text()))
        except (FileNotFoundError, ValueError, TypeError):  # Then the user is asked again.
            return set()


def require_known_format(version: Any, file: Path) -> None:
    """Refuse a file whose format is no number, or is newer than this release's."""
    if not str(version).isdecimal():
        raise Refusal(f"{file} gives its format as {version!r}.", f"It should be {FORMAT}.")
    if int(version) > FORMAT:
        raise Refusal(
            f"{file} is in format {version}, from a newer Rolling Start. It was left untouched.",
            "Update with `claude plugin update rolling@rollingstart`.",
        )
