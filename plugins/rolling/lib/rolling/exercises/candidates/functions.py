"""An index of today's functions. Callers are guessed by name, without running anything."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from rolling import languages
from rolling.exercises.candidates.followups import live
from rolling.git import search
from rolling.git.history import Contents
from rolling.languages import Kind, bodies
from rolling.languages.codebase import Codebase
from rolling.languages.kinds import FileKinds
from rolling.languages.source import IDENTIFIER, Definition, Function, blanked
from rolling.recording.guess import nearest_first

# The name of something that is called, an attribute, or a type: `total(`, `.price` or `Cart`.
_USED = re.compile(r"[\w$]+(?=\s*\()|(?<=\.)\w+|\b[A-Z][\w$]+")
_MOST_READ = 400  # source files, nearest first to the requested paths
_LARGEST = 400_000  # characters; nobody wrote a larger file by hand
_MOST_CALLING_FILES = 24


@dataclass(frozen=True)
class Target:
    """A function, in its file."""

    path: str
    text: str
    function: Function

    @property
    def pointer(self) -> str:
        return f"{self.path}#{self.function.symbol}"

    @property
    def body(self) -> str:
        start, end = self.function.body
        return self.text[start:end]

    @property
    def known_as(self) -> str:
        """The name that callers use. For a constructor or an operator, it is the class's name."""
        name = self.function.name.rstrip("?!=")
        owners = self.function.definition.owners
        is_special = re.fullmatch(rf"{languages.of(self.path).own_names}|\W*", name)
        return owners[-1] if is_special and owners else name

    @cached_property
    def code(self) -> str:
        """Its body, with strings and comments blanked out."""
        return blanked(self.body, languages.of(self.path).syntax)

    @cached_property
    def uses(self) -> set[str]:
        """The identifiers in its body."""
        return set(IDENTIFIER.findall(self.code))

    @property
    def length(self) -> int:
        """How many lines of its body do something."""
        return len(live(line.strip() for line in self.code.split("\n")))


