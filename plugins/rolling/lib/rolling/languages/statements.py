"""Finds the lines on which statements begin, in Go, JavaScript and Ruby.

The source is read and not parsed. Where it is unclear, a line is taken to begin no statement, so
that it is never called unrun. Each `in_` function takes a text, and the same with its comments and
strings blanked, and maps the number of each such line to the statement's place in the text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rolling.languages.recorders import RecordingRequest
from rolling.languages.source import Syntax, blanked, bracket_end

_BRACKET = re.compile(r"[][(){}]")
_CASE = re.compile(r"(case|default)\b.*:$", re.S)

_GO_ENDING = re.compile(r"""([\w"\])};]|\+\+|--)$""")  # Go puts a semicolon after these.
_GO_LAST_KEYWORD = re.compile(  # It puts none after these.
    r"\b(case|chan|const|defer|else|for|func|go|goto|if|map|range|select|switch|type|var)$"
)
_GO_BLOCK_HEADING = re.compile(r"^(\w+:\s*)?(if|for|switch|select)\b|(?<!\])\bfunc\b")
_GO_NOT_A_BLOCK = re.compile(r"(\S|[,:] |\b(struct|interface) )$")
_GO_NO_WORK = re.compile(r"[{}]|(case|default|type|const)\b|var\b[^=]*$|\w+:(?!=)")

_JS_ENDING = re.compile(r"""([\w$"\])};]|\+\+|--)$""")
_JS_CONTINUATION = re.compile(r"[^\w$]|(in|of|instanceof|as|satisfies|extends|implements|from)\b")
_JS_MODIFIERS = r"(?:(?:export|default|abstract|async)\s+)*"
_JS_TYPE = re.compile(rf"{_JS_MODIFIERS}(type|interface|declare)\s+[\w$]")
_JS_BLOCK_HEADING = re.compile(
    r"(\)|=>|\b(else|try|catch|finally|do)"
    r"|\)\s*:[^=]*[\w>\]}])$"  # a function's type, as in `total(): number`
)
_JS_NO_WORK = re.compile(
    rf"{_JS_MODIFIERS}(function|class|(const )?enum|namespace|import)\b"
    r"|(else|try|catch|finally|do|case|default)\b"
    r"|export\s*([{*]|type\b)|(export )?(let|var)\b[^=]*$|(readonly )?[\w$]+\??:"
)

_RUBY_UNFINISHED = re.compile(r"([,(\[\\.+\-*/&=<>]|\|\||\s[?:]|\w:|\b(and|or))$")
_RUBY_NO_WORK = re.compile(
    r"[])}.?]|&\.|: |(else|end|begin|rescue|ensure|when|in)\b"
    r"""|(\w+[?!]?|" *"):\s|\S+ +=>"""  # the first pair of a hash
)


@dataclass
class _Bracket:
    """A bracket that is open, or the file itself."""

    has_statements: bool
    start: int  # where its latest statement or line began
    is_type: bool = False


def declare(
    recording: RecordingRequest,
    suffixes: tuple[str, ...],
    syntax: Syntax,
    find: Callable[[str, str], dict[int, int]],
) -> None:
    """Add the statements of one language's watched files to the events, as `find` gives them."""
    for path in recording.lines:
        if path.endswith(suffixes):
            text = recording.text(path)
            recording.add([{"statements": path, "lines": list(find(text, blanked(text, syntax)))}])


def in_go(text: str, code: str) -> dict[int, int]:
    """Return the statements of Go's functions. A call can be put ahead of each."""

    def opened(outer: _Bracket, place: int) -> _Bracket:
        heading = code[outer.start : place]
        is_block = _GO_BLOCK_HEADING.search(heading) and not _GO_NOT_A_BLOCK.search(heading)
        is_bare_block = outer.has_statements and not heading
        ends_as_a_literal = code[place : bracket_end(code, place) - 1].rstrip().endswith(",")
        return _Bracket(bool(is_block or is_bare_block) and not ends_as_a_literal, place + 1)

    def begins(previous: str, _line: str) -> bool:
        return bool(_GO_ENDING.search(previous)) and not _GO_LAST_KEYWORD.search(previous)

    found = _in_braces(text, code, _Bracket(has_statements=False, start=0), opened, begins)
    return {number: place for number, place, line in found if not _GO_NO_WORK.match(line)}


def in_javascript(text: str, code: str) -> dict[int, int]:
    """Return the statements of JavaScript or TypeScript, without imports and declarations."""

    def opened(outer: _Bracket, place: int) -> _Bracket:
        heading = code[outer.start : place].strip()
        is_block = _JS_BLOCK_HEADING.search(heading) or _CASE.match(heading)
        is_class = re.match(rf"{_JS_MODIFIERS}class\b", heading)
        return _Bracket(bool(is_block) and not is_class, place + 1)

    def begins(previous: str, line: str) -> bool:
        return bool(_JS_ENDING.search(previous)) and not _JS_CONTINUATION.match(line)

    found = _in_braces(text, code, _Bracket(has_statements=True, start=0), opened, begins)
    statements = {}
    for number, place, line in found:
        if not any(each.match(line) for each in (_JS_NO_WORK, _JS_TYPE, _JS_CONTINUATION)):
            statements[number] = place
    return statements


def in_ruby(text: str, code: str) -> dict[int, int]:
    """Return the lines of Ruby that continue no other. The recorder knows which have code."""
    statements = {}
    previous = ""
    for number, place, line in _lines(text, code):
        if not _RUBY_UNFINISHED.search(previous) and not _RUBY_NO_WORK.match(line):
            statements[number] = place
        previous = line
    return statements


def _in_braces(
    text: str,
    code: str,
    file: _Bracket,
    opened: Callable[[_Bracket, int], _Bracket],
    begins: Callable[[str, str], bool],
) -> Iterator[tuple[int, int, str]]:
    """Yield those of `_lines` that begin a statement.

    `opened` says what a brace holds. `begins` says whether a line starts afresh after the text of
    the statement before it.
    """
    brackets = [file]
    for number, place, line in _lines(text, code):
        inner = brackets[-1]
        previous = code[inner.start : place].strip()
        if not inner.has_statements:
            inner.start = place
        elif not previous or _CASE.match(previous) or begins(previous, line):
            inner.start = place
            yield number, place, line
        for bracket in _BRACKET.finditer(code, place, place + len(line)):
            if bracket[0] in "([{":
                brackets.append(_inside(code, brackets[-1], bracket, opened))
            elif len(brackets) > 1:
                brackets.pop()


def _inside(
    code: str, outer: _Bracket, bracket: re.Match[str], opened: Callable[[_Bracket, int], _Bracket]
) -> _Bracket:
    is_type = outer.is_type or bool(_JS_TYPE.match(code, outer.start))
    if is_type or bracket[0] != "{":
        return _Bracket(has_statements=False, start=bracket.end(), is_type=is_type)
    return opened(outer, bracket.start())


def _lines(text: str, code: str) -> Iterator[tuple[int, int, str]]:
    """Yield the number, the place and the code of each line that has some.

    A string or a comment of several lines is blanked into one, so it is a part of its first line.
    """
    number = 1
    counted_to = 0
    for line in re.finditer(r"\S(?:.*\S)?", code):
        number += text.count("\n", counted_to, line.start())
        counted_to = line.start()
        yield number, line.start(), line[0]
