"""A lock on a file, which the kernel frees when its holder dies."""

import fcntl
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rolling.errors import Refusal


@contextmanager
def exclusive(file: Path, patience: float = math.inf) -> Iterator[int]:
    """Gives its descriptor. A child that inherits that holds the lock too."""
    file.parent.mkdir(exist_ok=True)
    with file.open("a") as lock:
        deadline = time.monotonic() + patience
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise Refusal(
                    "Another Rolling Start command is still running in this clone.",
                    "Let it finish, then run this one again.",
                )
            time.sleep(0.05)
        yield lock.fileno()
