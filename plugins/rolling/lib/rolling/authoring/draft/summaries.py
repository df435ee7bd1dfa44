"""What the project itself says that a function does: in its docstring, or in a test's name."""

from __future__ import annotations

import re

from rolling.authoring.draft import english, names
from rolling.recording.model import name_of, path_of
from rolling.recording.working_files import WorkingFiles

_DOCSTRING = re.compile(r'"""(.*?)"""', re.S)
_COMMENT_LINE = re.compile(r"\s*(?://+|/?\*+/?|#(?!\[))(.*?)(?:\*/)?\s*")
_END_OF_CLAUSE = re.compile(r"[.,;:](\s|$)|\s[-—(]|\n\s*\n|\s(that|which|when|if|so)\s")
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z]+( [\w'/-]+){2,9}")


def of(working: WorkingFiles, function: str, test: str) -> str:
    """Return a few words that begin with a verb, such as `rounds a price up`, or nothing."""
    written = names.own_name(test)
    in_test = written.removeprefix("should ") if " " in written else ""
    for text in (_documentation(working, function), in_test):
        clause = _END_OF_CLAUSE.split(text.strip())[0]
        clause = " ".join(clause.split()).removeprefix(f"{name_of(function)} ")
        if not _PLAIN_WORDS.fullmatch(clause):
            continue
        first, rest = clause.split(" ", 1)
        if english.is_verb(first.lower()):
            return f"{english.with_s(first.lower())} {rest}"
        if english.is_verb(english.singular(first.lower())):
            return f"{first.lower()} {rest}"
    return ""


def _documentation(working: WorkingFiles, pointer: str) -> str:
    """Return a function's docstring, or else the comment just above it."""
    function = working.function(pointer)
    if function is None:
        return ""
    text = working.text(path_of(pointer))
    docstring = _DOCSTRING.search(text, function.definition.start, function.body[0])
    if docstring:
        return docstring[1]
    comment: list[str] = []
    for line in reversed(text[: function.definition.start].split("\n")[:-1]):
        marked = _COMMENT_LINE.fullmatch(line)
        if not marked:
            break
        comment.insert(0, marked[1])
    return "\n".join(comment)
