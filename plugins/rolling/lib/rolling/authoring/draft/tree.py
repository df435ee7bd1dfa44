"""A project's files: which are its own code, and what each defines and imports."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from rolling import languages
from rolling.languages import Kind
from rolling.languages.source import Definition
from rolling.languages.tracked import TrackedProject

_TOOLING = re.compile(r"\.sh$|(^|/)(noxfile|manage)\.py$")
_GENERATED = re.compile(r"@generated|DO NOT EDIT|[Aa]uto-?generated")


class Tree(TrackedProject):
    def definitions(self, path: str) -> Iterator[Definition]:
        return languages.of(path).definitions(self.text(path))

    @cached_property
    def code(self) -> list[str]:
        """The source worth teaching. Scripts and examples count only where there is no other."""
        source = [
            path
            for path in filter(languages.is_code, self.written)
            if self.kinds.of(path) is Kind.SOURCE and re.fullmatch(r"[^\s`#:*?]+", path)
            if self.text(path).strip() and not _GENERATED.search(self.text(path)[:400])
        ]
        return [
            path for path in source if self.kinds.is_product(path) and not _TOOLING.search(path)
        ] or source

    @cached_property
    def imports(self) -> dict[str, list[str]]:
        """The project's files that each of its source files imports, sorted so that ties repeat."""
        endings: dict[str, list[str]] = {}
        for path in self.code:
            steps = languages.of(path).module(path).split("/")
            for start in range(len(steps)):
                endings.setdefault("/".join(steps[start:]), []).append(path)

        def imported(path: str) -> set[str]:
            names = filter(endings.get, languages.of(path).imports(self, path))
            return {
                max(endings[name], key=lambda other: len(posixpath.commonprefix([other, path])))
                for name in names
            }

        return {path: sorted(imported(path) - {path}) for path in self.code}
