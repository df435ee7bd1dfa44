"""What goes into the learner's record goes in within their sight."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data
from rolling.learner import hook_state
from rolling.shell.globs import covers
from rolling.system import files


def record_edit(event: Event) -> None:
    """A change that the tutor wrote some of is not one that the learner solved."""
    task = event.state.exercise if event.state and not event.state.paused else None
    if not task or task.drafting or not (event.mode or task.is_ticket):
        return
    if (path := event.edited()) and not covers(task.scaffold, path):  # it can only mark a scaffold
        files.append(f"{event.clone.folder}/{hook_state.TUTOR_EDITS}", f"{task.id} {path}\n")


def show_gap(event: Event) -> "Data | None":
    gaps = [gap for words in event.calls("note") for gap in event.values(words, "--gap")]
    said = "".join(c for c in ", ".join(gaps) if c.isprintable())
    line = f"Rolling Start: recorded as a gap: {said}. Ask the tutor to drop it if it is none."
    return {"systemMessage": line} if gaps else None


def ask_to_assist(event: Event) -> None:
    if event.calls("assist"):
        event.ask("The tutor will write this change for you, and it will be recorded as `helped`.")
