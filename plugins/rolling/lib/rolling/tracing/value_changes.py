"""Edits the text of a test file so that only literal values change."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rolling import languages
from rolling.errors import Refusal
from rolling.languages import literals
from rolling.languages.literals import Token
from rolling.text import short
from rolling.tracing import value_guard

_LONGEST_QUOTED = 120
_MOST_PLACES_LISTED = 8
_FORM = (
    "Give the same source text twice, with other numbers, strings, booleans or null, as in "
    """`--change 'days=2' 'days=0'` or `--change '"up"' '"down"'`."""
)

Replacements = dict[Token, Token]  # each old literal of the file, with the one that takes its place


@dataclass(frozen=True)
class ChangedLine:
    line: int
    old: str
    new: str


class ValueEditor:
    """Changes the literals of one test, or of its setup code in the same file.

    An empty `test_id` stands for the whole file. `other_ids` are the file's other tests.
    """

    def __init__(self, root: Path, path: str, test_id: str, other_ids: Sequence[str]) -> None:
        lexicon = literals.LEXICONS.get(posixpath.splitext(path)[1])
        if not lexicon:
            raise Refusal(
                f"The values in {path} cannot be told from its code.",
                "`--change` is for tests in Python, JavaScript, TypeScript, Ruby and Go.",
            )
        self._lexicon = lexicon
        self._path = path
        self._folders = [root, (root / path).parent]
        self._own_ids = [test_id] if test_id else []
        self._other_ids = other_ids
        self._text = (root / path).read_bytes().decode("utf-8", "surrogateescape")
        self._tokens = literals.tokens(self._text, lexicon)

    def changed(self, changes: Sequence[Sequence[str]]) -> tuple[str, list[ChangedLine]]:
        """Apply the (old, new) changes, and return the file's new text and the changed lines."""
        replacements: Replacements = {}
        for old, new in changes:
            found = self._only_place(old, new)
            if replacements.keys() & found.keys():
                raise Refusal(f"{_quoted(old)} is changed twice.", "Give each value one change.")
            for old_value, new_value in found.items():
                self._require_harmless(old_value, new_value)
            replacements.update(found)
        text = self._replaced(replacements)
        self._require_same_code(text, replacements)

        lines = []
        for number, (old, new) in enumerate(zip(self._text.split("\n"), text.split("\n")), start=1):
            if old != new:
                lines.append(ChangedLine(number, old.strip(), new.strip()))
        return text, lines

    def _only_place(self, old: str, new: str) -> Replacements:
        """Return the single match for `old`, preferring the test's own lines to the rest."""
        places = list(self._places(old, new))
        own = [place for place in places if self._is_inside(place, self._own_ids)]
        places = own or [place for place in places if not self._is_inside(place, self._other_ids)]
        if len(places) == 1:
            return places[0]
        if not places:
            raise Refusal(
                f"{_quoted(old)} is not in that test as plain literals, nor in its file's set-up.",
                "Copy it from the test, with each string whole and in its quotes. A value that "
                "comes from another file cannot be changed.",
            )
        lines = [self._cited(next(iter(place))) for place in places[:_MOST_PLACES_LISTED]]
        raise Refusal(
            "\n".join([f"{_quoted(old)} is in {len(places)} places:", *lines]),
            "Give more of the text around it, in both OLD and NEW. A space matches a line break.",
        )

    def _places(self, old: str, new: str) -> Iterator[Replacements]:
        """Yield the replacements for each place where the tokens of `old` appear in the file."""
        old_tokens = literals.tokens(old, self._lexicon)
        differences = _differences(old_tokens, literals.tokens(new, self._lexicon))
        if not differences:
            raise Refusal(
                f"{_quoted(old)} to {_quoted(new)} is not a change of literal values alone.", _FORM
            )
        for start in range(len(self._tokens) - len(old_tokens) + 1):
            here = self._tokens[start : start + len(old_tokens)]
            is_match = all(map(Token.is_like, old_tokens, here))
            if is_match and all(here[index].is_literal for index in differences):
                yield {here[index]: value for index, value in differences.items()}

    def _is_inside(self, place: Replacements, test_ids: Sequence[str]) -> bool:
        """Say whether a change is inside these tests: removing them removes the change."""
        without = languages.of(self._path).without
        changed = without(self._path, self._replaced(place), test_ids)
        return changed == without(self._path, self._text, test_ids)

    def _require_harmless(self, old: Token, new: Token) -> None:
        strings = [value.string for value in (old, new) if value.string is not None]
        before = self._tokens[: self._tokens.index(old)]
        objections = [value_guard.objection_to_string(each, self._folders) for each in strings]
        objections.append(
            value_guard.objection_to_place(self._text, before, old, is_string=bool(strings))
        )
        if strings:
            objections.append(value_guard.objection_to_test(self._tokens_around({old: new})))
        for objection in filter(None, objections):
            raise Refusal(
                f"{_quoted(old.text)} is not changed to {_quoted(new.text)}: {objection}.",
                "The test's fixtures may not protect real data from that. Change another value, "
                "or answer from reading and say so.",
            )

    def _tokens_around(self, place: Replacements) -> list[Token]:
        """Return the tokens of the test that has a change, or the file's if that is in no test."""
        if not self._is_inside(place, self._own_ids):
            return self._tokens
        source = languages.source_of(self._path, self._text, self._own_ids)
        return literals.tokens(source, self._lexicon)

    def _require_same_code(self, text: str, replacements: Replacements) -> None:
        """Tokenise the new text again, since a new value could merge with the token next to it."""
        expected = []
        for token in self._tokens:
            value = replacements.get(token, token)
            expected.append((value.text, value.is_literal))
        found = [(token.text, token.is_literal) for token in literals.tokens(text, self._lexicon)]
        if found != expected:
            raise Refusal("That value would change the code beside it.", "Try another value.")

    def _replaced(self, replacements: Replacements) -> str:
        text = self._text
        for old in sorted(replacements, key=lambda token: token.start, reverse=True):
            text = text[: old.start] + replacements[old].text + text[old.end :]
        return text

    def _cited(self, token: Token) -> str:
        index = self._text.count("\n", 0, token.start)
        line = self._text.split("\n")[index].strip()
        return f"- {self._path}:{index + 1}: {_quoted(line)}"


def _differences(old: list[Token], new: list[Token]) -> Mapping[int, Token]:
    """Return the new literals by their index, or none if anything but literals differs."""
    if len(old) != len(new):
        return {}
    differences = {}
    for index, (old_token, new_token) in enumerate(zip(old, new)):
        if old_token.is_like(new_token):
            continue
        if not (old_token.is_literal and new_token.is_literal):
            return {}
        differences[index] = new_token
    return differences


def _quoted(source: str) -> str:
    return f"`{short(source, _LONGEST_QUOTED)}`"
