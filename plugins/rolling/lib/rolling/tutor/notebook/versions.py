"""The project's functions in the working tree or in a commit, each known by a digest."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from functools import cache

from rolling import languages
from rolling.git import trees
from rolling.git.lacking import MissingObjects
from rolling.git.repo import Repo
from rolling.languages.source import Definition
from rolling.recording.model import path_of


class SourceFile:
    """One version of a file, with its definitions by their symbols."""

    def __init__(self, path: str, text: str) -> None:
        self._text = text
        self.definitions: dict[str, list[Definition]] = {}  # Overloads share a symbol.
        language = languages.of(path)
        functions = [function.definition for function in language.functions(text)]
        for definition in dict.fromkeys([*functions, *language.definitions(text)]):
            symbol = ".".join([*definition.owners[-1:], definition.name])
            self.definitions.setdefault(symbol, []).append(definition)
        self._functions = set(functions)

    def digest(self, symbol: str) -> str:
        """Return what tells this version of a function from others, or "" if it is not here."""
        lines = []
        for definition in self.definitions.get(symbol, ()):
            lines += self._text[definition.start : definition.end].splitlines()
        source = "\n".join(line.rstrip() for line in lines if line.strip())
        return hashlib.sha1(source.encode()).hexdigest()[:8] if source else ""

    def line(self, symbol: str) -> int:
        """Return the line on which a function begins, or 0 if it is not here."""
        definitions = self.definitions.get(symbol)
        return self._line_at(definitions[0].start) if definitions else 0

    def symbol_at(self, line: int) -> str:
        """Return the innermost function that has a line, or else the innermost definition."""
        around = []
        for symbol, definitions in self.definitions.items():
            for each in definitions:
                if self._line_at(each.start) <= line <= self._line_at(each.end - 1):
                    around.append((each in self._functions, each.start, symbol))
        return max(around)[-1] if around else ""

    def _line_at(self, position: int) -> int:
        return self._text.count("\n", 0, position) + 1


class CodeVersion:
    """The code of a commit or, given none, of the working tree. Each file is read once."""

    def __init__(self, repo: Repo, commit: str = "") -> None:
        self.repo = repo
        self.commit = commit
        self.file = cache(self._read)

    def digest(self, function: str) -> str:
        """Return the digest of `PATH#SYMBOL`, or "" if there is no such function."""
        return self.file(path_of(function)).digest(symbol_of(function))

    def digests(self, functions: Iterable[str]) -> dict[str, str]:
        """Return the digests of those functions that are here."""
        found = {function: self.digest(function) for function in functions}
        return {function: digest for function, digest in found.items() if digest}

    def line(self, function: str) -> int:
        """Return the line of `PATH#SYMBOL`, or 0 if there is no such function."""
        return self.file(path_of(function)).line(symbol_of(function))

    def _read(self, path: str) -> SourceFile:
        return SourceFile(path, self._text(path) if is_inside(path) else "")

    def _text(self, path: str) -> str:
        try:
            if self.commit:
                entry = trees.entries(self.repo, self.commit, [path]).get(path)
                return trees.text(self.repo, entry)
            file = self.repo.root / path
            return file.read_bytes().decode(errors="replace") if file.is_file() else ""
        except (MissingObjects, OSError):
            return ""


def is_inside(path: str) -> bool:
    """Say whether a path could be one of the clone's. An edited notebook can name any at all."""
    return path.isprintable() and {"", ".."}.isdisjoint(path.split("/"))


def symbol_of(function: str) -> str:
    """Return the `SYMBOL` of `PATH#SYMBOL`."""
    return function.rpartition("#")[2]
