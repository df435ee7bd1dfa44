"""Finds the marketplace that this toolkit came from, so that teammates get the same fork."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rolling import json_objects
from rolling.errors import Refusal
from rolling.git import remotes
from rolling.git.repo import Repo
from rolling.system import folders

_PLUGIN = Path(__file__).resolve().parents[3]
_SOURCE_KEYS = ("source", "repo", "url", "ref", "path")
_OWNER_AND_NAME = re.compile(r"\w[\w-]*/[\w.-]+")


class Origin(NamedTuple):
    name: str
    # In the format of settings.json, or None if teammates cannot fetch it.
    source: dict[str, str] | None

    @property
    def tutor(self) -> str:
        return f"rolling@{self.name}"


def find(typed: str | None = None) -> Origin:
    """Return the toolkit's marketplace. If the author `typed` a source, that one is used."""
    # A plugin installed from git runs from the cache. One installed from a path runs in place.
    checkout = _PLUGIN.parent.parent
    cache = Path(folders.plugins(), "cache").resolve()
    manifest = json_objects.read(checkout / ".claude-plugin/marketplace.json")
    if checkout.parent == cache:
        name = checkout.name
    else:
        name = str(manifest.get("name") or "rollingstart")
    if typed:
        return Origin(name, _source(typed))

    source = _registered_source(name)
    if source.get("source") in ("github", "git"):
        keys = [key for key in _SOURCE_KEYS if key in source]
        return Origin(name, {key: _without_credentials(str(source[key])) for key in keys})
    if source.get("source") == "directory":
        return Origin(name, _remote_source(Path(str(source.get("path")))))
    if manifest:
        return Origin(name, _remote_source(checkout))
    return Origin(name, None)


def _registered_source(name: str) -> dict[str, object]:
    """Return where Claude Code says that it got a marketplace, or nothing if it does not say."""
    marketplaces = json_objects.read(Path(folders.plugins(), "known_marketplaces.json"))
    entry = marketplaces.get(name)
    if not isinstance(entry, dict):
        return {}
    source = entry.get("source")
    return source if isinstance(source, dict) else {}


def _remote_source(checkout: Path) -> dict[str, str] | None:
    """Return a checkout's remote as a source, if the folder is the root of a clone with one."""
    with suppress(Refusal):
        repo = Repo.find(checkout)
        if repo.root != checkout.resolve():
            return None
        url = remotes.fetch_url(repo)
        if url:
            return _source(url)
    return None


def _source(typed: str) -> dict[str, str]:
    if _OWNER_AND_NAME.fullmatch(typed):
        return {"source": "github", "repo": typed}
    if remotes.address(typed):
        return {"source": "git", "url": _without_credentials(typed)}
    raise Refusal(
        f"`{typed}` is not a marketplace that teammates can fetch.",
        "Give OWNER/NAME on GitHub, or a git URL.",
    )


def _without_credentials(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
