"""Today's functions, and what their names tell of who calls them and which tests reach them."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from rolling import languages
from rolling.exercises.candidates.followups import live
from rolling.git import search
from rolling.git.history import Contents
from rolling.languages import Kind, bodies
from rolling.languages.codebase import Codebase
from rolling.languages.kinds import FileKinds
from rolling.languages.services import is_never_run
from rolling.languages.source import IDENTIFIER, Definition, Function, blanked
from rolling.paths import file_stem, folders_above
from rolling.text import words

# The name of something that is called, an attribute, or a type: `total(`, `.price` or `Cart`.
_USED = re.compile(r"[\w$]+(?=\s*\()|(?<=\.)\w+|\b[A-Z][\w$]+")
_MOST_READ = 400  # files of source, and as many of tests: those nearest to the ones asked about
_LARGEST = 400_000  # characters; nobody wrote a larger file by hand
_HOPS = 3
_MOST_CALLERS = 8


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
        """The word that its callers write. For a constructor or `+` that is its class's name."""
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


@dataclass
class Reach:
    tests: list[str]  # the likeliest first
    likely: list[str]  # the few of them to try first
    chance: float  # that one of them fails without it
    share: float  # of all the tests, since one that every fixture needs is a poor exercise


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
        self._tests: dict[str, Counter[str]] = {}
        self._support: set[str] = set()
        for path, text in self._texts.items():
            self._index(path, text)
        self.targets = cache(self._targets)
        self._naming = cache(lambda name: [p for p, said in self._tests.items() if name in said])
        self._callers = cache(self._find_callers)

    def _read_texts(self, contents: Contents, near: Collection[str]) -> dict[str, str]:
        """Read the files asked about, and the nearest files of each kind in their languages."""
        suffixes: set[str] = set()
        for path in self.paths:
            suffixes.update(languages.of(path).suffixes)
        endings = tuple(suffixes)
        same_language = [path for path in contents.files if path.endswith(endings)]
        nearest_first = _nearest_first(same_language, self.paths)

        wanted = set(self.paths)
        counts: Counter[Kind] = Counter()
        for path in nearest_first:
            if not contents.files[path].is_regular:
                continue
            kind = self.kinds.of(path)
            if kind is Kind.SOURCE and not self.kinds.is_product(path) and path not in near:
                continue
            counts[kind] += 1
            if counts[kind] <= _MOST_READ:
                wanted.add(path)
        texts = contents.texts(path for path in nearest_first if path in wanted)
        return {path: text for path, text in texts.items() if len(text) < _LARGEST}

    def _index(self, path: str, text: str) -> None:
        kind = self.kinds.of(path)
        tests = ""
        if kind is Kind.SOURCE:
            code, tests = self.kinds.split(path, text)
            self._source[path] = set(IDENTIFIER.findall(code))
        elif kind is Kind.TEST:
            tests = text
        elif kind is Kind.SUPPORT:
            self._support.update(IDENTIFIER.findall(text))
        if tests and not needs_services(self.kinds, path, tests):
            self._tests[path] = Counter(IDENTIFIER.findall(tests))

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

    def callers(self, target: Target) -> list[Target]:
        """Return the functions that use its name, which may mean a namesake of it."""
        found = [one for one in self._callers(target.known_as) if one.pointer != target.pointer]
        return sorted(found, key=lambda one: one.path != target.path)

    def _find_callers(self, name: str) -> list[Target]:
        paths = [path for path, said in self._source.items() if name in said]
        return [
            one for p in paths[: 3 * _MOST_CALLERS] for one in self.targets(p) if name in one.uses
        ]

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
            definitions = languages.of(path).definitions(self._texts[path])
            counts.update(definition.name for definition in definitions)
        return counts

    def reach(self, target: Target) -> Reach:
        hops, level = {target.known_as: 0}, [target]
        for hop in range(1, _HOPS + 1):
            callers = (one for each in level for one in self.callers(each)[:_MOST_CALLERS])
            level = [one for one in callers if one.known_as not in hops][:_MOST_CALLERS]
            hops |= {one.known_as: hop for one in level}
        scores = Counter[str]()
        weights = {name: 0.3**hop for name, hop in hops.items()}
        weights |= {o: 0.2 for o in target.function.definition.owners[-1:] if o not in weights}
        for name, weight in weights.items():
            for path in (naming := self._naming(name)):
                rarity = 10 * weight / math.sqrt(len(naming))
                scores[path] += math.ceil(10 * rarity * math.log1p(self._tests[path][name]))
        own, file = set(words(target.known_as)), subject_of(target.path)
        for path in self._tests:
            subject = subject_of(path)
            if subject and (subject == file or path == target.path):
                scores[path] = 3 * scores[path] + 100
            elif own and own <= subject:
                scores[path] *= 3
        nearest = min((hop for name, hop in hops.items() if self._naming(name)), default=_HOPS + 1)
        chance = 0.8**nearest * (1 if self.is_unique(target) else 0.8)
        share = max(0.8**hop * self._share(n for n in hops if hops[n] <= hop) for hop in range(4))
        tests = [path for path, score in scores.most_common() if score]
        likely = [path for path in tests[:3] if 4 * scores[path] >= scores[tests[0]]]
        return Reach(tests, likely, chance, share)

    def _share(self, names: Iterable[str]) -> float:
        """Of the test files. What a fixture or a helper names is used by most of them."""
        shared, paths = False, set()
        for name in names:
            shared |= name in self._support
            paths.update(self._naming(name))
        return max(len(paths) / (len(self._tests) + 3), 0.7 * shared)

    def stubbed(self, target: Target, text: str) -> str:
        """Return the file with a stub for the function, less the helpers and imports only it used.

        `text` is the target's file, with every byte as it is.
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


def can_rebuild(kinds: FileKinds, path: str) -> bool:
    """Return whether this is a source file in a language that has a stub for a function's body."""
    return bool(languages.of(path).stub) and kinds.of(path) is Kind.SOURCE


def needs_services(kinds: FileKinds, path: str, text: str) -> bool:
    """Return whether a file's tests seem to need a browser or a running service."""
    if kinds.of(path) is Kind.TEST and is_never_run(path, None):
        return True
    return bool(re.search(languages.of(path).browser, text))


@cache
def subject_of(path: str) -> frozenset[str]:
    """Return the words of a file's name, which `carts.py` and `test_cart.py` have in common."""
    singulars = frozenset(word.removesuffix("s") for word in words(file_stem(path)))
    return singulars - {"test", "spec"}


def _body_size(function: Function) -> int:
    start, end = function.body
    return end - start


def _nearest_first(paths: Iterable[str], near: Collection[str]) -> list[str]:
    """Sort paths by sharing a subject with a file that is `near`, and then by shared folders."""
    folders: set[str] = set()
    for path in near:
        folders.update(folders_above(path))
    subjects = {subject_of(path) for path in near}

    def nearness(path: str) -> tuple[bool, int]:
        return subject_of(path) in subjects, len(folders.intersection(folders_above(path)))

    return sorted(paths, key=nearness, reverse=True)
