"""Reads an event, asks its rules in turn, and prints the first answer."""

import os
import sys

from rolling.hooks import recovery
from rolling.hooks.clone import Clone, find_root
from rolling.hooks.event import EDITORS, Event
from rolling.hooks.fast_json import Data, dumps, loads
from rolling.hooks.map_facts import map_facts, plugin_roots
from rolling.learner import hook_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# A rule, its events, and when it applies. It is imported only then.
# Denials come first, then questions, then permissions.
RULES: "list[tuple[str, str, Callable[[Event], object]]]" = [
    ("role.restore_role", "SessionStart", lambda e: e.payload.get("source") == "clear"),
    ("role.save_role", "SessionEnd", lambda e: e.payload.get("reason") == "clear"),
    ("role.claim_role", "UserPromptExpansion", lambda e: True),
    ("authoring.claim", "UserPromptExpansion", lambda e: _is_authors_skill(e.payload)),
    ("resume_line.show", "SessionStart", lambda e: e.payload.get("source") == "startup"),
    ("log.prompt", "UserPromptSubmit", lambda e: e.watched),
    (
        "placement.tell",
        "UserPromptSubmit",
        lambda e: (e.elsewhere or e.off_branch) and not e.is_tutor,
    ),
    ("honesty.record_edit", "PostToolUse", lambda e: e.is_tutor and e.tool in EDITORS),
    ("honesty.show_gap", "PostToolUse", lambda e: "--gap" in e.shell),
    ("authoring.record", "PostToolUse PostToolUseFailure", lambda e: e.notes.get("shown")),
    ("log.edit", "PostToolUse", lambda e: e.watched and e.tool in EDITORS),
    ("shell_log.record", "PostToolUse PostToolUseFailure", lambda e: e.watched and e.shell),
    ("log.reply", "Stop", lambda e: e.watched),
    ("reminder.add", "UserPromptSubmit SessionStart", lambda e: e.is_tutor),
    ("citations.check", "Stop", lambda e: e.is_tutor and not e.off_branch),
    ("scheduling.check", "PreToolUse", lambda e: e.tool in ("CronCreate", "ScheduleWakeup")),
    ("powershell.check", "PreToolUse", lambda e: e.tool == "PowerShell"),
    ("memory_guard.check", "PreToolUse", lambda e: e.is_tutor and e.state),
    ("state_guard.check", "PreToolUse", lambda e: e.watched and not e.exercise.is_ticket),
    ("write_guard.check", "PreToolUse", lambda e: e.is_tutor and e.mode == "write"),
    ("destructive.ask", "PreToolUse", lambda e: e.shell and e.map.get("destructive")),
    ("agreement.ask", "PreToolUse", lambda e: e.shell),
    ("honesty.ask_to_assist", "PreToolUse", lambda e: e.is_tutor and "assist" in e.shell),
    ("authoring.ask", "PreToolUse", lambda e: e.is_author and "rolling-map" in e.shell),
    ("allow.check", "PreToolUse", lambda e: not e.questions and not e.unchecked),
    ("authoring.check", "PreToolUse", lambda e: e.is_author and not (e.questions or e.unchecked)),
]


def main() -> int:
    payload = loads(sys.stdin.buffer.read().decode(errors="replace"))
    if os.path.isdir(payload["cwd"]):
        os.chdir(payload["cwd"])  # the launcher starts hooks from `/`
    if answer := respond(payload):
        print(dumps(answer))
    return 0


def respond(payload: Data) -> Data:
    starts = dict.fromkeys(filter(None, [payload["cwd"], os.environ.get("CLAUDE_PROJECT_DIR")]))
    clones = [Clone(root) for root in dict.fromkeys(map(find_root, starts)) if root]
    recovered = []
    if payload["hook_event_name"] in ("SessionStart", "UserPromptSubmit"):
        for clone in clones:
            recovered += recovery.recover(clone)
    event = _place(payload, clones)
    answer = {**_answer(event), **_warning(event)} if event else {}
    if recovered:
        lines = ["Rolling Start:", *recovered, answer.get("systemMessage", "")]
        answer["systemMessage"] = " ".join(lines).strip()
    return answer


def _place(payload: Data, clones: list[Clone]) -> "Event | None":
    """The event in its worktree, if that has a map. A tutor keeps its own when it wanders off."""
    typed = payload["hook_event_name"] == "UserPromptExpansion"
    if len(clones) > 1 and not typed:
        clones.sort(key=lambda clone: clone.tutor() != payload["session_id"])
        if clones[0].state == clones[1].state:
            del clones[1]  # another worktree has its own branch, with a map or without
    if typed and clones and not map_facts(clones[0]) and "" in plugin_roots():
        import time

        time.sleep(0.3)  # a map plugin that was just installed registers on this same event
    for clone in clones:
        try:
            facts = map_facts(clone)
        except Exception as error:
            facts = {"fault": f"the map could not be read ({error!r})"}
        folders = [] if facts else [clone.folder, *clone.other_folders()]
        opened = (os.path.exists(f"{folder}/{hook_state.FILE}") for folder in folders)
        if facts or any(opened) or _is_authors_skill(payload):
            return Event(payload, clone, facts or {})
    return None


def _is_authors_skill(payload: Data) -> bool:
    return str(payload.get("command_name")).startswith("rolling-author:")


def _answer(event: Event) -> Data:
    for rule, names, applies in RULES:
        if event.name not in names.split() or not applies(event):
            continue
        module, _, function = rule.partition(".")
        try:
            loaded = __import__("rolling.hooks.rules." + module, fromlist=[function])
            answer: Data | None = getattr(loaded, function)(event)
        except Exception as error:  # a rule that breaks must not stop anyone's work
            event.faults.append(f"{rule} failed ({error!r})")
            answer, event.unchecked = None, True
        if answer:
            return answer
    # One prompt carries every question, since a yes answers them all.
    return event.decide("ask", "\n".join(event.questions)) if event.questions else {}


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
