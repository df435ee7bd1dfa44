"""The names and texts that a solution must have because its tests do, and none could guess."""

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

_KEYWORD = re.compile(rf"(?<=[\s(,{{])(?!\d)({WORD})(?:=(?!=)|: )")  # an argument's name, or a key
_OPERATOR = re.compile(r"(?:operator)?([^\w$])\W*")
# What stands for a value in a text: a placeholder of any language, or an escape such as `\n`.
_HOLE = re.compile(r"[$#]?\{[^{}]*\}|%[-+#\d.]*[a-zA-Z]|%\(\w+\)\w|\$\w+|\\[nrtsdw][+*]?|\.[*+]")
_COMMENT = re.compile(r"\s*(#|//|/?\*)")


class Names:
    def __init__(self, repo: Codebase, start: Start) -> None:
        self._repo, self._start = repo, start
        texts = {path: trees.text(repo, entry) for path, entry in start.held.items()}
        self._held = {path: repo.kinds.split(path, text)[1] or text for path, text in texts.items()}
        self._tests = "\n".join(self._held.values())
        self._used: set[str] = set()
        for path, tests in self._held.items():
            self._used |= _names(path, tests)
        self._added: set[str] = set()  # names on the lines that the reference adds
        self._modules: dict[str, str] = {}  # what imports call a new file, to its path
        self._old_source = ""
        self._new_texts: set[str] = set()
        defined: set[str] = set()
        before: set[str] = set()
        still: set[str] = set()  # what the start defines as well
        for path, change in trees.changes(repo, start.red, start.green).items():
            if repo.kinds.of(path) is not Kind.SOURCE or not change.new:
                continue
            old, new = (repo.kinds.split(path, trees.text(repo, entry))[0] for entry in change)
            added = "\n".join(set(new.splitlines()) - set(old.splitlines()))
            language = languages.of(path)
            self._added.update(name for name in _names(path, added) if not _is_own(path, name))
            self._old_source += old
            self._new_texts |= _texts(path, new) - _texts(path, old)
            defined.update(one.name for one in language.definitions(new))
            still.update(one.name for one in language.definitions(old))
            before |= _names(path, old)
            if not change.old:
                self._modules[language.module(path).rpartition("/")[2]] = path
        self._taken_out = defined - still
        self._used |= {name for name in self._added if _is_applied(name, self._tests)}
        fresh = self._added - before
        self._defined = _spelt(defined, self._added) & fresh & self._used
        self._keywords = _spelt(_KEYWORD.findall(self._tests), self._added) & fresh

    def needed(self) -> set[str]:
        """Found by reading, since a test stops at the first name that it misses."""
        return self._defined | set(filter(self._is_new, self._keywords - self._defined))

    def texts(self) -> list[str]:
        """What the reference newly says and the tests look for, unless the start shows it."""
        expected = {text for path, tests in self._held.items() for text in _texts(path, tests)}
        pairs = (sorted(pair, key=len) for pair in product(self._new_texts, expected))
        shared = {a for a, b in pairs if a == b or (a in b and _is_phrase(a))}
        fresh = {text for text in shared if text not in self._old_source}
        fresh = {text for text in fresh if _is_phrase(text) or self._is_new(text)}
        return sorted(text for text in fresh if not any(text in other for other in fresh - {text}))

    def later_use(self) -> str | None:
        """Where code that came after the fix uses something that undoing the fix takes out."""
        uses: dict[str, str] = {}
        for path, line in search.lines(self._repo, self._start.red, self._taken_out):
            held = line.rstrip() in self._held.get(path, "")
            if self._repo.kinds.of(path) is Kind.SOURCE and not held and not _COMMENT.match(line):
                uses.update(dict.fromkeys(self._taken_out & _names(path, line), path))
        for name, path in sorted(uses.items()):
            if self._is_new(name):  # a word that was in use before means something else there
                return f"{path} has come to use `{name}`, which undoing the fix would take out."
        return None

    def broken_by_undoing(self, failure: Failure) -> bool:
        """Whether today's source itself, and not a test, misses a name that the fix brought."""
        unbound = any(re.search(one.unbound, failure.message) for one in languages.LANGUAGES)
        unasked = (self._added - self._used).intersection(failure.names)
        return bool(self._start.cut_from_today and unbound and unasked)

    def behind(self, failure: Failure) -> set[str]:
        """The new names whose absence explains a failure, if that is what explains it."""
        found = set()
        for name in failure.names if failure.kind in (FailureKind.NAME, FailureKind.IMPORT) else ():
            parts = re.split(r"[./:]+", languages.of(name).module(name) if "/" in name else name)
            last = parts[-1] or name  # Ruby can define `/`
            if last in self._modules and last in self._tests:
                found.add(self._modules[last])
            elif failure.kind == FailureKind.NAME:
                found |= _spelt([last], self._added & self._used)
        return found

    def _is_new(self, name: str) -> bool:
        return not search.has_word(self._repo, self._start.parent, name)


def _names(path: str, text: str) -> set[str]:
    return set(languages.of(path).syntax.names(text))


def _spelt(mentions: Iterable[str], names: set[str]) -> set[str]:
    """Those of `names` that are mentioned.

    A message or a heading may leave out a name's signs, as rustc does the `!` of a macro.
    """
    mentioned = set(mentions)
    inexact = mentioned - names
    found = mentioned & names
    for name in names:
        letters = re.match(r"\$?(\w+)", name)
        if letters and letters[1] in inexact and not _OPERATOR.fullmatch(name):
            found.add(name)
    return found


def _is_applied(name: str, tests: str) -> bool:
    """Whether it is an operator that the tests may use, which they do by its sign alone."""
    operator = _OPERATOR.fullmatch(name)
    return bool(operator and operator[1] in tests)


def _is_own(path: str, name: str) -> bool:
    return bool(re.fullmatch(languages.of(path).own_names, name))


def _is_phrase(text: str) -> bool:
    return len(text) >= 8 and not re.fullmatch(r"[\w./-]+", text)


def _texts(path: str, code: str) -> set[str]:
    """The fixed parts of a file's strings."""
    strings = source.strings(code, languages.of(path).syntax)
    parts = (part for each in strings if len(each) < 1000 for part in _HOLE.split(each))
    plain = (re.sub(r"\\(.)", r"\1", part).strip(" ^$") for part in parts)
    return {text for text in plain if re.search(r"[^\W\d]{3}", text) and "\n" not in text}
