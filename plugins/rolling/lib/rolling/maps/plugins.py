"""Map plugins: which are installed, and which repository each is for."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from rolling import json_objects
from rolling.git import remotes
from rolling.git.repo import Repo
from rolling.maps import locations

MANIFEST = ".claude-plugin/plugin.json"
STAMP = "adopted.json"  # in an adopted map: the plugin and the version that it was copied from


@dataclass(frozen=True)
class Plugin:
    folder: Path
    name: str
    version: str
    repo: str  # a pattern on host/owner/name
    ref: str  # the release that the map describes
    commit: str  # that release's commit, for a clone without tags

    def release(self, repo: Repo) -> str | None:
        """The commit that the map describes, if the clone has it."""
        commits = (repo.commit_of(name) for name in (self.ref, self.commit) if name)
        return next(filter(None, commits), None)

    def serves(self, addresses: list[str]) -> bool:
        pattern = remotes.address(self.repo) or self.repo.lower().strip("/").removesuffix(".git")
        return any(fnmatchcase(one, pattern) for one in addresses)


def plugin_at(folder: Path) -> Plugin | None:
    """The map plugin in a folder, or None if its manifest does not declare one."""
    manifest = json_objects.read(folder / MANIFEST)
    metadata = manifest.get("metadata")
    declared = metadata.get("rolling") if isinstance(metadata, dict) else None
    if not isinstance(declared, dict) or not isinstance(declared.get("repo"), str):
        return None
    return Plugin(
        folder,
        name=str(manifest.get("name") or folder.name),
        version=str(manifest.get("version") or ""),
        repo=declared["repo"],
        ref=str(declared.get("ref") or ""),
        commit=str(declared.get("commit") or ""),
    )


def installed() -> list[Plugin]:
    """Each map plugin that has registered itself and is still on disk."""
    found = (plugin_at(Path(root)) for root in locations.registered().values() if root)
    # A plugin has a data directory for each way that it was loaded. The last to run is in use.
    return list({plugin.name: plugin for plugin in found if plugin}.values())


def serving(repo: Repo) -> list[Plugin]:
    """The installed map plugins for any of the clone's remotes."""
    plugins = installed()
    addresses = remotes.addresses(repo) if plugins else []
    return [plugin for plugin in plugins if plugin.serves(addresses)]


def version_order(version: str) -> tuple[list[int], bool, list[int]]:
    """`1.2` is `1.2.0`, which comes after `1.2.0-rc.1`."""
    release, _, preview = version.partition("+")[0].partition("-")
    numbers, steps = ([int(n) for n in re.findall(r"\d{1,18}", s)] for s in (release, preview))
    return [*numbers, 0, 0][: max(3, len(numbers))], not preview, steps
