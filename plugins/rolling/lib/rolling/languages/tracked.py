"""A project as its tracked files show it, without what it has borrowed from others."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from rolling.languages import Kind
from rolling.languages.kinds import FileKinds
from rolling.languages.project import Project

_BORROWED = re.compile(r"(^|/)(\.[^/]+|node_modules|_?vendor(ed)?|third_party|dist|fixtures)/")


class TrackedProject(Project):
    def __init__(self, root: Path, kinds: FileKinds, tracked: Iterable[str]) -> None:
        self.kinds = kinds
        files = {path for path in tracked if (root / path).is_file()}
        self.written = sorted(path for path in files if not _BORROWED.search(path))
        own = [
            p for p in self.written if kinds.is_product(posixpath.join(posixpath.dirname(p), "x"))
        ]
        super().__init__(root, files, own, [p for p in self.written if kinds.of(p) is Kind.TEST])
