"""Finds the very values that the environment and the current clone's secret files hold."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache

from rolling import secret_files
from rolling.masking.words import Secrecy, is_placeholder, looks_random, secrecy

_DEPTH = 2  # folders below the root, which reaches `apps/web/.env`
_MOST_FOLDERS, _MOST_VALUES = 200, 500
_NOT_SEARCHED = ("node_modules", "vendor", "target", "build", "dist", "venv", "__pycache__")
_HINT = r"(?i)pass|pw|secret|token|key|credential|auth|salt"
_FILE_HINT = r"(?i)^\.|env|secret|credential|token|auth|\.(key|properties|tfvars)"
_SETTING = r"""(?x)(?<![\w.-])([\w.-]{1,100})["']?[ \t]{0,20}[=:][ \t]{0,20}
    (?:"([^"\n]{1,4000})"|'([^'\n]{1,4000})'|([^\s"']+))"""
_URL_PASSWORD = r"://[^\s/:@]{0,200}:([^\s/@]{1,200})@"


def find(text: str) -> Iterator[tuple[int, int]]:
    """Yields where each secret starts and ends."""
    try:
        folder = os.getcwd()
    except OSError:
        folder = "/"
    for value in _values(folder):
        if value not in text:
            continue
        pattern = re.escape(value)
        if len(value) < 16:  # it could be part of a commit's id, or of a longer word
            pattern = rf"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])"
        for match in re.finditer(pattern, text):
            yield match.span()


@cache
def _values(folder: str) -> list[str]:
    """Returns the secrets that are known in a folder. They are read once, and never stored."""
    settings = list(os.environ.items())
    for file in _secret_files(folder):
        text = secret_files.read(file).strip()
        if re.fullmatch(r"[\w+/-]+=*", text):  # the whole file is one key
            settings.append(("secret", text))
        for match in re.finditer(_SETTING, text):
            settings.append((match[1], match[match.lastindex or 0]))
    values = []
    for name, value in settings:
        if "@" in value:
            values += re.findall(_URL_PASSWORD, value)
        if re.search(_HINT, name) and name not in ("PWD", "OLDPWD"):
            level = secrecy(name)
            if level is Secrecy.CERTAIN or (level is Secrecy.POSSIBLE and looks_random(value)):
                values.append(value)
    return list(dict.fromkeys(filter(_is_distinctive, values)))[:_MOST_VALUES]


def _is_distinctive(value: str) -> bool:
    """A development password such as `postgres` is also a word that text needs."""
    if is_placeholder(value) or os.path.isabs(value):
        return False
    return len(value) >= 12 or looks_random(value)


def _secret_files(folder: str) -> Iterator[str]:
    """Yields those near the top of the clone that the folder is in, ignored ones too."""
    root = folder
    while not os.path.lexists(os.path.join(root, ".git")):
        if root == os.path.dirname(root):
            return
        root = os.path.dirname(root)
    level = [root]
    for _ in range(_DEPTH + 1):
        below = []
        for parent in level[:_MOST_FOLDERS]:
            for entry in _entries(parent):
                if entry.is_dir(follow_symlinks=False):
                    if entry.name not in _NOT_SEARCHED and not entry.name.startswith("."):
                        below.append(entry.path)
                elif re.search(_FILE_HINT, entry.name) and secret_files.has_telling_name(
                    entry.name
                ):
                    yield entry.path
        level = sorted(below)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
