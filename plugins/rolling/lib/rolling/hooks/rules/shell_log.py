"""Logs a coding session's command: the files that it changed, and whether it ran the checks."""

import os
import time

from rolling.hooks import check_result
from rolling.hooks.clone import Clone
from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data
from rolling.hooks.rules import log
from rolling.hooks.writes import targets
from rolling.shell.lexer import Lexer

_COMMAND_LIMIT = 500
_MAX_EDITS = 100
_SLACK_SECONDS = 1  # A change this long before the command seems to have begun still counts.
_RESULTS = {True: "passed", False: "failed", None: "unknown"}


def record(event: Event) -> None:
    """Log a command that has ended, after the edits that it made."""
    edits = [{"kind": "edit", "path": path, "via": "shell"} for path in _changed_files(event)]
    text = _without_contents(event.shell, wrote_files=bool(edits))
    command: Data = {
        "kind": "command",
        "command": log.excerpt(text, _COMMAND_LIMIT),
        "ok": check_result.succeeded(event),
        "check": check_result.ran_checks(event),
    }
    if command["check"]:
        command["ok"] = check_result.passed(event)
        command["result"] = _RESULTS[command["ok"]]
    # Edits go first, since a line that does both nearly always edits and then checks.
    log.record(event, *edits[:_MAX_EDITS], command)


def _without_contents(text: str, wrote_files: bool) -> str:
    """Return the command without heredocs, and without the text that it put into files."""
    lexer = Lexer(text)
    cuts = [(start, end, "") for start, end in lexer.heredoc_spans]
    for start, end in lexer.quoted_spans:
        if wrote_files or "\n" in text[start:end]:
            cuts.append((start, end, "…"))
    pieces = []
    position = 0
    for start, end, replacement in sorted(cuts):
        if start >= position:  # Otherwise this span is inside the previous one.
            pieces += [text[position:start], replacement]
            position = end
    return "".join(pieces) + text[position:]


def _changed_files(event: Event) -> list[str]:
    """Return those of a command's targets that did change while it ran."""
    clone = event.clone
    duration = event.payload.get("duration_ms", 0) / 1000
    since = time.time() - duration - _SLACK_SECONDS
    paths = []
    for target in targets(event.commands(), clone):
        path = clone.relative(clone.real(target))
        if path is not None:
            paths.append(path)
    files = _as_files(clone, list(dict.fromkeys(paths)))
    return [path for path in files if path and _last_change(f"{clone.root}/{path}") >= since]


def _as_files(clone: Clone, paths: list[str]) -> list[str]:
    """Replace each folder and each deleted path with the files there that git knows of.

    Using git's list leaves out build output.
    """
    not_files = [path for path in paths if not os.path.isfile(f"{clone.root}/{path}")]
    if not not_files:
        return paths
    known = clone.files().split("\0")
    if "" not in not_files:  # The empty path is the root, which contains every file.
        prefixes = tuple(f"{path}/" for path in not_files)
        known = [name for name in known if f"{name}/".startswith(prefixes)]
    named = [path for path in paths if path not in not_files or path in known]
    return list(dict.fromkeys(named + known))


def _last_change(path: str) -> float:
    while not os.path.lexists(path):
        path = os.path.dirname(path)  # Deleting a file updates its folder's timestamp.
    return os.lstat(path).st_ctime
