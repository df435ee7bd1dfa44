"""In a write task the tutor changes nothing in the scope, except to place markers in scaffolds."""

import os

from rolling.hooks.clone import find_root
from rolling.hooks.event import EDITORS, Event
from rolling.hooks.fast_json import Data, read_text
from rolling.shell.globs import covers

MARKER = "TODO(human)"
_COMMENTS = {"#": "", "//": "", "--": "", ";": "", "%": "", "/*": "*/", "{/*": "*/}", "<!--": "-->"}


def check(event: Event) -> "Data | None":
    if event.is_drafter or event.exercise.assisted or not (event.shell or event.tool in EDITORS):
        return None
    path = _by_shell(event) if event.shell else _guarded(event, event.file())
    scaffold = event.exercise.scaffold
    if not path or (covers(scaffold, path) and _only_adds_markers(event)):
        return None
    markers = f" It may add {MARKER} comments to the scaffold with the Edit tool."
    return event.decide(
        "deny",
        f"This would change {path}, which is the learner's to write in this exercise. The tutor "
        f"can read, explain and hint.{markers if scaffold else ''} To have an agent "
        "write the change instead, the learner can ask for a direct lesson. If they ask you to "
        "write it, run `rolling assist` first.",
    )


def _by_shell(event: Event) -> str:
    """A path in scope that the call would change, other than caches and builds that git ignores."""
    from rolling.hooks.writes import targets

    clone = event.clone
    # On their own branch, a commit, a pull or a switch is the day's work and no edit.
    commands = [c for c in event.commands() if not (event.exercise.is_ticket and c.name == "git")]
    paths = [path for each in targets(commands, clone) if (path := _guarded(event, each))]
    if paths and f"\0{paths[0]}\0" not in "\0" + clone.files():
        # What is not there may be meant as a folder, and git's rules for those need the slash.
        asked = {p if os.path.lexists(f"{clone.root}/{p}") else p + "/": p for p in paths}
        ignored = clone.repo().ignored(asked)
        paths = [path for name, path in asked.items() if name not in ignored]
    return paths[0] if paths else ""


def _guarded(event: Event, target: str) -> str:
    """The path in scope that writing to `target` may change, as a link or through one."""
    patterns = event.exercise.scope + event.exercise.scaffold
    folder, name = os.path.split(target)
    for real in (event.clone.real(target), os.path.join(event.clone.real(folder), name)):
        path = event.clone.relative(os.path.normpath(real))
        # A worktree inside this one has files of the same names, which are not the exercise's.
        if path and covers(patterns, path) and find_root(os.path.dirname(real)) == event.clone.root:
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
    if event.tool not in ("Write", "Edit", "MultiEdit"):
        return False
    before = after = read_text(event.file()).replace("\r\n", "\n")
    if event.tool == "Write":
        after = event.input["content"].replace("\r\n", "\n")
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
