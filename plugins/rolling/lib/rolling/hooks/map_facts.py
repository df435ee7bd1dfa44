"""Caches the facts that hooks need from a clone's map, and rereads the map only when it changes."""

import os

from rolling.hooks.clone import Clone
from rolling.hooks.fast_json import Data, read_json, read_text
from rolling.maps import locations

_PLUGIN_MANIFEST = ".claude-plugin/plugin.json"


def map_facts(clone: Clone) -> "Data | None":
    """Return the map's `folder`, `destructive` commands and first `fault`, or None without one."""
    git_config = clone.common_dir + "/config"
    folders = _possible_maps(clone, git_config)
    if not folders:
        return None
    sources = []
    for folder in folders:
        sources += [f"{folder}/map.md", f"{folder}/lessons", f"{folder}/{_PLUGIN_MANIFEST}"]
    sources += [git_config, __file__]  # A new version of this file may cache other facts.
    facts: Data | None = clone.cached("map", sources, lambda: _read(clone))
    return facts


def plugin_roots() -> list[str]:
    """Return the map that each other plugin has registered, or "" for a plugin with none."""
    this_plugin = os.path.basename(os.environ.get("CLAUDE_PLUGIN_DATA", ""))
    return [root for name, root in sorted(locations.registered().items()) if name != this_plugin]


def _possible_maps(clone: Clone, git_config: str) -> list[str]:
    """Return the folders that may hold the clone's map. The resolver, which is slow, decides."""
    in_repository = locations.chosen_or_in_repository(clone.root)
    if in_repository:
        return [in_repository]
    folders = [root for root in plugin_roots() if root and _may_be_for_clone(root, git_config)]
    if os.path.exists(clone.state + "/map/map.md"):
        folders.append(locations.personal(clone.common_dir))
    return folders


def _may_be_for_clone(plugin: str, git_config: str) -> bool:
    """Say whether the clone's git config mentions the owner and name that a plugin is for."""
    declared = read_json(f"{plugin}/{_PLUGIN_MANIFEST}", {})
    for key in ("metadata", "rolling", "repo"):
        declared = declared.get(key) if isinstance(declared, dict) else None
    if not isinstance(declared, str):
        return False
    address = declared.lower().strip("/").removesuffix(".git").replace(":", "/")
    owner_and_name = address.split("/")[-2:]
    literal_pieces = []
    for glob in owner_and_name:
        literal_pieces += glob.replace("?", "*").split("*")
    config_text = read_text(git_config).lower()
    return all(piece in config_text for piece in literal_pieces)


def _read(clone: Clone) -> "Data | None":
    from rolling.errors import Refusal
    from rolling.maps import reader, resolver

    try:
        folder = resolver.locate(clone.repo())
    except Refusal as refusal:
        return {"folder": "", "destructive": [], "fault": refusal.cause}
    if folder is None:
        return None
    map_ = reader.read(folder)
    map_file = folder / "map.md"
    errors = [problem for problem in map_.problems if problem.error and problem.file == map_file]
    return {
        "folder": os.path.realpath(folder),
        "destructive": map_.destructive_shells,
        "fault": str(errors[0]) if errors else "",
    }
