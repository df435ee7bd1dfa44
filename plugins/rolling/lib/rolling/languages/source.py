"""Finding definitions in source text, and cutting them out.

Text is read by its brackets and indents, not parsed. That serves every language, and every
version of one, with two patterns from each.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

Span = tuple[int, int]

IDENTIFIER = re.compile(r"[\w$]+")
# Python's `\w` lacks the accents and vowel signs that many scripts write as characters apart.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0dff\u0e31-\u0e4e\u3099\u309a"
WORD = rf"[\w${_MARKS}]+"
SLASH_COMMENTS = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""

# Each definition is read to its end, so without a limit deep nesting would take quadratic time.
DEEPEST = 16
_LONGEST_HEADING = 4000  # characters, for the same reason

_NAME = re.compile(rf"#?{WORD}")  # `#rate` is private in JavaScript, and another name than `rate`
_DECORATOR = r"(?P<decorator>^[ \t]*@\w|#\[)"
_BRACKET = re.compile(r"[][(){}]")
_BRACKET_OR_LINE = re.compile(r"[][(){}]|\n(?:[ \t\r]*\n)*([ \t]*)")
_GOES_ON = re.compile(r"\{|(end|where|rescue|ensure)\b(?! *[=:.(])")  # with no further indent


class Syntax(NamedTuple):
    comments: str
    strings: str
    heading: str  # how a definition begins, with its name as the last group that matches
    imports: str = "(?!)"  # the lines of one import, with the names that it binds as the last group
    inert: bool = False  # no string can use a name, as a template or an annotation may
    # The names in a text, each spelt as someone who has to define it must be told it.
    names: Callable[[str], Iterable[str]] = _NAME.findall


class Definition(NamedTuple):
    name: str
    owners: tuple[str, ...]  # the definitions that it is inside, outermost first
    start: int  # in characters, with its decorators or attributes
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end


class Function(NamedTuple):
    definition: Definition
    body: Span  # from its first character to its last, after any docstring

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def symbol(self) -> str:
        return ".".join([*self.definition.owners[-1:], self.name])


def definitions(text: str, syntax: Syntax) -> Iterator[Definition]:
    code = blanked(text, syntax)
    around: list[Definition] = []
    open_ends: list[int] = []  # of the definitions and decorators that we are inside
    above: Span | None = None  # the decorators so far
    for found in re.finditer(f"{_DECORATOR}|{syntax.heading}", code, re.M):
        start = found.end() - len(found[0].lstrip())
        open_ends = [end for end in open_ends if start < end]
        if len(open_ends) >= DEEPEST:
            continue
        end = _end(code, start)
        open_ends.append(end)
        if above and not code[above[1] : start].strip():
            start = above[0]
        above = (start, end) if found["decorator"] and code[end - 1] not in ";," else None
        if not found["decorator"]:
            yield _nested(around, found, start, end)


def braced(text: str, syntax: Syntax) -> Iterator[Definition]:
    """Definitions where a body is always in braces, however the lines before it are laid out.

    `heading` is searched for in what leads up to a brace, with nothing inside its parentheses.
    """
    code = re.sub(r"(?m)^[ \t]*#(?:.*\\\r?\n)*.*", lambda m: ";" * len(m[0]), blanked(text, syntax))
    heading = re.compile(syntax.heading)
    marks = re.compile(r"[;{}(]|\b(?:public|protected|private):")
    around: list[Definition] = []
    head, at = "", 0
    while mark := marks.search(code, at):
        head, at = head + code[at : mark.start()], mark.end()
        if mark[0] == "(" and (end := closed(code, mark.start())):
            head, at = f"{head}({' ' * (end - at - 1)})", end
            continue
        found = heading.search(head, len(head) - _LONGEST_HEADING) if mark[0] == "{" else None
        if found and (end := closed(code, mark.start())):
            start = mark.start() - len(head.lstrip())
            if sum(start < outer.end for outer in around) < DEEPEST:
                yield _nested(around, found, start, end)
        head = ""


def _nested(around: list[Definition], heading: re.Match[str], start: int, end: int) -> Definition:
    """The next definition. `around` is kept as the ones that are open, and ends with it."""
    around[:] = [outer for outer in around if start < outer.end]
    owners = tuple(outer.name for outer in around)
    around.append(Definition(heading[heading.lastindex or 0], owners, start, end))
    return around[-1]


def pruned(text: str, spans: Iterable[Span], syntax: Syntax, local: str) -> str:
    """Cut these out, and then the `braced` helpers that only they used, which begin as `local`."""
    shorter, spans = text, list(spans)
    for _ in range(DEEPEST):
        if not spans:
            break
        shorter = cut(shorter, [(documented(shorter, a), b) for a, b in spans], "//")
        was, now = (Counter(re.findall(r"\w+", blanked(each, syntax))) for each in (text, shorter))
        unused = (one for one in braced(shorter, syntax) if was[one.name] > now[one.name] == 1)
        spans = [one.span for one in unused if re.match(local, shorter[one.start : one.end])]
    return shorter


def documented(text: str, start: int) -> int:
    """Where the block comment that has its own lines just above `start` begins, or `start`."""
    above = text[:start].rstrip()
    opening = above.rfind("/*") if above.endswith("*/") else -1
    alone = opening >= 0 and not above[:opening].rpartition("\n")[2].strip()
    return opening if alone and text.count("\n", len(above), start) < 2 else start


def _end(code: str, start: int) -> int:
    """Before the first line, outside brackets, that is indented no further than this one."""
    line = code[code.rfind("\n", 0, start) + 1 : start]
    indent, depth, end = len(line) - len(line.lstrip()), 0, len(code)
    for mark in _BRACKET_OR_LINE.finditer(code, start):
        if mark[1] is None:
            depth += 1 if mark[0] in "([{" else -1
        outside = mark[1] is not None and depth == 0 and len(mark[1]) <= indent
        goes_on = outside and len(mark[1]) == indent and _GOES_ON.match(code, mark.end())
        if depth < 0 or (outside and not goes_on):
            end = mark.start()
            break
    return start + len(code[start:end].rstrip())


def blanked(text: str, syntax: Syntax) -> str:
    """The text at the same length, with no comments and nothing inside its strings."""

    def blank(found: re.Match[str]) -> str:
        return " " * len(found[0]) if found["comment"] else f'"{" " * (len(found[0]) - 2)}"'

    return re.sub(f"{syntax.strings}|(?P<comment>{syntax.comments})", blank, text)


def uncommented(text: str, syntax: Syntax) -> str:
    """The text at the same length, with its strings, which may use names too."""
    pattern = f"{syntax.strings}|(?P<comment>{syntax.comments})"
    return re.sub(pattern, lambda m: re.sub(".", " ", m[0]) if m["comment"] else m[0], text)


def strings(text: str, syntax: Syntax) -> list[str]:
    """What is between the quotes of each string."""
    found = re.finditer(f"{syntax.strings}|(?P<comment>{syntax.comments})", text)
    return [re.sub(r"^\w*#*(.)\1*|(\W)\2*#*\w*$", "", m[0]) for m in found if not m["comment"]]


def closed(code: str, opening: int) -> int:
    """Just past the bracket that closes the first one from `opening` on, or 0."""
    bracket = _BRACKET.search(code, opening)
    return _bracket_ends(code).get(bracket.start(), 0) if bracket else 0


@lru_cache(maxsize=4)
def _bracket_ends(code: str) -> dict[int, int]:
    """Pair all the brackets in one pass, since callers ask about nearly every one."""
    ends, opened = {}, []
    for bracket in _BRACKET.finditer(code):
        if bracket[0] in "([{":
            opened.append(bracket.start())
        elif opened:
            ends[opened.pop()] = bracket.end()
    return ends


def cut(text: str, spans: Iterable[Span], comment: str) -> str:
    """Each span goes with the gap and the comments above it, which would describe it."""
    rest_of_line = re.compile(rf";?[ \t]*({comment}.*)?\r?\n?")
    kept, at = "", 0
    for start, end in sorted(spans):
        if start >= at:
            lines = text[at:start].rstrip(" \t").splitlines(keepends=True)
            while lines and re.match(rf"\s*{comment}", lines[-1]):
                lines.pop()
            while lines and not lines[-1].strip():
                lines.pop()
            kept += "".join(lines)
            rest = rest_of_line.match(text, end)
            at = rest.end() if rest else end
    return kept + text[at:]
