"""Keeps a coding session from coming across the lesson or its answer by accident."""

import os

from rolling.hooks.event import Event
from rolling.hooks.fast_json import Data
from rolling.hooks.reads import Reads
from rolling.hooks.rules.allow import allowed
from rolling.shell.globs import covers, within
from rolling.system import places

# These reach the coding agent, so they say what to do instead and nothing of why.
_CLOSED = "That is not available in this session. Work from this branch's own code and history."
_TOO_WIDE = (
    "That would include a folder that is not available in this session. Name a narrower folder "
    "of the project, or leave out {0}: --exclude-dir={0} for grep, -- ':!{0}' for git, or the "
    "glob '!{0}'."
)
_SIGNS = (".rolling/lessons", ".rolling/tasks", ".claude/rolling", "/rolling:")


def check(event: Event) -> "Data | None":
    if allowed(event):
        return None
    if event.tool == "Skill":
        skill = event.input.get("skill", "").strip().lstrip("/")
        ours = skill.startswith(("rolling:", "rolling-")) or skill in ("lesson", "task", "ticket")
        return event.decide("deny", _CLOSED) if ours else None
    closed, reads, real = _closed(event), Reads(event), event.clone.real
    enters = any(within(path, folder) for path in map(real, reads.paths) for folder in closed)
    if enters or _runs_ours(event, closed) or _leads_to_answer(event, reads):
        return event.decide("deny", _CLOSED)
    for roots, globs in reads.searches:
        for root, folder in ((root, folder) for root in map(real, roots) for folder in closed):
            inside = event.clone.relative(os.path.dirname(folder))
            if within(folder, root) and (not inside or _picks(globs, root, folder)):
                name = os.path.basename(inside or ".rolling")
                return event.decide("deny", _TOO_WIDE.format(name))
    return None


def _closed(event: Event) -> list[str]:
    plugin = os.path.join(os.path.dirname(__file__), "../../../..")
    maps = {event.clone.root + "/.rolling", event.map.get("folder")}
    transcripts = os.path.dirname(event.payload.get("transcript_path", ""))
    paths = [places.home(), plugin, f"{transcripts}/{event.clone.tutor()}.jsonl"]
    paths += [f"{folder}/{part}" for folder in maps if folder for part in ("lessons", "tasks")]
    return [event.clone.real(path) for path in paths if os.path.exists(path)]


def _runs_ours(event: Event, closed: list[str]) -> bool:
    """The toolkit, or a script whose text mentions what is closed."""
    found = event.commands()
    interpreted = (c for c in found if c.name in ("python", "node", "perl", "ruby", "claude"))
    text = " ".join(word for command in interpreted for word in [*command.words, command.stdin])
    toolkit = any(command.name in ("rolling", "rolling-map", "rolling-hook") for command in found)
    return toolkit or any(sign in text for sign in (*closed, *_SIGNS))


def _leads_to_answer(event: Event, reads: Reads) -> bool:
    """Whether a revision may be the home branch or the fix."""
    exercise = event.exercise
    commits = (exercise.fix or "", exercise.home_commit)
    refs = (exercise.home_branch, "origin", "origin/HEAD", "ORIG_HEAD", "FETCH_HEAD")
    return reads.any_revision or any(
        f"/{name}".endswith(tuple("/" + ref for ref in refs if ref))
        or (len(name) >= 4 and any(commit.startswith(name) for commit in commits))
        for name in reads.revisions
    )


def _picks(globs: list[str], root: str, folder: str) -> bool:
    """Whether a search from `root` takes any file in `folder`."""
    picked = ["**/" + glob for glob in globs if not glob.startswith("!")] or ["**"]
    spared = ["**/" + glob[1:] for glob in globs if glob.startswith("!")]
    # `_` stands for the search's root, which a glob can name with a `*`.
    paths = (f"_{at[len(root) :]}/{name}" for at, _, names in os.walk(folder) for name in names)
    return any(covers(picked, path) and not covers(spared, path) for path in paths)
