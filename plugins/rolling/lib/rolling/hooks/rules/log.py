"""Logs a coding session for the tutor: what was asked and done, but no contents or output."""

import os
import time

from rolling.hooks.event import EDITORS, Event
from rolling.hooks.fast_json import Data, dumps
from rolling.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rolling.shell.commands import Command

TEXT_LIMIT, COMMAND_LIMIT, MOST_EDITS = 4000, 500, 100
_RUNNERS = ("pytest", "unittest", "tox", "nox", "vitest", "jest", "mocha", "rspec")
_HAVE_VERBS = ("make", "just", "go", "cargo", "git", "docker", "turbo", "manage.py")


def record(event: Event) -> None:
    entries = _entries(event)
    if entries:
        event.note(coding=event.exercise.id)
        stamp = {"t": round(time.time(), 3), "task": event.exercise.id}
        lines = "".join(dumps({**stamp, **entry}) + "\n" for entry in entries)
        files.append(f"{event.clone.state}/sessions/{event.session}.log", lines)


def _entries(event: Event) -> list[Data]:
    if event.name == "UserPromptSubmit":
        prompt = event.payload["prompt"].strip()
        unasked = prompt.startswith(("/rolling:", "<task-notification>"))
        # Such a turn does not make a coding session of a former tutor, or of a look at the status.
        event.note(aside=unasked and event.notes.get("coding") != event.exercise.id)
        return [] if unasked else [{"kind": "prompt", "text": _clip(prompt, TEXT_LIMIT)}]
    if event.notes.get("aside"):
        return []
    if event.name == "Stop":
        reply = event.payload.get("last_assistant_message") or ""
        return [{"kind": "reply", "text": _clip(reply, TEXT_LIMIT)}]
    if event.tool in EDITORS:
        path = event.edited()
        return [{"kind": "edit", "path": path, "via": "tool"}] if path else []
    return _shell_entries(event) if event.shell else []


def _shell_entries(event: Event) -> list[Data]:
    from rolling.hooks.writes import targets

    changed = _changed(event, targets(event.commands(), event.clone))[:MOST_EDITS]
    command = {
        "kind": "command",
        "command": _clip(_without_contents(event, bool(changed)), COMMAND_LIMIT),
        "ok": event.name == "PostToolUse",
        "check": _ran_checks(event),
    }
    # Edits first: a line that does both nearly always edits and then checks.
    return [*({"kind": "edit", "path": path, "via": "shell"} for path in changed), command]


def _ran_checks(event: Event) -> bool:
    """Generous, since wrongly telling a learner that the checks never ran is the worse mistake."""
    from rolling.shell.commands import steps

    def job(command: "Command") -> list[str]:
        verb = command.operands()[:1] if command.name in _HAVE_VERBS else []
        return [command.name, *verb]

    known = [job(step) for check in event.exercise.checks for step in steps(check)]
    return any(
        job(command) in known
        or command.name in _RUNNERS
        or job(command)[-1].partition(":")[0] in ("test", "check")
        for command in event.commands()
    )


def _without_contents(event: Event, wrote: bool) -> str:
    """The command without heredocs, and without the text that it put into files."""
    from rolling.shell.lexer import Lexer

    lexer, text = Lexer(event.shell), event.shell
    cuts = [(start, end, "") for start, end in lexer.bodies]
    cuts += [(a, b, "…") for a, b in lexer.quoted if wrote or "\n" in text[a:b]]
    kept, at = [], 0
    for start, end, instead in sorted(cuts):
        if start >= at:
            kept += [text[at:start], instead]
            at = end
    return "".join(kept) + text[at:]


def _changed(event: Event, targets: list[str]) -> list[str]:
    """Those of a command's targets that did change while it ran."""
    since = time.time() - event.payload.get("duration_ms", 0) / 1000 - 1
    inside = (event.clone.relative(event.clone.real(target)) for target in targets)
    paths = list(dict.fromkeys(path for path in inside if path is not None))
    root = event.clone.root
    # For a folder or a deletion, go by the files that git knows, and so leave out build products.
    if vague := [path for path in paths if not os.path.isfile(f"{root}/{path}")]:
        starts = tuple(path and path + "/" for path in vague)
        listed = event.clone.files().split("\0")
        known = [name for name in listed if (name + "/").startswith(starts)]
        paths = [path for path in paths if path not in vague or path in known]
        paths = list(dict.fromkeys(paths + known))
    return [path for path in paths if path and _last_change(f"{root}/{path}") >= since]


def _last_change(path: str) -> float:
    while not os.path.lexists(path):
        path = os.path.dirname(path)  # a deletion shows on the folder
    return os.lstat(path).st_ctime


def _clip(text: str, limit: int) -> str:
    """Both ends, since a request or a conclusion tends to come last."""
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-limit // 2 + 5 :]}"
