"""Shows the person a map's shell, and asks, before it first runs and whenever it changes."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import dumps, read_json
from rolling.learner import hook_state
from rolling.maps import locations
from rolling.system import files


def ask(event: Event) -> None:
    drafting = _about_to_be_tried(event)
    shells = _about_to_be_agreed(event) + drafting
    if not shells or set(shells) <= set(read_json(event.clone.state + "/agreed.json", [])):
        return
    if drafting:
        files.write(f"{event.clone.folder}/{hook_state.SHOWN}", dumps({"commands": shells}))
        event.ask("To find the test command, and in lessons, these may be run on your machine:")
    else:
        event.ask("Lessons run these commands, from this repository's map, on your machine:")
    event.ask(*(f"  {described(event, shell)}" for shell in dict.fromkeys(shells)))
    event.ask("If you agree, you are asked again only when they change.")


def described(event: Event, shell: str) -> str:
    return shell + "  (destructive: never run for you)" * (
        shell in event.map.get("destructive", [])
    )


def _about_to_be_agreed(event: Event) -> list[str]:
    """Running one of these verbs is what records agreement, so every spelling of it asks."""
    verbs = {verb for verb in ("begin", "verify", "seal") if event.calls(verb)}
    if not verbs:
        return []
    task = event.state.exercise if event.state else None
    # `verify` runs what was fixed when the exercise began. `seal` also agrees to today's map.
    fixed = list(task.commands.values()) if task and verbs != {"begin"} else []
    only_those = verbs == {"verify"} and fixed and task and not task.is_ticket
    return fixed if only_those else runnable(event) + fixed


def _about_to_be_tried(event: Event) -> list[str]:
    if not (calls := event.calls("draft")):
        return []
    guesses = read_json(f"{event.clone.state}/map/{locations.PREFLIGHT}", {}).get("guesses", [])
    told = [shell.strip() for words in calls for shell in event.values(words, "--test")]
    return told or runnable(event) + guesses


def runnable(event: Event) -> list[str]:
    # Slow to import, which does not show beside the tests that these verbs run.
    from pathlib import Path

    from rolling.maps import reader

    folder = event.map.get("folder")
    return reader.read(Path(folder)).runnable() if folder else []
