"""Guesses from names and imports which unrecorded test files reach some code."""

from __future__ import annotations

import math
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache

from rolling import languages
from rolling.languages import INDEXES, Kind, generic
from rolling.languages.kinds import FileKinds
from rolling.languages.source import IDENTIFIER, whole_name
from rolling.paths import file_stem, folders_above
from rolling.recording.model import path_of, symbol_of
from rolling.recording.working_files import WorkingFiles
from rolling.text import words

HOPS = 3  # how far the callers of callers are followed
_MOST_READ = 400  # files of each kind: those nearest to the code that is asked about
_LARGEST = 400_000  # bytes; nobody wrote a larger file by hand
_MOST_CALLERS = 8
_MOST_NAMES_OF_A_FILE = 40
_IMPORT_LINE = re.compile(r"(?m)^\s*(?:import|from|use|#include|\} from)\b.*|\brequire.*")
_TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "unit"}

# The points that add up to a test file's score.
_NAMES_IT = 100  # Reduced for a name that many tests use, and for each caller in between.
_PER_HOP = 0.3
_NAMES_ITS_CLASS = 0.2
_NAMED_AFTER_FILE = 100
_IMPORTS_FILE = 10
_IN_SAME_FOLDER = 1
_SAME_SUBJECT_FACTOR = 3


@dataclass(frozen=True)
class Guessed:
    """The test files that may reach some code."""

    scores: Counter[str]
    names: dict[str, float]  # the names that lead to the code, each with its weight
    hops: int  # how many calls separate the code from the nearest function that a test names
    share: float  # the estimated fraction of all tests that reach the code


class Guesser:
    """An index of the names in the tests and the source around some paths."""

    def __init__(
        self,
        kinds: FileKinds,
        working: WorkingFiles,
        paths: Iterable[str],
        near: Collection[str],
    ) -> None:
        self._kinds = kinds
        self._working = working
        self._sources: dict[str, set[str]] = {}  # the identifiers in each file
        self._tests: dict[str, Counter[str]] = {}
        self._imports: dict[str, set[str]] = {}  # the identifiers in each test's import lines
        self._in_helpers: set[str] = set()
        self._tests_naming = cache(self._find_tests_naming)
        self._callers = cache(self._find_callers)
        read: Counter[Kind] = Counter()
        for path in nearest_first(_in_same_languages(paths, near), near):
            kind = kinds.of(path)
            is_aside = kind is Kind.SOURCE and not kinds.is_product(path) and path not in near
            if not is_aside and read[kind] < _MOST_READ and working.size(path) < _LARGEST:
                read[kind] += 1
                self._index(path, kind)

    def guess(self, place: str) -> Guessed:
        """Return the guess for a function, or for a whole file if `place` is only a path."""
        names = self._names_of(place)
        hops = self._with_callers(names)
        weights = {name: _PER_HOP**hop for name, hop in hops.items()}
        function = self._working.function(place)
        if function and function.definition.owners:
            weights.setdefault(function.definition.owners[-1], _NAMES_ITS_CLASS)

        scores: Counter[str] = Counter()
        for name, weight in weights.items():
            naming = self._tests_naming(name)
            for test in naming:
                rarity = _NAMES_IT * weight / math.sqrt(len(naming))
                scores[test] += math.ceil(rarity * math.log1p(self._tests[test][name]))
        self._add_nearness(scores, place, set(words(names[0])))

        named_hops = [hop for name, hop in hops.items() if self._tests_naming(name)]
        return Guessed(+scores, weights, min(named_hops, default=HOPS + 1), self._share(hops))

    def _index(self, path: str, kind: Kind) -> None:
        text = self._working.text(path)
        tests = text if kind is Kind.TEST else ""
        if kind is Kind.SOURCE:
            code, tests = self._kinds.split(path, text)
            self._sources[path] = set(IDENTIFIER.findall(code))
        elif kind is Kind.SUPPORT:
            self._in_helpers.update(IDENTIFIER.findall(text))
        if tests and not re.search(languages.of(path).browser, tests):
            self._tests[path] = Counter(IDENTIFIER.findall(tests))
            self._imports[path] = set(words(" ".join(_IMPORT_LINE.findall(tests))))

    def _names_of(self, place: str) -> list[str]:
        """Return the identifiers that refer to a function, or to anything in a file."""
        path = path_of(place)
        if place != path:
            return [self._known_as(place)]
        functions = [f"{path}#{symbol}" for symbol in self._working.functions(path)]
        names = [_module_name(path), *map(self._known_as, functions[:_MOST_NAMES_OF_A_FILE])]
        return list(dict.fromkeys(names))

    def _known_as(self, pointer: str) -> str:
        """Return the name that callers use for a function. For a constructor it is the class."""
        *owners, name = symbol_of(pointer).split(".")
        name = name.rstrip("?!=")
        is_special = re.fullmatch(rf"{languages.of(path_of(pointer)).own_names}|\W*", name)
        return owners[-1] if is_special and owners else name

    def _with_callers(self, names: list[str]) -> dict[str, int]:
        """Return these names and those of their callers, each with how many calls away it is."""
        hops = dict.fromkeys(names, 0)
        level = names[:_MOST_CALLERS]
        for hop in range(1, HOPS + 1):
            callers = []
            for name in level:
                callers += [each for each in self._callers(name) if each not in hops]
            level = list(dict.fromkeys(callers))[:_MOST_CALLERS]
            hops.update(dict.fromkeys(level, hop))
        return hops

    def _find_callers(self, name: str) -> list[str]:
        paths = [path for path, identifiers in self._sources.items() if name in identifiers]
        mention = whole_name(name)
        callers = []
        for path in paths[: 3 * _MOST_CALLERS]:
            text = self._working.text(path)
            for symbol, function in self._working.functions(path).items():
                if mention.search(text, *function.body):
                    callers.append(self._known_as(f"{path}#{symbol}"))
        return callers[:_MOST_CALLERS]

    def _find_tests_naming(self, name: str) -> list[str]:
        return [test for test, identifiers in self._tests.items() if name in identifiers]

    def _add_nearness(self, scores: Counter[str], place: str, name_words: set[str]) -> None:
        """Add points to tests that are named after the code, import it, or are in its folder."""
        path = path_of(place)
        module_words = set(words(_module_name(path)))
        namesakes = [test for test in self._tests if subject_of(test) == subject_of(path)]
        for test in self._tests:
            is_imported = module_words and module_words <= self._imports[test]
            if is_imported or posixpath.basename(path) in self._working.text(test):
                scores[test] += _IMPORTS_FILE
            if posixpath.dirname(test) == posixpath.dirname(path):
                scores[test] += _IN_SAME_FOLDER
            # If several folders have a `test_utils`, only the one in the matching folder counts.
            is_own = test in namesakes and (len(namesakes) == 1 or _mirrors(test, path))
            if test == path or (is_own and subject_of(test)):
                scores[test] = _SAME_SUBJECT_FACTOR * scores[test] + _NAMED_AFTER_FILE
            elif name_words and name_words <= subject_of(test):
                scores[test] *= _SAME_SUBJECT_FACTOR

    def _share(self, hops: dict[str, int]) -> float:
        """Estimate the fraction of tests that reach the code. It is high if a helper uses it."""
        share = 0.0
        tests: set[str] = set()
        for name, hop in hops.items():
            tests.update(self._tests_naming(name))
            part = 0.7 if name in self._in_helpers else 0
            part = max(part, len(tests) / (len(self._tests) + 3))
            share = max(share, 0.8**hop * part)
        return share


