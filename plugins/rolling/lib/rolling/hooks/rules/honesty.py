"""Records when the tutor helps, and shows the learner what is recorded about them."""

from rolling.hooks.event import Event, option_values
from rolling.hooks.fast_json import Data
from rolling.learner import hook_state
from rolling.shell.globs import covers
from rolling.system import files


def record_edit(event: Event) -> None:
    """Record a file that the tutor edited, since the learner then did not solve it alone."""
    exercise = event.unpaused_exercise()
    if not exercise or exercise.drafting:
        return
    if not event.mode and not exercise.is_ticket:  # A ticket's work may be on any branch.
        return
    path = event.edited()
    # In a scaffold file the tutor can only add marker comments, which does not count as help.
    if path and not covers(exercise.scaffold, path):
        files.append(f"{event.clone.folder}/{hook_state.TUTOR_EDITS}", f"{exercise.id} {path}\n")


def show_gap(event: Event) -> "Data | None":
    """Show the learner each gap in their knowledge that the tutor has just recorded."""
    gaps = []
    for words in event.calls("note"):
        gaps += option_values(words, "--gap")
    if not gaps:
        return None
    listed = "".join(char for char in ", ".join(gaps) if char.isprintable())
    line = f"Rolling Start: recorded as a gap: {listed}. Ask the tutor to drop it if it is none."
    return {"systemMessage": line}


def ask_to_assist(event: Event) -> None:
    """Ask the learner before the tutor takes over writing the change."""
    if event.calls("assist"):
        event.ask("The tutor will write this change for you, and it will be recorded as `helped`.")
