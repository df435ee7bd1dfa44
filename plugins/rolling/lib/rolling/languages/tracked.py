"""A project's tracked files, without vendored or generated code."""

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from rolling.languages import Kind
from rolling.languages.kinds import FileKinds
from rolling.languages.project import Project

# A folder whose files the project's authors did not write as code: `.yarn/`, `vendor/`, `dist/`.
_BORROWED = re.compile(r"(^|/)(\.[^/]+|node_modules|_?vendor(ed)?|third_party|dist|fixtures)/")


def is_written(path: str) -> bool:
    """Say whether the project's own authors wrote a file, going by its folders."""
    return not _BORROWED.search(path)


class TrackedProject(Project):
    """A `Project` that sorts the files which git tracks into its own code and its tests."""

    def __init__(self, root: Path, kinds: FileKinds, tracked: Iterable[str]) -> None:
        self.kinds = kinds
        files = {path for path in tracked if os.path.isfile(os.path.join(root, path))}
        self.written = sorted(path for path in files if is_written(path))
        own = [path for path in self.written if self._is_in_product_folder(path)]
        tests = [path for path in self.written if kinds.of(path) is Kind.TEST]
        super().__init__(root, files, own, tests)

    def _is_in_product_folder(self, path: str) -> bool:
        """Classify the folder alone, by classifying an imaginary file in it with a neutral name."""
        return self.kinds.is_product(posixpath.join(posixpath.dirname(path), "x"))
