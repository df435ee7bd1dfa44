"""Cuts a diff to a size limit. Hand-written files come first, and hunks are kept whole."""

from __future__ import annotations

import re
from collections.abc import Collection
from enum import IntEnum
from functools import partial
from itertools import groupby

from rolling.git import trees
from rolling.languages import Kind, is_code
from rolling.languages.codebase import Codebase
from rolling.languages.kinds import FileKinds
from rolling.masking import mask
from rolling.secret_files import has_suspicious_name, is_secret
from rolling.text import fenced, joined, listing

_MOST_FILES = 500
_READ_FACTOR = 50  # Read this many times the limit from git, since much of its output is dropped.
_GENERATED_PATH = re.compile(
    r"""
    (^|/)(locales?|i18n|l10n|translations?|_*generated_*|dist|__snapshots__)/
    | [.-]lock\b                                            # yarn.lock, package-lock.json
    | (^|/)go\.sum$
    | \.(pot?|snap|svg|map|(min|gen|generated|pb)\.\w+)$    # de.po, app.min.js, api.pb.go
    | _pb2\.py$
    """,
    re.VERBOSE,
)
_TRANSLATION_FOLDER = r"i18n/|l10n/"
_RENAMED_FROM = r"(?m)^rename from (.+)$"
_LINE_MARKER = r"(?m)^[-+ ]"  # This is the character before each line of a hunk.


def between(repo: Codebase, old: str, new: str, limit: int, first: Collection[str] = ()) -> str:
    """Return the diff of two trees in about `limit` characters, or nothing if they are the same.

    Among files of the same priority, those in `first` come first.
    """
    priority = partial(_priority, repo.kinds)
    paths = sorted(
        trees.changes(repo, old, new), key=lambda path: (priority(path), path not in first)
    )
    if not paths:
        return ""

    text = ""
    complete = set()
    for _, paths_of_priority in groupby(paths[:_MOST_FILES], priority):
        group = list(paths_of_priority)
        patch_by_path = trees.patches(repo, old, new, _READ_FACTOR * limit, group)
        for path in group:
            if not patch_by_path.get(path):
                continue
            header, *hunks = _without_secrets(repo, path, (old, new), patch_by_path[path])
            text, is_complete = _append_file(text, header, hunks, limit)
            if is_complete:
                complete.add(path)
        if not complete.issuperset(group):
            break

    cut_paths = listing(path for path in paths if path not in complete)
    if not cut_paths:
        return fenced(text, "diff")
    notice = f"[cut: the diff goes on in {cut_paths}. Read the remaining files directly.]"
    return joined(fenced(text, "diff"), notice)


def _append_file(text: str, header: str, hunks: list[str], limit: int) -> tuple[str, bool]:
    """Return the text with as many of a file's hunks as fit, and whether they all did."""
    room = limit - len(text) - len(header)
    fitting = []
    for hunk in hunks:
        if len(hunk) > room:
            break
        fitting.append(hunk)
        room -= len(hunk)

    if fitting or (not hunks and room >= 0):
        return text + header + "".join(fitting), len(fitting) == len(hunks)
    if hunks and not text:
        # The first hunk is too long even by itself, so it is cut between two lines.
        opening = (header + hunks[0])[:limit]
        return opening.rpartition("\n")[0] + "\n", False
    return text, False


def _without_secrets(
    repo: Codebase, path: str, sides: tuple[str, str], patch: list[str]
) -> list[str]:
    """Mask a file's hunks. Of a file that looks like a secret, keep only the header."""
    header, *hunks = patch
    names = [path, *re.findall(_RENAMED_FROM, header)]
    text = re.sub(_LINE_MARKER, "", "".join(hunks))
    if any(has_suspicious_name(name) for name in names):
        # The secret may lie outside the hunks, so both versions of the file are read whole.
        for side in sides:
            for entry in trees.entries(repo, side, names).values():
                text += trees.text(repo, entry)
    if hunks and any(is_secret(name, text) for name in names):
        return [header + "[not shown: this file looks like a secret]\n"]
    return [header, *map(mask, hunks)]


def of_kinds(repo: Codebase, commit: str, kinds: Collection[Kind], limit: int) -> str:
    """Return a commit's diff, for only the files of these kinds."""
    parent = commit + "^"
    changes = trees.changes(repo, parent, commit)
    edits = {path: change.new for path, change in changes.items() if repo.kinds.of(path) in kinds}
    if not edits:
        return ""
    return between(repo, parent, trees.edited(repo, parent, edits), limit)


class _Priority(IntEnum):
    """Files come in a diff in this order."""

    SOURCE = 0
    TEST = 1
    OTHER = 2
    GENERATED = 3


def _priority(kinds: FileKinds, path: str) -> _Priority:
    if _is_generated(path):
        return _Priority.GENERATED
    kind = kinds.of(path)
    if kind in (Kind.SOURCE, Kind.SCHEMA):
        return _Priority.SOURCE
    if kind is Kind.TEST:
        return _Priority.TEST
    return _Priority.OTHER


def _is_generated(path: str) -> bool:
    if not _GENERATED_PATH.search(path):
        return False
    # A folder such as `i18n/` also holds the hand-written code that loads the translations.
    return not (is_code(path) and re.search(_TRANSLATION_FOLDER, path))
