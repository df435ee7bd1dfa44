"""Finding statements and conditions by brackets and indents, in a language that we cannot parse.

Code that is laid out in an unusual way is passed over, since a few places are enough.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from rolling.languages import source
from rolling.languages.source import Span
from rolling.languages.wrong_versions.dialect import MATCHES_NOTHING
from rolling.languages.wrong_versions.model import Outline, Statement, Worth
from rolling.languages.wrong_versions.original import Original, flattened

_LINE = r"^[ \t]*(?=[^\s)\]}])"
_BRACKET_OR_LINE = re.compile(r"[][(){}]|\n(?:[ \t\r]*\n)*(?P<indent>[ \t]*)")
_SAME_STATEMENT = re.compile(r"(?:end|else|elsif|when|rescue|ensure|catch|finally)\b|[.{]")
_UNFINISHED = re.compile(r"(?:[,=(\[.\\*/]| \?|&&|\|\||=>|[^+]\+|[^-]-)\Z")
_LOOP = re.compile(r"\s*(?:\} )?(?:for|while|until)\b")
# What a condition cannot reach across, in flattened code.
_BOUNDARY = re.compile(
    r"[,;{}]|=>|(?:\|\||&&|[-+*/:]|(?<![=!<>]))=(?![=~])|\s\?\s|:\s|(?<!\|)\|(?!\|)"
    r"|(?<![.\w])(?:return|if|unless|elsif|else|case|when|then|do|and|or|not)\b"
    r"|(?<!&&)(?<!\|\|)(?<!\r)\r?\n(?!\s*(?:&&|\|\||\.|\?\s))"
)


class Grammar(NamedTuple):
    """Patterns for one language's code. One for a statement is matched with its brackets empty."""

    effect: str  # a call for its effect, or an assignment to an attribute
    reassignment: str  # an assignment to a variable that has a value already
    jump: str  # the start of a statement that leaves its block
    raising: str  # the start of a statement that raises an error
    branch: str  # an `if` with no `else`, whose last group is its block
    quiet: str  # the start of a statement that says nothing about behaviour
    before_block: str  # the end of the code before a brace that opens a block of statements
    in_condition: str  # ends at a place inside a condition
    last_value: str = MATCHES_NOTHING  # an effect that is only a value if it ends its block
    routine: str = MATCHES_NOTHING  # the start of a guard that tests seldom reach


def read(original: Original, grammar: Grammar) -> Outline:
    """Return the places at which a function can be made wrong."""
    reader = _Reader(original, grammar)
    outline = Outline()
    for span in reader.statements:
        if reader.is_quiet(span):
            outline.quiet.append(span)
            continue
        worth = reader.worth_of_dropping(span)
        if worth:
            outline.statements.append(Statement(span, worth))
    for place in original.matches(grammar.in_condition):
        condition = reader.expression_at(place.end())
        # The opposite of a loop's condition would most likely never end.
        is_of_loop = _LOOP.match(original.code, original.line_start(place.start()))
        if not is_of_loop and condition[0] < condition[1] and condition not in outline.conditions:
            outline.conditions.append(condition)
    return outline


