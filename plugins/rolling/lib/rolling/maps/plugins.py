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

_NUMBER = re.compile(r"\d{1,18}")


@dataclass(frozen=True)
class Plugin:
    """A Claude Code plugin that holds a map, as its manifest declares it."""

    folder: Path
    name: str
    version: str
    repo: str  # a pattern on host/owner/name
    ref: str  # the release that the map describes
    commit: str  # that release's commit, for a clone without tags

    def release(self, repo: Repo) -> str | None:
        """Return the commit that the map describes, if the clone has it."""
        for name in (self.ref, self.commit):
            commit = repo.commit_of(name) if name else None
            if commit:
                return commit
        return None

    def serves(self, addresses: list[str]) -> bool:
        """Say whether the map is for any of these remotes, each given as host/owner/name."""
        pattern = remotes.address(self.repo)
        if not pattern:  # The manifest gives no URL, but host/owner/name itself.
            pattern = self.repo.lower().strip("/").removesuffix(".git")
        return any(fnmatchcase(address, pattern) for address in addresses)


def plugin_at(folder: Path) -> Plugin | None:
    """Return the map plugin in a folder, or None if its manifest does not declare one."""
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
    """Return each map plugin that has registered itself and is still on disk."""
    by_name = {}
    for folder in locations.registered().values():
        plugin = plugin_at(Path(folder)) if folder else None
        if plugin:
            # A plugin has a data directory for each way that it was loaded. The last to run is
            # the one in use, so it replaces the others.
            by_name[plugin.name] = plugin
    return list(by_name.values())


def serving(repo: Repo) -> list[Plugin]:
    """Return the installed map plugins that are for any of the clone's remotes."""
    plugins = installed()
    if not plugins:
        return []
    addresses = remotes.addresses(repo)
    return [plugin for plugin in plugins if plugin.serves(addresses)]


def version_order(version: str) -> tuple[list[int], bool, list[int]]:
    """Return a sort key by which `1.2` is `1.2.0`, and comes after `1.2.0-rc.1`."""
    without_build = version.partition("+")[0]
    release, _, prerelease = without_build.partition("-")
    numbers = _numbers_in(release)
    # Pad to major, minor and patch. A version with no number stays empty, and so comes first.
    while numbers and len(numbers) < 3:
        numbers.append(0)
    is_final = not prerelease
    return numbers, is_final, _numbers_in(prerelease)


def _numbers_in(text: str) -> list[int]:
    return [int(digits) for digits in _NUMBER.findall(text)]
