"""Reading and building git trees, without touching the working tree or git's own index.

An `index` argument is the environment that points git at an index file, as `index_at` gives it.
"""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Optional

from rolling.git.commits import any_is_ours as any_is_ours
from rolling.git.commits import commit as commit
from rolling.git.commits import has_identity as has_identity
from rolling.git.diffs import hunks as hunks
from rolling.git.diffs import patch as patch
from rolling.git.diffs import patches as patches
from rolling.git.repo import Repo
from rolling.paths import folders_above, folders_above_any
from rolling.system import disk

# These are git's modes for an entry.
FILE = "100644"
EXECUTABLE = "100755"
LINK = "120000"
SUBMODULE = "160000"
_ABSENT = "000000"

_MOST_NAMED = 500  # paths on one command line; past that, the whole tree is listed


class Conflict(Exception):
    """Two changes to one file cannot be merged."""


class Entry(NamedTuple):
    """A file, a link or a submodule, as a tree or an index lists it."""

    mode: str
    oid: str

    @property
    def is_regular(self) -> bool:
        return self.mode not in (LINK, SUBMODULE)

    @property
    def is_submodule(self) -> bool:
        return self.mode == SUBMODULE


class Change(NamedTuple):
    """One path's entry before and after. None says that the path is absent."""

    old: Entry | None
    new: Entry | None

    @property
    def submodule(self) -> bool:
        """Say whether either side is a submodule."""
        return any(side and side.is_submodule for side in self)

    def without_submodules(self) -> Change:
        """Return the change with a submodule on either side counted as absent."""
        old = None if self.old and self.old.is_submodule else self.old
        new = None if self.new and self.new.is_submodule else self.new
        return Change(old, new)


Files = dict[str, Optional[Entry]]  # None says that the path is absent
# A folder's names, each with the header that `ls-tree` prints for it: "MODE TYPE ID".
_Listing = dict[str, str]


def changes(repo: Repo, old: str, new: str) -> dict[str, Change]:
    """Return each path that differs between two trees."""
    # `diff-tree` reads the whole index, though it has no use for it unless it shows lines.
    no_index = index_at(repo.git_dir / "rolling" / "no-index")
    compare = ("diff-tree", "-r", "-z", "--ignore-submodules=none", old, new)
    return _parse_raw(repo.fields(*compare, env=no_index))


def against_index(repo: Repo, commit: str, index: Mapping[str, str]) -> dict[str, Change]:
    """Return each path that differs from a commit to an index. An empty `index` is git's own."""
    compare = ("diff-index", "--cached", "-z", "--ignore-submodules=none", commit)
    return _parse_raw(repo.fields(*compare, env=index))


def _parse_raw(fields: list[str]) -> dict[str, Change]:
    """Read a raw diff, whose fields are in turn `:MODE MODE ID ID STATUS` and a path."""
    by_path = {}
    for header, path in zip(fields[::2], fields[1::2]):
        old_mode, new_mode, old_oid, new_oid, _ = header[1:].split()
        old = None if old_mode == _ABSENT else Entry(old_mode, old_oid)
        new = None if new_mode == _ABSENT else Entry(new_mode, new_oid)
        by_path[path] = Change(old, new)
    return by_path


def entries(repo: Repo, tree: str, paths: Iterable[str]) -> dict[str, Entry]:
    """Return the tree's files at or under these paths."""
    by_path = {}
    for line in _lines_for(repo, paths, "ls-tree", "-r", "-z", tree):
        header, path = line.split("\t", 1)
        mode, _, oid = header.split()
        by_path[path] = Entry(mode, oid)
    return by_path


def _lines_for(repo: Repo, paths: Iterable[str], *command: str) -> list[str]:
    """Run a command that prints `HEADER<tab>PATH`, and return its lines at or under these paths."""
    wanted = set(paths)
    if not wanted:
        return []
    if len(wanted) <= _MOST_NAMED:
        return repo.fields(*command, "--", *sorted(wanted))
    lines = []
    for line in repo.fields(*command):
        _, path = line.split("\t", 1)
        if path in wanted or not wanted.isdisjoint(folders_above(path)):
            lines.append(line)
    return lines


def in_index(repo: Repo, index: Mapping[str, str] | None = None) -> dict[str, Entry]:
    """Return the files in an index, which by default is git's own."""
    by_path = {}
    for line in repo.fields("ls-files", "--stage", "-z", env=index):
        header, path = line.split("\t", 1)
        mode, oid, _ = header.split()
        by_path[path] = Entry(mode, oid)
    return by_path


