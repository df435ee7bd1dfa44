"""Asks the person before a destructive operation, and before a map's shell first runs."""

from rolling.hooks.event import Event
from rolling.hooks.stored import Data, recall
from rolling.maps.shell import runs


def ask(event: Event) -> "Data | None":
    """One prompt carries both reasons, since a yes answers both."""
    reasons = _destructive(event) + _agreement(event)
    return event.decide("ask", "\n".join(reasons)) if reasons else None


def _destructive(event: Event) -> list[str]:
    return [
        f"This repository's map marks `{_shown(shell)}` as destructive: it can delete data."
        for shell in event.map.get("destructive", [])
        if runs(event.commands(), shell)
    ]


def _agreement(event: Event) -> list[str]:
    shells = _about_to_be_agreed(event)
    if not shells:
        return []
    agreed = recall(event.clone.state + "/agreed.json", [])
    if all(shell in agreed for shell in shells):
        return []
    lines = ["Lessons run these commands, from this repository's map, on your machine:"]
    for shell in dict.fromkeys(shells):
        destructive = shell in event.map.get("destructive", [])
        mark = "  (destructive: never run for you)" if destructive else ""
        lines.append(f"  {_shown(shell)}{mark}")
    return [*lines, "If you agree, you are asked again only when they change."]


def _about_to_be_agreed(event: Event) -> list[str]:
    """Running one of these verbs is what records agreement, so every spelling of it asks."""
    calls = [command.operands()[:1] for command in event.commands() if command.name == "rolling"]
    verbs = {verb for call in calls for verb in call} & {"begin", "verify", "seal"}
    if not verbs:
        return []
    fixed = (event.sheet.get("task") or {}).get("commands", {})
    folder, shells = event.map.get("folder"), []
    # `verify` runs what was fixed when the task began. `seal` also agrees to today's map.
    if folder and (verbs != {"verify"} or not fixed):
        shells += event.clone.runnable(folder)
    if verbs != {"begin"}:
        shells += fixed.values()
    return shells


def _shown(shell: str) -> str:
    """A control character could hide part of a command from the person who is asked."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shell)
