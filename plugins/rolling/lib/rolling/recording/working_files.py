"""The project's files as they stand in the working tree, and the functions in them."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from rolling import languages
from rolling.languages.source import Definition, Function, blanked
from rolling.recording.model import path_of


class WorkingFiles:
    """Caches each file's text, so make a new one when the working tree changes."""

    def __init__(self, root: Path, overlay: Mapping[str, str] | None = None) -> None:
        self._root = root
        self._overlay = overlay or {}  # the text that a run loaded in place of a file's own
        self.digest = cache(self._digest)
        self.text = cache(self._text)
        self.functions = cache(self._functions)
        self.code = cache(self._code)
        self._pointer_at = cache(self._find_pointer)
        self._overloads = cache(self._read_functions)
        self._definitions = cache(self._read_definitions)
        self._line_starts = cache(self._find_line_starts)

    def pointer(self, place: Sequence[Any]) -> str:
        """Convert a function as a recorder reports it to `PATH#SYMBOL`, if the file has it."""
        return self._pointer_at(*place)

    def function(self, pointer: str) -> Function | None:
        """Return the function that `PATH#SYMBOL` names, if the file has it."""
        path, _, symbol = pointer.rpartition("#")
        return self.functions(path).get(symbol)

    def defines(self, pointer: str) -> bool:
        """Say whether the file still defines what `PATH#SYMBOL` names."""
        return self._definition(pointer) is not None

    def line(self, pointer: str) -> int:
        """Return the line that has a function's name, or 0 if the function is not there."""
        definition = self._definition(pointer)
        if definition is None:
            return 0
        code = self.code(path_of(pointer))
        # The definition begins with its decorators, which may have the name in them too.
        heading = re.compile(rf"(?m)^(?![ \t]*@).*?(?<![\w$]){re.escape(definition.name)}")
        line_start = code.rfind("\n", 0, definition.start) + 1
        found = heading.search(code, line_start, definition.end)
        position = found.end() if found else definition.start
        return self.text(path_of(pointer)).count("\n", 0, position) + 1

    def body(self, pointer: str) -> str:
        """Return a function's body, without its comments and strings."""
        function = self.function(pointer)
        definition = self._definition(pointer)
        if definition is None:
            return ""
        start, end = function.body if function else definition.span
        return self.code(path_of(pointer))[start:end]

    def source(self, pointer: str) -> str:
        """Return the whole text of a function, with its comments."""
        definition = self._definition(pointer)
        return self.text(path_of(pointer))[definition.start : definition.end] if definition else ""

    def span(self, pointer: str) -> tuple[int, int]:
        """Return where in its file a function's text is. One that is not there has no length."""
        definition = self._definition(pointer)
        return definition.span if definition else (0, 0)

    def size(self, path: str) -> int:
        """Return a file's length in bytes."""
        try:
            return os.path.getsize(os.path.join(self._root, path))
        except OSError:
            return 0

    def _definition(self, pointer: str) -> Definition | None:
        function = self.function(pointer)
        if function:
            return function.definition
        path, _, symbol = pointer.rpartition("#")
        named = [each for each in self._definitions(path) if each.symbol == symbol]
        return named[0] if named else None

    def _bytes(self, path: str) -> bytes:
        if path in self._overlay:
            return self._overlay[path].encode("utf-8", "surrogateescape")
        try:
            # Thousands of files may be read, and building a `Path` costs as much as reading one.
            with open(os.path.join(self._root, path), "rb", buffering=0) as file:
                return file.read()
        except OSError:  # It has been deleted since it was listed or recorded.
            return b""

    def _digest(self, path: str) -> str:
        return hashlib.sha1(self._bytes(path)).hexdigest()[:12]

    def _text(self, path: str) -> str:
        return self._bytes(path).decode("utf-8", "replace")

    def _code(self, path: str) -> str:
        return blanked(self.text(path), languages.of(path).syntax)

    def _functions(self, path: str) -> dict[str, Function]:
        """Return a file's functions by their symbols. Of overloads, the longest is kept."""
        by_length = sorted(self._overloads(path), key=lambda each: each.body[1] - each.body[0])
        return {function.symbol: function for function in by_length}

    def _read_functions(self, path: str) -> list[Function]:
        return list(languages.of(path).functions(self.text(path)))

    def _read_definitions(self, path: str) -> list[Definition]:
        return list(languages.of(path).definitions(self.text(path)))

    def _find_line_starts(self, path: str) -> list[int]:
        lengths = (len(line) + 1 for line in self.text(path).split("\n"))
        return list(accumulate(lengths, initial=0))

    def _find_pointer(self, path: str, line: int | None, name: str) -> str:
        functions = [function.definition for function in self._overloads(path)]
        if line is None:
            namesakes = [function for function in functions if function.name == name]
            candidates = namesakes if len(namesakes) == 1 else []
        else:
            # An anonymous function, such as a route handler, is named after its enclosing
            # definition.
            candidates = self._around(path, line, functions)
            candidates = candidates or self._around(path, line, self._definitions(path))
        if not candidates:
            return ""
        named = [candidate for candidate in candidates if candidate.name == name]
        innermost = max(named or candidates, key=lambda candidate: candidate.start)
        return f"{path}#{innermost.symbol}"

    def _around(self, path: str, line: int, definitions: list[Definition]) -> list[Definition]:
        """Return the definitions that overlap this line."""
        starts = self._line_starts(path)
        if not 0 < line < len(starts):
            return []
        first, last = starts[line - 1], starts[line]
        return [each for each in definitions if each.start < last and first < each.end]
