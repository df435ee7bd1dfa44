"""Adding to the text of a map.md. Other lines stay as they were typed."""

import re


class MapText:
    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._lines = re.findall(r"[^\n]*\n|[^\n]+", text)

    def __str__(self) -> str:
        return "".join(self._lines)

    def add_under_key(self, key: str, lines: list[str]) -> None:
        """At the end of the key's block. A key whose value is on its own line is repeated."""
        if not lines:
            return
        end = self._find(r"---\s*", self._find(r"\ufeff?---\s*", 0) + 1)
        start = self._find(rf"""["']?{key}["']?\s*:\s*(#.*\s*)?""", 0)
        if start > end:
            self._insert(end, [f"{key}:", *(f"  {line}" for line in lines)])
            return
        block = range(start + 1, min(end, self._find(r"""[\w"'].*\s*""", start + 1)))
        last = max((at for at in block if re.match(r"\s*[^#\s]", self._lines[at])), default=start)
        indent = re.findall(r"^[ \t]*", self._lines[last])[0] if last > start else "  "
        self._insert(last + 1, [indent + line for line in lines])

    def drop_under_key(self, key: str, name: str) -> None:
        start = self._find(rf"{key}\s*:\s*", 0)
        at = self._find(rf"\s+{re.escape(name)}\s*:.*\s*", start)
        if at < self._find(r"[^\s#].*\s*", start + 1):
            del self._lines[at - bool(re.match(r"\s*# guessed", self._lines[at - 1])) : at + 1]

    def has_section(self, heading: str) -> bool:
        return self._heading(heading) < len(self._lines)

    def add_to_section(self, heading: str, text: str) -> None:
        if not self.has_section(heading):
            self._insert(len(self._lines), ["", f"## {heading}", "", *text.split("\n")])
            return
        end = self._find(r"##\s.*\s*", self._heading(heading) + 1)
        while not self._lines[end - 1].strip():
            end -= 1
        self._insert(end, text.split("\n"))

    def _heading(self, heading: str) -> int:
        return self._find(r"\s*##\s+" + heading.replace(" ", r"\s+") + r"[\s:#]*", 0)

    def _find(self, pattern: str, start: int) -> int:
        places = range(start, len(self._lines))
        found = (at for at in places if re.fullmatch(pattern, self._lines[at], re.I))
        return next(found, len(self._lines))

    def _insert(self, at: int, lines: list[str]) -> None:
        if not self._lines[at - 1].endswith("\n"):
            self._lines[at - 1] += self._newline
        self._lines[at:at] = [line + self._newline for line in lines]
