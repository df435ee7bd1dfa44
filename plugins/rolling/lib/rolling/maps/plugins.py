"""Map plugins: which are installed, and which repository each is for."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from rolling import json_objects
from rolling.git.repo import Repo
from rolling.learner.places import config_dir

MANIFEST = ".claude-plugin/plugin.json"
STAMP = "adopted.json"  # in an adopted map: the plugin and the version that it was copied from

_URL = re.compile(
    r"[a-z+]+://(?:[^/]*@)?([^/:]+)(?::\d*(?=/)|:|(?=/))(.+)|(?:[^/]*@)?([^/:]+):(.+)"
)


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
        pattern = address(self.repo) or self.repo.lower().strip("/").removesuffix(".git")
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


def home() -> Path:
    """Where Claude Code keeps plugins and their data."""
    moved = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
    return Path(os.path.expanduser(moved)) if moved else Path(config_dir(), "plugins")


def installed() -> list[Plugin]:
    """Each map plugin that has registered itself and is still on disk."""
    registered = []
    for file in sorted(home().glob("data/*/root")):
        try:
            root = os.fsdecode(file.read_bytes()).rstrip("\r\n")
            plugin = plugin_at(Path(root)) if os.path.isabs(root) else None
            if plugin:
                registered.append((file.stat().st_mtime_ns, plugin))
        except OSError:
            continue
    # A plugin has a data directory for each way that it was loaded. The last to run is in use.
    registered.sort(key=lambda pair: pair[0])
    return list({plugin.name: plugin for _, plugin in registered}.values())


def serving(repo: Repo) -> list[Plugin]:
    """The installed map plugins for any of the clone's remotes."""
    plugins = installed()
    addresses = remotes(repo) if plugins else []
    return [plugin for plugin in plugins if plugin.serves(addresses)]


def remotes(repo: Repo) -> list[str]:
    """The host/owner/name of each remote, both as configured and after `insteadOf`."""
    configured = repo.ask("config", "--get-regexp", r"^remote\..*\.(push)?url$") or ""
    lines = f"{configured}\n{repo.ask('remote', '-v') or ''}".splitlines()
    urls = [words[1] for words in map(str.split, lines) if len(words) > 1]
    return list(dict.fromkeys(filter(None, map(address, urls))))


def address(url: str) -> str | None:
    """A git URL as host/owner/name, without the credentials or the port. None for a local path."""
    parts = None if url.startswith("file:") else _URL.fullmatch(url.strip().lower())
    if not parts:
        return None
    host, path = parts[1] or parts[3], parts[2] or parts[4]
    # `ssh.github.com` is for port 443, and `github.com-work` is the usual alias for a second key.
    host = re.sub(r"^(www|ssh|altssh)\.(?=.*\.)|(?<=\.com|\.org)[-_][\w-]+$", "", host)
    return f"{host}/{path.strip('/').removesuffix('.git')}"


def is_newer(version: str, than: str) -> bool:
    return _order(version) > _order(than)


def _order(version: str) -> tuple[list[int], bool, list[int]]:
    """`1.2` is `1.2.0`, which comes after `1.2.0-rc.1`."""
    release, _, preview = version.partition("+")[0].partition("-")
    numbers, steps = ([int(n) for n in re.findall(r"\d{1,18}", s)] for s in (release, preview))
    return [*numbers, 0, 0][: max(3, len(numbers))], not preview, steps
