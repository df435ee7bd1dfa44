"""Our lock on a clone, and git's own lock files when they are ours."""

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

_PATIENCE = 90
_MARK = "held-by-rolling-start"


@contextmanager
def clone_lock(repo: Repo) -> Iterator[None]:
    """One command at a time, across worktrees."""
    with flock.exclusive(repo.common_dir / "rolling" / "lock", _PATIENCE) as descriptor:
        os.set_inheritable(descriptor, True)  # a git that outlives a killed command still holds it
        yield


def take_index(repo: Repo) -> None:
    """Take git's lock on the index. Ours is a symlink, so it is known as ours from its birth."""
    lock = repo.git_dir / "index.lock"
    for _ in range(20):  # an editor's background `git status` holds it for a moment
        with suppress(FileExistsError):
            if not _is_ours(lock):
                lock.symlink_to(_MARK)
            return
        time.sleep(0.05)
    raise Refusal(
        f"Another git command holds {lock}.",
        "Let it finish. If none is running, delete that file. Then try again.",
    )


def release_index(repo: Repo) -> None:
    if _is_ours(repo.git_dir / "index.lock"):
        (repo.git_dir / "index.lock").unlink()


def change_ref(repo: Repo, ref: str, *command: str) -> None:
    """Run a git command that changes `ref`, having noted the lock files that it may leave."""
    locks = [repo.git_dir / "HEAD.lock", repo.common_dir / f"{ref}.lock"]
    locks += [repo.common_dir / name for name in ("packed-refs.lock", "packed-refs.new")]
    locks += [folder / "reftable/tables.list.lock" for folder in (repo.git_dir, repo.common_dir)]
    files.write(_note(repo), json.dumps([str(lock) for lock in locks if not lock.exists()]))
    try:
        repo.git(*command)
    except Killed:
        clear_ref_locks(repo)
        raise
    finally:
        _note(repo).unlink(missing_ok=True)


def clear_ref_locks(repo: Repo) -> None:
    """Remove what a killed git left. A lock taken later than that call is someone else's."""
    note = _note(repo)
    if note.exists():
        for lock in json.loads(note.read_text()):
            with suppress(FileNotFoundError, NotADirectoryError):
                if abs(os.stat(lock).st_mtime - note.stat().st_mtime) < 2:
                    os.unlink(lock)
        note.unlink()


def _note(repo: Repo) -> Path:
    return repo.git_dir / "rolling" / "ref-locks.json"


def _is_ours(lock: Path) -> bool:
    return lock.is_symlink() and os.readlink(lock) == _MARK
