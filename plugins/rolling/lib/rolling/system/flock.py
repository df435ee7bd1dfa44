"""A lock on a file, which the kernel frees when its holder dies."""

import fcntl
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rolling.errors import Refusal

_RETRY_SECONDS = 0.05
_held: dict[Path, int] = {}  # the descriptors of the locks that this process holds


@contextmanager
def exclusive(file: Path, patience: float = math.inf) -> Iterator[int]:
    """Take the lock, unless this process has it already, and yield its descriptor.

    Wait for it for up to `patience` seconds. A child that inherits the descriptor holds the lock
    too. `FILE.held` exists while the lock is held. If it exists while the lock is free, the last
    holder was killed.
    """
    if file in _held:
        yield _held[file]
        return
    file.parent.mkdir(exist_ok=True)
    with file.open("a") as lock:
        _take(lock.fileno(), patience)
        _held[file] = lock.fileno()
        mark = Path(f"{file}.held")
        try:
            with suppress(OSError):  # A full disk must not stop a recovery.
                mark.touch()
            yield lock.fileno()
        finally:
            del _held[file]
            mark.unlink(missing_ok=True)


def _take(descriptor: int, patience: float) -> None:
    deadline = time.monotonic() + patience
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        if time.monotonic() >= deadline:
            raise Refusal(
                "Another Rolling Start command is still running in this clone.",
                "Let it finish, then run this one again.",
            )
        time.sleep(_RETRY_SECONDS)
