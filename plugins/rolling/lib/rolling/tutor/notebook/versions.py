"""The project's functions in the working tree or in a commit, each known by a digest."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from functools import cache, cached_property

from rolling import languages
from rolling.git import trees
from rolling.git.lacking import MissingObjects
from rolling.git.repo import Repo
from rolling.languages.source import Definition
from rolling.recording.model import path_of, symbol_of


class SourceFile:
    """One version of a file, with its definitions by their symbols."""

    def __init__(self, path: str, text: str) -> None:
        self._text = text
        self.definitions: dict[str, list[Definition]] = {}  # Overloads share a symbol.
        language = languages.of(path)
        functions = list(language.functions(text))
        with_bodies = [function.definition for function in functions]
        for definition in dict.fromkeys([*with_bodies, *language.definitions(text)]):
            symbol = definition.symbol
            self.definitions.setdefault(symbol, []).append(definition)
        # The symbols of the definitions that have bodies, unlike a class or a constant.
        self.functions = list(dict.fromkeys(function.symbol for function in functions))

    def digest(self, symbol: str) -> str:
        """Return a digest of a function's text, or "" if this file does not define it."""
        lines = []
        for definition in self.definitions.get(symbol, ()):
            lines += self._text[definition.start : definition.end].splitlines()
        source = "\n".join(line.rstrip() for line in lines if line.strip())
        return hashlib.sha1(source.encode()).hexdigest()[:8] if source else ""

    def line(self, symbol: str) -> int:
        """Return the line of a function below any decorators, or 0 if it is not here."""
        if symbol not in self.definitions:
            return 0
        first = self.definitions[symbol][0]
        heading = re.compile(rf"(?m)^(?![ \t]*@).*?{re.escape(first.name)}")
        found = heading.search(self._text, self._text.rfind("\n", 0, first.start) + 1, first.end)
        return self._line_at(found.start() if found else first.start)

    def symbol_at(self, line: int) -> str:
        """Return the innermost function that has a line, or else the innermost definition."""
        around = []
        for symbol, definitions in self.definitions.items():
            for each in definitions:
                if self._line_at(each.start) <= line <= self._line_at(each.end - 1):
                    around.append((symbol in self.functions, each.start, symbol))
        return max(around)[-1] if around else ""

    def _line_at(self, position: int) -> int:
        return self._text.count("\n", 0, position) + 1


class CodeVersion:
    """The code of a commit or, given none, of the working tree. Each file is read once."""

    def __init__(self, repo: Repo, commit: str = "") -> None:
        self.repo = repo
        self.commit = commit
        self.file = cache(self._read)

    @cached_property
    def paths(self) -> set[str]:
        """Every file that git tracks, or would."""
        return set(self.repo.files(self.commit) if self.commit else self.repo.unignored_files())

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
    """Say whether a path is inside the clone. An edited notebook could name any path."""
    return path.isprintable() and {"", ".."}.isdisjoint(path.split("/"))
