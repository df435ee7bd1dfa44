"""Adds the marketplace, the tutor and permission prompts to a project's Claude Code settings."""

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
_ASSIGNMENT = re.compile(r"\w+=")
# This splits a call such as `pnpm --filter web run db:reset` into its program with the options,
# the optional `run`, and the script's name.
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
    """Return an `ask` rule for each step of each destructive operation.

    Claude Code matches permission rules against each simple command separately.
    """
    rules = []
    for shell in map_.destructive_shells:
        for step in _steps(shell):
            escaped = re.sub(r"[\\()]", r"\\\g<0>", step)
            rules.append(f"Bash({escaped} *)")
    return list(dict.fromkeys(rules))


def merge(root: Path, map_: Map, origin: Origin) -> tuple[list[SettingsNote], list[str]]:
    """Add what the settings lack, change nothing else, and return notes and the new rules."""
    reason = bounds.escape_reason(root, FILE)
    if reason:
        raise Refusal(f"{FILE} {reason}.", "Make it a file in the repository.")
    file = JsonFile(root / FILE)
    marketplace = _add_marketplace(file, origin)
    tutor = _enable_tutor(file, origin.tutor)
    rules = _add_ask_rules(file, map_)
    if rules or marketplace is SettingsNote.MARKETPLACE_ADDED or tutor is SettingsNote.TUTOR_ADDED:
        file.save()
    notes = [note for note in (marketplace, tutor) if note]
    return notes, rules


def _add_marketplace(file: JsonFile, origin: Origin) -> SettingsNote | None:
    entry = {"source": origin.source}
    known = file.data.get("extraKnownMarketplaces")
    if isinstance(known, dict) and origin.name in known:
        if origin.source and known[origin.name] != entry:
            return SettingsNote.MARKETPLACE_DIFFERS
        return None
    if not origin.source:
        return SettingsNote.MARKETPLACE_UNKNOWN
    file.part("extraKnownMarketplaces")[origin.name] = entry
    return SettingsNote.MARKETPLACE_ADDED


def _enable_tutor(file: JsonFile, tutor: str) -> SettingsNote | None:
    enabled = file.part("enabledPlugins")
    if tutor not in enabled:
        enabled[tutor] = True
        return SettingsNote.TUTOR_ADDED
    if not enabled[tutor]:
        return SettingsNote.TUTOR_OFF
    return None


def _add_ask_rules(file: JsonFile, map_: Map) -> list[str]:
    added = []
    for rule in ask_rules(map_):
        rules = file.part("permissions", "ask", kind=list)
        colon_spelling = rule.removesuffix(" *)") + ":*)"
        if rule not in rules and colon_spelling not in rules:
            rules.append(rule)
            added.append(rule)
    return added


def _steps(shell: str) -> list[str]:
    """Return each simple command in a shell line that could do harm."""
    steps = []
    # A `$(...)` only supplies an argument, so it needs no rule of its own.
    without_substitutions = re.sub(_SUBSTITUTION, "$()", shell)
    for command in Lexer(without_substitutions).found:
        words = list(dropwhile(_ASSIGNMENT.match, command.words))
        if not words or words[0] in _HARMLESS:
            continue
        step = _as_typed(words, shell)
        if step:
            steps += _spellings(step)
    return steps or [shell]


def _spellings(step: str) -> list[str]:
    """Return the step and, if it calls a package script, the same with or without `run`."""
    call = _SCRIPT.fullmatch(step)
    if not call:
        return [step]
    program, run, script = call.groups()
    if run:
        return [step, f"{program} {script}"]
    return [step, f"{program} run {script}"]


def _as_typed(words: list[str], shell: str) -> str:
    """Return the words with their original quotes from `shell`, since Claude Code compares text.

    Stop at a word that cannot be found, as after expanding `{a,b}`. A shorter rule is safe, since
    it only prompts more often.
    """
    plain = " ".join(words)
    if plain in shell:
        return plain
    # Look for the same characters, with any quotes or backslashes between them.
    special = {" ": r"\s+", "$()": _SUBSTITUTION}
    pattern = _QUOTES
    for piece in re.findall(r"\$\(\)|.", plain):
        pattern += special.get(piece, re.escape(piece)) + _QUOTES
    typed = re.search(pattern, shell)
    if typed:
        return typed[0]
    return _as_typed(words[:-1], shell)
