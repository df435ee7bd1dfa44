"""Classifies a project's files as source, test, support, manifest and so on."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from rolling import languages
from rolling.languages import LANGUAGES, Kind, any_of, generic
from rolling.shell.globs import covers
from rolling.shell.scripts import read_project_file

# The first match decides. A manifest's suffix does not show its language, so all are tried.
_PATTERNS = (
    (Kind.CONFIG, [generic.TOOL_FOLDERS]),
    (Kind.SUPPORT, [language.paths.support for language in LANGUAGES]),
    (Kind.TEST, [language.paths.test for language in LANGUAGES]),
    (Kind.SOURCE, [language.paths.source for language in LANGUAGES]),
    (Kind.SUPPORT, [generic.TEST_FOLDERS]),
    (Kind.DEPENDENCIES, [language.paths.dependencies for language in LANGUAGES]),
    (Kind.SCHEMA, [generic.MIGRATIONS, generic.SCHEMAS]),
    (Kind.DOC, [generic.DOCS]),
    (Kind.CONFIG, [language.paths.config for language in LANGUAGES]),
)
_KINDS = [(kind, re.compile(any_of(patterns))) for kind, patterns in _PATTERNS]
# Source that is not part of the product, such as examples and tools.
_ASIDE = re.compile(
    r"(^|/)_?(examples?|samples?|demos?|docs?|bench\w*|fuzz|scripts|generated)/"
    r"|^testing/"
    r"|\.(json|ya?ml|(d|test-d|min|config|workspace|stories)\.\w+)$"  # a.yml, a.d.ts, a.min.js
    r"|(^|/)(Docker|Make)file$"
)


class FileKinds:
    def __init__(self, root: Path, test_patterns: Callable[[], Sequence[str]] = tuple) -> None:
        """Take a callback that returns the map's `tests`, or nothing to detect tests by name.

        It is called only when a file is first asked about, since reading a map takes time.
        """
        self._root = root
        self._test_patterns = cache(test_patterns)
        self._known: dict[str, Kind] = {}

    def of(self, path: str) -> Kind:
        """Return a file's kind. Its path decides, unless its language needs to read the file."""
        if path not in self._known:
            self._known[path] = self._find(path)
        return self._known[path]

    def is_product(self, path: str) -> bool:
        """Say whether it is the project's own source, and not an example, a setting or a tool."""
        return self.of(path) is Kind.SOURCE and not _is_aside(path)

    def may_have_tests(self, path: str) -> bool:
        """Say whether it is source in a language that keeps tests beside the code."""
        return bool(languages.of(path).inline_marks) and self.of(path) is Kind.SOURCE

    def split(self, path: str, text: str) -> tuple[str, str]:
        """Return a file's code, and its inline tests."""
        if self.may_have_tests(path):
            return languages.of(path).split(text)
        return text, ""

    def _find(self, path: str) -> Kind:
        if covers(self._test_patterns(), path):
            return Kind.TEST
        for kind, pattern in _KINDS:
            if pattern.search(path) and (kind is not Kind.TEST or self._is_test(path)):
                return kind
        return Kind.SOURCE

    def _is_test(self, path: str) -> bool:
        if self._test_patterns():
            return False
        return languages.of(path).is_test(path, partial(read_project_file, self._root))


@cache
def _is_aside(path: str) -> bool:
    return bool(_ASIDE.search(path))
