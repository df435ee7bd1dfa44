"""Where files went: as git finds it, or else as their names suggest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container
from posixpath import splitext

from rolling.errors import Refusal
from rolling.git import log
from rolling.git.repo import Repo


def between(repo: Repo, old: str, new: str) -> dict[str, str]:
    """Each path of the commit `old` that has another name in `new`, and that name."""
    return _compared(repo, "diff-tree", old, new)


def read(fields: list[str], name: Callable[[str], str]) -> tuple[list[str], dict[str, str]]:
    """From `--name-status`: the paths that git did not take for renames, and where files went.

    A deleted file also went to an added one with the same `name`, in the most alike folder.
    """
    statuses, moved = {}, {}
    added: dict[str, list[str]] = {}
    rest = iter(fields)
    for status, path in zip(rest, rest):
        if status[0] == "R":
            moved[path] = next(rest)
        else:
            statuses[path] = status
        if status == "A":
            added.setdefault(name(path), []).append(path)
    for old, status in statuses.items():
        if status == "D" and 0 < len(alike := added.get(name(old), [])) < 50:
            folders = set(old.split("/"))
            moved[old] = max(alike, key=lambda new: len(folders.intersection(new.split("/"))))
    return list(statuses), moved


def follow(path: str, files: Container[str], step: Callable[[str], str | None]) -> str | None:
    """Which of `files` a path became, one move after another."""
    seen = set()
    while path not in files:
        if path in seen:
            return None
        seen.add(path)
        path = step(path) or path
    return path


class Gone:
    """The files that history had and that are not among today's `files`."""

    def __init__(self, repo: Repo, files: set[str]) -> None:
        self._repo, self._files = repo, files
        self._moves: dict[str, dict[str, str]] = {}
        self.deleted_by: dict[str, str] = {}  # a commit, or nothing if it is not committed yet
        if repo.commit_of("HEAD"):
            self.deleted_by = dict.fromkeys(set(repo.files()) - files, "")
            # Not merges: beside all of a branch's edits, a moved file no longer looks like itself.
            options = ("--no-merges", "--no-renames", "--date-order", "--diff-filter=D")
            for commit, paths in log.commits(repo, *options, "--name-only", "HEAD", "--"):
                for path in set(paths) - files:
                    self.deleted_by.setdefault(path, commit)

    def today(self, old: str) -> str | None:
        """Where a file is now. A folder ends in a slash, and is where most of its files went."""
        if not old.endswith("/"):
            return follow(old, self._files, self._step)
        inside = (path for path in self.deleted_by if path.startswith(old))
        moved = {path[len(old) - 1 :]: new for path in inside if (new := self.today(path))}
        homes = Counter(new[: -len(tail)] for tail, new in moved.items() if new.endswith(tail))
        return next((home + "/" for home, count in homes.items() if 2 * count > len(moved)), None)

    def _step(self, path: str) -> str | None:
        """Comparing contents is dear, so a commit is read only once one of its files is wanted."""
        commit = self.deleted_by.get(path, "")
        if commit not in self._moves:
            sides = ("diff-tree", commit + "^", commit) if commit else ("diff-index", "HEAD")
            self._moves[commit] = _compared(self._repo, *sides)
        return self._moves[commit].get(path)


def _compared(repo: Repo, *sides: str) -> dict[str, str]:
    command = (*sides, "-r", "-z", "-l5000", "--name-status")
    try:
        fields = repo.fields(*command, "-M40%", "--")
    except Refusal:  # a partial clone lacks the contents, which only exact renames spare
        fields = repo.fields(*command, "-M100%", "--")
    # A file put into another language, as from .rst to .md, keeps its name and few of its lines.
    return read(fields, lambda path: splitext(path)[0])[1]
