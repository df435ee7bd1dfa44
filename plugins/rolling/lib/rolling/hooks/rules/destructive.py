"""Asks the user before an operation that the map marks as destructive."""

from rolling.hooks.event import Event
from rolling.shell.commands import runs


def ask(event: Event) -> None:
    """Add a question for each destructive operation that the call would run."""
    for shell in event.map["destructive"]:
        if runs(event.commands(), shell, event.clone.root):
            event.ask(f"This repository's map marks `{shell}` as destructive: it can delete data.")
