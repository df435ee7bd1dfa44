"""The marketplace that this toolkit came from, so that a fork or a mirror is passed on."""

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


class Origin(NamedTuple):
    name: str
    source: dict[str, str] | None  # as settings spell it, if teammates could fetch it

    @property
    def tutor(self) -> str:
        return f"rolling@{self.name}"


def find(typed: str | None = None) -> Origin:
    """A plugin from git runs in the cache. One from a path runs where it lies, in a checkout."""
    checkout, cache = _PLUGIN.parent.parent, Path(folders.plugins(), "cache").resolve()
    listing = json_objects.read(checkout / ".claude-plugin/marketplace.json")
    name = checkout.name if checkout.parent == cache else str(listing.get("name") or "rollingstart")
    if typed:
        return Origin(name, _source(typed))
    known = json_objects.read(Path(folders.plugins(), "known_marketplaces.json")).get(name)
    source = known.get("source") if isinstance(known, dict) else None
    if isinstance(source, dict) and source.get("source") in ("github", "git"):
        kept = (key for key in ("source", "repo", "url", "ref", "path") if key in source)
        return Origin(name, {key: _without_credentials(str(source[key])) for key in kept})
    if isinstance(source, dict) and source.get("source") == "directory":
        checkout = Path(str(source.get("path")))
    elif not listing:
        return Origin(name, None)
    with suppress(Refusal):
        repo = Repo.find(checkout)
        if repo.root == checkout.resolve() and (url := remotes.fetch_url(repo)):
            return Origin(name, _source(url))
    return Origin(name, None)


def _source(typed: str) -> dict[str, str]:
    if re.fullmatch(r"\w[\w-]*/[\w.-]+", typed):
        return {"source": "github", "repo": typed}
    if remotes.address(typed):
        return {"source": "git", "url": _without_credentials(typed)}
    raise Refusal(
        f"`{typed}` is not a marketplace that teammates can fetch.",
        "Give OWNER/NAME on GitHub, or a git URL.",
    )


def _without_credentials(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
