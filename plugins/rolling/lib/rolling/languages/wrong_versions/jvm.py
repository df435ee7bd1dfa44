"""Empty and constant bodies in Java and Kotlin."""

from __future__ import annotations

import re
from typing import ClassVar

from rolling.languages.wrong_versions.dialect import NO_VALUE, Dialect, Values, name_and_type
from rolling.languages.wrong_versions.original import Original

_DANGEROUS_CODE = r"\b(?:ProcessBuilder|RestTemplate|restTemplate|openConnection|openStream)\b"


class JavaDialect(Dialect):
    suffixes = (".java",)
    values: ClassVar[Values] = {
        "void": (NO_VALUE,),
        "[bB]oolean": ("false", "true"),
        "int|Integer|short|byte|char": ("0", "1"),
        "[lL]ong": ("0L", "1L"),
        "[dD]ouble": ("0.0", "1.0"),
        "[fF]loat": ("0f", "1f"),
        "String": ('""',),
        r"(?:List|Collection|Iterable)<.*>": ("new java.util.ArrayList<>()",),
        r"Set<.*>": ("new java.util.HashSet<>()",),
        r"Map<.*>": ("new java.util.HashMap<>()",),
        r"Optional<.*>": ("java.util.Optional.empty()",),
    }
    closure = r"->\s*\{|\bnew [\w.<>]+\([^()]*\)\s*\{"

    dangerous_code = _DANGEROUS_CODE

    def declared_type(self, original: Original) -> str:
        if original.function.name in original.function.definition.owners[-1:]:
            return "void"  # it is a constructor
        declared = re.search(r"(\w+(?:<[^()]*>)?(?:\[\])*)\s+\w+\s*\($", original.before_parameters)
        return declared[1] if declared else "void"


class KotlinDialect(Dialect):
    suffixes = (".kt",)
    values: ClassVar[Values] = {
        "Unit": (NO_VALUE,),
        "Boolean": ("false", "true"),
        "Int|Long|Short|Byte": ("0", "1"),
        "Double": ("0.0", "1.0"),
        "Float": ("0f", "1f"),
        "String": ('""',),
        r"(?:List|Collection|Iterable)<.*>": ("emptyList()",),
        r"Set<.*>": ("emptySet()",),
        r"Map<.*>": ("emptyMap()",),
        r".*\?": ("null",),
    }
    null = "null!!"  # other types have no empty value, and this at least compiles

    dangerous_code = _DANGEROUS_CODE

    def declared_type(self, original: Original) -> str:
        return original.after_parameters.removeprefix(":").strip() or "Unit"

    def first_parameter(self, original: Original) -> tuple[str, str]:
        parameters = original.parameter_list()
        return name_and_type(parameters[0]) if parameters else ("", "")
