"""Finds the functions and files that a change touches, to look up the tests that reach them."""

from __future__ import annotations

import re
from collections.abc import Mapping

from rolling import languages
from rolling.git import trees
from rolling.languages import Kind
from rolling.languages.codebase import Codebase
from rolling.languages.source import IDENTIFIER

_IMPORT_LINE = re.compile(r"(import|from|use|require\w*|#include)\b|.*\brequire\(")
_IMPORT_KEYWORDS = {"import", "from", "as", "use", "require", "include", "const", "type"}


def places(repo: Codebase, changes: Mapping[str, trees.Change]) -> list[str]:
    """Return each function that was edited, or its whole file if more than functions were."""
    found = []
    for path, change in changes.items():
        if repo.kinds.of(path) in (Kind.TEST, Kind.DOC) or change.submodule:
            continue
        symbols = None
        if languages.is_code(path) and change.old and change.new:
            symbols = _edited(path, trees.text(repo, change.old), trees.text(repo, change.new))
        found += [f"{path}#{symbol}" for symbol in symbols] if symbols else [path]
    return found


def count(path: str, old: str, new: str) -> int | None:
    """Return how many functions were added, edited or removed, or None if more was changed."""
    old_functions, old_rest = _split(path, old)
    new_functions, new_rest = _split(path, new)
    symbols = {*old_functions, *new_functions}
    changed = [each for each in symbols if old_functions.get(each) != new_functions.get(each)]
    return len(changed) if old_rest == new_rest else None


def keeps_functions(path: str, old: str, new: str) -> bool:
    """Say whether every function of the old text is the same in the new."""
    old_functions, _ = _split(path, old)
    new_functions, _ = _split(path, new)
    return old_functions.items() <= new_functions.items()


def _edited(path: str, old: str, new: str) -> list[str] | None:
    """Return the functions of `old` that differ in `new`, or None if other code changed too."""
    old_functions, old_rest = _split(path, old)
    new_functions, new_rest = _split(path, new)
    if old_rest != new_rest:
        return None
    edited = [each for each, text in old_functions.items() if new_functions.get(each) != text]
    rebound = _rebound_names(path, old, new)
    for symbol, text in old_functions.items():
        if symbol not in edited and rebound.intersection(IDENTIFIER.findall(text)):
            edited.append(symbol)
    added = [symbol for symbol in new_functions if symbol not in old_functions]
    # If no changed function calls a new one, it may be called implicitly, as an override is.
    for symbol in added:
        others = [new_functions.get(each, "") for each in (*edited, *added) if each != symbol]
        if symbol.rpartition(".")[2].rstrip("?!=") not in IDENTIFIER.findall("\n".join(others)):
            return None
    return edited


def _rebound_names(path: str, old: str, new: str) -> set[str]:
    """Return the names in each old import that is gone or changed, and did not only grow."""
    new_imports = _imports(path, new)
    names: set[str] = set()
    for old_import in _imports(path, old):
        if not any(old_import <= new_import for new_import in new_imports):
            names.update(old_import)
    return names - _IMPORT_KEYWORDS


def _imports(path: str, text: str) -> list[set[str]]:
    """Return the identifiers of each import in a file."""
    statements = [found[0] for found in re.finditer(languages.of(path).syntax.imports, text, re.M)]
    statements += [line for line in text.split("\n") if _IMPORT_LINE.match(line)]
    return [set(IDENTIFIER.findall(statement)) for statement in statements]


def _split(path: str, text: str) -> tuple[dict[str, str], list[str]]:
    """Return the text of each function, and the remaining lines other than imports."""
    language = languages.of(path)
    functions: dict[str, str] = {}
    rest = ""
    position = 0
    for function in sorted(language.functions(text), key=lambda each: each.definition.start):
        start, end = function.definition.span
        functions[function.symbol] = functions.get(function.symbol, "") + text[start:end]
        rest += text[position:start]
        position = max(position, end)
    rest = re.sub(language.syntax.imports, "", rest + text[position:], flags=re.M)
    lines = [line.strip() for line in rest.split("\n")]
    return functions, [line for line in lines if line and not _IMPORT_LINE.match(line)]
