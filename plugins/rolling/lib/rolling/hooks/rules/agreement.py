"""Shows the person a map's shell, and asks, before it first runs and whenever it changes."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import read_json


def ask(event: Event) -> None:
    shells = _about_to_be_agreed(event)
    if not shells or set(shells) <= set(read_json(event.clone.state + "/agreed.json", [])):
        return
    event.ask("Lessons run these commands, from this repository's map, on your machine:")
    for shell in dict.fromkeys(shells):
        destructive = shell in event.map.get("destructive", [])
        event.ask(f"  {shell}{'  (destructive: never run for you)' * destructive}")
    event.ask("If you agree, you are asked again only when they change.")


def _about_to_be_agreed(event: Event) -> list[str]:
    """Running one of these verbs is what records agreement, so every spelling of it asks."""
    calls = [command.operands()[:1] for command in event.commands() if command.name == "rolling"]
    verbs = {verb for call in calls for verb in call} & {"begin", "verify", "seal"}
    if not verbs:
        return []
    fixed = event.exercise.commands if event.state and event.state.exercise else {}
    folder, shells = event.map.get("folder"), []
    # `verify` runs what was fixed when the exercise began. `seal` also agrees to today's map.
    if folder and (verbs != {"verify"} or not fixed):
        # Slow to import, which does not show beside the tests that these verbs run.
        from pathlib import Path

        from rolling.maps import reader

        shells += reader.read(Path(folder)).runnable()
    if verbs != {"begin"}:
        shells += fixed.values()
    return shells
