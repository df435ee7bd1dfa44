"""Keeps the tutor from writing a lesson or its answer where a coding session would load it.

Every session in a clone starts with the same auto memory and the same instruction files.
"""

import os

from rolling.hooks.event import EDITORS, Event
from rolling.hooks.fast_json import Data, read_json
from rolling.shell.globs import covers, within
from rolling.system import folders

_INSTRUCTIONS = ["**/CLAUDE.md", "**/CLAUDE.local.md", "**/.claude/rules"]
_SHARED_IN_CONFIG = ["projects/*/memory", "rules"]  # These are in Claude Code's own folder.
_REASON = (
    "Every session in this clone loads that file, the learner's coding sessions too, so the tutor "
    "does not write to it while a lesson is open or paused. Record what you saw with "
    "`rolling note`, and how they like to learn with `rolling profile --prefers`."
)


def check(event: Event) -> "Data | None":
    """Deny a call that would write to an instruction file or to auto memory."""
    exercise = event.any_exercise()
    if exercise and exercise.is_ticket:  # A ticket is real work, with no answer to hide.
        return None
    if event.tool in EDITORS:
        paths = [event.file()]
    elif event.shell:
        from rolling.hooks.writes import targets

        paths = targets(event.commands(), event.clone)
    else:
        return None
    if any(_is_loaded_by_every_session(event, path) for path in paths):
        return event.decide("deny", _REASON)
    return None


def _is_loaded_by_every_session(event: Event, path: str) -> bool:
    real = event.clone.real(path)
    config = event.clone.real(folders.config())
    if covers(_INSTRUCTIONS, path) or covers(_INSTRUCTIONS, real):
        return True
    if within(real, config) and covers(_SHARED_IN_CONFIG, real[len(config) + 1 :]):
        return True
    # A flag or a policy can move auto memory where no hook can see, but its index keeps its name.
    if os.path.basename(real) == "MEMORY.md" and event.clone.relative(real) is None:
        return True
    return any(within(real, folder) for folder in _chosen_memory_folders(event))


def _chosen_memory_folders(event: Event) -> list[str]:
    """Return the folders to which the user's or the project's settings move auto memory."""
    project = os.environ.get("CLAUDE_PROJECT_DIR") or event.clone.root
    settings_files = (
        f"{folders.config()}/settings.json",
        f"{project}/.claude/settings.json",
        f"{project}/.claude/settings.local.json",
    )
    chosen = []
    for file in settings_files:
        folder = read_json(file, {}).get("autoMemoryDirectory")
        if folder and isinstance(folder, str):
            chosen.append(event.clone.real(os.path.expanduser(folder)))
    return chosen
