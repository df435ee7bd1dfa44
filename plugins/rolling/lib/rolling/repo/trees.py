"""Reading and building git trees and commits, without touching the working tree or the index."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Optional

from rolling.repo.git import Repo

SUBMODULE = "160000"
_US = {"NAME": "Rolling Start", "EMAIL": "rolling-start@localhost"}


class Entry(NamedTuple):
    mode: str
    oid: str


class Change(NamedTuple):
    old: Entry | None
    new: Entry | None

    @property
    def submodule(self) -> bool:
        return any(side and side.mode == SUBMODULE for side in self)


Files = dict[str, Optional[Entry]]  # None says that the path is absent


def changes(repo: Repo, old: str, new: str) -> dict[str, Change]:
    return parse_raw(repo.fields("diff-tree", "-r", "-z", "--ignore-submodules=none", old, new))


def parse_raw(fields: list[str]) -> dict[str, Change]:
    found = {}
    for header, path in zip(fields[::2], fields[1::2]):
        old_mode, new_mode, old_oid, new_oid, _ = header[1:].split()
        found[path] = Change(
            Entry(old_mode, old_oid) if int(old_mode) else None,
            Entry(new_mode, new_oid) if int(new_mode) else None,
        )
    return found


def entries(repo: Repo, tree: str, paths: Iterable[str]) -> dict[str, Entry]:
    """The files at or under these paths."""
    wanted = list(paths)
    found = {}
    for line in repo.fields("ls-tree", "-r", "-z", tree, "--", *wanted) if wanted else ():
        header, path = line.split("\t", 1)
        mode, _, oid = header.split()
        found[path] = Entry(mode, oid)
    return found


def read(repo: Repo, entry: Entry | None) -> bytes:
    if entry is None or entry.mode == SUBMODULE:
        return b""
    return repo.raw("cat-file", "blob", entry.oid)


def store(repo: Repo, content: bytes, mode: str = "100644") -> Entry:
    return Entry(mode, repo.raw("hash-object", "-w", "--stdin", stdin=content).decode().strip())


def patch(repo: Repo, old: str, new: str, limit: int, *options: str) -> tuple[str, bool]:
    """A diff of at most `limit` bytes, and whether it was cut."""
    return repo.limited(limit, "diff-tree", "-r", "-p", "-M", "--no-ext-diff", old, new, *options)


def edited(repo: Repo, tree: str, files: Mapping[str, Entry | None]) -> str:
    """`tree` with these files put in or taken out."""
    if not files:
        return repo.git("rev-parse", tree + "^{tree}")
    with scratch(repo) as folder:
        index = index_at(folder / "index")
        repo.git("read-tree", tree, env=index)
        stage(repo, index, files)
        return repo.git("write-tree", "--missing-ok", env=index)


def stage(repo: Repo, index: Mapping[str, str], files: Mapping[str, Entry | None]) -> None:
    gone = [path for path, entry in files.items() if entry is None]
    lines = [f"{entry.mode} {entry.oid}\t{path}\0" for path, entry in files.items() if entry]
    if gone:
        repo.git("update-index", "--force-remove", "-z", "--stdin", stdin=nul(gone), env=index)
    if lines:
        repo.git("update-index", "-z", "--index-info", stdin="".join(lines), env=index)


def export(repo: Repo, files: Mapping[str, Entry | None], folder: Path) -> None:
    """Write files under `folder` as a checkout would: with their modes, line ends and filters."""
    present = {path: entry for path, entry in files.items() if entry}
    if present:
        with scratch(repo) as temporary:
            index = index_at(temporary / "index")
            stage(repo, index, present)
            repo.git("checkout-index", "-a", f"--prefix={folder}/", env=index)


def commit(repo: Repo, tree: str, parent: str, message: str, *, ours: bool) -> str:
    """A commit on no branch yet, by Rolling Start or by the person."""
    identity = {
        f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in _US.items()
    }
    return repo.git(
        *("commit-tree", "--no-gpg-sign", "-p", parent, tree),
        stdin=message,
        env=identity if ours else None,
    )


def has_identity(repo: Repo) -> bool:
    return all(
        repo.ask("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT")
        for role in ("AUTHOR", "COMMITTER")
    )


def index_at(file: Path) -> dict[str, str]:
    return {"GIT_INDEX_FILE": str(file)}


def copy_index(repo: Repo, file: Path) -> dict[str, str]:
    # The copy keeps its mtime: git uses that to know which entries it must not trust.
    if (repo.git_dir / "index").exists():
        shutil.copy2(repo.git_dir / "index", file)
    return index_at(file)


def nul(paths: Iterable[str]) -> str:
    return "".join(path + "\0" for path in paths)


@contextmanager
def scratch(repo: Repo) -> Iterator[Path]:
    """A folder in the git directory. Recovery clears those that a killed command left."""
    parent = repo.git_dir / "rolling" / "scratch"
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)
