"""Empty and constant bodies in PHP."""

from __future__ import annotations

import re
from typing import ClassVar

from rolling.languages.wrong_versions.dialect import NO_VALUE, Dialect, Values
from rolling.languages.wrong_versions.original import Original


class PhpDialect(Dialect):
    suffixes = (".php",)
    values: ClassVar[Values] = {
        "void": (NO_VALUE,),
        "bool": ("false", "true"),
        "number|int|float": ("0", "1"),
        "string": ('""',),
        "list|array|iterable": ("[]",),
        "self|static": ("$this",),
    }
    closure = r"\bfunction\b[^{}]*\{"

    dangerous_code = r"`|\b(?:passthru|proc_open|fsockopen|file_get_contents)\(|\b(?:Http|Mail)::"

    def declared_type(self, original: Original) -> str:
        return original.after_parameters.removeprefix(":").strip()

    def body_returning(self, original: Original, value: str) -> str:
        if re.search(r"\byield\b", original.body):
            return "yield from [];"
        return super().body_returning(original, value)
