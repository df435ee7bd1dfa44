"""A branch's commits, with their files under the names that they have today.

Names are cheap to read and lines are dear, so `History` holds only names, and `edits` reads
the lines of a shortlist.
"""

from __future__ import annotations

import codecs
import io
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from rolling.errors import Refusal
from rolling.git import log, renames, search, trees
from rolling.git.repo import Repo
from rolling.paths import file_stem

DAY = 86_400  # seconds
_PATCH = ("-p", "-U0", "-w", "-M", "--no-prefix")
# Git then takes a larger file, which is generated and no one's exercise, for a binary one.
_SMALL_FILES = ("-c", "core.bigFileThreshold=1m")


class Commit(NamedTuple):
    id: str
    time: int
    subject: str
    paths: list[str]  # as they were named then, without files that were only moved


class Edit(NamedTuple):
    """The lines that a commit put into one file and took out of it, without their indents."""

    added: list[str]
    removed: list[str]


class Contents:
    """The files of one commit."""

    def __init__(self, repo: Repo, head: str | None = None) -> None:
        self._repo, self._head = repo, head or repo.head()
        self.files = trees.entries(repo, self._head, ["."])

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        """Today's text of each file, leaving out any that a partial clone lacks."""
        blobs = {path: self.files[path].oid for path in paths}
        try:
            return self._read(blobs)
        except Refusal:
            absent = self._absent([self._head])
            return self._read({path: blob for path, blob in blobs.items() if blob not in absent})

    def search(self, words: Collection[str], folders: Iterable[str]) -> list[tuple[str, str]]:
        return search.lines(self._repo, self._head, words, folders)

    def _read(self, blobs: dict[str, str]) -> dict[str, str]:
        out = io.BytesIO(self._repo.raw("cat-file", "--batch", stdin=_lines(blobs.values())))
        texts = {}
        for path in blobs:
            if (length := out.readline().split()[-1]) != b"missing":
                texts[path] = out.read(int(length) + 1)[:-1].decode(errors="replace")
        return texts

    def _absent(self, commits: list[str]) -> set[str]:
        """The ids of these commits' files that the clone does not have."""
        options = ("--objects", "--missing=print", "--no-object-names", "--no-walk", "--stdin")
        found = self._repo.raw("rev-list", *options, stdin=_lines(commits)).decode().split()
        return {line[1:] for line in found if line[0] == "?"}


class History(Contents):
    """The commits with exactly one parent, newest first.

    A merge repeats its branch's commits. A root seems to add every file, and so does the oldest
    commit of a shallow clone, to which git also gives no parent.
    """

    def __init__(self, repo: Repo, head: str | None = None) -> None:
        super().__init__(repo, head)
        self.commits: list[Commit] = []
        self._moved: dict[str, str] = {}
        # Only exact renames are found without reading contents, which a partial clone lacks.
        options = ("--name-status", "-M100%", "--min-parents=1", "--max-parents=1", "--date-order")
        for header, fields in log.commits(repo, *options, self._head, "--", header="%H %ct %s"):
            commit, time, subject = header.split(" ", 2)
            paths, moved = renames.read(fields, file_stem)  # which an edited file keeps too
            self.commits.append(Commit(commit, int(time), subject, paths))
            for old, new in moved.items():
                self._moved.setdefault(old, new)

    def today(self, path: str) -> str:
        """What the file is called now. One that is gone keeps its old name."""
        return renames.follow(path, self.files, self._moved.get) or path

    def earlier_names(self, paths: Collection[str]) -> set[str]:
        return {old for old in self._moved if self.today(old) in paths}

    def surviving(self, commit: Commit) -> list[str]:
        return [path for path in dict.fromkeys(map(self.today, commit.paths)) if path in self.files]

    def versions(self, files: Iterable[tuple[str, str]]) -> dict[tuple[str, str], list[str]]:
        """For a commit and a path as it was then: the text before, if any, and the text after."""
        names = {
            (c, path): [f"{c}^:{path}", f"{c}:{path}"] for c, path in files if "\n" not in path
        }
        texts = (
            self._read({name: name for pair in names.values() for name in pair}) if names else {}
        )
        return {file: [texts[n] for n in pair if n in texts] for file, pair in names.items()}

    def edits(self, commits: Sequence[str]) -> dict[str, dict[str, Edit]]:
        """By commit and today's path. One that a partial clone lacks a file of is left out."""
        try:
            patches = self._diffs(commits, *_PATCH)
        except Refusal:  # one missing file fails the whole batch
            absent = self._absent([commit + end for commit in commits for end in ("", "^")])
            needs = self._diffs(commits, "--raw").items()
            whole = [commit for commit, raw in needs if absent.isdisjoint(os.fsdecode(raw).split())]
            patches = self._diffs(whole, *_PATCH)
        return {
            commit: {self.today(path): edit for path, edit in _edits(patch)}
            for commit, patch in patches.items()
        }

    def _diffs(self, commits: Sequence[str], *options: str) -> dict[str, bytes]:
        command = ("diff-tree", "--stdin", "--always", "-r", "--format=%x00%H")
        out = self._repo.raw(*_SMALL_FILES, *command, *options, stdin=_lines(commits))
        parts = (part.partition(b"\n") for part in (b"\n" + out).split(b"\n\0")[1:])
        return {commit.decode(): diff for commit, _, diff in parts}


def _lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode(errors="surrogateescape")


def _edits(patch: bytes) -> Iterator[tuple[str, Edit]]:
    for section in patch.split(b"\ndiff --git ")[1:]:
        header, _, hunks = section.partition(b"\n@@")
        names = [line[4:] for line in header.split(b"\n")[-2:] if line[:4] in (b"--- ", b"+++ ")]
        if names:
            lines = hunks.decode(errors="replace").split("\n")
            added, removed = ([x[1:].strip() for x in lines if x[:1] == sign] for sign in "+-")
            yield _unquoted(names[0 if names[-1] == b"/dev/null" else -1]), Edit(added, removed)


def _unquoted(name: bytes) -> str:
    name = name.rstrip(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)
