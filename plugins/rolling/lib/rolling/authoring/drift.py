"""What has happened to the code since a map was written: moves, deletions and rewrites."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from rolling.errors import Refusal
from rolling.git.history import records
from rolling.git.repo import Repo
from rolling.maps.pointers import Locator, Pointer

# A lesson is stale once this share of the lines in its files has changed, and at least so many.
STALE_SHARE, STALE_LINES = 1 / 3, 20
_UNCOMMITTED = ""
_MAIN_LINE = ("--first-parent", "-m", "HEAD")
_LOG = ("log", "-z", "--no-renames", "--no-follow", "--format=%x00%H")


class Moves:
    """Where the files that are gone went. History is read only once something is missing."""

    def __init__(self, repo: Repo, files: list[str]) -> None:
        self.repo = repo
        self._files = set(files)
        self._renames: dict[str, dict[str, str]] = {}

    def knew(self, path: str) -> bool:
        return bool(self._gone.targets(Pointer(path)))

    def follow(self, path: str) -> str | None:
        """Today's whole path for a file or a directory, if it went to one place."""
        places = {self._follow_target(old) for old in self._gone.targets(Pointer(path))}
        place = places.pop() if len(places) == 1 else None
        return place if not place or path.endswith("/") else place.rstrip("/")

    @cached_property
    def _deleted_by(self) -> dict[str, str]:
        if not self.repo.commit_of("HEAD"):
            return {}
        found = {path: _UNCOMMITTED for path in self.repo.files() if path not in self._files}
        # Not merges: beside all of a branch's edits, a moved file no longer looks like itself.
        deletions = ("--no-merges", "--date-order", "--diff-filter=D", "--name-only", "HEAD", "--")
        for commit, names in _log(self.repo, *deletions):
            for path in names:
                if path not in self._files:
                    found.setdefault(path, commit)
        return found

    @cached_property
    def _gone(self) -> Locator:
        return Locator(self.repo.root, list(self._deleted_by))

    def _follow_target(self, old: str) -> str | None:
        if not old.endswith("/"):
            return self._follow_file(old)
        inside = self._gone.paths(Pointer(old))
        moved = [(file[len(old) - 1 :], self._follow_file(file)) for file in inside]
        homes = Counter(
            new[: -len(tail)] + "/" for tail, new in moved if new and new.endswith(tail)
        )
        survivors = sum(new is not None for _, new in moved)
        return next((home for home, count in homes.items() if 2 * count > survivors), None)

    def _follow_file(self, path: str) -> str | None:
        seen = set()
        while path in self._deleted_by and path not in seen:
            seen.add(path)
            path = self._renames_in(self._deleted_by[path]).get(path, path)
        return path if path in self._files else None

    def _renames_in(self, commit: str) -> dict[str, str]:
        if commit not in self._renames:
            verb, *sides = ("diff-tree", commit + "^", commit) if commit else ("diff-index", "HEAD")
            ask = (verb, "-z", "-r", "--name-status", "--diff-filter=R")
            try:
                found = self.repo.fields(*ask, "-M", *sides, "--")
            except Refusal:  # a partial clone lacks the contents, which only exact renames spare
                found = self.repo.fields(*ask, "-M100%", *sides, "--")
            self._renames[commit] = dict(zip(found[1::3], found[2::3]))
        return self._renames[commit]


def rewritten(
    repo: Repo, pointed: Mapping[Path, set[str]], release: str | None
) -> dict[Path, tuple[int, list[str]]]:
    """For each stale lesson's file, how many lines of its code changed, and in which files.

    Counted from the lesson's last commit or, for a map kept elsewhere, from its `release`.
    """
    if not any(pointed.values()) or not repo.commit_of("HEAD"):
        return {}
    line = repo.git("rev-list", "--first-parent", "HEAD", "--").split()
    age = {commit: at for at, commit in enumerate(line)}
    if release:
        since = len(repo.git("rev-list", "--first-parent", "HEAD", "^" + release, "--").split())
        edited = dict.fromkeys(pointed, since)
    else:
        edited = _last_edits(repo, list(pointed), age)
    if not any(edited.values()):
        return {}
    wanted = {path for lesson in edited for path in pointed[lesson]}
    changes = _changes(repo, line, max(edited.values()), wanted)
    found = {}
    for lesson, since in edited.items():
        counts = {
            p: sum(n for c, n in changes.get(p, []) if age[c] < since) for p in pointed[lesson]
        }
        total = sum(counts.values())
        if total >= STALE_LINES and total >= STALE_SHARE * _length(repo, pointed[lesson]):
            found[lesson] = total, sorted(filter(counts.get, counts), key=lambda p: (-counts[p], p))
    return found


def _last_edits(repo: Repo, lessons: list[Path], age: dict[str, int]) -> dict[Path, int]:
    """How many commits ago each lesson changed. One with edits in progress is left out."""
    folder = os.path.relpath(lessons[0].parent.resolve(), repo.root)
    if folder.split("/")[0] == "..":
        return {}
    last: dict[str, int] = {}
    for commit, names in _log(repo, "--name-only", *_MAIN_LINE, "--", folder):
        for name in names:
            last.setdefault(name, age[commit])
    for entry in repo.fields("status", "-z", "--porcelain", "--no-renames", "--", folder):
        last.pop(entry[3:], None)
    named = {lesson: f"{folder}/{lesson.name}" for lesson in lessons}
    return {lesson: last[name] for lesson, name in named.items() if name in last}


def _changes(
    repo: Repo, line: list[str], depth: int, wanted: set[str]
) -> dict[str, list[tuple[str, int]]]:
    """For each wanted file, the recent commits that changed it and by how many lines."""
    stop = ["^" + commit for commit in line[depth : depth + 1]]
    # Git tries every pathspec on every entry of a tree, so a long list is slower than none.
    limits = sorted(wanted) if len(wanted) <= 100 else []
    found: dict[str, list[tuple[str, int]]] = {}
    try:
        commits = _log(repo, "--numstat", "--no-textconv", "-w", *_MAIN_LINE, *stop, "--", *limits)
    except Refusal:  # a partial clone cannot count lines
        return {}
    for commit, rows in commits:
        for added, removed, path in (row.split("\t", 2) for row in rows):
            if path in wanted and added != "-":
                found.setdefault(path, []).append((commit, max(int(added), int(removed))))
    return found


def _length(repo: Repo, files: set[str]) -> int:
    on_disk = [repo.root / file for file in files if (repo.root / file).is_file()]
    return sum(file.read_bytes().count(b"\n") for file in on_disk)


def _log(repo: Repo, *args: str) -> list[tuple[str, list[str]]]:
    """Each commit, newest first, with git's rows for its files."""
    return list(records(repo.git(*_LOG, *args)))
