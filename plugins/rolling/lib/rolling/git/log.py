"""What git can say of particular commits and paths, without reading a whole `History`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from rolling.git.lacking import MissingObjects
from rolling.git.repo import Repo

_MAIN_LINE = ("--first-parent", "-m", "--no-renames", "HEAD")
# Git tries every pathspec on every entry of a tree, so a longer list is slower than none.
_MOST_PATHSPECS = 100


def commits(repo: Repo, *options: str, header: str = "%H") -> Iterator[tuple[str, list[str]]]:
    """Yield each commit's header and the fields after it, newest first.

    In a clone that lacks old trees, the history ends where those begin, as in a shallow one.
    """
    command = ("log", "-z", "--no-follow", "--no-relative", f"--format=%x00{header}", "--stdin")
    buffered = {"GIT_FLUSH": "0"}  # Otherwise git flushes its output after each commit.
    try:
        log = repo.git(*command, *options, env=buffered)
    except MissingObjects:
        limits = "".join(f"^{commit}\n" for commit in _unreadable(repo))
        try:
            log = repo.git(*command, *options, stdin=limits, env=buffered)
        except MissingObjects:  # Some of the options need file contents, which the clone lacks.
            return
    # Git prints the line break after a header even where `-w` then leaves nothing to follow it.
    for record in filter(None, re.split(r"\0\n?\0", f"\0{log}\0")):
        commit_header, _, rest = record.strip("\0").partition("\0\n")
        fields = rest.split("\0") if rest else []
        yield commit_header, fields


def _unreadable(repo: Repo) -> list[str]:
    """Return the commits whose own tree, or a parent's, is not in the clone."""
    options = ("--objects", "--missing=print", "--filter=blob:none", "--no-object-names")
    objects = set(repo.git("rev-list", *options, "HEAD", "--").split())
    rows = [row.split() for row in repo.git("log", "--format=%T %H %P", "HEAD", "--").split("\n")]
    treeless = {commit for tree, commit, *_ in rows if "?" + tree in objects}
    return [commit for _, commit, *parents in rows if treeless.intersection([commit, *parents])]


def last_edits(repo: Repo, folder: str) -> dict[str, str]:
    """Return the commit of the main line that last changed each file in a folder, newest first."""
    commit_by_path: dict[str, str] = {}
    for commit, paths in commits(repo, "--name-only", *_MAIN_LINE, "--", folder):
        for path in paths:
            commit_by_path.setdefault(path, commit)
    return commit_by_path


def added_files(repo: Repo, ids: Sequence[str]) -> dict[str, list[str]]:
    """Return the files that each of these commits added. One that added none is left out."""
    if not ids:
        return {}
    return dict(commits(repo, "--name-only", "--diff-filter=A", "-M100%", "--no-walk", *ids, "--"))


def lines_changed(repo: Repo, since: Sequence[str], paths: set[str]) -> dict[str, Counter[str]]:
    """Count the lines changed in each file since each commit. `since` must be newest first."""
    pathspecs = sorted(paths) if len(paths) <= _MOST_PATHSPECS else []
    options = ("--numstat", "--no-textconv", "-w", "--sparse", *_MAIN_LINE, "^" + since[-1])
    total: Counter[str] = Counter()
    # All entries share one running total, until the log reaches their commit and it is copied.
    changed_after = dict.fromkeys(since, total)
    for commit, rows in commits(repo, *options, "--", *pathspecs):
        if commit in changed_after:
            changed_after[commit] = total.copy()
        for row in rows:
            added, removed, path = row.split("\t", 2)
            is_binary = added == "-"
            if path in paths and not is_binary:
                total[path] += max(int(added), int(removed))
    return changed_after


def first_to_say(repo: Repo, text: str, folder: str) -> str | None:
    """Return the commit that first put this text into a file in the folder."""
    options = ("--format=%H", "--no-follow", "--no-textconv", f"-S{text}")
    newest_first = repo.ask("log", *options, "--", folder)
    return newest_first.split()[-1] if newest_first else None


def brought_by(repo: Repo, commit: str) -> set[str]:
    """Return the commit itself and, for a merge, the commits of its branch."""
    ids = repo.ask("rev-list", "--end-of-options", f"{commit}^..{commit}") or ""
    return set(ids.split())


def merged(repo: Repo, revisions: Collection[str]) -> dict[str, bool]:
    """Say, for each revision that names one commit, whether that is in HEAD's history."""
    if not revisions:
        return {}
    asked = "".join(f"{revision}^{{commit}}\n" for revision in revisions)
    answers = repo.git("cat-file", "--batch-check=%(objectname)", stdin=asked).split("\n")
    # Git answers with an id, or else with words such as `NAME missing`.
    known = {name: answer for name, answer in zip(revisions, answers) if " " not in answer}
    walk = "\n".join([*known.values(), f"^{repo.head()}\n"])
    elsewhere = set(repo.git("rev-list", "--stdin", stdin=walk).split())
    return {name: commit not in elsewhere for name, commit in known.items()}


def first_parents(repo: Repo, commit: str, most: int) -> list[str]:
    """Return the commit and then its line of first parents, `most` commits in all."""
    return repo.git("rev-list", "--first-parent", f"-n{most}", commit, "--").split()


def day_of(repo: Repo, commit: str) -> str:
    """Return the day on which a commit was made, as YYYY-MM-DD."""
    day, _ = next(commits(repo, "-1", commit, "--", header="%cs"))
    return day


def last_tag(repo: Repo) -> str | None:
    return repo.ask("describe", "--tags", "--abbrev=0")


def uncommitted(repo: Repo, folder: str) -> set[str]:
    """Return the files in a folder that no commit holds as they are, even ignored ones."""
    options = ("-z", "--porcelain", "--no-renames", "--ignored", "-uall")
    lines = repo.fields("status", *options, "--", folder)
    return {line[len("XY ") :] for line in lines}  # Two letters of status come before each path.


def working_files(repo: Repo) -> set[str]:
    """Return the files on disk that git tracks, or would."""
    return set(repo.unignored_files()) - set(repo.fields("ls-files", "-z", "--deleted"))
