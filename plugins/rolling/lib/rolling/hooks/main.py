"""Reads an event, asks its rules in turn, and prints the first answer."""

import os
import sys

from rolling.hooks.clone import find, plugin_roots
from rolling.hooks.event import Event
from rolling.hooks.stored import Data, dumps, loads


def rules(event: Event) -> list[str]:
    """Denials, then questions, then permissions. Each is imported only when its turn comes."""
    tutoring = event.is_tutor and not event.off_branch
    writing = event.is_tutor and event.task.get("mode") == "write"
    applies = {
        "SessionStart": {"role.inherit": True, "card.on_start": True},
        "SessionEnd": {"role.bequeath": True},
        "UserPromptExpansion": {"role.claim": True},
        "UserPromptSubmit": {"log.record": event.watched, "card.on_prompt": True},
        "PreToolUse": {
            "role.refuse_scheduling": True,
            "state_guard.check": event.watched,
            "write_guard.check": writing,
            "consent.ask": bool(event.shell),
            "allow.check": True,
        },
        "PostToolUse": {"log.record": event.watched},
        "PostToolUseFailure": {"log.record": event.watched},
        "Stop": {"log.record": event.watched, "citations.check": tutoring},
    }.get(event.name, {})
    return [rule for rule in applies if applies[rule]]


def main() -> int:
    payload = loads(sys.stdin.buffer.read().decode(errors="replace"))
    if os.path.isdir(payload["cwd"]):
        os.chdir(payload["cwd"])  # the launcher starts hooks from `/`
    event = _place(payload)
    answer = _answer(event) if event else {}
    if answer:
        print(dumps(answer))
    return 0


def _place(payload: Data) -> "Event | None":
    """The event in its worktree, if that has a map. A tutor keeps its own when it wanders off."""
    starts = dict.fromkeys(filter(None, [payload["cwd"], os.environ.get("CLAUDE_PROJECT_DIR")]))
    clones = [clone for clone in map(find, starts) if clone]
    typed = payload["hook_event_name"] == "UserPromptExpansion"
    if len(clones) > 1 and not typed:
        clones.sort(key=lambda clone: clone.tutor() != payload["session_id"])
        if clones[0].common_dir == clones[1].common_dir:
            del clones[1]  # another worktree has its own branch, with a map or without
    if typed and clones and not clones[0].map_facts() and "" in plugin_roots():
        import time

        time.sleep(0.3)  # a map plugin that was just installed registers on this same event
    for clone in clones:
        try:
            facts = clone.map_facts()
        except Exception as error:
            facts = {"fault": f"the map could not be read ({error!r})"}
        if facts or os.path.exists(clone.folder + "/sheet.json"):
            return Event(payload, clone, facts or {})
    return None


def _answer(event: Event) -> Data:
    answer: Data = {}
    for rule in rules(event):
        module, _, function = rule.partition(".")
        try:
            answer = getattr(__import__("rolling.hooks." + module, fromlist=["_"]), function)(event)
        except Exception as error:  # a rule that breaks must not stop anyone's work
            event.faults.append(f"{rule} failed ({error!r})")
            if module == "consent":
                break  # what could not be checked is not allowed unasked
        if answer:
            break
    return {**(answer or {}), **_warning(event)}


def _warning(event: Event) -> Data:
    """Tell the person of a fault, once a session."""
    if not event.faults or event.notes.get("warned") or event.name == "SessionEnd":
        return {}
    try:
        event.note(warned=True)
    except OSError:
        if event.name not in ("SessionStart", "UserPromptExpansion"):
            return {}  # with nowhere to remember it, keep to the rare events
    cause = event.faults[0].rstrip(".")
    return {
        "systemMessage": f"Rolling Start: some or all of the guards are off: {cause}. "
        "Nothing is blocked. Ask Claude to run `rolling doctor` for the way out."
    }
