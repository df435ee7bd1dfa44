"""Finding definitions in source text, and cutting them out.

Text is read by its brackets and indents, not parsed. That serves every language, and every
version of one, with two patterns from each.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

Span = tuple[int, int]

IDENTIFIER = re.compile(r"[\w$]+")
SLASH_COMMENTS = r"//.*|/\*(?s:.*?)\*/"
QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""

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
    above: Span | None = None  # the decorators so far
    for found in re.finditer(f"{_DECORATOR}|{syntax.heading}", code, re.M):
        start = found.end() - len(found[0].lstrip())
        end = _end(code, start)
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
    marks = re.compile(r"[;{}(]|\b(?:public|protected|private):")
    around: list[Definition] = []
    head, at = "", 0
    while mark := marks.search(code, at):
        head, at = head + code[at : mark.start()], mark.end()
        if mark[0] == "(" and (end := closed(code, mark.start())):
            head, at = f"{head}({' ' * (end - at - 1)})", end
            continue
        found = re.search(syntax.heading, head) if mark[0] == "{" else None
        if found and (end := closed(code, mark.start())):
            yield _nested(around, found, mark.start() - len(head.lstrip()), end)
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
    while spans:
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
    """Just past the bracket that closes the one at `opening`, or 0."""
    depth = 0
    for bracket in _BRACKET.finditer(code, opening):
        depth += 1 if bracket[0] in "([{" else -1
        if depth == 0:
            return bracket.end()
    return 0


def cut(text: str, spans: Iterable[Span], comment: str) -> str:
    """Each span goes with the gap and the comments above it, which would describe it."""
    kept, at = "", 0
    for start, end in sorted(spans):
        if start >= at:
            lines = text[at:start].rstrip(" \t").splitlines(keepends=True)
            while lines and re.match(rf"\s*{comment}", lines[-1]):
                lines.pop()
            while lines and not lines[-1].strip():
                lines.pop()
            kept += "".join(lines)
            at = len(text) - len(re.sub(rf"\A;?[ \t]*({comment}.*)?\r?\n?", "", text[end:]))
    return kept + text[at:]
