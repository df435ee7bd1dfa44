"""Logs a coding session's command: the files that it changed, and whether it ran the checks."""

import os
import time

from rolling.hooks import check_result
from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data
from rolling.hooks.rules import log
from rolling.hooks.writes import targets
from rolling.shell.lexer import Lexer

_COMMAND_LIMIT, _MOST_EDITS = 500, 100
_RESULTS = {True: "passed", False: "failed", None: "unknown"}


def record(event: Event) -> None:
    edits = [{"kind": "edit", "path": path, "via": "shell"} for path in _changed(event)]
    command: Data = {
        "kind": "command",
        "command": log.excerpt(_without_contents(event.shell, bool(edits)), _COMMAND_LIMIT),
        "ok": check_result.succeeded(event),
        "check": check_result.ran_checks(event),
    }
    if command["check"]:
        command["ok"] = check_result.passed(event)
        command["result"] = _RESULTS[command["ok"]]
    # Edits first: a line that does both nearly always edits and then checks.
    log.record(event, *edits[:_MOST_EDITS], command)


def _without_contents(text: str, wrote: bool) -> str:
    """The command without heredocs, and without the text that it put into files."""
    lexer = Lexer(text)
    cuts = [(start, end, "") for start, end in lexer.bodies]
    cuts += [(a, b, "…") for a, b in lexer.quoted if wrote or "\n" in text[a:b]]
    kept, at = [], 0
    for start, end, instead in sorted(cuts):
        if start >= at:
            kept += [text[at:start], instead]
            at = end
    return "".join(kept) + text[at:]


def _changed(event: Event) -> list[str]:
    """Those of a command's targets that did change while it ran."""
    since = time.time() - event.payload.get("duration_ms", 0) / 1000 - 1
    clone, root = event.clone, event.clone.root
    inside = (clone.relative(clone.real(target)) for target in targets(event.commands(), clone))
    paths = list(dict.fromkeys(path for path in inside if path is not None))
    # For a folder or a deletion, go by the files that git knows, and so leave out build products.
    if vague := [path for path in paths if not os.path.isfile(f"{root}/{path}")]:
        starts = tuple(path and path + "/" for path in vague)
        known = [name for name in clone.files().split("\0") if (name + "/").startswith(starts)]
        paths = [path for path in paths if path not in vague or path in known]
        paths = list(dict.fromkeys(paths + known))
    return [path for path in paths if path and _last_change(f"{root}/{path}") >= since]


def _last_change(path: str) -> float:
    while not os.path.lexists(path):
        path = os.path.dirname(path)  # a deletion shows on the folder
    return os.lstat(path).st_ctime
