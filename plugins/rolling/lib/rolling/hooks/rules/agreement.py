"""Shows the person a map's shell with its steps, and asks, before it runs and when it changes."""

from rolling.hooks.event import Event
from rolling.hooks.fast_json import dumps, read_json
from rolling.learner import agreed, hook_state
from rolling.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rolling.maps.model import Map


def ask(event: Event) -> None:
    drafting = _about_to_be_tried(event)
    shells = list(dict.fromkeys(_about_to_be_agreed(event) + drafting))
    if not shells:
        return
    entries = read_json(f"{event.clone.state}/{agreed.FILE}", [])
    if not agreed.missing(event.clone.root, shells, entries, _is_at_home(event)):
        return
    if drafting:
        files.write(f"{event.clone.folder}/{hook_state.SHOWN}", dumps({"commands": shells}))
        event.ask("To try the test command, and in lessons, these may be run on your machine:")
    else:
        event.ask("Lessons run these commands, from this repository's map, on your machine:")
    for shell in shells:
        event.ask(*described(event, shell))
    event.ask(left_out(event))
    event.ask("If you agree, you are asked again only when they change.")


def described(event: Event, shell: str) -> list[str]:
    return agreed.described(event.clone.root, shell, event.map.get("destructive", []))


def left_out(event: Event) -> str:
    map_ = _map(event)
    return agreed.left_out(map_.never_run if map_ else None)


def runnable(event: Event) -> list[str]:
    map_ = _map(event)
    return map_.runnable() if map_ else []


def _is_at_home(event: Event) -> bool:
    task = event.state.exercise if event.state else None
    return not task or task.is_ticket or not event.clone.is_on(task.branch)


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
    calls = event.calls("draft")
    if not calls:
        return []
    told = [shell.strip() for words in calls for shell in event.values(words, "--test")]
    return told or runnable(event)


def _map(event: Event) -> "Map | None":
    # Slow to import, which does not show beside the tests that these verbs run.
    from pathlib import Path

    from rolling.maps import reader

    folder = event.map.get("folder")
    return reader.read(Path(folder)) if folder else None
