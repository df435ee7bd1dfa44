"""Which map a clone uses: ROLLING_MAP, else its own `.rolling/`, a map plugin, a personal one."""

from __future__ import annotations

import os
from pathlib import Path

from rolling import json_objects
from rolling.errors import Refusal
from rolling.git.refs import HEADS
from rolling.git.repo import Repo
from rolling.maps import bounds, locations, plugins
from rolling.maps.model import Map, Mention, Problem, Source
from rolling.maps.plugins import Plugin, version_order
from rolling.maps.reader import read

# The keys whose paths must stay inside the repository, even through symbolic links.
PATH_KEYS = ("roots", "scope", "scaffold", "held", "rebuild")
_MOST_ERRORS = 20


def resolve(repo: Repo) -> Map:
    """Find and read the clone's map, and refuse one that has errors."""
    map_ = read(require(repo))
    map_.source = source_of(repo, map_.folder)
    map_.problems += escapes(map_, repo.root)
    refuse_errors(map_.problems)
    plugin = plugins.plugin_at(map_.folder)
    notice = release_warning(repo, plugin) if plugin else _newer_plugin_notice(map_.folder)
    if notice:
        map_.notices.append(notice)
    return map_


def refuse_errors(problems: list[Problem]) -> None:
    """Raise a refusal that lists the errors among a map's problems, if there are any."""
    errors = [str(problem) for problem in problems if problem.error]
    if not errors:
        return
    lines = ["The map has errors:", *errors[:_MOST_ERRORS]]
    if len(errors) > _MOST_ERRORS:
        lines.append(f"and {len(errors) - _MOST_ERRORS} more")
    raise Refusal(
        "\n".join(lines),
        "Correct those lines, or tell the map's author. `rolling-map check` lists every fault.",
    )


def require(repo: Repo) -> Path:
    """Return the folder of the clone's map, and refuse if it has none."""
    folder = locate(repo)
    if folder is None:
        raise Refusal(
            "This repository has no map: it has no `.rolling/`, and no installed map plugin "
            "matches its remotes.",
            "/rolling:start drafts a personal one, as `rolling draft` does in a terminal. "
            "If the project has a map plugin, install it with `/plugin install NAME@MARKETPLACE`. "
            "Where hooks are off it cannot register itself, so set ROLLING_MAP to its folder. "
            "To write a map for everyone, run `/plugin install rolling-author@rollingstart`, then "
            "`/rolling-author:init`.",
        )
    return folder


def locate(repo: Repo) -> Path | None:
    """Return the folder of the clone's map, or None if it has none."""
    folder = locations.chosen_or_in_repository(str(repo.root))
    if folder:
        if not os.path.isdir(folder):
            raise Refusal(
                f"ROLLING_MAP is set to {os.environ['ROLLING_MAP']}, which is not a folder.",
                "Set it to the folder that holds map.md, or unset it.",
            )
        return Path(folder)
    plugin = _matching_plugin(repo)
    if plugin:
        return plugin.folder
    personal_folder = personal(repo)
    if (personal_folder / "map.md").exists():
        return personal_folder
    return None


def personal(repo: Repo) -> Path:
    """Return the folder for the clone's personal map, which need not exist."""
    return Path(locations.personal(str(repo.common_dir)))


def source_of(repo: Repo, folder: Path) -> Source:
    """Say which kind of place it is that `locate` returned."""
    if locations.chosen_or_in_repository(str(repo.root)):
        return Source.ENV if chosen(repo) else Source.REPOSITORY
    return Source.PERSONAL if folder == personal(repo) else Source.PLUGIN


def chosen(repo: Repo) -> Path | None:
    """Return the folder that ROLLING_MAP names, if it is set."""
    folder = locations.chosen(str(repo.root))
    return Path(folder) if folder else None


def escapes(map_: Map, root: Path) -> list[Problem]:
    """Return an error for each of the map's paths that a link in this clone takes out of bounds."""
    mentions = _path_mentions(map_)
    # Following links is slow, so each path is looked at once.
    paths = {mention.text for _, mention in mentions}
    reasons = {path: bounds.escape_reason(root, path) for path in paths}
    problems = []
    for file, mention in mentions:
        reason = reasons[mention.text]
        if reason:
            message = f"`{mention.text}` {reason}. Name a path in the repository."
            problems.append(Problem(file, mention.line, message))
    return problems


def release_warning(repo: Repo, plugin: Plugin) -> str | None:
    """Return a warning if the checkout lacks the release that the plugin's map describes."""
    if not plugin.ref:
        return None
    commit = plugin.release(repo)
    if commit and repo.is_ancestor(commit, "HEAD"):
        return None
    # An exercise's branch starts in the past on purpose.
    if (repo.branch() or "").startswith(HEADS + "rolling/"):
        return None
    describes = f"The `{plugin.name}` map describes {plugin.ref}"
    effect = "so its pointers and exercises may not fit"
    if commit and repo.is_ancestor("HEAD", commit):
        return f"{describes}, and this checkout is behind it, {effect}. Pull, or switch to it."
    if commit:  # Releases may be tagged on branches of their own, which no pull brings in.
        way = f"For the code that it was written on, run `git switch -c learning {commit[:12]}`."
        return f"{describes}, and this checkout has diverged from it, {effect}. {way}"
    fetch = "`git fetch --tags` (with `--unshallow` in a shallow clone)"
    return f"{describes}, which this clone lacks, {effect}. Get it with {fetch}."


def _matching_plugin(repo: Repo) -> Plugin | None:
    """Return the installed map plugin for this clone, and refuse if there are several."""
    matching = plugins.serving(repo)
    if len(matching) > 1:
        names = " and ".join(f"`{plugin.name}` ({plugin.folder})" for plugin in matching)
        raise Refusal(
            f"More than one map plugin matches this repository: {names}.",
            "Keep one and remove the rest with `/plugin uninstall NAME`, or set ROLLING_MAP to "
            "the folder of the one to use.",
        )
    return matching[0] if matching else None


def _path_mentions(map_: Map) -> list[tuple[Path, Mention]]:
    """Return each path under one of `PATH_KEYS`, with the file that names it."""
    mentions = [(map_.folder / "map.md", mention) for mention in map_.mentions]
    for task in map_.tasks.values():
        if task.file:
            mentions += [(task.file, mention) for mention in task.mentions]
    return [(file, mention) for file, mention in mentions if mention.key in PATH_KEYS]


def _newer_plugin_notice(folder: Path) -> str | None:
    """Return a notice if the map was adopted from a plugin that has since been updated."""
    stamp = json_objects.read(folder / plugins.STAMP)
    if not stamp:
        return None
    adopted = str(stamp.get("version") or "")
    for plugin in plugins.installed():
        is_newer = version_order(plugin.version) > version_order(adopted)
        if plugin.name == stamp.get("plugin") and is_newer:
            return (
                f"This map was adopted from `{plugin.name}` {adopted}, and {plugin.version} is "
                f"installed. The repository's copy stays in use; the newer is in {plugin.folder}."
            )
    return None
