"""Writing files whole or not at all. Hooks use this, so it imports only `os`."""

import os

PRIVATE = 0o600
_PRIVATE_FOLDER = 0o700
# The umask narrows these two.
_ORDINARY = 0o666
_ORDINARY_FOLDER = 0o777


def write(
    path: "str | os.PathLike[str]", content: "str | bytes", mode: "int | None" = PRIVATE
) -> None:
    """Replace a file atomically, and fsync it.

    Pass `mode=None` for a file that belongs to the user. It then keeps its permissions, and a
    symlink to it stays a symlink.
    """
    private = mode == PRIVATE
    if mode is None:
        path = os.path.realpath(path)
        mode = os.stat(path).st_mode if os.path.exists(path) else None
    _make_folder(os.path.dirname(path), _PRIVATE_FOLDER if private else _ORDINARY_FOLDER)
    temporary = f"{os.fspath(path)}.{os.getpid()}.tmp"
    try:
        _put(temporary, os.O_TRUNC, content, PRIVATE if private else _ORDINARY)
        if mode is not None and not private:
            os.chmod(temporary, mode)
        os.replace(temporary, path)
    finally:
        remove(temporary)


def append(path: "str | os.PathLike[str]", content: str) -> None:
    """Append in one write, so that the text of concurrent writers is never interleaved."""
    _make_folder(os.path.dirname(path), _PRIVATE_FOLDER)
    _put(path, os.O_APPEND, content, PRIVATE)


def remove(path: "str | os.PathLike[str]") -> None:
    """Remove a file or a link, if it is there."""
    if os.path.lexists(path):
        os.unlink(path)


def _put(path: "str | os.PathLike[str]", flag: int, content: "str | bytes", mode: int) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | flag, mode)
    try:
        while data:
            written = os.write(descriptor, data)
            data = data[written:]
        if flag != os.O_APPEND:
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _make_folder(path: str, mode: int) -> None:
    """Make a folder and those above it with this mode. `os.makedirs` gives it only to the last."""
    if path and not os.path.isdir(path):
        _make_folder(os.path.dirname(path), mode)
        os.makedirs(path, mode, exist_ok=True)
