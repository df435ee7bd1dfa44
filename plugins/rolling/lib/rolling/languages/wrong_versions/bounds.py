"""Moving a limit by one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rolling.languages.source import Span
from rolling.languages.wrong_versions.dialect import Dialect
from rolling.languages.wrong_versions.model import Alteration, Defect, Worth
from rolling.languages.wrong_versions.original import Original

_MOVED = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
# Without spaces, `<` and `>` may be part of a type or a tag.
_COMPARISON = r"""(?<=[\w)\]"] )[<>](?= )|(?<![<>=])[<>]=(?![>=])"""
_ONE_MORE_OR_LESS = r"(?<=[\w)\]])(?<!\de)(?: [-+] |[-+])1(?= *(?:[)\],:;]|\r?$))"
_SIZE = re.compile(r"(?:\blen\(.*\)|\.(?:length|size|count)(?:\(\))?) $")
# A test can seldom hit the very instant at which `<` and `<=` differ.
_CLOCK = re.compile(r"(?i)now\b|\btime\(")
_COUNTS_UP = re.compile(r"\s*(\S+) = \1$")
_CONTEXT = 30  # characters on each side, in the description of a long line


def alterations(original: Original, dialect: Dialect) -> Iterator[Alteration]:
    """Yield the function with each of its limits moved."""
    for operator in original.matches(_COMPARISON):
        yield _moved_comparison(original, operator)

    for term in original.matches(_ONE_MORE_OR_LESS):
        before = original.code[original.line_start(term.start()) : term.start()]
        if not _COUNTS_UP.match(before):  # no person writes `count = count`
            yield _moved(original, term.span(), "", f"lacks its `{term[0].strip()}`", Worth.MUCH)

    for limit in original.matches(dialect.limit):
        group = limit.lastindex or 0
        number = int(limit[group])
        moved = number - 1 if number > 1 else number + 1
        change = f"has `{moved}` for `{number}`"
        yield _moved(original, limit.span(group), str(moved), change, Worth.SOME)


def _moved_comparison(original: Original, operator: re.Match[str]) -> Alteration:
    start, end = operator.span()
    before = original.code[original.line_start(start) : start]
    after, _, _ = original.code[end:].partition("\n")
    if operator[0] == ">" and _SIZE.search(before) and re.match(r" 0(?![\w.])", after):
        # A size is always `>= 0`, which a reader would see at once.
        return _moved(original, (end + 1, end + 2), "1", "has `1` for `0`", Worth.SOME)
    moved = _MOVED[operator[0]]
    worth = Worth.LITTLE if _CLOCK.search(before + after) else Worth.MUCH
    return _moved(original, (start, end), moved, f"has `{moved}` for `{operator[0]}`", worth)


def _moved(
    original: Original, span: Span, replacement: str, change: str, worth: Worth
) -> Alteration:
    description = f"{original.quote(*_surroundings(original, span))} {change}"
    return Alteration(Defect.BOUND, span, replacement, description, span[0], worth)


def _surroundings(original: Original, span: Span) -> Span:
    """Return the line that has a span. Of a long line, the start is left out."""
    start, end = span
    rest_of_line, _, _ = original.code[end:].partition("\n")
    line_start, line_end = original.stripped(
        original.line_start(start), end + len(rest_of_line.rstrip(" \r:{,"))
    )
    if start - line_start > 2 * _CONTEXT:
        line_start = max(line_start, original.code.rfind(" ", line_start, start - _CONTEXT))
    return line_start, line_end
