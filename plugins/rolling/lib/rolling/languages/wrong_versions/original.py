"""The function that is to be made wrong, and ways to read its text."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rolling import languages
from rolling.languages import literals, source
from rolling.languages.source import Function, Span

_LONGEST_QUOTE = 70
# A token that is neither a string nor a comment: a mark, a name, a symbol or a number.
_PLAIN_TOKEN = re.compile(rf"\S|:?{source.WORD}|-?\d[\w.+-]*")


@dataclass(frozen=True)
class Original:
    """A function as it was written. Every position is one in the whole file."""

    path: str
    text: str
    function: Function

    @cached_property
    def code(self) -> str:
        """The file at the same length, with no comments and nothing inside its strings."""
        code = blanked_file(self.path, self.text)
        lexicon = literals.LEXICONS.get(os.path.splitext(self.path)[1])
        if lexicon is None:
            return code
        # Tokens are slower than `source.blanked`, but right about heredocs and nested templates.
        start, end = self.function.body
        return code[:start] + _blanked_by_tokens(self.text[start:end], lexicon) + code[end:]

    @property
    def body(self) -> str:
        """The code of its body."""
        start, end = self.function.body
        return self.code[start:end]

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    @cached_property
    def parameters(self) -> Span:
        """Where its parameters are, without their parentheses. The span may be empty."""
        body_start, _ = self.function.body
        name = re.escape(self.function.name)
        # Type parameters, or the `= async` of a function that is a value, may follow the name.
        heading = re.compile(rf"(?<![\w$@]){name}(?![\w$])(?:\[[^()]*\])?[^(){{\n]*\(")
        found = heading.search(self.code, self.function.definition.start, body_start)
        closing = source.bracket_end(self.code, found.end() - 1) if found else 0
        if not found or not 0 < closing <= body_start:
            return body_start, body_start
        return found.end(), closing - 1

    @property
    def before_parameters(self) -> str:
        """The code of its heading, up to the parameters."""
        return self.code[self.function.definition.start : self.parameters[0]]

    @property
    def after_parameters(self) -> str:
        """The code between its parameters and its body, on one line and with no opening brace."""
        between = self.code[self.parameters[1] + 1 : self.function.body[0]]
        return " ".join(between.split()).removesuffix("{").strip()

    def parameter_list(self) -> list[str]:
        start, end = self.parameters
        return split_at_commas(self.code[start:end])

    def matches(self, pattern: str) -> list[re.Match[str]]:
        """Return each match of a pattern in the code of its body."""
        return list(re.compile(pattern, re.M).finditer(self.code, *self.function.body))

    def line_at(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def line_start(self, position: int) -> int:
        return self.code.rfind("\n", 0, position) + 1

    def indent_at(self, position: int) -> str:
        """Return the indent of the line that has this position."""
        before = self.text[self.line_start(position) : position]
        return before[: len(before) - len(before.lstrip())]

    def stripped(self, start: int, end: int) -> Span:
        """Return a span without the spaces and comments at its ends."""
        code = self.code[start:end].replace("\\", " ")
        return end - len(code.lstrip()), start + len(code.rstrip())

    def quote(self, start: int, end: int) -> str:
        """Return a span as inline code, on one line and cut short if it is long."""
        syntax = languages.of(self.path).syntax
        words = source.uncommented(self.text[start:end], syntax).split()
        return inline_code(" ".join(words).removesuffix(";"))


def find_original(path: str, text: str, symbol: str) -> Original | None:
    """Return the function with this symbol. Of overloads, that is the longest."""
    overloads = [each for each in functions_in(path, text) if each.symbol == symbol]
    if not overloads:
        return None
    return Original(path, text, max(overloads, key=lambda each: each.body[1] - each.body[0]))


@lru_cache(maxsize=64)
def functions_in(path: str, text: str) -> tuple[Function, ...]:
    return tuple(languages.of(path).functions(text))


@lru_cache(maxsize=64)
def blanked_file(path: str, text: str) -> str:
    return source.blanked(text, languages.of(path).syntax)


def _blanked_by_tokens(text: str, lexicon: literals.Lexicon) -> str:
    characters = list(text)
    for token in literals.tokens(text, lexicon):
        length = len(token.text)
        if re.match(lexicon.comment, token.text):
            characters[token.start : token.end] = " " * length
        elif not _PLAIN_TOKEN.fullmatch(token.text):
            characters[token.start : token.end] = '"' + " " * (length - 2) + '"'
    return "".join(characters)


def flattened(code: str) -> str:
    """Return code at the same length, with nothing inside its brackets."""
    characters = []
    depth = 0
    for character in code:
        if character in ")]}":
            depth -= 1
        characters.append(" " if depth > 0 else character)
        if character in "([{":
            depth += 1
    return "".join(characters)


def split_at_commas(code: str) -> list[str]:
    """Return the items of a list, such as a function's parameters."""
    items = re.finditer("[^,]+", flattened(code))
    return [code[item.start() : item.end()].strip() for item in items if item[0].strip()]


def inline_code(line: str) -> str:
    """Return a line in backticks, cut short if it is long."""
    line = re.sub(r"(?<=[(\[]) |,? (?=[)\]])| (?=\.\w)", "", line)  # where a line was broken
    if len(line) > _LONGEST_QUOTE:
        line = line[:_LONGEST_QUOTE].rstrip() + "…"
    return f"`` {line} ``" if "`" in line else f"`{line}`"
