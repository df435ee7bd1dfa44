"""Splitting source into tokens, to tell its literal values from everything else.

`source.py` only has to find definitions, so it may misread an odd string. Here a mistake would let
code pass for a value, so whatever is not plainly a literal is code: a string with interpolation, a
heredoc, a regular expression, a symbol, and all that follows a quote which is never closed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rolling.languages import javascript_source
from rolling.languages.source import SLASH_COMMENTS, WORD

_DOUBLE_QUOTED = r'"(?:\\.|[^"\\\n])*"'
_SINGLE_QUOTED = r"'(?:\\.|[^'\\\n])*'"
_QUOTED = re.compile(f"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}")
_NUMBER = (
    r"(?:(?<![\w)\]}'\"-])-)?"  # a sign, unless it subtracts from what is just before it
    r"(?:0x[\da-fA-F]+|\d[\d_]*(?:\.\d+)?(?:[eE][-+]?\d+)?)(?![\w$])"
)
# A value that touches one of these is a part of something else, as in `a.true`, `.5` or `x"a"`.
_JOINS_BEFORE = re.compile(r"""(?<=[\w$@'"`\\])|(?<=\.)(?<!\.\.)""")
_JOINS_AFTER = re.compile(r"""[\w$'"`]""")
_REGULAR_EXPRESSION = re.compile(r"/(?:\\.|\[(?:\\.|[^]\\\n])*\]|[^/\\\n[])+/")
_ENDS_A_VALUE = re.compile(r"""[\w$)\]}'"`<]\Z""")  # `<` is for a closing tag, as in `</p>`
_BEFORE_A_VALUE = ("return", "typeof", "case", "when", "if", "unless", "and", "or", "not")
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}


class Token(NamedTuple):
    """A name, a punctuation mark, a literal value, or a longer piece that is treated as code."""

    text: str
    start: int
    is_literal: bool = False
    string: str | None = None  # what is between the quotes, if it is a literal string

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def is_like(self, other: Token) -> bool:
        """Say whether two tokens are the same, whichever quotes a string has."""
        if self.string is not None:
            return self.string == other.string
        return self.text == other.text


class Lexicon(NamedTuple):
    """The patterns by which one language is split into tokens."""

    constants: tuple[str, ...]  # its booleans and its null
    comment: str
    string: str  # a string with no interpolation, which is on one line
    code: str  # text with quotes or digits that is not a literal
    template: str = "(?!)"  # the start of a string that may have interpolation, up to its quote
    interpolation: str = ""  # the start of an interpolation
    heredoc: str = "(?!)"  # the start of a heredoc, with the group `tag`
    has_regular_expressions: bool = False


_PYTHON = Lexicon(
    constants=("True", "False", "None"),
    comment="#.*",
    string=f"[rRbBuU]{{0,2}}(?:{_DOUBLE_QUOTED}|{_SINGLE_QUOTED})",
    code=(
        r"""[a-zA-Z]{0,2}(?P<triple>"{3}|'{3})(?s:\\.|[^\\])*?(?:(?P=triple)|\Z)"""
        r"""|[rRbBuU]{0,2}(?=["'])(?P<quote>.)(?:\\.|(?!(?P=quote))[^\\\n])*\\\r?\n(?s:.*)"""
    ),
    template=r"""(?:[fFtT][rR]?|[rR][fFtT])["']""",
    interpolation="{",
)
_JAVASCRIPT = Lexicon(
    constants=("true", "false", "null", "undefined"),
    comment=SLASH_COMMENTS,
    string=_QUOTED.pattern,
    code=r"(?<=\w)'",  # an apostrophe in the text of JSX
    template="`",
    interpolation="${",
    has_regular_expressions=True,
)
_RUBY = Lexicon(
    constants=("true", "false", "nil"),
    comment=r"#.*|(?m:^=begin\b(?s:.*?)(?:^=end|\Z)|^__END__(?s:.*))",
    string=rf'"(?:\\.|(?!#[{{@$])[^"\\\n])*"|{_SINGLE_QUOTED}',
    code=(
        rf"(?<![\w:\"']):(?:\w+|{_SINGLE_QUOTED})"  # a symbol
        r"|\$\W|(?<![\w)\]])\?\\?[^\s\w]"  # `$'`, or a character such as `?"`
        r"|'(?:\\.|[^'\\\n])*\\?\n(?s:\\.|[^'\\])*'"  # a string of several lines
    ),
    template=r"""(?<![\w:"']):"|["`]|(?<![\w)\]}])%(?:[qQwWiIrsx][^\w\s]|[^\w\s=])""",
    interpolation="#{",
    heredoc=r"""<<[~-]?(?P<mark>["'`]?)(?P<tag>[A-Za-z_]\w*)(?P=mark)""",
    has_regular_expressions=True,
)
_GO = Lexicon(
    constants=("true", "false", "nil"),
    comment=SLASH_COMMENTS,
    string=rf"{_DOUBLE_QUOTED}|`[^`\n]*`",
    code=rf"{_SINGLE_QUOTED}|`[^`\n]*\n[^`]*`",
)
LEXICONS: Mapping[str, Lexicon] = {
    ".py": _PYTHON,
    ".rb": _RUBY,
    ".go": _GO,
    **dict.fromkeys(javascript_source.SUFFIXES, _JAVASCRIPT),
}


def tokens(text: str, lexicon: Lexicon) -> list[Token]:
    """Return the tokens of a text. Its comments are among them, and its spaces are not."""
    found = []
    for kind, start, end in _pieces(text, lexicon):
        piece = text[start:end]
        is_value = kind in ("string", "number") or piece in lexicon.constants
        is_joined = _JOINS_BEFORE.match(text, start) or _JOINS_AFTER.match(text, end)
        if not is_value or is_joined:
            found.append(Token(piece, start))
        elif kind == "string":
            found.append(Token(piece, start, True, piece[piece.index(piece[-1]) + 1 : -1]))
        else:
            found.append(Token(piece, start, True))
    return found


def _pieces(text: str, lexicon: Lexicon) -> Iterator[tuple[str | None, int, int]]:
    """Yield the kind of each token, and where it starts and ends."""
    pattern = re.compile(
        rf"(?P<newline>\n)|(?P<comment>{lexicon.comment})|(?P<code>{lexicon.code})"
        rf"|(?P<string>{lexicon.string})|(?P<template>{lexicon.template})"
        rf"|(?P<heredoc>{lexicon.heredoc})|(?P<number>{_NUMBER})|(?P<word>{WORD})"
        r"""|(?P<unclosed>["'`](?s:.*))|(?P<other>\S)"""
    )
    previous = ""
    heredoc_tags: list[str] = []
    match = pattern.search(text)
    while match:
        kind = match.lastgroup
        start, end = match.span()
        if kind == "newline":
            while heredoc_tags:
                end = _heredoc_end(text, end, heredoc_tags.pop(0))
        elif kind == "heredoc":
            heredoc_tags.append(match["tag"])
        elif kind == "template":
            end = _template_end(text, end, lexicon)
        elif match[0] == "/" and lexicon.has_regular_expressions:
            end = _slash_end(text, start, previous)

        if text[start:end].strip():
            yield kind, start, end
            previous = previous if kind == "comment" else text[start:end]
        match = pattern.search(text, end)


def _heredoc_end(text: str, start: int, tag: str) -> int:
    closing = re.compile(rf"(?m)^[ \t]*{tag}\r?$").search(text, start)
    return closing.end() if closing else len(text)


def _slash_end(text: str, start: int, previous: str) -> int:
    """Return the end of the regular expression that a slash begins, or else of the slash."""
    # Ruby's `match /a/` has a space before the slash and none after it.
    is_argument = text[start - 1 : start] == " " and text[start + 1 : start + 2] not in " >"
    divides = _ENDS_A_VALUE.search(previous) and previous not in _BEFORE_A_VALUE and not is_argument
    expression = _REGULAR_EXPRESSION.match(text, start)
    return expression.end() if expression and not divides else start + 1


def _template_end(text: str, position: int, lexicon: Lexicon) -> int:
    """Return the end of the template whose opening quote or bracket is just before a position."""
    opening = text[position - 1]
    closing = _CLOSING.get(opening, opening)
    depth = 1
    while depth and position < len(text):
        is_doubled_brace = lexicon is _PYTHON and text.startswith("{{", position)
        if text[position] == "\\" or is_doubled_brace:
            position += 2
        elif text.startswith(lexicon.interpolation, position):
            position = _interpolation_end(text, position + len(lexicon.interpolation), lexicon)
        else:
            if text[position] == closing:
                depth -= 1
            elif text[position] == opening:
                depth += 1
            position += 1
    return position


def _interpolation_end(text: str, position: int, lexicon: Lexicon) -> int:
    """Return the position after the brace that closes the code inside a template."""
    template = re.compile(lexicon.template)
    depth = 1
    while depth and position < len(text):
        nested = template.match(text, position)
        quoted = _QUOTED.match(text, position)
        if nested:
            position = _template_end(text, nested.end(), lexicon)
        elif quoted:
            position = quoted.end()
        else:
            depth += {"{": 1, "}": -1}.get(text[position], 0)
            position += 1
    return position