def as_added(repo: Repo, paths: list[str]) -> Files:
    """Return what `git add` would make of these files, using an index that has little else.

    Writing a large clone's whole index is slow. Git needs only a file's own entry, for its mode and
    line ends, and the attributes above it, which a sparse checkout may have in the index alone.
    """
    if not paths:
        return {}
    above = set(folders_above_any(paths)).difference(paths)
    needed = [*paths, ".gitattributes", *(f"{folder}/.gitattributes" for folder in above)]
    with scratch(repo) as folder:
        index = index_at(folder / "index")
        known = _nul_terminated(_lines_for(repo, needed, "ls-files", "--stage", "-z"))
        repo.git("update-index", "-z", "--index-info", stdin=known, env=index)
        add = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        repo.git(*add, stdin=_nul_terminated(paths), env=index)
        added = in_index(repo, index)
    return {path: added.get(path) for path in paths}


def read(repo: Repo, entry: Entry | None) -> bytes:
    """Return a file's bytes. An absent file and a submodule have none."""
    if entry is None or entry.is_submodule:
        return b""
    return repo.raw("cat-file", "blob", entry.oid)


def text(repo: Repo, entry: Entry | None) -> str:
    """Return a file's text for reading, with U+FFFD for any byte that is not UTF-8."""
    return read(repo, entry).decode(errors="replace")


def store(repo: Repo, content: bytes, mode: str = FILE) -> Entry:
    """Put these bytes into git as a blob."""
    oid = repo.raw("hash-object", "-w", "--stdin", stdin=content).decode().strip()
    return Entry(mode, oid)


def exact_text(repo: Repo, entry: Entry | None) -> str:
    """Return a file's text for editing, so that `store_text` keeps bytes that are not UTF-8."""
    return read(repo, entry).decode(errors="surrogateescape")


def store_text(repo: Repo, text: str, like: Entry) -> Entry:
    """Put text from `exact_text` into git, with the mode of the entry `like`."""
    return store(repo, text.encode(errors="surrogateescape"), like.mode)


def mode_of(file: Path) -> str:
    """Return the mode that git gives a regular file."""
    return EXECUTABLE if file.stat().st_mode & stat.S_IXUSR else FILE