class Code:
    """An index of the functions and names in the files that are `near`, and those around them."""

    def __init__(self, repo: Codebase, head: str, near: Collection[str]) -> None:
        self._repo = repo
        self._head = head
        self.kinds = repo.kinds
        contents = Contents(repo, head)
        present = [path for path in near if path in contents.files]
        self.paths = [path for path in present if can_rebuild(self.kinds, path)]
        self._texts = self._read_texts(contents, near)
        self._source: dict[str, set[str]] = {}  # the identifiers in each source file
        for path, text in self._texts.items():
            code, _ = self.kinds.split(path, text)
            self._source[path] = set(IDENTIFIER.findall(code))
        self.targets = cache(self._targets)

    def _read_texts(self, contents: Contents, near: Collection[str]) -> dict[str, str]:
        """Read the files asked about, and the nearest source files in their languages."""
        suffixes: set[str] = set()
        for path in self.paths:
            suffixes.update(languages.of(path).suffixes)
        endings = tuple(suffixes)
        same_language = [path for path in contents.files if path.endswith(endings)]
        sources = []
        for path in nearest_first(same_language, self.paths):
            is_asked_about = path in near and self.kinds.of(path) is Kind.SOURCE
            if contents.files[path].is_regular and (is_asked_about or self.kinds.is_product(path)):
                sources.append(path)
        texts = contents.texts(sources[: max(_MOST_READ, len(self.paths))])
        return {path: text for path, text in texts.items() if len(text) < _LARGEST}

    def _targets(self, path: str) -> list[Target]:
        """Return a file's functions, without its inline tests. Of overloads, keep the longest."""
        text = self._texts.get(path, "")
        code = ""
        if can_rebuild(self.kinds, path):
            code, _ = self.kinds.split(path, text)
        by_symbol = {}
        for function in sorted(languages.of(path).functions(text), key=_body_size):
            start, end = function.definition.span
            if code is text or text[start:end] in code:
                by_symbol[function.symbol] = Target(path, text, function)
        return sorted(by_symbol.values(), key=lambda target: target.function.body)

    def named(self, path: str, symbol: str) -> list[Target]:
        """Return the functions of a file that a symbol, such as `Cart.total`, may mean.

        The owner need not match where the language does not write it around its methods.
        """
        targets = self.targets(path)
        exact = [target for target in targets if target.function.symbol == symbol]
        if exact:
            return exact
        name = symbol.rpartition(".")[2]
        namesakes = [target for target in targets if target.function.name == name]
        if symbol == name:
            return namesakes
        return [target for target in namesakes if not target.function.definition.owners]

    def possible_callers(self, target: Target) -> list[Target]:
        """Return the functions that use the target's name. Some may mean another of that name."""
        name = target.known_as
        paths = [path for path, identifiers in self._source.items() if name in identifiers]
        found = []
        for path in sorted(paths[:_MOST_CALLING_FILES], key=lambda path: path != target.path):
            found += [each for each in self.targets(path) if name in each.uses]
        return [caller for caller in found if caller.pointer != target.pointer]

    def callees(self, target: Target) -> list[Target]:
        """Return the functions that the target names: those in its file, and any unique ones."""
        found = []
        for name in sorted(self.parts(target.code)):
            paths = [target.path]
            if self._defined[name] == 1:
                paths = [path for path, identifiers in self._source.items() if name in identifiers]
            for path in paths[:_MOST_CALLING_FILES]:
                namesakes = [each for each in self.targets(path) if each.function.name == name]
                found += [each for each in namesakes if may_refer_to(target, each)]
        return found

    def is_unique(self, target: Target) -> bool:
        return self._defined[target.known_as] <= 1

    def parts(self, code: str) -> set[str]:
        """Return the project's own functions and types that this code uses."""
        return {name for name in _USED.findall(code) if name in self._defined}

    @cached_property
    def _defined(self) -> Counter[str]:
        """How many times the source defines each name."""
        counts: Counter[str] = Counter()
        for path in self._source:
            counts.update(definition.name for definition in definitions(path, self._texts[path]))
        return counts

    def stubbed(self, target: Target, text: str) -> str:
        """Return the file's text with the function's body replaced by a stub.

        Helpers and imports that only this function used are removed too. `text` is the exact text
        of the target's file.
        """
        language = languages.of(target.path)
        symbol = target.function.symbol

        def helpers(text: str, names: set[str]) -> list[Definition]:
            other_names = names - {target.function.name}
            named = [each for each in language.functions(text) if each.name in other_names]
            private = [each for each in named if language.is_private(text, each)]
            local = self._unused_elsewhere(target.path, {each.name for each in private})
            return [each.definition for each in private if each.name in local]

        overloads = [each for each in language.functions(text) if each.symbol == symbol]
        shorter = language.stubbed(text, max(overloads, key=_body_size))
        shorter = bodies.without_helpers(text, shorter, language.syntax, helpers)
        return language.without_imports(text, shorter)

    def _unused_elsewhere(self, path: str, names: set[str]) -> set[str]:
        """Return those of the names that no other file uses."""
        for other_path, identifiers in self._source.items():
            if other_path != path:
                names = names - identifiers
        for other_path, line in search.lines(self._repo, self._head, names):
            if other_path != path and self.kinds.of(other_path) is not Kind.DOC:
                names = names.difference(re.findall(r"\w+", line), IDENTIFIER.findall(line))
        return names


@lru_cache(maxsize=2 * _MOST_READ)
def definitions(path: str, text: str) -> tuple[Definition, ...]:
    """Return what a file defines. The lessons of a map ask about many of the same files."""
    return tuple(languages.of(path).definitions(text))


def may_refer_to(caller: Target, target: Target) -> bool:
    """Say whether a function that has another's name may mean it, as `settings.get` seldom does."""
    name = re.escape(target.function.name)
    owners = target.function.definition.owners
    # No library is likely to have a `send_report` too.
    is_distinctive = not name.isalpha() or not name[1:].islower()
    if is_distinctive and (owners or re.search(rf"{name}\s*[(<]", caller.code)):
        return True
    receivers = [*owners, *re.split(r"[/.]", target.path)]
    if owners or caller.path == target.path:
        receivers += ["self", "this", "cls"]
    any_receiver = "|".join(map(re.escape, receivers))
    if re.search(rf"(?i:{any_receiver})\.{name}(?!\w)|(?<![\w.]){name}\(", caller.code):
        return True
    is_variable = re.search(rf"(?m)^\s*(?:const |let |var )?{name} :?= ", caller.code)
    return not is_variable and bool(re.search(rf"(?<![\w.]){name}(?!\w)", caller.code))


def can_rebuild(kinds: FileKinds, path: str) -> bool:
    """Return whether this is a source file in a language that has a stub for a function's body."""
    return bool(languages.of(path).stub) and kinds.of(path) is Kind.SOURCE


def _body_size(function: Function) -> int:
    start, end = function.body
    return end - start
