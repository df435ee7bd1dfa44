"""The names that a solution must use because its tests do, which no learner could guess."""

from __future__ import annotations

import re

from rolling import languages
from rolling.exercises.starts.protocol import Start
from rolling.git import search, trees
from rolling.git.repo import Repo
from rolling.languages import Kind, kind
from rolling.languages.results import Failure, FailureKind

_WORD = re.compile(r"[\w$]+")
_KEYWORD = re.compile(r"(?<=[\s(,{])([A-Za-z_]\w*)(?:=(?!=)|: )")  # an argument's name, or a key
_COMMENT = re.compile(r"\s*(#|//|/?\*)")


class Names:
    def __init__(self, repo: Repo, start: Start) -> None:
        self._repo, self._start = repo, start
        self._tests = "\n".join(trees.text(repo, entry) for entry in start.held.values())
        self._used = set(_WORD.findall(self._tests))
        self._added: set[str] = set()  # words on the lines that the reference adds
        self._modules: dict[str, str] = {}  # what imports call a new file, to its path
        defined: set[str] = set()
        before: set[str] = set()
        still: set[str] = set()  # what the start defines as well
        for path, change in trees.changes(repo, start.red, start.green).items():
            if kind(path) is not Kind.SOURCE or not change.new:
                continue
            old, new = (trees.text(repo, entry) for entry in change)
            added = "\n".join(set(new.splitlines()) - set(old.splitlines()))
            self._added.update(_WORD.findall(added))
            language = languages.of(path)
            defined.update(one.name for one in language.definitions(new))
            still.update(one.name for one in language.definitions(old))
            before.update(_WORD.findall(old))
            if not change.old:
                self._modules[language.module(path).rpartition("/")[2]] = path
        self._taken_out = defined - still
        self._defined = (defined - before) & self._used
        self._keywords = (self._added - before).intersection(_KEYWORD.findall(self._tests))

    def needed(self) -> set[str]:
        """Found by reading, since a test stops at the first name that it misses."""
        return self._defined | set(filter(self._is_new, self._keywords - self._defined))

    def stranded(self) -> str | None:
        """Where code that came after the fix uses something that undoing the fix takes out."""
        uses: dict[str, str] = {}
        for path, line in search.lines(self._repo, self._start.red, self._taken_out):
            if kind(path) is Kind.SOURCE and not _COMMENT.match(line):
                uses.update(dict.fromkeys(self._taken_out & set(_WORD.findall(line)), path))
        for name, path in sorted(uses.items()):
            if self._is_new(name):  # a word that was in use before means something else there
                return f"{path} has come to use `{name}`, which undoing the fix would take out."
        return None

    def broken_by_undoing(self, failure: Failure) -> bool:
        """Whether today's source itself, and not a test, misses a name that the fix brought."""
        unbound = re.search("is not defined|cannot import name", failure.message)
        unasked = (self._added - self._used).intersection(failure.names)
        return bool(self._start.undone and unbound and unasked)

    def behind(self, failure: Failure) -> set[str]:
        """The new names whose absence explains a failure, if that is what explains it."""
        found = set()
        for name in failure.names if failure.kind in (FailureKind.NAME, FailureKind.IMPORT) else ():
            parts = re.split(r"[./:]+", languages.of(name).module(name) if "/" in name else name)
            if parts[-1] in self._modules and parts[-1] in self._tests:
                found.add(self._modules[parts[-1]])
            elif failure.kind == FailureKind.NAME and parts[-1] in self._added & self._used:
                found.add(parts[-1])
        return found

    def _is_new(self, name: str) -> bool:
        return not search.has_word(self._repo, self._start.parent, name)
