"""Our lock on a clone, and git's own lock files when they are ours.

After a kill, one of git's lock files is removed only if it is known to be ours. Our lock on the
index is a marked symlink, so the git directory must be on a file system that has symlinks. The
locks on refs are git's to take, so they are noted beforehand.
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
_GIT_CALL_SECONDS = 2  # how soon after our note the git that we start has taken its locks
_OUR_LINK_TARGET = "held-by-rolling-start"


@contextmanager
def clone_lock(repo: Repo) -> Iterator[None]:
    """Let one command run at a time, across all of a clone's worktrees."""
    with flock.exclusive(repo.common_dir / "rolling" / "lock", _CLONE_WAIT_SECONDS) as descriptor:
        # A git that outlives a killed command must still hold the lock.
        os.set_inheritable(descriptor, True)
        yield


def take_index(repo: Repo) -> None:
    """Take git's lock on the index. Ours is a symlink, so it is known as ours from its birth."""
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
    """Run a git command that changes `ref`, having noted the lock files that it may leave."""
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
    """Remove the locks that a killed git left. One taken later than that call is someone else's."""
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
