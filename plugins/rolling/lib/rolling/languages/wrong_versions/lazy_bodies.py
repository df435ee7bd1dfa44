"""The bodies that a lazy answer would try: one that is empty, and a few that return a constant."""

from __future__ import annotations

import re

from rolling.languages import source
from rolling.languages.source import Span
from rolling.languages.wrong_versions.dialect import NO_VALUE, Dialect
from rolling.languages.wrong_versions.model import Alteration, Defect
from rolling.languages.wrong_versions.original import Original, functions_in, inline_code

_MOST_CONSTANTS = 3  # each costs a run of the tests
_NULL = "None|nil|null|undefined"
_LITERAL = rf'(?:" *"|-?\d[\d_.]*|:\w+|[Tt]rue|[Ff]alse|{_NULL}|\[\]|\{{\}})'
_LITERALS = re.compile(rf"{_LITERAL}(?:, {_LITERAL})*")
_INTERPOLATION = re.compile(r"""^[fFtT][rR]?["']|^[rR][fF]|[#$]\{|\$\w|#@|^/|\\\(""")
# The type that a result evidently has, by a pattern for its code.
_EVIDENT_TYPES = {
    "bool": (
        r"[Tt]rue|[Ff]alse|(?:not |!)[^?]*"
        r"|[^?(\[{]* (?:[=!]==?|[<>]=?|is|in) (?!.* else )[^?]*"  # a comparison
    ),
    "number": r"-?\d[\d_.]*|(?:len|sum|int|round)\([^()]*\)|.*\.(?:length|size|count)",
    "string": r'" *"(?:\.(?:join|format)\(.*)?',
    "list": r"\[.*\]|\[|(?:sorted|list)\(.*\)",
    "map": r"\{.*\}|\{",
}


def alterations(original: Original, dialect: Dialect) -> list[Alteration]:
    """Return the empty body, and then those that return a constant."""
    results = _results(original, dialect)
    declared_type = dialect.declared_type(original)
    result_type = declared_type or _evident_type(original, results)
    empty, *usual = dialect.values_of(result_type)

    bodies = []
    if empty == NO_VALUE:
        bodies.append((Defect.EMPTY, empty, "the body does nothing"))
    else:
        bodies.append((Defect.EMPTY, empty, f"the body only returns {inline_code(empty)}"))
        constants = [
            *_own_literals(original, results),
            *usual[:1],
            *_unchanged_argument(original, dialect, result_type),
            *usual[1:],
        ]
        for value in _distinct(constants, empty)[:_MOST_CONSTANTS]:
            bodies.append((Defect.CONSTANT, value, f"the body only returns {inline_code(value)}"))

    span = original.function.body
    found = []
    for defect, value, description in bodies:
        if not _only_returns(original, value):
            body = dialect.body_returning(original, value)
            found.append(Alteration(defect, span, body, description, span[0], is_natural=False))
    return found


def _results(original: Original, dialect: Dialect) -> list[Span]:
    """Return the first line of each value that the function returns, and not one inside it."""
    nested = nested_functions(original, dialect)
    spans = []
    for result in original.matches(dialect.result):
        group = result.lastindex or 0
        is_own = not any(start <= result.start() < end for start, end in nested)
        if is_own and result[group].strip():
            spans.append(original.stripped(*result.span(group)))
    return spans


def nested_functions(original: Original, dialect: Dialect) -> list[Span]:
    """Return the body of each function inside this one."""
    body_start, body_end = original.function.body
    spans = []
    for function in functions_in(original.path, original.text):
        if body_start <= function.definition.start < body_end:
            spans.append(function.body)
    for heading in original.matches(dialect.closure):
        spans.append((heading.end(), source.bracket_end(original.code, heading.end() - 1)))
    return spans


def _evident_type(original: Original, results: list[Span]) -> str:
    if not results:
        return "void"
    for start, end in results:
        value = _first_value(original, original.code[start:end])
        for name, pattern in _EVIDENT_TYPES.items():
            if re.fullmatch(pattern, value):
                return name
    return "unknown"


def _first_value(original: Original, result: str) -> str:
    """Return what a returned variable is first set to, or else the result as it is written."""
    if result.isidentifier():
        for assignment in original.matches(rf"(?<![\w.]){result}(?:: [^=\n]+)? = ([^;\n]+)"):
            return assignment[1].strip()
    return result


def _own_literals(original: Original, results: list[Span]) -> list[str]:
    """Return the literals that the function returns. The last is first, as it is the usual case."""
    literals = []
    for start, end in reversed(results):
        value = original.text[start:end]
        is_plain = "\n" not in value and not _INTERPOLATION.search(value)
        if is_plain and _LITERALS.fullmatch(original.code[start:end]):
            literals.append(value)
    return literals


def _unchanged_argument(original: Original, dialect: Dialect, result_type: str) -> list[str]:
    """Return the name of the first parameter, if it could be of the result's type."""
    name, parameter_type = dialect.first_parameter(original)
    declared_type = dialect.declared_type(original)
    if parameter_type and declared_type:
        fits = parameter_type in [declared_type, *declared_type.split(" | ")]
    else:
        fits = not declared_type and result_type != "bool"
    return [name] if name and fits else []


def _distinct(constants: list[str], empty: str) -> list[str]:
    """Return each constant once, whichever quotes it has, and without the empty value."""
    by_spelling = {empty.replace("'", '"'): empty}
    for value in constants:
        by_spelling.setdefault(value.replace("'", '"'), value)
    return list(by_spelling.values())[1:]


def _only_returns(original: Original, value: str) -> bool:
    """Say whether the function already does no more than return this value."""
    start, end = original.stripped(*original.function.body)
    written = original.text[start:end].removeprefix("return").removesuffix(";").strip()
    if value == NO_VALUE or re.fullmatch(_NULL, value):
        return bool(re.fullmatch(rf"|pass|\.\.\.|{_NULL}", written))
    return written.replace("'", '"') == value.replace("'", '"')
