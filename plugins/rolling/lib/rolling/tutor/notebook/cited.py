"""Finds the functions that a text cites, as `PATH#SYMBOL` or as `PATH:LINE`."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from rolling import languages
from rolling.languages.source import WORD
from rolling.recording.model import path_of
from rolling.shell.globs import covers
from rolling.text import listing
from rolling.tutor import citations
from rolling.tutor.notebook.versions import CodeVersion

_POINTER = re.compile(
    rf"(?<![^\s`'\"*])(?P<path>[^\s`'\"*#]+\.\w+)#(?P<symbol>{WORD}(?:\.{WORD})*[?!]?)"
)


def functions(working: CodeVersion, text: str, scope: Sequence[str] = ()) -> list[str]:
    """Return the cited functions as `PATH#SYMBOL`.

    A symbol may be partial, and so may a path. Of several files that fit, one in `scope` is taken.
    """
    found = [_only(candidates, scope) for candidates in _pointers(working, text).values()]
    for typed_path, line in citations.cited(text):
        path = _only(_files(working, typed_path), scope)
        symbol = working.file(path).symbol_at(line)
        if symbol:
            found.append(f"{path}#{symbol}")
    return list(dict.fromkeys(filter(None, found)))


def faults(working: CodeVersion, text: str, scope: Sequence[str]) -> list[str]:
    """Return what is wrong with each citation that leads nowhere, or to several places."""
    found = citations.faults(text, str(working.repo.root), "\0".join(working.paths), held=[])
    pointers = _pointers(working, text)
    found += [f"{typed} names no function here" for typed in pointers if not pointers[typed]]
    lines = {f"{path}:{line}": _files(working, path) for path, line in citations.cited(text)}
    for typed, candidates in {**pointers, **lines}.items():
        if candidates and not _only(candidates, scope):
            found.append(f"{typed} may be any of {listing(candidates, most=3)}")
    return found


def _pointers(working: CodeVersion, text: str) -> dict[str, list[str]]:
    """Return each `PATH#SYMBOL` as it was typed, with the functions that it may name."""
    found = {}
    for pointer in _POINTER.finditer(text):
        if "://" in pointer["path"] or not languages.is_code(pointer["path"]):
            continue
        # A bracket may start a parenthesis, or be part of the path, as in `(shop)/page.tsx`.
        paths = _files(working, pointer["path"])
        paths = paths or _files(working, pointer["path"].rpartition("(")[2].lstrip("["))
        candidates = []
        for path in paths:
            defined = working.file(path).definitions
            # A final `?` or `!` may end the sentence, or be part of a Ruby name.
            symbols = _fitting(defined, pointer["symbol"], ".")
            symbols = symbols or _fitting(defined, pointer["symbol"].rstrip("?!"), ".")
            candidates += [f"{path}#{symbol}" for symbol in symbols]
        found[pointer[0].lstrip("([")] = candidates
    return found


def _files(working: CodeVersion, typed: str) -> list[str]:
    path = typed.removeprefix(f"{working.repo.root}/").removeprefix("./")
    return _fitting(working.paths, path, "/")


def _fitting(names: Collection[str], typed: str, separator: str) -> list[str]:
    """Return the exact match for `typed`, or else the names that end with it."""
    if typed in names:
        return [typed]
    return sorted(name for name in names if name.endswith(separator + typed))


def _only(candidates: list[str], scope: Sequence[str]) -> str:
    """Return the one file or function, or the one that is in scope, or else ""."""
    if len(candidates) > 1:
        candidates = [each for each in candidates if covers(scope, path_of(each))]
    return candidates[0] if len(candidates) == 1 else ""
