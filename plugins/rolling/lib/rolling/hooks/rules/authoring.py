"""Once a person has typed an author's skill, that session's work on the map needs few prompts."""

import os

from rolling.hooks.event import EDITORS, Event
from rolling.hooks.rules import agreement, allow

_PROBES = "throwaway tests that Claude writes, to try what the lessons say"
_ASKING = ("outline", "assign", "probe")
_RUNNING = (*_ASKING, "prove", "briefs")  # Claude Code asks for these, so a script can allow them


def claim(event: Event) -> None:
    event.note(author=True)


def ask(event: Event) -> None:
    """What a call would run is noted, and counts as agreed once that very call has been let run."""
    if not (wanted := _not_agreed(event)):
        return
    event.note(shown=[event.payload.get("tool_use_id"), wanted])
    if any(map(_runs, event.calls(*_ASKING, program="rolling-map"))):
        event.ask("To prove the map, these may be run in this clone:")
        for lines in wanted:
            event.ask(*lines)
        event.ask(agreement.left_out(event))
        event.ask("What a command writes is not undone.")
        event.ask("In this session you are asked again only for other commands.")


def record(event: Event) -> None:
    call, wanted = event.notes.get("shown") or (None, [])
    if call and call == event.payload.get("tool_use_id"):
        event.note(shown=None, agreed=event.notes.get("agreed", []) + wanted)


def check(event: Event) -> "dict[str, object] | None":
    planning = event.payload.get("permission_mode") == "plan"
    if not planning and (_is_map_text(event) if event.tool in EDITORS else _is_safe_call(event)):
        return event.decide("allow", "Part of writing a Rolling Start map.")
    return None


def _not_agreed(event: Event) -> list[list[str]]:
    """Return the lines that describe each command which this session has yet to agree to."""
    verbs = {words[1] for words in event.calls(*_RUNNING, program="rolling-map") if _runs(words)}
    if not verbs:
        return []
    shells = dict.fromkeys(agreement.runnable(event))
    wanted = [agreement.described(event, shell) for shell in shells]
    if verbs.intersection(_ASKING):
        wanted.append([f"  {_PROBES}"])
    return [lines for lines in wanted if lines not in event.notes.get("agreed", [])]


def _runs(words: list[str]) -> bool:
    if words[1] == "briefs":
        return "--material" in words
    return words[1:] != ["outline", "--no-run"] and words[2:] != ["--help"]


def _is_safe_call(event: Event) -> bool:
    calls = allow.plain_calls(event, "rolling-map") if event.tool == "Bash" else []
    known = (
        words[0] in ("check", "mine", "drop", "--help", *_RUNNING)
        or words[1:] == ["--help"]
        or words == ["draft", "--no-run"]
        for words in (each or [""] for each in calls)
    )
    return bool(calls) and all(known) and not _not_agreed(event)


def _is_map_text(event: Event) -> bool:
    """Not a starter or a script, which would be run."""
    file, folder = event.clone.real(event.file()), event.map.get("folder")
    if not folder or event.edited() is None or not file.endswith(".md"):
        return False
    return os.path.relpath(file, folder).split("/")[0] in ("map.md", "lessons", "tasks")
