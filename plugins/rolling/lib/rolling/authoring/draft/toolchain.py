"""What guessing a map's commands and its operations have in common."""

from __future__ import annotations

import posixpath
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rolling.authoring.draft.scripts import Script
from rolling.authoring.draft.tree import Tree
from rolling.maps.fields import slug_of
from rolling.text import unique


class Usual(NamedTuple):
    test: str
    runner: str
    install: str


# By manifest, the toolchains in which every project is tested and installed the same way.
USUAL = {
    "go.mod": Usual("go test", "go", "go mod download"),
    "Cargo.toml": Usual("cargo test", "cargo", "cargo fetch"),
    ".rspec": Usual("bundle exec rspec", "", "bundle install"),
    "mix.exs": Usual("mix test", "", "mix deps.get"),
    "phpunit.xml.dist": Usual("vendor/bin/phpunit", "", "composer install"),
}


@dataclass
class Entry:
    """A line of the map's `commands` or `operations`."""

    key: str
    shell: str
    origin: str  # what it was guessed from
    runner: str = ""
    root: str = ""
    tests: bool = False
    destructive: bool = False


def from_script(script: Script) -> Entry:
    key = slug_of(f"{posixpath.basename(script.folder)} {script.name}")
    return Entry(key, script.call, "the project's scripts")


def distinct(entries: list[Entry], taken: Sequence[str] = ()) -> list[Entry]:
    """One entry for each shell, with a key that is neither another's nor taken."""
    kept: dict[str, Entry] = {}
    for entry in entries:
        if entry.shell not in kept:
            entry.key = unique(entry.key, [*taken, *(other.key for other in kept.values())])
            kept[entry.shell] = entry
    return list(kept.values())


def within(folder: str, shell: str) -> str:
    return f"cd {shlex.quote(folder)} && {shell}" if folder else shell


def python_tool(tree: Tree, folder: str) -> str | None:
    """A lockfile's tool, if this machine has it. Otherwise the active environment is used."""
    for tool in ("uv", "poetry", "pdm"):
        if {f"{tool}.lock", posixpath.join(folder, f"{tool}.lock")} & tree.files:
            return tool if shutil.which(tool) else None
    return None
