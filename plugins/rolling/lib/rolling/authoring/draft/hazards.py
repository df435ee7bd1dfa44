"""Which of a project's scripts could cost someone their data."""

from __future__ import annotations

import posixpath
import re

from rolling.authoring.draft.tree import Tree

_DESTROYS = re.compile(
    r"\bdown\b.*\s(-v|--volumes)\b|\b(volume|system) (rm|prune)\b|\bgit (clean|reset --hard)\b"
    r"|(?<![a-z])(?<!--)(reset|drop(db)?|truncate|flush(all|db)?|wipe|purge|destroy|nuke|rollback"
    r"|downgrade)(?![a-z]|\.s?css)|\bdb[ :_-]push\b|\bmigrate[ :](dev|fresh|down)\b|\bdelete from\b"
    r"|\brm -\w+ .*(\bdata\b|\.db\b|\.sqlite|uploads|\.env\b)",
    re.I,
)
_SHIPS = re.compile(r"\b(release|publish|deploy)\b")
# A one-off script that is given the project's secrets usually writes to a real service.
_LIVE = re.compile(r"\b(dotenv|env-file)\b.*\bscripts/")


def destroys(tree: Tree, step: str) -> bool:
    """By its words, or by those of a shell script that it runs."""
    if step.startswith(("echo ", "printf ")):
        return False
    if _LIVE.search(step):
        return True
    files = [posixpath.normpath(word) for word in step.split() if word.endswith(".sh")]
    lines = [step, *(line for file in files for line in tree.text(file).split("\n"))]
    return any(_DESTROYS.search(line) for line in lines if not re.match(r"\s*(#|echo )", line))


def sounds_harmful(name: str) -> bool:
    return bool(_DESTROYS.search(name) or _SHIPS.search(name))


def tests_on_services(name: str) -> bool:
    return bool(re.match(r"(test.*\b)?e2e\b|test.*\bintegration\b", name))
