"""Finds renamed files, using git's rename detection and then similar names as a fallback."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container
from posixpath import splitext

from rolling.errors import Refusal
from rolling.git import log
from rolling.git.repo import Repo

_TOO_COMMON = 50  # with this many added files of one name, we do not guess among them


def between(repo: Repo, old: str, new: str) -> dict[str, str]:
    """Return each path of the commit `old` that has another name in `new`, with that name."""
    return _compared(repo, "diff-tree", old, new)


def read(fields: list[str], name: Callable[[str], str]) -> tuple[list[str], dict[str, str]]:
    """Parse `--name-status` output. Return the paths that were not renamed, and the renames.

    A deleted file also counts as renamed to an added file for which `name` gives the same result.
    The one in the most similar folder is chosen.
    """
    statuses = {}
    moved = {}
    added_by_name: dict[str, list[str]] = {}
    # The fields are a status and a path in turn, except that a rename has a second path.
    remaining = iter(fields)
    for status, path in zip(remaining, remaining):
        if status.startswith("R"):
            moved[path] = next(remaining)
        else:
            statuses[path] = status
        if status == "A":
            added_by_name.setdefault(name(path), []).append(path)

    deleted = [path for path, status in statuses.items() if status == "D"]
    for path in deleted:
        namesakes = added_by_name.get(name(path), [])
        if 0 < len(namesakes) < _TOO_COMMON:
            moved[path] = _most_alike(path, namesakes)
    return list(statuses), moved


def _most_alike(path: str, candidates: list[str]) -> str:
    """Return the candidate that shares the most folder and file names with a path."""
    parts = set(path.split("/"))
    return max(candidates, key=lambda candidate: len(parts.intersection(candidate.split("/"))))


def follow(path: str, files: Container[str], step: Callable[[str], str | None]) -> str | None:
    """Return which of `files` a path became, if any. `step` gives a path's next name."""
    seen = set()
    while path not in files:
        if path in seen:
            return None
        seen.add(path)
        path = step(path) or path
    return path


class Gone:
    """Finds what became of files that are in history but not among today's `files`."""

    def __init__(self, repo: Repo, files: set[str]) -> None:
        self._repo = repo
        self._files = files
        self._moves: dict[str, dict[str, str]] = {}
        self.deleted_by: dict[str, str] = {}  # by path, the deleting commit, or "" if uncommitted
        if repo.commit_of("HEAD"):
            self.deleted_by = dict.fromkeys(set(repo.files()) - files, "")
            # Skip merges: their diffs include a whole branch's edits, which defeats rename
            # detection.
            options = ("--no-merges", "--no-renames", "--date-order", "--diff-filter=D")
            for commit, paths in log.commits(repo, *options, "--name-only", "HEAD", "--"):
                for path in set(paths) - files:
                    self.deleted_by.setdefault(path, commit)

    def today(self, old: str) -> str | None:
        """Return where a file is now, or a folder if `old` ends in a slash."""
        if old.endswith("/"):
            return self._folder_today(old)
        return follow(old, self._files, self._step)

    def _folder_today(self, old: str) -> str | None:
        """Return the folder that more than half of a folder's surviving files went to."""
        survivors = 0
        destinations: Counter[str] = Counter()
        for path in self.deleted_by:
            new = self.today(path) if path.startswith(old) else None
            if not new:
                continue
            survivors += 1
            path_inside = "/" + path.removeprefix(old)
            if new.endswith(path_inside):
                destinations[new.removesuffix(path_inside)] += 1
        for folder, count in destinations.items():
            if count > survivors / 2:
                return folder + "/"
        return None

    def _step(self, path: str) -> str | None:
        """Return where a path went when it was deleted.

        Comparing contents is slow, so a commit is read only once one of its files is wanted.
        """
        commit = self.deleted_by.get(path, "")
        if commit not in self._moves:
            sides = ("diff-tree", commit + "^", commit) if commit else ("diff-index", "HEAD")
            self._moves[commit] = _compared(self._repo, *sides)
        return self._moves[commit].get(path)


def _compared(repo: Repo, *sides: str) -> dict[str, str]:
    """Return the renames that a git diff command finds."""
    command = (*sides, "-r", "-z", "-l5000", "--name-status")
    try:
        fields = repo.fields(*command, "-M40%", "--")
    except Refusal:  # A partial clone lacks the contents, and only exact renames need none.
        fields = repo.fields(*command, "-M100%", "--")
    # A file converted to another format, as from .rst to .md, keeps its stem but few of its lines.
    _, moved = read(fields, name=lambda path: splitext(path)[0])
    return moved
