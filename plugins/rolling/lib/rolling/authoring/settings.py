"""What a project's Claude Code settings need: the marketplace, the tutor, and prompts."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from rolling import json_objects
from rolling.authoring.writing import load_json, part, save_json
from rolling.errors import Refusal
from rolling.git import remotes
from rolling.maps import paths
from rolling.maps.model import Map
from rolling.system import folders

FILE = ".claude/settings.json"
MARKETPLACE = "rollingstart"
TUTOR = f"rolling@{MARKETPLACE}"

_STEP = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|\$\([^()]*\)|[<>]&|[^;&|()\n])+""")
_ASSIGNMENTS = re.compile(r"""(?:\w+=(?:"[^"]*"|'[^']*'|\S)*(?:\s+|$))*""")
_SCRIPT = re.compile(
    r"((?:pnpm|yarn|bun)(?: (?:--filter|-F|--dir|-C|--cwd|workspace)[ =]\S+)*) (run )?(\w[\w:.-]*)"
)
_HARMLESS = ("cd", "pushd", "popd", "echo", "printf", "yes", "true", "sleep", "export", "set")


def ask_rules(map_: Map) -> list[str]:
    """A rule for each step of each destructive operation: the host judges steps one by one."""
    steps = [step for key in map_.destructive for step in _steps(map_.operations[key])]
    escaped = (re.sub(r"[\\()]", r"\\\g<0>", step) for step in steps)
    return list(dict.fromkeys(f"Bash({step} *)" for step in escaped))


def merge(root: Path, map_: Map, marketplace: str | None) -> tuple[list[str], list[str]]:
    """Add what the settings lack and change nothing that they have. Gives additions and notes."""
    if reason := paths.escape(root, FILE):
        raise Refusal(f"{FILE} {reason}.", "Make it a file in the repository.")
    file = root / FILE
    settings = load_json(file)
    added: list[str] = []
    notes = _merge_marketplace(settings, file, marketplace, added)
    enabled = part(settings, "enabledPlugins", {}, file)
    if TUTOR not in enabled:
        enabled[TUTOR] = True
        added.append(f"the plugin {TUTOR}")
    elif not enabled[TUTOR]:
        notes.append(f"The settings turn {TUTOR} off, and that was left as it is.")
    for rule in ask_rules(map_):
        rules = part(part(settings, "permissions", {}, file), "ask", [], file)
        if rule not in rules and rule.removesuffix(" *)") + ":*)" not in rules:
            rules.append(rule)
            added.append(f"a prompt before {rule}")
    if added:
        save_json(file, settings)
    return added, notes


def _merge_marketplace(
    settings: dict[str, Any], file: Path, typed: str | None, added: list[str]
) -> list[str]:
    source = _source(typed) if typed else _installed_source()
    known = settings.get("extraKnownMarketplaces")
    if isinstance(known, dict) and MARKETPLACE in known:
        differs = typed and known[MARKETPLACE] != {"source": source}
        return [f"The settings already have a source for `{MARKETPLACE}`."] if differs else []
    if source is None:
        return [
            f"The marketplace was not added: this machine has no `{MARKETPLACE}` that others "
            "could fetch. Run this again with `--marketplace OWNER/NAME`, or with its git URL."
        ]
    part(settings, "extraKnownMarketplaces", {}, file)[MARKETPLACE] = {"source": source}
    added.append(f"the marketplace {MARKETPLACE}")
    return []


def _source(typed: str) -> dict[str, Any]:
    if re.fullmatch(r"\w[\w-]*/[\w.-]+", typed):
        return {"source": "github", "repo": typed}
    if remotes.address(typed):
        return {"source": "git", "url": _without_credentials(typed)}
    raise Refusal(
        f"`{typed}` is not a marketplace that teammates can fetch.",
        "Give OWNER/NAME on GitHub, or a git URL.",
    )


def _installed_source() -> dict[str, Any] | None:
    """Where the author's own copy came from, so that a fork or a mirror is passed on."""
    known = json_objects.read(Path(folders.plugins(), "known_marketplaces.json")).get(MARKETPLACE)
    source = known.get("source") if isinstance(known, dict) else None
    if not isinstance(source, dict) or source.get("source") not in ("github", "git"):
        return None
    kept = ("source", "repo", "url", "ref", "path")
    return {key: _without_credentials(str(source[key])) for key in kept if key in source}


def _without_credentials(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def _steps(shell: str) -> list[str]:
    found = []
    for step in map(str.strip, _STEP.findall(shell)):
        step = re.sub(r"(\s+\d?[<>]+&?\s*[^\s'\"]+)+$", "", _ASSIGNMENTS.sub("", step, count=1))
        if step and step.split()[0] not in _HARMLESS:
            found.append(step)
        if script := _SCRIPT.fullmatch(step):
            found.append(f"{script[1]} {'' if script[2] else 'run '}{script[3]}")
    return found or [shell]
