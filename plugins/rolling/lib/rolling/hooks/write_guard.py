"""In a write task the tutor changes nothing in the scope, except to place markers in scaffolds."""

import os

from rolling.hooks.event import EDITORS, Event
from rolling.hooks.stored import Data, read
from rolling.maps.scope import covers

MARKER = "TODO(human)"
_COMMENTS = {"#": "", "//": "", "--": "", ";": "", "%": "", "/*": "*/", "{/*": "*/}", "<!--": "-->"}


def check(event: Event) -> "Data | None":
    if event.drafter:
        return None
    if event.tool in EDITORS:
        path = _guarded(event, event.file())
        if path and covers(event.task["scaffold"], path) and _only_adds_markers(event):
            return None
    elif event.shell:
        from rolling.hooks.writes import targets

        path = next(filter(None, (_guarded(event, t) for t in targets(event.commands()))), "")
    else:
        return None
    if not path:
        return None
    markers = ""
    if event.task["scaffold"]:
        markers = f" It may add {MARKER} comments to the scaffold with the Edit tool."
    return event.decide(
        "deny",
        f"This would change {path}, which is the learner's to write in this exercise. The tutor "
        f"can read, explain and hint.{markers} To have an agent "
        "write the change instead, the learner can ask for a direct lesson.",
    )


def _guarded(event: Event, target: str) -> str:
    """The path in scope that writing to `target` may change, as a link or through one."""
    patterns = event.task["scope"] + event.task["scaffold"]
    folder, name = os.path.split(target)
    for real in (os.path.realpath(target), os.path.join(os.path.realpath(folder), name)):
        path = event.clone.relative(os.path.normpath(real))
        if path and covers(patterns, path):
            return path
        if path is not None and os.path.isdir(real) and (inner := _inside(real, path, patterns)):
            return inner
    return ""


def _inside(folder: str, path: str, patterns: list[str]) -> str:
    for pattern in patterns:
        if not path or pattern.startswith(path + "/"):
            return pattern
    if any("*" in pattern or "?" in pattern for pattern in patterns):
        for parent, _, names in os.walk(folder):
            for name in names:
                if covers(patterns, inner := f"{path}{parent[len(folder) :]}/{name}"):
                    return inner
    return ""


def _only_adds_markers(event: Event) -> bool:
    """Whether the file afterwards is the file before, with whole lines of marker comments added."""
    before = after = read(event.file()).replace("\r\n", "\n")
    if event.tool == "Write":
        after = event.input["content"].replace("\r\n", "\n")
    elif event.tool == "NotebookEdit":
        return False
    else:
        for edit in event.input.get("edits", [event.input]):
            times = -1 if edit.get("replace_all") else 1
            after = after.replace(edit["old_string"], edit["new_string"], times)
    kept = [line for line in reversed(before.split("\n")) if line.strip()]
    added = False
    for line in filter(str.strip, after.split("\n")):
        if kept and line == kept[-1]:
            kept.pop()
        elif _is_marker(line.strip()):
            added = True
        else:
            return False
    return added and not kept


def _is_marker(line: str) -> bool:
    opener, found, rest = line.partition(MARKER)
    closer = _COMMENTS.get(opener.strip())
    if not found or closer is None or not line.isprintable():
        return False
    return not closer or (rest.endswith(closer) and rest.count(closer[:2]) == 1)
