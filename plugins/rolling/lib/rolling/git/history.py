"""A branch's commits, with their files under the names that they have today.

Names are cheap to read and lines are dear, so `History` holds only names, and `edits` reads
the lines of a shortlist.
"""

from __future__ import annotations

import codecs
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from rolling.errors import Refusal
from rolling.git.repo import Repo

DAY = 86_400  # seconds
_PATCH = ("-p", "-U0", "-w", "-M", "--no-prefix")
# Git then takes a larger file, which is generated and no one's exercise, for a binary one.
_SMALL_FILES = ("-c", "core.bigFileThreshold=1m")
# Lines that do nothing when the program runs: punctuation, comments and imports.
_INERT = re.compile(r"\W*$|#(?!\[)|//|/\*|\*(\s|$)|:param |\.\. |(import|use) |from \S+ import ")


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
        self.changes = [self._change(header, fields) for header, fields in records(log)]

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

    def renamed(self, edits: dict[str, Edit]) -> dict[str, Edit]:
        """A commit's edits under today's names. A file that is gone keeps its old one."""
        return {self.today(path) or path: edit for path, edit in edits.items()}

    def texts(self, paths: Sequence[str]) -> dict[str, str]:
        """Today's text of each file, leaving out any that a partial clone lacks."""
        listed = (line.split("\t", 1) for line in self.repo.fields("ls-tree", "-rz", self.head))
        wanted = set(paths)
        blobs = {path: entry.split()[2] for entry, path in listed if path in wanted}
        try:
            return self._read(blobs)
        except Refusal:
            absent = self._absent([self.head])
            return self._read({path: blob for path, blob in blobs.items() if blob not in absent})

    def edits(self, changes: Sequence[Change]) -> dict[str, dict[str, Edit]]:
        """By commit and then by path. A commit that a partial clone lacks a file of is left out."""
        commits = [change.commit for change in changes]
        try:
            patches = self._diffs(commits, *_PATCH)
        except Refusal:  # one missing file fails the whole batch
            absent = self._absent([commit + end for commit in commits for end in ("", "^")])
            needs = self._diffs(commits, "--raw").items()
            whole = [commit for commit, raw in needs if absent.isdisjoint(os.fsdecode(raw).split())]
            patches = self._diffs(whole, *_PATCH)
        return {commit: _edits(patch) for commit, patch in patches.items()}

    def _diffs(self, commits: list[str], *options: str) -> dict[str, bytes]:
        out = self.repo.raw(
            *(*_SMALL_FILES, "diff-tree", "--stdin", "--always", "-r", "--format=%x00%H", *options),
            stdin=_lines(commits).encode(),
        )
        parts = (part.partition(b"\n") for part in (b"\n" + out).split(b"\n\0")[1:])
        return {commit.decode(): diff for commit, _, diff in parts}

    def _read(self, blobs: dict[str, str]) -> dict[str, str]:
        out = self.repo.raw("cat-file", "--batch", stdin=_lines(blobs.values()).encode())
        texts, at = {}, 0
        for path in blobs:
            end = out.index(b"\n", at)
            length, at = out[at:end].rsplit(b" ", 1)[1], end + 1
            if length.isdigit():
                texts[path] = out[at : at + int(length)].decode(errors="replace")
                at += int(length) + 1
        return texts

    def _absent(self, commits: list[str]) -> set[str]:
        """The ids of these commits' files that the clone does not have."""
        options = ("--objects", "--missing=print", "--no-object-names", "--no-walk", "--stdin")
        found = self.repo.git("rev-list", *options, stdin=_lines(commits)).split()
        return {line[1:] for line in found if line[0] == "?"}

    def _change(self, header: str, rest: list[str]) -> Change:
        commit, time, subject = header.split(" ", 2)
        paths, added, deleted = [], [], []
        fields = iter(rest)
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


def records(log: str) -> Iterator[tuple[str, list[str]]]:
    """Each commit's header and fields, from `git log -z` with a format that starts with a NUL."""
    # Git prints the line break after a header even where `-w` then leaves nothing to follow it.
    for record in filter(None, re.split(r"\0\n?\0", f"\0{log}\0")):
        header, _, rest = record.strip("\0").partition("\0\n")
        yield header, rest.split("\0") if rest else []


def live(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if not _INERT.match(line)]


def size(edits: Iterable[Edit]) -> int:
    """Changed lines that do something. One that only moved is not counted."""
    added: Counter[str] = Counter()
    for edit in edits:
        added.update(live(edit.added))
        added.subtract(live(edit.removed))
    return sum(map(abs, added.values()))


def _missing(repo: Repo, head: str) -> str:
    repo.head()  # explains a branch with no commits
    raise Refusal(f"`{head}` is not a commit in this clone.", "Fetch it, or name another.")


def _lines(items: Iterable[str]) -> str:
    return "".join(f"{item}\n" for item in items)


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
