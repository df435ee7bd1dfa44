"""Keeps a coding session from coming across the lesson or its answer by accident."""

import os

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data
from rolling.hooks.reads import Reads
from rolling.hooks.rules.allow import allowed
from rolling.shell.globs import covers, within
from rolling.system import places

# The coding agent reads these, so they say what to do instead without revealing the lesson.
_UNAVAILABLE = (
    "That is not available in this session. Work from this branch's own code and history."
)
_TOO_WIDE = (
    "That would include a folder that is not available in this session. Name a narrower folder "
    "of the project, or leave out {0}: --exclude-dir={0} for grep, -- ':!{0}' for git, or the "
    "glob '!{0}'."
)
_TOOLKIT_PROGRAMS = ("rolling", "rolling-map", "rolling-hook")
_INTERPRETERS = ("python", "node", "perl", "ruby", "claude")
# A script or a prompt that mentions one of these is trying to read the lesson.
_LESSON_MENTIONS = (".rolling/lessons", ".rolling/tasks", ".claude/rolling", "/rolling:")
_SHORTEST_COMMIT_ID = 4  # Git takes no shorter abbreviation.


def check(event: Event) -> "Data | None":
    """Deny a call that would read the lesson, the toolkit's state, or the commit of the answer."""
    if allowed(event):
        return None
    if event.tool == "Skill":
        return event.decide("deny", _UNAVAILABLE) if _is_our_skill(event) else None
    private_paths = _private_paths(event)
    reads = Reads(event)
    if (
        _reads_any(event, reads, private_paths)
        or _runs_toolkit(event)
        or _script_mentions_any(event, private_paths)
        or _leads_to_answer(event, reads)
    ):
        return event.decide("deny", _UNAVAILABLE)
    for roots, globs in reads.searches:
        for root in roots:
            name = _folder_to_exclude(event, event.clone.real(root), globs, private_paths)
            if name:
                return event.decide("deny", _TOO_WIDE.format(name))
    return None


def _is_our_skill(event: Event) -> bool:
    skill = event.input.get("skill", "").strip().lstrip("/")
    return skill.startswith(("rolling:", "rolling-")) or skill in ("lesson", "task", "ticket")


def _private_paths(event: Event) -> list[str]:
    """Return the toolkit's state, the plugin, the tutor's transcript, and the lessons and tasks."""
    plugin = os.path.join(os.path.dirname(__file__), "../../../..")
    transcripts = os.path.dirname(event.payload.get("transcript_path", ""))
    paths = [places.home(), plugin, f"{transcripts}/{event.clone.tutor()}.jsonl"]
    for map_folder in {event.clone.root + "/.rolling", event.map.get("folder")}:
        if map_folder:
            paths += [f"{map_folder}/lessons", f"{map_folder}/tasks"]
    return [event.clone.real(path) for path in paths if os.path.exists(path)]


def _reads_any(event: Event, reads: Reads, private_paths: list[str]) -> bool:
    for path in reads.paths:
        real = event.clone.real(path)
        if any(within(real, private) for private in private_paths):
            return True
    return False


def _runs_toolkit(event: Event) -> bool:
    return any(command.name in _TOOLKIT_PROGRAMS for command in event.commands())


def _script_mentions_any(event: Event, private_paths: list[str]) -> bool:
    words = []
    for command in event.commands():
        if command.name in _INTERPRETERS:
            words += [*command.words, command.stdin]
    text = " ".join(words)
    return any(mention in text for mention in (*private_paths, *_LESSON_MENTIONS))


def _leads_to_answer(event: Event, reads: Reads) -> bool:
    """Say whether a revision that is read may be the home branch or the fix."""
    if reads.any_revision:
        return True
    exercise = event.exercise
    commits = (exercise.fix or "", exercise.home_commit)
    refs = (exercise.home_branch, "origin", "origin/HEAD", "ORIG_HEAD", "FETCH_HEAD")
    # `origin/main` has the answer just as `main` does.
    ref_endings = tuple("/" + ref for ref in refs if ref)
    for name in reads.revisions:
        if f"/{name}".endswith(ref_endings):
            return True
        if len(name) >= _SHORTEST_COMMIT_ID and any(commit.startswith(name) for commit in commits):
            return True
    return False


def _folder_to_exclude(event: Event, root: str, globs: list[str], private_paths: list[str]) -> str:
    """Return the name of a folder that a search from `root` must leave out, or "" if none."""
    for private in private_paths:
        if not within(private, root):
            continue
        parent_in_tree = event.clone.relative(os.path.dirname(private))
        if not parent_in_tree:
            # The private path is not in a map folder in the tree, so refuse the search regardless
            # of globs.
            return ".rolling"
        if _search_includes(root, globs, private):
            return os.path.basename(parent_in_tree)
    return ""


def _search_includes(root: str, globs: list[str], folder: str) -> bool:
    """Say whether a search from `root` covers any file in `folder`."""
    included = ["**/" + glob for glob in globs if not glob.startswith("!")] or ["**"]
    excluded = ["**/" + glob.removeprefix("!") for glob in globs if glob.startswith("!")]
    for parent, _, names in os.walk(folder):
        for name in names:
            # `_` stands for the search's root, which a glob can name with a `*`.
            path = f"_{parent[len(root) :]}/{name}"
            if covers(included, path) and not covers(excluded, path):
                return True
    return False
