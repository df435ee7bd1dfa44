"""Keeps a personal map's `also-verify` in step with the project's checks."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from rolling.languages.checkers import finding, launchers
from rolling.languages.checkers.steps import Follower, objection_to
from rolling.languages.project import Project
from rolling.maps import frontmatter, reader
from rolling.maps.amend import MapText
from rolling.maps.personal import Preflight
from rolling.system import files
from rolling.text import unique


def update(project: Project, folder: Path) -> list[str]:
    """Add the checks that only read, and drop the drafted ones that no longer do. Report those.

    Each is added only once, so that the learner can take it out.
    """
    map_ = reader.read(folder)
    if not map_.commands:
        return []  # With no tests to run, no check would make anything pass.
    preflight = Preflight.read(folder)
    drafted = list(preflight.checks)
    text = MapText((folder / "map.md").read_bytes().decode())
    notices = []
    follower = Follower(project)
    for key, shell in map_.commands.items():
        objection = objection_to(follower.steps(shell)) if shell in drafted else ""
        if shell in drafted and launchers.in_environment(project, shell) != shell:
            objection = objection or "its tool is only in the project's own environment"
        if objection:
            text.drop_under_key("commands", key)
            text.drop_item("also-verify", key)
            drafted.remove(shell)
            notices.append(f"`{shell}` has left your map, since {objection}.")

    keys = [*map_.commands, *map_.operations]
    for check in finding.project_checks(project):
        if check.obstacle or check.shell in (*drafted, *map_.commands.values()):
            continue
        guess = check.guess()
        key = unique(guess.key, keys)
        keys.append(key)
        comment = f"# guessed from {guess.origin}"
        text.add_under_key("commands", [comment, frontmatter.pair(key, guess.shell)])
        text.add_under_key("also-verify", [f"- {key}"])
        drafted.append(guess.shell)
    if notices or drafted != preflight.checks:
        files.write(folder / "map.md", str(text))
        replace(preflight, checks=drafted).write(folder)
    return notices
