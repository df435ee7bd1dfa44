"""Moving and comparing files, without following links."""

from __future__ import annotations

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from rolling.paths import folders_above

PART = ".rolling-part"  # the suffix of a copy in progress
SHA1_LENGTH = 40  # the length of an object id, unless the repository uses SHA-256
_BLOCK_BYTES = 1024 * 1024


def obstacle(root: Path, path: str) -> str | None:
    """Return what stands at `path`, or in place of one of its folders. Links are not followed."""
    for above in folders_above(path):
        folder = os.path.join(root, above)
        if os.path.islink(folder) or os.path.isfile(folder):
            return above
    return path if os.path.lexists(os.path.join(root, path)) else None


def is_file(root: Path, path: str) -> bool:
    """Say whether a file or a link is at `path`, with only real folders above it."""
    file = os.path.join(root, path)
    return obstacle(root, path) == path and (os.path.islink(file) or os.path.isfile(file))


def move(source: Path, target: Path) -> None:
    """Rename a file. To another file system, copy it whole and then remove the source."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        copy(source, target)  # A worktree may be on another file system than its git directory.
        source.unlink()


def copy(source: Path, target: Path) -> None:
    """Copy a file atomically, by writing it under a temporary name and renaming it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    part = Path(f"{target}{PART}")
    part.unlink(missing_ok=True)
    shutil.copy2(source, part, follow_symlinks=False)
    os.rename(part, target)


def blob_id(file: Path, length: int = SHA1_LENGTH) -> str:
    """Return the git blob id of a file's raw bytes. `length` selects SHA-1 or SHA-256."""
    digest = hashlib.sha1() if length == SHA1_LENGTH else hashlib.sha256()
    digest.update(b"blob %d\0" % file.lstat().st_size)
    if file.is_symlink():
        digest.update(os.fsencode(os.readlink(file)))
    else:
        with file.open("rb") as stream:
            while block := stream.read(_BLOCK_BYTES):
                digest.update(block)
    return digest.hexdigest()


def fingerprint(file: Path) -> str:
    """Return a string that identifies the content of a file or the target of a link."""
    kind = "link" if file.is_symlink() else "file"
    return f"{kind} {blob_id(file)}"


def same(file: Path, other: Path) -> bool:
    """Say whether two files hold the same text, apart from the line ends that git converts."""
    if not os.path.lexists(other):
        return False
    if other.is_symlink():
        return fingerprint(file) == fingerprint(other)
    if file.is_symlink() or other.is_dir():
        return False
    return all(line == other_line for line, other_line in zip_longest(_lines(file), _lines(other)))


def _lines(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        while line := stream.readline(_BLOCK_BYTES):
            yield line.replace(b"\r\n", b"\n")
