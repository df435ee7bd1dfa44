"""A project's files: which are its own code, and what each defines and imports."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from rolling import languages
from rolling.languages import Kind
from rolling.languages.source import Definition
from rolling.languages.tracked import TrackedProject
from rolling.text import words

_TOOLING = re.compile(r"\.sh$|(^|/)(noxfile|manage|hatch_build|[aw]sgi)\.py$")
# What a browser is served as it stands, tests that drive the whole application, and stand-ins.
_BESIDE_THE_POINT = re.compile(
    r"(^|/)(static|public|assets|cypress|playwright|mocks?)/|(^|/)templates/.*\.js$|"
    r"(^|[/_.-])(e2e|end[_-]to[_-]end)[/_.-]"
)
_GENERATED = re.compile(r"@generated|DO NOT EDIT|[Aa]uto-?generated")
_TEST_BASE = re.compile(r"^class \w*TestCase\b", re.M)  # what the project's tests derive from
_ONE_WORD_CLASS = re.compile(r"\b(?:class|struct|type|interface) ([A-Z][a-z]+)\b(?! [a-z]+ [a-z])")
_MANY_FILES = 10
_MOST = 0.75  # of the files
_HEADER_LENGTH = 400  # A generated file says so within this many characters.
# A pointer cannot name a path that has a space, a backtick, a separator or a wildcard.
_POINTABLE = re.compile(r"[^\s`#:*?]+")


class Tree(TrackedProject):
    def definitions(self, path: str) -> Iterator[Definition]:
        return languages.of(path).definitions(self.text(path))

    @cached_property
    def code(self) -> list[str]:
        """Return the source worth teaching: scripts and examples only if there is no other."""
        source = [path for path in self.written if self._is_handwritten_source(path)]
        return list(filter(self._is_worth_teaching, source)) or source

    @cached_property
    def imports(self) -> dict[str, list[str]]:
        """Return the project's files that each source file imports, in a stable order."""
        # An import may give any ending of a module's path, such as `b/c` or `c` for `a/b/c`.
        by_ending: dict[str, list[str]] = {}
        for path in self.code:
            steps = languages.of(path).module(path).split("/")
            for start in range(len(steps)):
                by_ending.setdefault("/".join(steps[start:]), []).append(path)

        imports = {}
        for path in self.code:
            names = languages.of(path).imports(self, path)
            imported = {_nearest(path, by_ending[name]) for name in names if name in by_ending}
            imports[path] = sorted(imported - {path})
        return imports

    @cached_property
    def classes(self) -> set[str]:
        """Return the names of one word that its classes and types have, in lower case."""
        found: set[str] = set()
        for path in self.code:
            found.update(map(str.lower, _ONE_WORD_CLASS.findall(self.text(path))))
        return found

    @cached_property
    def root_names(self) -> set[str]:
        """Return the names of the folders that hold most of the code, and so tell none apart."""
        inside: Counter[str] = Counter()
        for path in self.code:
            inside.update(set(path.split("/")[:-1]))
        return {" ".join(words(name)) for name in inside if inside[name] > len(self.code) * _MOST}

    @property
    def is_large(self) -> bool:
        """Whether it has so many files that one word cannot say which is meant."""
        return len(self.code) > _MANY_FILES

    def importer_counts(self) -> Counter[str]:
        """Count the source files that import each file."""
        counts: Counter[str] = Counter()
        for imported in self.imports.values():
            counts.update(imported)
        return counts

    def _is_worth_teaching(self, path: str) -> bool:
        if not self.kinds.is_product(path) or _TOOLING.search(path):
            return False
        return not _BESIDE_THE_POINT.search(path) and not _TEST_BASE.search(self.text(path))

    def _is_handwritten_source(self, path: str) -> bool:
        if not languages.is_code(path) or self.kinds.of(path) is not Kind.SOURCE:
            return False
        if not _POINTABLE.fullmatch(path):
            return False
        text = self.text(path)
        return bool(text.strip()) and not _GENERATED.search(text[:_HEADER_LENGTH])


def _nearest(path: str, others: list[str]) -> str:
    return max(others, key=lambda other: len(posixpath.commonprefix([other, path])))
