"""The lines that differ between two trees."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from rolling.git.repo import Repo

_DIFF = ("diff-tree", "-r", "-M", "--no-ext-diff")
_RAW_HEADER_BYTES = 160  # enough for one file's modes, ids and status in `--raw` output
_MOST_HUNK_BYTES = 200_000
_BEFORE_EACH_FILE = r"(?m)^(?=diff --git )"
_BEFORE_EACH_HUNK = r"(?m)^(?=@@ )"
# In `@@ -3,2 +4,5 @@`, the new lines start at 4 and there are 5. A count of 1 is left out.
_NEW_LINES = r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))? "


def patch(
    repo: Repo, old: str, new: str, limit: int, paths: Iterable[str] = (), context: int = 3
) -> tuple[str, bool]:
    """Return a diff of at most `limit` bytes, and whether it was cut."""
    output, is_cut = repo.limited(limit, *_DIFF, f"-U{context}", old, new, "--", *paths)
    return output.decode(errors="replace"), is_cut


def patches(repo: Repo, old: str, new: str, limit: int, paths: list[str]) -> dict[str, list[str]]:
    """Return each path's diff as its header and then its hunks.

    The old name of a renamed file has an empty header. Paths past `limit` bytes are left out.
    """
    # Git first lists the files, and then prints their diffs in the same order.
    room_for_list = sum(len(os.fsencode(path)) + _RAW_HEADER_BYTES for path in paths)
    command = (*_DIFF, "-z", "--patch-with-raw", old, new, "--", *paths)
    output, _ = repo.limited(limit + room_for_list, *command)
    file_list, _, diff = output.partition(b"\0\0")
    if not diff:
        return {}
    fields = iter(os.fsdecode(file_list).split("\0"))
    sections = iter(re.split(_BEFORE_EACH_FILE, diff.decode(errors="replace"))[1:])

    by_path = {}
    for header in fields:
        status = header.split()[-1]
        if status.startswith("R"):
            old_name = next(fields)
            by_path[old_name] = [""]
        path = next(fields)
        # A change between a file and a link is a deletion and an addition.
        section_count = 2 if status == "T" else 1
        file_diff = "".join(islice(sections, section_count))
        if file_diff:
            by_path[path] = re.split(_BEFORE_EACH_HUNK, file_diff)
    return by_path


def added_lines(repo: Repo, old: str, new: str, path: str) -> list[int]:
    """Return the numbers of the lines that a file has gained or had edited."""
    diff, _ = patch(repo, old, new, _MOST_HUNK_BYTES, [path], context=0)
    numbers: list[int] = []
    for start, count in re.findall(_NEW_LINES, diff):
        numbers += range(int(start), int(start) + int(count or 1))
    return numbers


def hunks(repo: Repo, old: str, new: str, path: str) -> Iterator[range]:
    """Yield the line numbers of each edit in the new file. A deletion has the line above it."""
    diff, _ = patch(repo, old, new, _MOST_HUNK_BYTES, [path], context=0)
    for start, count in re.findall(_NEW_LINES, diff):
        length = max(1, int(count or 1))
        yield range(int(start), int(start) + length)
