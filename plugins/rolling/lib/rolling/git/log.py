"""What git can say of particular commits and paths, without reading a whole `History`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from rolling.git.lacking import MissingObjects
from rolling.git.repo import Repo

_MAIN_LINE = ("--first-parent", "-m", "--no-renames", "HEAD")


def commits(repo: Repo, *options: str, header: str = "%H") -> Iterator[tuple[str, list[str]]]:
    """Yield each commit's header and the fields after it, newest first.

    In a clone that lacks old trees, the history ends where those begin, as in a shallow one.
    """
    command = ("log", "-z", "--no-follow", "--no-relative", f"--format=%x00{header}", "--stdin")
    buffered = {"GIT_FLUSH": "0"}  # or each commit wakes us
    try:
        log = repo.git(*command, *options, env=buffered)
    except MissingObjects:
        limits = "".join(f"^{commit}\n" for commit in _unreadable(repo))
        try:
            log = repo.git(*command, *options, stdin=limits, env=buffered)
        except MissingObjects:  # the options ask for the contents of files too
            return
    # Git prints the line break after a header even where `-w` then leaves nothing to follow it.
    for record in filter(None, re.split(r"\0\n?\0", f"\0{log}\0")):
        head, _, rest = record.strip("\0").partition("\0\n")
        yield head, rest.split("\0") if rest else []


def _unreadable(repo: Repo) -> list[str]:
    """Return the commits whose own tree, or a parent's, is not in the clone."""
    options = ("--objects", "--missing=print", "--filter=blob:none", "--no-object-names")
    objects = set(repo.git("rev-list", *options, "HEAD", "--").split())
    rows = [row.split() for row in repo.git("log", "--format=%T %H %P", "HEAD", "--").split("\n")]
    treeless = {commit for tree, commit, *_ in rows if "?" + tree in objects}
    return [commit for _, commit, *parents in rows if treeless.intersection([commit, *parents])]


def last_edits(repo: Repo, folder: str) -> dict[str, str]:
    """The commit of the main line that last changed each file in a folder, newest first."""
    found: dict[str, str] = {}
    for commit, paths in commits(repo, "--name-only", *_MAIN_LINE, "--", folder):
        found.update((path, commit) for path in paths if path not in found)
    return found


def lines_changed(repo: Repo, since: Sequence[str], paths: set[str]) -> dict[str, Counter[str]]:
    """How many lines of each file changed after each of these commits. The oldest comes last."""
    # Git tries every pathspec on every entry of a tree, so a long list is slower than none.
    limits = sorted(paths) if len(paths) <= 100 else []
    options = ("--numstat", "--no-textconv", "-w", "--sparse", *_MAIN_LINE, "^" + since[-1])
    total: Counter[str] = Counter()
    found = dict.fromkeys(since, total)
    for commit, rows in commits(repo, *options, "--", *limits):
        if commit in found:
            found[commit] = total.copy()
        for added, removed, path in (row.split("\t", 2) for row in rows):
            if path in paths and added != "-":
                total[path] += max(int(added), int(removed))
    return found


def first_to_say(repo: Repo, text: str, folder: str) -> str | None:
    """The commit that first put this text into a file in the folder."""
    found = repo.ask(
        "log", "--format=%H", "--no-follow", "--no-textconv", f"-S{text}", "--", folder
    )
    return found.split()[-1] if found else None


def brought_by(repo: Repo, commit: str) -> set[str]:
    """The commit itself and, for a merge, those of its branch."""
    return set((repo.ask("rev-list", "--end-of-options", f"{commit}^..{commit}") or "").split())


def merged(repo: Repo, revisions: Collection[str]) -> dict[str, bool]:
    """For each revision that names one commit, whether that is in HEAD's history."""
    if not revisions:
        return {}
    asked = "".join(f"{revision}^{{commit}}\n" for revision in revisions)
    answers = repo.git("cat-file", "--batch-check=%(objectname)", stdin=asked).split("\n")
    known = {name: answer for name, answer in zip(revisions, answers) if " " not in answer}
    walk = "\n".join([*known.values(), f"^{repo.head()}\n"])
    elsewhere = set(repo.git("rev-list", "--stdin", stdin=walk).split())
    return {name: commit not in elsewhere for name, commit in known.items()}


def first_parents(repo: Repo, commit: str, most: int) -> list[str]:
    """The commit, and then those under it."""
    return repo.git("rev-list", "--first-parent", f"-n{most}", commit, "--").split()


def day_of(repo: Repo, commit: str) -> str:
    return next(commits(repo, "-1", commit, "--", header="%cs"))[0]


def last_tag(repo: Repo) -> str | None:
    return repo.ask("describe", "--tags", "--abbrev=0")


def uncommitted(repo: Repo, folder: str) -> set[str]:
    """The files in a folder that no commit holds as they are, even ignored ones."""
    options = ("-z", "--porcelain", "--no-renames", "--ignored", "-uall")
    return {entry[3:] for entry in repo.fields("status", *options, "--", folder)}


def working_files(repo: Repo) -> set[str]:
    """The files on disk that git tracks, or would."""
    return set(repo.unignored_files()) - set(repo.fields("ls-files", "-z", "--deleted"))
