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

PART = ".rolling-part"


def obstacle(root: Path, path: str) -> str | None:
    """What stands at `path`, or stands in place of one of its folders. Links are not followed."""
    for above in folders_above(path):
        folder = os.path.join(root, above)
        if os.path.islink(folder) or os.path.isfile(folder):
            return above
    return path if os.path.lexists(os.path.join(root, path)) else None


def is_file(root: Path, path: str) -> bool:
    file = os.path.join(root, path)
    return obstacle(root, path) == path and (os.path.islink(file) or os.path.isfile(file))


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        copy(source, target)  # the worktree is on another file system
        source.unlink()


def copy(source: Path, target: Path) -> None:
    """Half a copy never bears the file's name."""
    target.parent.mkdir(parents=True, exist_ok=True)
    part = Path(f"{target}{PART}")
    part.unlink(missing_ok=True)
    shutil.copy2(source, part, follow_symlinks=False)
    os.rename(part, target)


def blob_id(file: Path, length: int = 40) -> str:
    digest = hashlib.sha1() if length == 40 else hashlib.sha256()
    digest.update(b"blob %d\0" % file.lstat().st_size)
    if file.is_symlink():
        digest.update(os.fsencode(os.readlink(file)))
    else:
        with file.open("rb") as stream:
            for block in iter(lambda: stream.read(1 << 20), b""):
                digest.update(block)
    return digest.hexdigest()


def fingerprint(file: Path) -> str:
    return ("link " if file.is_symlink() else "file ") + blob_id(file)


def same(one: Path, other: Path) -> bool:
    """Whether two files hold the same text, apart from the line ends that git converts."""
    if not os.path.lexists(other) or one.is_symlink() or other.is_symlink() or other.is_dir():
        return other.is_symlink() and fingerprint(one) == fingerprint(other)
    return all(a == b for a, b in zip_longest(_lines(one), _lines(other)))


def _lines(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        while line := stream.readline(1 << 20):
            yield line.replace(b"\r\n", b"\n")
