"""Tells the person, once, when their coding session is not where the direct task is."""

import shlex

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data


def tell(event: Event) -> "Data | None":
    state = event.elsewhere or event.state
    task = state.exercise if state else None
    if not state or not task or task.mode != "direct" or event.notes.get("placed") == task.id:
        return None
    if event.payload["prompt"].lstrip().startswith("/rolling:"):
        return None
    if event.watched:
        said = (
            "This worktree began from the exercise, so this session is logged for the tutor. The "
            f"checks run in {state.root}: when you are done, commit here and `git merge` there."
        )
    elif event.elsewhere:
        said = (
            f"A direct task is open in another worktree, so this session is not logged and its "
            f"edits are not checked. If it is for that task, start it there instead: "
            f"`cd {shlex.quote(state.root)} && claude`. In the desktop app, open that folder "
            "with no new worktree."
        )
    elif task.is_ticket:
        said = (
            "Your ticket was on another branch, so this session is not logged. If this branch is "
            "for the ticket, type /rolling:next in the tutor's window."
        )
    else:
        return None
    event.note(placed=task.id)
    return {"systemMessage": f"Rolling Start: {said}"}
