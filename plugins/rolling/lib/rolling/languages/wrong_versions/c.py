"""Empty and constant bodies in C and C++."""

from __future__ import annotations

import re
from typing import ClassVar

from rolling.languages.wrong_versions.dialect import NO_VALUE, Dialect, Values
from rolling.languages.wrong_versions.original import Original

_SPECIFIER = re.compile(r"\b(?:static|inline|extern|const|constexpr|virtual|explicit|friend)\b")
_NUMBER = r"(?:(?:unsigned|signed|long|short|int|char|float|double|s?size_t|u?int\d+_t) ?)+"


class CDialect(Dialect):
    suffixes: tuple[str, ...] = (".c",)
    values: ClassVar[Values] = {
        "void": (NO_VALUE,),
        "bool": ("false", "true"),
        _NUMBER: ("0", "1"),
        r".*\*": ("0",),
    }

    def declared_type(self, original: Original) -> str:
        before_name = re.sub(r"[\w:~]+\s*\($", "", original.before_parameters)
        return " ".join(_SPECIFIER.sub("", before_name).split()) or "void"

    def values_of(self, result_type: str) -> tuple[str, ...]:
        values = super().values_of(result_type)
        return (self.zero_of(result_type),) if values == (self.null,) else values

    def zero_of(self, result_type: str) -> str:
        """Return the empty value of a type that is not built in."""
        return f"({result_type}){{0}}"

    def body_returning(self, original: Original, value: str) -> str:
        """Keep the old body after a `return`, since an unused name may count as an error."""
        start, end = original.function.body
        statement = super().body_returning(original, value)
        return statement + original.newline + original.indent_at(start) + original.text[start:end]


class CppDialect(CDialect):
    suffixes = (".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp")
    closure = r"\](?:\([^()]*\))?[^;{}()]*\{"

    def zero_of(self, result_type: str) -> str:
        return "{}"
