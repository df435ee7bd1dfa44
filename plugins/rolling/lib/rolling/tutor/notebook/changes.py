"""Finds which of an entry's functions have changed, and the commits that changed them."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from rolling.git import log, trees
from rolling.git.lacking import MissingObjects
from rolling.learner.notebook import Note
from rolling.masking import mask
from rolling.recording.model import path_of, symbol_of
from rolling.records import Record
from rolling.tutor.notebook.versions import CodeVersion, SourceFile, is_inside

_MOST_COMMITS_READ = 100  # of one file


@dataclass(frozen=True)
class ChangingCommit(Record):
    id: str
    day: str
    subject: str


@dataclass(frozen=True)
class FunctionChange(Record):
    """A cited function that is no longer as it was."""

    function: str
    gone: bool  # whether it was removed from its file
    commits: list[ChangingCommit]  # the newest first
    uncommitted: bool  # the working tree has a version that no commit has


@dataclass(frozen=True)
class _FileEdit:
    commit: ChangingCommit
    old_blob: str
    new_blob: str


class ChangeFinder:
    """Compares entries with the learner's own code. Commits in `unnamed` are never reported."""

    def __init__(self, code: CodeVersion, unnamed: Collection[str]) -> None:
        self._repo = code.repo
        self._code = code
        self._unnamed = unnamed
        self._tip = code.commit or self._repo.commit_of("HEAD") or ""
        self._at = cache(self._version)
        self._known = cache(self._resolve)
        self._edits = cache(self._read_edits)
        self._blob = cache(self._read_blob)

    def of(self, note: Note) -> list[FunctionChange]:
        """Return what has changed of the functions that an entry cites."""
        changes = []
        for function, cited in note.cites.items():
            now = self._code.digest(function)
            if now == cited:
                continue
            since = self._known(note.commit)
            # During an exercise, uncommitted work is parked, which must not look like a change.
            if self._code.commit and since and now == self._at(since).digest(function):
                continue
            commits = self._commits(function, cited, since)
            named = [commit for commit in commits if commit.id not in self._unnamed]
            uncommitted = now != self._at(self._tip).digest(function)
            changes.append(FunctionChange(function, not now, named, uncommitted))
        return changes

    def _commits(self, function: str, cited: str, since: str) -> list[ChangingCommit]:
        """Return the commits that changed a function after it was the version that is cited."""
        path = path_of(function)
        commits: list[ChangingCommit] = []
        for edit in self._edits(path, since):
            try:
                old = self._blob(path, edit.old_blob).digest(symbol_of(function))
                new = self._blob(path, edit.new_blob).digest(symbol_of(function))
            except MissingObjects:
                break
            if new == cited:
                return commits
            if old != new:
                commits.append(edit.commit)
            if old == cited and not since:
                return commits
        # Without the entry's commit or its cited version, we cannot tell which commits came later.
        return commits if since else []

    def _version(self, commit: str) -> CodeVersion:
        return CodeVersion(self._repo, commit)

    def _resolve(self, commit: str) -> str:
        """Return an entry's commit if the clone has it, which it may not after an import."""
        if not re.fullmatch("[0-9a-f]+", commit):
            return ""
        return self._repo.commit_of(commit) or ""

    def _read_edits(self, path: str, since: str) -> list[_FileEdit]:
        if not self._tip or not is_inside(path):
            return []
        revisions = f"{since}..{self._tip}" if since else self._tip
        options = ("--raw", "--no-abbrev", "--no-renames", "--no-merges", "--topo-order")
        limits = (f"-n{_MOST_COMMITS_READ}", revisions, "--", path)
        edits = []
        for header, fields in log.commits(self._repo, *options, *limits, header="%H %cs %s"):
            if fields:
                commit, day, subject = header.split(" ", 2)
                _, _, old_blob, new_blob, _ = fields[0].split()
                edit = _FileEdit(ChangingCommit(commit, day, mask(subject)), old_blob, new_blob)
                edits.append(edit)
        return edits

    def _read_blob(self, path: str, blob: str) -> SourceFile:
        is_absent = not blob.strip("0")
        entry = None if is_absent else trees.Entry(trees.FILE, blob)
        return SourceFile(path, trees.text(self._repo, entry))
