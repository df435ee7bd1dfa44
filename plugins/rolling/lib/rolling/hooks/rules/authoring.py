"""Skips most permission prompts in a session where the user has typed an author's skill.

The session's notes have two keys. `shown` is the last call that would run the map's commands, with
their descriptions. `agreed` lists the descriptions of all commands approved so far.
"""

import os

from rolling.hooks.event import EDITORS, Event
from rolling.hooks.rules import agreement, allow

_PROBES = "throwaway tests that Claude writes, to try what the lessons say"
# These verbs of `rolling-map` run the map's commands. The hook prompts for the first kind. Claude
# Code's own prompt is left to cover the rest, so that a script can allow them.
_PROMPTING_VERBS = ("outline", "assign", "probe")
_RUNNING_VERBS = (*_PROMPTING_VERBS, "prove", "briefs")
_HARMLESS_VERBS = ("check", "mine", "drop", "--help")


def claim(event: Event) -> None:
    """Mark this session as an author's."""
    event.note(author=True)


def ask(event: Event) -> None:
    """Note the commands that a call would run and that are not agreed yet, and ask about them."""
    descriptions = _not_agreed(event)
    if not descriptions:
        return
    event.note(shown=[event.payload.get("tool_use_id"), descriptions])
    prompting_calls = event.calls(*_PROMPTING_VERBS, program="rolling-map")
    if any(_runs_map_commands(words) for words in prompting_calls):
        event.ask("To prove the map, these may be run in this clone:")
        for lines in descriptions:
            event.ask(*lines)
        event.ask(agreement.left_out(event))
        event.ask("What a command writes is not undone.")
        event.ask("In this session you are asked again only for other commands.")


def record(event: Event) -> None:
    """Record the noted commands as agreed, once the same call that showed them has run."""
    shown = event.notes.get("shown")
    if not shown:
        return
    call_id, descriptions = shown
    if call_id and call_id == event.payload.get("tool_use_id"):
        event.note(shown=None, agreed=event.notes.get("agreed", []) + descriptions)


def check(event: Event) -> "dict[str, object] | None":
    """Allow an edit to the map's text, or a call of `rolling-map` that runs only what is agreed."""
    if event.payload.get("permission_mode") == "plan":
        return None
    is_allowed = _is_map_text(event) if event.tool in EDITORS else _is_safe_call(event)
    return event.decide("allow", "Part of writing a Rolling Start map.") if is_allowed else None


def _not_agreed(event: Event) -> list[list[str]]:
    """Return the lines that describe each command which this session has yet to agree to."""
    calls = event.calls(*_RUNNING_VERBS, program="rolling-map")
    verbs = {words[1] for words in calls if _runs_map_commands(words)}
    if not verbs:
        return []
    shells = dict.fromkeys(agreement.runnable(event))
    descriptions = [agreement.described(event, shell) for shell in shells]
    if verbs.intersection(_PROMPTING_VERBS):
        descriptions.append([f"  {_PROBES}"])
    return [lines for lines in descriptions if lines not in event.notes.get("agreed", [])]


def _runs_map_commands(words: list[str]) -> bool:
    """Say whether a call of one of `_RUNNING_VERBS` really runs commands, given its arguments."""
    _program, verb, *arguments = words
    if verb == "briefs":
        return "--material" in arguments
    if verb == "outline" and arguments == ["--no-run"]:
        return False
    return arguments != ["--help"]


def _is_safe_call(event: Event) -> bool:
    if event.tool != "Bash":
        return False
    calls = allow.plain_calls(event, "rolling-map")
    if not calls or not all(_is_known_call(arguments) for arguments in calls):
        return False
    return not _not_agreed(event)


def _is_known_call(arguments: list[str]) -> bool:
    if not arguments:
        return False
    verb, *rest = arguments
    if verb in _HARMLESS_VERBS or verb in _RUNNING_VERBS:
        return True
    return rest == ["--help"] or arguments == ["draft", "--no-run"]


def _is_map_text(event: Event) -> bool:
    """Say whether the edited file is the map's prose, and not a starter or a script that is run."""
    file = event.clone.real(event.file())
    map_folder = event.map.get("folder")
    if not map_folder or event.edited() is None or not file.endswith(".md"):
        return False
    top_level_name = os.path.relpath(file, map_folder).partition("/")[0]
    return top_level_name in ("map.md", "lessons", "tasks")
