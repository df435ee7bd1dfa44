"""A branch's commits, with their files under the names that they have today.

Names are cheap to read and lines are dear, so `History` holds only names, and `edits` reads
the lines of a shortlist.
"""

from __future__ import annotations

import codecs
import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from rolling.errors import Refusal
from rolling.repo.git import Repo

_Item = TypeVar("_Item")
_PATCH_LIMIT = 2_000_000  # bytes; a larger change is generated code, and no one's exercise


@dataclass
class Change:
    commit: str
    time: int
    subject: str
    paths: list[str]  # as they were named then, without files that were only moved


@dataclass
class Edit:
    """The lines that a commit put into one file and took out of it, without their indents."""

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


class History:
    """The commits with exactly one parent, newest first.

    A merge repeats its branch's commits. A root seems to add every file, and so does the oldest
    commit of a shallow clone, to which git also gives no parent.
    """

    def __init__(self, repo: Repo, head: str = "HEAD") -> None:
        self.repo = repo
        self.head = repo.commit_of(head) or _missing(repo, head)
        self.files = set(repo.files(self.head))
        self._moved: dict[str, str] = {}
        # Only exact renames are found without reading contents, which a partial clone lacks.
        log = repo.git(
            "log", "-z", "--name-status", "-M100%", "--min-parents=1", "--max-parents=1",
            "--date-order", "--no-relative", "--format=%x00%H %ct %s", self.head, "--",
        )  # fmt: skip
        self.changes = [self._change(record) for record in log.strip("\0").split("\0\0") if record]

    def today(self, path: str) -> str | None:
        """What the file is called now, or None if it is gone."""
        seen = set()
        while path not in self.files:
            if path in seen or path not in self._moved:
                return None
            seen.add(path)
            path = self._moved[path]
        return path

    def surviving(self, change: Change) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.today, change.paths))))

    def texts(self, paths: Sequence[str]) -> dict[str, str]:
        """Today's text of each file, leaving out any that a partial clone lacks."""
        paths = [path for path in paths if "\n" not in path]  # a batch is one name a line
        wanted = "".join(f"{self.head}:{path}\n" for path in paths)
        try:
            out = self.repo.raw("cat-file", "--batch", stdin=os.fsencode(wanted))
        except Refusal:
            return {k: v for half in _halves(paths) for k, v in self.texts(half).items()}
        texts, at = {}, 0
        for path in paths:
            end = out.index(b"\n", at)
            size, at = out[at:end].rsplit(b" ", 1)[1], end + 1
            if size.isdigit():
                texts[path] = out[at : at + int(size)].decode(errors="replace")
                at += int(size) + 1
        return texts

    def edits(self, changes: Sequence[Change]) -> dict[str, dict[str, Edit]]:
        """By commit and then by path. A commit that a partial clone lacks a file of is left out."""
        if not changes:
            return {}
        try:
            out = self.repo.raw(
                "diff-tree", "--stdin", "-r", "-p", "-U0", "-w", "-M", "--no-prefix",
                "--format=%x00%H", stdin="".join(f"{c.commit}\n" for c in changes).encode(),
            )  # fmt: skip
        except Refusal:
            return {k: v for half in _halves(changes) for k, v in self.edits(half).items()}
        patches = (patch.partition(b"\n") for patch in (b"\n" + out).split(b"\n\0")[1:])
        return {
            name.decode(): _edits(body) for name, _, body in patches if len(body) < _PATCH_LIMIT
        }

    def _change(self, record: str) -> Change:
        header, _, rest = record.partition("\0\n")
        commit, time, subject = header.split(" ", 2)
        paths, added, deleted = [], [], []
        fields = iter(rest.split("\0"))
        for status, path in zip(fields, fields):
            if status[0] == "R":
                self._moved.setdefault(path, next(fields))
                continue
            paths.append(path)
            if status == "A":
                added.append(path)
            elif status == "D":
                deleted.append(path)
        if added and deleted:
            for old, new in _namesakes(deleted, added):
                self._moved.setdefault(old, new)
        return Change(commit, int(time), subject, paths)


def _missing(repo: Repo, head: str) -> str:
    repo.head()  # explains a branch with no commits
    raise Refusal(f"`{head}` is not a commit in this clone.", "Fetch it, or name another.")


def _halves(items: Sequence[_Item]) -> list[Sequence[_Item]]:
    """One missing object fails a whole batch, so halve the batch until it stands alone."""
    middle = len(items) // 2
    return [items[:middle], items[middle:]] if middle else []


def _namesakes(deleted: list[str], added: list[str]) -> Iterator[tuple[str, str]]:
    """Files that were moved and edited at once: the same name, in the most alike folder."""
    by_name: dict[str, list[str]] = {}
    for path in added:
        by_name.setdefault(_stem(path), []).append(path)
    for old in deleted:
        folders = set(old.split("/"))
        alike = by_name.get(_stem(old), [])
        if 0 < len(alike) < 50:
            yield old, max(alike, key=lambda new: len(folders.intersection(new.split("/"))))


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _edits(patch: bytes) -> dict[str, Edit]:
    edits = {}
    for section in patch.split(b"\ndiff --git ")[1:]:
        header, _, hunks = section.partition(b"\n@@")
        names = [line[4:] for line in header.split(b"\n")[-2:] if line[:4] in (b"--- ", b"+++ ")]
        if names:
            lines = hunks.decode(errors="replace").split("\n")
            edits[_unquoted(names[0] if names[-1] == b"/dev/null" else names[-1])] = Edit(
                [line[1:].strip() for line in lines if line[:1] == "+"],
                [line[1:].strip() for line in lines if line[:1] == "-"],
            )
    return edits


def _unquoted(name: bytes) -> str:
    name = name.rstrip(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)
