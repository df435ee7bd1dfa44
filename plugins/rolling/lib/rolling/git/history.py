"""A branch's commits, with their files under the names that they have today.

File names are quick to read and diffs are slow, so `History` holds only names. `edits` reads the
diffs of a few chosen commits.
"""

from __future__ import annotations

import codecs
import io
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from rolling.errors import Refusal
from rolling.git import log, renames, search, trees
from rolling.git.repo import Repo
from rolling.paths import file_stem

DAY = 86_400  # seconds
_HEADER = "%H %ct %s"
# Only exact renames are found without reading contents, which a partial clone lacks.
_NAMES = ("--name-status", "-M100%", "--min-parents=1", "--max-parents=1")
_PATCH = ("-p", "-U0", "-w", "-M", "--no-prefix")
# Git then treats a larger file as binary and skips its diff. Such a file is usually generated.
_SMALL_FILES = ("-c", "core.bigFileThreshold=1m")


class Commit(NamedTuple):
    id: str
    time: int
    subject: str
    paths: list[str]  # the paths as named in that commit, without pure renames


class Edit(NamedTuple):
    """The lines that a commit put into one file and took out of it, without their indents."""

    added: list[str]
    removed: list[str]


class Contents:
    """The files of one commit."""

    def __init__(self, repo: Repo, head: str | None = None) -> None:
        self._repo = repo
        self._head = head or repo.head()
        self.files = trees.entries(repo, self._head, ["."])

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the text of each file, leaving out any that a partial clone lacks."""
        blobs = {path: self.files[path].oid for path in paths}
        try:
            return self._read(blobs)
        except Refusal:
            absent = self._absent([self._head])
            return self._read({path: blob for path, blob in blobs.items() if blob not in absent})

    def search(self, words: Collection[str], folders: Iterable[str]) -> list[tuple[str, str]]:
        """Return the path and the text of each line in these folders that has one of the words."""
        return search.lines(self._repo, self._head, words, folders)

    def _read(self, blobs: dict[str, str]) -> dict[str, str]:
        """Return the text of each blob that git has, under the blob's key."""
        output = io.BytesIO(self._repo.raw("cat-file", "--batch", stdin=_lines(blobs.values())))
        texts = {}
        for key in blobs:
            # Git prints `NAME missing`, or else `ID blob SIZE` and the content with a line break.
            size = output.readline().split()[-1]
            if size != b"missing":
                content = output.read(int(size) + 1)[:-1]
                texts[key] = content.decode(errors="replace")
        return texts

    def _absent(self, commits: list[str]) -> set[str]:
        """Return the ids of these commits' files that the clone does not have."""
        options = ("--objects", "--missing=print", "--no-object-names", "--no-walk", "--stdin")
        objects = self._repo.raw("rev-list", *options, stdin=_lines(commits)).decode().split()
        return {line.removeprefix("?") for line in objects if line.startswith("?")}


