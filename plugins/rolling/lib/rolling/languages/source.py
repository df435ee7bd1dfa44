"""Finding definitions in source text, and cutting them out.

Text is read by its brackets and indents, not parsed. That serves every language, and every
version of one, with a few patterns from each.

Here, `text` is a file as it was written, and `code` is what `blanked` makes of it. The two have
the same length, so a position in one is a position in the other.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

Span = tuple[int, int]

IDENTIFIER = re.compile(r"[\w$]+")
# Python's `\w` does not match combining marks, such as accents and vowel signs.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0dff\u0e31-\u0e4e\u3099\u309a"
WORD = rf"[\w${_MARKS}]+"
SLASH_COMMENTS = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""

# Each definition is read to its end, so without a limit deep nesting would take quadratic time.
DEEPEST = 16
_LONGEST_HEADING = 4000  # characters, for the same reason

_NAME = re.compile(rf"#?{WORD}")  # `#rate` is private in JavaScript, and another name than `rate`
_DECORATOR = r"(?P<decorator>^[ \t]*@\w|#\[)"  # `@cache`, or an attribute such as `#[test]`
_OPENING_BRACKETS = "([{"
_BRACKET = re.compile(r"[][(){}]")
# A bracket, or the line breaks before the next line that is not blank, with that line's indent.
_BRACKET_OR_LINE = re.compile(r"[][(){}]|\n(?:[ \t\r]*\n)*(?P<indent>[ \t]*)")
# A line that belongs to a definition though it is not indented, such as a lone `{` or Ruby's `end`.
_CONTINUATION = re.compile(r"\{|(end|where|rescue|ensure)\b(?! *[=:.(])")
_PREPROCESSOR_LINE = re.compile(r"(?m)^[ \t]*#(?:.*\\\r?\n)*.*")  # with its continued lines
# What ends a statement or a C++ label such as `public:`, or else opens a list of parameters.
_DELIMITER = re.compile(r"[;{}(]|\b(?:public|protected|private):")
# The quotes at each end of a string, with any prefix or suffix, as in `f"` or Rust's `r#"`.
_QUOTES = re.compile(r"^\w*#*(.)\1*|(\W)\2*#*\w*$")


class Syntax(NamedTuple):
    """The patterns by which one language's source is read."""

    comments: str
    strings: str
    heading: str  # how a definition begins, with its name as the last group that matches
    imports: str = "(?!)"  # the lines of one import, with the names that it binds as the last group
    inert: bool = False  # true if strings have no interpolation, and so never use a name
    # Finds the names in a text, each spelt in full, as in Ruby's `empty?` or Rust's `assert!`.
    names: Callable[[str], Iterable[str]] = _NAME.findall


class Definition(NamedTuple):
    """Where a function, a class, a type or a constant is in a file."""

    name: str
    owners: tuple[str, ...]  # the definitions that it is inside, outermost first
    start: int  # in characters, with its decorators or attributes
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def symbol(self) -> str:
        """Its name after that of its nearest owner, as in `Cart.total`."""
        return ".".join([*self.owners[-1:], self.name])


class Function(NamedTuple):
    """A definition that has a body."""

    definition: Definition
    body: Span  # from its first character to its last, after any docstring

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def symbol(self) -> str:
        """Its name after that of its nearest owner, as in `Cart.add`."""
        return self.definition.symbol


def definitions(text: str, syntax: Syntax) -> Iterator[Definition]:
    """Yield each definition, in a language where indentation shows where one ends."""
    code = blanked(text, syntax)
    enclosing: list[Definition] = []
    open_ends: list[int] = []  # where each definition or decorator that we are inside ends
    decorators: Span | None = None  # decorators whose definition has not been reached yet
    for heading in re.finditer(f"{_DECORATOR}|{syntax.heading}", code, re.M):
        start = heading.end() - len(heading[0].lstrip())
        open_ends = [end for end in open_ends if start < end]
        if len(open_ends) >= DEEPEST:
            continue
        end = _end_by_indent(code, start)
        open_ends.append(end)

        if decorators:
            decorators_start, decorators_end = decorators
            if not code[decorators_end:start].strip():
                start = decorators_start
        decorators = None

        if not heading["decorator"]:
            enclosing = _still_open(enclosing, start)
            definition = _definition(heading, enclosing, start, end)
            enclosing.append(definition)
            yield definition
        elif code[end - 1] not in ";,":  # or else it decorates a field on its own line
            decorators = (start, end)


def _end_by_indent(code: str, start: int) -> int:
    """Return where the definition at `start` ends.

    That is before the first line, outside brackets, that is indented no further than its own.
    """
    line_start = code.rfind("\n", 0, start) + 1
    before_start = code[line_start:start]
    own_indent = len(before_start) - len(before_start.lstrip())
    depth = 0
    end = len(code)
    for token in _BRACKET_OR_LINE.finditer(code, start):
        is_bracket = token["indent"] is None
        if is_bracket:
            depth += 1 if token[0] in _OPENING_BRACKETS else -1
            is_outside = depth < 0
        else:
            is_outside = depth == 0 and _line_is_outside(code, token, own_indent)
        if is_outside:
            end = token.start()
            break
    return start + len(code[start:end].rstrip())


def _line_is_outside(code: str, line: re.Match[str], own_indent: int) -> bool:
    indent = len(line["indent"])
    if indent == own_indent:
        return not _CONTINUATION.match(code, line.end())
    return indent < own_indent


