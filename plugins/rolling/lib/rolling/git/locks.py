"""The toolkit's lock on a clone, and the git lock files that the toolkit causes.

After a kill, we remove a git lock file only if we know that it is ours. Our `index.lock` is a
symlink with a known target, so the git directory's file system must support symlinks. Git takes the
locks on refs itself, so we list them in a file before running it.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rolling.errors import Refusal
from rolling.git.repo import Killed, Repo
from rolling.system import files, flock

_CLONE_WAIT_SECONDS = 90
_INDEX_TRIES = 20
_INDEX_RETRY_SECONDS = 0.05
_GIT_CALL_SECONDS = 2  # git is assumed to take its locks within this time of our listing them
_OUR_LINK_TARGET = "held-by-rolling-start"


@contextmanager
def clone_lock(repo: Repo) -> Iterator[None]:
    """Let one command run at a time, across all of a clone's worktrees."""
    with flock.exclusive(repo.common_dir / "rolling" / "lock", _CLONE_WAIT_SECONDS) as descriptor:
        # A git child process that outlives a killed toolkit must keep holding the lock.
        os.set_inheritable(descriptor, True)
        yield


def take_index(repo: Repo) -> None:
    """Create `index.lock` as a symlink, which takes the lock and marks it as ours atomically."""
    lock = repo.git_dir / "index.lock"
    for _ in range(_INDEX_TRIES):  # An editor's background `git status` holds it for a moment.
        with suppress(FileExistsError):
            if not _is_ours(lock):
                lock.symlink_to(_OUR_LINK_TARGET)
            return
        time.sleep(_INDEX_RETRY_SECONDS)
    raise Refusal(
        f"Another git command holds {lock}.",
        "Let it finish. If none is running, delete that file. Then try again.",
    )


def release_index(repo: Repo) -> None:
    """Remove git's lock on the index, if it is ours."""
    lock = repo.git_dir / "index.lock"
    if _is_ours(lock):
        lock.unlink()


def change_ref(repo: Repo, ref: str, *command: str) -> None:
    """Run a git command that changes `ref`, first listing the lock files that it may leave."""
    possible_locks = [
        repo.git_dir / "HEAD.lock",
        repo.common_dir / f"{ref}.lock",
        repo.common_dir / "packed-refs.lock",
        repo.common_dir / "packed-refs.new",
        repo.git_dir / "reftable/tables.list.lock",
        repo.common_dir / "reftable/tables.list.lock",
    ]
    free_locks = [str(lock) for lock in possible_locks if not lock.exists()]
    files.write(_note(repo), json.dumps(free_locks))
    try:
        repo.git(*command)
    except Killed:
        clear_ref_locks(repo)
        raise
    finally:
        _note(repo).unlink(missing_ok=True)


def clear_ref_locks(repo: Repo) -> None:
    """Remove the ref locks that our killed git call left. A newer lock is someone else's."""
    note = _note(repo)
    if not note.exists():
        return
    for lock in json.loads(note.read_text()):
        with suppress(FileNotFoundError, NotADirectoryError):
            seconds_apart = abs(os.stat(lock).st_mtime - note.stat().st_mtime)
            if seconds_apart < _GIT_CALL_SECONDS:
                os.unlink(lock)
    note.unlink()


def _note(repo: Repo) -> Path:
    """Return the file that lists the locks which a running git of ours may have taken."""
    return repo.git_dir / "rolling" / "ref-locks.json"


def _is_ours(lock: Path) -> bool:
    return lock.is_symlink() and os.readlink(lock) == _OUR_LINK_TARGET
