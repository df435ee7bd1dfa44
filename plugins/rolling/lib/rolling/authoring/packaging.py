"""Converts a map between a repository's `.rolling/` folder and a plugin."""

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
# This hook writes the plugin's folder to a file in its data directory. The file is renamed into
# place, because the tutor's own hooks read the file while this one runs.
REGISTER = (
    '[ -n "$CLAUDE_PLUGIN_DATA" ] && mkdir -p "$CLAUDE_PLUGIN_DATA" && cd "$CLAUDE_PLUGIN_DATA" && '
    'printf \'%s\\n\' "$CLAUDE_PLUGIN_ROOT" >"root.$$" && mv -f "root.$$" root || true'
)
# SessionStart does not fire for a plugin that is installed in the middle of a session.
_EVENTS: dict[str, dict[str, str]] = {
    "SessionStart": {},
    "UserPromptExpansion": {"matcher": "^rolling"},
}
_BEGIN = "<!-- rolling-map package: begin -->"
_END = "<!-- rolling-map package: end -->"
_PLUGIN_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_RELEASE_TAG = re.compile(r"v?(\d+\.\d+\.\d+)")


@dataclass
class PackageOptions:
    """Holds what the author asked for. The rest is kept from the manifest, or worked out."""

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
        """Return the marketplace whose repository holds this folder, if there is one."""
        resolved = folder.resolve()
        for parent in (resolved, *resolved.parents):
            file = parent / ".claude-plugin/marketplace.json"
            manifest = json_objects.read(file)
            name = manifest.get("name")
            entries = manifest.get("plugins")
            if isinstance(name, str) and isinstance(entries, list):
                names = [entry.get("name", "") for entry in entries if isinstance(entry, dict)]
                return cls(file, name, names)
        return None


def package(repo: Repo, map_: Map, target: Path, options: PackageOptions) -> Plugin:
    """Make or refresh a plugin in `target`, which may be the map's own folder."""
    resolver.refuse_errors(unportable(map_))
    in_place = target.resolve() == map_.folder.resolve()
    if not in_place and any(target.glob("[!.]*")) and not plugins.plugin_at(target):
        raise Refusal(f"{target} holds other files.", "Name a new folder, or a map plugin's.")
    if target.resolve().is_relative_to((repo.root / ".rolling").resolve()):
        raise Refusal("A plugin cannot be made in `.rolling/`.", "Name a folder outside it.")
    manifest = _manifest(repo, map_, target, options)
    hooks = _hooks(target)
    market = Marketplace.around(target)
    # A dependency's bare name is looked for in the plugin's own marketplace.
    if market and "rolling" in market.plugins:
        manifest.data.setdefault("dependencies", ["rolling"])
    mirror(map_, target, options.replace)
    manifest.save()
    hooks.save()
    plugin = plugins.plugin_at(target)
    assert plugin
    brings_tutor = manifest.data.get("dependencies") == ["rolling"]
    _write_readme(plugin, map_, _install_section(plugin, map_, market, brings_tutor))
    return plugin


def choose(repo: Repo, named: str | None) -> Plugin:
    """Return the plugin with this name or in this folder, or else the one for this clone."""
    installed = plugins.installed()
    if named:
        found = _plugins_named(named, installed)
        cause = f"`{named}` is neither an installed map plugin nor the folder of one."
    else:
        found = plugins.serving(repo)
        how_many = "More than one" if found else "No"
        cause = f"{how_many} installed map plugin matches this clone."
    if len(found) == 1:
        return found[0]
    names = listing(plugin.name for plugin in found or installed)
    advice = f"Name one of: {names}." if names else "Install the plugin, or name its folder."
    raise Refusal(cause, advice)


def _plugins_named(named: str, installed: list[Plugin]) -> list[Plugin]:
    name = named.partition("@")[0]
    namesakes = [plugin for plugin in installed if plugin.name == name]
    if namesakes:
        return namesakes
    in_folder = plugins.plugin_at(Path(named).resolve())
    return [in_folder] if in_folder else []


def adopt(repo: Repo, plugin: Plugin, replace: bool) -> Map:
    """Copy a plugin's map into the repository, stamped with where it came from."""
    map_ = copy_in(repo, plugin.folder, replace)
    stamp = {"plugin": plugin.name, "version": plugin.version, "ref": plugin.ref}
    files.write(repo.root / ".rolling" / plugins.STAMP, json.dumps(stamp, indent=2) + "\n", None)
    return map_


def copy_in(repo: Repo, folder: Path, replace: bool) -> Map:
    """Copy the map in a folder to the repository's `.rolling/`."""
    if folder == resolver.personal(repo) and not Preflight.read(folder).commands_are_current:
        redraft.redraft(TrackedProject(repo.root, FileKinds(repo.root), repo.files()), folder)
    map_ = reader.read(folder)
    resolver.refuse_errors(map_.problems + resolver.escapes(map_, repo.root))
    reason = bounds.escape_reason(repo.root, ".rolling")
    if reason:
        raise Refusal(f"`.rolling` {reason}.", "Move it aside, then run the command again.")
    if replace and log.uncommitted(repo, ".rolling"):
        raise Refusal(
            "`.rolling/` holds changes that are not committed, and replacing it would lose them.",
            "Commit them or move them aside, then run the command again.",
        )
    mirror(map_, repo.root / ".rolling", replace)
    return map_