def braced_definitions(text: str, syntax: Syntax) -> Iterator[Definition]:
    """Yield each definition, in a language where a body is always in braces.

    The syntax's `heading` is searched for in what leads up to each brace, however that is laid out.
    """
    # A preprocessor line is turned into semicolons, so that no heading reaches back into it.
    code = _PREPROCESSOR_LINE.sub(lambda line: ";" * len(line[0]), blanked(text, syntax))
    heading_pattern = re.compile(syntax.heading)
    enclosing: list[Definition] = []
    for lead_in, brace in _opening_braces(code):
        heading = heading_pattern.search(lead_in, len(lead_in) - _LONGEST_HEADING)
        if not heading:
            continue
        start = brace - len(lead_in.lstrip())
        end = bracket_end(code, brace)
        owners = _still_open(enclosing, start)
        if end and len(owners) < DEEPEST:
            definition = _definition(heading, owners, start, end)
            enclosing = [*owners, definition]
            yield definition


def _opening_braces(code: str) -> Iterator[tuple[str, int]]:
    """Yield the statement that leads up to each opening brace, and the brace's position.

    Whatever is inside parentheses is blanked in that statement, and its braces are skipped.
    """
    lead_in = ""
    position = 0
    while delimiter := _DELIMITER.search(code, position):
        lead_in += code[position : delimiter.start()]
        position = delimiter.end()
        if delimiter[0] == "(":
            end = bracket_end(code, delimiter.start())
            if end:
                blanks = " " * (end - position - 1)
                lead_in += f"({blanks})"
                position = end
                continue
        elif delimiter[0] == "{":
            yield lead_in, delimiter.start()
        lead_in = ""


def _still_open(enclosing: list[Definition], position: int) -> list[Definition]:
    return [definition for definition in enclosing if position < definition.end]


def _definition(
    heading: re.Match[str], owners: list[Definition], start: int, end: int
) -> Definition:
    name = heading[heading.lastindex or 0]
    return Definition(name, tuple(owner.name for owner in owners), start, end)


def start_with_block_comment(text: str, start: int) -> int:
    """Return where a `/* */` comment on the lines just above `start` begins, or else `start`."""
    above = text[:start].rstrip()
    if not above.endswith("*/") or "/*" not in above:
        return start
    comment_start = above.rfind("/*")
    _, _, before_comment = above[:comment_start].rpartition("\n")
    has_blank_line_below = text.count("\n", len(above), start) > 1
    if before_comment.strip() or has_blank_line_below:
        return start
    return comment_start


def whole_name(name: str) -> re.Pattern[str]:
    """Return a pattern for an identifier, which does not match inside a longer one."""
    return re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")


def blanked(text: str, syntax: Syntax) -> str:
    """Return the text at the same length, with no comments and nothing inside its strings."""

    def blank(match: re.Match[str]) -> str:
        length = len(match[0])
        if match["comment"]:
            return " " * length
        return '"' + " " * (length - 2) + '"'

    return _string_or_comment(syntax).sub(blank, text)


def uncommented(text: str, syntax: Syntax) -> str:
    """Return the text at the same length, with no comments. Strings stay, as they may use names."""

    def blank_if_comment(match: re.Match[str]) -> str:
        if match["comment"]:
            return re.sub(r"[^\n]", " ", match[0])
        return match[0]

    return _string_or_comment(syntax).sub(blank_if_comment, text)


def strings(text: str, syntax: Syntax) -> list[str]:
    """Return what is between the quotes of each string."""
    matches = _string_or_comment(syntax).finditer(text)
    return [_QUOTES.sub("", match[0]) for match in matches if not match["comment"]]


def _string_or_comment(syntax: Syntax) -> re.Pattern[str]:
    """Return one pattern for both, since each may contain what would open the other."""
    return re.compile(f"{syntax.strings}|(?P<comment>{syntax.comments})")


def bracket_end(code: str, opening: int) -> int:
    """Return the position after the bracket that closes the first one from `opening`, or 0."""
    bracket = _BRACKET.search(code, opening)
    if not bracket:
        return 0
    return _bracket_ends(code).get(bracket.start(), 0)


@lru_cache(maxsize=4)
def _bracket_ends(code: str) -> dict[int, int]:
    """Pair all the brackets in one pass, since callers ask about nearly every one."""
    ends = {}
    unclosed = []
    for bracket in _BRACKET.finditer(code):
        if bracket[0] in _OPENING_BRACKETS:
            unclosed.append(bracket.start())
        elif unclosed:
            ends[unclosed.pop()] = bracket.end()
    return ends


def cut(text: str, spans: Iterable[Span], comment: str) -> str:
    """Return the text without the spans, or the comments and the blank lines just above each.

    `comment` is a pattern for the start of a line comment.
    """
    rest_of_line = re.compile(rf";?[ \t]*({comment}.*)?\r?\n?")
    kept = ""
    position = 0
    for start, end in sorted(spans):
        if start < position:
            continue  # it is inside a span that has been cut already
        lines = lines_above_comments(text[position:start], comment)
        while lines and not lines[-1].strip():
            lines.pop()
        kept += "".join(lines)
        rest = rest_of_line.match(text, end)
        position = rest.end() if rest else end
    return kept + text[position:]


def lines_above_comments(text: str, comment: str) -> list[str]:
    """Return the lines before a definition, without its indent and its line comments."""
    lines = text.rstrip(" \t").splitlines(keepends=True)
    while lines and re.match(rf"\s*{comment}", lines[-1]):
        lines.pop()
    return lines
