"""Wrong versions in Go, which does not compile with an unused variable or import."""

from __future__ import annotations

import re
from typing import ClassVar

from rolling.languages.source import Span
from rolling.languages.wrong_versions import indented_outline
from rolling.languages.wrong_versions.dialect import NO_VALUE, QUIET_CALL, Dialect, Values
from rolling.languages.wrong_versions.model import Outline
from rolling.languages.wrong_versions.original import Original, split_at_commas

_PART = r"(?:\.\s*\w+|\( *\)|\[ *\])"  # a field, a call or a subscript
_ASSIGNS = r"(?: [-+*/|]?= (?s:.*)|\+\+|--)"
# Without one of these a test would only hang, or leak something that no test looks at.
_HOUSEKEEPING = r"defer\b|[\w.]+\.(?:R?Lock|R?Unlock|Done|Wait|Sleep)\("
_PRINTING = r"fmt\.Print|fmt\.Fprint\w*\((?:os\.)?[sS]td(?:out|err)\b"
_GRAMMAR = indented_outline.Grammar(
    effect=rf"(?!panic\b)(?:go )?\w+{_PART}*\( *\)|(?:\*\w+|\*?\w+{_PART}+){_ASSIGNS}",
    reassignment=rf"(?!_ )(\w+){_ASSIGNS}",
    jump=r"(?:return|continue|break|panic)\b",
    raising=r"(?!)",  # without its last `panic`, a function may lack a `return`
    branch=r"if (?!(?s:.*)\belse\b)(?s:.*)\{( *)\}",
    quiet=rf"{QUIET_CALL}|{_PRINTING}|{_HOUSEKEEPING}|type \w",
    before_block=r"(?:^\s*(?:\} else\b|if|for|switch|select)\b.*|\bfunc\b.*|\)) $",
    in_condition=r"\bif (?=[^;\n]*$)|; (?=[^;\n]*\{\r?$)|[^=!<>](?=[=!<>]=|&&|\|\|)| (?=[<>] )",
    routine=r"if \w*[eE]rr != nil",
)
_KEYWORDS = {"if", "else", "for", "range", "return", "go", "defer", "func", "var", "case", "_"}
_NAMED_RESULT = re.compile(r"(?!(?:chan|func|map|struct|interface)\b)\w+ +(\S.*)")


class GoDialect(Dialect):
    suffixes = (".go",)
    values: ClassVar[Values] = {
        "void": (NO_VALUE,),
        "bool": ("false", "true"),
        r"u?int\d*|float\d+|byte|rune|time\.Duration": ("0", "1"),
        "string": ('""',),
        r"error|any|(?:\*|\[\]|map\[|chan\b|<-|func\b|interface\b).*": ("nil",),
    }
    closure = r"\bfunc\((?:[^{}\n]|\{\})*\{(?!\})"

    routine_condition = r"\w*[eE]rr [!=]= nil"
    limit = r"(?<=[\w)\]])\[(?:([1-9]\d*):|\w*:([1-9]\d*)\])|\bfor \w+ := ([01]);|Limit\(([1-9]\d*)"

    dangerous_code = (
        r"\b(?:exec|syscall|smtp|grpc|websocket|plugin)\.[A-Z]\w*\(|\bos\.(?:StartProcess|Rename)"
        r"|\bhttp\.(?:Get|Head|NewRequest|Client|DefaultClient|Serve)|\bnet\.Lookup|Listen|\.Do\("
    )

    def declared_type(self, original: Original) -> str:
        """Return the types of the results, with commas between them."""
        results = original.after_parameters
        if results.startswith("("):
            return ", ".join(_types(split_at_commas(results[1:-1])))
        return results or "void"

    def values_of(self, result_type: str) -> tuple[str, ...]:
        """Vary the first result, and give each of the others its zero value."""
        first, *others = [self._values_of_one(each) for each in split_at_commas(result_type)]
        zeros = [values[0] for values in others]
        return tuple(", ".join([value, *zeros]) for value in first)

    def _values_of_one(self, result_type: str) -> tuple[str, ...]:
        if any(re.fullmatch(pattern, result_type) for pattern in self.values):
            return super().values_of(result_type)
        return (f"*new({result_type})",)

    def first_parameter(self, original: Original) -> tuple[str, str]:
        parameters = original.parameter_list()
        if not any(_NAMED_RESULT.fullmatch(each) for each in parameters):
            return "", ""
        name = parameters[0].split()[0]
        return ("", "") if name == "_" else (name, _types(parameters)[0])

    def body_returning(self, original: Original, value: str) -> str:
        """Put a `return` before the old body, which is kept so that its imports are still used."""
        start, end = original.function.body
        statement = f"return {value}".strip()
        return statement + original.newline + original.indent_at(start) + original.text[start:end]

    def outline(self, original: Original) -> Outline:
        return indented_outline.read(original, _GRAMMAR)

    def disabled(self, original: Original, statement: Span) -> str:
        start, end = statement
        names = set(re.findall(r"(?<![\w.])[^\W\d]\w*", original.code[start:end]))
        names -= _KEYWORDS
        if any(_is_left_unused(original, name, statement) for name in names):
            return f"if false {{ {original.text[start:end]} }}"
        return ""


def _types(items: list[str]) -> list[str]:
    """Return the type of each parameter or result. In `a, b int`, both are `int`."""
    if not any(_NAMED_RESULT.fullmatch(item) for item in items):
        return items
    types: list[str] = []
    for item in reversed(items):
        named = _NAMED_RESULT.fullmatch(item)
        types.insert(0, named[1] if named else "".join(types[:1]))
    return types


def _is_left_unused(original: Original, name: str, statement: Span) -> bool:
    """Say whether a variable or a package may have no use but the one in this statement."""
    start, end = statement
    code = original.code
    word = rf"(?<![\w.]){name}\b"
    declared = original.matches(rf"{word}(?=[\w, ]*:=)|\bvar (?:\w+, )*{name}\b|^\t+{name} +[\w*[]")
    earlier = [each.end() for each in declared if each.start() < start]
    if earlier:
        # A later declaration may be of another variable with the same name.
        later = [each.start() for each in declared if each.start() >= end]
        scope_end = min([*later, original.function.body[1]])
        rest = code[earlier[-1] : start] + code[end:scope_end]
        return not re.search(rf"{word}(?![\w, ]*(?::|[-+]?=(?!=)|\+\+|--))", rest)
    is_imported = re.search(rf'(?m)^(?:import)?\s*(?:{name} "|"[^"\n]*\b{name}\b)', original.text)
    return bool(is_imported) and not re.search(rf"{word}\.", code[:start] + code[end:])
