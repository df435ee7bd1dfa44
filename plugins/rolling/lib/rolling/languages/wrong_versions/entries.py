"""Leaving one entry out of a literal or a call, such as a key of a reply or a query's filter."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rolling.languages.wrong_versions.model import Alteration, Defect
from rolling.languages.wrong_versions.original import Original, flattened

# A line that is `key: value,` or `key=value,`, where the key is a name, a string or a symbol.
_NAMED_ENTRY = r"""^[ \t]*((?::?[\w$]+|["'] *["'])(?:: |=(?!=)| => ).*),[ \t\r]*\n"""
# A line that is one string, in a list of strings. Anywhere else it may be a needed argument.
_LISTED_STRING = r"""^[ \t]*(["'] *["']),[ \t\r]*\n(?=\s*["'] *["'],)"""
_OPEN_BRACKET = re.compile(r"[(\[{](?! *[)\]}])")


def alterations(original: Original) -> Iterator[Alteration]:
    """Yield the function without each entry that has a line to itself."""
    for line in original.matches(_NAMED_ENTRY) + original.matches(_LISTED_STRING):
        if _OPEN_BRACKET.search(flattened(line[1])):
            continue
        description = f"the entry {original.quote(*line.span(1))} is left out"
        # It is no use in a hunt, since a type checker or a traceback would name what is missing.
        yield Alteration(
            Defect.ENTRY, line.span(), "", description, line.start(1), is_natural=False
        )
