"""Putting a statement at the start of some functions, for as long as their tests run."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rolling import languages
from rolling.languages.go import Go
from rolling.languages.javascript import JavaScript
from rolling.languages.protocols import Language
from rolling.languages.python import Python
from rolling.languages.ruby import Ruby
from rolling.recording.model import path_of
from rolling.recording.working_files import WorkingFiles

# Each makes a folder, which shows that it ran even where a test captures output or hides errors.
_TRIPWIRES: dict[type[Language], str] = {
    Go: "tripwire.MkdirAll({folder}, 0o700)",
    JavaScript: 'process.getBuiltinModule("fs").mkdirSync({folder}, {{ recursive: true }});',
    Python: '__import__("os").makedirs({folder}, exist_ok=True)',
    Ruby: "::Dir.mkdir({folder}) unless ::Dir.exist?({folder})",
}
_GO_PACKAGE = re.compile(r"(?m)^package \w+")


@contextmanager
def raising(root: Path, function: str) -> Iterator[None]:
    """Make a function raise. Its body stays below the stub, so that its imports are still used."""
    stub = languages.of(path_of(function)).stub
    with _replaced(root, _with_statements(root, {function: stub})):
        yield


@contextmanager
def tripwires(root: Path, folders: Mapping[str, Path]) -> Iterator[None]:
    """Have each function make its own folder when it is entered, and then go on as usual."""
    statements = {}
    for function, folder in folders.items():
        template = _TRIPWIRES[type(languages.of(path_of(function)))]
        statements[function] = template.format(folder=json.dumps(str(folder)))
    texts = _with_statements(root, statements)
    for path, text in texts.items():
        if path.endswith(".go"):
            texts[path] = _GO_PACKAGE.sub(r'\g<0>; import tripwire "os"', text, count=1)
    with _replaced(root, texts):
        yield


def _with_statements(root: Path, statements: Mapping[str, str]) -> dict[str, str]:
    """Return the new text of each file, with a statement first in each of these functions."""
    working = WorkingFiles(root)
    insertions = defaultdict(list)
    for pointer, statement in statements.items():
        function = working.function(pointer)
        if function is None:
            raise LookupError(f"there is no function {pointer}")
        body_start, _ = function.body
        insertions[path_of(pointer)].append((body_start, statement))

    texts = {}
    for path, its_insertions in insertions.items():
        text = working.text(path)
        # Going backwards keeps the earlier positions true.
        for start, statement in sorted(its_insertions, reverse=True):
            _, _, indent = text[:start].rpartition("\n")
            separator = "; " if indent.strip() else f"\n{indent}"
            text = text[:start] + statement + separator + text[start:]
        texts[path] = text
    return texts


@contextmanager
def _replaced(root: Path, texts: Mapping[str, str]) -> Iterator[None]:
    with ExitStack() as restore:
        for path, text in texts.items():
            file = root / path
            restore.callback(file.write_bytes, file.read_bytes())
            file.write_bytes(text.encode())
        yield