def merged(repo: Repo, ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
    """Merge the change from `base` to `theirs` into `ours`. Return None on a conflict."""
    with scratch(repo) as folder:
        texts = {folder / "ours": ours, folder / "base": base, folder / "theirs": theirs}
        for file, content in texts.items():
            file.write_bytes(content)
        if repo.ask("merge-file", "-q", *map(str, texts)) is None:
            return None
        return (folder / "ours").read_bytes()


def three_way(
    repo: Repo, ours: Entry | None, base: Entry | None, theirs: Entry | None
) -> Entry | None:
    """Merge the change from `base` to `theirs` into `ours`, or raise `Conflict`."""
    if ours == base:
        return theirs
    if theirs in (base, ours):
        return ours
    if not (ours and base and theirs):
        raise Conflict
    if not (ours.is_regular and theirs.is_regular):
        raise Conflict
    texts = [read(repo, side) for side in (ours, base, theirs)]
    content = merged(repo, *texts)
    if content is None:
        raise Conflict
    mode = theirs.mode if ours.mode == base.mode else ours.mode
    return store(repo, content, mode)


def are_whole(repo: Repo, tree: str, files: Iterable[Entry | None]) -> bool:
    """Say whether git has every object of a tree, and the blobs of these files."""
    blobs = {entry.oid for entry in files if entry and not entry.is_submodule}
    return repo.ask("rev-list", "--objects", "--quiet", tree, *blobs, "^HEAD^{tree}") is not None


def edited(repo: Repo, tree: str, files: Mapping[str, Entry | None]) -> str:
    """Return the tree with these files put in or taken out, rebuilding only their folders."""
    if not files:
        return repo.tree_of(tree)
    listings = _read_folders(repo, tree, ["", *folders_above_any(files)])
    for path, entry in files.items():
        folder, _, name = path.rpartition("/")
        listing = listings[folder]
        if entry:
            kind = "commit" if entry.is_submodule else "blob"
            listing[name] = f"{entry.mode} {kind} {entry.oid}"
        elif name in listing and not _is_folder(listing[name]):
            del listing[name]

    # A folder's id goes into its parent's listing, so the deepest folders are made first.
    deepest = max(path.count("/") for path in files)
    for depth in reversed(range(deepest)):
        level = [path for path in listings if path and path.count("/") == depth]
        # A folder is left out if it is now empty, or if a file takes its place.
        level = [path for path in level if listings[path] and not files.get(path)]
        oids = _make_trees(repo, [listings[path] for path in level])
        for path, oid in zip(level, oids):
            parent, _, name = path.rpartition("/")
            listings[parent][name] = f"040000 tree {oid}"
    return _make_tree(repo, listings[""])


def _read_folders(repo: Repo, tree: str, folders: list[str]) -> dict[str, _Listing]:
    """Return the listing of each folder, without those of its subfolders that are in `folders`."""
    listings: dict[str, _Listing] = {folder: {} for folder in folders}
    if len(listings) <= _MOST_NAMED:
        lines = repo.fields("ls-tree", "-z", tree, "--", *(f"./{name}/" for name in listings))
    else:
        lines = repo.fields("ls-tree", "-z", "-r", "-t", tree)
    for line in lines:
        header, path = line.split("\t", 1)
        folder, _, name = path.rpartition("/")
        will_be_rebuilt = path in listings and _is_folder(header)
        if folder in listings and not will_be_rebuilt:
            listings[folder][name] = header
    return listings


def _is_folder(header: str) -> bool:
    return " tree " in header


def bundle(repo: Repo, entries: Iterable[Entry]) -> str:
    """Return a tree of these files, each named by its id, for a ref to hold."""
    oids = [entry.oid for entry in entries if not entry.is_submodule]
    return _make_tree(repo, {oid: f"{FILE} blob {oid}" for oid in oids})


def _make_tree(repo: Repo, listing: _Listing) -> str:
    return _make_trees(repo, [listing])[0]


def _make_trees(repo: Repo, listings: list[_Listing]) -> list[str]:
    """Store each listing as a tree, in one call to git, and return their ids."""
    lines = []
    for listing in listings:
        lines += [f"{header}\t{name}" for name, header in listing.items()]
        lines.append("")  # An empty line ends a tree.
    return repo.git("mktree", "-z", "--missing", "--batch", stdin=_nul_terminated(lines)).split()


def of_files(repo: Repo, files: Files) -> str:
    """Return a tree that has only these files."""
    return edited(repo, _make_tree(repo, {}), files)


def stage(repo: Repo, index: Mapping[str, str], files: Mapping[str, Entry | None]) -> None:
    """Put these entries into an index, and take out the paths that have none."""
    gone = [path for path, entry in files.items() if entry is None]
    lines = [f"{entry.mode} {entry.oid}\t{path}\0" for path, entry in files.items() if entry]
    if gone:
        remove = ("update-index", "--force-remove", "-z", "--stdin")
        repo.git(*remove, stdin=_nul_terminated(gone), env=index)
    if lines:
        repo.git("update-index", "-z", "--index-info", stdin="".join(lines), env=index)


def intend(repo: Repo, index: Mapping[str, str], paths: list[str]) -> None:
    """Mark paths in an index as to be added, as `git add -N` does."""
    if paths:
        add = ("add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul")
        repo.git(*add, stdin=_nul_terminated(paths), env=index)


def as_on_disk(repo: Repo, path: str) -> Entry | None:
    """Store a file's raw bytes in git, with no filter or line-ending conversion."""
    file = repo.root / path
    if not disk.is_file(repo.root, path):
        return None
    if file.is_symlink():
        return store(repo, os.fsencode(os.readlink(file)), LINK)
    return Entry(mode_of(file), repo.git("hash-object", "-w", "--no-filters", "--", path))


def export(repo: Repo, files: Mapping[str, Entry | None], folder: Path) -> None:
    """Write files under `folder` as a checkout would: with their modes, line ends and filters."""
    present = {path: entry for path, entry in files.items() if entry}
    if present:
        with scratch(repo) as temporary:
            index = index_at(temporary / "index")
            stage(repo, index, present)
            repo.git("checkout-index", "-a", f"--prefix={folder}/", env=index)


def index_at(file: Path) -> dict[str, str]:
    """Return the environment that makes git use this file as its index."""
    return {"GIT_INDEX_FILE": str(file)}


def copy_index(repo: Repo, file: Path) -> dict[str, str]:
    """Copy git's index to a file, and return the environment that makes git use the copy."""
    # The copy keeps its mtime: git uses that to know which entries it must not trust.
    if (repo.git_dir / "index").exists():
        shutil.copy2(repo.git_dir / "index", file)
    return index_at(file)


def _nul_terminated(lines: Iterable[str]) -> str:
    return "".join(line + "\0" for line in lines)


@contextmanager
def scratch(repo: Repo) -> Iterator[Path]:
    """Yield a temporary folder in the git directory, which recovery clears after a kill."""
    parent = repo.git_dir / "rolling" / "scratch"
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)
