"""Showing the user what the map's commands expand to, and recording that they may run."""

from __future__ import annotations

from collections.abc import Iterable

from rolling.cli.boundary import progress
from rolling.errors import Refusal
from rolling.exercises.branches import branch
from rolling.learner import agreed
from rolling.maps.model import Map
from rolling.text import as_code
from rolling.tutor.workspace import Workspace


def agree(workspace: Workspace, shells: Iterable[str]) -> None:
    """Show the commands that have not been agreed to, and record the agreement.

    Whoever gets this far has answered the hook's prompt, or has typed the verb in a terminal.
    """
    unagreed = not_agreed(workspace, shells)
    if not unagreed:
        return
    irreplaceable = [shell for shell in unagreed if shell in workspace.replacements.irreplaceable]
    if irreplaceable:
        raise Refusal(
            f"This exercise was proven with {as_code(irreplaceable)}, which is not the project's "
            "own test command, and the map has none that can take its place. Nothing was run.",
            "Your work is safe. Run `rolling pause`, `rolling draft --test COMMAND` and "
            "`rolling resume`, or exchange the exercise with `rolling begin --another`.",
        )
    show(workspace, _map_or_empty(workspace), unagreed)
    # A command that was replaced just now cannot have been in the hook's prompt.
    if workspace.replacements.notices:
        raise Refusal(
            f"Nothing was run, since {as_code(unagreed)} has yet to be agreed to.",
            "Run this again to agree to it, or give your own with `rolling draft --test COMMAND`.",
        )
    record(workspace, unagreed)


def not_agreed(workspace: Workspace, shells: Iterable[str]) -> list[str]:
    """Return the commands that are new, or have changed since the user agreed to them."""
    at_home = not branch.is_ours(workspace.repo.branch() or "")
    entries = workspace.state.agreed() - workspace.replacements.irreplaceable
    return agreed.missing(str(workspace.repo.root), shells, entries, at_home)


def show(workspace: Workspace, map_: Map, shells: Iterable[str]) -> None:
    """Print the commands with their steps on standard error, before any of them runs."""
    progress("These commands may be run on your machine:")
    for shell in shells:
        for line in agreed.described(str(workspace.repo.root), shell, map_.destructive_shells):
            progress(_printable(line))
    progress(agreed.RECORDED)
    progress(_printable(agreed.never_run_sentence(map_.never_run)))


def record(workspace: Workspace, shells: list[str]) -> None:
    """Store the user's agreement to these commands and to the scripts that they run."""
    entries = [agreed.entry(str(workspace.repo.root), shell) for shell in shells]
    workspace.state.agree([*shells, *entries])


def _map_or_empty(workspace: Workspace) -> Map:
    """Return the map, or an empty one, so that work can be checked if the map is broken or gone."""
    try:
        return workspace.catalog.map
    except Refusal:
        return Map(workspace.repo.root, "")


def _printable(line: str) -> str:
    """Spell out control characters, which could hide part of a command in a terminal."""
    return "".join(char if char.isprintable() else ascii(char).strip("'") for char in line)
