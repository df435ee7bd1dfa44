"""What a project's Claude Code settings need: the marketplace, the tutor, and prompts."""

from __future__ import annotations

import re
from enum import Enum, auto
from itertools import dropwhile
from pathlib import Path

from rolling.authoring.json_file import JsonFile
from rolling.authoring.origin import Origin
from rolling.errors import Refusal
from rolling.maps import bounds
from rolling.maps.model import Map
from rolling.shell.lexer import Lexer

FILE = ".claude/settings.json"

_QUOTES = r"""["'\\]*"""
_SUBSTITUTION = r"(\$\([^()]*\)|`[^`]*`)"
_SCRIPT = re.compile(
    r"((?:pnpm|yarn|bun)(?: (?:--filter|-F|--dir|-C|--cwd|workspace)[ =]\S+)*) (run )?(\w[\w:.-]*)"
)
_HARMLESS = ("cd", "pushd", "popd", "echo", "printf", "yes", "true", "sleep", "export", "set")


class SettingsNote(Enum):
    MARKETPLACE_ADDED = auto()
    MARKETPLACE_DIFFERS = auto()
    MARKETPLACE_UNKNOWN = auto()
    TUTOR_ADDED = auto()
    TUTOR_OFF = auto()


def ask_rules(map_: Map) -> list[str]:
    """A rule for each step of each destructive operation: the host judges steps one by one."""
    steps = [step for shell in map_.destructive_shells for step in _steps(shell)]
    escaped = (re.sub(r"[\\()]", r"\\\g<0>", step) for step in steps)
    return list(dict.fromkeys(f"Bash({step} *)" for step in escaped))


def merge(root: Path, map_: Map, origin: Origin) -> tuple[list[SettingsNote], list[str]]:
    """Add what the settings lack and change nothing that they have. The new rules come second."""
    if reason := bounds.escape_reason(root, FILE):
        raise Refusal(f"{FILE} {reason}.", "Make it a file in the repository.")
    file, outcomes, added = JsonFile(root / FILE), [], []
    name, source, tutor = origin.name, origin.source, origin.tutor
    known = file.data.get("extraKnownMarketplaces")
    if isinstance(known, dict) and name in known:
        if source and known[name] != {"source": source}:
            outcomes.append(SettingsNote.MARKETPLACE_DIFFERS)
    elif source:
        file.part("extraKnownMarketplaces")[name] = {"source": source}
        outcomes.append(SettingsNote.MARKETPLACE_ADDED)
    else:
        outcomes.append(SettingsNote.MARKETPLACE_UNKNOWN)
    enabled = file.part("enabledPlugins")
    if not enabled.get(tutor):
        outcomes.append(SettingsNote.TUTOR_OFF if tutor in enabled else SettingsNote.TUTOR_ADDED)
        enabled.setdefault(tutor, True)
    for rule in ask_rules(map_):
        rules = file.part("permissions", "ask", kind=list)
        if rule not in rules and rule.removesuffix(" *)") + ":*)" not in rules:
            rules.append(rule)
            added.append(rule)
    if added or {SettingsNote.MARKETPLACE_ADDED, SettingsNote.TUTOR_ADDED}.intersection(outcomes):
        file.save()
    return outcomes, added


def _steps(shell: str) -> list[str]:
    found = []
    # What a `$(...)` runs only gives the step a word, and is no reason to ask.
    for simple in Lexer(re.sub(_SUBSTITUTION, "$()", shell)).found:
        words = list(dropwhile(re.compile(r"\w+=").match, simple.words))
        if words and words[0] not in _HARMLESS and (step := _as_typed(words, shell)):
            found.append(step)
            if script := _SCRIPT.fullmatch(step):
                found.append(f"{script[1]} {'' if script[2] else 'run '}{script[3]}")
    return found or [shell]


def _as_typed(words: list[str], shell: str) -> str:
    """The words with their quotes, since the host compares text.

    They end before one that cannot be found, as `{a,b}` cannot. A shorter rule only asks more.
    """
    plain = " ".join(words)
    if plain in shell:
        return plain
    loose = {" ": r"\s+", "$()": _SUBSTITUTION}
    pieces = (loose.get(piece, re.escape(piece)) for piece in re.findall(r"\$\(\)|.", plain))
    typed = re.search(_QUOTES.join(["", *pieces, ""]), shell)
    return typed[0] if typed else _as_typed(words[:-1], shell)
