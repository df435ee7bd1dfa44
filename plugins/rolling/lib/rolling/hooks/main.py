"""Reads an event from Claude Code, asks its rules in turn, and prints the first answer.

Hooks have no time to run git or to read the map. Commands write down what hooks need of the open
lesson (`learner/hook_state.py`), and hooks keep their own cache of the map (`map_facts.py`). Claude
Code gives a plugin's SessionEnd hook 1.5 seconds, whatever timeout it declares.
"""

import os
import sys

from rolling.hooks.clone import Clone, find_root
from rolling.hooks.event import EDITORS, Event
from rolling.hooks.fast_json import Data, dumps, loads
from rolling.hooks.map_facts import map_facts, plugin_roots
from rolling.learner import hook_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_PLUGIN_REGISTRATION_SECONDS = 0.3

# Each row has a rule's `module.function` in `rules/`, the names of its events, and a condition on
# the `Event`. A rule's module is imported only when both hold. The first answer wins.
RULES: "list[tuple[str, str, Callable[[Event], object]]]" = [
    # These keep track of which session is the tutor, and which is an author's.
    ("role.restore_role", "SessionStart", lambda e: e.payload.get("source") == "clear"),
    ("role.save_role", "SessionEnd", lambda e: e.payload.get("reason") == "clear"),
    ("role.claim_role", "UserPromptExpansion", lambda e: True),
    ("authoring.claim", "UserPromptExpansion", lambda e: _is_authors_skill(e.payload)),
    # These record what happens, and keep the user and the tutor informed.
    ("resume_line.show", "SessionStart", lambda e: e.payload.get("source") == "startup"),
    ("log.prompt", "UserPromptSubmit", lambda e: e.is_coding_session),
    (
        "placement.warn_if_misplaced",
        "UserPromptSubmit",
        lambda e: (e.lesson_elsewhere or e.off_branch) and not e.is_tutor,
    ),
    ("honesty.record_edit", "PostToolUse", lambda e: e.is_tutor and e.tool in EDITORS),
    ("honesty.show_gap", "PostToolUse", lambda e: "--gap" in e.shell),
    ("authoring.record", "PostToolUse PostToolUseFailure", lambda e: e.notes.get("shown")),
    ("log.edit", "PostToolUse", lambda e: e.is_coding_session and e.tool in EDITORS),
    (
        "shell_log.record",
        "PostToolUse PostToolUseFailure",
        lambda e: e.is_coding_session and e.shell,
    ),
    ("log.reply", "Stop", lambda e: e.is_coding_session),
    ("reminder.add", "UserPromptSubmit SessionStart", lambda e: e.is_tutor),
    ("shown_answer.record", "Stop", lambda e: e.is_tutor and e.mode),
    ("citations.check", "Stop", lambda e: e.is_tutor and not e.off_branch),
    # Before a tool call, denials come first.
    ("scheduling.check", "PreToolUse", lambda e: e.tool in ("CronCreate", "ScheduleWakeup")),
    ("powershell.check", "PreToolUse", lambda e: e.tool == "PowerShell"),
    ("memory_guard.check", "PreToolUse", lambda e: e.is_tutor and e.lesson),
    ("state_guard.check", "PreToolUse", lambda e: e.is_coding_session and not e.exercise.is_ticket),
    ("write_guard.check", "PreToolUse", lambda e: e.is_tutor and e.mode == "write"),
    ("agreement.deny_unseen", "PreToolUse", lambda e: e.shell.count("rolling") > 1),
    # Questions for the user come next.
    ("destructive.ask", "PreToolUse", lambda e: e.shell and e.map.get("destructive")),
    ("agreement.ask", "PreToolUse", lambda e: e.shell),
    ("honesty.ask_to_assist", "PreToolUse", lambda e: e.is_tutor and "assist" in e.shell),
    ("authoring.ask", "PreToolUse", lambda e: e.is_author and "rolling-map" in e.shell),
    # Permissions come last.
    ("allow.check", "PreToolUse", lambda e: e.may_allow()),
    ("authoring.check", "PreToolUse", lambda e: e.is_author and e.may_allow()),
]


def main() -> int:
    """Answer the event on standard input."""
    payload = loads(sys.stdin.buffer.read().decode(errors="replace"))
    if os.path.isdir(payload["cwd"]):
        os.chdir(payload["cwd"])  # The launcher starts hooks from `/`.
    answer = respond(payload)
    if answer:
        print(dumps(answer))
    return 0


