"""Tells an edit that a test could notice from one of only imports, comments, types or layout.

It goes by patterns. Where they take out too much, the review only says less.
"""

from __future__ import annotations

import re

from rolling import languages
from rolling.languages.source import uncommented

_TYPE_NAME = (
    r"(?:(?:\w+\.)*[A-Z]\w*|str|int|float|bool|bytes|list|dict|set|tuple|object"
    r"|string|number|boolean|void|unknown|any|null|undefined)\b"
)
_TYPE = rf"{_TYPE_NAME}(?:\[[\w\[\]., |]*\]|<[\w<>\[\]., |]*>)*"
_INERT = re.compile(
    rf"""
    ^import\ \([^)]*\)                                     # Go's block of imports
    | ^[ \t]*(?:import|from|use|require\w*|\#include)[ ].*  # any other import
    | ^if\ (?:\w+\.)?TYPE_CHECKING:
    | ^[ \t]*r?(?P<quotes>"{{3}}|'{{3}})(?s:.*?)(?P=quotes)   # a docstring
    | ^(?:export\ )?(?:declare\ )?(?:interface|type)\ \w.*(?:\n[ \t}}].*)*
    | (?:(?<=[\w)])\??:|(?<=\)\ )->)\ *{_TYPE}(?:\ *\|\ *{_TYPE})*  # an annotation
    """,
    re.MULTILINE | re.VERBOSE,
)


def may_differ(path: str, old_text: str, new_text: str) -> bool:
    """Say whether two versions of a source file may behave differently."""
    return _essence(path, old_text) != _essence(path, new_text)


def _essence(path: str, text: str) -> str:
    if path.endswith((".d.ts", ".pyi")):
        return ""
    if languages.is_code(path):
        syntax = languages.of(path).syntax
        text = re.sub(syntax.imports, "", uncommented(text, syntax), flags=re.MULTILINE)
        text = _INERT.sub("", text)
    return "".join(text.split())
