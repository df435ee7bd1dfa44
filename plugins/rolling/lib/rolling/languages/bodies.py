"""Finding a function's body, and taking it out along with what only it used."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from rolling.languages.source import (
    DEEPEST,
    IDENTIFIER,
    Definition,
    Function,
    Span,
    Syntax,
    blanked,
    closed,
    cut,
    documented,
    uncommented,
)

_TYPE = r"\b(?:class|struct|interface|enum|trait|type|mod|record|union)\s+"


def in_braces(text: str, syntax: Syntax, found: Iterable[Definition]) -> Iterator[Function]:
    """The definitions that end in braces after parameters, as a callback's last lines may too."""
    code = blanked(text, syntax)
    for one in found:
        closing = one.start + len(code[one.start : one.end].rstrip(" \t\r\n),;")) - 1
        opened: list[int] = []
        for brace in re.compile("[{}]").finditer(code, one.start, closing):
            if brace[0] == "{":
                opened.append(brace.start())
            elif opened:
                opened.pop()
        if code[closing] != "}" or not opened:
            continue
        head = code[one.start : opened[-1]].rstrip()
        signature = "(" in head and head.count("(") == head.count(")") and head[-1] not in "=:,?|"
        is_type = re.search(rf"{_TYPE}{re.escape(one.name)}\b", head)
        if (signature or head.endswith(("=>", ")"))) and not is_type:
            yield from trimmed(text, one, opened[-1] + 1, closing)


def after_heading(code: str, one: Definition, heading: str) -> int:
    """Where a definition's name and parameters end, or 0 if it does not begin as `heading`."""
    found = re.compile(heading).search(code, one.start, one.end)
    if not found:
        return 0
    return closed(code, found.end()) if code.startswith("(", found.end()) else found.end()


def trimmed(text: str, one: Definition, start: int, end: int) -> Iterator[Function]:
    """The function with this body, unless that is empty."""
    if inner := text[start:end].strip():
        start = text.index(inner, start)
        yield Function(one, (start, start + len(inner)))


def description(text: str, function: Function, syntax: Syntax) -> Span:
    """Its doc comment, its signature and any docstring."""
    start = documented(text, function.definition.start)
    above = text[:start].rstrip(" \t").splitlines(keepends=True)
    while above and re.match(rf"\s*{_remark(syntax)}", above[-1]):
        above.pop()
    return len("".join(above)), function.body[0]


def without_helpers(
    before: str,
    after: str,
    syntax: Syntax,
    helpers: Callable[[str, set[str]], Iterable[Definition]],
) -> str:
    """`after`, less the helpers that were used `before` and are not now.

    `helpers` is given a text and some names, and finds the helpers among those.
    """
    was = Counter(IDENTIFIER.findall(uncommented(before, syntax)))
    for _ in range(DEEPEST):  # cutting one helper may leave another unused
        code = uncommented(after, syntax)
        now = Counter(IDENTIFIER.findall(code))
        unused = []
        for one in helpers(after, set(was - now)):
            uses_inside = IDENTIFIER.findall(code[one.start : one.end]).count(one.name)
            if now[one.name] == uses_inside:
                unused.append((documented(after, one.start), one.end))
        if not unused:
            break
        after = cut(after, unused, _remark(syntax))
    return after


def without_imports(before: str, after: str, syntax: Syntax) -> str:
    """`after`, less its imports of names that were used `before` and are not now."""
    statement, code = re.compile(syntax.imports, re.M), blanked if syntax.inert else uncommented
    was, now = (IDENTIFIER.findall(statement.sub("", code(x, syntax))) for x in (before, after))
    gone = set(was).difference(now)

    def if_used(found: re.Match[str]) -> str:
        start, end = (at - found.start() for at in found.span(found.lastindex or 0))
        names = found[0][start:end]
        items = re.findall(r"[\w$*](?:[^,{}()\n]*[\w$])?", uncommented(names, syntax))
        unused = [item for item in items if gone.intersection(IDENTIFIER.findall(item)[-1:])]
        for item in (rf"(?<![\w$]){re.escape(item)}(?![\w$])" for item in unused):
            names = re.sub(rf"{item}\s*,\s*(?=[^\s)}}])|,\s*{item}|{item}", "", names, count=1)
        return "" if items and unused == items else found[0][:start] + names + found[0][end:]

    return statement.sub(if_used, after)


def _remark(syntax: Syntax) -> str:
    """What begins a comment of one line."""
    return "//(?!!)" if "//" in syntax.comments else "#(?!!)"
