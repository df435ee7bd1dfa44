"""Which session is the tutor. Only the learner's typing decides."""

import os

from rolling.hooks.event import VISITING, Event
from rolling.hooks.fast_json import Data, read_text
from rolling.system import files

TUTORING = ("start", "next", "lesson", "task", "ticket", "done", "cancel")


def claim_role(event: Event) -> "Data | None":
    """The learner typed one of the plugin's skills."""
    plugin, _, skill = event.payload["command_name"].partition(":")
    if plugin != "rolling" or skill not in TUTORING + VISITING:
        return None
    if event.watched and event.notes.get("coding") == event.exercise.id:
        return {
            "decision": "block",
            "reason": f"This is your coding session, so type /rolling:{skill} in the tutor's "
            "window. If that has closed, open a new session and type it there first.",
        }
    files.write(event.clone.folder + "/hooks-seen", event.session)
    if event.is_tutor:
        return None
    if skill in TUTORING:
        files.write(event.clone.folder + "/tutor", event.session)
    else:
        event.note(**{skill: True})
    return None


def save_role(event: Event) -> None:
    """`/clear` ends this session and starts another in the same process."""
    if event.is_tutor or event.notes:
        files.write(_handover(event), event.session)


def restore_role(event: Event) -> None:
    before = read_text(_handover(event))
    if not before:
        return
    files.remove(_handover(event))
    if event.clone.tutor() == before:
        files.write(event.clone.folder + "/tutor", event.session)
        files.write(event.clone.folder + "/hooks-seen", event.session)
    if notes := read_text(event.notes_file(before)):
        files.write(event.notes_file(event.session), notes)


def _handover(event: Event) -> str:
    return f"{event.clone.folder}/notes/cleared-{os.environ.get('CLAUDE_PID', '')}"
