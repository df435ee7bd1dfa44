"""Finds the names and texts that the held tests require, and that a learner could not guess."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import product

from rolling import languages
from rolling.exercises.starts.protocol import Start
from rolling.git import search, trees
from rolling.languages import Kind, source
from rolling.languages.codebase import Codebase
from rolling.languages.results import Failure, FailureKind
from rolling.languages.source import WORD

# This finds an argument's name or a key, such as `limit` in `f(limit=3)` or `{limit: 3}`.
_KEYWORD = re.compile(rf"(?<=[\s(,{{])(?!\d)({WORD})(?:=(?!=)|: )")
# This matches the name of an operator, such as `<=>` or `operator+=`, and captures its first
# character.
_OPERATOR = re.compile(r"(?:operator)?([^\w$])\W*")
# This finds a name without its punctuation, such as `total` in `$total` or `total!`.
_BARE_NAME = re.compile(r"\$?(\w+)")
# These match placeholders in format strings, in each supported language.
_PLACEHOLDER = re.compile(
    r"""
    [$#]? \{ [^{}]* \}      # {name} or ${name}
    | % [-+#\d.]* [a-zA-Z]  # %s or %.2f
    | % \( \w+ \) \w        # %(name)s
    | \$ \w+                # $name
    | \\ [nrtsdw] [+*]?     # an escape, such as \n or \d+
    | \. [*+]               # a wildcard in a regular expression
    """,
    re.VERBOSE,
)
_COMMENT = re.compile(r"\s*(#|//|/?\*)")
_ESCAPED_CHARACTER = re.compile(r"\\(.)")
_THREE_LETTERS = re.compile(r"[^\W\d]{3}")
_WORD_OR_PATH = re.compile(r"[\w./@~-]+")

_SHORTEST_PHRASE = 8  # characters
_LONG_STRING = 1000  # characters; a string this long is data and not a message


class Names:
    """Compares what a start's reference adds with what its held tests use."""

    def __init__(self, repo: Codebase, start: Start) -> None:
        self._repo = repo
        self._start = start

        self._test_code: dict[str, str] = {}  # by path
        self._used: set[str] = set()  # names in the tests
        for path, entry in start.held.items():
            text = trees.text(repo, entry)
            _, inline_tests = repo.kinds.split(path, text)
            self._test_code[path] = inline_tests or text
            self._used |= _names(path, self._test_code[path])
        self._all_test_code = "\n".join(self._test_code.values())

        # These describe the source files that the reference changes.
        self._added: set[str] = set()  # names on the lines that it adds
        self._old_names: set[str] = set()
        self._old_definitions: set[str] = set()
        self._new_definitions: set[str] = set()
        self._old_source = ""
        self._new_texts: set[str] = set()
        self._new_modules: dict[str, str] = {}  # each new file's path, by the name that imports use
        for path, change in trees.changes(repo, start.red, start.green).items():
            if repo.kinds.of(path) is Kind.SOURCE and change.new:
                self._read_source_change(path, change)

        for name in self._added:
            if _is_operator_in(name, self._all_test_code):
                self._used.add(name)

    def _read_source_change(self, path: str, change: trees.Change) -> None:
        language = languages.of(path)
        old, _ = self._repo.kinds.split(path, trees.text(self._repo, change.old))
        new, _ = self._repo.kinds.split(path, trees.text(self._repo, change.new))
        added_lines = set(new.splitlines()) - set(old.splitlines())
        for name in _names(path, "\n".join(added_lines)):
            if not _belongs_to_language(path, name):
                self._added.add(name)
        self._old_names |= _names(path, old)
        self._old_definitions.update(definition.name for definition in language.definitions(old))
        self._new_definitions.update(definition.name for definition in language.definitions(new))
        self._old_source += old
        self._new_texts |= _texts(path, new) - _texts(path, old)
        if not change.old:
            module_name = language.module(path).rpartition("/")[2]
            self._new_modules[module_name] = path

    def needed(self) -> set[str]:
        """Return the new definitions and keyword arguments that the tests use.

        They are found by reading, since a test stops at the first name that it misses.
        """
        introduced = self._added - self._old_names
        definitions = _mentioned(self._new_definitions, self._added) & introduced & self._used
        keywords = _mentioned(_KEYWORD.findall(self._all_test_code), self._added) & introduced
        new_keywords = {name for name in keywords - definitions if self._is_new(name)}
        return definitions | new_keywords

    def texts(self) -> list[str]:
        """Return the texts that the reference adds and the tests look for, and the start lacks."""
        unseen = set()
        for text in self._texts_in_both():
            if text in self._old_source:
                continue
            if _is_phrase(text) or self._is_new(text):
                unseen.add(text)
        return sorted(text for text in unseen if not _is_part_of_another(text, unseen))

    def _texts_in_both(self) -> set[str]:
        """Return the texts that the reference adds and the tests have, whole or as a phrase."""
        test_texts: set[str] = set()
        for path, code in self._test_code.items():
            test_texts |= _texts(path, code)
        shared = set()
        for pair in product(self._new_texts, test_texts):
            shorter, longer = sorted(pair, key=len)
            if shorter == longer or (shorter in longer and _is_phrase(shorter)):
                shared.add(shorter)
        return shared

    def later_use(self) -> str | None:
        """Say where code written after the fix uses a name that undoing the fix removes."""
        taken_out = self._new_definitions - self._old_definitions
        paths_by_name: dict[str, str] = {}
        for path, line in search.lines(self._repo, self._start.red, taken_out):
            is_held = line.rstrip() in self._test_code.get(path, "")
            if self._repo.kinds.of(path) is not Kind.SOURCE or is_held or _COMMENT.match(line):
                continue
            for name in taken_out & _names(path, line):
                paths_by_name[name] = path
        for name, path in sorted(paths_by_name.items()):
            if self._is_new(name):  # a name that predates the fix refers to something else
                return f"{path} has come to use `{name}`, which undoing the fix would take out."
        return None

    def broken_by_undoing(self, failure: Failure) -> bool:
        """Say whether source code, and not a test, fails for lack of a name that the fix added."""
        if not self._start.cut_from_today:
            return False
        unused_by_tests = self._added - self._used
        if unused_by_tests.isdisjoint(failure.names):
            return False
        return any(re.search(language.unbound, failure.message) for language in languages.LANGUAGES)

    def missing_in(self, failure: Failure) -> set[str]:
        """Return the new names and files whose absence explains a failure."""
        if failure.kind not in (FailureKind.NAME, FailureKind.IMPORT):
            return set()
        missing = set()
        for qualified_name in failure.names:
            name = _last_part(qualified_name)
            if name in self._new_modules and name in self._all_test_code:
                missing.add(self._new_modules[name])
            elif failure.kind == FailureKind.NAME:
                missing |= _mentioned([name], self._added & self._used)
        return missing

    def _is_new(self, name: str) -> bool:
        return not search.has_word(self._repo, self._start.parent, name)


def _last_part(name: str) -> str:
    """Return `cart` for `shop.cart`, `shop::cart` or `shop/cart.js`."""
    qualified = languages.of(name).module(name) if "/" in name else name
    last = re.split(r"[./:]+", qualified)[-1]
    return last or name  # Ruby can define a method called `/`


def _is_part_of_another(text: str, texts: set[str]) -> bool:
    return any(text != other and text in other for other in texts)


def _names(path: str, text: str) -> set[str]:
    return set(languages.of(path).syntax.names(text))


def _mentioned(mentions: Iterable[str], names: set[str]) -> set[str]:
    """Return those of `names` that are among `mentions`.

    A message or a heading may leave out a name's punctuation, as rustc omits the `!` of a macro.
    """
    mentioned = set(mentions)
    inexact = mentioned - names
    found = mentioned & names
    for name in names:
        bare_name = _BARE_NAME.match(name)
        if bare_name and bare_name[1] in inexact and not _OPERATOR.fullmatch(name):
            found.add(name)
    return found


def _is_operator_in(name: str, tests: str) -> bool:
    """Say whether a name is an operator, such as `operator+`, whose symbol the tests contain."""
    operator = _OPERATOR.fullmatch(name)
    return bool(operator and operator[1] in tests)


def _belongs_to_language(path: str, name: str) -> bool:
    return bool(re.fullmatch(languages.of(path).own_names, name))


def _is_phrase(text: str) -> bool:
    return len(text) >= _SHORTEST_PHRASE and not _WORD_OR_PATH.fullmatch(text)


def _texts(path: str, code: str) -> set[str]:
    """Return the fixed parts of the strings in a file's code."""
    texts = set()
    for string in source.strings(code, languages.of(path).syntax):
        if len(string) >= _LONG_STRING:
            continue
        for part in _PLACEHOLDER.split(string):
            # A test may look for the text with a regular expression, escaped and anchored.
            text = _ESCAPED_CHARACTER.sub(r"\1", part).strip(" ^$")
            if _THREE_LETTERS.search(text) and "\n" not in text:
                texts.add(text)
    return texts
