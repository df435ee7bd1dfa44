"""Finds the functions that a text cites, as `PATH#SYMBOL` or as `PATH:LINE`."""

from __future__ import annotations

import re
from collections.abc import Collection

from rolling import languages
from rolling.languages.source import WORD
from rolling.tutor import citations
from rolling.tutor.notebook.versions import CodeVersion

_POINTER = re.compile(
    rf"(?<![^\s`'\"*])(?P<path>[^\s`'\"*#]+\.\w+)#(?P<symbol>{WORD}(?:\.{WORD})*[?!]?)"
)


def functions(working: CodeVersion, text: str) -> list[str]:
    """Return the cited functions as `PATH#SYMBOL`. A path may be partial, and so may a symbol."""
    found = [function for function in _pointers(working, text).values() if function]
    for typed_path, line in citations.cited(text):
        path = _only_file(working, typed_path)
        symbol = working.file(path).symbol_at(line) if path else ""
        if symbol:
            found.append(f"{path}#{symbol}")
    return list(dict.fromkeys(found))


def faults(working: CodeVersion, text: str) -> list[str]:
    """Return what is wrong with each citation that leads nowhere."""
    found = citations.faults(text, str(working.repo.root), "\0".join(working.paths), held=[])
    for typed, function in _pointers(working, text).items():
        if not function:
            found.append(f"{typed} names no single function in this tree")
    return found


def _pointers(working: CodeVersion, text: str) -> dict[str, str]:
    """Return each `PATH#SYMBOL` as it was typed, with the function that it names or else ""."""
    found = {}
    for pointer in _POINTER.finditer(text):
        if "://" in pointer["path"] or not languages.is_code(pointer["path"]):
            continue
        # A bracket may open an aside, or be part of the path, as in `(shop)/page.tsx`.
        path = _only_file(working, pointer["path"])
        path = path or _only_file(working, pointer["path"].rpartition("(")[2].lstrip("["))
        defined = working.file(path).definitions
        # The last mark may be the sentence's, or part of a name in Ruby.
        symbol = _only(defined, pointer["symbol"], ".")
        symbol = symbol or _only(defined, pointer["symbol"].rstrip("?!"), ".")
        found[pointer[0].lstrip("([")] = f"{path}#{symbol}" if symbol else ""
    return found


def _only_file(working: CodeVersion, typed: str) -> str:
    path = typed.removeprefix(f"{working.repo.root}/").removeprefix("./")
    return _only(working.paths, path, "/")


def _only(names: Collection[str], typed: str, separator: str) -> str:
    """Return the name that was typed, or the one name that ends so, or else ""."""
    if typed in names:
        return typed
    longer = [name for name in names if name.endswith(separator + typed)]
    return longer[0] if len(longer) == 1 else ""
