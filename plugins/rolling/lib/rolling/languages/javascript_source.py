"""The syntax of JavaScript and TypeScript, and finding the tests and suites in a test file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rolling.languages.source import (
    QUOTED,
    SLASH_COMMENTS,
    WORD,
    Span,
    Syntax,
    blanked,
    bracket_end,
)

SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")

# A slash starts a regular expression only where a value is expected. Elsewhere it divides.
_BEFORE_A_VALUE = r"(?<=[(,=:[!])|(?<=[(,=:&|?] )|(?<==> )|(?<=return )"
_REGULAR_EXPRESSION = (
    rf"(?:{_BEFORE_A_VALUE})/(?![/*])"
    r"(?:\\."  # an escape
    r"|\[(?:\\.|[^]\\\n])*\]"  # a class, in which a slash needs no escape
    r"|[^/\\\n[])+/"
)
_TEMPLATE = r"`(?s:\\.|[^`\\])*`"

_IMPORT = r"""^import (?:type )?([^;"']*?) from ["'].*\n"""  # import { a, b } from "./c";
_REQUIRE = (  # const { a, b } = require("./c");
    r"^(?:var|let|const) ([\w$]+|\{[^{}]*\}) = require\([^()]*\)[\w.]*;?\s*?\n"
)

# The ways to begin a definition. The group in each is the name.
_MODIFIERS = r"^[ \t]*(?:(?:export|default|async|abstract|static|public|private|protected) +)*"
_DECLARED = rf"(?:function\*? +\*?|class +|enum +)({WORD})"  # function total
_ASSIGNED_FUNCTION = rf"[\w$.]+\.({WORD}) = (?:async )?function"  # Cart.prototype.total = function
_METHOD = (  # total(year): number {
    r"(?!(?:if|for|while|switch|catch|function)\b(?!\$))"  # not a statement that looks the same
    rf"(#?{WORD})"
    r"(?=\([^()]*\)[^()\n]*\{\s*$)"
)
_TOP_LEVEL = rf"^(?:export +)?(?:const|let|var|type|interface) +({WORD})"  # export const limit

SYNTAX = Syntax(
    imports=f"{_IMPORT}|{_REQUIRE}",
    comments=SLASH_COMMENTS,
    strings=f"{QUOTED}|{_TEMPLATE}|{_REGULAR_EXPRESSION}",
    heading=f"{_MODIFIERS}(?:{_DECLARED}|{_ASSIGNED_FUNCTION}|{_METHOD})|{_TOP_LEVEL}",
)

_SUITE_FUNCTIONS = ("describe", "suite", "context")
# `it`, `describe.each` or `await t.test`, up to the bracket.
_TEST_CALL = re.compile(
    r"(?:await +)?(?<![\w$.])(?P<function>describe|suite|context|it|test|t\.test)(?:\.\w+)*(?=\()"
)
# A first argument that is one string, as in `("adds", `.
_TITLE_ARGUMENT = re.compile(r"""\(\s*(["'`])(?P<title>(?:\\.|(?!\1)[^\\])*)\1\s*,""", re.S)
# Placeholders and escapes in a title: `%s`, `${total}`, `$case.name` or `\n`.
_PLACEHOLDER = re.compile(r"%[a-z#$]|\$\{.*?\}|\$[\w.]+|\\[nt]")
_ANY_TEXT_IN_ONE_TITLE = "(?:(?! > ).)*"  # an id has ` > ` between its titles


class TitledBlock(NamedTuple):
    """A call that defines a test or a suite, such as `it("adds", ...)`."""

    span: Span
    title_parts: list[str]  # the fixed text of its title, split wherever a value is filled in
    is_suite: bool

    @property
    def fixed_title(self) -> str | None:
        """Its title, unless part of that is filled in when it runs."""
        return self.title_parts[0] if len(self.title_parts) == 1 else None

    @property
    def title_pattern(self) -> str:
        """A pattern for the titles that it may have when it runs."""
        return _ANY_TEXT_IN_ONE_TITLE.join(re.escape(part) for part in self.title_parts)

    def contains(self, span: Span) -> bool:
        start, end = self.span
        inner_start, inner_end = span
        return start <= inner_start and inner_end <= end

    def contains_any(self, blocks: Iterable[TitledBlock]) -> bool:
        return any(self.contains(block.span) for block in blocks)


def find_blocks(text: str) -> list[TitledBlock]:
    """Return each test and suite in a file, in the order in which they start."""
    code = blanked(text, SYNTAX)
    blocks = []
    for call in _TEST_CALL.finditer(code):
        opening = call.end()
        end = bracket_end(code, opening)
        if end and code.startswith("(", end):  # the first brackets held the table of `each`
            opening = end
            end = bracket_end(code, opening)
        if end:
            is_suite = call["function"] in _SUITE_FUNCTIONS
            blocks.append(
                TitledBlock((call.start(), end), _title_parts(text[opening:end]), is_suite)
            )
    return blocks


def blocks_around(blocks: Sequence[TitledBlock], span: Span) -> list[TitledBlock]:
    """Return the blocks that contain a span, the outermost first."""
    return [block for block in blocks if block.contains(span)]


def _title_parts(arguments: str) -> list[str]:
    argument = _TITLE_ARGUMENT.match(arguments)
    if not argument:
        return ["", ""]  # the whole title is filled in
    parts = _PLACEHOLDER.split(argument["title"])
    return [re.sub(r"\\(.)", r"\1", part) for part in parts]  # without the escapes' backslashes