@cache
def subject_of(path: str) -> frozenset[str]:
    """Return the words of a file's name, which `carts.py` and `test_cart.py` have in common."""
    singulars = frozenset(word.removesuffix("s") for word in words(file_stem(path)))
    return singulars - {"test", "spec"}


def nearest_first(paths: Iterable[str], near: Collection[str]) -> list[str]:
    """Sort paths: first those named like a file in `near`, then by folders in common."""
    folders: set[str] = set()
    for path in near:
        folders.update(folders_above(path))
    subjects = {subject_of(path) for path in near}

    def nearness(path: str) -> tuple[bool, bool, int]:
        shared_folders = len(folders.intersection(folders_above(path)))
        return path in near, subject_of(path) in subjects, shared_folders

    return sorted(paths, key=nearness, reverse=True)


def _in_same_languages(paths: Iterable[str], near: Collection[str]) -> list[str]:
    """Keep the code in the languages of these files, and scripts, which can test any language."""
    suffixes = set(generic.GENERIC.suffixes)
    for path in near:
        # Any code may use a file that is in no supported language, such as a template.
        is_generic = languages.of(path) is generic.GENERIC
        suffixes.update(languages.SUFFIXES if is_generic else languages.of(path).suffixes)
    endings = tuple(suffixes)
    return [path for path in paths if path.endswith(endings)]


def _module_name(path: str) -> str:
    """Return the name by which a file is imported."""
    if file_stem(path) in (*INDEXES, "main", "lib") and "/" in path:
        return posixpath.basename(posixpath.dirname(path))
    return file_stem(path)


def _mirrors(test: str, path: str) -> bool:
    """Say whether a test's folders match a file's, ignoring folders such as `tests`."""
    return set(test.split("/")[:-1]) - _TEST_FOLDERS <= set(path.split("/")[:-1])
