"""Moves a map between its two homes: a repository's `.rolling/`, and a plugin."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path

from rolling import json_objects
from rolling.authoring import origin, settings
from rolling.authoring.json_file import JsonFile
from rolling.authoring.mirroring import mirror
from rolling.errors import Refusal
from rolling.git import log, remotes
from rolling.git.repo import Repo
from rolling.languages.kinds import FileKinds
from rolling.languages.tracked import TrackedProject
from rolling.maps import bounds, plugins, reader, redraft, resolver
from rolling.maps.fields import slug_of
from rolling.maps.model import Map, Problem
from rolling.maps.personal import Preflight
from rolling.maps.plugins import Plugin
from rolling.system import files
from rolling.text import fenced, listing

HOOKS = "hooks/hooks.json"
# Renamed into place, because the tutor's own hooks read the file while this one runs.
REGISTER = (
    '[ -n "$CLAUDE_PLUGIN_DATA" ] && mkdir -p "$CLAUDE_PLUGIN_DATA" && cd "$CLAUDE_PLUGIN_DATA" && '
    'printf \'%s\\n\' "$CLAUDE_PLUGIN_ROOT" >"root.$$" && mv -f "root.$$" root || true'
)
# SessionStart does not fire for a plugin that is installed in the middle of a session.
_EVENTS: dict[str, dict[str, str]] = {
    "SessionStart": {},
    "UserPromptExpansion": {"matcher": "^rolling"},
}
_BEGIN, _END = "<!-- rolling-map package: begin -->", "<!-- rolling-map package: end -->"


@dataclass
class PackageOptions:
    """What the author asked for. The rest is kept from the manifest, or worked out."""

    name: str | None
    repo: str | None
    ref: str | None
    version: str | None
    replace: bool


@dataclass
class Marketplace:
    file: Path
    name: str
    plugins: list[str]

    @classmethod
    def around(cls, folder: Path) -> Marketplace | None:
        """The one whose repository holds this folder."""
        for parent in (folder.resolve(), *folder.resolve().parents):
            file = parent / ".claude-plugin/marketplace.json"
            found = json_objects.read(file)
            if isinstance(found.get("name"), str) and isinstance(found.get("plugins"), list):
                names = [one.get("name", "") for one in found["plugins"] if isinstance(one, dict)]
                return cls(file, found["name"], names)
        return None


def package(repo: Repo, map_: Map, target: Path, options: PackageOptions) -> Plugin:
    """Make or refresh a plugin in `target`, which may be the map's own folder."""
    resolver.refuse_errors(unportable(map_))
    in_place = target.resolve() == map_.folder.resolve()
    if not in_place and any(target.glob("[!.]*")) and not plugins.plugin_at(target):
        raise Refusal(f"{target} holds other files.", "Name a new folder, or a map plugin's.")
    if (repo.root / ".rolling").resolve() in (target.resolve(), *target.resolve().parents):
        raise Refusal("A plugin cannot be made in `.rolling/`.", "Name a folder outside it.")
    manifest, hooks = _manifest(repo, map_, target, options), _hooks(target)
    market = Marketplace.around(target)
    # A dependency's bare name is looked for in the plugin's own marketplace.
    if market and "rolling" in market.plugins:
        manifest.data.setdefault("dependencies", ["rolling"])
    mirror(map_, target, options.replace)
    manifest.save()
    hooks.save()
    plugin = plugins.plugin_at(target)
    assert plugin
    _write_readme(plugin, map_, market, manifest.data.get("dependencies") == ["rolling"])
    return plugin


def choose(repo: Repo, named: str | None) -> Plugin:
    """The plugin with this name or in this folder, or else the one for this clone."""
    installed = plugins.installed()
    if named:
        found = [plugin for plugin in installed if plugin.name == named.partition("@")[0]]
        found = found or list(filter(None, [plugins.plugin_at(Path(named).resolve())]))
        cause = f"`{named}` is neither an installed map plugin nor the folder of one."
    else:
        found = plugins.serving(repo)
        cause = f"{'More than one' if found else 'No'} installed map plugin matches this clone."
    if len(found) == 1:
        return found[0]
    names = listing(plugin.name for plugin in found or installed)
    advice = f"Name one of: {names}." if names else "Install the plugin, or name its folder."
    raise Refusal(cause, advice)


def adopt(repo: Repo, plugin: Plugin, replace: bool) -> Map:
    """Copy a plugin's map into the repository, stamped with where it came from."""
    map_ = copy_in(repo, plugin.folder, replace)
    stamp = {"plugin": plugin.name, "version": plugin.version, "ref": plugin.ref}
    files.write(repo.root / ".rolling" / plugins.STAMP, json.dumps(stamp, indent=2) + "\n", None)
    return map_


def copy_in(repo: Repo, folder: Path, replace: bool) -> Map:
    if folder == resolver.personal(repo) and not Preflight.read(folder).whole:
        redraft.redraft(TrackedProject(repo.root, FileKinds(repo.root), repo.files()), folder)
    map_, target = reader.read(folder), repo.root / ".rolling"
    resolver.refuse_errors(map_.problems + resolver.escapes(map_, repo.root))
    if reason := bounds.escape_reason(repo.root, ".rolling"):
        raise Refusal(f"`.rolling` {reason}.", "Move it aside, then run the command again.")
    if replace and log.uncommitted(repo, ".rolling"):
        raise Refusal(
            "`.rolling/` holds changes that are not committed, and replacing it would lose them.",
            "Commit them or move them aside, then run the command again.",
        )
    mirror(map_, target, replace)
    return map_