def respond(payload: Data) -> Data:
    """Return the answer to an event, which is empty if there is nothing to say."""
    clones = _clones(payload)
    notices = []
    if payload["hook_event_name"] in ("SessionStart", "UserPromptSubmit"):
        from rolling.hooks import recovery

        for clone in clones:
            notices += recovery.recover(clone)
    event = _event(payload, clones)
    answer = {**_run_rules(event), **_warning(event)} if event else {}
    if notices:
        lines = ["Rolling Start:", *notices, answer.get("systemMessage", "")]
        answer["systemMessage"] = " ".join(lines).strip()
    return answer


def _clones(payload: Data) -> list[Clone]:
    """Return the worktree that the session is in, and the one it began in if that is another."""
    folders = [payload["cwd"], os.environ.get("CLAUDE_PROJECT_DIR")]
    roots = []
    for folder in dict.fromkeys(folders):
        root = find_root(folder) if folder else None
        if root and root not in roots:
            roots.append(root)
    return [Clone(root) for root in roots]


def _event(payload: Data, clones: list[Clone]) -> "Event | None":
    """Build the `Event` for the first worktree that has a map or a lesson, if there is one."""
    if payload["hook_event_name"] == "UserPromptExpansion":  # The user typed a skill.
        if clones:
            _wait_for_map_plugins(clones[0])
    elif len(clones) > 1:
        clones = _in_order_of_preference(clones, payload["session_id"])
    for clone in clones:
        try:
            facts = map_facts(clone)
        except Exception as error:
            facts = {"fault": f"the map could not be read ({error!r})"}
        if facts or _has_a_lesson(clone) or _is_authors_skill(payload):
            return Event(payload, clone, facts or {})
    return None


def _wait_for_map_plugins(clone: Clone) -> None:
    """Wait for a newly installed map plugin, whose own hook registers it on this same event."""
    if not map_facts(clone) and "" in plugin_roots():
        import time

        time.sleep(_PLUGIN_REGISTRATION_SECONDS)


def _in_order_of_preference(clones: list[Clone], session: str) -> list[Clone]:
    """Order a session's two worktrees, so that the tutor keeps its lesson after a `cd`."""
    first, second = sorted(clones, key=lambda clone: clone.tutor() != session)
    if first.state == second.state:
        # They are worktrees of one clone, and each has its own branch, with a map or without.
        return [first]
    return [first, second]


def _has_a_lesson(clone: Clone) -> bool:
    folders = [clone.folder, *clone.other_folders()]
    return any(os.path.exists(f"{folder}/{hook_state.FILE}") for folder in folders)


def _is_authors_skill(payload: Data) -> bool:
    return str(payload.get("command_name")).startswith("rolling-author:")


def _run_rules(event: Event) -> Data:
    """Return the first rule's answer, or else a prompt with the questions that rules asked."""
    for rule, event_names, applies in RULES:
        if event.name not in event_names.split() or not applies(event):
            continue
        answer = _run_rule(rule, event)
        if answer:
            return answer
    # All questions go in one prompt, since one approval lets the call run.
    return event.decide("ask", "\n".join(event.questions)) if event.questions else {}


def _run_rule(rule: str, event: Event) -> "Data | None":
    module_name, _, function_name = rule.partition(".")
    try:
        module = __import__("rolling.hooks.rules." + module_name, fromlist=[function_name])
        answer: Data | None = getattr(module, function_name)(event)
    except Exception as error:  # A rule that breaks must not stop anyone's work.
        event.faults.append(f"{rule} failed ({error!r})")
        event.rule_failed = True
        return None
    return answer


def _warning(event: Event) -> Data:
    """Tell the user of a fault, once a session."""
    if not event.faults or event.notes.get("warned") or event.name == "SessionEnd":
        return {}
    try:
        event.note(warned=True)
    except OSError:
        if event.name not in ("SessionStart", "UserPromptExpansion"):
            # We cannot record that the warning was shown, so show it only on rare events.
            return {}
    cause = event.faults[0].rstrip(".")
    return {
        "systemMessage": f"Rolling Start: some or all of the guards are off: {cause}. "
        "Nothing is blocked. Ask Claude to run `rolling doctor` for the way out."
    }
