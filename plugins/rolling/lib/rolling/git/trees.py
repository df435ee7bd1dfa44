"""Reading and building git trees and commits, without touching the working tree or the index."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Optional

from rolling.git.repo import Repo
from rolling.paths import folders_above
from rolling.system import disk

LINK, SUBMODULE = "120000", "160000"
_MOST_NAMED = 500  # paths on one command line; past that, the whole tree is listed
_US = {"NAME": "Rolling Start", "EMAIL": "rolling-start@localhost"}


class Conflict(Exception):
    """Two changes to one file do not go together."""


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_regular(self) -> bool:
        return self.mode not in (LINK, SUBMODULE)


class Change(NamedTuple):
    old: Entry | None
    new: Entry | None

    @property
    def submodule(self) -> bool:
        return any(side and side.mode == SUBMODULE for side in self)


Files = dict[str, Optional[Entry]]  # None says that the path is absent


def changes(repo: Repo, old: str, new: str) -> dict[str, Change]:
    compare = ("diff-tree", "-r", "-z", "--ignore-submodules=none", old, new)
    return _parse_raw(repo.fields(*compare, env=_no_index(repo)))


def _no_index(repo: Repo) -> dict[str, str]:
    """`diff-tree` reads the whole index, though it has no use for it unless it shows lines."""
    return index_at(repo.git_dir / "rolling" / "no-index")


def against_index(repo: Repo, commit: str, index: Mapping[str, str]) -> dict[str, Change]:
    compare = ("diff-index", "--cached", "-z", "--ignore-submodules=none", commit)
    return _parse_raw(repo.fields(*compare, env=index))


def _parse_raw(fields: list[str]) -> dict[str, Change]:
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
    rows = (line.split("\t", 1) for line in _listed(repo, paths, "ls-tree", "-r", "-z", tree))
    return {path: Entry(*header.split()[::2]) for header, path in rows}


def _listed(repo: Repo, paths: Iterable[str], *command: str) -> list[str]:
    """The lines for these paths, each of which ends in a tab and its own."""
    wanted = set(paths)
    if len(wanted) <= _MOST_NAMED:
        return repo.fields(*command, "--", *sorted(wanted)) if wanted else []
    rows = ((line, line.split("\t", 1)[1]) for line in repo.fields(*command))
    return [line for line, path in rows if path in wanted or wanted & {*folders_above(path)}]


def in_index(repo: Repo, index: Mapping[str, str] | None = None) -> dict[str, Entry]:
    rows = (line.split("\t", 1) for line in repo.fields("ls-files", "--stage", "-z", env=index))
    return {path: Entry(*header.split()[:2]) for header, path in rows}


def as_added(repo: Repo, paths: list[str]) -> Files:
    """What `git add` would make of these files, found in an index that has little else.

    Writing a large clone's whole index is slow. Git needs only a file's own entry, for its mode and
    line ends, and the attributes above it, which a sparse checkout may have in the index alone.
    """
    if not paths:
        return {}
    above = {each for path in paths for each in folders_above(path)}.difference(paths)
    needed = [*paths, ".gitattributes", *(f"{folder}/.gitattributes" for folder in above)]
    with scratch(repo) as folder:
        index = index_at(folder / "index")
        known = nul(_listed(repo, needed, "ls-files", "--stage", "-z"))
        repo.git("update-index", "-z", "--index-info", stdin=known, env=index)
        add = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        repo.git(*add, stdin=nul(paths), env=index)
        added = in_index(repo, index)
    return {path: added.get(path) for path in paths}


def read(repo: Repo, entry: Entry | None) -> bytes:
    if entry is None or entry.mode == SUBMODULE:
        return b""
    return repo.raw("cat-file", "blob", entry.oid)


def text(repo: Repo, entry: Entry | None) -> str:
    return read(repo, entry).decode(errors="replace")


def store(repo: Repo, content: bytes, mode: str = "100644") -> Entry:
    return Entry(mode, repo.raw("hash-object", "-w", "--stdin", stdin=content).decode().strip())


def exact_text(repo: Repo, entry: Entry | None) -> str:
    """To be edited and given to `store_text`, which keeps every byte that is not UTF-8."""
    return read(repo, entry).decode(errors="surrogateescape")


def store_text(repo: Repo, text: str, like: Entry) -> Entry:
    return store(repo, text.encode(errors="surrogateescape"), like.mode)


def mode_of(file: Path) -> str:
    return "100755" if file.stat().st_mode & 0o100 else "100644"


def patch(
    repo: Repo, old: str, new: str, limit: int, paths: Iterable[str] = (), context: int = 3
) -> tuple[str, bool]:
    """A diff of at most `limit` bytes, and whether it was cut."""
    options = ("-r", "-M", "--no-ext-diff", f"-U{context}")
    output, cut = repo.limited(limit, "diff-tree", *options, old, new, "--", *paths)
    return output.decode(errors="replace"), cut


def patches(repo: Repo, old: str, new: str, limit: int, paths: list[str]) -> dict[str, list[str]]:
    """For each path, its header and then its hunks. A path that was renamed has an empty header.

    Those that lie past `limit` bytes are left out.
    """
    options = ("-r", "-M", "--no-ext-diff", "-z", "--patch-with-raw", old, new, "--", *paths)
    room = sum(len(os.fsencode(path)) + 160 for path in paths)  # for the list that comes first
    raw, _, text = repo.limited(limit + room, "diff-tree", *options)[0].partition(b"\0\0")
    listed, found = iter(os.fsdecode(raw).split("\0") if text else ()), {}
    sections = iter(re.split(r"(?m)^(?=diff --git )", text.decode(errors="replace"))[1:])
    for status in (header.split()[-1] for header in listed):
        if status.startswith("R"):
            found[next(listed)] = [""]
        # A change between a file and a link is a deletion and an addition.
        path, own = next(listed), "".join(islice(sections, 2 if status == "T" else 1))
        found |= {path: re.split(r"(?m)^(?=@@ )", own)} if own else {}
    return found


def hunks(repo: Repo, old: str, new: str, path: str) -> Iterator[range]:
    """The numbers of the lines that each edit leaves in the new file, or of the line above it."""
    headers = r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))? "
    for start, count in re.findall(headers, patch(repo, old, new, 200_000, [path], context=0)[0]):
        yield range(int(start), int(start) + max(1, int(count or 1)))


def merged(repo: Repo, *texts: bytes) -> bytes | None:
    """The first text, changed as the second is to the third. None if that conflicts."""
    with scratch(repo) as folder:
        sides = [folder / name for name in ("ours", "base", "theirs")]
        for file, content in zip(sides, texts):
            file.write_bytes(content)
        clean = repo.ask("merge-file", "-q", *map(str, sides)) is not None
        return sides[0].read_bytes() if clean else None


def are_whole(repo: Repo, tree: str, files: Iterable[Entry | None]) -> bool:
    """Whether git has all of a tree, and these files."""
    blobs = {entry.oid for entry in files if entry and entry.mode != SUBMODULE}
    return repo.ask("rev-list", "--objects", "--quiet", tree, *blobs, "^HEAD^{tree}") is not None


def edited(repo: Repo, tree: str, files: Mapping[str, Entry | None]) -> str:
    """`tree` with these files put in or taken out. Only the folders above them are rebuilt."""
    if not files:
        return repo.tree_of(tree)
    # Each folder's names, with their mode, type and id.
    folders: dict[str, dict[str, str]] = {"": {}}
    folders.update({folder: {} for path in files for folder in folders_above(path)})
    few = len(folders) <= _MOST_NAMED
    wanted = (tree, "--", *(f"./{name}/" for name in folders)) if few else ("-r", "-t", tree)
    for line in repo.fields("ls-tree", "-z", *wanted):
        header, path = line.split("\t", 1)
        folder, _, name = path.rpartition("/")
        if folder in folders and not (path in folders and " tree " in header):
            folders[folder][name] = header
    for path, entry in files.items():
        folder, _, name = path.rpartition("/")
        if entry:
            kind = "commit" if entry.mode == SUBMODULE else "blob"
            folders[folder][name] = f"{entry.mode} {kind} {entry.oid}"
        elif " tree " not in folders[folder].get(name, " tree "):
            del folders[folder][name]
    for depth in range(max(path.count("/") for path in files), 0, -1):
        level = [
            path
            for path, names in folders.items()
            if names and path and path.count("/") == depth - 1 and not files.get(path)
        ]
        for path, oid in zip(level, _make_trees(repo, [folders[path] for path in level])):
            folder, _, name = path.rpartition("/")
            folders[folder][name] = f"040000 tree {oid}"
    return _make_trees(repo, [folders[""]])[0]


def bundle(repo: Repo, entries: Iterable[Entry]) -> str:
    """A tree of these files under made-up names, for a ref to hold."""
    blobs = {entry.oid: f"100644 blob {entry.oid}" for entry in entries if entry.mode != SUBMODULE}
    return _make_trees(repo, [blobs])[0]


def _make_trees(repo: Repo, listings: list[dict[str, str]]) -> list[str]:
    each = (nul(f"{header}\t{name}" for name, header in names.items()) for names in listings)
    return repo.git("mktree", "-z", "--missing", "--batch", stdin=nul(each)).split()


def of_files(repo: Repo, files: Files) -> str:
    return edited(repo, _make_trees(repo, [{}])[0], files)


def stage(repo: Repo, index: Mapping[str, str], files: Mapping[str, Entry | None]) -> None:
    gone = [path for path, entry in files.items() if entry is None]
    lines = [f"{entry.mode} {entry.oid}\t{path}\0" for path, entry in files.items() if entry]
    if gone:
        repo.git("update-index", "--force-remove", "-z", "--stdin", stdin=nul(gone), env=index)
    if lines:
        repo.git("update-index", "-z", "--index-info", stdin="".join(lines), env=index)


def intend(repo: Repo, index: Mapping[str, str], paths: list[str]) -> None:
    if paths:
        add = ("add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul")
        repo.git(*add, stdin=nul(paths), env=index)


def as_on_disk(repo: Repo, path: str) -> Entry | None:
    """A file's very bytes, with no filter and no change of line ends."""
    file = repo.root / path
    if not disk.is_file(repo.root, path):
        return None
    if file.is_symlink():
        return store(repo, os.fsencode(os.readlink(file)), LINK)
    return Entry(mode_of(file), repo.git("hash-object", "-w", "--no-filters", "--", path))