def unportable(map_: Map) -> list[Problem]:
    """Commands that run a script of the map's, which a plugin cannot put in the learner's tree."""
    shells = {**map_.commands, **map_.operations}
    file = map_.folder / "map.md"
    lines = file.read_bytes().decode().lower().split("\n") if shells else []
    return [
        Problem(
            file,
            next((n for n, line in enumerate(lines, 1) if line.strip().startswith(f"{key}:")), 1),
            f"`{key}` runs a file in `.rolling/`, which a plugin's learners will not have. "
            "Spell out its commands, or use a script of the repository's.",
        )
        for key, shell in shells.items()
        if ".rolling/" in shell
    ]


def plugin_problems(map_: Map) -> list[Problem]:
    """What would keep a map plugin from being found, or from working."""
    found = unportable(map_)
    if not plugins.plugin_at(map_.folder):
        message = 'This must be JSON with `"metadata": {"rolling": {"repo": "host/owner/name"}}`.'
        found.append(Problem(map_.folder / plugins.MANIFEST, 1, message))
    hooked = _hooked_events(map_.folder)
    for event in (event for event in _EVENTS if event not in hooked):
        message = f"No {event} hook registers the map. Run `rolling-map package` on its folder."
        # With either hook the map is found, if only later.
        found.append(Problem(map_.folder / HOOKS, 1, message, error=hooked.isdisjoint(_EVENTS)))
    return found


def _hooked_events(folder: Path) -> set[str]:
    """A manifest may hold hooks itself, or name more files of them."""
    declared = json_objects.read(folder / plugins.MANIFEST).get("hooks")
    found: set[str] = set()
    for place in [HOOKS, *(declared if isinstance(declared, list) else [declared])]:
        config = json_objects.read(folder / place) if isinstance(place, str) else place
        events = config.get("hooks", config) if isinstance(config, dict) else None
        if isinstance(events, dict):
            found.update(event for event, groups in events.items() if groups)
    return found


def _manifest(repo: Repo, map_: Map, target: Path, options: PackageOptions) -> JsonFile:
    file = JsonFile(target / plugins.MANIFEST)
    manifest = file.data
    name = options.name or manifest.get("name") or slug_of(map_.name)
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name) or name in ("rolling", "rolling-author"):
        raise Refusal(f"`{name}` cannot name the plugin.", "Give --name, like `my-project`.")
    manifest["name"] = name
    manifest.setdefault("version", None)
    manifest.setdefault("description", f"A Rolling Start map of {map_.name}")
    manifest.setdefault("author", {"name": f"The authors of the {map_.name} map"})
    declared = file.part("metadata", "rolling")
    declared["repo"] = _pattern(repo, options.repo or declared.get("repo"))
    if ref := options.ref or declared.get("ref") or log.last_tag(repo):
        commit = repo.commit_of(str(ref))
        if not commit:
            raise Refusal(f"`{ref}` is not in this clone.", "Fetch it, or give another --ref.")
        declared.update(ref=ref, commit=commit)
    release = re.fullmatch(r"v?(\d+\.\d+\.\d+)", str(ref))
    version = options.version or manifest["version"]
    manifest["version"] = version or (release[1] if release else "0.1.0")
    return file


def _pattern(repo: Repo, given: object) -> str:
    if given and isinstance(given, str):
        return remotes.address(given) or given
    if address := remotes.shared_address(repo):
        return address
    raise Refusal(
        "This clone has no remote that says which repository the map is for.",
        "Give --repo host/owner/name, such as `github.com/acme/shop`.",
    )


def _hooks(target: Path) -> JsonFile:
    file = JsonFile(target / HOOKS)
    for event, matcher in _EVENTS.items():
        groups = file.part("hooks", event, kind=list)
        group = {**matcher, "hooks": [{"type": "command", "command": REGISTER}]}
        if group not in groups:
            groups.append(group)
    return file


def _write_readme(plugin: Plugin, map_: Map, market: Marketplace | None, with_tutor: bool) -> None:
    """Only the part between the markers is ours. The author may write around it."""
    release = f" at {plugin.ref}" if plugin.ref else ""
    name = market.name if market else "MARKETPLACE"
    given = f"the `{name}` marketplace added" if market else f"its marketplace's name for {name}"
    tutor = "" if with_tutor else f"/plugin install {origin.find().tutor}\n"
    parts = [
        f"## Install\n\nThis plugin holds a Rolling Start map of `{plugin.repo}`{release}. "
        f"In Claude Code, in a clone of that repository, with {given}:",
        fenced(f"{tutor}/plugin install {plugin.name}@{name}\n/rolling:start"),
    ]
    if rules := settings.ask_rules(map_):
        parts += [
            "Some of the project's operations destroy data, and a plugin cannot ship permission "
            "rules. To be asked before each, even with hooks off, add these to "
            "`.claude/settings.local.json` in the clone:",
            fenced(json.dumps({"permissions": {"ask": rules}}, indent=2), "json"),
        ]
    file = plugin.folder / "README.md"
    old = file.read_bytes() if file.exists() else f"# The {map_.name} map\n".encode()
    before, marked, rest = old.partition(_BEGIN.encode())
    _, closed, after = rest.partition(_END.encode())
    ours = "\n\n".join([_BEGIN, *parts, _END]).encode()
    text = before + (ours if marked else b"\n" + ours) + (after if closed else b"\n" + rest)
    files.write(file, text, mode=None)
