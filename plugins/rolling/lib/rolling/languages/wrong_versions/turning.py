"""Turning a condition round, in the way that a person would have written its opposite."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rolling.languages.source import Span
from rolling.languages.wrong_versions.dialect import Dialect
from rolling.languages.wrong_versions.model import Alteration, Defect, Worth
from rolling.languages.wrong_versions.original import Original, flattened

# A name with its attributes, calls and subscripts, in flattened code.
_PLAIN_OPERAND = re.compile(
    r"(?!(?:[Tt]rue|[Ff]alse|None|nil|null|undefined)\b)"
    r"(?:await )?(?:[^\W\d]|[$@])(?:[\w$@.?!&#]|::|\( *\)|\[ *\]|\s+\.)*"
)
# What `isOpen && <Menu />` or `isOpen && "wide"` ends with. Nobody would write `||` there.
_SHOWN_VALUE = re.compile(r'\(?\s*<|" *"$')


def alterations(
    original: Original, dialect: Dialect, conditions: list[Span]
) -> Iterator[Alteration]:
    """Yield the function with each part of each condition negated, and `and` and `or` exchanged."""
    for condition in conditions:
        joints = _operators(original, condition, [dialect.and_word, dialect.or_word])
        operands = _operands(original, condition, joints)
        by_keyword = dialect.turned_by_keyword(original, condition)
        if by_keyword:
            yield by_keyword
        else:
            for operand in operands:
                yield from _negated(original, dialect, operand)
        chooses_a_value = _SHOWN_VALUE.match(original.code, *operands[-1])
        if len(joints) == 1 and not chooses_a_value and not _compare_one_value(original, operands):
            yield _exchanged(original, dialect, condition, joints[0])


def turned(original: Original, condition: Span, span: Span, replacement: str) -> Alteration:
    """Return an alteration that negates a condition by replacing this span."""
    description = f"the condition {original.quote(*condition)} is turned round"
    return Alteration(Defect.TURNED, span, replacement, description, span[0], Worth.MUCH)


def _operators(original: Original, span: Span, operators: list[str]) -> list[Span]:
    """Return where these operators are in an expression, outside its brackets."""
    start, end = span
    patterns = []
    for operator in sorted(operators, key=len, reverse=True):
        if operator[0].isalpha():
            patterns.append(rf"\b{operator}\b")
        elif operator in "<>":  # with no spaces, it may be part of a type or a tag
            patterns.append(rf"(?<=\s){operator}(?=\s)")
        else:
            patterns.append(rf"(?<![<>=!]){re.escape(operator)}(?![>=])")
    found = re.finditer("|".join(patterns), flattened(original.code[start:end]))
    return [(start + each.start(), start + each.end()) for each in found]


def _operands(original: Original, condition: Span, joints: list[Span]) -> list[Span]:
    start, end = condition
    operands = []
    for joint_start, joint_end in joints:
        operands.append(original.stripped(start, joint_start))
        start = joint_end
    operands.append(original.stripped(start, end))
    return operands


def _negated(original: Original, dialect: Dialect, operand: Span) -> Iterator[Alteration]:
    """Yield the opposite of a condition that has no `and` or `or`, if it has a plain one."""
    start, end = operand
    code = original.code[start:end]
    comparisons = _operators(original, operand, list(dialect.opposites))
    if code.startswith("!!"):
        alteration = turned(original, operand, (start, start + 1), "")
    elif code.startswith(dialect.not_word):
        alteration = turned(original, operand, (start, start + len(dialect.not_word)), "")
    elif len(comparisons) == 1:
        operator = original.code[slice(*comparisons[0])]
        alteration = turned(original, operand, comparisons[0], dialect.opposites[operator])
    elif _PLAIN_OPERAND.fullmatch(flattened(code)):
        alteration = turned(original, operand, (start, start), dialect.not_word)
    else:
        return
    if re.fullmatch(dialect.routine_condition, code):
        alteration = alteration._replace(worth=Worth.LITTLE)
    yield alteration


def _compare_one_value(original: Original, operands: list[Span]) -> bool:
    """Say whether a condition is like `a == 1 || a == 2`, which `&&` would make a constant."""
    beginnings = set()
    for start, end in operands:
        comparison = re.match(r".*?[=!]=", original.text[start:end])
        if not comparison:
            return False
        beginnings.add(comparison[0])
    return len(beginnings) == 1


def _exchanged(original: Original, dialect: Dialect, condition: Span, joint: Span) -> Alteration:
    start, end = joint
    written = original.code[start:end]
    other = dialect.or_word if written == dialect.and_word else dialect.and_word
    description = f"the condition {original.quote(*condition)} has `{other}` for `{written}`"
    return Alteration(Defect.TURNED, joint, other, description, start, Worth.MUCH)