def three_way(
    repo: Repo, ours: Entry | None, base: Entry | None, theirs: Entry | None
) -> Entry | None:
    """`ours`, changed as `base` is to `theirs`. Raises `Conflict`."""
    if base in (ours, theirs) or ours == theirs:
        return theirs if ours == base else ours
    if not (ours and base and theirs) or not (ours.is_regular and theirs.is_regular):
        raise Conflict
    if (content := merged(repo, *(read(repo, side) for side in (ours, base, theirs)))) is None:
        raise Conflict
    return store(repo, content, theirs.mode if ours.mode == base.mode else ours.mode)


def export(repo: Repo, files: Mapping[str, Entry | None], folder: Path) -> None:
    """Write files under `folder` as a checkout would: with their modes, line ends and filters."""
    present = {path: entry for path, entry in files.items() if entry}
    if present:
        with scratch(repo) as temporary:
            index = index_at(temporary / "index")
            stage(repo, index, present)
            repo.git("checkout-index", "-a", f"--prefix={folder}/", env=index)


def commit(repo: Repo, tree: str, parent: str | None, message: str, *more: str, ours: bool) -> str:
    """A commit on no branch yet, by Rolling Start or by the person. `more` are parents too."""
    parents = (word for one in (parent, *more) if one for word in ("-p", one))
    identity = {
        f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in _US.items()
    }
    return repo.git(
        *("commit-tree", "--no-gpg-sign", *parents, tree),
        stdin=message,
        env=identity if ours else None,
    )


def any_is_ours(repo: Repo, commit: str, since: str | None) -> bool:
    """Whether Rolling Start is the author of it, or of one under it."""
    limits = ("-n1", "-F", f"--author=<{_US['EMAIL']}>", commit, *[f"^{since}"] * bool(since))
    return bool(repo.ask("rev-list", *limits, "--"))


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