class History(Contents):
    """The commits with exactly one parent, newest first.

    A merge repeats its branch's commits. A root seems to add every file, and so does the oldest
    commit of a shallow clone, to which git also gives no parent.
    """

    def __init__(self, repo: Repo, head: str | None = None, most: int | None = None) -> None:
        """Read the history of `head`, or only its newest commits if `most` is given."""
        super().__init__(repo, head)
        self.commits: list[Commit] = []
        self._moved: dict[str, str] = {}
        self._edits_read: dict[str, dict[str, Edit]] = {}
        limit = [f"--max-count={most}"] if most else []
        options = (*_NAMES, "--date-order", *limit, self._head, "--")
        for header, fields in log.commits(repo, *options, header=_HEADER):
            self.commits.append(self._commit(header, fields))

    def changing_text(self, text: str, paths: Collection[str], most: int) -> list[Commit]:
        """Return the newest commits, of any age, that added a text to some files or removed it."""
        return self._found_by(f"-n{most}", "--no-textconv", f"-S{text}", self._head, "--", *paths)

    def changing_lines(self, path: str, lines: range, most: int) -> list[Commit]:
        """Return the newest commits, of any age, that changed some of today's lines."""
        return self._found_by(f"-n{most}", f"-L{lines[0]},{lines[-1]}:{path}", self._head)

    def _found_by(self, *options: str) -> list[Commit]:
        """Return the commits that a search of the log finds, each with all of its files."""
        ids = self._repo.ask("log", "--format=%H", "--no-patch", "--no-follow", *options)
        if not ids:
            return []
        listed = log.commits(self._repo, *_NAMES, "--no-walk", *ids.split(), "--", header=_HEADER)
        return [self._commit(header, fields) for header, fields in listed]

    def _commit(self, header: str, fields: list[str]) -> Commit:
        """Read a commit from the log, and note the files that it moved."""
        commit, time, subject = header.split(" ", 2)
        # An edited and moved file is not an exact rename, so match it by its file name's stem.
        paths, moved = renames.read(fields, file_stem)
        for old, new in moved.items():
            self._moved.setdefault(old, new)
        return Commit(commit, int(time), subject, paths)

    def today(self, path: str) -> str:
        """Return what a file is called now. One that is gone keeps its old name."""
        return renames.follow(path, self.files, self._moved.get) or path

    def earlier_names(self, paths: Collection[str]) -> set[str]:
        """Return the names that these files have had before."""
        return {old for old in self._moved if self.today(old) in paths}

    def surviving(self, commit: Commit) -> list[str]:
        """Return today's names of those of a commit's files that still exist."""
        names = dict.fromkeys(self.today(path) for path in commit.paths)
        return [path for path in names if path in self.files]

    def versions(self, files: Iterable[tuple[str, str]]) -> dict[tuple[str, str], list[str]]:
        """Return the old and new text, where they exist, of each (commit, path in that commit)."""
        names_by_file = {}
        for commit, path in files:
            if "\n" not in path:  # Git is asked for one name on each line.
                names_by_file[commit, path] = [f"{commit}^:{path}", f"{commit}:{path}"]
        if not names_by_file:
            return {}
        all_names = chain.from_iterable(names_by_file.values())
        texts = self._read({name: name for name in all_names})
        versions = {}
        for file, names in names_by_file.items():
            versions[file] = [texts[name] for name in names if name in texts]
        return versions

    def edits(self, commits: Sequence[str]) -> dict[str, dict[str, Edit]]:
        """Return each commit's edits by today's paths, unless a partial clone lacks its files."""
        known = self._edits_read
        unread = [commit for commit in commits if commit not in known]
        try:
            patches = self._diffs(unread, *_PATCH)
        except Refusal:  # One missing file fails the whole batch.
            patches = self._diffs(self._readable(unread), *_PATCH)
        for commit, patch in patches.items():
            known[commit] = {self.today(path): edit for path, edit in _edits(patch)}
        return {commit: dict(known[commit]) for commit in commits if commit in known}

    def _readable(self, commits: Sequence[str]) -> list[str]:
        """Return the commits for which the clone has both sides of every changed file."""
        with_parents = []
        for commit in commits:
            with_parents += [commit, commit + "^"]
        absent = self._absent(with_parents)
        raw_diffs = self._diffs(commits, "--raw")  # These have the ids of the files.
        return [
            commit
            for commit, raw in raw_diffs.items()
            if absent.isdisjoint(os.fsdecode(raw).split())
        ]

    def _diffs(self, commits: Sequence[str], *options: str) -> dict[str, bytes]:
        """Return each commit's diff, from one call to git."""
        # Each diff follows a line that has a NUL and the commit's id.
        command = ("diff-tree", "--stdin", "--always", "-r", "--format=%x00%H")
        output = self._repo.raw(*_SMALL_FILES, *command, *options, stdin=_lines(commits))
        diffs = {}
        for section in (b"\n" + output).split(b"\n\0")[1:]:
            commit, _, diff = section.partition(b"\n")
            diffs[commit.decode()] = diff
        return diffs


def _lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode(errors="surrogateescape")


def _edits(patch: bytes) -> Iterator[tuple[str, Edit]]:
    """Yield the path and the edit of each file whose lines a patch changes."""
    for section in patch.split(b"\ndiff --git ")[1:]:
        header, _, hunks = section.partition(b"\n@@")
        path = _path_in(header)
        if path is None:
            continue
        lines = hunks.decode(errors="replace").split("\n")
        added = [line[1:].strip() for line in lines if line.startswith("+")]
        removed = [line[1:].strip() for line in lines if line.startswith("-")]
        yield path, Edit(added, removed)


def _path_in(header: bytes) -> str | None:
    """Return the path from a header that ends in the lines `--- OLD` and `+++ NEW`."""
    last_lines = header.split(b"\n")[-2:]
    names = [line[len(b"--- ") :] for line in last_lines if line.startswith((b"--- ", b"+++ "))]
    if not names:
        return None
    is_deleted = names[-1] == b"/dev/null"
    return _unquoted(names[0] if is_deleted else names[-1])


def _unquoted(name: bytes) -> str:
    """Return a name from a diff's header, where git may add a tab or quote it as C does."""
    name = name.rstrip(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)
