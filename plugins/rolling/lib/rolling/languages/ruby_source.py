"""Reading Ruby source: its strings, its definitions and the names that it uses."""

import re
from collections.abc import Iterator

from rolling.languages import source
from rolling.languages.source import WORD, Definition, Syntax

# A string on one line. In double quotes, an interpolation such as `#{a["b"]}` may hold quotes.
STRING = r""""(?:\\.|#\{[^{}\n]*\}|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\'"""
# The operators that a class can define, such as `[]=`, `<=>` and `-@`.
OPERATOR = r"\[\]=?|<=>|===?|=~|<<|>>|\*\*|[-+]@|[<>]=|[-+*/%<>&|^~]"
# `def total`, `def self.load` or `private def zero?`. The group is the name.
METHOD_HEADING = r"^[ \t]*(?:\w+ )?def (?:\w+\.)?([^\s(;]+)"

# From `<<~TEXT` to the closing `TEXT`. One whose first line has a bracket is left as code.
_HEREDOC = r"""<<[~-]?['"]?(?P<tag>[A-Z_]+)\b[^][(){}\n]*\n(?:.*\n){0,400}?[ \t]*(?P=tag)\b"""
# A regular expression, in the places where a slash cannot be a division.
_REGEX = r"(?:(?<=[(,~=] )|(?<=\()|(?<=match )|(?<=when ))/(?:\\.|[^/\\\n])+/"
_NAME = re.compile(rf"{WORD}(?:[?!](?!=[^=>~]))?")  # `empty?`, but only the `a` of `a!=b`
_SETTER = re.compile(rf"\.({WORD}) *=(?![=~>])|\bdef ({WORD})=")  # cart.total = 3, def total=


def _names(text: str) -> Iterator[str]:
    """Yield the names in a text. A method's `?`, `!` or `=` is a part of its name."""
    yield from _NAME.findall(_SETTER.sub(" ", text))
    for called, defined in _SETTER.findall(text):
        yield f"{called or defined}="
    for symbols in re.findall(r"\battr_(?:writer|accessor)\b(.*)", text):
        for name in re.findall(rf":({WORD})", symbols):
            yield f"{name}="
    for operator in re.findall(rf"\bdef (?:self\.)?({OPERATOR})", text):
        yield operator
        if operator == "<=>":  # Comparable derives the other comparisons from it
            yield from ("<", "<=", ">", ">=")
    # RSpec turns `be_empty` into a call of `empty?`, and `have_key` into one of `has_key?`.
    for name in re.findall(rf"\bbe_(?:an?_)?({WORD})", text):
        yield f"{name}?"
    for name in re.findall(rf"\bhave_({WORD})", text):
        yield f"has_{name}?"


SYNTAX = Syntax(
    comments=r"(?<!\S)#(?!\{).*|(?m:^=begin(?s:.*?)^=end)",
    strings=rf"(?m:{_HEREDOC})|{STRING}|{_REGEX}",
    heading=rf"{METHOD_HEADING}|^[ \t]*(?:class|module) (?:\w*::)*(\w+)",
    names=_names,
)


def definitions(text: str, heading: str = SYNTAX.heading) -> Iterator[Definition]:
    """Yield each definition that begins as the pattern `heading` says."""
    # An instance variable that begins a line would be taken for a decorator.
    without_at_signs = re.sub(r"@(?=\w)", "_", text)
    return source.definitions(without_at_signs, SYNTAX._replace(heading=heading))
