"""Which map a clone uses: ROLLING_MAP, else its own `.rolling/`, a map plugin, a personal one."""

from __future__ import annotations

import os
from pathlib import Path

from rolling import json_objects
from rolling.errors import Refusal
from rolling.git.refs import HEADS
from rolling.git.repo import Repo
from rolling.maps import bounds, locations, plugins
from rolling.maps.model import Map, Problem, Source
from rolling.maps.plugins import Plugin, version_order
from rolling.maps.reader import read

PATH_KEYS = ("roots", "scope", "scaffold", "held", "rebuild")
_MOST_ERRORS = 20


def resolve(repo: Repo) -> Map:
    """The clone's map, fit to teach from."""
    map_ = read(require(repo))
    map_.source = source_of(repo, map_.folder)
    map_.problems += escapes(map_, repo.root)
    refuse_errors(map_.problems)
    plugin = plugins.plugin_at(map_.folder)
    notice = behind(repo, plugin) if plugin else _newer_plugin(map_.folder)
    if notice:
        map_.notices.append(notice)
    return map_


def refuse_errors(problems: list[Problem]) -> None:
    errors = [str(problem) for problem in problems if problem.error]
    if errors:
        more = len(errors) - _MOST_ERRORS
        listed = errors[:_MOST_ERRORS] + ([f"and {more} more"] if more > 0 else [])
        raise Refusal(
            "\n".join(["The map has errors:", *listed]),
            "Correct those lines, or tell the map's author. `rolling-map check` lists every fault.",
        )


def require(repo: Repo) -> Path:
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
    if own := locations.own(str(repo.root)):
        if not os.path.isdir(own):
            raise Refusal(
                f"ROLLING_MAP is set to {os.environ['ROLLING_MAP']}, which is not a folder.",
                "Set it to the folder that holds map.md, or unset it.",
            )
        return Path(own)
    found = plugins.serving(repo)
    if len(found) > 1:
        raise Refusal(
            "More than one map plugin matches this repository: "
            + " and ".join(f"`{plugin.name}` ({plugin.folder})" for plugin in found)
            + ".",
            "Keep one and remove the rest with `/plugin uninstall NAME`, or set ROLLING_MAP to "
            "the folder of the one to use.",
        )
    if found:
        return found[0].folder
    return personal(repo) if (personal(repo) / "map.md").exists() else None


def personal(repo: Repo) -> Path:
    return Path(locations.personal(str(repo.common_dir)))


def source_of(repo: Repo, folder: Path) -> Source:
    if locations.own(str(repo.root)):
        return Source.ENV if chosen(repo) else Source.REPOSITORY
    return Source.PERSONAL if folder == personal(repo) else Source.PLUGIN


def chosen(repo: Repo) -> Path | None:
    folder = locations.chosen(str(repo.root))
    return Path(folder) if folder else None


def escapes(map_: Map, root: Path) -> list[Problem]:
    """The map's paths that a symbolic link in this clone takes out of bounds."""
    owners = [(map_.folder / "map.md", map_.mentions)]
    owners += [(task.file, task.mentions) for task in map_.tasks.values() if task.file]
    named = [(file, one) for file, mentions in owners for one in mentions if one.key in PATH_KEYS]
    reasons = {text: bounds.escape(root, text) for text in {one.text for _, one in named}}
    return [
        Problem(file, one.line, f"`{one.text}` {reasons[one.text]}. Name a path in the repository.")
        for file, one in named
        if reasons[one.text]
    ]


def behind(repo: Repo, plugin: Plugin) -> str | None:
    """A warning if the checkout does not hold the release that the plugin's map describes."""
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
    if commit:  # as when releases are tagged on branches of their own, which no pull brings in
        way = f"For the code that it was written on, run `git switch -c learning {commit[:12]}`."
        return f"{describes}, and this checkout has diverged from it, {effect}. {way}"
    fetch = "`git fetch --tags` (with `--unshallow` in a shallow clone)"
    return f"{describes}, which this clone lacks, {effect}. Get it with {fetch}."


def _newer_plugin(folder: Path) -> str | None:
    stamp = json_objects.read(folder / plugins.STAMP)
    adopted = str(stamp.get("version") or "")
    for plugin in plugins.installed() if stamp else []:
        newer = version_order(plugin.version) > version_order(adopted)
        if plugin.name == stamp.get("plugin") and newer:
            return (
                f"This map was adopted from `{plugin.name}` {adopted}, and {plugin.version} is "
                f"installed. The repository's copy stays in use; the newer is in {plugin.folder}."
            )
    return None