class _Reader:
    def __init__(self, original: Original, grammar: Grammar) -> None:
        self._original = original
        self._code = original.code
        self._grammar = grammar
        self._brackets = [
            (bracket.start(), source.bracket_end(self._code, bracket.start()))
            for bracket in original.matches(r"[(\[{]")
        ]
        first, _ = original.stripped(*original.function.body)
        starts = {first, *(line.end() for line in original.matches(_LINE))}
        self.statements = [
            (start, self._statement_end(start))
            for start in sorted(starts)
            if start == first or self._begins_a_statement(start)
        ]

    def is_quiet(self, span: Span) -> bool:
        start, end = span
        if re.match(self._grammar.quiet, self._code[start:end]):
            return True
        block = self._block_of_branch(span)
        return bool(block) and all(self.is_quiet(each) for each in block)

    def worth_of_dropping(self, span: Span) -> Worth | None:
        grammar = self._grammar
        code = self._flat(span)
        block = self._block_of_branch(span)
        if block:
            return self._worth_of_branch(span, block)
        if re.match(grammar.raising, code):
            return Worth.MUCH
        if re.match(grammar.jump, code):
            return None
        if re.fullmatch(grammar.last_value, code) and self._ends_its_block(span):
            return None
        if re.fullmatch(grammar.effect, code):
            return Worth.MOST
        return Worth.SOME if self._is_reassignment(span) else None

    def expression_at(self, position: int) -> Span:
        """Return the widest expression around a position that could be a condition."""
        start, end = self._inside_brackets_at(position)
        expression_start = start
        for boundary in _BOUNDARY.finditer(flattened(self._code[start:end])):
            if start + boundary.start() >= position:
                return self._original.stripped(expression_start, start + boundary.start())
            expression_start = start + boundary.end()
        return self._original.stripped(expression_start, end)

    def _worth_of_branch(self, span: Span, block: list[Span]) -> Worth | None:
        """Return the worth of leaving out a guard clause, or an `if` that has one statement."""
        statements = [each for each in block if not self.is_quiet(each)]
        is_guard = re.match(self._grammar.jump, self._flat(block[-1]))
        if is_guard and len(statements) <= 2:  # it may report the error before it returns
            is_routine = re.match(self._grammar.routine, self._flat(span))
            return Worth.LITTLE if is_routine else Worth.MUCH
        return self.worth_of_dropping(block[0]) if len(block) == 1 else None

    def _block_of_branch(self, span: Span) -> list[Span]:
        """Return the statements of an `if` that has no `else`. Anything else has none."""
        branch = re.fullmatch(self._grammar.branch, self._flat(span))
        if not branch:
            return []
        block_start, block_end = branch.span(branch.lastindex or 0)
        start, end = self._original.stripped(span[0] + block_start, span[0] + block_end)
        if start >= end:
            return []
        block: list[Span] = []
        for statement in self.statements:
            is_nested = block and statement[0] < block[-1][1]
            if start <= statement[0] and statement[1] <= end and not is_nested:
                block.append(statement)
        return block or [(start, end)]

    def _is_reassignment(self, span: Span) -> bool:
        assignment = re.fullmatch(self._grammar.reassignment, self._flat(span))
        if not assignment:
            return False
        earlier = self._code[self._original.function.definition.start : span[0]]
        return bool(source.whole_name(assignment[1]).search(earlier))

    def _ends_its_block(self, span: Span) -> bool:
        following = self._code[span[1] :].lstrip()
        return following.startswith("}") or bool(_SAME_STATEMENT.match(following))

    def _begins_a_statement(self, start: int) -> bool:
        before = self._code[max(0, start - 400) : start].rstrip()
        if _SAME_STATEMENT.match(self._code, start) or _UNFINISHED.search(before[-2:]):
            return False
        inside, _ = self._inside_brackets_at(start)
        if inside == self._original.function.body[0]:
            return True
        heading = self._code[self._original.line_start(inside) : inside]
        return heading.endswith("{") and bool(re.search(self._grammar.before_block, heading[:-1]))

    def _statement_end(self, start: int) -> int:
        """Return where the next line starts that is outside brackets and indented no further."""
        own_indent = len(self._original.indent_at(start))
        _, end = self._inside_brackets_at(start)
        depth = 0
        for token in _BRACKET_OR_LINE.finditer(self._code, start, end):
            if token["indent"] is None:
                depth += 1 if token[0] in "([{" else -1
            elif depth == 0 and len(token["indent"]) <= own_indent:
                is_level = len(token["indent"]) == own_indent
                if not (is_level and _SAME_STATEMENT.match(self._code, token.end())):
                    end = token.start()
                    break
        return start + len(self._code[start:end].rstrip())

    def _inside_brackets_at(self, position: int) -> Span:
        """Return the inside of the innermost brackets around a position, or else the body."""
        for opening, end in reversed(self._brackets):
            if opening < position < end:
                return opening + 1, end - 1
        return self._original.function.body

    def _flat(self, span: Span) -> str:
        start, end = span
        return flattened(self._code[start:end])