def unportable(map_: Map) -> list[Problem]:
    """Find the commands that run a file in `.rolling/`, which a plugin cannot provide."""
    shells = {**map_.commands, **map_.operations}
    file = map_.folder / "map.md"
    problems = []
    for key, shell in shells.items():
        if ".rolling/" in shell:
            message = (
                f"`{key}` runs a file in `.rolling/`, which a plugin's learners will not have. "
                "Spell out its commands, or use a script of the repository's."
            )
            problems.append(Problem(file, _line_of_key(file, key), message))
    return problems


def _line_of_key(file: Path, key: str) -> int:
    lines = file.read_bytes().decode().lower().split("\n")
    for number, line in enumerate(lines, 1):
        if line.strip().startswith(f"{key}:"):
            return number
    return 1


def plugin_problems(map_: Map) -> list[Problem]:
    """Return what would keep a map plugin from being found, or from working."""
    found = unportable(map_)
    if not plugins.plugin_at(map_.folder):
        message = 'This must be JSON with `"metadata": {"rolling": {"repo": "host/owner/name"}}`.'
        found.append(Problem(map_.folder / plugins.MANIFEST, 1, message))
    hooked = _hooked_events(map_.folder)
    for event in _EVENTS:
        if event in hooked:
            continue
        message = f"No {event} hook registers the map. Run `rolling-map package` on its folder."
        # Either hook is enough to register the map eventually.
        found.append(Problem(map_.folder / HOOKS, 1, message, error=hooked.isdisjoint(_EVENTS)))
    return found


def _hooked_events(folder: Path) -> set[str]:
    """Return the events for which a plugin has some hook."""
    # A manifest may hold hooks itself, or name more files of them.
    declared = json_objects.read(folder / plugins.MANIFEST).get("hooks")
    entries = declared if isinstance(declared, list) else [declared]
    found: set[str] = set()
    for entry in [HOOKS, *entries]:
        config = json_objects.read(folder / entry) if isinstance(entry, str) else entry
        if not isinstance(config, dict):
            continue
        events = config.get("hooks", config)
        if isinstance(events, dict):
            found.update(event for event, groups in events.items() if groups)
    return found


def _manifest(repo: Repo, map_: Map, target: Path, options: PackageOptions) -> JsonFile:
    file = JsonFile(target / plugins.MANIFEST)
    manifest = file.data
    name = options.name or manifest.get("name") or slug_of(map_.name)
    if not _PLUGIN_NAME.fullmatch(name) or name in ("rolling", "rolling-author"):
        raise Refusal(f"`{name}` cannot name the plugin.", "Give --name, like `my-project`.")
    manifest["name"] = name
    manifest.setdefault("version", None)
    manifest.setdefault("description", f"A Rolling Start map of {map_.name}")
    manifest.setdefault("author", {"name": f"The authors of the {map_.name} map"})
    declared = file.part("metadata", "rolling")
    declared["repo"] = _repository_address(repo, options.repo or declared.get("repo"))
    ref = options.ref or declared.get("ref") or log.last_tag(repo)
    if ref:
        commit = repo.commit_of(str(ref))
        if not commit:
            raise Refusal(f"`{ref}` is not in this clone.", "Fetch it, or give another --ref.")
        declared.update(ref=ref, commit=commit)
    release = _RELEASE_TAG.fullmatch(str(ref))
    default_version = release[1] if release else "0.1.0"
    manifest["version"] = options.version or manifest["version"] or default_version
    return file


def _repository_address(repo: Repo, given: object) -> str:
    if given and isinstance(given, str):
        return remotes.address(given) or given
    address = remotes.shared_address(repo)
    if address:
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


def _install_section(
    plugin: Plugin, map_: Map, market: Marketplace | None, brings_tutor: bool
) -> str:
    release = f" at {plugin.ref}" if plugin.ref else ""
    name = market.name if market else "MARKETPLACE"
    given = f"the `{name}` marketplace added" if market else f"its marketplace's name for {name}"
    tutor = "" if brings_tutor else f"/plugin install {origin.find().tutor}\n"
    parts = [
        f"## Install\n\nThis plugin holds a Rolling Start map of `{plugin.repo}`{release}. "
        f"In Claude Code, in a clone of that repository, with {given}:",
        fenced(f"{tutor}/plugin install {plugin.name}@{name}\n/rolling:start"),
    ]
    rules = settings.ask_rules(map_)
    if rules:
        parts += [
            "Some of the project's operations destroy data, and a plugin cannot ship permission "
            "rules. To be asked before each, even with hooks off, add these to "
            "`.claude/settings.local.json` in the clone:",
            fenced(json.dumps({"permissions": {"ask": rules}}, indent=2), "json"),
        ]
    return "\n\n".join(parts)


def _write_readme(plugin: Plugin, map_: Map, section: str) -> None:
    """Put the section between the README's markers, and keep what the author wrote around it."""
    file = plugin.folder / "README.md"
    old = file.read_bytes() if file.exists() else f"# The {map_.name} map\n".encode()
    before, begin_marker, rest = old.partition(_BEGIN.encode())
    _, end_marker, after = rest.partition(_END.encode())
    if not begin_marker:
        before += b"\n"
    if not end_marker:
        after = b"\n" + rest
    marked_section = f"{_BEGIN}\n\n{section}\n\n{_END}".encode()
    files.write(file, before + marked_section + after, mode=None)
