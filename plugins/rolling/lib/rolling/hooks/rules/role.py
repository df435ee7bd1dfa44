"""Keeps track of which session is the tutor. Only a skill that the learner types changes that."""

import os

from rolling.hooks.event import NON_TUTORING_SKILLS, Event
from rolling.hooks.fast_json import Data, read_text
from rolling.system import files

_TUTORING_SKILLS = ("start", "next", "lesson", "task", "ticket", "done", "cancel")


def claim_role(event: Event) -> "Data | None":
    """Make this session the tutor if a tutoring skill was typed, unless it is a coding session."""
    plugin, _, skill = event.payload["command_name"].partition(":")
    if plugin != "rolling" or skill not in _TUTORING_SKILLS + NON_TUTORING_SKILLS:
        return None
    if event.is_coding_session and event.notes.get("coding") == event.exercise.id:
        return {
            "decision": "block",
            "reason": f"This is your coding session, so type /rolling:{skill} in the tutor's "
            "window. If that has closed, open a new session and type it there first.",
        }
    _record_that_hooks_run(event)
    if event.is_tutor:
        return None
    if skill in _TUTORING_SKILLS:
        _become_tutor(event)
    else:
        event.note(**{skill: True})  # `allow.py` now lets the verb of this name through.
    return None


def save_role(event: Event) -> None:
    """Leave this session's id for the one that `/clear` is about to start in the same process."""
    if event.is_tutor or event.notes:
        files.write(_handover_file(event), event.session)


def restore_role(event: Event) -> None:
    """Take over the role and the notes of the session that `/clear` has just ended."""
    previous_session = read_text(_handover_file(event))
    if not previous_session:
        return
    files.remove(_handover_file(event))
    if event.clone.tutor() == previous_session:
        _become_tutor(event)
        _record_that_hooks_run(event)
    notes = read_text(event.notes_file(previous_session))
    if notes:
        files.write(event.notes_file(event.session), notes)


def _become_tutor(event: Event) -> None:
    files.write(event.clone.folder + "/tutor", event.session)


def _record_that_hooks_run(event: Event) -> None:
    """Write a marker file, from which commands can tell that this session's hooks are working."""
    files.write(event.clone.folder + "/hooks-seen", event.session)


def _handover_file(event: Event) -> str:
    return f"{event.clone.folder}/notes/cleared-{os.environ.get('CLAUDE_PID', '')}"
