"""What one language must say for its functions to be made wrong."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import ClassVar

from rolling.languages.source import Span
from rolling.languages.wrong_versions.model import Alteration, Outline
from rolling.languages.wrong_versions.original import Original

Values = Mapping[str, tuple[str, ...]]

MATCHES_NOTHING = "(?!)"
NO_VALUE = ""  # the result of a function that returns nothing

# A call that logs, prints, measures or asserts, by the names that most languages share.
QUIET_CALL = (
    r"(?:[\w$@]+(?:\(\))?(?:\.|::))*[_@]*"
    r"(?:(?i:\w*logger|logging|log|slog|console|warnings|statsd|metrics?|sentry\w*|span|tracer"
    r"|posthog|analytics|stdout|stderr)(?:\(\))?[?&]?\."
    r"|(?:p?print|log|debug|warn|assert\w*|invariant|log_\w+|log[A-Z]\w*)\()"
)


class Dialect:
    """The defaults suit a language with braces and `return`, of which nothing else is known."""

    suffixes: tuple[str, ...] = ()

    # For each pattern of a result's type, its empty value and then other constants. Where no type
    # is declared, it is taken to be `void`, `bool`, `number`, `string`, `list`, `map` or `unknown`.
    values: ClassVar[Values] = {
        "void": (NO_VALUE,),
        "bool": ("false", "true"),
        "number": ("0", "1"),
        "string": ('""',),
    }
    null = "null"
    # A pattern for a result, whose group is the value.
    result = r"\breturn\b[ \t]*([^;\n]*)"
    # A pattern for the heading of a function with no name, up to its opening brace.
    closure = r"[-=]>\s*\{"

    and_word = "&&"
    or_word = "||"
    not_word = "!"
    # Each comparison, with the one that is true when it is false.
    opposites: ClassVar[Mapping[str, str]] = {
        "==": "!=",
        "!=": "==",
        "<": ">=",
        ">=": "<",
        ">": "<=",
        "<=": ">",
    }
    # A pattern for a condition that nearly every test depends on, or nearly none.
    routine_condition = MATCHES_NOTHING
    # A pattern for a whole number that is a limit, in a group.
    limit = MATCHES_NOTHING
    empty_block = ""  # what a block must hold if it has no statement

    # A pattern for code that is dangerous in this language, besides what is so in all of them.
    dangerous_code = MATCHES_NOTHING
    # A pattern for an import of a module whose functions are dangerous.
    dangerous_modules = MATCHES_NOTHING
    # Patterns for an import, whose last group has the names that it binds.
    imports: tuple[str, ...] = ()
    # A pattern for a call, whose group is the name.
    call = r"([\w$]+)(?:<[^<>()]*>)?!?\("

    def declared_type(self, original: Original) -> str:
        """Return the type of a function's result, or "" if it declares none."""
        return ""

    def values_of(self, result_type: str) -> tuple[str, ...]:
        """Return the empty value of a type, and then any other constants that are worth trying."""
        for pattern, values in self.values.items():
            if re.fullmatch(pattern, result_type):
                return values
        return (self.null,)

    def first_parameter(self, original: Original) -> tuple[str, str]:
        """Return the name and the declared type of the first parameter. Either may be ""."""
        return "", ""

    def body_returning(self, original: Original, value: str) -> str:
        """Return a body that does nothing but return this value."""
        return f"return {value};" if value else "return;"

    def outline(self, original: Original) -> Outline | None:
        """Return the places at which a function can be made wrong, if its body can be read."""
        return None

    def turned_by_keyword(self, original: Original, condition: Span) -> Alteration | None:
        """Return a change of the keyword before a condition, if that is how to negate it."""
        return None

    def disabled(self, original: Original, statement: Span) -> str:
        """Return code that never runs a statement, if the file would not compile without it."""
        return ""


def name_and_type(parameter: str) -> tuple[str, str]:
    """Split a parameter such as `count: int = 0`. One that is not a plain name gives nothing."""
    found = re.fullmatch(r"([\w$]+)\??\s*(?::([^=]*))?(?:=.*)?", parameter, re.S)
    if not found:
        return "", ""
    return found[1], (found[2] or "").strip()
