"""Leaving one statement out, so that no gap shows where it was."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rolling.languages.source import Span
from rolling.languages.wrong_versions.dialect import Dialect
from rolling.languages.wrong_versions.model import Alteration, Defect, Statement
from rolling.languages.wrong_versions.original import Original

_REST_OF_LINE = re.compile(r"[ \t\r]*(?:\n|\Z)")
_BLANK_LINES = re.compile(r"(?:[ \t\r]*\n)*")
_NEXT_INDENT = re.compile(r"(?:[ \t\r]*\n)*([ \t]*)")


def alterations(
    original: Original, dialect: Dialect, statements: list[Statement]
) -> Iterator[Alteration]:
    """Yield the function without each of these statements."""
    for statement in statements:
        start, end = statement.span
        is_whole_body = statement.span == original.stripped(*original.function.body)
        if is_whole_body or not _has_its_lines_to_itself(original, statement.span):
            continue
        is_alone = _is_first(original, start) and _is_last(original, statement.span)
        if is_alone and any(_ends_with(original, other, statement) for other in statements):
            continue  # leaving out the `if` around it does the same, and reads better

        description = f"{original.quote(start, end)} is left out"
        disabled = dialect.disabled(original, statement.span)
        if disabled or is_alone:
            span = statement.span
            replacement = disabled or dialect.empty_block
        else:
            span = _with_comments_and_gap(original, statement.span)
            replacement = ""
        is_natural = not disabled and not is_alone
        yield Alteration(
            Defect.DROPPED, span, replacement, description, start, statement.worth, is_natural
        )


def _has_its_lines_to_itself(original: Original, span: Span) -> bool:
    start, end = span
    before = original.code[original.line_start(start) : start]
    return not before.strip() and bool(_REST_OF_LINE.match(original.code, end))


def _ends_with(original: Original, outer: Statement, inner: Statement) -> bool:
    """Say whether one statement has nothing but another in its block."""
    outer_start, outer_end = outer.span
    inner_start, inner_end = inner.span
    if not outer_start < inner_start < outer_end:
        return False
    return original.code[inner_end:outer_end].strip() in ("", "}", "end")


def _is_first(original: Original, start: int) -> bool:
    """Say whether a statement is the first in its block. A docstring does not count as one."""
    previous_end = len(original.code[:start].rstrip())
    if previous_end <= original.function.body[0]:
        return True
    return len(original.indent_at(previous_end)) < len(original.indent_at(start)) or (
        original.code[previous_end - 1] in ":{"
    )


def _is_last(original: Original, span: Span) -> bool:
    start, end = span
    if not original.code[end : original.function.body[1]].strip():
        return True
    following = _NEXT_INDENT.match(original.code, end)
    next_indent = following[1] if following else ""
    return len(next_indent) < len(original.indent_at(start))


def _with_comments_and_gap(original: Original, span: Span) -> Span:
    """Widen a statement to whole lines, with its comments and any blank line that would stray."""
    text = original.text
    statement_start, statement_end = span
    start = original.line_start(statement_start)
    end = _end_of(_REST_OF_LINE, original.code, statement_end)

    above = original.line_start(start - 1)
    while text[above:start].strip() and not original.code[above:start].strip():
        start = above
        above = original.line_start(start - 1)

    end_of_gap = _end_of(_BLANK_LINES, text, end)
    if _is_first(original, statement_start):
        return start, end_of_gap
    if end_of_gap > end or _is_last(original, span):
        previous_end = len(text[:start].rstrip())
        start = text.index("\n", previous_end) + 1
    return start, end


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position
