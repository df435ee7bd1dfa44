"""In a write task the tutor changes nothing in the scope, except to place markers in scaffolds."""

import os

from rolling.hooks.clone import Clone, find_root
from rolling.hooks.event import EDITORS, Event
from rolling.hooks.fast_json import Data, read_text
from rolling.shell.globs import covers

MARKER = "TODO(human)"
# Each way to open a comment, with what closes it. An empty closer is the end of the line.
_COMMENTS = {"#": "", "//": "", "--": "", ";": "", "%": "", "/*": "*/", "{/*": "*/}", "<!--": "-->"}


def check(event: Event) -> "Data | None":
    """Deny a call that would change a file which is the learner's to write."""
    if event.is_drafter or event.exercise.assisted:
        return None
    if event.shell:
        path = _changed_by_shell(event)
    elif event.tool in EDITORS:
        path = _path_in_scope(event, event.file())
    else:
        return None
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


def _changed_by_shell(event: Event) -> str:
    """Return a path in scope that the call would change, or "" if there is none.

    Caches and builds that git ignores do not count.
    """
    from rolling.hooks.writes import targets

    commands = event.commands()
    if event.exercise.is_ticket:
        # On the learner's own branch, a git commit, pull or switch is routine and not an edit.
        commands = [command for command in commands if command.name != "git"]
    paths = []
    for target in targets(commands, event.clone):
        path = _path_in_scope(event, target)
        if path:
            paths.append(path)
    return _first_unignored(event.clone, paths) if paths else ""


def _first_unignored(clone: Clone, paths: list[str]) -> str:
    """Return the first path that git does not ignore, or "" if it ignores them all."""
    is_in_cached_listing = f"\0{paths[0]}\0" in "\0" + clone.files()
    if is_in_cached_listing:  # This spares a call of git.
        return paths[0]
    path_by_query = {}
    for path in paths:
        # A path that does not exist may be meant as a folder, and folder ignore rules need the
        # slash.
        query = path if os.path.lexists(f"{clone.root}/{path}") else path + "/"
        path_by_query[query] = path
    ignored = clone.repo().ignored(path_by_query)
    for query, path in path_by_query.items():
        if query not in ignored:
            return path
    return ""


def _path_in_scope(event: Event, target: str) -> str:
    """Return the path in scope that writing to `target` may change, or "" if there is none."""
    clone = event.clone
    patterns = event.exercise.scope + event.exercise.scaffold
    folder, name = os.path.split(target)
    # If the target is a link, a write may change the file that it leads to, or the link itself.
    for real in (clone.real(target), os.path.join(clone.real(folder), name)):
        path = clone.relative(os.path.normpath(real))
        if path is None:
            continue
        # A worktree inside this one has files of the same names, which are not the exercise's.
        if path and covers(patterns, path) and find_root(os.path.dirname(real)) == clone.root:
            return path
        if os.path.isdir(real):
            inner_path = _match_in_folder(real, path, patterns)
            if inner_path:
                return inner_path
    return ""


def _match_in_folder(absolute: str, relative: str, patterns: list[str]) -> str:
    """Return a pattern, or a file that matches one, that lies under a folder, or "" if none does.

    The folder is given both as an absolute path and as git names it.
    """
    for pattern in patterns:
        if not relative or pattern.startswith(relative + "/"):
            return pattern
    if not any("*" in pattern or "?" in pattern for pattern in patterns):
        return ""
    for parent, _, names in os.walk(absolute):
        relative_parent = relative + parent.removeprefix(absolute)
        for name in names:
            path = f"{relative_parent}/{name}"
            if covers(patterns, path):
                return path
    return ""


def _only_adds_markers(event: Event) -> bool:
    """Say whether the call only adds whole lines of marker comments to its file."""
    if event.tool not in ("Write", "Edit", "MultiEdit"):
        return False
    before = read_text(event.file()).replace("\r\n", "\n")
    if event.tool == "Write":
        after = event.input["content"].replace("\r\n", "\n")
    else:
        after = before
        for edit in event.input.get("edits", [event.input]):
            count = -1 if edit.get("replace_all") else 1  # To `str.replace`, -1 means all.
            after = after.replace(edit["old_string"], edit["new_string"], count)
    old_lines = [line for line in before.split("\n") if line.strip()]
    new_lines = [line for line in after.split("\n") if line.strip()]
    matched = 0
    for line in new_lines:
        if matched < len(old_lines) and line == old_lines[matched]:
            matched += 1
        elif not _is_marker(line.strip()):
            return False
    return matched == len(old_lines) and len(new_lines) > len(old_lines)


def _is_marker(line: str) -> bool:
    """Say whether a line is one comment that starts with the marker, and holds no code."""
    opener, marker, rest = line.partition(MARKER)
    closer = _COMMENTS.get(opener.strip())
    if not marker or closer is None or not line.isprintable():
        return False
    if not closer:
        return True
    # A comment that also closes earlier could hide code. Two characters, `*/` or `--`, show that.
    return rest.endswith(closer) and rest.count(closer[:2]) == 1
