"""Finds the exact secret values that are set in the environment and in the clone's secret files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache

from rolling import secret_files
from rolling.masking.words import Secrecy, is_placeholder, looks_random, secrecy

_DEPTH = 2  # folders below the root, which reaches `apps/web/.env`
_MOST_FOLDERS = 200  # at each depth
_MOST_VALUES = 500
_LONGER_THAN_A_WORD = 12
_TOO_LONG_FOR_CHANCE = 16  # A shorter value could be part of a commit's id, or of a longer word.
_NOT_SEARCHED = ("node_modules", "vendor", "target", "build", "dist", "venv", "__pycache__")
# These two are cheap prefilters, so that most names skip the full checks.
_NAME_HINT = r"(?i)pass|pw|secret|token|key|credential|auth|salt"
_FILE_HINT = r"(?i)^\.|env|secret|credential|token|auth|\.(key|properties|tfvars)"
# This matches `NAME=value` or `"name": "value"`. The last group that matches is the value.
_SETTING = r"""(?x)(?<![\w.-])([\w.-]{1,100})["']?[ \t]{0,20}[=:][ \t]{0,20}
    (?:"([^"\n]{1,4000})"|'([^'\n]{1,4000})'|([^\s"']+))"""
_URL_PASSWORD = r"://[^\s/:@]{0,200}:([^\s/@]{1,200})@"  # as in `postgres://user:PASSWORD@host`
_BARE_KEY = r"[\w+/-]+=*"  # hexadecimal or base64


def find(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each secret starts and ends."""
    try:
        folder = os.getcwd()
    except OSError:
        folder = "/"
    for value in _values(folder):
        if value not in text:
            continue
        pattern = re.escape(value)
        if len(value) < _TOO_LONG_FOR_CHANCE:
            pattern = rf"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])"
        for match in re.finditer(pattern, text):
            yield match.span()


@cache
def _values(folder: str) -> list[str]:
    """Return the secrets that are known in a folder. They are read once, and never stored."""
    settings = list(os.environ.items())
    for file in _secret_files(folder):
        settings += _settings_in(file)
    values = []
    for name, value in settings:
        if "@" in value:
            values += re.findall(_URL_PASSWORD, value)
        if _is_secret_setting(name, value):
            values.append(value)
    distinctive = [value for value in dict.fromkeys(values) if _is_distinctive(value)]
    return distinctive[:_MOST_VALUES]


def _settings_in(file: str) -> Iterator[tuple[str, str]]:
    """Yield each name and value in a file. A file that is one bare key is named `secret`."""
    text = secret_files.read(file).strip()
    if re.fullmatch(_BARE_KEY, text):
        yield "secret", text
    for match in re.finditer(_SETTING, text):
        yield match[1], match[match.lastindex or 0]


def _is_secret_setting(name: str, value: str) -> bool:
    if name in ("PWD", "OLDPWD") or not re.search(_NAME_HINT, name):
        return False
    level = secrecy(name)
    if level is Secrecy.POSSIBLE:
        return looks_random(value)
    return level is Secrecy.CERTAIN


def _is_distinctive(value: str) -> bool:
    """Say whether a value can be masked wherever it appears.

    A development password such as `postgres` is also an ordinary word, so it is not.
    """
    if is_placeholder(value) or os.path.isabs(value):
        return False
    return len(value) >= _LONGER_THAN_A_WORD or looks_random(value)


def _secret_files(folder: str) -> Iterator[str]:
    """Yield the secret files near the top of the clone that holds a folder, ignored ones too."""
    root = _clone_root(folder)
    if root is None:
        return
    level = [root]
    for _ in range(_DEPTH + 1):
        below = []
        for parent in level[:_MOST_FOLDERS]:
            for entry in _entries(parent):
                if entry.is_dir(follow_symlinks=False):
                    if entry.name not in _NOT_SEARCHED and not entry.name.startswith("."):
                        below.append(entry.path)
                elif _is_worth_reading(entry.name):
                    yield entry.path
        level = sorted(below)


def _clone_root(folder: str) -> str | None:
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def _is_worth_reading(name: str) -> bool:
    return bool(re.search(_FILE_HINT, name)) and secret_files.has_suspicious_name(name)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
