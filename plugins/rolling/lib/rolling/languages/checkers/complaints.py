"""Reads a checker's output as a list of complaints, and compares two such lists."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Collection

# mypy prints this if it cannot load a plugin or parse a file.
STOPPED_EARLY = "errors prevented further checking"

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# As `my app/(auth)/page.tsx` or `Rakefile`. What begins with a line's number is quoted code.
_PATH = r"(?P<path>(?!\d+ )[^\s:|]+( [^\s:|]+)*(\.[A-Za-z]\w*|file))"
# `mypy --pretty` wraps a message above the code, and where depends on the line's number.
_WRAPPED = re.compile(r"(?m)^\S+: error:.*(\n(?!\S+:\d)\S.*)+(?=\n    )")
# Turborepo and pnpm begin each line with the package's name, and its paths are from that package.
_PREFIX = re.compile(r"([\w@/.-]+):[\w:-]+: |([\w@/.-]+) [\w:-]+: (?=\S+[(:]\d)")
_FORMS = (
    # `a.py:3: error: …`, `a.go:3:1: …` and `a.ts:3:1 - error …`
    re.compile(rf"(vet: )?{_PATH}:(?P<line>\d+)(:\d+)*(:| -)? (?!note:)(?P<message>.*?)[ ━]*"),
    re.compile(rf"{_PATH}\((?P<line>\d+),\d+\): (?P<message>.*)"),  # tsc
    re.compile(rf"{_PATH}: line (?P<line>\d+), col \d+, (?P<message>.*)"),  # JSHint
    re.compile(rf"{_PATH}: (?P<message>error: .*)"),  # mypy, of a whole file
    re.compile(rf"::error .*?file={_PATH},(.*?\bline=(?P<line>\d+))?.*?::(?P<message>.*)"),
    re.compile(rf"(?P<message>[Ww]ould reformat|\[warn\]|Diff in):? {_PATH}(:(?P<line>\d+):)?"),
    re.compile(rf"{_PATH} (?P<message>[\w/]+) .*━+"),  # Biome, of a whole file
)
_ARROW = re.compile(rf" *--> {_PATH}:(?P<line>\d+):\d+")  # under its message, in ruff and clippy
_HEADING = re.compile(_PATH)
# ESLint lists these under the file's path.
_ENTRY = re.compile(r" +(?P<line>\d+):\d+ +(?P<message>(error|warning|✖) .*)")
_POSITION = re.compile(r"(?<=\w):\d+(:\d+)*|(?<=\bline )\d+")


def found_in(output: str) -> list[str]:
    """Return each complaint as `path:line: message`, or as `path: message` if it has no line."""
    complaints = []
    warnings_fail = "too many warnings" in output
    heading = ""
    previous = ""
    plain = _WRAPPED.sub(lambda match: match[0].replace("\n", " "), _COLOUR.sub("", output))
    for printed in plain.splitlines():
        package, line = _split_prefix(printed.rstrip())
        arrow = _ARROW.fullmatch(line)
        entry = _ENTRY.fullmatch(line)
        if arrow:
            complaints.append(_worded(package + arrow["path"], arrow["line"], previous))
        elif entry and heading:
            if complaints[-1:] == [_listed(heading)]:
                complaints.pop()
            if warnings_fail or not entry["message"].startswith("warning"):
                complaints.append(_worded(heading, entry["line"], entry["message"]))
        elif _HEADING.fullmatch(line) and not _on_one_line(package, line):
            heading = package + line
            # With nothing under it, a path is itself the complaint, as of `prettier -l`.
            # One with spaces may be a sentence.
            if " " not in line:
                complaints.append(_listed(heading))
        else:
            complaints += _on_one_line(package, line)
        previous = line
    return complaints


def added(now: list[str], before: list[str], deleted: Collection[str] = ()) -> list[str]:
    """Return the complaints that are made more often now, whichever lines they are about.

    Those of a `deleted` file may have moved with its code to any other. Where one of several
    alike is new, all of them are returned, since nothing tells them apart.
    """
    counts_now = Counter(map(_identity, now))
    counts_before = Counter(map(_identity, before))
    extra = counts_now - counts_before
    moved: Counter[str] = Counter()
    # A tool gives its paths from wherever it runs, so only the file's name is compared.
    endings = tuple(f"{start}{posixpath.basename(path)}" for path in deleted for start in "/ ")
    for (path, message), count in (counts_before - counts_now).items():
        if f"/{path}".endswith(endings):
            moved[message] += count
    new = set()
    for (path, message), count in extra.items():
        if count > moved[message]:
            new.add((path, message))
        else:
            moved[message] -= count
    return [complaint for complaint in now if _identity(complaint) in new]


def _split_prefix(line: str) -> tuple[str, str]:
    prefix = _PREFIX.match(line)
    # `a.py:3: error` looks like a prefix too.
    if not prefix or re.match(r"[^\s:]+:\d", line):
        return "", line
    return f"{prefix[1] or prefix[2]} ", line[prefix.end() :]


def _on_one_line(package: str, line: str) -> list[str]:
    for form in _FORMS:
        match = form.fullmatch(line)
        if match:
            number = match.groupdict().get("line")
            return [_worded(package + match["path"], number, match["message"])]
    return []


def _listed(path: str) -> str:
    return _worded(path, None, "is listed")


def _worded(path: str, line: str | None, message: str) -> str:
    place = f"{path}:{line}" if line else path
    # ESLint pads its columns to the longest message of a file.
    return f"{place}: {' '.join(message.split())}"


def _identity(complaint: str) -> tuple[str, str]:
    """Return a complaint's path and message, without the numbers of any lines."""
    path, _, message = _POSITION.sub("", complaint).partition(": ")
    return path, message
