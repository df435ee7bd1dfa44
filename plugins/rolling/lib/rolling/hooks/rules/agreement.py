"""Asks the user to agree to a map's commands, before they first run and when they change."""

from rolling.hooks.event import Event, option_values
from rolling.hooks.fast_json import Data, dumps, read_json
from rolling.learner import agreed, hook_state
from rolling.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rolling.maps.model import Map

_AGREEING_VERBS = ("begin", "verify", "seal", "trace")


def deny_unseen(event: Event) -> "Data | None":
    """Deny a line that may find a new command and then run it, since no prompt could show it."""
    verbs = [command.verb() for command in event.commands() if command.name == "rolling"]
    guessing_verb = ""
    for verb in verbs:
        if guessing_verb and verb in ("draft", *_AGREEING_VERBS):
            return event.decide(
                "deny",
                f"`rolling {guessing_verb}` may find a command that the user has not agreed to. "
                f"Run `rolling {verb}` afterwards, in a call of its own.",
            )
        if verb == "draft" or (verb == "ticket" and not event.map.get("folder")):
            guessing_verb = verb
    return None


def ask(event: Event) -> None:
    """Show the commands that this call would run, with their steps, unless all are agreed."""
    tried = _about_to_be_tried(event)
    shells = list(dict.fromkeys(_about_to_be_agreed(event) + tried))
    if not shells:
        return
    if tried:
        # `draft` takes these as agreed, so they must replace any that the user has turned down.
        files.write(f"{event.clone.folder}/{hook_state.SHOWN}", dumps({"commands": shells}))
    agreements = read_json(f"{event.clone.state}/{agreed.FILE}", [])
    if not agreed.missing(event.clone.root, shells, agreements, _is_at_home(event)):
        return
    if tried:
        event.ask("To try the test command, and in lessons, these may be run on your machine:")
    else:
        event.ask("Lessons run these commands, from this repository's map, on your machine:")
    for shell in shells:
        event.ask(*described(event, shell))
    event.ask(agreed.RECORDED, left_out(event))
    event.ask("If you agree, you are asked again only when they change.")


def described(event: Event, shell: str) -> list[str]:
    """Return the lines of the prompt that show a command and its steps."""
    return agreed.described(event.clone.root, shell, event.map.get("destructive", []))


def left_out(event: Event) -> str:
    """Return the line of the prompt about the map's commands that are never run."""
    map_ = _read_map(event)
    return agreed.never_run_sentence(map_.never_run if map_ else None)


def runnable(event: Event) -> list[str]:
    """Return the map's commands that the toolkit may run."""
    map_ = _read_map(event)
    return map_.runnable() if map_ else []


def _is_at_home(event: Event) -> bool:
    """Say whether HEAD is on the learner's own branch, and not on an exercise's."""
    exercise = event.any_exercise()
    return not exercise or exercise.is_ticket or not event.clone.is_on(exercise.branch)


def _about_to_be_agreed(event: Event) -> list[str]:
    """Return the commands that a call of a verb such as `begin` would record as agreed.

    Running one of these verbs is what records agreement, so every spelling of it must ask.
    """
    verbs = {verb for verb in _AGREEING_VERBS if event.calls(verb)}
    if not verbs:
        return []
    exercise = event.any_exercise()
    if not exercise or verbs == {"begin"} or (verbs == {"trace"} and _is_at_home(event)):
        return runnable(event)
    # `verify` runs the commands stored when the exercise began. `seal` also runs the current map's.
    exercise_commands = list(exercise.commands.values())
    if verbs <= {"verify", "trace"} and exercise_commands and not exercise.is_ticket:
        return exercise_commands
    return runnable(event) + exercise_commands


def _about_to_be_tried(event: Event) -> list[str]:
    """Return the commands that a call of `draft` would try: its `--test`, or else the map's."""
    calls = event.calls("draft")
    if not calls:
        return []
    test_commands = []
    for words in calls:
        test_commands += [shell.strip() for shell in option_values(words, "--test")]
    return test_commands or runnable(event)


def _read_map(event: Event) -> "Map | None":
    # These imports are slow, but negligible next to the tests that these verbs run.
    from pathlib import Path

    from rolling.maps import reader

    folder = event.map.get("folder")
    return reader.read(Path(folder)) if folder else None
