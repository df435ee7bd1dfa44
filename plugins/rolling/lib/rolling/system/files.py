"""The only module that writes state: atomically, and private to the user. Hooks use it too."""

import os


def write(path: "str | os.PathLike[str]", content: "str | bytes") -> None:
    """Replace a file whole, or leave it as it was."""
    _make_folder(os.path.dirname(path))
    temporary = f"{os.fspath(path)}.{os.getpid()}.tmp"
    try:
        _put(temporary, os.O_TRUNC, content, sync=True)
        os.replace(temporary, path)
    except OSError:
        remove(temporary)
        raise


def append(path: "str | os.PathLike[str]", content: str) -> None:
    """Add to a file in one write, so that concurrent writers never tear each other's text."""
    _make_folder(os.path.dirname(path))
    _put(path, os.O_APPEND, content, sync=False)


def remove(path: "str | os.PathLike[str]") -> None:
    if os.path.lexists(path):
        os.unlink(path)


def _put(path: "str | os.PathLike[str]", flag: int, content: "str | bytes", sync: bool) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | flag, 0o600)
    try:
        while data:
            data = data[os.write(descriptor, data) :]
        if sync:
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _make_folder(path: str) -> None:
    """Like `os.makedirs`, which gives the mode to the last folder only."""
    if path and not os.path.isdir(path):
        _make_folder(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)
