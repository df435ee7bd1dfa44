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

_USED = re.compile(r"[\w$]+(?=\s*\()|(?<=\.)\w+|\b[A-Z][\w$]+")
_MOST_READ = 400  # files of source, and as many of tests: those nearest to the ones asked about
_LARGEST = 400_000  # characters; nobody wrote a larger file by hand
_HOPS, _MOST_CALLERS = 3, 8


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
        return self.text[slice(*self.function.body)]

    @property
    def known_as(self) -> str:
        """The word that its callers write. For a constructor or `+` that is its class's name."""
        name, owners = self.function.name.rstrip("?!="), self.function.definition.owners
        special = re.fullmatch(rf"{languages.of(self.path).own_names}|\W*", name)
        return owners[-1] if special and owners else name

    @cached_property
    def code(self) -> str:
        return blanked(self.body, languages.of(self.path).syntax)

    @cached_property
    def uses(self) -> set[str]:
        return set(IDENTIFIER.findall(self.code))

    @property
    def length(self) -> int:
        return len(live(map(str.strip, self.code.split("\n"))))


@dataclass
class Reach:
    tests: list[str]  # the likeliest first
    likely: list[str]  # the few of them to try first
    chance: float  # that one of them fails without it
    share: float  # of all the tests, since one that every fixture needs is a poor exercise


class Code:
    """Reads the files that are `near`, and those around them."""

    def __init__(self, repo: Codebase, head: str, near: Collection[str]) -> None:
        self._repo, self._head, contents = repo, head, Contents(repo, head)
        self.kinds = repo.kinds
        self.paths = [
            path for path in near if path in contents.files and can_rebuild(self.kinds, path)
        ]
        suffixes = tuple({suffix for p in self.paths for suffix in languages.of(p).suffixes})
        alike = _nearest_first((p for p in contents.files if p.endswith(suffixes)), self.paths)
        regular = (path for path in alike if contents.files[path].is_regular)
        groups: dict[Kind, list[str]] = {}
        for path in regular:
            if (
                repo.kinds.of(path) is not Kind.SOURCE
                or repo.kinds.is_product(path)
                or path in near
            ):
                groups.setdefault(repo.kinds.of(path), []).append(path)
        read = {path for group in groups.values() for path in group[:_MOST_READ]}
        texts = contents.texts(p for p in alike if p in read or p in self.paths)
        self._texts = {path: text for path, text in texts.items() if len(text) < _LARGEST}
        self._source: dict[str, set[str]] = {}
        self._tests: dict[str, Counter[str]] = {}
        self._support: set[str] = set()
        for path, text in self._texts.items():
            if repo.kinds.of(path) is Kind.SOURCE:
                code, text = repo.kinds.split(path, text)
                self._source[path] = set(IDENTIFIER.findall(code))
            if repo.kinds.of(path) is Kind.SUPPORT:
                self._support.update(IDENTIFIER.findall(text))
            elif (
                text
                and repo.kinds.of(path) in (Kind.SOURCE, Kind.TEST)
                and not needs_services(self.kinds, path, text)
            ):
                self._tests[path] = Counter(IDENTIFIER.findall(text))
        self.targets = cache(self._targets)
        self._naming = cache(lambda name: [p for p, said in self._tests.items() if name in said])
        self._callers = cache(self._find_callers)

    def _targets(self, path: str) -> list[Target]:
        """Of those that share a symbol, as overloads do, only the longest."""
        text, found = self._texts.get(path, ""), dict[str, Target]()
        code = self._repo.kinds.split(path, text)[0] if can_rebuild(self.kinds, path) else ""
        for one in sorted(languages.of(path).functions(text), key=lambda f: f.body[1] - f.body[0]):
            if code is text or text[slice(*one.definition.span)] in code:
                found[one.symbol] = Target(path, text, one)
        return sorted(found.values(), key=lambda target: target.function.body)

    def named(self, path: str, symbol: str) -> list[Target]:
        """An owner that the language does not write around its methods need not match."""
        targets, name = self.targets(path), symbol.rpartition(".")[2]
        exact = [one for one in targets if symbol == one.function.symbol]
        unowned = (one for one in targets if symbol == name or not one.function.definition.owners)
        return exact or [one for one in unowned if one.function.name == name]

    def callers(self, target: Target) -> list[Target]:
        """Going by names, so a namesake's callers are among them unless it `is_unique`."""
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
        """The project's own functions and types that this code uses."""
        return {name for name in _USED.findall(code) if name in self._defined}

    @cached_property
    def _defined(self) -> Counter[str]:
        found = (languages.of(path).definitions(self._texts[path]) for path in self._source)
        return Counter(one.name for each in found for one in each)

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
        """`text` is the target's file, with every byte as it is."""
        language = languages.of(target.path)

        def helpers(text: str, names: set[str]) -> list[Definition]:
            names = names - {target.function.name}
            named = [one for one in language.functions(text) if one.name in names]
            private = [one for one in named if language.is_private(text, one)]
            local = self._local(target.path, {one.name for one in private})
            return [one.definition for one in private if one.name in local]

        namesakes = (f for f in language.functions(text) if f.symbol == target.function.symbol)
        shorter = language.stubbed(text, max(namesakes, key=lambda f: f.body[1] - f.body[0]))
        shorter = bodies.without_helpers(text, shorter, language.syntax, helpers)
        return language.without_imports(text, shorter)

    def _local(self, path: str, names: set[str]) -> set[str]:
        """Those of the names that no other file uses."""
        for other, said in self._source.items():
            if other != path:
                names = names - said
        for other, line in search.lines(self._repo, self._head, names):
            if other != path and self._repo.kinds.of(other) is not Kind.DOC:
                names = names - set(re.findall(r"\w+", line)) - set(IDENTIFIER.findall(line))
        return names


def can_rebuild(kinds: FileKinds, path: str) -> bool:
    return bool(languages.of(path).stub) and kinds.of(path) is Kind.SOURCE


def needs_services(kinds: FileKinds, path: str, text: str) -> bool:
    heavy = kinds.of(path) is Kind.TEST and is_never_run(path, None)
    return bool(heavy or re.search(languages.of(path).browser, text))


def _nearest_first(paths: Iterable[str], near: Collection[str]) -> list[str]:
    folders = {folder for path in near for folder in folders_above(path)}
    subjects = set(map(subject_of, near))

    def nearness(path: str) -> tuple[bool, int]:
        return subject_of(path) in subjects, len(folders.intersection(folders_above(path)))

    return sorted(paths, key=nearness, reverse=True)


@cache
def subject_of(path: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in words(file_stem(path))) - {"test", "spec"}
