"""What hooks need of a clone's map, which is read only when it has changed."""

import os

from rolling.hooks.clone import Clone
from rolling.hooks.fast_json import Data, read_json, read_text
from rolling.maps import locations


def map_facts(clone: Clone) -> "Data | None":
    """The map's folder, destructive shell and first error, or None if this clone has no map."""
    own, config = locations.own(clone.root), clone.common_dir + "/config"
    folders = [own] if own else [root for root in plugin_roots() if root and _likely(root, config)]
    if not own and os.path.exists(clone.state + "/map/map.md"):
        folders.append(locations.personal(clone.common_dir))
    parts = ("map.md", "lessons", ".claude-plugin/plugin.json")
    sources = [f"{folder}/{part}" for folder in folders for part in parts] + [config, __file__]
    return clone.cached("map", sources, lambda: _read(clone)) if folders else None


def plugin_roots() -> list[str]:
    """The map that each other plugin has registered, or an empty string for one with none."""
    own = os.path.basename(os.environ.get("CLAUDE_PLUGIN_DATA", ""))
    return [root for name, root in sorted(locations.registered().items()) if name != own]


def _likely(plugin: str, git_config: str) -> bool:
    """Whether the clone mentions the owner and name that a plugin is for. The resolver decides."""
    declared = read_json(plugin + "/.claude-plugin/plugin.json", {})
    for key in ("metadata", "rolling", "repo"):
        declared = declared.get(key) if isinstance(declared, dict) else None
    if not isinstance(declared, str):
        return False
    name = declared.lower().strip("/").removesuffix(".git").replace(":", "/")
    pieces = "*".join(name.split("/")[-2:]).replace("?", "*").split("*")
    return all(piece in read_text(git_config).lower() for piece in pieces)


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
    errors = (str(p) for p in map_.problems if p.error and p.file == folder / "map.md")
    return {
        "folder": os.path.realpath(folder),
        "destructive": map_.destructive_shells,
        "fault": next(errors, ""),
    }
